/* A GPU's owned nodes are sorted by falling number of cells, and its ghosts follow. Within each of these classes, nodes
 * keep the order in which the groups first reach them. */
#include "lib/fem/gpu_nodes.h"

#include "lib/runtime/error.h"
#include "lib/runtime/group.h"
#include "lib/runtime/parallel.h"

enum { GHOSTS = WEFT_EXTRA + 1, CLASSES, RUN = 1 << 15 };

typedef struct {
  weft_gpu_nodes *nodes;
  const weft_space_part *part;
  bool by_last_group;
  int32_t *keys;
  uint32_t *list; /* of nodes, at first as their first uses */
} sorting;

static weft_status write_forest_nodes(void *data, int64_t first, int64_t end) {
  const sorting *s = data;
  const int size = s->nodes->space->cell_size, group = s->part->plan.group;
  for (int64_t slot = first; slot < end; slot++) {
    const weft_local leaf = s->part->leaves[slot];
    const weft_local *from = s->nodes->rank->nodes.cell_nodes + (size_t)(leaf < 0 ? 0 : leaf) * size;
    int32_t *to = s->keys + weft_interleaved((unsigned)slot, size, group);
    for (int k = 0; k < size; k++) to[k * group] = leaf < 0 ? -1 : from[k];
  }
  return WEFT_OK;
}

static int32_t class_of(const weft_gpu_nodes *nodes, size_t node) {
  const uint32_t uses = nodes->starts[node + 1] - nodes->starts[node];
  return nodes->rank->owner[node] != nodes->index ? GHOSTS : uses > WEFT_EXTRA ? 0 : (int32_t)(WEFT_EXTRA + 1 - uses);
}

/* Only the first use of a node keeps a key. */
static weft_status write_keys(void *data, int64_t first, int64_t end) {
  const sorting *s = data;
  const weft_gpu_nodes nodes = *s->nodes;
  const uint32_t in_group = (uint32_t)(nodes.space->cell_size * s->part->plan.group);
  for (int64_t use = first; use < end; use++) {
    const int32_t node = s->keys[use];
    if (node < 0 || nodes.uses[nodes.starts[node]] != use)
      s->keys[use] = -1;
    else if (s->by_last_group && class_of(&nodes, node) != GHOSTS)
      s->keys[use] = (int32_t)(nodes.uses[nodes.starts[node + 1] - 1] / in_group);
    else
      s->keys[use] = s->by_last_group ? 0 : class_of(&nodes, node);
  }
  return WEFT_OK;
}

static weft_status find_nodes(void *data, int64_t first, int64_t end) {
  const sorting *s = data;
  const uint32_t size = (uint32_t)s->nodes->space->cell_size, group = (uint32_t)s->part->plan.group;
  const weft_local *cell_nodes = s->nodes->rank->nodes.cell_nodes;
  for (int64_t i = first; i < end; i++) {
    const uint32_t line = s->list[i] / group, slot = line / size * group + s->list[i] % group;
    s->list[i] = (uint32_t)cell_nodes[(size_t)s->part->leaves[slot] * size + line % size];
    if (s->by_last_group) s->keys[i] = class_of(s->nodes, s->list[i]);
  }
  return WEFT_OK;
}

static weft_status follow_order(void *data, int64_t first, int64_t end) {
  const sorting *s = data;
  for (int64_t i = first; i < end; i++) s->nodes->members[i] = (weft_local)s->list[s->nodes->members[i]];
  return WEFT_OK;
}

/* On an unstructured mesh, the cells of one group have their neighbours in many others. There the nodes are first
 * sorted by the last group that has them, so that those that two groups share lie together. */
static weft_status sort_nodes(sorting *s, weft_pool *pool, uint32_t classes[CLASSES + 1]) {
  weft_gpu_nodes *nodes = s->nodes;
  weft_context *context = nodes->space->context;
  const weft_cell_plan *plan = &s->part->plan;
  const uint32_t uses = (uint32_t)plan->slot_count * (uint32_t)nodes->space->cell_size;
  const int32_t key_count = s->by_last_group ? plan->slot_count / plan->group : CLASSES;
  uint32_t *starts = classes;
  WEFT_NEW(pool, s->keys, uses);
  s->list = (uint32_t *)nodes->members;
  if (s->by_last_group) WEFT_NEW(pool, starts, key_count + 1);
  if (s->by_last_group) WEFT_NEW(pool, s->list, uses);
  WEFT_TRY(weft_parallel_runs(context, plan->slot_count, WEFT_CELLS_A_RUN, write_forest_nodes, s));
  WEFT_TRY(weft_group_by_keys(context, s->keys, uses, nodes->rank->nodes.count, nodes->starts, nodes->uses));
  WEFT_TRY(weft_parallel_runs(context, uses, RUN, write_keys, s));
  WEFT_TRY(weft_group_by_keys(context, s->keys, uses, key_count, starts, s->list));
  WEFT_TRY(weft_parallel_runs(context, starts[key_count], RUN, find_nodes, s));
  if (!s->by_last_group) return WEFT_OK;
  WEFT_TRY(weft_group_by_keys(context, s->keys, starts[key_count], CLASSES, classes, (uint32_t *)nodes->members));
  return weft_parallel_runs(context, starts[key_count], RUN, follow_order, s);
}

/* The last plane has a row for each ghost, and then for each owned node with more cells than planes. */
static weft_local extra_size(const weft_gpu_nodes *nodes, const weft_cell_plan *plan, weft_local row) {
  const bool ghost = row < plan->ghost_count;
  const uint32_t *start = nodes->starts + nodes->members[ghost ? plan->owned_count + row : row - plan->ghost_count];
  return (weft_local)(start[1] - start[0]) - (ghost ? 0 : WEFT_EXTRA);
}

static weft_status lay_planes(weft_gpu_nodes *nodes, const uint32_t classes[CLASSES + 1], weft_cell_plan *plan) {
  plan->owned_count = (int32_t)classes[GHOSTS];
  plan->ghost_count = (int32_t)(classes[CLASSES] - classes[GHOSTS]);
  for (int plane = 0; plane <= WEFT_EXTRA; plane++) {
    plan->plane_sizes[plane] = classes[GHOSTS - plane];
    plan->planes[plane] = (uint32_t)plan->spill_size;
    if (plane > 0 && plane < WEFT_EXTRA) plan->spill_size += (plan->plane_sizes[plane] + 15) / 16 * 16;
  }
  nodes->extra_rows = plan->ghost_count + (weft_local)plan->plane_sizes[WEFT_EXTRA];
  for (weft_local row = 0; row < nodes->extra_rows; row++) nodes->extras += (size_t)extra_size(nodes, plan, row);
  WEFT_CHECK(nodes->extras <= WEFT_NODE_MASK, WEFT_ERROR_ARGUMENT,
             "a part has too many ghosts: use more parts or ranks");
  plan->spill_size += nodes->extras;
  return WEFT_OK;
}

weft_status weft_gpu_nodes_number(weft_gpu_nodes *nodes, weft_pool *scratch, weft_pool *lasting) {
  weft_space_part *part = &nodes->space->parts[nodes->index];
  const size_t uses = (size_t)part->plan.slot_count * nodes->space->cell_size, count = (size_t)nodes->rank->nodes.count;
  WEFT_NEW(scratch, nodes->starts, count + 1);
  WEFT_NEW(scratch, nodes->uses, uses);
  WEFT_NEW(lasting, nodes->members, uses < count ? uses : count);
  uint32_t classes[CLASSES + 1] = {0};
  weft_pool pool = {0};
  const weft_status status =
      sort_nodes(&(sorting){nodes, part, nodes->space->mesh->coarse->nodes != NULL}, &pool, classes);
  weft_pool_free(&pool);
  return status == WEFT_OK ? lay_planes(nodes, classes, &part->plan) : status;
}

static weft_status write_indices(void *data, int64_t first, int64_t end) {
  const weft_gpu_nodes *nodes = data;
  const weft_space_part *part = &nodes->space->parts[nodes->index];
  const weft_cell_plan *plan = &part->plan;
  const int32_t *extra_first = weft_part_array(part, plan->extra_first);
  uint32_t *indices = weft_part_array(part, plan->indices);
  int32_t *extra_nodes = weft_part_array(part, plan->extra_nodes);
  for (weft_local node = (weft_local)first; node < end; node++) {
    const uint32_t *start = nodes->starts + nodes->members[node], *uses = nodes->uses + start[0],
                   count = start[1] - start[0];
    const weft_local ghost = node - plan->owned_count;
    uint32_t turn = 0;
    for (; ghost < 0 && turn < count && turn < WEFT_EXTRA; turn++)
      indices[uses[turn]] = (uint32_t)node | turn << WEFT_TAG_SHIFT;
    if (turn == count) continue;
    for (int32_t extra = extra_first[ghost >= 0 ? ghost : plan->ghost_count + node]; turn < count; turn++, extra++) {
      extra_nodes[extra] = node;
      indices[uses[turn]] = (uint32_t)extra | (uint32_t)WEFT_EXTRA << WEFT_TAG_SHIFT;
    }
  }
  return WEFT_OK;
}

weft_status weft_gpu_nodes_write(weft_gpu_nodes *nodes) {
  const weft_space_part *part = &nodes->space->parts[nodes->index];
  int32_t *extra_first = weft_part_array(part, part->plan.extra_first);
  for (weft_local row = 0; row < nodes->extra_rows; row++)
    extra_first[row + 1] = extra_first[row] + extra_size(nodes, &part->plan, row);
  return weft_parallel_runs(nodes->space->context, part->plan.owned_count + part->plan.ghost_count, RUN, write_indices,
                            nodes);
}
