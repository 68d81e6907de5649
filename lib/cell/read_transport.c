/* Reads a species' transport data. Their units are fixed by custom, whatever the file's `units` say. */
#include "lib/cell/reader.h"

#include "lib/cell/collisions.h"
#include "lib/io/text.h"

#include <math.h>

#define ANGSTROM 1e-10

static weft_status read_molecule(const weft_yaml *map, weft_molecule *molecule) {
  static const char *const keys[] = {"model",
                                     "geometry",
                                     "diameter",
                                     "well-depth",
                                     "dipole",
                                     "polarizability",
                                     "rotational-relaxation",
                                     "acentric-factor",
                                     "dispersion-coefficient",
                                     "quadrupole-polarizability",
                                     "note",
                                     NULL};
  static const char *const models[] = {"gas", NULL}, *const geometries[] = {"atom", "linear", "nonlinear", NULL};
  const weft_yaml *geometry = NULL;
  int choice = 0;
  double diameter = 0, debyes = 0, polarizability = 0;
  WEFT_TRY(weft_yaml_check_keys(map, keys));
  WEFT_TRY(weft_yaml_choice(weft_yaml_find(map, "model"), models, &choice));
  WEFT_TRY(weft_yaml_require(map, "geometry", &geometry));
  WEFT_TRY(weft_yaml_choice(geometry, geometries, &choice));
  WEFT_TRY(weft_yaml_required(map, "diameter", (weft_limits){0.1, 100, " angstrom"}, &diameter));
  WEFT_TRY(weft_yaml_required(map, "well-depth", (weft_limits){1, 10000, " K"}, &molecule->well_depth));
  WEFT_TRY(weft_yaml_optional(map, "dipole", (weft_limits){0, 100, " debye"}, &debyes));
  WEFT_TRY(weft_yaml_optional(map, "polarizability", (weft_limits){0, 1000, " cubic angstrom"}, &polarizability));
  WEFT_TRY(
      weft_yaml_optional(map, "rotational-relaxation", (weft_limits){0, 1e6, ""}, &molecule->rotational_relaxation));
  molecule->rotations = choice == 0 ? 0 : choice + 1;
  molecule->diameter = diameter * ANGSTROM;
  molecule->polarizability = polarizability / pow(diameter, 3);
  /* A debye squared over 4 pi eps0 is 1e-49 J m^3. */
  molecule->polarity =
      debyes * debyes * 1e-49 / (2 * WEFT_BOLTZMANN * molecule->well_depth * pow(molecule->diameter, 3));
  WEFT_YAML_CHECK(molecule->polarity <= WEFT_MAX_POLARITY, weft_yaml_find(map, "dipole"),
                  "the reduced dipole moment is %.3g, which is over the limit of %d", molecule->polarity,
                  WEFT_MAX_POLARITY);
  return WEFT_OK;
}

weft_status weft_read_transport(weft_mechanism *mechanism, const weft_yaml *node, weft_species *species) {
  if (mechanism->transport_problem) return WEFT_OK;
  const weft_yaml *map = weft_yaml_find(node, "transport");
  if (map && read_molecule(map, &species->molecule) == WEFT_OK) return WEFT_OK;
  if (map)
    weft_error_set("%s (in the transport data of `%.80s`)", weft_error_message(), species->name);
  else
    weft_yaml_error(node, "the species `%.80s` has no `transport` data, which a flame needs", species->name);
  return weft_text_keep(&mechanism->pool, weft_error_message(), &mechanism->transport_problem);
}
