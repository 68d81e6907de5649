/* Views of a range of a vector's columns. */
#include "lib/linalg/vector.h"
#include "lib/runtime/error.h"

weft_entry_reals weft_vector_reals(const weft_vector *vector) {
  const int width = weft_type_is_complex(vector->type) ? 2 : 1;
  return (weft_entry_reals){width * vector->block, width * vector->first_column,
                            width * (vector->viewed ? vector->viewed : vector)->block};
}

bool weft_vectors_overlap(const weft_vector *x, const weft_vector *y) {
  return x->parts == y->parts && x->first_column < y->first_column + y->block &&
         y->first_column < x->first_column + x->block;
}

static weft_status describe(const char *call, weft_vector *vector, int first, int count, weft_vector *view) {
  WEFT_TRY(weft_vector_check_any(call, vector));
  WEFT_CHECK(first >= 0 && count >= 0 && count <= vector->block - first, WEFT_ERROR_ARGUMENT,
             "%d columns from column %d on are not within a block of %d", count, first, vector->block);
  *view = (weft_vector){.layout = vector->layout,
                        .block = count,
                        .type = vector->type,
                        .parts = vector->parts,
                        .channel = vector->channel,
                        .viewed = vector->viewed ? vector->viewed : vector,
                        .first_column = vector->first_column + first};
  return WEFT_OK;
}

weft_status weft_vector_view(weft_vector *vector, int first, int count, weft_vector **view) {
  WEFT_REQUIRE(view);
  *view = NULL;
  weft_vector made;
  WEFT_TRY(describe(__func__, vector, first, count, &made));
  WEFT_CHECK(count > 0, WEFT_ERROR_ARGUMENT, "a view needs at least one column");
  WEFT_NEW(&made.pool, *view, 1);
  **view = made;
  return WEFT_OK;
}

weft_status weft_vector_copy_columns(weft_vector *x, int x_first, int count, weft_vector *y, int y_first) {
  weft_vector from, to;
  WEFT_TRY(describe(__func__, x, x_first, count, &from));
  WEFT_TRY(describe(__func__, y, y_first, count, &to));
  return count > 0 ? weft_vector_copy(&from, &to) : WEFT_OK;
}
