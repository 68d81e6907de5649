/* Vectors whose values are a function of the global index and the column. */
#ifndef WEFT_TESTS_FILL_H
#define WEFT_TESTS_FILL_H

#include "tests/support/test.h"

#include <math.h>
#include <weft/vector.h>

typedef double value_function(weft_global index, int column);

/* Writes the function to the owned entries, or returns their largest distance from it; a NaN is infinitely far. */
static inline double visit_owned(weft_vector *v, weft_access access, value_function *f) {
  const weft_layout *layout = weft_vector_layout(v);
  const int block = weft_vector_block(v);
  double distance = 0;
  for (int p = 0; p < weft_layout_part_count(layout); p++) {
    const weft_layout_part *part = weft_layout_get_part(layout, p);
    double *owned = NULL;
    TEST_OK(weft_vector_acquire(v, p, access, &owned, NULL));
    for (weft_global i = 0; i < (weft_global)part->owned_count * block; i++) {
      const double value = f(part->first + i / block, (int)(i % block));
      if (access == WEFT_WRITE) owned[i] = value;
      distance = isnan(owned[i]) ? HUGE_VAL : fmax(distance, fabs(owned[i] - value));
    }
    weft_vector_release(v, p);
  }
  return distance;
}

static inline weft_vector *filled_vector(weft_layout *layout, int block, value_function *f) {
  weft_vector *v = NULL;
  TEST_OK(weft_vector_create(layout, block, &v));
  if (f) visit_owned(v, WEFT_WRITE, f);
  return v;
}

static inline double distance_from(weft_vector *v, value_function *f) { return visit_owned(v, WEFT_READ, f); }

#endif
