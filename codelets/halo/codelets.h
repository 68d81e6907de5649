/* Moving entries between a vector's arrays and the buffers of its messages. */
#ifndef WEFT_CODELETS_HALO_H
#define WEFT_CODELETS_HALO_H

#include "codelets/common/codelet.h"

#include <stdbool.h>
#include <stdint.h>

/* The types of the value read and the value written. A complex number is two values. */
typedef enum {
  WEFT_MOVE_DOUBLE,
  WEFT_MOVE_FLOAT,
  WEFT_MOVE_INT32,
  WEFT_MOVE_INT64,
  WEFT_MOVE_DOUBLE_TO_FLOAT,
  WEFT_MOVE_FLOAT_TO_DOUBLE
} weft_move_type;

typedef enum {
  WEFT_MOVE_COPY,
  WEFT_MOVE_TAKE, /* copy, and zero the source */
  WEFT_MOVE_SUM,
  WEFT_MOVE_MIN,
  WEFT_MOVE_MAX
} weft_move_action;

/* Value v of entry i is at offset + i entry_stride + (v / width) column_stride + v % width, counted in values. */
typedef struct {
  int64_t offset, entry_stride, column_stride;
} weft_move_shape;

/* Consecutive entries of a message buffer, and as many entries of the array, which the table lists. */
typedef struct {
  int buffer;       /* among the task's */
  int32_t position; /* of the first entry in that buffer */
  int32_t count;
  int32_t listed;      /* where their indices start in the table */
  int32_t consecutive; /* the first of those indices if they rise by one, else -1 */
  int32_t
      positions; /* CPUs only: unless 0, where the table lists the entries' positions, which are then not consecutive */
  void *lent;    /* CPUs only: another rank's buffer, in place of `buffer` */
  uint64_t *reads; /* raised when that has been read */
} weft_move_run;

typedef struct {
  weft_move_type type;
  weft_move_action action;
  int values; /* in an entry */
  int width;  /* values in a column: 1 or 2 */
  weft_move_shape array, message;
  const weft_move_run *runs; /* in host memory that lasts as long as the table */
  int run_count;
  /* An index that is listed for the n-th time has turn n, at `turns` places further in the table. */
  int32_t turns, turn_count;
} weft_move_arguments;

/* Buffers: the array, the table, and those that the runs name. */
WEFT_DECLARE_CODELET(halo_pack);       /* from the array: copy or take */
WEFT_DECLARE_CODELET(halo_insert);     /* to the array: copy */
WEFT_DECLARE_CODELET(halo_accumulate); /* to the array, in the order of the runs: sum, min or max */

#endif
