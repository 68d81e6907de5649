/* Reads a species' thermodynamic model, and casts it in NASA's nine coefficients at the standard pressure. */
#include "lib/cell/reader.h"

#include "codelets/lanes/math.h"

#include <math.h>
#include <string.h>

static double logarithm(double x) { return weft_log(weft_splat(x))[0]; }

static weft_status read_polynomials(weft_pool *pool, const weft_yaml *node, const weft_units *units, int coefficients,
                                    weft_species *species) {
  static const char *const keys[] = {"model", "temperature-ranges", "data", "reference-pressure", "units", "note",
                                     NULL};
  const weft_yaml *bounds = NULL, *data = NULL;
  WEFT_TRY(weft_yaml_check_keys(node, keys));
  WEFT_TRY(weft_yaml_require(node, "temperature-ranges", &bounds));
  WEFT_TRY(weft_yaml_require(node, "data", &data));
  WEFT_TRY(weft_yaml_expect(bounds, WEFT_YAML_LIST));
  WEFT_TRY(weft_yaml_expect(data, WEFT_YAML_LIST));
  const int count = species->range_count = data->count;
  WEFT_YAML_CHECK(count >= 1 && count <= WEFT_MAX_RANGES, data, "`data` must have 1 to %d rows", WEFT_MAX_RANGES);
  WEFT_YAML_CHECK(bounds->count == count + 1, bounds, "%d rows of `data` need %d temperatures, not %d", count,
                  count + 1, bounds->count);
  WEFT_NEW(pool, species->ranges, count);
  double before = 0;
  for (int r = 0; r <= count; r++) {
    double bound = 0;
    WEFT_TRY(weft_units_read(units, &bounds->items[r], WEFT_TEMPERATURE, &bound));
    WEFT_YAML_CHECK(bound >= before, bounds, "the temperatures must rise, but %g follows %g", bound, before);
    before = bound;
    if (r == count) break;
    /* By convention a boundary belongs to the lower range of seven coefficients, but to the upper one of nine. */
    species->ranges[r].above = coefficients == 9 ? nextafter(bound, 0) : bound;
    WEFT_TRY(weft_yaml_numbers(&data->items[r], coefficients, species->ranges[r].a + 9 - coefficients));
  }
  return WEFT_OK;
}

static weft_status read_constant(weft_pool *pool, const weft_yaml *node, const weft_units *units,
                                 weft_species *species) {
  static const char *const keys[] = {"model", "T0",   "h0", "s0", "cp0", "T-min", "T-max", "reference-pressure",
                                     "units", "note", NULL};
  double t0 = 298.15, h0 = 0, s0 = 0, cp = 0;
  WEFT_TRY(weft_yaml_check_keys(node, keys));
  WEFT_TRY(weft_units_read(units, weft_yaml_find(node, "T0"), WEFT_TEMPERATURE, &t0));
  WEFT_TRY(weft_units_read(units, weft_yaml_find(node, "h0"), WEFT_MOLAR_ENERGY, &h0));
  WEFT_TRY(weft_units_read(units, weft_yaml_find(node, "s0"), WEFT_MOLAR_ENTROPY, &s0));
  WEFT_TRY(weft_units_read(units, weft_yaml_find(node, "cp0"), WEFT_MOLAR_ENTROPY, &cp));
  WEFT_YAML_CHECK(t0 > 0, node, "`T0` must be positive");
  species->range_count = 1;
  WEFT_NEW(pool, species->ranges, 1);
  species->ranges->a[2] = cp / WEFT_GAS_CONSTANT;
  species->ranges->a[7] = (h0 - cp * t0) / WEFT_GAS_CONSTANT;
  species->ranges->a[8] = (s0 - cp * logarithm(t0)) / WEFT_GAS_CONSTANT;
  return WEFT_OK;
}

weft_status weft_read_thermo(weft_pool *pool, const weft_yaml *node, weft_units units, weft_species *species) {
  const weft_yaml *model = NULL;
  WEFT_TRY(weft_yaml_require(node, "model", &model));
  WEFT_TRY(weft_units_enter(node, &units));
  if (strcmp(model->text, "NASA7") == 0)
    WEFT_TRY(read_polynomials(pool, node, &units, 7, species));
  else if (strcmp(model->text, "NASA9") == 0)
    WEFT_TRY(read_polynomials(pool, node, &units, 9, species));
  else if (strcmp(model->text, "constant-cp") == 0)
    WEFT_TRY(read_constant(pool, node, &units, species));
  else
    return WEFT_YAML_FAIL(model, "the model `%.80s` is not supported, only NASA7, NASA9 and constant-cp", model->text);
  double pressure = WEFT_ATMOSPHERE;
  WEFT_TRY(weft_units_read(&units, weft_yaml_find(node, "reference-pressure"), WEFT_PRESSURE, &pressure));
  WEFT_YAML_CHECK(pressure > 0, node, "`reference-pressure` must be positive");
  for (int r = 0; r < species->range_count; r++) species->ranges[r].a[8] += logarithm(pressure / WEFT_ATMOSPHERE);
  return WEFT_OK;
}
