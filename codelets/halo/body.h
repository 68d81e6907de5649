/* Moving one value between an array and a message. */
#ifndef WEFT_CODELETS_HALO_BODY_H
#define WEFT_CODELETS_HALO_BODY_H

#include "codelets/halo/codelets.h"

#include <math.h>

#define MOVE_NAME move_double
#define MOVE_FROM double
#define MOVE_TO double
#define MOVE_SUM double
#include "codelets/halo/move_template.h"

#define MOVE_NAME move_float
#define MOVE_FROM float
#define MOVE_TO float
#define MOVE_SUM float
#include "codelets/halo/move_template.h"

#define MOVE_NAME move_int32
#define MOVE_FROM int32_t
#define MOVE_TO int32_t
#define MOVE_SUM uint32_t
#include "codelets/halo/move_template.h"

#define MOVE_NAME move_int64
#define MOVE_FROM int64_t
#define MOVE_TO int64_t
#define MOVE_SUM uint64_t
#include "codelets/halo/move_template.h"

#define MOVE_NAME move_double_to_float
#define MOVE_FROM double
#define MOVE_TO float
#define MOVE_SUM float
#include "codelets/halo/move_template.h"

#define MOVE_NAME move_float_to_double
#define MOVE_FROM float
#define MOVE_TO double
#define MOVE_SUM double
#include "codelets/halo/move_template.h"

/* `type`, `action` and `packs` are constants where this is inlined. */
WEFT_INLINE void move_value(weft_move_type type, weft_move_action action, bool packs, void *array, int64_t in_array,
                            void *message, int64_t in_message) {
  void *from = packs ? array : message;
  void *to = packs ? message : array;
  const int64_t i = packs ? in_array : in_message;
  const int64_t j = packs ? in_message : in_array;
  if (type == WEFT_MOVE_DOUBLE) move_double(action, from, i, to, j);
  if (type == WEFT_MOVE_FLOAT) move_float(action, from, i, to, j);
  if (type == WEFT_MOVE_INT32) move_int32(action, from, i, to, j);
  if (type == WEFT_MOVE_INT64) move_int64(action, from, i, to, j);
  if (type == WEFT_MOVE_DOUBLE_TO_FLOAT) move_double_to_float(action, from, i, to, j);
  if (type == WEFT_MOVE_FLOAT_TO_DOUBLE) move_float_to_double(action, from, i, to, j);
}

WEFT_INLINE int64_t move_place(const weft_move_shape *shape, int width, int64_t entry, int value) {
  const int shift = width - 1;
  return shape->offset + entry * shape->entry_stride + (value >> shift) * shape->column_stride + (value & shift);
}

/* Whether the values of an entry lie side by side, in the array and in the message. */
static inline bool move_is_dense(const weft_move_arguments *arguments) {
  return arguments->values == arguments->width ||
         (arguments->array.column_stride == arguments->width && arguments->message.column_stride == arguments->width);
}

#endif
