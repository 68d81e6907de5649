/* The survey's rows for layouts, ghost exchange and collectives. */
#include "apps/bench/survey/survey.h"

#include "apps/bench/matrices.h"

enum { BLOCK = 5, OWNED_A_GHOST = 4 };

/* Each rank has one part, whose ghosts are random entries of any rank, its own included. */
static void make_layouts(survey *s, weft_local owned, weft_layout **layout) {
  const int rank = weft_rank(s->context), ranks = weft_rank_count(s->context), count = owned / OWNED_A_GHOST;
  weft_global *ids = survey_allocate(s, (size_t)owned + (size_t)count, sizeof *ids);
  weft_location *places = survey_allocate(s, (size_t)count, sizeof *places);
  weft_layout *by_ids = NULL, *located = NULL;
  if (ids && places) {
    weft_global *ghosts = ids + owned;
    for (int g = 0; g < count; g++) {
      places[g] = (weft_location){(int)(uniform(g, rank) * ranks), 0, (weft_local)(uniform(g, rank + ranks) * owned)};
      ghosts[g] = (weft_global)places[g].rank * owned + places[g].index;
    }
    weft_layout_part part = {(weft_global)rank * owned, owned, count, ghosts};
    const double bytes = 24 * s->items / OWNED_A_GHOST;
    SURVEY_ROW(s, SET_UP, "layout_create", bytes, weft_layout_create(s->context, 1, &part, layout));
    SURVEY_ROW(s, SET_UP, "layout_create_located", bytes,
               weft_layout_create_located(s->context, 1, &(weft_located_part){owned, count, places}, &located));
    for (weft_local i = 0; i < owned + count; i++)
      ids[i] = (weft_global)(mixed((uint64_t)(i < owned ? part.first + i : ids[i])) >> 2);
    part.ids = ids;
    SURVEY_ROW(s, SET_UP, "layout_create, random ids", bytes + 16 * s->items,
               weft_layout_create(s->context, 1, &part, &by_ids));
  }
  weft_layout_destroy(by_ids);
  weft_layout_destroy(located);
  free(places);
  free(ids);
}

void survey_halos(survey *s) {
  const int ranks = weft_rank_count(s->context), owned = (int[]){1009, 300007, 3000073}[s->size] / ranks;
  const weft_global length = owned + owned / OWNED_A_GHOST;
  s->items = (double)owned * ranks;
  s->noun = "entries of 5 doubles, and a random ghost for each 4";
  const double n = s->items / OWNED_A_GHOST * sizeof(double[BLOCK]); /* packing and inserting each move it twice */
  const weft_halo_options narrow = {.first_column = 1, .column_count = 3, .single_precision = true};
  weft_layout *layout = NULL;
  weft_vector *v = NULL, *wrapped = NULL;
  make_layouts(s, owned, &layout);
  SURVEY_PREPARE(s, weft_vector_create(layout, BLOCK, &v));
  SURVEY_PREPARE(s, survey_fill(v));
  SURVEY_ROW(s, AS_TASKS, "halo_update", 4 * n, weft_halo_update(v));
  SURVEY_ROW(s, AS_TASKS, "halo_update_with, 3 as floats", 3 * n, weft_halo_update_with(v, &narrow));
  SURVEY_ROW(s, AS_TASKS, "halo_accumulate", 6 * n, weft_halo_accumulate(v));
  double *values = survey_allocate(s, (size_t)length, sizeof(double[BLOCK]));
  for (long i = 0; values && i < length * BLOCK; i++) values[i] = recipe_input(i);
  SURVEY_ROW(s, SET_UP, "vector_wrap, by columns", 0,
             weft_vector_wrap(layout, BLOCK, WEFT_DOUBLE, &(weft_array){values, 1, length}, &wrapped));
  SURVEY_ROW(s, ON_HOST, "halo_update of that", 4 * n, weft_halo_update(wrapped));
  weft_vector_destroy(wrapped);
  weft_vector_destroy(v);
  weft_layout_destroy(layout);
  free(values);
}

void survey_collectives(survey *s) {
  weft_context *context = s->context;
  MPI_Comm comm = weft_comm(context);
  const int ranks = weft_rank_count(context), count = (int[]){21, 63021, 630231}[s->size], share = count / ranks;
  const size_t bytes = (size_t)count * sizeof(double);
  const double n = (double)bytes * ranks;
  s->items = count;
  s->noun = "doubles a rank";
  weft_region *in = NULL, *out = NULL;
  weft_collective *c[5] = {0};
  SURVEY_ROW(s, SET_UP, "region_create", n, weft_region_create(context, &(weft_region_options){bytes}, &in));
  SURVEY_PREPARE(s, weft_region_create(context, &(weft_region_options){bytes}, &out));
  SURVEY_ROW(s, SET_UP, "alltoall_create", 0,
             weft_alltoall_create(context, comm, &(weft_shares){in, MPI_DOUBLE, share},
                                  &(weft_shares){out, MPI_DOUBLE, share}, WEFT_ALLTOALL_AUTO, &c[0]));
  SURVEY_ROW(s, SET_UP, "allgather_create", 0, weft_allgather_create(context, comm, in, share, WEFT_DOUBLE, 0, &c[1]));
  SURVEY_ROW(s, SET_UP, "allreduce_create", 0,
             weft_allreduce_create(context, comm, in, out, count, WEFT_DOUBLE, WEFT_SUM, &c[2]));
  SURVEY_ROW(s, SET_UP, "scan_create", 0, weft_scan_create(context, comm, in, out, count, WEFT_DOUBLE, false, &c[3]));
  SURVEY_ROW(s, SET_UP, "broadcast_create", 0, weft_broadcast_create(context, comm, in, bytes, ranks - 1, &c[4]));
  static const char *const names[] = {"collective_run, all-to-all", "collective_run, allgather",
                                      "collective_run, allreduce", "collective_run, scan", "collective_run, broadcast"};
  for (int i = 0; i < 5; i++) {
    SURVEY_ROW(s, AS_TASKS, names[i], 2 * (i < 4 ? n : n - (double)bytes), weft_collective_run(c[i]));
    weft_collective_destroy(c[i]);
  }
  weft_region_destroy(out);
  weft_region_destroy(in);
}
