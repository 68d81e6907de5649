/* The operator of the `graph` and `overlap` benchmarks and of their peers: a shifted 7-point Laplacian on a slab of
 * planes, periodic within a plane and zero beyond the first and last. */
#ifndef WEFT_BENCH_STENCIL_H
#define WEFT_BENCH_STENCIL_H

#include <stddef.h>

typedef struct {
  int columns, rows, planes;
  int has_below, has_above; /* ghost planes, in that order */
  int first, end;           /* the planes to compute */
} slab;

static const double STENCIL_DIAGONAL = 6.001;

static inline size_t plane_size(const slab *s) { return (size_t)s->columns * (size_t)s->rows; }

/* The benchmarks' input, by global index. */
static inline double stencil_input(long index) { return (double)(index * 7919 % 1013) / 1013 - 0.4; }

#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static inline void
stencil_apply(const slab *s, const double *x, const double *ghosts, double *y) {
  const size_t plane = plane_size(s);
  const int n = s->columns;
  for (int z = s->first; z < s->end; z++) {
    const double *here = x + z * plane;
    const double down_weight = z > 0 || s->has_below, up_weight = z + 1 < s->planes || s->has_above;
    const double *below = z > 0 ? here - plane : s->has_below ? ghosts : here;
    const double *above = z + 1 < s->planes ? here + plane : s->has_above ? ghosts + s->has_below * plane : here;
    for (size_t row = 0; row < plane; row += (size_t)n) {
      const double *c = here + row, *down = below + row, *up = above + row;
      const double *south = here + (row + plane - (size_t)n) % plane, *north = here + (row + (size_t)n) % plane;
      double *out = y + z * plane + row;
#pragma omp simd
      for (int i = 0; i < n; i++)
        out[i] = STENCIL_DIAGONAL * c[i] - south[i] - north[i] - down_weight * down[i] - up_weight * up[i];
#pragma omp simd
      for (int i = 1; i < n - 1; i++) out[i] -= c[i - 1] + c[i + 1];
      out[0] -= c[n - 1] + c[1];
      out[n - 1] -= c[n - 2] + c[0];
    }
  }
}

#endif
