/* The benchmark of ghost updates, replayed. On one rank the ghosts are its own entries, which times pack and insert. */
#include "apps/bench/bench.h"
#include "apps/bench/ring.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  weft_layout *layout;
  weft_vector *v;
} exchange;

static weft_status update(void *v) { return weft_halo_update(v); }

static weft_status rewrite_and_update(void *v) {
  WEFT_TRY(weft_vector_combine(2, v, -1, v, v));
  return weft_halo_update(v);
}

static weft_status set_up(weft_context *context, const ring *r, exchange *e) {
  weft_location *ghosts = calloc(2 * (size_t)r->count, sizeof *ghosts);
  for (int g = 0; ghosts && g < 2 * r->count; g++)
    ghosts[g] = (weft_location){ring_owner(r, weft_rank(context), weft_rank_count(context), g), 0, ring_index(r, g)};
  const weft_status status =
      weft_layout_create_located(context, 1, &(weft_located_part){ring_owned(r), 2 * r->count, ghosts}, &e->layout);
  free(ghosts);
  WEFT_TRY(status);
  WEFT_TRY(weft_vector_create(e->layout, r->block, &e->v));
  double *owned = NULL;
  WEFT_TRY(weft_vector_acquire(e->v, 0, WEFT_WRITE, &owned, NULL));
  for (long i = 0; i < (long)ring_owned(r) * r->block; i++) owned[i] = ring_value(weft_rank(context), i);
  weft_vector_release(e->v, 0);
  return WEFT_OK;
}

static weft_status time_case(const command_line *line, const ring *r, double budget, exchange *e) {
  WEFT_TRY(set_up(line->context, r, e));
  double seconds = 0, *ghosts = NULL;
  WEFT_TRY(bench_time_replayed(line->context, r->rewrites ? rewrite_and_update : update, e->v, budget, &seconds));
  WEFT_TRY(weft_vector_acquire(e->v, 0, WEFT_READ, NULL, &ghosts));
  const double check = ring_check(r, ghosts);
  weft_vector_release(e->v, 0);
  char name[80];
  snprintf(name, sizeof name, "%s, block %d, %.0f KiB a neighbour%s", r->gap > 1 ? "scattered" : "contiguous", r->block,
           r->count * r->block / 128.0, r->rewrites ? ", rewritten" : "");
  return print_result(line, json_pack("{ss ss sf sf s[iiii]}", "case", name, "unit", "us", "value", 1e6 * seconds,
                                      "check", check, "ring", r->count, r->gap, r->block, r->rewrites));
}

static weft_status run(const command_line *line, bool quick) {
  const bool alone = weft_rank_count(line->context) == 1;
  const ring kinds[] = {{0, 3, 8, 0}, {0, 3, alone ? 11 : 1, 0}, {0, alone ? 3 : 1, alone ? 64 : 8, 0}, {0, 3, 8, 1}};
  const int between_ranks[] = {1, 64, 1024, 16, 256, 4096, 0}, within_one[] = {65536, 4096, 262144, 0}; /* KiB */
  for (int k = 0; k < 4 - alone; k++) {
    for (const int *size = alone ? within_one : between_ranks, *first = size;
         *size && (!quick || size < first + 3 - alone); size++) {
      ring r = kinds[k];
      r.count = *size * 128 / r.block;
      exchange e = {0};
      const weft_status status = time_case(line, &r, quick ? 0.3 : 1.5, &e);
      weft_vector_destroy(e.v);
      weft_layout_destroy(e.layout);
      WEFT_TRY(status);
    }
  }
  return WEFT_OK;
}

const benchmark halo_benchmark = {"halo", "ghost updates in a ring of ranks", run};
