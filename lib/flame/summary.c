/* What is read off a flame: its fields, and the few numbers that sum it up. */
#include "lib/flame/flame.h"

#include "lib/runtime/error.h"

#include <math.h>

static weft_status compute_fields(weft_flame *flame) {
  WEFT_TRY(weft_flame_settle(flame));
  WEFT_TRY(weft_reactor_temperature(flame->reactor, flame->state, flame->temperature));
  WEFT_TRY(weft_vector_copy(flame->state, flame->fields));
  return weft_vector_copy_columns(flame->temperature, 0, 1, flame->fields, 0);
}

weft_status weft_flame_fields(weft_flame *flame, weft_vector **fields, const char *const **names) {
  WEFT_REQUIRE(flame);
  if (fields) *fields = flame->fields;
  if (names) *names = flame->field_names;
  return compute_fields(flame);
}

weft_status weft_flame_measure(weft_flame *flame) {
  WEFT_REQUIRE(flame);
  flame->measured_time = weft_flame_time(flame);
  WEFT_TRY(compute_fields(flame));
  WEFT_TRY(weft_vector_min(flame->fields, flame->measures[WEFT_FIELD_MIN]));
  WEFT_TRY(weft_vector_max(flame->fields, flame->measures[WEFT_FIELD_MAX]));
  WEFT_TRY(weft_operator_apply(flame->diffusion.mass, flame->state, flame->fields));
  return weft_vector_sum(flame->fields, flame->measures[WEFT_STATE_INTEGRAL]);
}

static double box_volume(const weft_box *box) {
  double volume = 1;
  for (int d = 0; d < box->dimension; d++) volume *= box->upper[d] - box->lower[d];
  return volume;
}

weft_status weft_flame_get_summary(weft_flame *flame, weft_flame_summary *summary) {
  WEFT_REQUIRE(flame);
  WEFT_REQUIRE(summary);
  WEFT_CHECK(!isnan(flame->measured_time), WEFT_ERROR_ARGUMENT, "the flame has not been measured yet");
  for (int i = 0; i < WEFT_MEASURE_COUNT; i++)
    WEFT_TRY(weft_flame_explain(flame, weft_scalar_get(flame->measures[i], flame->measured[i])));
  const double volume = box_volume(&flame->setup->box), *least = flame->measured[WEFT_FIELD_MIN];
  double *means = flame->measured[WEFT_STATE_INTEGRAL];
  for (int column = 0; column < flame->block; column++) means[column] /= volume;

  *summary = (weft_flame_summary){.time = flame->measured_time};
  summary->max_temperature = flame->measured[WEFT_FIELD_MAX][0];
  summary->min_temperature = least[0];
  summary->mean_enthalpy = means[0];
  summary->mean_mass_fractions = means + 1;
  summary->min_mass_fraction = INFINITY;
  for (int k = 0; k < flame->block - 1; k++) {
    summary->min_mass_fraction = fmin(summary->min_mass_fraction, least[1 + k]);
    summary->burnt += volume * flame->progress_weights[k] * (means[1 + k] - flame->setup->mass_fractions[k]);
  }
  return WEFT_OK;
}
