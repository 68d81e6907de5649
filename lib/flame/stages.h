/* The damped Runge-Kutta-Chebyshev methods of second order, by which transport is advanced. */
#ifndef WEFT_FLAME_STAGES_H
#define WEFT_FLAME_STAGES_H

#include "codelets/flame/codelets.h"

enum { WEFT_MOST_STAGES = 250 };

/* The largest product of the step and the spectral radius that any method takes. */
double weft_stages_longest(void);

/* The stages that this product needs. Counts are spaced out, so that few graphs are recorded. */
int weft_stages_needed(double product);

void weft_stages_fill(int count, weft_flame_stage *stages);

#endif
