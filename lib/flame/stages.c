/* With s stages, a step multiplies a mode of eigenvalue z / dt by 1 - b T_s(w0) + b T_s(w0 + w1 z), where T_s is a
 * Chebyshev polynomial, w0 = 1 + damping / s^2, w1 = T_s'(w0) / T_s''(w0) and b = T_s''(w0) / T_s'(w0)^2. The stages
 * follow the polynomials' recurrence. */
#include "lib/flame/stages.h"

/* Leaves at most 0.65 of each stiff mode, and makes room for the imaginary parts that advection adds. */
static const double damping = 2;

enum { LEAST_STAGES = 3 };

typedef struct {
  double w0, w1;
  double value[WEFT_MOST_STAGES + 1], b[WEFT_MOST_STAGES + 1];
} polynomials;

static void evaluate(int count, polynomials *p) {
  double slope[WEFT_MOST_STAGES + 1] = {0, 1}, curvature[WEFT_MOST_STAGES + 1] = {0, 0};
  *p = (polynomials){.w0 = 1 + damping / (count * count), .value = {1}};
  p->value[1] = p->w0;
  for (int j = 2; j <= count; j++) {
    p->value[j] = 2 * p->w0 * p->value[j - 1] - p->value[j - 2];
    slope[j] = 2 * p->value[j - 1] + 2 * p->w0 * slope[j - 1] - slope[j - 2];
    curvature[j] = 4 * slope[j - 1] + 2 * p->w0 * curvature[j - 1] - curvature[j - 2];
    p->b[j] = curvature[j] / (slope[j] * slope[j]);
  }
  p->b[0] = p->b[1] = p->b[2];
  p->w1 = slope[count] / curvature[count];
}

static double reach(int count) {
  polynomials p;
  evaluate(count, &p);
  return (1 + p.w0) / p.w1;
}

double weft_stages_longest(void) { return reach(WEFT_MOST_STAGES); }

int weft_stages_needed(double product) {
  int count = LEAST_STAGES;
  while (count < WEFT_MOST_STAGES && reach(count) < product) count += 1 + count / 16;
  return count < WEFT_MOST_STAGES ? count : WEFT_MOST_STAGES;
}

/* The weights follow from the recurrence, run backwards: `effect[j]` is what stage j's change adds to the last one. */
static void find_weights(int count, weft_flame_stage *stages) {
  double effect[WEFT_MOST_STAGES + 1] = {0};
  effect[count] = 1;
  for (int j = count; j >= 1; j--) {
    weft_flame_stage *stage = &stages[j - 1];
    stage->weight += effect[j] * stage->slope;
    stages[0].weight += effect[j] * stage->first;
    effect[j - 1] += effect[j] * stage->last;
    if (j > 1) effect[j - 2] += effect[j] * stage->earlier;
  }
}

void weft_stages_fill(int count, weft_flame_stage *stages) {
  polynomials p;
  evaluate(count, &p);
  stages[0] = (weft_flame_stage){.number = 1, .slope = p.b[1] * p.w1};
  for (int j = 2; j <= count; j++) {
    const double twice = 2 * p.b[j] / p.b[j - 1];
    stages[j - 1] = (weft_flame_stage){.number = j,
                                       .last = twice * p.w0,
                                       .earlier = -p.b[j] / p.b[j - 2],
                                       .slope = twice * p.w1,
                                       .first = -(1 - p.b[j - 1] * p.value[j - 1]) * twice * p.w1};
  }
  find_weights(count, stages);
}
