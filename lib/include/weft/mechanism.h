/* Mechanisms: the species and reactions of an ideal gas, from Cantera's YAML files. Units are SI, with kmol. */
#ifndef WEFT_MECHANISM_H
#define WEFT_MECHANISM_H

#include <weft/context.h>

WEFT_BEGIN_API

typedef struct weft_mechanism weft_mechanism;

/** Reads the phase named `phase`, or the file's first one if that is NULL. Collective: rank 0 reads the files for all.
 *  With a NULL context it is not collective, and needs neither MPI nor StarPU. */
weft_status weft_mechanism_read(weft_context *context, const char *path, const char *phase, weft_mechanism **mechanism);

/** Destroy the mechanism's reactors first. Not collective, like every call below. */
void weft_mechanism_destroy(weft_mechanism *mechanism);

int weft_mechanism_species_count(const weft_mechanism *mechanism);
int weft_mechanism_reaction_count(const weft_mechanism *mechanism);
int weft_mechanism_element_count(const weft_mechanism *mechanism);

/** Species are numbered from 0, in the phase's order. */
const char *weft_mechanism_species_name(const weft_mechanism *mechanism, int species);

/** Finds a species by name; letter case matters only where two names differ in nothing else.
 *  An unknown name is an error that suggests the nearest one. */
weft_status weft_mechanism_find_species(const weft_mechanism *mechanism, const char *name, int *species);

/** In kg/kmol. */
double weft_mechanism_molar_mass(const weft_mechanism *mechanism, int species);

const char *weft_mechanism_element_name(const weft_mechanism *mechanism, int element);

/** The atoms of `element` in a molecule of `species`. */
double weft_mechanism_atoms(const weft_mechanism *mechanism, int species, int element);

/* An array of fractions has one for each species. */

typedef struct {
  double density;    /**< kg/m^3 */
  double enthalpy;   /**< J/kg, formation included */
  double energy;     /**< J/kg: the enthalpy less pressure / density */
  double cp;         /**< J/(kg K) */
  double molar_mass; /**< kg/kmol */
} weft_gas_properties;

/** The gas at `temperature` (K) and `pressure` (Pa). */
weft_gas_properties weft_mechanism_properties(const weft_mechanism *mechanism, double temperature, double pressure,
                                              const double *mass_fractions);

/** Turns amounts in moles, of any positive sum, into mass fractions. The arrays may be the same. */
weft_status weft_mechanism_mass_fractions(const weft_mechanism *mechanism, const double *moles, double *mass_fractions);

/** Reads amounts such as "O2:1, N2:3.76", or one name such as "H2", and scales them to a sum of one. */
weft_status weft_mechanism_parse_fractions(const weft_mechanism *mechanism, const char *text, double *fractions);

/** Mixes a fuel and an oxidiser, both given in moles. At an equivalence ratio of one, the mixture has just the oxygen
 *  to burn to CO2, H2O and SO2. */
weft_status weft_mechanism_mix(const weft_mechanism *mechanism, const double *fuel, const double *oxidiser,
                               double equivalence_ratio, double *mass_fractions);

WEFT_END_API
#endif
