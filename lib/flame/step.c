/* Chooses a step's length, and takes or rejects it. Every rank decides alike, from reductions that have the same bits
 * on all of them. */
#include "lib/flame/flame.h"

#include "lib/runtime/error.h"

#include <float.h>
#include <math.h>

/* Shorter than nearly anything that a flame does. The first step has no history, and is of first order. */
static const double first_step = 2e-8;

/* On the spectral radius, which leaves out how the species act on each other. */
static const double radius_margin = 1.1;

/* The coupling oscillates in steps whose heat release alone would raise the temperature by about a fifth. */
static const double most_warming = 0.15;

/* A species' error counts twice. At a node it is relative to the largest mass fraction, plus a little; this sees the
 * front move. Summed over the mesh it is relative to the species' mass, unless there is only a trace anywhere; this
 * sees the pool of radicals grow, whose race with diffusion decides whether a kernel ignites. */
static const double little_fraction = 1e-5, node_weight = 0.2, trace_fraction = 1e-8, pool_weight = 2.5;

/* In s times Pa. In a shorter step little diffuses out of any kernel, and the pool's error counts for less. */
static const double diffusive_step = 0.1;

/* In K. Above it a gas ionises, and few mechanisms have data. */
static const double hottest = 6000;

/* A step is taken with up to this many times the error that the control aims at. */
static const double tolerated = 2;

/* Changes of the temperature, over itself, that are too small to tell anything. */
static const double least_noise = 1e-5;

enum { MOST_ATTEMPTS = 25, CAUTIOUS_STEPS = 80 };

typedef struct {
  double step;
  int grade;
  double stable_step; /* the longest for advection, for the coupling, and for the most stages */
  double error;       /* over the tolerance */
} attempt;

static weft_status get(weft_flame *flame, int scalar) {
  return weft_scalar_get(flame->scalars[scalar], flame->values[scalar]);
}

/* A NaN is the largest. */
static double larger(double a, double b) { return a > b || isnan(a) ? a : b; }

static double weigh_errors(const weft_flame *flame) {
  const double *errors = flame->values[WEFT_SCALAR_ERRORS], *peaks = flame->values[WEFT_SCALAR_PEAKS] + 1;
  double error = larger(errors[WEFT_MISS_COUPLING], errors[WEFT_MISS_TREND]);
  const double step = flame->values[WEFT_SCALAR_NUMBERS][WEFT_NUMBER_STEP];
  const double race = flame->steady ? 0 : fmin(1, step * flame->setup->pressure / diffusive_step);
  const double *masses = flame->values[WEFT_SCALAR_TOTALS], *mass_errors = flame->values[WEFT_SCALAR_MASS_ERRORS];
  for (int k = 0, column = WEFT_SPECIES; k < flame->gas.species; k++, column++) {
    const double in_pool = fabs(mass_errors[column]) / (fabs(masses[column]) + fabs(mass_errors[column]) + DBL_MIN);
    error = larger(error, node_weight * errors[column] / (peaks[k] + little_fraction));
    error = larger(error, race * pool_weight * in_pool * peaks[k] / (peaks[k] + trace_fraction));
  }
  return error / flame->time_tolerance;
}

/* A step that would be unstable is not run, and keeps an error of zero. */
static weft_status try_step(weft_flame *flame, attempt *a) {
  double *numbers = flame->values[WEFT_SCALAR_NUMBERS];
  numbers[WEFT_NUMBER_STEP] = a->step;
  numbers[WEFT_NUMBER_LAST_STEP] = flame->clock.last_step;
  numbers[WEFT_NUMBER_INFLOW_FACTOR] = flame->inflow_factor;
  WEFT_TRY(weft_scalar_set(flame->scalars[WEFT_SCALAR_NUMBERS], numbers));
  WEFT_TRY(weft_grid_prepare(flame->grid));
  WEFT_TRY(get(flame, WEFT_SCALAR_GAUGES));
  const double *gauges = flame->values[WEFT_SCALAR_GAUGES], radius = radius_margin * gauges[WEFT_GAUGE_RADIUS];
  a->stable_step = 1 / larger(larger(gauges[WEFT_GAUGE_ADVECTION], gauges[WEFT_GAUGE_REACTION] / most_warming),
                              radius / weft_stages_stiffest());
  if (!(a->step <= a->stable_step)) return WEFT_OK;
  a->grade = weft_stages_grade(a->step * radius);
  WEFT_TRY(weft_grid_try(flame->grid, a->grade));
  WEFT_TRY(weft_flame_meanwhile(flame));
  for (int scalar = WEFT_SCALAR_PEAKS; scalar <= WEFT_SCALAR_GAINS; scalar++) WEFT_TRY(get(flame, scalar));
  WEFT_TRY(get(flame, WEFT_SCALAR_TOTALS));
  a->error = weigh_errors(flame);
  return WEFT_OK;
}

/* Another gas's coupling may oscillate in shorter steps than `most_warming` allows. In a flame that stands still no
 * error would stop that before it had grown large. But a smooth temperature misses its extrapolation by a small part of
 * its change, and one that oscillates by more than all of it. If that grows, the step shrinks, and for a while grows
 * slowly, so that it meets the limit again with a weak instability. */
static double allowed_growth(weft_flame *flame) {
  weft_flame_clock *clock = &flame->clock;
  const double *errors = flame->values[WEFT_SCALAR_ERRORS], noise = fmax(least_noise, flame->solver_tolerance / 4);
  const double before = clock->oscillation;
  clock->oscillation = errors[WEFT_MISS_TREND] > errors[WEFT_MISS_CHANGE] + noise ? errors[WEFT_MISS_TREND] : 0;
  if (before > 0 && clock->oscillation > before) {
    clock->caution = CAUTIOUS_STEPS;
    return 0.8;
  }
  clock->caution = fmax(0, clock->caution - 1);
  return clock->caution > 0 ? 1 + 0.001 * (CAUTIOUS_STEPS - clock->caution) : 2;
}

/* The error goes as the square of the step. */
static weft_status accept(weft_flame *flame, const attempt *a, double end) {
  weft_flame_clock *clock = &flame->clock;
  const double growth = allowed_growth(flame), accurate = a->step * fmin(5, 1 / sqrt(a->error));
  clock->time = end;
  clock->last_step = a->step;
  clock->next_step = fmin(0.85 * a->stable_step, fmin(accurate, growth * (growth < 1 ? a->step : clock->next_step)));
  clock->steps++;
  clock->stages = weft_stages_count(weft_flame_stages(flame, a->grade));
  clock->unchecked_change += flame->values[WEFT_SCALAR_ERRORS][WEFT_MISS_CHANGE];
  for (int column = 0; column < flame->gas.block; column++)
    flame->gains[column] += flame->values[WEFT_SCALAR_GAINS][column];
  return weft_grid_commit(flame->grid);
}

/* While the last step stays as it was, the error falls only in proportion to this one. */
static void reject(weft_flame *flame, const attempt *a) {
  const double wanted = a->error == 0 ? 0.85 * a->stable_step : a->step / a->error;
  flame->clock.next_step = fmax(wanted, a->step / (isnan(wanted) ? 4 : 100));
  flame->clock.rejected_steps++;
}

/* A solve or a cell that fails in a long step may succeed in a shorter one. */
static weft_status excuse(weft_flame *flame, weft_status status, attempt *a) {
  if (status != WEFT_ERROR_NUMERICAL) return status;
  a->error = NAN;
  status = weft_wait(flame->context);
  return status == WEFT_OK || status == WEFT_ERROR_NUMERICAL ? weft_flame_recover(flame) : status;
}

static weft_status advance(weft_flame *flame, double until) {
  weft_flame_clock *clock = &flame->clock;
  const double longest = flame->setup->longest_step > 0 ? flame->setup->longest_step : INFINITY;
  const double left = until - clock->time;
  for (int attempts = 0; attempts < MOST_ATTEMPTS; attempts++) {
    const double pieces = ceil(left / fmin(clock->next_step, longest) - 1e-6);
    attempt a = {.step = isfinite(pieces) ? left / fmax(pieces, 1) : fmin(clock->next_step, longest)};
    weft_error_set("its error stays above the tolerance");
    if (clock->time + a.step == clock->time) break;
    WEFT_TRY(excuse(flame, try_step(flame, &a), &a));
    if (a.step <= a.stable_step && a.error <= tolerated)
      return accept(flame, &a, pieces <= 1 ? until : clock->time + a.step);
    reject(flame, &a);
  }
  return WEFT_FAIL(WEFT_ERROR_NUMERICAL, "no step succeeds, down to %.3g s: %s", clock->next_step,
                   weft_error_message());
}

static weft_status step(weft_flame *flame, double until) {
  weft_flame_clock *clock = &flame->clock;
  if (clock->next_step == 0) clock->next_step = first_step;
  WEFT_TRY(weft_flame_look(flame));
  WEFT_TRY(weft_grid_set_heating(flame->grid, clock->time));
  until = fmin(until, flame->grid->heating_ends);
  if (until - clock->time < 1e-9 * clock->next_step) { /* two times that differ by rounding: rates would be noise */
    clock->time = until;
    return WEFT_OK;
  }
  WEFT_TRY(advance(flame, until));
  WEFT_CHECK(flame->values[WEFT_SCALAR_GAUGES][WEFT_GAUGE_TEMPERATURE] < hottest, WEFT_ERROR_NUMERICAL,
             "the gas is above %g K, where the model does not hold: make a heat source wider, longer or weaker",
             hottest);
  return weft_flame_follow(flame);
}

weft_status weft_flame_step(weft_flame *flame, double until) {
  WEFT_REQUIRE(flame);
  WEFT_CHECK(until > flame->clock.time, WEFT_ERROR_ARGUMENT, "cannot step from %g s to %g s", flame->clock.time, until);
  const weft_status status = step(flame, until);
  WEFT_CHECK(status == WEFT_OK, status, "at t = %g s: %s", flame->clock.time, weft_error_message());
  return WEFT_OK;
}
