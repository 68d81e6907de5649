/* Finds the dependencies between a graph's steps, as StarPU would from their modes, and groups the steps into nodes. */
#include "lib/runtime/graph_parts.h"

#include <stdlib.h>

typedef struct {
  starpu_data_handle_t handle;
  int step;
  enum starpu_data_access_mode mode;
} usage;

typedef struct {
  int from, to;
} edge;

/* A node while it may still grow. */
typedef struct {
  int *predecessors;
  int stamp; /* of the last search that reached it */
} draft;

typedef struct {
  weft_graph *graph;
  weft_pool pool;
  weft_step **steps;
  size_t edge_count;
  edge *edges; /* between steps, by `to` */
  int *node_of;
  draft *drafts;
  int stamp;
  int *stack;
  int latest[STARPU_NMAXWORKERS]; /* 1 + each worker's latest chain */
} planner;

static int compare_handles(starpu_data_handle_t a, starpu_data_handle_t b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static int compare_accesses(const void *a, const void *b) {
  const usage *x = a;
  const usage *y = b;
  return x->handle != y->handle ? compare_handles(x->handle, y->handle) : x->step - y->step;
}

/* Sorted by handle and then by step, with one access for each pair. */
static weft_status list_accesses(weft_pool *pool, weft_step *const *steps, int step_count, usage **accesses,
                                 size_t *count) {
  size_t total = 0;
  for (int s = 0; s < step_count; s++) total += (size_t)steps[s]->task.buffer_count;
  usage *all = NULL;
  WEFT_NEW(pool, all, total);
  total = 0;
  for (int s = 0; s < step_count; s++)
    for (int i = 0; i < steps[s]->task.buffer_count; i++)
      all[total++] = (usage){steps[s]->task.buffers[i].handle, s, steps[s]->task.buffers[i].mode & STARPU_RW};
  qsort(all, total, sizeof *all, compare_accesses);
  *count = 0;
  for (size_t i = 0; i < total; i++) {
    if (*count > 0 && compare_accesses(&all[*count - 1], &all[i]) == 0)
      all[*count - 1].mode |= all[i].mode;
    else
      all[(*count)++] = all[i];
  }
  *accesses = all;
  return WEFT_OK;
}

static weft_status merge_accesses(weft_pool *pool, const usage *accesses, size_t access_count,
                                  struct starpu_data_descr **buffers, int *count) {
  size_t handles = 1; /* a graph adds its token */
  for (size_t i = 0; i < access_count; i++) handles += i == 0 || accesses[i].handle != accesses[i - 1].handle;
  WEFT_NEW(pool, *buffers, handles);
  *count = 0;
  /* Only the first use can need what the handle held before. Scratch is neither read nor written, and counts as
   * written. */
  for (size_t i = 0; i < access_count; i++) {
    if (i == 0 || accesses[i].handle != accesses[i - 1].handle)
      (*buffers)[(*count)++] =
          (struct starpu_data_descr){accesses[i].handle, accesses[i].mode ? accesses[i].mode : STARPU_W};
    (*buffers)[*count - 1].mode |= accesses[i].mode & STARPU_W;
  }
  return WEFT_OK;
}

weft_status weft_steps_list_buffers(weft_pool *pool, weft_step *const *steps, int step_count,
                                    struct starpu_data_descr **buffers, int *count) {
  weft_pool scratch = {0};
  usage *accesses = NULL;
  size_t access_count = 0;
  weft_status status = list_accesses(&scratch, steps, step_count, &accesses, &access_count);
  if (status == WEFT_OK) status = merge_accesses(pool, accesses, access_count, buffers, count);
  weft_pool_free(&scratch);
  return status;
}

static int compare_buffers(const void *a, const void *b) {
  return compare_handles(((const struct starpu_data_descr *)a)->handle, ((const struct starpu_data_descr *)b)->handle);
}

int weft_buffers_find(const struct starpu_data_descr *buffers, int count, starpu_data_handle_t handle) {
  const struct starpu_data_descr *found =
      bsearch(&(struct starpu_data_descr){handle, STARPU_R}, buffers, (size_t)count, sizeof *buffers, compare_buffers);
  return found ? (int)(found - buffers) : -1;
}

static int compare_edges(const void *a, const void *b) { return ((const edge *)a)->to - ((const edge *)b)->to; }

/* A reader follows the last writer. A writer follows the readers since then, or else that writer. */
static weft_status find_edges(planner *p, const usage *accesses, size_t count) {
  WEFT_NEW(&p->pool, p->edges, 2 * count);
  size_t readers = 0; /* the first access after the last write */
  int writer = -1;
  for (size_t i = 0; i < count; i++) {
    if (i > 0 && accesses[i].handle != accesses[i - 1].handle) {
      readers = i;
      writer = -1;
    }
    const usage a = accesses[i];
    const size_t before = p->edge_count;
    for (size_t r = readers; (a.mode & STARPU_W) && r < i; r++)
      if (accesses[r].mode) p->edges[p->edge_count++] = (edge){accesses[r].step, a.step};
    if (a.mode && writer >= 0 && p->edge_count == before) p->edges[p->edge_count++] = (edge){writer, a.step};
    if (!(a.mode & STARPU_W)) continue;
    readers = i + 1;
    writer = a.step;
  }
  qsort(p->edges, p->edge_count, sizeof *p->edges, compare_edges);
  return WEFT_OK;
}

static weft_node_kind kind_of(const weft_step *step) {
  const weft_task *task = &step->task;
  if (step->child) return task->worker == WEFT_ANY_WORKER ? WEFT_NODE_CHILD : WEFT_NODE_CHAIN;
  if (task->worker == WEFT_ANY_WORKER || (task->foreign && (!task->foreign_fusable || task->foreign->can_execute)))
    return WEFT_NODE_TASK;
  bool in_place = starpu_memory_nodes_get_count() == 1;
  for (int i = 0; i < task->buffer_count; i++) {
    if (task->buffers[i].mode & ~STARPU_RW) return WEFT_NODE_TASK;
    in_place &= starpu_data_get_home_node(task->buffers[i].handle) == STARPU_MAIN_RAM;
  }
  if (in_place) return WEFT_NODE_JOB;
  const bool alone =
      weft_task_codelet(task)->specific_nodes || (task->codelet && task->codelet->role == WEFT_COMMUNICATES);
  return alone ? WEFT_NODE_TASK : WEFT_NODE_CHAIN;
}

/* Whether each of `targets` is one of `starts` or an ancestor of one. Nodes are numbered in an order that can run. */
static bool all_precede(planner *p, const int *targets, int target_count, const int *starts, int start_count) {
  int lowest = p->graph->node_count;
  for (int i = 0; i < target_count; i++) lowest = targets[i] < lowest ? targets[i] : lowest;
  int depth = 0;
  p->stamp++;
  for (const int *next = starts, *end = starts + start_count;;) {
    for (; next < end; next++) {
      if (*next < lowest || p->drafts[*next].stamp == p->stamp) continue;
      p->drafts[*next].stamp = p->stamp;
      p->stack[depth++] = *next;
    }
    if (depth == 0) break;
    const int node = p->stack[--depth];
    next = p->drafts[node].predecessors;
    end = next + p->graph->nodes[node].predecessor_count;
  }
  for (int i = 0; i < target_count; i++)
    if (p->drafts[targets[i]].stamp != p->stamp) return false;
  return true;
}

/* A step joins a chain only if neither then waits for anything new, so no overlap with messages is lost. A chain that
 * something already waits for is closed. */
static bool may_join(planner *p, int chain, const weft_step *step, const int *predecessors, int count) {
  const weft_node *node = &p->graph->nodes[chain];
  return node->kind == WEFT_NODE_CHAIN && node->successor_count == 0 &&
         node->steps[0]->task.worker == step->task.worker && all_precede(p, predecessors, count, &chain, 1) &&
         all_precede(p, p->drafts[chain].predecessors, node->predecessor_count, predecessors, count);
}

static weft_status place_step(planner *p, int s, const edge *edges, size_t edge_count) {
  weft_graph *graph = p->graph;
  int *predecessors = NULL;
  int count = 0;
  WEFT_NEW(&p->pool, predecessors, edge_count);
  p->stamp++;
  for (size_t e = 0; e < edge_count; e++) {
    const int node = p->node_of[edges[e].from];
    if (p->drafts[node].stamp != p->stamp) predecessors[count++] = node;
    p->drafts[node].stamp = p->stamp;
  }
  const weft_node_kind kind = kind_of(p->steps[s]);
  for (int i = 0; kind == WEFT_NODE_CHAIN && i <= count; i++) {
    const int chain = i < count ? predecessors[i] : p->latest[p->steps[s]->task.worker] - 1;
    if (chain < 0 || !may_join(p, chain, p->steps[s], predecessors, count)) continue;
    p->node_of[s] = chain;
    graph->nodes[chain].step_count++;
    return WEFT_OK;
  }
  const int n = p->node_of[s] = graph->node_count++;
  graph->nodes[n] =
      (weft_node){.graph = graph, .kind = kind, .predecessor_count = count, .step_count = 1, .steps = &p->steps[s]};
  p->drafts[n].predecessors = predecessors;
  for (int i = 0; i < count; i++) graph->nodes[predecessors[i]].successor_count++;
  if (kind == WEFT_NODE_CHAIN) p->latest[p->steps[s]->task.worker] = n + 1;
  return WEFT_OK;
}

static weft_status link_nodes(planner *p) {
  weft_graph *graph = p->graph;
  WEFT_NEW(&graph->pool, graph->roots, graph->node_count);
  for (int n = 0; n < graph->node_count; n++) {
    weft_node *node = &graph->nodes[n];
    if (node->predecessor_count == 0) graph->roots[graph->root_count++] = node;
    graph->sink_count += node->successor_count == 0;
    if (node->kind == WEFT_NODE_CHAIN && node->step_count == 1 && graph->node_count > 1)
      node->kind = node->steps[0]->child ? WEFT_NODE_CHILD : WEFT_NODE_TASK;
    atomic_init(&node->waiting, node->predecessor_count);
    WEFT_NEW(&graph->pool, node->successors, node->successor_count);
    WEFT_NEW(&graph->pool, node->steps, node->step_count);
    node->successor_count = node->step_count = 0;
    for (int i = 0; i < node->predecessor_count; i++) {
      weft_node *before = &graph->nodes[p->drafts[n].predecessors[i]];
      before->successors[before->successor_count++] = node;
    }
  }
  for (int s = 0; s < graph->step_count; s++) {
    weft_node *node = &graph->nodes[p->node_of[s]];
    node->steps[node->step_count++] = p->steps[s];
  }
  return WEFT_OK;
}

static weft_status plan(planner *p) {
  weft_graph *graph = p->graph;
  const int count = graph->step_count;
  WEFT_NEW(&p->pool, p->steps, count);
  WEFT_NEW(&p->pool, p->node_of, count);
  WEFT_NEW(&p->pool, p->drafts, count);
  WEFT_NEW(&p->pool, p->stack, count);
  WEFT_NEW(&graph->pool, graph->nodes, count);
  weft_step *step = graph->first_step;
  for (int s = 0; s < count; s++, step = step->next) p->steps[s] = step;
  usage *accesses = NULL;
  size_t access_count = 0;
  WEFT_TRY(list_accesses(&p->pool, p->steps, count, &accesses, &access_count));
  WEFT_TRY(merge_accesses(&graph->pool, accesses, access_count, &graph->buffers, &graph->buffer_count));
  graph->buffers[graph->buffer_count++] = (struct starpu_data_descr){graph->token.handle, STARPU_RW};
  qsort(graph->buffers, (size_t)graph->buffer_count, sizeof *graph->buffers, compare_buffers);
  WEFT_TRY(find_edges(p, accesses, access_count));
  size_t end = 0;
  for (int s = 0; s < count; s++) {
    const size_t begin = end;
    while (end < p->edge_count && p->edges[end].to == s) end++;
    WEFT_TRY(place_step(p, s, p->edges + begin, end - begin));
  }
  return link_nodes(p);
}

weft_status weft_graph_plan(weft_graph *graph) {
  planner p = {.graph = graph};
  const weft_status status = plan(&p);
  weft_pool_free(&p.pool);
  return status;
}
