/* Each graph has a bit, and from the end of its recording the bits of its rivals: the graphs that share data with it,
 * where one of the two writes. A turn waits for the earlier turns of its rivals, and StarPU knows nothing of that.
 *
 * Work that is no replay is ordered with turns in two ways.
 * - While such work is unfinished, a new turn also waits for a gate: an empty task on all its graph's handles, which
 *   is then held open until the turn's end. The gate of a graph for which no bit was left counts as such work itself.
 * - A task that must follow a turn without a gate depends on its trigger: an empty task that the turn's end submits. */
#include "lib/runtime/turns.h"

#include "lib/runtime/context.h"
#include "lib/runtime/graph_parts.h"

#include <pthread.h>
#include <string.h>

enum { TURN_WEIGHT = 64, USUAL_TURNS = WEFT_BACKLOG_LIMIT / TURN_WEIGHT + 2 };
enum { MOST_UNGATED = 4096 }; /* ordinary tasks between two gates of a graph */

/* Not in the context, which may be gone by the time that its last turn has signalled. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;

static bool contests(const weft_graph *graph, struct starpu_data_descr access) {
  const int found = weft_buffers_find(graph->buffers, graph->buffer_count, access.handle);
  return found >= 0 && (access.mode != STARPU_R || graph->buffers[found].mode != STARPU_R);
}

static bool contests_any(const weft_graph *graph, const weft_graph *other) {
  for (int i = 0; i < other->buffer_count; i++)
    if (contests(graph, other->buffers[i])) return true;
  return false;
}

static void put_spare(weft_turns *turns, weft_turn *turn) {
  turn->next = turns->spare;
  turns->spare = turn;
}

static weft_status add_spares(weft_turns *turns) {
  weft_turn *added = NULL;
  WEFT_NEW(&turns->pool, added, USUAL_TURNS);
  pthread_mutex_lock(&mutex);
  for (int i = 0; i < USUAL_TURNS; i++) put_spare(turns, &added[i]);
  pthread_mutex_unlock(&mutex);
  return WEFT_OK;
}

weft_status weft_turns_admit(weft_graph *graph) {
  weft_turns *turns = &graph->context->turns;
  if (!turns->pool.blocks) WEFT_TRY(add_spares(turns));
  graph->bit = ~turns->bits & (turns->bits + 1);
  turns->bits |= graph->bit;
  graph->gated_at = turns->submitted;
  for (weft_graph *other = graph->context->graphs; other && graph->bit; other = other->next) {
    if (!other->bit || !contests_any(other, graph)) continue;
    graph->rivals |= other->bit;
    other->rivals |= graph->bit;
  }
  return WEFT_OK;
}

void weft_turns_dismiss(weft_graph *graph) {
  graph->context->turns.bits &= ~graph->bit;
  for (weft_graph *other = graph->context->graphs; other; other = other->next) other->rivals &= ~graph->bit;
}

/* The turn can be taken again as soon as it is spare, and the context freed once the backlog is empty. */
void weft_turn_end(weft_turn *turn) {
  weft_context *context = turn->graph->context;
  weft_turn *freed = NULL, **tail = &freed;
  pthread_mutex_lock(&mutex);
  struct starpu_task *gate = turn->gate, *trigger = turn->trigger;
  for (weft_turn *later = turn->next; later; later = later->next) {
    if (!(later->rivals & turn->bit) || --later->waiting > 0) continue;
    *tail = later;
    tail = &later->to_start;
  }
  *tail = NULL;
  weft_turn *before = context->turns.unfinished;
  if (before == turn) context->turns.unfinished = turn->next;
  while (before != turn && before->next != turn) before = before->next;
  if (before != turn) before->next = turn->next;
  put_spare(&context->turns, turn);
  pthread_cond_broadcast(&ended);
  pthread_mutex_unlock(&mutex);
  if (gate) starpu_task_end_dep_release(gate);
  if (trigger) (void)!starpu_task_submit(trigger); /* one without a codelet needs no worker, and cannot fail */
  for (weft_turn *next; freed; freed = next) {
    next = freed->to_start;
    weft_graph_start(freed);
  }
  weft_backlog_remove(&context->backlog, TURN_WEIGHT);
}

static void open_gate(void *argument) {
  weft_turn *turn = argument;
  pthread_mutex_lock(&mutex);
  const bool ready = --turn->waiting == 0;
  pthread_mutex_unlock(&mutex);
  if (ready) weft_graph_start(turn);
}

static void close_gate(void *backlog) { weft_backlog_remove(backlog, 1); }

static weft_status make_gate(const weft_graph *graph, struct starpu_task **gate) {
  static struct starpu_codelet codelet = {
      .name = "gate", .where = STARPU_NOWHERE, .nbuffers = STARPU_VARIABLE_NBUFFERS};
  const weft_task task = {
      .foreign = &codelet, .worker = WEFT_ANY_WORKER, .buffers = graph->buffers, .buffer_count = graph->buffer_count};
  WEFT_TRY(weft_task_make(&task, gate));
  (*gate)->prologue_callback_func = (*gate)->prologue_callback_pop_func = NULL;
  return WEFT_OK;
}

/* No worker runs a gate, so StarPU cannot refuse it. */
static weft_status submit_gate(weft_context *context, weft_turn *turn) {
  struct starpu_task *gate = turn->gate;
  gate->prologue_callback_func = open_gate;
  gate->prologue_callback_arg = turn;
  starpu_task_end_dep_add(gate, 1);
  if (!turn->bit) return weft_submit_ordinary(context, gate);
  gate->callback_func = close_gate;
  gate->callback_arg = &context->backlog;
  return weft_submit_made(context, gate);
}

static bool join_last(const weft_graph *graph) {
  const weft_turns *turns = &graph->context->turns;
  weft_turn *last = turns->last;
  if (!last || last->graph != graph || last->condition || turns->exposed) return false;
  long passes = atomic_load(&last->passes);
  while (passes > 0)
    if (atomic_compare_exchange_weak(&last->passes, &passes, passes + 1)) return true;
  return false;
}

static weft_status take_spare(weft_turns *turns, weft_turn **turn) {
  pthread_mutex_lock(&mutex);
  *turn = turns->spare;
  if (*turn) turns->spare = (*turn)->next;
  pthread_mutex_unlock(&mutex);
  if (*turn) return WEFT_OK;
  WEFT_TRY(add_spares(turns));
  return take_spare(turns, turn);
}

/* Returns whether it may start. */
static bool enqueue(weft_turns *turns, weft_turn *turn) {
  turn->next = NULL;
  turn->waiting = turn->gate != NULL;
  pthread_mutex_lock(&mutex);
  weft_turn *tail = NULL;
  for (weft_turn *earlier = turns->unfinished; earlier; tail = earlier, earlier = earlier->next)
    turn->waiting += (turn->rivals & earlier->bit) != 0;
  if (tail)
    tail->next = turn;
  else
    turns->unfinished = turn;
  const bool ready = turn->waiting == 0;
  pthread_mutex_unlock(&mutex);
  return ready;
}

/* StarPU drops its notes of the tasks that read a graph's results only when a gate tells it of a write. */
static bool needs_gate(const weft_graph *graph) {
  const weft_turns *turns = &graph->context->turns;
  return turns->ordinary > 0 || turns->exposed || !graph->bit || turns->submitted - graph->gated_at > MOST_UNGATED;
}

weft_status weft_turns_launch(weft_graph *graph, const volatile int *condition, const void *arguments, size_t size) {
  if (!condition && !arguments && join_last(graph)) return WEFT_OK;
  weft_context *context = graph->context;
  weft_turns *turns = &context->turns;
  weft_backlog_add(&context->backlog, TURN_WEIGHT);
  struct starpu_task *gate = NULL;
  weft_turn *turn = NULL;
  weft_status status = needs_gate(graph) ? make_gate(graph, &gate) : WEFT_OK;
  if (status == WEFT_OK) status = take_spare(turns, &turn);
  if (status != WEFT_OK) {
    weft_task_discard(gate);
    weft_backlog_remove(&context->backlog, TURN_WEIGHT);
    return status;
  }
  turn->bit = graph->bit;
  turn->rivals = graph->rivals;
  turn->gate = gate;
  turn->trigger = NULL;
  turn->graph = graph;
  turn->condition = condition;
  turn->passes = 1;
  turn->phase = context->trace ? weft_trace_label_now(context->trace, NULL).phase : 0;
  turn->arguments_size = size;
  if (arguments) memcpy(turn->arguments, arguments, size);
  graph->latest = turn;
  if (gate) graph->gated_at = turns->submitted;
  if (enqueue(turns, turn)) weft_graph_start(turn);
  if (gate) WEFT_TRY(submit_gate(context, turn));
  turns->last = turn;
  return WEFT_OK;
}

/* A graph's turns run in order, so its latest stands for all. StarPU knows those with gates. */
static bool is_hidden(const weft_turn *turn) { return turn == turn->graph->latest && !turn->gate; }

static bool must_follow(struct starpu_task *task, const weft_turn *turn) {
  for (int i = 0; is_hidden(turn) && i < task->nbuffers; i++)
    if (contests(turn->graph, weft_task_access(task, i))) return true;
  return false;
}

void weft_turns_precede(weft_context *context, struct starpu_task *task) {
  context->turns.last = NULL;
  if (!context->turns.unfinished) return;
  pthread_mutex_lock(&mutex);
  for (weft_turn *turn = context->turns.unfinished; turn; turn = turn->next) {
    if (!must_follow(task, turn)) continue;
    if (!turn->trigger) turn->trigger = starpu_task_create();
    starpu_task_declare_deps_array(task, 1, &turn->trigger);
  }
  pthread_mutex_unlock(&mutex);
}

static bool holds(const weft_context *context, struct starpu_data_descr access) {
  for (const weft_turn *turn = context->turns.unfinished; turn; turn = turn->next)
    if (is_hidden(turn) && contests(turn->graph, access)) return true;
  return false;
}

bool weft_turns_hold(weft_context *context, struct starpu_data_descr access) {
  pthread_mutex_lock(&mutex);
  const bool held = holds(context, access);
  pthread_mutex_unlock(&mutex);
  return held;
}

bool weft_turns_write(weft_context *context, starpu_data_handle_t handle) {
  pthread_mutex_lock(&mutex);
  const weft_turn *turn = context->turns.unfinished;
  while (turn && !contests(turn->graph, (struct starpu_data_descr){handle, STARPU_R})) turn = turn->next;
  pthread_mutex_unlock(&mutex);
  return turn;
}

void weft_turns_await(weft_context *context, struct starpu_data_descr access) {
  context->turns.last = NULL;
  if (!context->turns.unfinished) return;
  pthread_mutex_lock(&mutex);
  while (holds(context, access)) pthread_cond_wait(&ended, &mutex);
  pthread_mutex_unlock(&mutex);
}

/* An empty task on a graph's handles follows its hidden turn, and StarPU orders the application's after that. */
weft_status weft_turns_expose(weft_context *context) {
  for (weft_graph *graph = context->graphs; graph && !context->turns.exposed; graph = graph->next) {
    struct starpu_task *task = NULL;
    if (!graph->latest || !weft_turns_hold(context, (struct starpu_data_descr){graph->token.handle, STARPU_RW}))
      continue;
    WEFT_TRY(make_gate(graph, &task));
    WEFT_TRY(weft_submit_ordinary(context, task));
  }
  context->turns.exposed = true;
  return WEFT_OK;
}
