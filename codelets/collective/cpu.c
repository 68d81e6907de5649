/* The local work of collectives on a CPU. */
#include "codelets/collective/body.h"
#include "codelets/common/pointwise_cpu.h"

#include <string.h>

/* A call to memcpy costs more than a short run of whole doubles, which may be any 8 bytes. */
WEFT_INLINE void copy_bytes(char *to, const char *from, int64_t bytes, int word) {
  if (bytes == 8)
    memcpy(to, from, 8);
  else if (bytes == 4)
    memcpy(to, from, 4);
  else if (bytes > 256 || word < 8)
    memcpy(to, from, (size_t)bytes);
  else
    for (int i = 0, count = (int)bytes / 8; i < count; i += WEFT_WIDTH)
      weft_store_first((double *)to + i, weft_lanes_left(count, i),
                       weft_load_first((const double *)from + i, weft_lanes_left(count, i)));
}

void WEFT_CPU(collective_copy)(void *buffers[], void *arguments) {
  const weft_copy_arguments a = *(const weft_copy_arguments *)arguments;
  const weft_copy_piece *pieces = weft_data(buffers, 0);
  const weft_copy_run *runs = a.run_count ? weft_data(buffers, 1) : NULL;
  for (const weft_copy_piece *piece = pieces; piece < pieces + a.piece_count; piece++) {
    char *item = a.typed + piece->typed;
    char *packed = a.packed + piece->packed;
    if (!runs) memcpy(a.packs ? packed : item, a.packs ? item : packed, (size_t)piece->bytes);
    for (const char *end = packed + piece->bytes; runs && packed < end; packed += a.size, item += a.extent) {
      for (const weft_copy_run *run = runs; run < runs + a.run_count; run++) {
        char *const ends[2] = {item + run->offset, packed + run->packed};
        copy_bytes(ends[a.packs], ends[!a.packs], run[1].packed - run->packed, a.word);
      }
    }
  }
}

WEFT_INLINE void fold_all(weft_move_type type, weft_move_action action, const weft_fold_arguments *arguments) {
  const weft_fold_arguments a = *arguments;
  int wrapped = 0;
#pragma omp simd reduction(| : wrapped)
  for (int64_t i = 0; i < a.count; i++) wrapped |= fold_value(type, action, a.to, a.a, a.b, i);
  if (wrapped) fold_report(arguments);
}

WEFT_INLINE void fold_type(weft_move_type type, const weft_fold_arguments *arguments) {
  if (arguments->action == WEFT_MOVE_SUM) fold_all(type, WEFT_MOVE_SUM, arguments);
  if (arguments->action == WEFT_MOVE_MIN) fold_all(type, WEFT_MOVE_MIN, arguments);
  if (arguments->action == WEFT_MOVE_MAX) fold_all(type, WEFT_MOVE_MAX, arguments);
}

void WEFT_CPU(collective_fold)(void *buffers[], void *arguments) {
  (void)buffers;
  const weft_fold_arguments *fold = arguments;
  if (fold->type == WEFT_MOVE_DOUBLE) fold_type(WEFT_MOVE_DOUBLE, fold);
  if (fold->type == WEFT_MOVE_FLOAT) fold_type(WEFT_MOVE_FLOAT, fold);
  if (fold->type == WEFT_MOVE_INT32) fold_type(WEFT_MOVE_INT32, fold);
  if (fold->type == WEFT_MOVE_INT64) fold_type(WEFT_MOVE_INT64, fold);
}
