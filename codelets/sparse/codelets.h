/* Products with a block of a sparse matrix, in sliced ELLPACK form.
 *
 * Rows are cut into pieces of bounded length, and a slice is as many pieces as the device has lanes. Step k of a slice
 * holds one value for each lane, side by side, and zeros where a piece has none. A row of one piece is written
 * directly; the pieces of a longer one go to a spill buffer, and a second pass adds them up in order. */
#ifndef WEFT_CODELETS_SPARSE_H
#define WEFT_CODELETS_SPARSE_H

#include "codelets/common/codelet.h"

#include <stdbool.h>
#include <stdint.h>

enum { WEFT_CPU_SLICE = 8, WEFT_GPU_SLICE = 32, WEFT_CPU_MOST_STEPS = 1024 };

/* A lane's column in a step is the step's base, plus: */
typedef enum {
  WEFT_SLICE_CONSECUTIVE, /* the lane's number, as along a stencil's diagonal */
  WEFT_SLICE_SHIFTED,     /* one stored int32_t for all steps, as among rows of the same shape on a grid */
  WEFT_SLICE_SHORT,       /* a stored uint16_t */
  WEFT_SLICE_WIDE         /* a stored int32_t */
} weft_slice_kind;

typedef struct {
  int64_t first_step;
  uint32_t offsets; /* where its stored ones start, in units of a step's uint16_t */
  uint16_t steps, kind;
} weft_slice;

typedef struct {
  int32_t row, first_spill, count;
} weft_long_row;

/* Where the arrays lie in a block's structure, in bytes. Slices come first. */
typedef struct {
  int64_t bases, offsets;
  int64_t targets;    /* for each piece its row, or ~ its place in the spill; 0 if piece i is row i */
  int64_t spill_rows; /* the row of each place */
  int64_t long_rows;
  int32_t piece_count, spill_count, long_row_count;
  int32_t most_pieces; /* of a row */

  /* For a GPU. */
  int32_t team;     /* the warps that share a slice's steps */
  int32_t together; /* the threads of a block */
  bool is_small;    /* a product takes a few microseconds */
} weft_sliced_shape;

typedef enum {
  WEFT_TERM_PRODUCT,   /* a_ij x_j */
  WEFT_TERM_MAGNITUDE, /* |a_ij| */
  WEFT_TERM_SQUARE,    /* |a_ij / divisor|^2 */
  WEFT_TERM_DIAGONAL   /* a_ii */
} weft_term;

/* A vector among the buffers, in real numbers. */
typedef struct {
  int buffer; /* 0 for none */
  int first, stride;
} weft_sparse_operand;

/* y_i = a (the sum of row i's terms) + b x_i + c z_i. Other terms than products are real numbers. */
typedef struct {
  weft_sliced_shape shape;
  weft_term term;
  bool single, into_floats, is_complex, conjugate;
  int reals; /* in an entry of the vectors */
  double a, b, c, divisor;
  weft_sparse_operand x, y, z, spill; /* z may be y */
} weft_sparse_arguments;

enum { WEFT_SPARSE_STRUCTURE, WEFT_SPARSE_VALUES }; /* the first buffers */

WEFT_DECLARE_CODELET(sparse_rows);

typedef struct {
  int64_t count;
  bool single, is_complex;
  double real, imaginary;
} weft_scale_arguments;

WEFT_DECLARE_CODELET(sparse_scale); /* the values */

#endif
