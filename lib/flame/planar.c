/* The steady planar flame. It burns in a strip whose inflow follows its speed, and whose mesh follows its thickness.
 * Its speed is the inflow's less the drift of the front, which is right as soon as the front's own shape is steady. */
#include "lib/flame/strip.h"

#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <weft/planar.h>

static const double default_tolerance = 0.003, default_thicknesses = 10;

/* The smallest cells over the thickness: on the first mesh, and as a factor from each mesh to the next. */
static const double first_spacing = 0.35, refinement = 0.6;

/* Between two meshes, each species' profile is to change by less than this part of its peak, plus a trace. */
static const double profile_tolerance = 0.02, trace = 1e-8;

/* A mesh serves until the front has moved, or its thickness changed, by this part of the thickness. */
static const double mesh_slack = 0.2;

/* A gas that warms less, in K, or a front that is thicker, in m at 1 bar, is no flame. */
static const double least_rise = 100, most_thickness = 0.2;

/* A diffusivity times the pressure, in Pa m^2/s, far above any gas's. */
static const double brisk_diffusion = 2000;

/* The most that a change of the speed is taken to keep of the one before. */
static const double slowest_settling = 0.95;

/* A speed that turns back by this part of itself has swung. Lighting a flame takes a few swings. */
static const double swing = 0.2;

/* A front that was once this many times as thick has flared up. */
static const double flare = 3;

enum { MOST_SWINGS = 10, STEPS_A_LOOK = 6, MOST_STEPS = 20000, MOST_MESHES = 6, SAMPLES = 200, LEADING_COLUMNS = 4 };

typedef struct {
  weft_strip strip;
  weft_planar_options options;
  double spacing, mesh_thickness, widest;
  double thickness, steepest, middle; /* where the gradient is steepest, and the temperature half-way */
  double speed;
  double flushed; /* how far burnt gas has flowed since the speed settled roughly */
  double extreme; /* of the speed, in its present swing */
  int swings;     /* even while it rises */
  double *scratch;
} search;

static double temperature_at(const search *s, double x) {
  double temperature = 0;
  weft_strip_sample(&s->strip, WEFT_FLAME_STATE, x, WEFT_THERMAL, 1, &temperature);
  return temperature;
}

static double rise(const search *s) { return s->strip.flame->burnt_temperature - s->options.temperature; }

/* The first place that is a third of the way to the burnt temperature, which even a slow recombination passes. */
static double find_middle(const search *s) {
  const weft_strip_cells *cells = &s->strip.copy_cells;
  const double level = s->options.temperature + rise(s) / 3;
  int cell = 0;
  while (cell < cells->count - 1 && temperature_at(s, cells->ends[cell + 1]) < level) cell++;
  double low = cells->ends[cell], high = cells->ends[cell + 1];
  for (int i = 0; i < 40; i++) *(temperature_at(s, (low + high) / 2) < level ? &low : &high) = (low + high) / 2;
  return low;
}

static weft_status look(search *s) {
  WEFT_TRY(weft_strip_read(&s->strip, 1));
  s->middle = find_middle(s);
  const double gap = 2 * s->mesh_thickness / SAMPLES, start = s->middle - s->mesh_thickness;
  double largest = 0, before = temperature_at(s, start);
  for (int i = 1; i <= SAMPLES; i++) {
    const double after = temperature_at(s, start + i * gap);
    if (after - before > largest) s->steepest = start + (i - 0.5) * gap;
    largest = fmax(largest, after - before);
    before = after;
  }
  s->thickness = rise(s) * gap / largest;
  s->widest = fmax(s->widest, s->thickness);
  WEFT_CHECK(s->speed * s->thickness * s->options.pressure < 5 * brisk_diffusion, WEFT_ERROR_NUMERICAL,
             "the fresh gas ignites by itself: its front is too fast and thick for a flame");
  WEFT_CHECK(s->thickness < most_thickness * fmax(1, 1e5 / s->options.pressure), WEFT_ERROR_NUMERICAL,
             "the flame dies out: this gas does not burn, or too slowly to tell");
  return WEFT_OK;
}

static double length_of(const search *s) { return fmax(s->options.length, default_thicknesses * s->mesh_thickness); }

static weft_status remesh(search *s) {
  WEFT_TRY(weft_strip_read(&s->strip, WEFT_KEPT_COUNT));
  s->mesh_thickness = s->thickness;
  WEFT_TRY(weft_strip_mesh(&s->strip, s->thickness, s->spacing, length_of(s)));
  WEFT_TRY(weft_strip_write(&s->strip, s->steepest));
  return look(s);
}

static weft_status count_swings(search *s) {
  const double speed = s->strip.flame->inflow_factor, retreat = s->swings % 2 ? speed - s->extreme : s->extreme - speed;
  const bool turns = retreat > swing * fmax(speed, s->extreme);
  if (turns || retreat < 0) s->extreme = speed;
  s->swings += turns;
  WEFT_CHECK(s->swings <= MOST_SWINGS, WEFT_ERROR_NUMERICAL, "the flame pulsates, and has no steady speed");
  return WEFT_OK;
}

/* A few steps, a new speed for the inflow, and a new mesh if need be. */
static weft_status proceed(search *s) {
  weft_flame *flame = s->strip.flame;
  WEFT_CHECK(flame->clock.steps < MOST_STEPS, WEFT_ERROR_NUMERICAL,
             "the flame is not steady after %d steps, at %.3g m/s: it may pulsate", MOST_STEPS, s->speed);
  const double start = flame->clock.time, middle = s->middle;
  weft_status status = WEFT_OK;
  for (int step = 0; step < STEPS_A_LOOK && status == WEFT_OK; step++) status = weft_flame_step(flame, INFINITY);
  WEFT_CHECK(status != WEFT_ERROR_NUMERICAL || s->widest < flare * s->thickness, status,
             "the flame pulsates: it nearly dies, and then flares up too fast to follow");
  WEFT_CHECK(status != WEFT_ERROR_NUMERICAL, status, "no steady flame forms: %s", weft_error_message());
  WEFT_TRY(status);
  WEFT_TRY(look(s));
  const double brief = pow(s->thickness, 2) * s->options.pressure / brisk_diffusion; /* any less would give noise */
  s->speed = flame->inflow_factor - (s->middle - middle) / fmax(brief, flame->clock.time - start);
  flame->inflow_factor = fmax(0, s->speed);
  WEFT_TRY(count_swings(s));
  s->flushed += (flame->clock.time - start) * flame->inflow_factor * flame->burnt_temperature / s->options.temperature;
  const bool serves =
      fabs(s->steepest) < mesh_slack * s->thickness && fabs(log(s->thickness / s->mesh_thickness)) < mesh_slack;
  return serves ? WEFT_OK : remesh(s);
}

/* Until what remains of the speed's drift is below the aim. That is judged from its changes in the last two stretches,
 * in each of which the front passes a third of its thickness: as their sum, or as the rest of their geometric series,
 * which is more in a flame that settles slowly. */
static weft_status settle(search *s, double aim, double *drift) {
  const weft_flame_clock *clock = &s->strip.flame->clock;
  double change = INFINITY;
  do {
    const double speed = s->speed, start = clock->time, earlier = change;
    do WEFT_TRY(proceed(s));
    while ((clock->time - start) * s->speed < s->thickness / 3);
    change = s->speed - speed;
    const double ratio = fmin(change / earlier, slowest_settling);
    *drift = fmax(fabs(earlier) + fabs(change), fabs(change) * ratio / (1 - ratio));
  } while (!(*drift < aim * s->speed));
  return WEFT_OK;
}

static void ramp(const double point[3], double *row, void *data) {
  const search *s = data;
  const weft_flame *flame = s->strip.flame;
  const double burnt = (1 + tanh(2 * point[0] / s->mesh_thickness)) / 2, *fresh = s->options.mass_fractions;
  memset(row, 0, sizeof *row * flame->gas.block);
  row[WEFT_THERMAL] = s->options.temperature + burnt * rise(s);
  for (int k = 0; k < flame->gas.species; k++)
    row[WEFT_SPECIES + k] = fresh[k] + burnt * (flame->burnt_fractions[k] - fresh[k]);
}

/* A front that starts too thin soon widens. */
static weft_status light(search *s) {
  WEFT_CHECK(rise(s) > least_rise, WEFT_ERROR_NUMERICAL, "this gas does not burn: it would warm by %.3g K", rise(s));
  s->spacing = first_spacing;
  s->mesh_thickness = 3e-4 * 1e5 / s->options.pressure;
  WEFT_TRY(weft_strip_mesh(&s->strip, s->mesh_thickness, s->spacing, length_of(s)));
  WEFT_TRY(weft_flame_fill(s->strip.flame, ramp, s));
  s->strip.flame->inflow_factor = 0;
  return look(s);
}

static void write_point(const search *s, double x, double mass_flux, double *row) {
  const int species = s->strip.flame->gas.species;
  double *fractions = row + LEADING_COLUMNS, density = 0;
  weft_strip_sample(&s->strip, WEFT_FLAME_STATE, x, WEFT_SPECIES, species, fractions);
  for (int k = 0; k < species; k++) density += fractions[k] = fmax(0, fractions[k]);
  for (int k = 0; k < species; k++) fractions[k] /= density;
  memcpy(row, (const double[LEADING_COLUMNS]){x - s->steepest, mass_flux / density, temperature_at(s, x), density},
         sizeof *row * LEADING_COLUMNS);
}

/* Several points a node, so that straight lines between them keep the accuracy. */
static weft_status report(const search *s, double error, weft_planar_flame **result) {
  enum { POINTS_A_CELL = 16 };
  const weft_flame *flame = s->strip.flame;
  const weft_strip_cells *cells = &s->strip.copy_cells;
  const int points = POINTS_A_CELL * cells->count + 1, columns = LEADING_COLUMNS + flame->gas.species;
  weft_planar_flame *made = *result = malloc(sizeof *made + sizeof(double) * points * columns);
  WEFT_CHECK(made, WEFT_ERROR_MEMORY, "out of memory");
  *made = (weft_planar_flame){s->speed, error,   s->thickness,        flame->burnt_temperature, (int)flame->clock.steps,
                              points,   columns, (double *)(made + 1)};
  const weft_planar_options *o = &s->options;
  const double density =
      weft_mechanism_properties(flame->setup->mechanism, o->temperature, o->pressure, o->mass_fractions).density;
  for (int i = 0; i < points; i++) {
    const double *ends = cells->ends + (i - 1) / POINTS_A_CELL,
                 part = (double)((i - 1) % POINTS_A_CELL + 1) / POINTS_A_CELL;
    write_point(s, ends[0] + part * (ends[1] - ends[0]), density * s->speed, made->profile + (size_t)i * columns);
  }
  return WEFT_OK;
}

/* The largest change of a column since `coarse`, over its peak. `row` is scratch. */
static double profile_change(const search *s, const weft_planar_flame *coarse, double shift, double *row) {
  const int columns = coarse->column_count;
  double *peaks = row + columns, *changes = peaks + columns, largest = 0;
  memset(peaks, 0, 2 * sizeof *row * columns);
  for (const double *old = coarse->profile; old < coarse->profile + (size_t)coarse->point_count * columns;
       old += columns) {
    write_point(s, old[0] + shift, 0, row);
    for (int column = LEADING_COLUMNS; column < columns; column++) {
      peaks[column] = fmax(peaks[column], old[column]);
      changes[column] = fmax(changes[column], fabs(row[column] - old[column]));
    }
  }
  for (int column = LEADING_COLUMNS; column < columns; column++)
    largest = fmax(largest, changes[column] / (peaks[column] + trace));
  return largest;
}

static weft_status flush(search *s) {
  while (s->options.profile && s->flushed < 1.2 * length_of(s)) WEFT_TRY(proceed(s));
  return WEFT_OK;
}

/* Replaces `*result` by that of a finer mesh, and says whether the two agree. */
static weft_status refine(search *s, weft_planar_flame **result, bool *agree) {
  const double tolerance = s->options.tolerance, offset = s->steepest - s->middle;
  double drift = 0;
  s->spacing *= refinement;
  WEFT_TRY(remesh(s));
  WEFT_TRY(settle(s, tolerance / 3, &drift));
  const double error = fabs(s->speed - (*result)->speed) + drift;
  *agree = error <= tolerance * s->speed &&
           (!s->options.profile || profile_change(s, *result, s->middle + offset, s->scratch) < profile_tolerance);
  weft_planar_destroy(*result);
  WEFT_TRY_ALL(s->strip.flame->context, report(s, error, result));
  return WEFT_OK;
}

static weft_status converge(search *s, weft_planar_flame **result) {
  double drift = 0;
  WEFT_TRY(light(s));
  WEFT_TRY(settle(s, 0.1, &drift));
  s->flushed = 0;
  WEFT_TRY(settle(s, s->options.tolerance / 2, &drift));
  WEFT_TRY(flush(s));
  WEFT_TRY_ALL(s->strip.flame->context, report(s, INFINITY, result));
  bool agree = false;
  for (int meshes = 1; meshes < MOST_MESHES && !agree; meshes++) WEFT_TRY(refine(s, result, &agree));
  WEFT_CHECK(agree, WEFT_ERROR_NUMERICAL,
             "after %d meshes the flame still changes; its speed is %.5g m/s, give or take %.2g", MOST_MESHES, s->speed,
             (*result)->speed_error);
  if (!s->options.profile) (*result)->point_count = 0;
  return WEFT_OK;
}

static weft_status solve(weft_context *context, search *s, weft_planar_flame **result) {
  WEFT_CHECK(s->options.tolerance >= 1e-5 && s->options.tolerance <= 0.1, WEFT_ERROR_ARGUMENT,
             "the speed's tolerance is from 1e-05 to 0.1, not %g", s->options.tolerance);
  WEFT_CHECK(s->options.length >= 0 && s->options.length <= 1, WEFT_ERROR_ARGUMENT,
             "a profile reaches up to 1 m behind the front, not %g m", s->options.length);
  WEFT_TRY(weft_strip_create(context, &s->strip));
  s->scratch =
      weft_pool_allocate(&s->strip.pool, (size_t)3 * (LEADING_COLUMNS + s->strip.flame->gas.species), sizeof(double));
  WEFT_TRY_ALL(context, s->scratch ? WEFT_OK : WEFT_ERROR_MEMORY);
  return converge(s, result);
}

/* Only the steady state counts, so steps may be rough; and the meshes here follow the front themselves. */
weft_status weft_planar_solve(weft_context *context, weft_mechanism *mechanism, const weft_planar_options *options,
                              weft_planar_flame **result) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(options);
  WEFT_REQUIRE(result);
  *result = NULL;
  search s = {.options = *options};
  if (s.options.tolerance == 0) s.options.tolerance = default_tolerance;
  s.strip.setup = (weft_case){mechanism,
                              options->transport,
                              options->temperature,
                              options->pressure,
                              (double *)options->mass_fractions,
                              .time_tolerance = 0.1,
                              .solver_tolerance = 1e-5};
  const weft_status status = solve(context, &s, result);
  weft_strip_destroy(&s.strip);
  if (status == WEFT_OK) return WEFT_OK;
  weft_planar_destroy(*result);
  *result = NULL;
  return status;
}

void weft_planar_destroy(weft_planar_flame *result) { free(result); }
