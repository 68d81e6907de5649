/* BLAS and cuBLAS. They are loaded when first needed, so that other programs neither need them nor start slower. */
#ifndef WEFT_LINALG_BLAS_H
#define WEFT_LINALG_BLAS_H

#include "codelets/dense/codelets.h"

#include <weft/context.h>

typedef struct weft_blas weft_blas;

/* Readies the libraries for the rank's workers, unless `*blas` exists. Collective. */
weft_status weft_blas_need(weft_context *context, weft_blas **blas);

/* Once no task uses it. */
void weft_blas_destroy(weft_blas *blas);

/* Fills in how a task on the home of part `part` reaches its library, and reports a failure. */
void weft_blas_lend(weft_blas *blas, int part, weft_dense_arguments *arguments);

#endif
