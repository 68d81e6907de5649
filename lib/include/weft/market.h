/* Matrix Market files: coordinate and array; real, integer, pattern and complex; general, symmetric, skew-symmetric and
 * Hermitian. Each rank reads its share of a file, so it must be a regular one that all can see. All calls are
 * collective. */
#ifndef WEFT_MARKET_H
#define WEFT_MARKET_H

#include <stdio.h>
#include <weft/matrix.h>

WEFT_BEGIN_API

typedef struct {
  weft_global rows, columns;
  bool is_complex;
  bool is_symmetric; /**< It says that it is symmetric or Hermitian. */
} weft_market_header;

weft_status weft_market_read_header(weft_context *context, const char *path, weft_market_header *header);

/** A complex file needs a complex `type`. The other triangle of a symmetric file is filled in, and repeats are summed.
 */
weft_status weft_market_read_matrix(weft_context *context, const char *path, weft_type type, weft_matrix **matrix);

/** Reads a file with a row for each entry of `layout`, which is one of a matrix's, into a new vector with the file's
 *  columns. `type` is WEFT_DOUBLE or WEFT_COMPLEX_DOUBLE. */
weft_status weft_market_read_vector(weft_layout *layout, const char *path, weft_type type, weft_vector **vector);

/** Writes such a vector as an array, at full precision, to rank 0's `file`. Waits for it. */
weft_status weft_market_write_vector(weft_vector *vector, FILE *file);

WEFT_END_API
#endif
