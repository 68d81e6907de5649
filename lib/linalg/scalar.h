/* A scalar as the library sees it. */
#ifndef WEFT_LINALG_SCALAR_H
#define WEFT_LINALG_SCALAR_H

#include "codelets/common/pointwise.h"
#include "lib/comm/doubling.h"
#include "lib/comm/message.h"
#include "lib/runtime/buffer.h"

#include <weft/scalar.h>

struct weft_scalar {
  weft_pool pool;
  weft_context *context;
  int count;
  weft_buffer value, inbox; /* laid out as codelets/reduce says */
  weft_shared shared;       /* the value's memory, if the node's other ranks can read it */
  weft_links links;
  weft_tag_range tag;
  int round_count;
  weft_round rounds[WEFT_MAX_ROUNDS];
  weft_transfer *transfers[WEFT_MAX_ROUNDS][2]; /* by weft_direction */
  /* For each part: where its reductions go. */
  int partial_count;
  weft_buffer *partials;
  struct weft_graph *setter; /* once it has been set between replays */
  struct weft_blas *blas;    /* once it has served as a matrix */
};

/* Fails, naming `call`, unless the scalar exists in `context` and has `count` numbers. */
weft_status weft_scalar_check(const char *call, const weft_scalar *scalar, const weft_context *context, int count);

/* The buffer for the results of a part's reduction, and the rows that its scratch has room for. */
weft_status weft_scalar_partial(weft_scalar *scalar, int part, starpu_data_handle_t *handle, int *rows);

/* Folds the results of `count` parts, and then those of all ranks. Collective. Submits tasks and returns at once. */
weft_status weft_scalar_fold(weft_scalar *scalar, weft_fold fold, const int *parts, int count);

#endif
