/* Codelets that treat each value of some vectors alone, and may add up results by column. Such a codelet is one body;
 * pointwise_cpu.h and pointwise_cuda.cuh run it over a part. */
#ifndef WEFT_CODELETS_POINTWISE_H
#define WEFT_CODELETS_POINTWISE_H

#include <stdbool.h>
#include <stddef.h>

enum { WEFT_MAX_OPERANDS = 8, WEFT_MAX_SUMS = 3 };

/* An array with a number for each column repeats its start for this many more, so that a vector of lanes can be loaded
 * from any column on. */
enum { WEFT_COLUMN_WRAP = 7 };

typedef enum { WEFT_FOLD_SUM, WEFT_FOLD_MIN, WEFT_FOLD_MAX } weft_fold;

/* A reduction's last buffer is [sums][block] of results, up to 7 spare, and [sums][rows][block] of scratch. */
typedef struct {
  size_t entries;
  int block; /* real numbers in an entry */
  int buffer_count;
  int rows;    /* partial results for each column; on a CPU a multiple of 8 */
  int variant; /* the body's own, like a and b */
  double a, b, c;
  bool is_complex; /* neighbouring columns are the real and imaginary part of one number */

  /* For the codelets that take any vector. */
  bool has_views;
  unsigned singles;                                          /* a bit for each operand that holds floats */
  int firsts[WEFT_MAX_OPERANDS], strides[WEFT_MAX_OPERANDS]; /* in real numbers */
} weft_pointwise_arguments;

#endif
