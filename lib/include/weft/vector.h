/* Distributed vectors, with a block of values in each entry. */
#ifndef WEFT_VECTOR_H
#define WEFT_VECTOR_H

#include <weft/layout.h>
#include <weft/scalar.h>

WEFT_BEGIN_API

/** Column c of a part's entry i is at `[i * block + c]`, in the owned array and in the ghost array. */
typedef struct weft_vector weft_vector;

enum { WEFT_MAX_BLOCK = 4096 };

/** Makes a vector of zeros with `block` doubles in each entry. Collective. */
weft_status weft_vector_create(weft_layout *layout, int block, weft_vector **vector);

/** Waits for the tasks that use the vector. Collective. */
void weft_vector_destroy(weft_vector *vector);

/** weft_vector_create() with `block` values of `type` in each entry. Vectors of integers serve for ghost exchange
 *  alone. */
weft_status weft_vector_create_typed(weft_layout *layout, int block, weft_type type, weft_vector **vector);

/** An application's own array, on the host or on one of the rank's GPUs. It holds a part's owned entries and then its
 *  ghosts: column c of entry i is `values[i * entry_stride + c * column_stride]`. */
typedef struct {
  void *values;
  weft_global entry_stride;  /**< Default: the block size. */
  weft_global column_stride; /**< Default 1. */
} weft_array;

/** Makes a vector of `arrays`, one for each of this rank's parts, without copying them. From then on the application
 *  uses an array only between acquiring and releasing that part, which yields the array's own addresses. With strides
 *  other than the defaults it serves for ghost exchange alone. Collective. */
weft_status weft_vector_wrap(weft_layout *layout, int block, weft_type type, const weft_array *arrays,
                             weft_vector **vector);

/** Makes a vector that is `count` columns of another, from `first` on, and shares their values. Arithmetic, ghost
 * exchange, products, operators and solvers take it; the host reaches its values through `vector`, which must outlive
 * it. Not collective, and cheap. */
weft_status weft_vector_view(weft_vector *vector, int first, int count, weft_vector **view);

weft_type weft_vector_type(const weft_vector *vector);
weft_layout *weft_vector_layout(const weft_vector *vector);
int weft_vector_block(const weft_vector *vector);

/** Waits for the tasks that use one part and lends its arrays to the host until weft_vector_release(); later tasks wait
 *  for that. `owned` or `ghosts` may be NULL, and is then not lent. If both are NULL, both are lent, in place of
 *  one that the caller holds. With WEFT_WRITE the caller must set every value. Not collective. */
weft_status weft_vector_acquire(weft_vector *vector, int part, weft_access access, double **owned, double **ghosts);

/** weft_vector_acquire() for a vector of any type. */
weft_status weft_vector_acquire_any(weft_vector *vector, int part, weft_access access, void **owned, void **ghosts);

void weft_vector_release(weft_vector *vector, int part);

/** Releases a part that wraps an array on a GPU once the work that is now in `stream`, a cudaStream_t, is done. Returns
 * at once. */
weft_status weft_vector_release_after(weft_vector *vector, int part, void *stream);

/* Every call below is collective, submits tasks and returns at once. Its vectors share a layout and a block size unless
 * it says otherwise, and may be the same vector. */

/** Copies each owned entry to its ghosts. */
weft_status weft_halo_update(weft_vector *v);

/** Adds each ghost entry to its owner's, in rank order and then part order, and zeroes the ghosts. */
weft_status weft_halo_accumulate(weft_vector *v);

weft_status weft_halo_update_with(weft_vector *v, const weft_halo_options *options);
weft_status weft_halo_accumulate_with(weft_vector *v, const weft_halo_options *options);

/* Arithmetic reads and writes owned entries only. A call's vectors are all real or all complex, and may mix floats and
 * doubles; it computes in doubles. A scalar holds a complex number as its real and then its imaginary part. */

/** y = value. */
weft_status weft_vector_set(weft_vector *y, double value);

/** y = x. */
weft_status weft_vector_copy(weft_vector *x, weft_vector *y);

/** z = a x + b y. */
weft_status weft_vector_combine(double a, weft_vector *x, double b, weft_vector *y, weft_vector *z);

/** y += factor a x, where `a` has a number for each column. */
weft_status weft_vector_add_scaled(double factor, weft_scalar *a, weft_vector *x, weft_vector *y);

/** z = x y, value by value. */
weft_status weft_vector_multiply(weft_vector *x, weft_vector *y, weft_vector *z);

/** z = x / y, value by value. */
weft_status weft_vector_divide(weft_vector *x, weft_vector *y, weft_vector *z);

/** Copies `count` columns of x, from `x_first` on, to those of y from `y_first` on. Their block sizes
 *  may differ. */
weft_status weft_vector_copy_columns(weft_vector *x, int x_first, int count, weft_vector *y, int y_first);

/* Reductions give one number for each column, so `result` has as many as the block. A NaN is never lost. */

/** The sum of conj(x) y. */
weft_status weft_vector_dot(weft_vector *x, weft_vector *y, weft_scalar *result);
weft_status weft_vector_sum(weft_vector *x, weft_scalar *result);
weft_status weft_vector_min(weft_vector *x, weft_scalar *result);
weft_status weft_vector_max(weft_vector *x, weft_scalar *result);

/* Products with a small matrix, which a scalar holds row by row. x and y hold doubles, real or complex, and may differ
 * in block size. The first such call with a scalar loads BLAS or cuBLAS, and fails on all ranks if that is not
 * installed. */

/** g_ij = the dot of x's column i and y's column j. */
weft_status weft_vector_gram(weft_vector *x, weft_vector *y, weft_scalar *g);

/** y = a x s + b y, for vectors that share no columns; s has a row for each column of x. */
weft_status weft_vector_transform(double a, weft_vector *x, weft_scalar *s, double b, weft_vector *y);

WEFT_END_API
#endif
