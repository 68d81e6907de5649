/* What the host asks of transport properties: those of one state. */
#include "lib/cell/transport.h"

#include "codelets/transport/mixture.h"
#include "lib/cell/mechanism.h"
#include "lib/runtime/error.h"

#include <math.h>

static const weft_transport_species *species_of(const weft_transport *transport) {
  return (const weft_transport_species *)transport->table;
}

static void find_moles(const weft_transport *transport, const double *mass_fractions, weft_simd *moles) {
  for (int k = 0; k < transport->species_count; k++) moles[k] = weft_splat(mass_fractions[k]);
  transport_moles(transport->table, transport->species_count, moles, moles, 1);
}

double weft_transport_conductivity(const weft_transport *transport, double temperature, const double *mass_fractions) {
  weft_simd moles[WEFT_MAX_SPECIES];
  find_moles(transport, mass_fractions, moles);
  const transport_temperature t = transport_temperature_of(weft_splat(temperature));
  return transport_conductivity(transport->table, transport->species_count, t, moles, 1)[0];
}

/* Wilke's rule. */
double weft_transport_viscosity(const weft_transport *transport, double temperature, const double *mass_fractions) {
  weft_simd moles[WEFT_MAX_SPECIES];
  double pure[WEFT_MAX_SPECIES], viscosity = 0;
  find_moles(transport, mass_fractions, moles);
  const weft_transport_species *species = species_of(transport);
  const transport_temperature t = transport_temperature_of(weft_splat(temperature));
  for (int k = 0; k < transport->species_count; k++)
    pure[k] = (t.scale * transport_polynomial(transport->viscosities[k], WEFT_SPECIES_TERMS, t.species_variable))[0];
  for (int k = 0; k < transport->species_count; k++) {
    double hindrance = 0;
    for (int j = 0; j < transport->species_count; j++) {
      const double masses = species[k].molar_mass / species[j].molar_mass;
      const double root = 1 + sqrt(pure[k] / pure[j] / sqrt(masses));
      hindrance += moles[j][0] * root * root / sqrt(8 * (1 + masses));
    }
    viscosity += moles[k][0] * pure[k] / hindrance;
  }
  return viscosity;
}

/* Turns rho D_k for the gradient of X_k into that for the gradient of Y_k, by
 *   1 / D_k = sum X_j / D_jk + X_k / (1 - Y_k) sum Y_j / D_jk,
 * with sums over the other species. The second sum is the first with masses in place of moles. */
static void use_mass_gradient(const weft_transport *transport, transport_temperature t, const weft_simd *moles,
                              weft_simd *diffusion) {
  const int count = transport->species_count;
  const weft_transport_species *species = species_of(transport);
  weft_simd masses[WEFT_MAX_SPECIES], by_mass[WEFT_MAX_SPECIES], mass = weft_splat(0), weighted_mass = mass;
  for (int k = 0; k < count; k++) {
    masses[k] = moles[k] * species[k].molar_mass;
    mass += masses[k];
    weighted_mass += masses[k] * species[k].molar_mass;
  }
  transport_diffusion(transport->table, count, t, masses, by_mass, 1);
  for (int k = 0; count > 1 && k < count; k++) {
    const weft_simd others = mass - masses[k],
                    second_sum = (weighted_mass - masses[k] * species[k].molar_mass) / by_mass[k];
    diffusion[k] = 1 / (others / diffusion[k] + moles[k] / others * second_sum);
  }
}

weft_status weft_transport_diffusivities(const weft_transport *transport, double temperature, double pressure,
                                         const double *mass_fractions, weft_diffusion_gradient gradient,
                                         double *diffusivities) {
  WEFT_REQUIRE(transport);
  WEFT_REQUIRE(mass_fractions);
  WEFT_REQUIRE(diffusivities);
  WEFT_CHECK(temperature > 0 && pressure > 0, WEFT_ERROR_ARGUMENT,
             "the temperature (%g K) and the pressure (%g Pa) must be positive", temperature, pressure);
  const int count = transport->species_count;
  weft_simd moles[WEFT_MAX_SPECIES], diffusion[WEFT_MAX_SPECIES];
  find_moles(transport, mass_fractions, moles);
  const transport_temperature t = transport_temperature_of(weft_splat(temperature));
  transport_diffusion(transport->table, count, t, moles, diffusion, 1);
  if (gradient == WEFT_MASS_FRACTION_GRADIENT) use_mass_gradient(transport, t, moles, diffusion);
  double volume = 0;
  for (int k = 0; k < count; k++) volume += moles[k][0] * WEFT_GAS_CONSTANT * temperature / pressure;
  for (int k = 0; k < count; k++) diffusivities[k] = diffusion[k][0] * volume;
  return WEFT_OK;
}
