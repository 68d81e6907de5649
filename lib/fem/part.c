/* Lays out the cells and nodes of one part. codelets/element/job.h describes the result. */
#include "lib/fem/part.h"

#include "codelets/element/constraints.h"
#include "lib/fem/cell.h"
#include "lib/fem/gpu_nodes.h"
#include "lib/fem/nodes.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/submit.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  weft_space *space;
  const weft_rank_nodes *rank;
  int index;
  weft_space_part *part;
  weft_cell_plan *plan;
  weft_pool *pool;
  weft_local first, end; /* its leaves */
  uint8_t *keys;         /* of each: whether it has a ghost, and then its run */
  weft_local *number; /* on a CPU, the part's node for each of the forest's; only those of its cells are ever touched */
  weft_local *members; /* the forest's node for each of the part's */
} builder;

static const weft_local *nodes_of(const builder *b, weft_local leaf) {
  return b->rank->nodes.cell_nodes + (size_t)leaf * b->space->cell_size;
}

static int32_t hanging_code(const builder *b, weft_local leaf) {
  const weft_forest_hanging hanging = weft_nodes_hanging(b->space->mesh, &b->rank->nodes, leaf);
  return weft_hanging_code(b->space->dimension, hanging.child, hanging.faces, hanging.edges);
}

/* Counts the part's nodes, leaves -2 as their number, and tells whether the cell has a ghost. */
static bool count_nodes(builder *b, weft_local leaf) {
  bool border = false;
  for (int k = 0; k < b->space->cell_size; k++) {
    const weft_local node = nodes_of(b, leaf)[k];
    const bool ghost = b->rank->owner[node] != b->index;
    if (b->number[node] == -1) (*(ghost ? &b->plan->ghost_count : &b->plan->owned_count))++;
    b->number[node] = -2;
    border = border || ghost;
  }
  return border;
}

static weft_status find_borders(void *data, int64_t first, int64_t end) {
  const builder *b = data;
  for (int64_t i = first; i < end; i++) {
    const weft_local *nodes = nodes_of(b, b->first + (weft_local)i);
    bool border = false;
    for (int k = 0; k < b->space->cell_size && !border; k++) border = b->rank->owner[nodes[k]] != b->index;
    b->keys[i] = border;
  }
  return WEFT_OK;
}

/* Whether the leaves from `leaf` on are all children of one parent, and of one run. */
static bool begins_family(const builder *b, weft_local leaf, weft_local end, const uint8_t *keys) {
  const weft_leaf *own = &b->space->mesh->leaves[leaf];
  const int size = 1 << b->plan->dimension;
  bool whole =
      leaf + size <= end && own->level > 0 && (own->position[0] | own->position[1] | own->position[2]) % 2 == 0;
  for (int i = 1; whole && i < size; i++) whole = keys[i] == keys[0] && own[i].level == own->level;
  return whole;
}

/* A family shares many nodes, and its cells hang or not alike, so it should not straddle two groups. Other cells wait
 * until they are as many as a family. Keeping all that hang apart would scatter their nodes. */
static void fill_slots(builder *b, weft_cell_run *runs) {
  const weft_local first = b->first, end = b->end;
  const uint8_t *keys = b->keys;
  const int size = 1 << b->plan->dimension;
  weft_local *leaves = b->part->leaves, waiting[WEFT_MAX_RUNS][8];
  int counts[WEFT_MAX_RUNS] = {0};
  for (weft_local leaf = first; leaf < end;) {
    const int key = keys[leaf - first];
    const bool family = begins_family(b, leaf, end, keys + (leaf - first));
    if (!family) waiting[key][counts[key]++] = leaf++;
    if (!family && counts[key] < size) continue;
    for (int i = 0; i < size; i++) leaves[runs[key].first_slot++] = family ? leaf++ : waiting[key][i];
    if (!family) counts[key] = 0;
  }
  for (int key = 0; key < WEFT_MAX_RUNS; key++)
    memcpy(leaves + runs[key].first_slot, waiting[key], sizeof *leaves * counts[key]);
}

/* Sorts the cells into runs, each nearly in the forest's order. */
static weft_status order_cells(builder *b) {
  weft_cell_plan *plan = b->plan;
  const weft_local first = b->first, end = b->end;
  uint8_t *keys = b->keys;
  weft_local interior = 0;
  for (weft_local leaf = first; leaf < end; leaf++) interior += !keys[leaf - first];
  weft_local early = interior < end - first ? interior / 2 / plan->group * plan->group : interior;
  weft_cell_run runs[WEFT_MAX_RUNS] = {{0}};
  for (weft_local leaf = first; leaf < end; leaf++) {
    const weft_phase phase = keys[leaf - first] ? WEFT_BORDER : early-- > 0 ? WEFT_EARLY : WEFT_LATE;
    const weft_cell_kind kind = (weft_cell_kind)b->space->mesh->leaves[leaf].kind;
    const bool hangs = hanging_code(b, leaf) != 0;
    weft_cell_run *run = &runs[keys[leaf - first] = phase * WEFT_CELL_KINDS + kind];
    *run = (weft_cell_run){0, run->count + 1, phase, kind, run->hanging || hangs};
  }
  for (weft_cell_run *run = runs; run < runs + WEFT_MAX_RUNS; run++) {
    run->first_slot = plan->slot_count;
    plan->slot_count += (run->count + plan->group - 1) / plan->group * plan->group;
    if (run->count) plan->runs[plan->run_count++] = *run;
  }
  WEFT_NEW(&b->part->pool, b->part->leaves, plan->slot_count);
  memset(b->part->leaves, -1, sizeof *b->part->leaves * plan->slot_count);
  fill_slots(b, runs);
  return WEFT_OK;
}

/* Numbers nodes in the order in which the groups first reach them, and notes where each group's new ones begin. A
 * group goes from its cells' last nodes to their first. So each cell numbers its upper faces, as its neighbours do
 * theirs, and a vector of cells finds those nodes in a row. */
static void number_nodes(builder *b, int32_t *touched) {
  const weft_cell_plan *plan = b->plan;
  weft_local owned = 0, ghost = plan->owned_count;
  for (weft_local slot = 0; slot < plan->slot_count; slot += plan->group) {
    const weft_local *leaves = b->part->leaves + slot;
    for (int k = 0, size = b->space->cell_size; k < size; k++)
      for (int lane = 0; lane < plan->group && leaves[lane] >= 0; lane++) {
        const weft_local node = nodes_of(b, leaves[lane])[size - 1 - k];
        weft_local *number = &b->number[node];
        if (*number < 0) b->members[ *number = b->rank->owner[node] == b->index ? owned++ : ghost++] = node;
      }
    touched[slot / plan->group + 1] = owned;
  }
}

static weft_status allocate_data(builder *b, weft_local extra_rows, size_t extras) {
  weft_cell_plan *plan = b->plan;
  const weft_local count = plan->owned_count + plan->ghost_count;
  WEFT_CHECK(count <= WEFT_NODE_MASK, WEFT_ERROR_ARGUMENT,
             "a part would have %d nodes, over the limit of %d: use more parts or ranks", count, WEFT_NODE_MASK);
  size_t lines = 0;
  plan->indices = weft_reserve(&lines, (size_t)plan->slot_count * b->space->cell_size, sizeof(uint32_t));
  plan->hanging = weft_reserve(&lines, (size_t)plan->slot_count, sizeof(int32_t));
  plan->touched = weft_reserve(&lines, (size_t)(plan->slot_count / plan->group) + 1, sizeof(int32_t));
  plan->extra_first = weft_reserve(&lines, (size_t)extra_rows + 1, sizeof(int32_t));
  plan->extra_nodes = weft_reserve(&lines, extras, sizeof(int32_t));
  for (weft_cell_run *run = plan->runs; run < plan->runs + plan->run_count; run++)
    run->maps = weft_reserve(&lines, ((size_t)run->count + plan->group) * weft_map_size(plan->dimension, run->kind),
                             sizeof(double));
  return weft_buffer_create(b->space->context, WEFT_BUFFER_CONSTANT, lines, 64, &b->part->data);
}

static void write_indices(builder *b) {
  const weft_cell_plan *plan = b->plan;
  uint32_t *indices = weft_part_array(b->part, plan->indices);
  for (weft_local slot = 0; slot < plan->slot_count; slot += plan->group) {
    const weft_local *leaves = b->part->leaves + slot;
    int lanes = 0;
    while (lanes < plan->group && leaves[lanes] >= 0) lanes++;
    for (int k = 0; k < b->space->cell_size; k++, indices += plan->group) {
      for (int lane = 0; lane < lanes; lane++) indices[lane] = (uint32_t)b->number[nodes_of(b, leaves[lane])[k]];
      for (int lane = lanes - 2; lane >= 0; lane--)
        if ((indices[lane + 1] & WEFT_NODE_MASK) == indices[lane] + 1)
          indices[lane] = indices[lane + 1] - 1 + (1U << WEFT_TAG_SHIFT);
    }
  }
}

static weft_status build_for_cpu(builder *b, weft_pool *lasting) {
  const weft_cell_plan *plan = b->plan;
  b->number = malloc(sizeof *b->number * ((size_t)b->rank->nodes.count + 1));
  WEFT_CHECK(b->number, WEFT_ERROR_MEMORY, "out of memory for %d nodes", b->rank->nodes.count);
  for (const weft_local *node = nodes_of(b, b->first); node < nodes_of(b, b->end); node++) b->number[*node] = -1;
  for (weft_local leaf = b->first; leaf < b->end; leaf++) b->keys[leaf - b->first] = count_nodes(b, leaf);
  WEFT_TRY(order_cells(b));
  WEFT_TRY(allocate_data(b, 0, 0));
  WEFT_NEW(lasting, b->members, plan->owned_count + plan->ghost_count);
  number_nodes(b, weft_part_array(b->part, plan->touched));
  write_indices(b);
  return WEFT_OK;
}

/* A GPU's part is large, and often the rank's only one. */
static weft_status build_for_gpu(builder *b, weft_pool *lasting) {
  weft_gpu_nodes nodes = {b->space, b->rank, b->index};
  if (b->space->part_count > 1 || b->rank->nodes.owned_count < b->rank->nodes.count)
    WEFT_TRY(weft_parallel_runs(b->space->context, b->end - b->first, WEFT_CELLS_A_RUN, find_borders, b));
  WEFT_TRY(order_cells(b));
  WEFT_TRY(weft_gpu_nodes_number(&nodes, b->pool, lasting));
  b->members = nodes.members;
  WEFT_TRY(allocate_data(b, nodes.extra_rows, nodes.extras));
  return weft_gpu_nodes_write(&nodes);
}

static weft_status build(builder *b, weft_pool *lasting) {
  const weft_cell_plan *plan = b->plan;
  WEFT_NEW(b->pool, b->keys, b->end - b->first);
  WEFT_TRY(b->part->on_gpu ? build_for_gpu(b, lasting) : build_for_cpu(b, lasting));
  int32_t *hanging = weft_part_array(b->part, plan->hanging);
  for (weft_local slot = 0; slot < plan->slot_count; slot++)
    if (b->part->leaves[slot] >= 0) hanging[slot] = hanging_code(b, b->part->leaves[slot]);
  return WEFT_OK;
}

weft_status weft_part_create(weft_space *space, const weft_rank_nodes *rank, int index, weft_local first,
                             weft_local end, weft_pool *pool, weft_local **members) {
  weft_space_part *part = &space->parts[index];
  part->first_leaf = first;
  part->on_gpu = weft_home_is_gpu(space->context, index);
  part->plan = (weft_cell_plan){space->dimension, space->nodes.count,
                                part->on_gpu ? weft_gpu_group(space->dimension, space->nodes.count) : WEFT_CPU_GROUP};
  weft_pool scratch = {0};
  builder b = {space, rank, index, part, &part->plan, &scratch, first, end};
  const weft_status status = build(&b, pool);
  free(b.number);
  weft_pool_free(&scratch);
  *members = b.members;
  return status;
}

typedef struct {
  const weft_space *space, *model;
  weft_local *model_slots;
  int index;
} shaping;

static double *find_map(const weft_space_part *part, weft_local slot, const weft_cell_run **run) {
  const weft_cell_plan *plan = &part->plan;
  for (*run = plan->runs + plan->run_count - 1; slot < (*run)->first_slot;) --*run;
  return (double *)weft_part_array(part, (*run)->maps) +
         weft_interleaved(slot - (*run)->first_slot, weft_map_size(plan->dimension, (*run)->kind), plan->group);
}

/* Empty slots repeat the shape of the run's last cell, so that their lanes compute with ordinary numbers. */
static weft_status write_shapes(void *data, int64_t first, int64_t end) {
  const shaping *job = data;
  const weft_space_part *part = &job->space->parts[job->index],
                        *model = job->model ? &job->model->parts[job->index] : NULL;
  const weft_mesh *mesh = job->space->mesh;
  for (weft_local slot = (weft_local)first; slot < end; slot++) {
    const weft_cell_run *run = NULL, *same_kind = NULL;
    double *map = find_map(part, slot, &run);
    const weft_local leaf = part->leaves[part->leaves[slot] >= 0 ? slot : run->first_slot + run->count - 1];
    weft_geometry geometry;
    if (!model) weft_mesh_geometry(mesh->coarse, &mesh->leaves[leaf], &geometry);
    const double *terms = model ? find_map(model, job->model_slots[leaf], &same_kind) : geometry.terms;
    for (int k = 0; k < weft_map_size(part->plan.dimension, run->kind); k++)
      map[k * part->plan.group] = terms[k * (model ? model->plan.group : 1)];
  }
  return WEFT_OK;
}

static weft_status shape_part(void *data, int index) {
  shaping job = *(const shaping *)data;
  job.index = index;
  return weft_parallel_runs(job.space->context, job.space->parts[index].plan.slot_count, WEFT_CELLS_A_RUN, write_shapes,
                            &job);
}

weft_status weft_parts_write_shapes(weft_space *space, const weft_space *model) {
  shaping job = {space, model};
  if (!model && !weft_mesh_allows_threads(space->mesh)) {
    for (; job.index < space->part_count; job.index++) write_shapes(&job, 0, space->parts[job.index].plan.slot_count);
    return WEFT_OK;
  }
  weft_pool pool = {0};
  weft_status status = model ? weft_space_find_slots(model, &pool, &job.model_slots) : WEFT_OK;
  if (status == WEFT_OK) status = weft_parallel_outer(space->context, space->part_count, shape_part, &job);
  weft_pool_free(&pool);
  return status;
}
