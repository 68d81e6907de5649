/* Linear operators: whatever maps one vector to another. */
#ifndef WEFT_OPERATOR_H
#define WEFT_OPERATOR_H

#include <weft/vector.h>

WEFT_BEGIN_API

typedef struct weft_operator weft_operator;

/** What an operator does. Each method gets the `data` given to weft_operator_create(). */
typedef struct {
  weft_status (*apply)(void *data, weft_vector *x, weft_vector *y);
  weft_status (*diagonal)(void *data, weft_vector *diagonal); /**< Optional. */
  void (*destroy)(void *data);                                /**< Optional. */
  /** `apply` only calls operations that can be recorded in a graph, and makes the same calls each time until
   *  weft_operator_changed(). Solvers are faster then. */
  bool recordable;
  bool takes_floats;    /**< As well as vectors of doubles. */
  bool couples_columns; /**< The columns of a vector are one system, not one each; solvers then treat them so. */
  /** Optional. Given a vector of ones, writes 0 where the row and the column are those of the identity, as at Dirichlet
   *  nodes. Solvers ask once; they copy those values from b to x, and leave them out of |b| and |r|. It may wait. */
  weft_status (*mark_fixed)(void *data, weft_vector *ones);
  /** Optional. Makes a preconditioner for CG, or leaves `*inverse` NULL for Jacobi. It may wait. */
  weft_status (*approximate_inverse)(void *data, int block, weft_operator **inverse);
  /** Optional. Does weft_operator_combine() in one pass. */
  weft_status (*combine)(void *data, double a, weft_vector *x, double b, double c, weft_vector *z, weft_vector *y);
  weft_type type; /**< Of its vectors. Default: doubles. */
  /** `apply` and `combine` take views, and complex vectors even if `type` is real. Otherwise they get copies, in which
   *  the real and the imaginary part of a column are two columns. */
  bool takes_views;
} weft_operator_methods;

/** Makes an operator on vectors of `layout`. Collective. Copies `methods`; owns `data` only if it succeeds. */
weft_status weft_operator_create(weft_layout *layout, const weft_operator_methods *methods, void *data,
                                 weft_operator **op);

/** Waits for all of the context's tasks on this rank. Collective. */
void weft_operator_destroy(weft_operator *op);

/** Tells solvers that the operator's values have changed, so that they prepare again. Graphs that were
 *  recorded with it must be recorded again. Collective. */
void weft_operator_changed(weft_operator *op);

weft_layout *weft_operator_layout(const weft_operator *op);

/** y = A x in each column, for two different vectors. A real operator takes complex ones too. It may change the ghosts
 *  of both. Collective. Submits tasks and returns at once. */
weft_status weft_operator_apply(weft_operator *op, weft_vector *x, weft_vector *y);

/** y = a A x + b x + c z, in the same way. z may be x or y, or NULL if c is 0. */
weft_status weft_operator_combine(weft_operator *op, double a, weft_vector *x, double b, double c, weft_vector *z,
                                  weft_vector *y);

/** Writes the operator's diagonal to each column of `diagonal`. Collective. Submits tasks and returns at once. */
weft_status weft_operator_diagonal(weft_operator *op, weft_vector *diagonal);

WEFT_END_API
#endif
