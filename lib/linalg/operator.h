/* An operator as the library sees it. */
#ifndef WEFT_LINALG_OPERATOR_H
#define WEFT_LINALG_OPERATOR_H

#include <weft/operator.h>

/* What a preconditioner has found of an operator, at one version. On a GPU, finding it again could take as long as a
 * solve. */
typedef struct {
  const weft_operator *op;
  long version;
  weft_vector *inverse; /* of the diagonal, with the operator's owned entries, in any precision */
} weft_known_diagonal;

struct weft_operator {
  weft_layout *layout;
  weft_operator_methods methods;
  void *data;
  long version; /* counts from 1, and rises with each change */
  struct weft_stage *stages;
  /* Optional: writes the sum of the magnitudes in each row to each real number of its entry. */
  weft_status (*row_sizes)(void *data, weft_vector *sizes);
  weft_known_diagonal known;
};

#endif
