/* Lays out the cells and nodes of one part. codelets/element/job.h describes the result. */
#include "lib/fem/part.h"

#include "codelets/element/constraints.h"
#include "lib/fem/cell.h"
#include "lib/runtime/group.h"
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
  weft_local *number;  /* the part's node for each of the forest's; only those of its cells are ever touched */
  weft_local *members; /* the forest's node for each of the part's */
  weft_local *uses;    /* how many cells each has */
} builder;

static const weft_local *nodes_of(const builder *b, weft_local leaf) {
  return b->rank->nodes.cell_nodes + (size_t)leaf * b->space->cell_size;
}

static int32_t hanging_code(const builder *b, weft_local leaf) {
  const weft_forest_hanging hanging = b->space->mesh->coarse->methods->hanging(&b->rank->nodes, leaf);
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
static void fill_slots(builder *b, weft_local first, weft_local end, const uint8_t *keys, weft_cell_run *runs) {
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
static weft_status order_cells(builder *b, weft_local first, weft_local end) {
  weft_cell_plan *plan = b->plan;
  uint8_t *keys = NULL;
  WEFT_NEW(b->pool, keys, end - first);
  for (const weft_local *node = nodes_of(b, first); node < nodes_of(b, end); node++) b->number[*node] = -1;
  weft_local interior = 0;
  for (weft_local leaf = first; leaf < end; leaf++) interior += !(keys[leaf - first] = count_nodes(b, leaf));
  weft_local early = plan->ghost_count ? interior / 2 / plan->group * plan->group : interior;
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
  fill_slots(b, first, end, keys, runs);
  return WEFT_OK;
}

/* Numbers nodes in the order in which the groups first reach them, and notes where each group's new ones begin. A CPU's
 * group goes from its cells' last nodes to their first. So each cell numbers its upper faces, as its neighbours do
 * theirs, and a vector of cells finds those nodes in a row. */
static void number_nodes(builder *b, int32_t *touched) {
  const weft_cell_plan *plan = b->plan;
  weft_local owned = 0, ghost = plan->owned_count;
  for (weft_local slot = 0; slot < plan->slot_count; slot += plan->group) {
    const weft_local *leaves = b->part->leaves + slot;
    for (int k = 0, size = b->space->cell_size; k < size; k++)
      for (int lane = 0; lane < plan->group && leaves[lane] >= 0; lane++) {
        const weft_local node = nodes_of(b, leaves[lane])[b->part->on_gpu ? k : size - 1 - k];
        weft_local *number = &b->number[node];
        if (*number < 0) b->members[ *number = b->rank->owner[node] == b->index ? owned++ : ghost++] = node;
        b->uses[*number]++;
      }
    touched[slot / plan->group + 1] = owned;
  }
}

static int planes_of(weft_local uses) { return uses > WEFT_EXTRA ? WEFT_EXTRA + 1 : uses; }

/* Lists the owned nodes by the last group that has them. Those that two groups share then lie together, also where the
 * cells of one group have their neighbours in many others. */
static weft_status list_by_last_group(builder *b, uint32_t **order) {
  const weft_cell_plan *plan = b->plan;
  const int32_t groups = plan->slot_count / plan->group;
  int32_t *last = NULL;
  uint32_t *starts = NULL;
  WEFT_NEW(b->pool, last, plan->owned_count + plan->ghost_count);
  WEFT_NEW(b->pool, starts, groups + 1);
  WEFT_NEW(b->pool, *order, plan->owned_count);
  for (weft_local slot = 0; slot < plan->slot_count; slot++)
    for (int k = 0; b->part->leaves[slot] >= 0 && k < b->space->cell_size; k++)
      last[b->number[nodes_of(b, b->part->leaves[slot])[k]]] = slot / plan->group;
  return weft_group_by_keys(b->space->context, last, (uint32_t)plan->owned_count, groups, starts, *order);
}

/* Sorts the owned nodes by falling number of cells, and lays out the planes of the spill. */
static weft_status sort_nodes(builder *b) {
  weft_cell_plan *plan = b->plan;
  weft_local *members = NULL, *uses = NULL, next[WEFT_EXTRA + 2] = {0};
  uint32_t *order = NULL;
  if (b->space->mesh->coarse->nodes) WEFT_TRY(list_by_last_group(b, &order)); /* a box gains nothing */
  WEFT_NEW(b->pool, members, plan->owned_count);
  WEFT_NEW(b->pool, uses, plan->owned_count);
  memcpy(members, b->members, sizeof *members * plan->owned_count);
  memcpy(uses, b->uses, sizeof *uses * plan->owned_count);
  for (weft_local i = 0; i < plan->owned_count; i++)
    for (int plane = 0; plane < planes_of(uses[i]); plane++) plan->plane_sizes[plane]++;
  for (int plane = 1; plane <= WEFT_EXTRA; plane++) {
    next[plane] = (weft_local)plan->plane_sizes[plane];
    plan->planes[plane] = (uint32_t)plan->spill_size;
    if (plane < WEFT_EXTRA) plan->spill_size += (plan->plane_sizes[plane] + 15) / 16 * 16;
  }
  for (weft_local i = 0; i < plan->owned_count; i++) {
    const weft_local from = order ? (weft_local)order[i] : i, to = next[planes_of(uses[from])]++;
    b->number[b->members[to] = members[from]] = to;
    b->uses[to] = uses[from];
  }
  return WEFT_OK;
}

/* The last plane has a row for each ghost, and then for each owned node with more cells than planes. */
static weft_local extra_rows(const builder *b) {
  return b->part->on_gpu ? b->plan->ghost_count + (weft_local)b->plan->plane_sizes[WEFT_EXTRA] : 0;
}

static weft_local extra_size(const builder *b, weft_local row) {
  const weft_cell_plan *plan = b->plan;
  return row < plan->ghost_count ? b->uses[plan->owned_count + row] : b->uses[row - plan->ghost_count] - WEFT_EXTRA;
}

static weft_status allocate_data(builder *b) {
  weft_cell_plan *plan = b->plan;
  size_t lines = 0, extras = 0;
  for (weft_local row = 0; row < extra_rows(b); row++) extras += (size_t)extra_size(b, row);
  WEFT_CHECK(extras <= WEFT_NODE_MASK, WEFT_ERROR_ARGUMENT, "a part has too many ghosts: use more parts or ranks");
  plan->spill_size += extras;
  plan->indices = weft_reserve(&lines, (size_t)plan->slot_count * b->space->cell_size, sizeof(uint32_t));
  plan->hanging = weft_reserve(&lines, (size_t)plan->slot_count, sizeof(int32_t));
  plan->touched = weft_reserve(&lines, (size_t)(plan->slot_count / plan->group) + 1, sizeof(int32_t));
  plan->extra_first = weft_reserve(&lines, (size_t)extra_rows(b) + 1, sizeof(int32_t));
  plan->extra_nodes = weft_reserve(&lines, extras, sizeof(int32_t));
  for (weft_cell_run *run = plan->runs; run < plan->runs + plan->run_count; run++)
    run->maps = weft_reserve(&lines, ((size_t)run->count + plan->group) * weft_map_size(plan->dimension, run->kind),
                             sizeof(double));
  WEFT_TRY(weft_buffer_create(b->space->context, WEFT_BUFFER_CONSTANT, lines, 64, &b->part->data));
  int32_t *extra_first = weft_part_array(b->part, plan->extra_first);
  for (weft_local row = 0; row < extra_rows(b); row++) extra_first[row + 1] = extra_first[row] + extra_size(b, row);
  return WEFT_OK;
}

/* The index for the next cell that has `node`. It counts the node's cells again in `uses`. */
static uint32_t gpu_index(builder *b, weft_local node) {
  const weft_cell_plan *plan = b->plan;
  const weft_local turn = b->uses[node]++, ghost = node - plan->owned_count;
  if (ghost < 0 && turn < WEFT_EXTRA) return (uint32_t)node | (uint32_t)turn << WEFT_TAG_SHIFT;
  const int32_t *extra_first = weft_part_array(b->part, plan->extra_first);
  const int32_t extra =
      ghost >= 0 ? extra_first[ghost] + turn : extra_first[plan->ghost_count + node] + turn - WEFT_EXTRA;
  ((int32_t *)weft_part_array(b->part, plan->extra_nodes))[extra] = node;
  return (uint32_t)extra | (uint32_t)WEFT_EXTRA << WEFT_TAG_SHIFT;
}

static void write_indices(builder *b) {
  const weft_cell_plan *plan = b->plan;
  uint32_t *indices = weft_part_array(b->part, plan->indices);
  memset(b->uses, 0, sizeof *b->uses * (plan->owned_count + plan->ghost_count));
  for (weft_local slot = 0; slot < plan->slot_count; slot += plan->group) {
    const weft_local *leaves = b->part->leaves + slot;
    int lanes = 0;
    while (lanes < plan->group && leaves[lanes] >= 0) lanes++;
    for (int k = 0; k < b->space->cell_size; k++, indices += plan->group) {
      for (int lane = 0; lane < lanes; lane++) {
        const weft_local node = b->number[nodes_of(b, leaves[lane])[k]];
        indices[lane] = b->part->on_gpu ? gpu_index(b, node) : (uint32_t)node;
      }
      for (int lane = lanes - 2; lane >= 0 && !b->part->on_gpu; lane--)
        if ((indices[lane + 1] & WEFT_NODE_MASK) == indices[lane] + 1)
          indices[lane] = indices[lane + 1] - 1 + (1U << WEFT_TAG_SHIFT);
    }
  }
}

static weft_status build(builder *b, weft_local first, weft_local end, weft_pool *lasting) {
  weft_cell_plan *plan = b->plan;
  WEFT_TRY(order_cells(b, first, end));
  const weft_local count = plan->owned_count + plan->ghost_count, groups = plan->slot_count / plan->group;
  WEFT_CHECK(count <= WEFT_NODE_MASK, WEFT_ERROR_ARGUMENT,
             "a part would have %d nodes, over the limit of %d: use more parts or ranks", count, WEFT_NODE_MASK);
  int32_t *touched = NULL;
  WEFT_NEW(lasting, b->members, count);
  WEFT_NEW(b->pool, b->uses, count);
  WEFT_NEW(b->pool, touched, groups + 1);
  number_nodes(b, touched);
  if (b->part->on_gpu) WEFT_TRY(sort_nodes(b));
  WEFT_TRY(allocate_data(b));
  memcpy(weft_part_array(b->part, plan->touched), touched, sizeof *touched * (groups + 1));
  write_indices(b);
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
  builder b = {
      space, rank, index, part, &part->plan, &scratch, malloc(sizeof *b.number * ((size_t)rank->nodes.count + 1))};
  const weft_status status = b.number ? build(&b, first, end, pool)
                                      : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for %d nodes", rank->nodes.count);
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
