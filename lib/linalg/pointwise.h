/* Submits a pointwise codelet on every part of some vectors. */
#ifndef WEFT_LINALG_POINTWISE_H
#define WEFT_LINALG_POINTWISE_H

#include "codelets/common/codelet.h"
#include "codelets/common/pointwise.h"

#include "lib/runtime/buffer.h"

#include <weft/vector.h>

typedef struct {
  weft_vector *vector;
  enum starpu_data_access_mode mode;
} weft_operand;

typedef struct {
  const char *call; /* for errors */
  weft_codelet *codelet;
  weft_operand operands[WEFT_MAX_OPERANDS]; /* as many as have a mode; they must be alike */
  starpu_data_handle_t numbers;             /* optional: read by every part, after the operands */
  const weft_buffer *workspaces;            /* optional: one for each part to read and write, after the numbers */
  weft_scalar *result;                      /* optional: gets the fold of `sums` numbers for each column */
  weft_fold fold;
  int sums;
  int variant;
  double a, b, c;
  bool any_vectors; /* the codelet takes floats, complex numbers and views */
  bool mixed; /* the body loads its operands itself: they may differ in type, and in layout but for the owned counts */
} weft_pointwise;

weft_status weft_pointwise_submit(const weft_pointwise *operation);

#endif
