/* The shapes of the Laplace benchmark's unit box, for Weft and its peers. */
#ifndef WEFT_BENCH_LAPLACE_BOX_H
#define WEFT_BENCH_LAPLACE_BOX_H

#include <math.h>

static inline void laplace_shear(double point[3], void *data) {
  (void)data;
  point[0] += 0.3 * point[1] - 0.1 * point[2];
  point[1] += 0.2 * point[2] + 0.1 * point[0];
  point[2] -= 0.15 * point[0];
}

static inline void laplace_bend(double point[3], void *data) {
  (void)data;
  const double size = 0.1 * sin(M_PI * point[0]) * sin(M_PI * point[1]) * sin(M_PI * point[2]);
  point[0] += size;
  point[1] -= 0.7 * size;
  point[2] += 0.5 * size;
}

/* The field that the operator is applied to. */
static inline void laplace_field(const double point[3], double *value, void *data) {
  (void)data;
  *value = point[0] + 2 * point[1] + 3 * point[2];
}

#endif
