/* Packing and unpacking on a CPU. Lanes take the values of an entry, or of a run of consecutive entries. */
#include "codelets/common/simd.h"
#include "codelets/halo/body.h"

enum { AHEAD = 32 }; /* entries: enough to cover a trip to another core's cache */

typedef struct {
  weft_move_arguments arguments;
  weft_move_run run;
  void *array, *message;
  const int32_t *indices, *positions;
} job;

WEFT_INLINE int64_t position(const job *j, int32_t i) { return j->positions ? j->positions[i] : j->run.position + i; }

/* Masks spare short entries of doubles the scalar loop that would follow a compiler's vector one. */
WEFT_INLINE void move_doubles(weft_move_action action, double *from, double *to, int count) {
  const weft_simd value = weft_load_first(from, count);
  if (action == WEFT_MOVE_TAKE) weft_store_first(from, count, weft_splat(0));
  weft_store_first(to, count, action == WEFT_MOVE_SUM ? weft_load_first(to, count) + value : value);
}

WEFT_INLINE void move_adjacent(weft_move_type type, weft_move_action action, bool packs, const job *j, int64_t in_array,
                               int64_t in_message, int64_t count) {
  void *array = j->array;
  void *message = j->message;
  if (type == WEFT_MOVE_DOUBLE && action <= WEFT_MOVE_SUM) {
    double *from = packs ? (double *)array + in_array : (double *)message + in_message;
    double *to = packs ? (double *)message + in_message : (double *)array + in_array;
    int64_t v = 0;
    for (; v + WEFT_WIDTH <= count; v += WEFT_WIDTH) move_doubles(action, from + v, to + v, WEFT_WIDTH);
    if (v < count) move_doubles(action, from + v, to + v, (int)(count - v));
    return;
  }
#pragma omp simd
  for (int64_t v = 0; v < count; v++) move_value(type, action, packs, array, in_array + v, message, in_message + v);
}

WEFT_INLINE void move_run(weft_move_type type, weft_move_action action, bool packs, const job *shared) {
  const job j = *shared; /* a copy, which no store can change */
  const weft_move_shape array = j.arguments.array;
  const weft_move_shape message = j.arguments.message;
  const int values = j.arguments.values;
  const int width = j.arguments.width;
  const bool dense = move_is_dense(&j.arguments);
  if (dense && j.run.consecutive >= 0 && !j.positions && array.entry_stride == values &&
      message.entry_stride == values) {
    move_adjacent(type, action, packs, &j, move_place(&array, 1, j.run.consecutive, 0),
                  move_place(&message, 1, j.run.position, 0), (int64_t)j.run.count * values);
  } else if (dense && values > 2) {
    for (int32_t i = 0; i < j.run.count; i++) {
      if (type == WEFT_MOVE_DOUBLE && i < j.run.count - AHEAD) {
        __builtin_prefetch((double *)j.message + move_place(&message, 1, position(&j, i + AHEAD), 0));
        __builtin_prefetch((double *)j.array + move_place(&array, 1, j.indices[i + AHEAD], 0));
      }
      move_adjacent(type, action, packs, &j, move_place(&array, 1, j.indices[i], 0),
                    move_place(&message, 1, position(&j, i), 0), values);
    }
  } else {
    for (int v = 0; v < values; v++) {
      const int64_t in_array = move_place(&array, width, 0, v);
      const int64_t in_message = move_place(&message, width, 0, v);
#pragma GCC unroll 4
      for (int32_t i = 0; i < j.run.count; i++)
        move_value(type, action, packs, j.array, in_array + j.indices[i] * array.entry_stride, j.message,
                   in_message + position(&j, i) * message.entry_stride);
    }
  }
}

WEFT_INLINE void move_runs(weft_move_action action, bool packs, void *buffers[], const weft_move_arguments *arguments) {
  for (int r = 0; r < arguments->run_count; r++) {
    const weft_move_run run = arguments->runs[r];
    const int32_t *table = weft_data(buffers, 1);
    const job j = {*arguments,
                   run,
                   weft_data(buffers, 0),
                   run.lent ? run.lent : weft_data(buffers, run.buffer),
                   table + run.listed,
                   run.positions ? table + run.positions : NULL};
    const weft_move_type type = arguments->type;
    if (type == WEFT_MOVE_DOUBLE)
      move_run(WEFT_MOVE_DOUBLE, action, packs, &j);
    else if (type == WEFT_MOVE_FLOAT)
      move_run(WEFT_MOVE_FLOAT, action, packs, &j);
    else if (type == WEFT_MOVE_INT32)
      move_run(WEFT_MOVE_INT32, action, packs, &j);
    else if (type == WEFT_MOVE_INT64)
      move_run(WEFT_MOVE_INT64, action, packs, &j);
    else
      move_run(packs ? WEFT_MOVE_DOUBLE_TO_FLOAT : WEFT_MOVE_FLOAT_TO_DOUBLE, action, packs, &j);
    if (run.lent) __atomic_store_n(run.reads, *run.reads + 1, __ATOMIC_RELEASE);
  }
}

void WEFT_CPU(halo_pack)(void *buffers[], void *arguments) {
  const weft_move_arguments *move = arguments;
  if (move->action == WEFT_MOVE_TAKE)
    move_runs(WEFT_MOVE_TAKE, true, buffers, move);
  else
    move_runs(WEFT_MOVE_COPY, true, buffers, move);
}

void WEFT_CPU(halo_insert)(void *buffers[], void *arguments) { move_runs(WEFT_MOVE_COPY, false, buffers, arguments); }

void WEFT_CPU(halo_accumulate)(void *buffers[], void *arguments) {
  const weft_move_arguments *move = arguments;
  if (move->action == WEFT_MOVE_SUM)
    move_runs(WEFT_MOVE_SUM, false, buffers, move);
  else if (move->action == WEFT_MOVE_MIN)
    move_runs(WEFT_MOVE_MIN, false, buffers, move);
  else
    move_runs(WEFT_MOVE_MAX, false, buffers, move);
}
