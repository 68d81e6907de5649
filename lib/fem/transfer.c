/* Carries a field to another mesh of the same trees.
 *
 * The new parts' devices evaluate the old cells at the new nodes, straight from the old vector. Only a cell that
 * another rank needs passes through the host, as a parcel. A node's owner may not have a cell that holds the node, so
 * all that do send their value. */
#include "codelets/transfer/codelets.h"
#include "lib/comm/route.h"
#include "lib/fem/cell.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int rank;
  weft_leaf leaf;
  double values[]; /* node by node */
} parcel;

/* A cell's slot in a part, or its place among the parcels. */
enum { IN_PARCEL = -1 };
typedef struct {
  int part;
  weft_local slot;
} place;

typedef struct {
  const weft_leaf *leaf;
  place at;
} source;

/* Pairs of cells for one task, up to the next batch's. */
typedef struct {
  size_t first;
  int from_part, to_part;
} batch;

typedef struct {
  const weft_space *space;
  weft_vector *vector;
  weft_local *slots;
} field;

typedef struct {
  weft_context *context;
  field from, to;
  int block;
  weft_pool pool;
  size_t parcel_size;
  weft_buffer parcels; /* those that leave, and then those that came */
  weft_buffer pairs;
  size_t pair_count, batch_count, batch_room;
  batch *batches;
} transfer;

static place place_of(const field *f, weft_local leaf) {
  return (place){weft_space_part_of(f->space, leaf), f->slots[leaf]};
}

static parcel *parcel_at(const transfer *t, void *parcels, size_t index) {
  return (parcel *)((char *)parcels + index * t->parcel_size);
}

/* Both wait for their tasks. */
static void end_pairs(transfer *t) {
  weft_buffer_destroy(&t->pairs);
  weft_buffer_destroy(&t->parcels);
  t->pair_count = t->batch_count = 0;
}

static weft_status begin_pairs(transfer *t, size_t most_pairs, size_t parcels) {
  WEFT_TRY(weft_buffer_create(t->context, WEFT_BUFFER_PLAIN, most_pairs, sizeof(weft_cell_pair), &t->pairs));
  return weft_buffer_create(t->context, WEFT_BUFFER_PLAIN, parcels, t->parcel_size, &t->parcels);
}

static weft_status add_pair(transfer *t, source from, source to) {
  const batch *last = t->batch_count > 0 ? &t->batches[t->batch_count - 1] : NULL;
  if (!last || last->from_part != from.at.part || last->to_part != to.at.part) {
    WEFT_TRY(weft_grow(&t->batches, t->batch_count, &t->batch_room, sizeof *t->batches));
    t->batches[t->batch_count++] = (batch){t->pair_count, from.at.part, to.at.part};
  }
  weft_cell_pair *pair = (weft_cell_pair *)t->pairs.host + t->pair_count++;
  *pair = (weft_cell_pair){from.at.slot, to.at.slot, ldexp(1, from.leaf->level - to.leaf->level)};
  for (int d = 0; d < t->to.space->dimension; d++)
    pair->centre[d] = (2.0 * to.leaf->position[d] + 1) * pair->scale - (2.0 * from.leaf->position[d] + 1);
  return WEFT_OK;
}

/* Describes a part of the field, or the parcels, and adds its buffers to the task's. */
static weft_cell_store add_store(const transfer *t, const field *f, int part, enum starpu_data_access_mode mode,
                                 struct starpu_data_descr **next) {
  const weft_rule *nodes = &(part == IN_PARCEL ? &t->from : f)->space->nodes;
  weft_cell_store store = {nodes->count, {0}, t->parcel_size / sizeof(double), sizeof(parcel) / sizeof(double)};
  if (part == IN_PARCEL) {
    *(*next)++ = (struct starpu_data_descr){t->parcels.handle, mode};
  } else {
    const weft_space_part *cells = &f->space->parts[part];
    const weft_cell_plan *plan = &cells->plan;
    store = (weft_cell_store){nodes->count,  .group = plan->group, cells->on_gpu,    plan->owned_count,
                              plan->indices, plan->hanging,        plan->extra_nodes};
    *(*next)++ = (struct starpu_data_descr){weft_vector_owned(f->vector, part), mode};
    *(*next)++ = (struct starpu_data_descr){weft_vector_ghosts(f->vector, part), mode};
    *(*next)++ = (struct starpu_data_descr){cells->data.handle, STARPU_R};
  }
  memcpy(store.points, nodes->points, sizeof *store.points * nodes->count);
  return store;
}

static weft_status submit_pairs(const transfer *t) {
  for (size_t i = 0; i < t->batch_count; i++) {
    const batch *b = &t->batches[i];
    const size_t count = (i + 1 < t->batch_count ? b[1].first : t->pair_count) - b->first;
    struct starpu_data_descr buffers[7] = {{t->pairs.handle, STARPU_R}}, *next = buffers + 1;
    weft_mesh_transfer_arguments arguments = {t->to.space->dimension, t->block, b->first, count};
    arguments.from = add_store(t, &t->from, b->from_part, STARPU_R, &next);
    arguments.to = add_store(t, &t->to, b->to_part, STARPU_RW, &next);
    const int part = b->to_part == IN_PARCEL ? b->from_part : b->to_part;
    WEFT_TRY(weft_submit(t->context, &(weft_task){.codelet = &weft_mesh_transfer_codelet,
                                                  .worker = weft_home(t->context, part),
                                                  .arguments = &arguments,
                                                  .arguments_size = sizeof arguments,
                                                  .buffers = buffers,
                                                  .buffer_count = (int)(next - buffers),
                                                  .work = 2.0 * (double)(count * t->parcel_size)}));
  }
  return WEFT_OK;
}

typedef struct {
  int ranks[2]; /* the first and the last that need a cell */
} reach;

/* In the forest's order, so that they arrive in it. */
static weft_status pack(transfer *t, reach **reaches, weft_records *parcels) {
  const weft_mesh *old = t->from.space->mesh, *new = t->to.space->mesh;
  const int own = weft_rank(t->context);
  WEFT_TRY(weft_space_find_slots(t->from.space, &t->pool, &t->from.slots));
  WEFT_TRY(weft_space_find_slots(t->to.space, &t->pool, &t->to.slots));
  WEFT_NEW(&t->pool, *reaches, old->leaf_count);
  size_t count = 0;
  for (weft_local i = 0; i < old->leaf_count && weft_rank_count(t->context) > 1; i++) {
    int *ranks = (*reaches)[i].ranks;
    new->coarse->methods->find_ranks(new->forest, &old->leaves[i], ranks);
    count += (size_t)(ranks[1] - ranks[0] + (own < ranks[0] || own > ranks[1]));
  }
  if (count == 0) return WEFT_OK;
  WEFT_TRY(begin_pairs(t, count, count));
  for (weft_local i = 0; i < old->leaf_count; i++)
    for (int rank = (*reaches)[i].ranks[0]; rank <= (*reaches)[i].ranks[1]; rank++) {
      const weft_leaf *leaf = &old->leaves[i];
      if (rank == own) continue;
      *parcel_at(t, t->parcels.host, t->pair_count) = (parcel){rank, *leaf};
      WEFT_TRY(
          add_pair(t, (source){leaf, place_of(&t->from, i)}, (source){leaf, {IN_PARCEL, (weft_local)t->pair_count}}));
    }
  WEFT_TRY(submit_pairs(t));
  WEFT_TRY(weft_buffer_acquire(t->context, &t->parcels, STARPU_R));
  weft_buffer_release(&t->parcels); /* no other task uses them, so they stay valid */
  *parcels = (weft_records){t->parcels.host, count};
  return WEFT_OK;
}

/* The old cells that this rank needs, in the forest's order: the lower ranks', its own, and the higher ranks'. */
static size_t list_sources(const transfer *t, const reach *reaches, weft_records parcels, source *sources) {
  const weft_mesh *old = t->from.space->mesh;
  const int own = weft_rank(t->context);
  size_t count = 0, next = 0;
  for (; next < parcels.count && parcel_at(t, parcels.items, next)->rank < own; next++)
    sources[count++] = (source){&parcel_at(t, parcels.items, next)->leaf, {IN_PARCEL, (weft_local)next}};
  for (weft_local i = 0; i < old->leaf_count; i++)
    if (reaches[i].ranks[0] <= own && own <= reaches[i].ranks[1])
      sources[count++] = (source){&old->leaves[i], place_of(&t->from, i)};
  for (; next < parcels.count; next++)
    sources[count++] = (source){&parcel_at(t, parcels.items, next)->leaf, {IN_PARCEL, (weft_local)next}};
  return count;
}

static bool overlap(const weft_leaf *a, const weft_leaf *b) {
  const int level = a->level < b->level ? a->level : b->level;
  bool same = a->tree == b->tree;
  for (int d = 0; d < 3; d++)
    same = same && a->position[d] >> (a->level - level) == b->position[d] >> (b->level - level);
  return same;
}

static weft_status unpack(transfer *t, const reach *reaches, weft_records parcels) {
  const weft_mesh *new = t->to.space->mesh;
  source *sources = NULL;
  WEFT_NEW(&t->pool, sources, t->from.space->mesh->leaf_count + parcels.count);
  const size_t count = list_sources(t, reaches, parcels, sources);
  WEFT_TRY(begin_pairs(t, count + (size_t) new->leaf_count, parcels.count));
  if (parcels.count > 0) memcpy(t->parcels.host, parcels.items, parcels.count * t->parcel_size);
  size_t first = 0;
  for (weft_local i = 0; i < new->leaf_count; i++) {
    const source cell = {&new->leaves[i], place_of(&t->to, i)};
    while (first < count && !overlap(sources[first].leaf, cell.leaf)) first++;
    for (size_t k = first; k < count && overlap(sources[k].leaf, cell.leaf); k++)
      WEFT_TRY(add_pair(t, sources[k], cell));
  }
  return WEFT_OK;
}

static weft_status carry(transfer *t) {
  weft_vector *v = t->to.vector;
  WEFT_TRY(weft_halo_update(t->from.vector));
  WEFT_TRY(weft_vector_set(v, -INFINITY));
  WEFT_TRY(weft_halo_update(v));
  reach *reaches = NULL;
  weft_records parcels = {0};
  const weft_status packed = pack(t, &reaches, &parcels);
  WEFT_TRY(weft_rank_count(t->context) == 1 ? packed
                                            : weft_route(t->context, packed, &t->pool, t->parcel_size, &parcels));
  end_pairs(t);
  WEFT_TRY_ALL(t->context, unpack(t, reaches, parcels));
  WEFT_TRY(submit_pairs(t));
  return weft_halo_accumulate_with(v, &(weft_halo_options){.reduction = WEFT_MAX});
}

weft_status weft_space_transfer(weft_space *from, weft_vector *u, weft_space *to, weft_vector *v) {
  WEFT_TRY(weft_space_check_vector(__func__, from, u));
  WEFT_TRY(weft_space_check_vector(__func__, to, v));
  WEFT_CHECK(from->mesh->coarse == to->mesh->coarse, WEFT_ERROR_ARGUMENT,
             "%s: the meshes do not come from one box or file", __func__);
  const int block = weft_vector_block(u);
  WEFT_CHECK(block == weft_vector_block(v), WEFT_ERROR_ARGUMENT, "%s: the vectors have %d and %d columns", __func__,
             block, weft_vector_block(v));
  WEFT_TRY(weft_graph_check_may_wait(to->context));
  if (u == v) return weft_halo_update(u);
  transfer t = {
      to->context, {from, u}, {to, v}, block, .parcel_size = sizeof(parcel) + sizeof(double) * block * from->cell_size};
  const weft_status status = carry(&t);
  end_pairs(&t);
  free(t.batches);
  weft_pool_free(&t.pool);
  return status;
}
