/* An independent solver for planar, cylindrical and spherical flames, to check lib/flame against. It shares only the
 * rates and the properties of the gas with the library, which have tests of their own. */
#ifndef WEFT_TESTS_FLAME_RADIAL_H
#define WEFT_TESTS_FLAME_RADIAL_H

#include <weft/mechanism.h>

/* A gas that is hotter about the centre: T = fresh + (hot - fresh) exp(-r^2 / radius^2). */
typedef struct {
  const weft_mechanism *mechanism;
  int dimension; /* 1, 2 or 3 */
  bool unity_lewis;
  double pressure, fresh_temperature;
  const double *mass_fractions;
  double hot_temperature, hot_radius;
  double extent;  /* of the gas at the start, in m; it expands freely */
  double spacing; /* of the shells where it is fresh */
  double step;    /* s */
} radial_problem;

typedef struct radial radial;

/* Its memory lasts until test_release(). Not collective, but each rank must do the same. */
radial *radial_create(const radial_problem *problem);
void radial_destroy(radial *flame);

void radial_advance(radial *flame, double duration);

/* The largest radius at which the gas has this temperature; 0 if it is colder everywhere. */
double radial_radius(const radial *flame, double temperature);

/* The mass within that radius, for a unit of area, of length, or in all. */
double radial_mass_within(const radial *flame, double temperature);

#endif
