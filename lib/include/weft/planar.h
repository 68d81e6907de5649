/* Planar flames: the laminar speed, thickness and structure of a freely propagating one. See doc/flame.md. */
#ifndef WEFT_PLANAR_H
#define WEFT_PLANAR_H

#include <weft/case.h>

WEFT_BEGIN_API

typedef struct {
  weft_transport_model transport;
  double temperature, pressure; /**< Of the fresh gas, in K and Pa. */
  const double *mass_fractions;
  double tolerance; /**< Of the speed, relative to it. Default 0.003. */
  bool profile;     /**< Goes on until every species' profile has settled too, and gives them. */
  double length;    /**< How far behind the front the profile is to reach, in m. Default: ten thicknesses. */
} weft_planar_options;

typedef struct {
  double speed;       /**< Of the front into the fresh gas, in m/s. */
  double speed_error; /**< An estimate: the change from the mesh before, and what still drifts. */
  double thickness;   /**< The adiabatic rise of the temperature over its steepest gradient, in m. */
  double burnt_temperature;
  int steps;

  /** A row for each point: x (m, from the steepest point), velocity (m/s), T, density, and the mass fractions. */
  int point_count, column_count;
  double *profile;
} weft_planar_flame;

/** Runs the solver of weft/flame.h on ever finer meshes, until the flame is steady and its speed has settled. Fails for
 *  a gas that holds no steady flame. Collective; every rank gets the whole result. Waits. */
weft_status weft_planar_solve(weft_context *context, weft_mechanism *mechanism, const weft_planar_options *options,
                              weft_planar_flame **result);

/** Not collective. */
void weft_planar_destroy(weft_planar_flame *result);

WEFT_END_API
#endif
