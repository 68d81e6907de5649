/* Reads a reaction's rate law into the form that the kernels take. */
#include "lib/cell/reader.h"

#include "codelets/chemistry/rate_laws.h"

#include <math.h>

static double log_of(double x) { return x > 0 ? weft_log2(weft_splat(x))[0] : -1e5; /* gives a rate of zero */ }

/* {A, b, Ea} or [A, b, Ea]; a PLOG term also has the key P. */
static weft_status read_arrhenius(const weft_yaml *node, weft_units units, double order, bool with_pressure,
                                  weft_arrhenius *rate, double *sign) {
  static const char *const keys[] = {"P", "A", "b", "Ea", "units", NULL};
  const weft_yaml *values[3] = {NULL};
  const bool listed = node->kind == WEFT_YAML_LIST && node->count == 3;
  if (!listed) WEFT_TRY(weft_yaml_check_keys(node, with_pressure ? keys : keys + 1));
  for (int i = 0; i < 3; i++) {
    if (listed)
      values[i] = &node->items[i];
    else
      WEFT_TRY(weft_yaml_require(node, keys[1 + i], &values[i]));
  }
  double a = 0, kelvin = 0;
  WEFT_TRY(weft_units_enter(node, &units));
  WEFT_TRY(weft_units_rate(&units, values[0], order, &a));
  WEFT_TRY(weft_yaml_number(values[1], &rate->b));
  WEFT_TRY(weft_units_activation(&units, values[2], &kelvin));
  rate->log_a = log_of(fabs(a));
  rate->e = -kelvin * WEFT_LOG2E;
  *sign = a < 0 ? -1 : 1;
  return WEFT_OK;
}

static weft_status read_constant(const weft_yaml *reaction, const char *key, weft_units units, double order,
                                 weft_arrhenius *rate, double *sign) {
  const weft_yaml *node = NULL;
  bool negative = false;
  WEFT_TRY(weft_yaml_boolean(weft_yaml_find(reaction, "negative-A"), &negative));
  WEFT_TRY(weft_yaml_require(reaction, key, &node));
  WEFT_TRY(read_arrhenius(node, units, order, false, rate, sign));
  WEFT_YAML_CHECK(*sign > 0 || negative, node, "a negative `A` needs `negative-A: true`");
  return WEFT_OK;
}

/* The first three keys are required. Those in the bit set `temperatures` may carry a unit. */
static weft_status read_blend(const weft_yaml *node, const char *const *keys, unsigned temperatures,
                              const weft_units *units, double *values) {
  WEFT_TRY(weft_yaml_check_keys(node, keys));
  for (int i = 0; keys[i]; i++) {
    const weft_yaml *value = weft_yaml_find(node, keys[i]);
    if (i < 3) WEFT_TRY(weft_yaml_require(node, keys[i], &value));
    WEFT_TRY(temperatures >> i & 1 ? weft_units_read(units, value, WEFT_TEMPERATURE, &values[i])
                                   : weft_yaml_number(value, &values[i]));
  }
  return WEFT_OK;
}

/* weight exp(-T / scale) as s[0] 2^(s[1] T). It vanishes with the scale. */
static void put_decay(double *s, double weight, double scale) {
  const bool vanishes = fabs(scale) < 1e-200;
  s[0] = vanishes ? 0 : weight;
  s[1] = vanishes ? 0 : -WEFT_LOG2E / scale;
}

static weft_status read_falloff(const weft_yaml *node, weft_units units, double order, weft_general_reaction *r) {
  static const char *const troe_keys[] = {"A", "T3", "T1", "T2", NULL}, *const sri_keys[] = {"A", "B", "C",
                                                                                             "D", "E", NULL};
  double high_sign = 1, v[5] = {0};
  order += r->law == WEFT_LAW_FALLOFF;
  WEFT_TRY(read_constant(node, "low-P-rate-constant", units, order, &r->rate, &r->sign));
  WEFT_TRY(read_constant(node, "high-P-rate-constant", units, order - 1, &r->high, &high_sign));
  WEFT_YAML_CHECK(r->sign == high_sign, node, "the two limits of a falloff rate must have the same sign");
  const weft_yaml *troe_map = weft_yaml_find(node, "Troe"), *sri_map = weft_yaml_find(node, "SRI");
  WEFT_YAML_CHECK(!troe_map || !sri_map, sri_map, "a reaction cannot have both `Troe` and `SRI`");
  if (troe_map) {
    r->blend = WEFT_BLEND_TROE;
    WEFT_TRY(read_blend(troe_map, troe_keys, 0xe, &units, v));
    put_decay(r->shape, 1 - v[0], v[1]);
    put_decay(r->shape + 2, v[0], v[2]);
    r->shape[4] = v[3] != 0; /* by convention, T2 = 0 means no such term */
    r->shape[5] = -WEFT_LOG2E * v[3];
  } else if (sri_map) {
    r->blend = WEFT_BLEND_SRI;
    v[3] = 1;
    WEFT_TRY(read_blend(sri_map, sri_keys, 0x6, &units, v));
    WEFT_YAML_CHECK(v[2] >= 0 && v[3] >= 0, sri_map, "`C` and `D` must not be negative");
    r->shape[0] = v[0];
    r->shape[1] = -WEFT_LOG2E * v[1];
    put_decay(r->shape + 2, 1, v[2]);
    r->shape[4] = log_of(v[3]);
    r->shape[5] = v[4];
  }
  return WEFT_OK;
}

/* A logarithm is interpolated, so the sum at each pressure must be positive. */
static weft_status check_plog(const weft_yaml *node, const weft_plog_term *terms, int count) {
  static const double temperatures[] = {300, 500, 1000, 2000};
  for (int first = 0, end = 0; first < count; first = end) {
    while (end < count && terms[end].log_pressure == terms[first].log_pressure) end++;
    for (size_t t = 0; t < sizeof temperatures / sizeof *temperatures; t++) {
      const gas_temperature temperature = temperature_of(weft_splat(temperatures[t]));
      double sum = 0;
      for (int i = first; i < end; i++) sum += terms[i].sign * weft_exp2(arrhenius_log(terms[i].rate, temperature))[0];
      WEFT_YAML_CHECK(sum >= 0, node, "the rate at %g Pa is negative at %g K", exp2(terms[first].log_pressure),
                      temperatures[t]);
    }
  }
  return WEFT_OK;
}

static weft_status read_plog(weft_pool *pool, const weft_yaml *node, weft_units units, double order,
                             weft_reaction *reaction) {
  const weft_yaml *list = NULL;
  WEFT_TRY(weft_yaml_require(node, "rate-constants", &list));
  WEFT_TRY(weft_yaml_expect(list, WEFT_YAML_LIST));
  const int count = reaction->kernel.rows = list->count;
  WEFT_YAML_CHECK(count >= 1 && count <= WEFT_MAX_RATE_TERMS, list, "`rate-constants` must have 1 to %d items",
                  WEFT_MAX_RATE_TERMS);
  weft_plog_term *terms = NULL;
  WEFT_NEW(pool, terms, count);
  for (int i = 0; i < count; i++) {
    const weft_yaml *item = &list->items[i], *given = NULL;
    weft_plog_term term = {0};
    weft_units own = units;
    double pressure = 0;
    WEFT_TRY(read_arrhenius(item, units, order, true, &term.rate, &term.sign));
    WEFT_TRY(weft_yaml_require(item, "P", &given));
    WEFT_TRY(weft_units_enter(item, &own));
    WEFT_TRY(weft_units_read(&own, given, WEFT_PRESSURE, &pressure));
    WEFT_YAML_CHECK(pressure > 0, given, "`P` must be positive");
    term.log_pressure = log_of(pressure);
    int place = i;
    for (; place > 0 && terms[place - 1].log_pressure > term.log_pressure; place--) terms[place] = terms[place - 1];
    terms[place] = term;
  }
  reaction->numbers = (double *)terms;
  reaction->number_count = count * (int)(sizeof *terms / sizeof(double));
  return check_plog(list, terms, count);
}

static weft_status read_range(const weft_yaml *reaction, const char *key, const weft_units *units,
                              weft_quantity quantity, double range[2]) {
  const weft_yaml *node = NULL;
  WEFT_TRY(weft_yaml_require(reaction, key, &node));
  WEFT_YAML_CHECK(node->kind == WEFT_YAML_LIST && node->count == 2, node, "`%s` must be a list of two values", key);
  for (int i = 0; i < 2; i++) WEFT_TRY(weft_units_read(units, &node->items[i], quantity, &range[i]));
  WEFT_YAML_CHECK(range[0] > 0 && range[1] > range[0], node, "`%s` must be positive and rise", key);
  return WEFT_OK;
}

static weft_status read_chebyshev(weft_pool *pool, const weft_yaml *node, weft_units units, double order,
                                  weft_reaction *reaction) {
  weft_general_reaction *r = &reaction->kernel;
  const weft_yaml *data = NULL;
  double t[2] = {1, 2}, p[2] = {1, 2};
  WEFT_TRY(read_range(node, "temperature-range", &units, WEFT_TEMPERATURE, t));
  WEFT_TRY(read_range(node, "pressure-range", &units, WEFT_PRESSURE, p));
  r->shape[0] = 2 / (1 / t[1] - 1 / t[0]);
  r->shape[1] = -(1 / t[1] + 1 / t[0]) / (1 / t[1] - 1 / t[0]);
  r->shape[2] = 2 / (log_of(p[1]) - log_of(p[0]));
  r->shape[3] = -(log_of(p[1]) + log_of(p[0])) / (log_of(p[1]) - log_of(p[0]));
  WEFT_TRY(weft_yaml_require(node, "data", &data));
  WEFT_TRY(weft_yaml_expect(data, WEFT_YAML_LIST));
  r->rows = data->count;
  r->columns = data->count > 0 ? data->items->count : 0;
  WEFT_YAML_CHECK(r->columns > 0 && r->columns <= WEFT_MAX_RATE_TERMS / r->rows, data,
                  "`data` must be rows of numbers, at most %d in all", WEFT_MAX_RATE_TERMS);
  reaction->number_count = r->rows * r->columns;
  WEFT_NEW(pool, reaction->numbers, reaction->number_count);
  for (int i = 0; i < r->rows; i++)
    WEFT_TRY(weft_yaml_numbers(&data->items[i], r->columns, reaction->numbers + i * r->columns));
  for (int i = 0; i < reaction->number_count; i++) reaction->numbers[i] /= LOG10_OF_2;
  reaction->numbers[0] += log_of(weft_units_of_rate(&units, order));
  return WEFT_OK;
}

weft_status weft_read_rate(weft_pool *pool, const weft_yaml *node, weft_units units, weft_reaction *reaction) {
  weft_general_reaction *r = &reaction->kernel;
  const double order = weft_term_total(reaction->orders);
  r->sign = 1;
  if (r->law == WEFT_LAW_FALLOFF || r->law == WEFT_LAW_ACTIVATED) return read_falloff(node, units, order, r);
  if (r->law == WEFT_LAW_PLOG) return read_plog(pool, node, units, order, reaction);
  if (r->law == WEFT_LAW_CHEBYSHEV) return read_chebyshev(pool, node, units, order, reaction);
  return read_constant(node, "rate-constant", units, order + (r->law == WEFT_LAW_THREE_BODY), &r->rate, &r->sign);
}
