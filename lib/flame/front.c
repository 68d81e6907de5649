/* A flame's front: where half of the scarce reactant is gone, and not by dilution. */
#include "lib/flame/flame.h"

#include "lib/fem/contour.h"
#include "lib/runtime/error.h"

#include <math.h>

/* A species that burning lowers by less than this share of the largest fall, in moles, is an admixture. */
static const double least_share = 0.02;

/* A gas in which no species falls by this many kmol/kg is inert. */
static const double least_fall = 1e-7;

/* The front is a mean of the contours between these shares of the reactant's fall. */
static const double first_share = 0.2, last_share = 0.8;

/* Without this share of the main product, the reactant is only diluted. Even hydrogen, which diffuses far ahead of its
 * water, has several times as much at the first contour. */
static const double product_share = 1e-3;

static double moles_burnt(const weft_flame *flame, int species) {
  return (flame->setup->mass_fractions[species] - flame->burnt_fractions[species]) /
         weft_mechanism_molar_mass(flame->setup->mechanism, species);
}

static double share_left(const weft_flame *flame, int species) {
  return flame->burnt_fractions[species] / flame->setup->mass_fractions[species];
}

/* Of the main reactants, that of which the smallest share is left; or -1. */
static int scarce_reactant(const weft_flame *flame) {
  int scarce = -1;
  double enough = least_fall;
  for (int k = 0; k < flame->gas.species; k++) enough = fmax(enough, least_share * moles_burnt(flame, k));
  for (int k = 0; k < flame->gas.species; k++)
    if (moles_burnt(flame, k) >= enough && (scarce < 0 || share_left(flame, k) < share_left(flame, scarce))) scarce = k;
  return scarce;
}

static int main_product(const weft_flame *flame) {
  int product = 0;
  for (int k = 1; k < flame->gas.species; k++)
    if (moles_burnt(flame, k) < moles_burnt(flame, product)) product = k;
  return product;
}

static void find_distance(const double point[3], double *distance, void *zone) {
  *distance = zone ? weft_zone_distance(zone, point) : point[0];
}

/* These two read the mass fractions that weft_grid_expose() has left. */
static weft_status find_least(weft_flame *flame, int species, double *least) {
  weft_scalar *result = flame->scalars[WEFT_SCALAR_ERRORS];
  double *values = flame->values[WEFT_SCALAR_ERRORS];
  WEFT_TRY(weft_vector_min(flame->grid->vectors[WEFT_FLAME_X], result));
  WEFT_TRY(weft_scalar_get(result, values));
  *least = values[WEFT_SPECIES + species];
  return WEFT_OK;
}

static weft_status measure(weft_grid *grid, const int species[2], const weft_contours *contours, double *area,
                           double *moment) {
  if (!grid->front) WEFT_TRY(weft_vector_create(weft_space_layout(grid->space), 2, &grid->front));
  for (int i = 0; i < 2; i++)
    WEFT_TRY(weft_vector_copy_columns(grid->vectors[WEFT_FLAME_X], WEFT_SPECIES + species[i], 1, grid->front, i));
  return weft_contours_measure(grid->space, grid->front, contours, area, moment);
}

/* The reactant's fall is only to the least that the mesh has, since equilibrium takes centimetres to reach. A steady
 * planar flame's consumption speed is then its speed, wherever the mesh ends. */
weft_status weft_flame_find_front(weft_flame *flame, const weft_flame_summary *summary, weft_flame_front *front) {
  WEFT_REQUIRE(flame);
  WEFT_REQUIRE(summary);
  WEFT_REQUIRE(front);
  const weft_case *setup = flame->setup;
  const int species = scarce_reactant(flame), product = main_product(flame);
  *front = (weft_flame_front){0, NAN, NAN};
  if (species < 0) return WEFT_OK;
  double least = 0, area = 0, moment = 0;
  WEFT_TRY(weft_grid_expose(flame->grid));
  WEFT_TRY(find_least(flame, species, &least));
  const double *fresh = setup->mass_fractions, *burnt = flame->burnt_fractions;
  const double fall = fresh[species] - fmax(least, burnt[species]);
  if (fall < (fresh[species] - burnt[species]) / 2) return WEFT_OK; /* a kernel that has yet to ignite */
  const weft_contours contours = {{fresh[species] - first_share * fall, fresh[species] - last_share * fall},
                                  find_distance,
                                  (void *)weft_case_ignition(setup),
                                  fresh[product] + product_share * (burnt[product] - fresh[product])};
  WEFT_TRY(measure(flame->grid, (int[]){species, product}, &contours, &area, &moment));
  if (area <= 0) return WEFT_OK;
  const double density =
      weft_mechanism_properties(setup->mechanism, setup->temperature, setup->pressure, setup->mass_fractions).density;
  *front = (weft_flame_front){area, moment / area, NAN};
  if (summary->steps > 0) front->consumption_speed = -summary->productions[species] / (density * fall * area);
  return WEFT_OK;
}
