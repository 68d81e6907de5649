/* Turns: the order of replays among themselves and with all other work. */
#ifndef WEFT_RUNTIME_TURNS_H
#define WEFT_RUNTIME_TURNS_H

#include "lib/runtime/pool.h"

#include <starpu.h>
#include <stdatomic.h>
#include <weft/graph.h>

enum { WEFT_TURN_ARGUMENTS = 2056 };

/* One replay of a graph, or several that follow each other directly. */
typedef struct weft_turn {
  struct weft_turn *next;
  uint64_t bit, rivals;       /* its graph's, as they were at its launch */
  int waiting;                /* for earlier turns, and for its gate */
  struct weft_turn *to_start; /* the next of those that one turn's end has freed */
  struct starpu_task *gate, *trigger;

  weft_graph *graph;
  const volatile int *condition;
  atomic_long passes; /* still to end; once 0, it stays 0 */
  uint16_t phase;
  size_t arguments_size; /* of the graph's only step, if they vary */
  char arguments[WEFT_TURN_ARGUMENTS];
} weft_turn;

/* A context's. Starts as {0}. */
typedef struct {
  weft_pool pool;
  _Atomic(weft_turn *) unfinished; /* in order */
  weft_turn *spare;
  weft_turn *last;      /* if no other work has been submitted since */
  uint64_t bits;        /* that graphs have */
  atomic_long ordinary; /* unfinished tasks, and buffers that the host holds */
  uint64_t submitted;   /* ordinary tasks, ever */
  bool exposed;         /* the application may submit tasks that Weft does not see */
} weft_turns;

/* Once a graph has its buffers, and before it goes. */
weft_status weft_turns_admit(weft_graph *graph);
void weft_turns_dismiss(weft_graph *graph);

/* One replay, or with a condition as many as that asks for. `arguments` replace those of the graph's only step. */
weft_status weft_turns_launch(weft_graph *graph, const volatile int *condition, const void *arguments, size_t size);

/* From the thread that ends its last pass. */
void weft_turn_end(weft_turn *turn);

/* Makes a task that is about to be submitted wait for the turns that it must follow. */
void weft_turns_precede(weft_context *context, struct starpu_task *task);

/* Whether a turn has yet to end before the host may have this access; and the wait for that. */
bool weft_turns_hold(weft_context *context, struct starpu_data_descr access);
void weft_turns_await(weft_context *context, struct starpu_data_descr access);

/* Whether any unfinished turn writes the data, with or without a gate. */
bool weft_turns_write(weft_context *context, starpu_data_handle_t handle);

/* From now on StarPU knows of every turn, so that the application's own tasks are ordered with them. */
weft_status weft_turns_expose(weft_context *context);

#endif
