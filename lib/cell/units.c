/* Parses units such as "cm^3/mol/s", and converts values with them. */
#include "lib/cell/units.h"

#include "codelets/chemistry/plan.h"
#include "codelets/lanes/math.h"
#include "lib/io/text.h"

#include <math.h>
#include <string.h>

#define AVOGADRO 6.02214076e26 /* in a kmol */

enum { MASS, LENGTH, TIME, QUANTITY, TEMPERATURE, CURRENT, DIMENSIONS };

typedef struct {
  const char *name;
  double factor;
  double powers[DIMENSIONS];
} unit;

static const unit known[] = {{"1", 1, {0}},
                             {"g", 1e-3, {1}},
                             {"m", 1, {0, 1}},
                             {"micron", 1e-6, {0, 1}},
                             {"angstrom", 1e-10, {0, 1}},
                             {"Å", 1e-10, {0, 1}},
                             {"s", 1, {0, 0, 1}},
                             {"min", 60, {0, 0, 1}},
                             {"hr", 3600, {0, 0, 1}},
                             {"mol", 1e-3, {0, 0, 0, 1}},
                             {"gmol", 1e-3, {0, 0, 0, 1}},
                             {"mole", 1e-3, {0, 0, 0, 1}},
                             {"molec", 1 / AVOGADRO, {0, 0, 0, 1}},
                             {"K", 1, {[TEMPERATURE] = 1}},
                             {"A", 1, {[CURRENT] = 1}},
                             {"J", 1, {1, 2, -2}},
                             {"cal", 4.184, {1, 2, -2}},
                             {"erg", 1e-7, {1, 2, -2}},
                             {"eV", 1.602176634e-19, {1, 2, -2}},
                             {"N", 1, {1, 1, -2}},
                             {"dyn", 1e-5, {1, 1, -2}},
                             {"Pa", 1, {1, -1, -2}},
                             {"atm", WEFT_ATMOSPHERE, {1, -1, -2}},
                             {"bar", 1e5, {1, -1, -2}},
                             {"m³", 1, {0, 3}},
                             {"liter", 1e-3, {0, 3}},
                             {"L", 1e-3, {0, 3}},
                             {"l", 1e-3, {0, 3}},
                             {"cc", 1e-6, {0, 3}}};

static const char prefixes[] = "YZEPTGMkhdcmunpfazy";
static const double prefix_factors[] = {1e24, 1e21, 1e18, 1e15, 1e12,  1e9,   1e6,   1e3,   1e2,  1e-1,
                                        1e-2, 1e-3, 1e-6, 1e-9, 1e-12, 1e-15, 1e-18, 1e-21, 1e-24};

/* In the order of weft_quantity. */
static const unit quantities[] = {{"a temperature", 1, {[TEMPERATURE] = 1}},
                                  {"a pressure", 1, {1, -1, -2}},
                                  {"an energy per quantity", 1, {1, 2, -2, -1}},
                                  {"an energy per quantity and temperature", 1, {1, 2, -2, -1, -1}}};
static const unit energy = {"an energy", 1, {1, 2, -2}};

/* The C library's pow() may round differently from one machine to the next. */
static double power_of(double x, double power) {
  if (power != floor(power) || fabs(power) > 64) return weft_pow(weft_splat(x), weft_splat(power))[0];
  double product = 1;
  for (int i = 0; i < (int)fabs(power); i++) product *= x;
  return power < 0 ? 1 / product : product;
}

static const unit *find_unit(const char *name, size_t length) {
  for (size_t i = 0; i < sizeof known / sizeof *known; i++)
    if (strlen(known[i].name) == length && strncmp(known[i].name, name, length) == 0) return &known[i];
  return NULL;
}

static weft_status parse_units(const weft_yaml *node, const char *text, unit *result) {
  *result = (unit){text, 1, {0}};
  for (bool divides = *text == '/'; *(text += strspn(text, "*/ ")); divides = *text == '/') {
    const double sign = divides ? -1 : 1;
    const size_t length = strcspn(text, "*/^ ");
    const unit *base = find_unit(text, length);
    const char *prefix = base || length < 2 ? NULL : strchr(prefixes, *text);
    if (prefix) base = find_unit(text + 1, length - 1);
    WEFT_YAML_CHECK(base, node, "unknown unit `%.*s` in `%.80s`", (int)(length < 80 ? length : 80), text, node->text);
    double power = 1;
    text += length;
    if (*text == '^') text = weft_number_read(text + 1, &power);
    WEFT_YAML_CHECK(text, node, "no number follows `^` in `%.80s`", node->text);
    text += strspn(text, " ");
    result->factor *= power_of(base->factor * (prefix ? prefix_factors[prefix - prefixes] : 1), sign * power);
    for (int d = 0; d < DIMENSIONS; d++) result->powers[d] += sign * power * base->powers[d];
  }
  return WEFT_OK;
}

static bool alike(const unit *a, const unit *b) {
  for (int d = 0; d < DIMENSIONS; d++)
    if (!(fabs(a->powers[d] - b->powers[d]) < 1e-9)) return false;
  return true;
}

static weft_status check_kind(const weft_yaml *node, const unit *given, const unit *kind) {
  WEFT_YAML_CHECK(alike(given, kind), node, "`%s` is in `%.80s`, but must be %s", node->name, given->name, kind->name);
  return WEFT_OK;
}

static weft_status to_kelvin(const weft_yaml *node, const unit *given, double *factor) {
  *factor = given->factor;
  if (alike(given, &quantities[WEFT_TEMPERATURE])) return WEFT_OK;
  *factor = given->factor * (alike(given, &energy) ? AVOGADRO : 1) / WEFT_GAS_CONSTANT;
  const bool of_a_molecule = alike(given, &energy) && given->factor < 1e-12; /* eV, but not a `cal` that lacks `/mol` */
  return of_a_molecule ? WEFT_OK : check_kind(node, given, &quantities[WEFT_MOLAR_ENERGY]);
}

weft_status weft_units_enter(const weft_yaml *map, weft_units *units) {
  static const char *const keys[] = {"mass",    "length",   "time",   "quantity",          "temperature",
                                     "current", "pressure", "energy", "activation-energy", NULL};
  const unit kinds[] = {{"a mass", 1, {1}},           {"a length", 1, {0, 1}},
                        {"a time", 1, {0, 0, 1}},     {"a quantity", 1, {0, 0, 0, 1}},
                        quantities[WEFT_TEMPERATURE], {"a current", 1, {[CURRENT] = 1}},
                        quantities[WEFT_PRESSURE],    energy};
  double unused = 0; /* no value of an ideal gas counts a mass or a current */
  double *const factors[] = {&unused, &units->length, &units->time,     &units->quantity,
                             &unused, &unused,        &units->pressure, &units->energy};
  const weft_yaml *given = weft_yaml_find(map, "units");
  WEFT_TRY(weft_yaml_check_keys(given, keys));
  for (size_t i = 0; keys[i]; i++) {
    const weft_yaml *node = weft_yaml_find(given, keys[i]);
    if (!node) continue;
    const char *text = "";
    unit parsed;
    WEFT_TRY(weft_yaml_string(node, &text));
    WEFT_TRY(parse_units(node, text, &parsed));
    if (i == sizeof kinds / sizeof *kinds) return to_kelvin(node, &parsed, &units->activation);
    WEFT_TRY(check_kind(node, &parsed, &kinds[i]));
    WEFT_YAML_CHECK(i != TEMPERATURE || parsed.factor == 1, node, "the unit of temperature must be K");
    *factors[i] = parsed.factor;
  }
  return WEFT_OK;
}

/* Leaves the units' name NULL for a plain number. */
static weft_status split_value(const weft_yaml *node, double *number, unit *given) {
  const char *text = "";
  *given = (unit){0};
  WEFT_TRY(weft_yaml_string(node, &text));
  const char *rest = weft_number_read(text, number);
  return rest && *rest == ' ' ? parse_units(node, rest + 1, given) : weft_yaml_number(node, number);
}

static weft_status scale_value(const weft_yaml *node, double factor, double *value) {
  *value *= factor;
  WEFT_YAML_CHECK(isfinite(*value), node, "`%s` is too large in SI units", node->name);
  return WEFT_OK;
}

weft_status weft_units_read(const weft_units *units, const weft_yaml *node, weft_quantity quantity, double *value) {
  if (!node) return WEFT_OK;
  const double plain[] = {1, units->pressure, units->energy / units->quantity, units->energy / units->quantity};
  unit given;
  WEFT_TRY(split_value(node, value, &given));
  if (given.name) WEFT_TRY(check_kind(node, &given, &quantities[quantity]));
  return scale_value(node, given.name ? given.factor : plain[quantity], value);
}

weft_status weft_units_activation(const weft_units *units, const weft_yaml *node, double *kelvin) {
  if (!node) return WEFT_OK;
  double factor = units->activation != 0 ? units->activation : units->energy / units->quantity / WEFT_GAS_CONSTANT;
  unit given;
  WEFT_TRY(split_value(node, kelvin, &given));
  if (given.name) WEFT_TRY(to_kelvin(node, &given, &factor));
  return scale_value(node, factor, kelvin);
}

double weft_units_of_rate(const weft_units *units, double order) {
  return power_of(power_of(units->length, 3) / units->quantity, order - 1) / units->time;
}

weft_status weft_units_rate(const weft_units *units, const weft_yaml *node, double order, double *value) {
  if (!node) return WEFT_OK;
  const unit kind = {"", 1, {0, 3 * (order - 1), -1, 1 - order}};
  unit given;
  WEFT_TRY(split_value(node, value, &given));
  WEFT_YAML_CHECK(!given.name || alike(&given, &kind), node,
                  "`%s` is in `%.80s`, but this rate is of order %g, so it must be in units like m^%g/kmol^%g/s",
                  node->name, given.name, order, 3 * (order - 1), order - 1);
  return scale_value(node, given.name ? given.factor : weft_units_of_rate(units, order), value);
}
