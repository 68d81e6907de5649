/* Fits transport properties to the kinetic theory of dilute gases, in Chapman and Enskog's first approximation. */
#include "lib/cell/transport.h"

#include "codelets/chemistry/thermo.h"
#include "codelets/transport/mixture.h"
#include "lib/cell/collisions.h"
#include "lib/cell/mechanism.h"
#include "lib/runtime/error.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 24 };

/* The temperatures that the fits see, and the collision integrals. */
typedef struct {
  double temperature[SAMPLES], scale[SAMPLES], species_variable[SAMPLES], pair_variable[SAMPLES];
  weft_collisions collisions;
  weft_collision_curves nonpolar;
} fitter;

/* They crowd towards the ends, as Chebyshev's points do, which evens out a fit's error. */
static void choose_samples(fitter *fits) {
  for (int i = 0; i < SAMPLES; i++) {
    const double place = (1 - cos(M_PI * (i + 0.5) / SAMPLES)) / 2;
    fits->temperature[i] = WEFT_TRANSPORT_COLDEST * pow(WEFT_TRANSPORT_HOTTEST / WEFT_TRANSPORT_COLDEST, place);
    const transport_temperature t = transport_temperature_of(weft_splat(fits->temperature[i]));
    fits->scale[i] = t.scale[0];
    fits->species_variable[i] = t.species_variable[0];
    fits->pair_variable[i] = t.pair_variable[0];
  }
}

/* The least squares of the relative errors. So few terms leave the normal equations accurate enough. */
static void fit_polynomial(const double *x, const double *y, int count, double *terms) {
  double rows[WEFT_SPECIES_TERMS][WEFT_SPECIES_TERMS + 1] = {{0}};
  for (int i = 0; i < SAMPLES; i++) {
    double powers[WEFT_SPECIES_TERMS + 1] = {1 / y[i]};
    for (int n = 1; n < count; n++) powers[n] = powers[n - 1] * x[i];
    powers[count] = 1;
    for (int r = 0; r < count; r++)
      for (int c = 0; c <= count; c++) rows[r][c] += powers[r] * powers[c];
  }
  for (int pivot = 0; pivot < count; pivot++)
    for (int r = 0; r < count; r++) {
      const double factor = r == pivot ? 0 : rows[r][pivot] / rows[pivot][pivot];
      for (int c = 0; c <= count; c++) rows[r][c] -= factor * rows[pivot][c];
    }
  for (int n = 0; n < count; n++) terms[n] = rows[n][count] / rows[n][n];
}

/* The potential between two molecules. */
typedef struct {
  double reduced_mass, diameter, well_depth; /* kg, m, K */
  weft_collision_curves curves;
} encounter;

static void combine(fitter *fits, const weft_species *one, const weft_species *other, encounter *pair) {
  const weft_molecule *a = &one->molecule, *b = &other->molecule;
  pair->reduced_mass = WEFT_BOLTZMANN / WEFT_GAS_CONSTANT / (1 / one->molar_mass + 1 / other->molar_mass);
  pair->diameter = (a->diameter + b->diameter) / 2;
  pair->well_depth = sqrt(a->well_depth * b->well_depth);
  if (a->polarity > 0 && b->polarity > 0) {
    const double sizes = pow(a->diameter * b->diameter / (pair->diameter * pair->diameter), 1.5);
    weft_collision_average(&fits->collisions, sqrt(a->polarity * b->polarity) * sizes, &pair->curves);
    return;
  }
  /* A dipole induces one in the other molecule, which adds to their attraction. */
  const weft_molecule *polar = a->polarity > 0 ? a : b, *plain = polar == a ? b : a;
  const double induction =
      1 + plain->polarizability * polar->polarity / 2 * sqrt(polar->well_depth / plain->well_depth);
  pair->well_depth *= induction * induction;
  pair->diameter *= pow(induction, -1.0 / 6);
  pair->curves = fits->nonpolar;
}

/* Pressure times the binary diffusion coefficient. */
static double binary_diffusion(const encounter *pair, double temperature) {
  const double energy = WEFT_BOLTZMANN * temperature;
  return 3.0 / 16 * sqrt(2 * M_PI * energy * energy * energy / pair->reduced_mass) /
         (M_PI * pair->diameter * pair->diameter *
          weft_collision_integral(pair->curves.diffusion, temperature / pair->well_depth));
}

static double pure_viscosity(const encounter *self, double temperature) {
  return 5.0 / 16 * sqrt(2 * M_PI * self->reduced_mass * WEFT_BOLTZMANN * temperature) /
         (M_PI * self->diameter * self->diameter *
          weft_collision_integral(self->curves.viscosity, temperature / self->well_depth));
}

/* Parker's: the collisions that it takes to relax rotation go as one over this. */
static double relaxation_ease(double well_depth, double temperature) {
  const double x = well_depth / temperature;
  return 1 + pow(M_PI, 1.5) * sqrt(x) * (0.5 + x) + (M_PI * M_PI / 4 + 2) * x;
}

/* Warnatz's form of Mason and Monchick's theory: translation, rotation and vibration each carry their heat capacity,
 * and inelastic collisions shift some of the first's share to the second. */
static double pure_conductivity(const weft_species *species, const encounter *self, double temperature) {
  const weft_molecule *molecule = &species->molecule;
  const double viscosity = pure_viscosity(self, temperature), gas_constant = WEFT_GAS_CONSTANT / species->molar_mass;
  const double inner = binary_diffusion(self, temperature) / (gas_constant * temperature * viscosity);
  const double capacity =
      thermo_of(species->ranges, species->range_count, true, temperature_of(weft_splat(temperature))).capacity[0];
  const double rotation = molecule->rotations / 2.0;
  const double collisions = molecule->rotational_relaxation * relaxation_ease(molecule->well_depth, 298) /
                            relaxation_ease(molecule->well_depth, temperature);
  const double shift = (2.5 - inner) / (M_PI / 2 * collisions + 5.0 / 3 * rotation + inner);
  /* A polynomial that is used past its range may give any heat capacity, but a molecule has at least a rigid one's. */
  const double vibration = fmax(-rotation, capacity - 2.5 - rotation);
  return viscosity * gas_constant * (2.5 * (1.5 - shift * rotation) + inner * ((1 + shift) * rotation + vibration));
}

static void fit_species(fitter *fits, const weft_species *species, weft_transport_species *entry, double *viscosity) {
  encounter self;
  double viscosities[SAMPLES], conductivities[SAMPLES];
  combine(fits, species, species, &self);
  for (int i = 0; i < SAMPLES; i++) {
    viscosities[i] = pure_viscosity(&self, fits->temperature[i]) / fits->scale[i];
    conductivities[i] = pure_conductivity(species, &self, fits->temperature[i]) / fits->scale[i];
  }
  *entry = (weft_transport_species){species->molar_mass, 1 / species->molar_mass};
  fit_polynomial(fits->species_variable, conductivities, WEFT_SPECIES_TERMS, entry->conductivity);
  fit_polynomial(fits->species_variable, viscosities, WEFT_SPECIES_TERMS, viscosity);
}

static void fit_pair(fitter *fits, const weft_species *one, const weft_species *other, weft_transport_pair *entry) {
  encounter pair;
  double resistances[SAMPLES];
  combine(fits, one, other, &pair);
  for (int i = 0; i < SAMPLES; i++)
    resistances[i] =
        WEFT_GAS_CONSTANT * fits->temperature[i] * fits->scale[i] / binary_diffusion(&pair, fits->temperature[i]);
  fit_polynomial(fits->pair_variable, resistances, WEFT_PAIR_TERMS, entry->resistance);
}

static weft_status fit_all(const weft_mechanism *mechanism, weft_transport *transport) {
  const size_t count = (size_t)mechanism->species_count;
  transport->species_count = mechanism->species_count;
  transport->table_size =
      (count * sizeof(weft_transport_species) + count * (count - 1) / 2 * sizeof(weft_transport_pair)) / sizeof(double);
  WEFT_NEW(&transport->pool, transport->table, transport->table_size);
  WEFT_NEW(&transport->pool, transport->viscosities, count);
  fitter *fits = calloc(1, sizeof *fits);
  WEFT_CHECK(fits, WEFT_ERROR_MEMORY, "out of memory for the collision integrals");
  choose_samples(fits);
  weft_collision_average(&fits->collisions, 0, &fits->nonpolar);
  weft_transport_species *species = (weft_transport_species *)transport->table;
  weft_transport_pair *pair = (weft_transport_pair *)(species + count);
  for (size_t k = 0; k < count; k++) {
    fit_species(fits, &mechanism->species[k], &species[k], transport->viscosities[k]);
    for (size_t j = 0; j < k; j++) fit_pair(fits, &mechanism->species[j], &mechanism->species[k], pair++);
  }
  free(fits);
  return WEFT_OK;
}

weft_status weft_transport_check(const weft_mechanism *mechanism) {
  WEFT_CHECK(!mechanism->transport_problem, WEFT_ERROR_INPUT, "%s", mechanism->transport_problem);
  return WEFT_OK;
}

weft_status weft_transport_create(const weft_mechanism *mechanism, weft_transport **transport) {
  WEFT_REQUIRE(mechanism);
  WEFT_REQUIRE(transport);
  *transport = NULL;
  WEFT_TRY(weft_transport_check(mechanism));
  weft_pool pool = {0};
  weft_transport *made = NULL;
  WEFT_NEW(&pool, made, 1);
  made->pool = pool;
  const weft_status status = fit_all(mechanism, made);
  if (status == WEFT_OK)
    *transport = made;
  else
    weft_transport_destroy(made);
  return status;
}

void weft_transport_destroy(weft_transport *transport) {
  if (transport) weft_pool_free(&transport->pool);
}
