/* The coefficients of the stages.
 *
 * Explicit: a damped Runge-Kutta-Chebyshev method. With s stages, a step multiplies a mode of eigenvalue z / dt by
 * 1 - b T_s(w0) + b T_s(w0 + w1 z), where T_s is a Chebyshev polynomial, w0 = 1 + damping / s^2,
 * w1 = T_s'(w0) / T_s''(w0) and b = T_s''(w0) / T_s'(w0)^2. The stages follow the polynomials' recurrence.
 *
 * Implicit: the L-stable SDIRK method of second order. With g = 1 - sqrt(1/2), it solves for two changes of the state,
 *   c = g dt F(c)   and then   d = (1 - g) / g c + g dt F(d),
 * and multiplies a mode by (1 + (1 - 2 g) z) / (1 - g z)^2. The stages are the Chebyshev iterations of both solves.
 * Those need no reductions, and each iterate is a sum of values of F, so it conserves whatever F does. */
#include "lib/flame/stages.h"

#include <math.h>

/* Leaves at most 0.65 of each stiff mode, and makes room for the imaginary parts that advection adds. */
static const double damping = 2;

/* On the iterations of a solve, for those imaginary parts. */
static const double convergence_margin = 1.1;

enum { LEAST_STAGES = 3 };

typedef struct {
  double w0, w1;
  double value[WEFT_HIGHEST_GRADE + 1], b[WEFT_HIGHEST_GRADE + 1];
} polynomials;

static void evaluate(int count, polynomials *p) {
  double slope[WEFT_HIGHEST_GRADE + 1] = {0, 1}, curvature[WEFT_HIGHEST_GRADE + 1] = {0, 0};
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

double weft_stages_stiffest(void) { return reach(WEFT_HIGHEST_GRADE); }

int weft_stages_grade(double stiffness) {
  int count = LEAST_STAGES;
  while (count < WEFT_HIGHEST_GRADE && reach(count) < stiffness) count += 1 + count / 16;
  return count < WEFT_HIGHEST_GRADE ? count : WEFT_HIGHEST_GRADE;
}

static void fill_explicit(int count, weft_flame_stage *list) {
  polynomials p;
  evaluate(count, &p);
  list[0] = (weft_flame_stage){.number = 1, .slope = p.b[1] * p.w1};
  for (int j = 2; j <= count; j++) {
    const double twice = 2 * p.b[j] / p.b[j - 1];
    list[j - 1] = (weft_flame_stage){.number = j,
                                     .last = twice * p.w0,
                                     .earlier = -p.b[j] / p.b[j - 2],
                                     .slope = twice * p.w1,
                                     .kept = -(1 - p.b[j - 1] * p.value[j - 1]) * twice * p.w1};
  }
}

static const double diagonal = 1 - M_SQRT1_2;

/* Of 1 - g dt F', whose least is 1. */
static double top_eigenvalue(int grade) { return 1 + diagonal * reach(grade); }

/* The interval starts below 1, so that the residual's polynomial has its first root at 1 and slow modes are exact. */
static void fill_solve(int count, double top, double of_kept, weft_flame_stage *list) {
  const double root = cos(M_PI / (2 * count)), radius = (top - 1) / (1 + root), centre = top - radius;
  double ratio = radius / centre, momentum = 0, gain = 1 / centre;
  for (int j = 0; j < count; j++) {
    list[j] = (weft_flame_stage){
        .last = 1 + momentum - gain, .earlier = -momentum, .slope = gain * diagonal, .kept = gain * of_kept};
    const double next = 1 / (2 * centre / radius - ratio);
    momentum = next * ratio;
    gain = 2 * next / radius;
    ratio = next;
  }
}

static void fill_implicit(int count, double top, weft_flame_stage *list) {
  fill_solve(count / 2, top, 0, list);
  fill_solve(count / 2, top, (1 - diagonal) / diagonal, list + count / 2);
  list[count / 2].keeps_last = true;
  for (int j = 0; j < count; j++) list[j].number = j + 1;
}

/* The weights follow from the recurrence, run backwards. The effects are what a stage's change, that of the stage
 * before, and what is kept add to the last change. */
static void find_weights(int count, weft_flame_stage *list) {
  double effect = 1, earlier_effect = 0, kept_effect = 0;
  for (int j = count - 1; j >= 0; j--) {
    const double own = effect;
    list[j].weight = own * list[j].slope;
    kept_effect += own * list[j].kept;
    effect = earlier_effect + own * list[j].last + (list[j].keeps_last ? kept_effect : 0);
    earlier_effect = own * list[j].earlier;
    if (list[j].keeps_last) kept_effect = 0;
  }
  list[0].weight += kept_effect;
}

int weft_stages_count(weft_stages stages) {
  if (stages.method == WEFT_EXPLICIT) return stages.grade;
  const double top = top_eigenvalue(stages.grade);
  return 2 * (1 + (int)(acosh(1 / stages.tolerance) / acosh((top + 1) / (top - 1)) * convergence_margin));
}

void weft_stages_fill(weft_stages stages, weft_flame_stage *list) {
  const int count = weft_stages_count(stages);
  if (stages.method == WEFT_EXPLICIT)
    fill_explicit(count, list);
  else
    fill_implicit(count, top_eigenvalue(stages.grade), list);
  find_weights(count, list);
}
