/* A program such as a user's. It prints the size of a vector, found as a sum. */
#include <stdio.h>
#include <weft.h>

static weft_status count_entries(weft_context *context) {
  weft_layout *layout = NULL;
  weft_vector *ones = NULL;
  weft_scalar *sum = NULL;
  double count = 0;
  WEFT_TRY(weft_layout_create_even(context, 1000, &layout));
  WEFT_TRY(weft_vector_create(layout, 1, &ones));
  WEFT_TRY(weft_scalar_create(context, 1, &sum));
  WEFT_TRY(weft_vector_set(ones, 1));
  WEFT_TRY(weft_vector_sum(ones, sum));
  WEFT_TRY(weft_scalar_get(sum, &count));
  if (weft_rank(context) == 0) printf("%g\n", count);
  weft_scalar_destroy(sum);
  weft_vector_destroy(ones);
  weft_layout_destroy(layout);
  return weft_finalize(context);
}

int main(int argc, char **argv) {
  if (argc > 1) MPI_Init(&argc, &argv); /* as a program without threads does */
  weft_context *context = NULL;
  if (weft_init(MPI_COMM_WORLD, NULL, &context) == WEFT_OK && count_entries(context) == WEFT_OK) return 0;
  fprintf(stderr, "%s\n", weft_error_message());
  return 1;
}
