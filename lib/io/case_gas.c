/* Reads a gas of a case: the fresh one, or an inflow's. */
#include "lib/io/case.h"

static const weft_limits ratios = {0, 1000, ""};

/* Amounts in moles, as a map or as text. */
static weft_status read_moles(weft_case_reader *reader, const weft_yaml *node, double **moles) {
  const weft_mechanism *mechanism = reader->setup.mechanism;
  WEFT_NEW(&reader->pool, *moles, weft_mechanism_species_count(mechanism));
  if (node->kind == WEFT_YAML_SCALAR)
    return weft_case_locate(node, weft_mechanism_parse_fractions(mechanism, node->text, *moles));
  WEFT_TRY(weft_yaml_expect(node, WEFT_YAML_MAP));
  double sum = 0;
  for (const weft_yaml *item = node->items; item < node->items + node->count; item++) {
    int species = 0;
    WEFT_TRY(weft_case_locate(item, weft_mechanism_find_species(mechanism, item->key, &species)));
    WEFT_YAML_CHECK((*moles)[species] == 0, item, "`%s` is given twice", item->key);
    WEFT_TRY(weft_yaml_optional(node, item->key, (weft_limits){0, 1e30, ""}, &(*moles)[species]));
    sum += (*moles)[species];
  }
  WEFT_YAML_CHECK(sum > 0, node, "`%s` holds no gas", node->name);
  for (int k = 0; k < weft_mechanism_species_count(mechanism); k++) (*moles)[k] /= sum;
  return WEFT_OK;
}

static weft_status read_fuel_mixture(weft_case_reader *reader, const weft_yaml *gas, double **mass_fractions) {
  const weft_yaml air = {.file = gas->file, .line = gas->line, .name = "oxidiser", .text = "O2:1, N2:3.76"};
  const weft_yaml *fuel_node = weft_yaml_find(gas, "fuel"), *oxidiser_node = weft_yaml_find(gas, "oxidiser");
  WEFT_YAML_CHECK(fuel_node, gas, "`%s` needs a `fuel` with an `equivalence-ratio`, or a `composition`", gas->name);
  double *fuel = NULL, *oxidiser = NULL, ratio = 0;
  WEFT_TRY(read_moles(reader, fuel_node, &fuel));
  WEFT_TRY(read_moles(reader, oxidiser_node ? oxidiser_node : &air, &oxidiser));
  WEFT_TRY(weft_yaml_required(gas, "equivalence-ratio", ratios, &ratio));
  const weft_mechanism *mechanism = reader->setup.mechanism;
  WEFT_NEW(&reader->pool, *mass_fractions, weft_mechanism_species_count(mechanism));
  return weft_case_locate(fuel_node, weft_mechanism_mix(mechanism, fuel, oxidiser, ratio, *mass_fractions));
}

weft_status weft_case_read_mixture(weft_case_reader *reader, const weft_yaml *gas, double **mass_fractions) {
  const weft_yaml *composition = weft_yaml_find(gas, "composition");
  const char *fuel_key = NULL;
  for (const char *const *key = WEFT_KEYS("fuel", "oxidiser", "equivalence-ratio"); *key && !fuel_key; key++)
    if (weft_yaml_find(gas, *key)) fuel_key = *key;
  if (!composition && !fuel_key && *mass_fractions) return WEFT_OK;
  if (!composition) return read_fuel_mixture(reader, gas, mass_fractions);
  WEFT_YAML_CHECK(!fuel_key, composition, "give either `composition` or `%s`, not both", fuel_key);
  WEFT_TRY(read_moles(reader, composition, mass_fractions));
  return weft_case_locate(composition,
                          weft_mechanism_mass_fractions(reader->setup.mechanism, *mass_fractions, *mass_fractions));
}
