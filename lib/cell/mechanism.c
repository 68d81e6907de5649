/* What the host asks of a mechanism: names, properties and mixtures. */
#include "lib/cell/mechanism.h"

#include "codelets/chemistry/thermo.h"
#include "lib/io/text.h"
#include "lib/runtime/error.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void weft_mechanism_destroy(weft_mechanism *mechanism) {
  if (mechanism) weft_pool_free(&mechanism->pool);
}

int weft_mechanism_species_count(const weft_mechanism *mechanism) { return mechanism->species_count; }
int weft_mechanism_reaction_count(const weft_mechanism *mechanism) { return mechanism->reaction_count; }
int weft_mechanism_element_count(const weft_mechanism *mechanism) { return mechanism->element_count; }

static bool within(int index, int count) { return index >= 0 && index < count; }

const char *weft_mechanism_species_name(const weft_mechanism *mechanism, int species) {
  return within(species, mechanism->species_count) ? mechanism->species[species].name : NULL;
}

const char *weft_mechanism_element_name(const weft_mechanism *mechanism, int element) {
  return within(element, mechanism->element_count) ? mechanism->element_names[element] : NULL;
}

double weft_mechanism_molar_mass(const weft_mechanism *mechanism, int species) {
  return within(species, mechanism->species_count) ? mechanism->species[species].molar_mass : (double)NAN;
}

double weft_mechanism_atoms(const weft_mechanism *mechanism, int species, int element) {
  const bool known = within(species, mechanism->species_count) && within(element, mechanism->element_count);
  return known ? mechanism->species[species].atoms[element] : (double)NAN;
}

double weft_term_value(weft_term_list list, int species) {
  for (int i = 0; i < list.count; i++)
    if (list.items[i].species == species) return list.items[i].value;
  return 0;
}

void weft_term_add(weft_term_list *list, int species, double value) {
  int i = 0;
  while (i < list->count && list->items[i].species != species) i++;
  if (i == list->count) list->items[list->count++] = (weft_term){0, species};
  list->items[i].value += value;
}

double weft_term_total(weft_term_list list) {
  double total = 0;
  for (int i = 0; i < list.count; i++) total += list.items[i].value;
  return total;
}

static int by_name(const void *left, const void *right) {
  const weft_species *a = *(const weft_species *const *)left, *b = *(const weft_species *const *)right;
  const int order = strcasecmp(a->name, b->name);
  return order ? order : strcmp(a->name, b->name);
}

weft_status weft_mechanism_sort_names(weft_mechanism *mechanism) {
  WEFT_NEW(&mechanism->pool, mechanism->by_name, mechanism->species_count);
  for (int k = 0; k < mechanism->species_count; k++) mechanism->by_name[k] = &mechanism->species[k];
  qsort((void *)mechanism->by_name, (size_t)mechanism->species_count, sizeof(weft_species *), by_name);
  return WEFT_OK;
}

int weft_mechanism_lookup(const weft_mechanism *mechanism, const char *name) {
  const weft_species **sorted = mechanism->by_name;
  int first = 0;
  for (int end = mechanism->species_count; first < end;) {
    const int middle = (first + end) / 2;
    if (strcasecmp(sorted[middle]->name, name) < 0)
      first = middle + 1;
    else
      end = middle;
  }
  int i = first;
  for (; i < mechanism->species_count && strcasecmp(sorted[i]->name, name) == 0; i++)
    if (strcmp(sorted[i]->name, name) == 0) return (int)(sorted[i] - mechanism->species);
  return i == first + 1 ? (int)(sorted[first] - mechanism->species) : -1;
}

weft_status weft_mechanism_find_species(const weft_mechanism *mechanism, const char *name, int *species) {
  WEFT_REQUIRE(mechanism);
  WEFT_REQUIRE(name);
  WEFT_REQUIRE(species);
  *species = weft_mechanism_lookup(mechanism, name);
  if (*species >= 0) return WEFT_OK;
  const char *names[WEFT_MAX_SPECIES];
  for (int k = 0; k < mechanism->species_count; k++) names[k] = mechanism->species[k].name;
  const char *nearest = weft_text_nearest(name, names, mechanism->species_count);
  WEFT_CHECK(nearest, WEFT_ERROR_ARGUMENT, "the phase has no species `%.80s`", name);
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "the phase has no species `%.80s`; did you mean `%s`?", name, nearest);
}

weft_gas_properties weft_mechanism_properties(const weft_mechanism *mechanism, double temperature, double pressure,
                                              const double *mass_fractions) {
  const gas_temperature t = temperature_of(weft_splat(temperature));
  double moles = 0, enthalpy = 0, capacity = 0;
  for (int k = 0; k < mechanism->species_count; k++) {
    if (mass_fractions[k] == 0) continue;
    const weft_species *species = &mechanism->species[k];
    const species_thermo thermo = thermo_of(species->ranges, species->range_count, true, t);
    const double own = mass_fractions[k] / species->molar_mass;
    moles += own;
    enthalpy += own * thermo.enthalpy[0];
    capacity += own * thermo.capacity[0];
  }
  const double rt = WEFT_GAS_CONSTANT * temperature;
  return (weft_gas_properties){.density = pressure / (rt * moles),
                               .enthalpy = rt * enthalpy,
                               .energy = rt * (enthalpy - moles),
                               .cp = WEFT_GAS_CONSTANT * capacity,
                               .molar_mass = 1 / moles};
}

static weft_status normalise(const weft_mechanism *mechanism, double *amounts) {
  double sum = 0;
  for (int k = 0; k < mechanism->species_count; k++) sum += amounts[k];
  WEFT_CHECK(sum > 0 && isfinite(sum), WEFT_ERROR_ARGUMENT, "the amounts of the species sum to %g", sum);
  for (int k = 0; k < mechanism->species_count; k++) amounts[k] /= sum;
  return WEFT_OK;
}

weft_status weft_mechanism_mass_fractions(const weft_mechanism *mechanism, const double *moles,
                                          double *mass_fractions) {
  WEFT_REQUIRE(mechanism);
  WEFT_REQUIRE(moles);
  WEFT_REQUIRE(mass_fractions);
  for (int k = 0; k < mechanism->species_count; k++) mass_fractions[k] = moles[k] * mechanism->species[k].molar_mass;
  return normalise(mechanism, mass_fractions);
}

/* Whether what follows an amount is more of its digits. A name may start with some too. */
static bool has_decimal_comma(const char *rest) {
  const char *end = *rest == ',' ? weft_number_read(rest + 1, &(double){0}) : NULL;
  return end && (!*end || *end == ';' || (*end == ',' && !isdigit((unsigned char)end[1])));
}

/* Reads "NAME:AMOUNT" and moves `text` past it. A name may hold commas, so it runs to the colon. */
static weft_status parse_amount(const weft_mechanism *mechanism, const char **text, bool alone, double *amounts) {
  char name[WEFT_MAX_NAME + 1] = "";
  const char *colon = *text + strcspn(*text, ":");
  size_t length = (size_t)(colon - *text);
  while (length > 0 && (*text)[length - 1] == ' ') length--;
  memcpy(name, *text, length < sizeof name ? length : sizeof name - 1);
  WEFT_CHECK(*colon || alone, WEFT_ERROR_ARGUMENT, "`%s` has no amount; write amounts like `O2:1, N2:3.76`", name);
  int species = 0;
  WEFT_TRY(weft_mechanism_find_species(mechanism, name, &species));
  WEFT_CHECK(amounts[species] == 0, WEFT_ERROR_ARGUMENT, "`%s` is given twice", name);
  amounts[species] = 1;
  *text = *colon ? weft_number_read(colon + 1 + strspn(colon + 1, " "), &amounts[species]) : colon;
  WEFT_CHECK(!*text || **text != ';', WEFT_ERROR_ARGUMENT,
             "a semicolon follows `%s`; write amounts like `O2:1, N2:3.76`", name);
  WEFT_CHECK(!*text || !has_decimal_comma(*text), WEFT_ERROR_ARGUMENT,
             "the amount of `%s` needs a decimal point, and no comma", name);
  WEFT_CHECK(*text && strchr(", ", **text) && amounts[species] >= 0, WEFT_ERROR_ARGUMENT,
             "the amount of `%s` must be a number that is not negative", name);
  return WEFT_OK;
}

weft_status weft_mechanism_parse_fractions(const weft_mechanism *mechanism, const char *text, double *fractions) {
  WEFT_REQUIRE(mechanism);
  WEFT_REQUIRE(text);
  WEFT_REQUIRE(fractions);
  memset(fractions, 0, (size_t)mechanism->species_count * sizeof *fractions);
  for (bool first = true; *(text += strspn(text, ", ")); first = false)
    WEFT_TRY(parse_amount(mechanism, &text, first, fractions));
  return normalise(mechanism, fractions);
}

/* The O2 that the amounts lack to burn to CO2, H2O and SO2. */
static double oxygen_demand(const weft_mechanism *mechanism, const double *moles) {
  static const struct {
    const char *symbol;
    double demand;
  } burning[] = {{"C", 1}, {"H", 0.25}, {"S", 1}, {"O", -0.5}};
  double demand = 0;
  for (int e = 0; e < mechanism->element_count; e++)
    for (size_t i = 0; i < sizeof burning / sizeof *burning; i++) {
      if (strcasecmp(mechanism->element_names[e], burning[i].symbol) != 0) continue;
      for (int k = 0; k < mechanism->species_count; k++)
        demand += burning[i].demand * moles[k] * mechanism->species[k].atoms[e];
    }
  return demand;
}

weft_status weft_mechanism_mix(const weft_mechanism *mechanism, const double *fuel, const double *oxidiser,
                               double equivalence_ratio, double *mass_fractions) {
  WEFT_REQUIRE(mechanism);
  WEFT_REQUIRE(fuel);
  WEFT_REQUIRE(oxidiser);
  WEFT_REQUIRE(mass_fractions);
  WEFT_CHECK(equivalence_ratio >= 0 && isfinite(equivalence_ratio), WEFT_ERROR_ARGUMENT,
             "the equivalence ratio is %g; it must not be negative", equivalence_ratio);
  const double demand = oxygen_demand(mechanism, fuel), supply = -oxygen_demand(mechanism, oxidiser);
  WEFT_CHECK(demand > 0, WEFT_ERROR_ARGUMENT, "the fuel needs no oxygen");
  WEFT_CHECK(supply > 0, WEFT_ERROR_ARGUMENT, "the oxidiser has no oxygen to spare");
  for (int k = 0; k < mechanism->species_count; k++)
    mass_fractions[k] = equivalence_ratio * fuel[k] / demand + oxidiser[k] / supply;
  return weft_mechanism_mass_fractions(mechanism, mass_fractions, mass_fractions);
}
