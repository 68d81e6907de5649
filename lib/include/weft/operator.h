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

/** y = A x in each column, for two different vectors. It may change the ghosts of both.
 *  Collective. Submits tasks and returns at once. */
weft_status weft_operator_apply(weft_operator *op, weft_vector *x, weft_vector *y);

/** Writes the operator's diagonal to each column of `diagonal`. Collective. Submits tasks and returns at once. */
weft_status weft_operator_diagonal(weft_operator *op, weft_vector *diagonal);

WEFT_END_API
#endif
