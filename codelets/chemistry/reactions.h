/* A reaction's rate of progress, and its derivatives by the unknowns. */
#ifndef WEFT_CHEMISTRY_REACTIONS_H
#define WEFT_CHEMISTRY_REACTIONS_H

#include "codelets/chemistry/rate_laws.h"
#include "codelets/lanes/team.h"

/* What all reactions need to know of the gas. */
typedef struct {
  gas_temperature temperature;
  weft_simd density, volume; /* of a kilogram */
  weft_simd concentration;   /* of all species */
  weft_simd inverse_concentration, log_pressure;
  weft_simd trace; /* the concentration below which a power of it turns linear */
} gas_state;

/* a b, but negative if both are. So a reactant that a step leaves below zero is driven back; with the plain product,
 * A + A would drive it to minus infinity. */
WEFT_INLINE weft_simd restoring_product(weft_simd a, weft_simd b) {
  return weft_from_bits(weft_to_bits(a * b) | (weft_to_bits(a) & weft_to_bits(b) & ~(UINT64_MAX >> 1)));
}

/* Its derivative by a. */
WEFT_INLINE weft_simd restoring_slope(weft_simd a, weft_simd b) {
  return weft_from_bits(weft_to_bits(b) & ~(weft_to_bits(a) & ~(UINT64_MAX >> 1)));
}

WEFT_INLINE weft_simd species_slot(weft_team team, int array, int species) { return *weft_slot(team, array + species); }

/* The sum over the products less that over the reactants. */
WEFT_INLINE weft_simd change_of(weft_team team, int array, const int32_t *forward, const int32_t *reverse, int count) {
  weft_simd sum = species_slot(team, array, reverse[0]) - species_slot(team, array, forward[0]);
  WEFT_UNROLL
  for (int i = 1; i < count; i++) sum += species_slot(team, array, reverse[i]) - species_slot(team, array, forward[i]);
  return sum;
}

/* Turns the derivatives of a rate q by ln T, ln density and ln P, each with the others and all n_k fixed, into those of
 * q / density by T and N. The density goes as 1 / (T N) at constant pressure, the pressure as T N at constant volume.
 */
WEFT_INLINE void put_state_derivatives(weft_team team, const weft_plan *plan, const gas_state *gas, int output,
                                       weft_simd by_temperature, weft_simd by_density, weft_simd by_pressure,
                                       weft_simd by_moles) {
  const weft_simd shared = plan->constant_volume ? by_pressure : -by_density;
  *weft_slot(team, output + WEFT_BY_TEMPERATURE) = (by_temperature + shared) * (gas->volume * gas->temperature.inverse);
  *weft_slot(team, output + WEFT_BY_MOLES) = weft_fma(shared, gas->inverse_concentration, by_moles);
}

WEFT_INLINE weft_simd simple_progress(weft_team team, const weft_plan *plan, const gas_state *gas,
                                      const weft_simple_reaction *reaction, bool derivatives) {
  const weft_plan_slots *slots = &plan->slots;
  const int output = reaction->output + WEFT_BY_SPECIES;
  const weft_simd log = arrhenius_log(reaction->rate, gas->temperature), k = weft_exp2(log);
  const weft_simd a = species_slot(team, slots->concentration, reaction->forward[0]);
  const weft_simd b = species_slot(team, slots->concentration, reaction->forward[1]);
  weft_simd net = k * restoring_product(a, b);
  weft_simd by_density = net * (double)(reaction->forward_order - 1), by_temperature = weft_splat(0);
  if (derivatives) {
    *weft_slot(team, output) = k * restoring_slope(a, b);
    *weft_slot(team, output + 1) = k * restoring_slope(b, a);
  }
  if (reaction->reverse_order) {
    const weft_simd back = -weft_exp2(log + change_of(team, slots->potential, reaction->forward, reaction->reverse, 2));
    const weft_simd c = species_slot(team, slots->concentration, reaction->reverse[0]);
    const weft_simd d = species_slot(team, slots->concentration, reaction->reverse[1]);
    const weft_simd reverse = back * restoring_product(c, d);
    net += reverse;
    if (derivatives) {
      *weft_slot(team, output + 2) = back * restoring_slope(c, d);
      *weft_slot(team, output + 3) = back * restoring_slope(d, c);
      by_density = weft_scale_add(reaction->reverse_order - 1, reverse, by_density);
      by_temperature = reverse * change_of(team, slots->potential_slope, reaction->forward, reaction->reverse, 2);
    }
  }
  if (derivatives)
    put_state_derivatives(team, plan, gas, reaction->output,
                          weft_fma(net, arrhenius_slope(reaction->rate, gas->temperature), by_temperature), by_density,
                          weft_splat(0), weft_splat(0));
  return net * gas->volume;
}

/* The product of three concentrations. Unless `output` is negative, k times its derivatives go there. */
WEFT_INLINE weft_simd triple_product(weft_team team, int concentration, const int32_t *species, weft_simd k,
                                     int output) {
  const weft_simd a = species_slot(team, concentration, species[0]), b = species_slot(team, concentration, species[1]);
  const weft_simd c = species_slot(team, concentration, species[2]), ab = restoring_product(a, b);
  if (output >= 0) {
    *weft_slot(team, output) = k * restoring_slope(a, restoring_product(b, c));
    *weft_slot(team, output + 1) = k * restoring_slope(b, restoring_product(a, c));
    *weft_slot(team, output + 2) = k * restoring_slope(c, ab);
  }
  return restoring_product(ab, c);
}

/* The same for a product of powers; `order` becomes the sum of those in effect. A power is linear below a trace, so
 * that a fuel that runs out leaves a finite derivative, and a negative order a finite rate. */
WEFT_INLINE weft_simd power_product(weft_team team, int concentration, const weft_term *factors, int count,
                                    weft_simd trace, weft_simd k, int output, weft_simd *order) {
  weft_simd product = weft_splat(1);
  *order = weft_splat(0);
  for (int i = 0; i < count; i++) {
    const weft_simd c = species_slot(team, concentration, factors[i].species);
    const weft_simd ratio = weft_pow(weft_max(trace, c), weft_splat(factors[i].value - 1)), power = c * ratio;
    if (output >= 0) {
      const weft_simd own = weft_select(c > trace, weft_splat(factors[i].value), weft_splat(1));
      *order += own;
      for (int j = 0; j < i; j++) *weft_slot(team, output + j) *= restoring_slope(product, power);
      *weft_slot(team, output + i) = k * own * ratio * restoring_slope(power, product);
    }
    product = restoring_product(product, power);
  }
  return product;
}

/* A GPU fetches several terms before it waits for the first. A plan has room for the excess. */
WEFT_INLINE weft_simd weighted_sum(weft_team team, int array, const weft_term *terms, int count, weft_simd sum) {
  enum { AT_ONCE = WEFT_WIDTH == 1 ? 4 : 1 };
  for (int first = 0; first < count; first += AT_ONCE) {
    weft_term own[AT_ONCE];
    WEFT_UNROLL
    for (int i = 0; i < AT_ONCE; i++) own[i] = terms[first + i];
    WEFT_UNROLL
    for (int i = 0; i < AT_ONCE; i++)
      if (first + i < count) sum = weft_scale_add(own[i].value, species_slot(team, array, own[i].species), sum);
  }
  return sum;
}

WEFT_INLINE weft_simd general_change(weft_team team, int array, const weft_general_reaction *r,
                                     const weft_term *terms) {
  if (!r->powers) return change_of(team, array, r->forward, r->reverse, 3);
  const weft_term *changes = terms + r->collider_count + r->forward_count + r->reverse_count;
  return weighted_sum(team, array, changes, r->change_count, weft_splat(0));
}

WEFT_INLINE weft_simd general_progress(weft_team team, const weft_plan *plan, const gas_state *gas,
                                       const weft_general_reaction *r, bool derivatives) {
  const weft_plan_slots *slots = &plan->slots;
  const weft_term *terms = WEFT_PLAN_TABLE(weft_term, plan, terms) + r->first_term;
  const weft_simd third_body =
      weighted_sum(team, slots->concentration, terms, r->collider_count, r->default_efficiency * gas->concentration);
  const rate_coefficient k =
      coefficient_of(r, WEFT_PLAN_TABLE(double, plan, numbers), gas->temperature, gas->log_pressure, third_body);
  /* Each direction's rate, without the coefficient's factor. */
  weft_simd rates[2] = {weft_splat(0), weft_splat(0)};
  weft_simd orders[2] = {weft_splat(r->forward_order), weft_splat(r->reverse_order)};
  int output = r->output + WEFT_BY_SPECIES;
  WEFT_UNROLL
  for (int back = 0; back < 2; back++) {
    if (back && !r->reversible) break;
    const weft_simd e = back ? -weft_exp2(k.log + general_change(team, slots->potential, r, terms)) : weft_exp2(k.log);
    const int count = back ? r->reverse_count : r->forward_count, to = derivatives ? output : -1;
    const weft_term *factors = terms + r->collider_count + back * r->forward_count;
    rates[back] =
        e * (r->powers ? power_product(team, slots->concentration, factors, count, gas->trace, e * k.factor, to,
                                       &orders[back])
                       : triple_product(team, slots->concentration, back ? r->reverse : r->forward, e * k.factor, to));
    output += r->powers ? count : 3;
  }
  const weft_simd net = (rates[0] + rates[1]) * k.factor;
  if (derivatives) {
    const weft_simd by_third_body = (rates[0] + rates[1]) * k.by_third_body;
    for (int i = 0; i < r->collider_count; i++) *weft_slot(team, output + i) = terms[i].value * by_third_body;
    weft_simd by_temperature = net * k.by_temperature;
    if (r->reversible) by_temperature += rates[1] * k.factor * general_change(team, slots->potential_slope, r, terms);
    const weft_simd by_density = ((orders[0] - 1) * rates[0] + (orders[1] - 1) * rates[1]) * k.factor;
    put_state_derivatives(team, plan, gas, r->output, by_temperature, weft_fma(third_body, by_third_body, by_density),
                          net * k.by_pressure, r->default_efficiency * by_third_body);
  }
  return net * gas->volume;
}

/* The reactions from `first` up to `end`. */
WEFT_INLINE void put_progress(weft_team team, const weft_plan *plan, const gas_state *gas, int first, int end,
                              bool derivatives) {
  const weft_general_reaction *general = WEFT_PLAN_TABLE(weft_general_reaction, plan, general);
  const weft_simple_reaction *simple = WEFT_PLAN_TABLE(weft_simple_reaction, plan, simple);
  const int general_count = plan->general_count, progress = plan->slots.progress;
  /* The dearest reactions come first, so after one turn the lanes go in the opposite order. */
  int i = first + team.lane, hop = 2 * (team.size - team.lane) - 1;
  for (; i < end && i < general_count; i += hop, hop = team.size)
    *weft_slot(team, progress + i) = general_progress(team, plan, gas, &general[i], derivatives);
  if (i >= end) return;
  /* The next reaction is fetched ahead: the table outgrows a GPU's first cache. A plan has room for the excess. */
  for (weft_simple_reaction next = simple[i - general_count]; i < end; i += hop, hop = team.size) {
    const weft_simple_reaction reaction = team.size > 1 ? next : simple[i - general_count];
    if (team.size > 1) next = simple[i + hop - general_count];
    *weft_slot(team, progress + i) = simple_progress(team, plan, gas, &reaction, derivatives);
  }
}

#endif
