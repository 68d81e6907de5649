/* Reads a reaction's kind, species, orders and third body. */
#include "lib/cell/reader.h"

#include "codelets/lanes/math.h"

#include <math.h>
#include <string.h>

/* The keys that each law takes, beside those of all reactions. */
static const char *const law_keys[][9] = {
    [WEFT_LAW_ARRHENIUS] = {"rate-constant", "negative-A"},
    [WEFT_LAW_THREE_BODY] = {"rate-constant", "negative-A", "efficiencies", "default-efficiency"},
    [WEFT_LAW_FALLOFF] = {"low-P-rate-constant", "high-P-rate-constant", "Troe", "SRI", "negative-A", "efficiencies",
                          "default-efficiency"},
    [WEFT_LAW_PLOG] = {"rate-constants", "negative-A", "efficiencies", "default-efficiency"},
    [WEFT_LAW_CHEBYSHEV] = {"temperature-range", "pressure-range", "data"}};

static weft_status check_keys(const weft_yaml *node, int law) {
  const char *keys[20] = {"equation",           "type",  "duplicate", "orders", "negative-orders",
                          "nonreactant-orders", "units", "id",        "note"};
  const weft_yaml *tsang = weft_yaml_find(node, "Tsang");
  WEFT_YAML_CHECK(!tsang, tsang, "`Tsang` falloff is not supported");
  memcpy(keys + 9, law_keys[law == WEFT_LAW_ACTIVATED ? WEFT_LAW_FALLOFF : law], sizeof *law_keys);
  return weft_yaml_check_keys(node, keys);
}

static weft_status read_law(const weft_yaml *node, const weft_equation *equation, int *law) {
  static const struct {
    const char *name;
    weft_law law;
  } types[] = {{"elementary", WEFT_LAW_ARRHENIUS},
               {"Arrhenius", WEFT_LAW_ARRHENIUS},
               {"three-body", WEFT_LAW_THREE_BODY},
               {"three-body-Arrhenius", WEFT_LAW_THREE_BODY},
               {"falloff", WEFT_LAW_FALLOFF},
               {"chemically-activated", WEFT_LAW_ACTIVATED},
               {"pressure-dependent-Arrhenius", WEFT_LAW_PLOG},
               {"Chebyshev", WEFT_LAW_CHEBYSHEV}};
  const weft_yaml *type = weft_yaml_find(node, "type");
  const bool third_body = equation->sides[0].third_body;
  const char *falloff = equation->sides[0].falloff;
  *law = third_body || weft_yaml_find(node, "efficiencies") ? WEFT_LAW_THREE_BODY : WEFT_LAW_ARRHENIUS;
  WEFT_YAML_CHECK(type || !falloff, node, "an equation with `(+ %.80s)` needs a `type`, such as `falloff`", falloff);
  if (!type) return WEFT_OK;
  size_t i = 0;
  while (i < sizeof types / sizeof *types && strcmp(types[i].name, type->text) != 0) i++;
  WEFT_YAML_CHECK(i < sizeof types / sizeof *types, type,
                  "the reaction type `%.80s` is not supported, only elementary, three-body, falloff, "
                  "chemically-activated, pressure-dependent-Arrhenius and Chebyshev",
                  type->text);
  if (strcmp(type->text, "Arrhenius") != 0) *law = (int)types[i].law;
  const bool falls_off = *law == WEFT_LAW_FALLOFF || *law == WEFT_LAW_ACTIVATED;
  const bool decorative = *law == WEFT_LAW_CHEBYSHEV && falloff && strcmp(falloff, "M") == 0; /* an old custom */
  WEFT_YAML_CHECK(falloff || !falls_off, type, "a reaction of type `%s` needs `(+ M)` on both sides", type->text);
  WEFT_YAML_CHECK((!falloff || falls_off || decorative) && (!third_body || *law == WEFT_LAW_THREE_BODY), type,
                  "a reaction of type `%s` takes no `%s%.80s%s`", type->text, falloff ? "(+ " : "+ ",
                  falloff ? falloff : "M", falloff ? ")" : "");
  return WEFT_OK;
}

static weft_status find_species(const weft_reader *reader, const weft_yaml *node, const char *name, int *species) {
  if (weft_mechanism_find_species(reader->mechanism, name, species) == WEFT_OK) return WEFT_OK;
  return WEFT_YAML_FAIL(node, "%s", weft_error_message());
}

static bool all_declared(const weft_reader *reader, const weft_yaml *node, const weft_equation *equation) {
  const weft_yaml *orders = weft_yaml_find(node, "orders");
  const char *collider = equation->sides[0].falloff;
  for (int s = 0; s < 2; s++)
    for (int i = 0; i < equation->sides[s].count; i++)
      if (weft_mechanism_lookup(reader->mechanism, equation->sides[s].names[i]) < 0) return false;
  for (int i = 0; orders && orders->kind == WEFT_YAML_MAP && i < orders->count; i++)
    if (weft_mechanism_lookup(reader->mechanism, orders->items[i].key) < 0) return false;
  return !collider || strcmp(collider, "M") == 0 || weft_mechanism_lookup(reader->mechanism, collider) >= 0;
}

static weft_status read_sides(weft_reader *reader, const weft_yaml *node, const weft_equation *equation,
                              weft_reaction *reaction) {
  const weft_mechanism *mechanism = reader->mechanism;
  double atoms[2][WEFT_MAX_ELEMENTS] = {{0}};
  for (int s = 0; s < 2; s++) {
    weft_term_list *list = s == 0 ? &reaction->reactants : &reaction->products;
    WEFT_NEW(&reader->mechanism->pool, list->items, equation->sides[s].count);
    for (int i = 0, k = 0; i < equation->sides[s].count; i++) {
      const double coefficient = equation->sides[s].coefficients[i];
      WEFT_TRY(find_species(reader, node, equation->sides[s].names[i], &k));
      weft_term_add(list, k, coefficient);
      for (int e = 0; e < mechanism->element_count; e++) atoms[s][e] += coefficient * mechanism->species[k].atoms[e];
    }
  }
  /* Lumped mechanisms round their coefficients. */
  for (int e = 0; e < mechanism->element_count; e++)
    WEFT_YAML_CHECK(fabs(atoms[0][e] - atoms[1][e]) <= 1e-4 * (fabs(atoms[0][e]) + fabs(atoms[1][e])), node,
                    "`%.200s` does not balance: it turns %g atoms of %s into %g", node->text, atoms[0][e],
                    mechanism->element_names[e], atoms[1][e]);
  return WEFT_OK;
}

static weft_status read_orders(weft_reader *reader, const weft_yaml *node, weft_reaction *reaction) {
  const weft_yaml *given = weft_yaml_find(node, "orders");
  bool negative = false, foreign = false;
  WEFT_TRY(weft_yaml_expect(given, WEFT_YAML_MAP));
  WEFT_TRY(weft_yaml_boolean(weft_yaml_find(node, "negative-orders"), &negative));
  WEFT_TRY(weft_yaml_boolean(weft_yaml_find(node, "nonreactant-orders"), &foreign));
  weft_term_list *orders = &reaction->orders;
  *orders = reaction->reactants;
  if (!given || given->count == 0) return WEFT_OK;
  WEFT_YAML_CHECK(!reaction->kernel.reversible, given, "a reversible reaction takes no `orders`");
  WEFT_YAML_CHECK(given->count <= WEFT_MAX_PARTICIPANTS, given, "more than %d orders", WEFT_MAX_PARTICIPANTS);
  WEFT_NEW(&reader->mechanism->pool, orders->items, orders->count + given->count);
  memcpy(orders->items, reaction->reactants.items, (size_t)orders->count * sizeof *orders->items);
  for (int i = 0, k = 0; i < given->count; i++) {
    const weft_yaml *item = &given->items[i];
    double order = 0;
    WEFT_TRY(find_species(reader, item, item->key, &k));
    WEFT_TRY(weft_yaml_number(item, &order));
    WEFT_YAML_CHECK(order >= 0 || negative, item, "the order of `%s` needs `negative-orders: true`", item->key);
    WEFT_YAML_CHECK(weft_term_value(reaction->reactants, k) != 0 || foreign, item,
                    "`%s` is no reactant: its order needs `nonreactant-orders: true`", item->key);
    weft_term_add(orders, k, -weft_term_value(*orders, k));
    weft_term_add(orders, k, order);
  }
  return WEFT_OK;
}

/* A collider that the phase lacks has no concentration, so it is left out, if the phase allows that. */
static weft_status add_collider(const weft_reader *reader, const weft_yaml *node, const char *name, double efficiency,
                                weft_reaction *reaction) {
  const int k = weft_mechanism_lookup(reader->mechanism, name);
  WEFT_YAML_CHECK(k >= 0 || reader->skip_third_bodies, node,
                  "the third body `%.80s` is not in the phase, which lacks `skip-undeclared-third-bodies: true`", name);
  const double excess = efficiency - reaction->kernel.default_efficiency;
  if (k >= 0 && excess != 0) reaction->colliders.items[reaction->colliders.count++] = (weft_term){excess, k};
  return WEFT_OK;
}

/* `only` is the one species that the equation names as its third body, or NULL for M. */
static weft_status read_colliders(weft_reader *reader, const weft_yaml *node, const char *only,
                                  weft_reaction *reaction) {
  const weft_yaml *map = weft_yaml_find(node, "efficiencies");
  double *usual = &reaction->kernel.default_efficiency;
  *usual = only ? 0 : 1;
  WEFT_TRY(weft_yaml_expect(map, WEFT_YAML_MAP));
  WEFT_TRY(weft_yaml_number(weft_yaml_find(node, "default-efficiency"), usual));
  const int count = map ? map->count : 0;
  WEFT_YAML_CHECK(!only || (*usual == 0 && (count == 0 || (count == 1 && weft_yaml_find(map, only)))), node,
                  "the third body is `%.80s`, so no other species can have an efficiency", only);
  WEFT_NEW(&reader->mechanism->pool, reaction->colliders.items, count + 1);
  if (only && count == 0) return add_collider(reader, node, only, 1, reaction);
  for (int i = 0; i < count; i++) {
    double efficiency = 0;
    WEFT_TRY(weft_yaml_number(&map->items[i], &efficiency));
    WEFT_TRY(add_collider(reader, &map->items[i], map->items[i].key, efficiency, reaction));
  }
  return WEFT_OK;
}

/* Takes the third body out of a three-body equation that names it on both sides, in place of M. */
static weft_status take_collider(const weft_yaml *node, weft_equation *equation, const char **collider) {
  const weft_yaml *map = weft_yaml_find(node, "efficiencies");
  int found = 0, places[2] = {0, 0};
  for (int i = 0; i < equation->sides[0].count; i++)
    for (int j = 0; j < equation->sides[1].count; j++) {
      const char *name = equation->sides[0].names[i];
      if (strcmp(name, equation->sides[1].names[j]) != 0 || (map && map->count > 0 && !weft_yaml_find(map, name)))
        continue;
      if (equation->sides[0].coefficients[i] < 1 || equation->sides[1].coefficients[j] < 1) continue;
      found += !*collider || strcmp(*collider, name) != 0;
      *collider = name;
      places[0] = i;
      places[1] = j;
    }
  WEFT_YAML_CHECK(found == 1, node,
                  "a three-body reaction needs `+ M`, or one species on both sides as its third body");
  for (int s = 0; s < 2; s++) equation->sides[s].coefficients[places[s]] -= 1;
  return WEFT_OK;
}

/* The format takes a species for a third body if it alone is on both sides, among three whole molecules on either.
 * Under mass action that changes nothing, but an order of that species then comes on top of the third body's. */
static bool implies_collider(const weft_reaction *reaction) {
  const weft_term_list sides[] = {reaction->reactants, reaction->products};
  double shared = 0;
  for (int s = 0; s < 2; s++)
    for (int i = 0; i < sides[s].count; i++) {
      const weft_term term = sides[s].items[i];
      if (term.value != floor(term.value)) return false;
      if (s == 0) shared += fmin(term.value, weft_term_value(sides[1], term.species));
    }
  return shared == 1 && (weft_term_total(sides[0]) == 3 || weft_term_total(sides[1]) == 3);
}

static weft_status add_implied_orders(const weft_reader *reader, const weft_yaml *node, weft_reaction *reaction) {
  const weft_yaml *orders = weft_yaml_find(node, "orders"), *type = weft_yaml_find(node, "type");
  if (!orders || (type && strcmp(type->text, "elementary") == 0) || !implies_collider(reaction)) return WEFT_OK;
  for (int i = 0; i < orders->count; i++) {
    const weft_yaml *item = &orders->items[i];
    const int k = weft_mechanism_lookup(reader->mechanism, item->key);
    const double coefficient = weft_term_value(reaction->reactants, k);
    if (coefficient == 0 || weft_term_value(reaction->products, k) == 0) continue;
    bool foreign = false;
    WEFT_TRY(weft_yaml_boolean(weft_yaml_find(node, "nonreactant-orders"), &foreign));
    WEFT_YAML_CHECK(coefficient > 1 || foreign, item,
                    "`%s` counts as this reaction's third body; to give it this order, add `type: elementary`",
                    item->key);
    weft_term_add(&reaction->orders, k, 1);
  }
  return WEFT_OK;
}

/* A PLOG rate's collider stays among its species, and its efficiency scales the rate. */
static weft_status scale_by_collider(weft_reader *reader, const weft_yaml *node, weft_equation *equation,
                                     weft_reaction *reaction) {
  const char *only = NULL;
  WEFT_TRY(take_collider(node, equation, &only));
  WEFT_TRY(read_colliders(reader, node, only, reaction));
  const double efficiency = weft_term_total(reaction->colliders);
  WEFT_YAML_CHECK(efficiency > 0, node, "the efficiency of `%.80s` must be positive", only);
  reaction->colliders.count = 0;
  for (int i = 0; i < reaction->kernel.rows; i++)
    ((weft_plog_term *)reaction->numbers)[i].rate.log_a += weft_log2(weft_splat(efficiency))[0];
  return WEFT_OK;
}

weft_status weft_read_reaction(weft_reader *reader, const weft_yaml *node, weft_units units, bool declared_only) {
  static const char *const first_key[] = {"equation", NULL};
  weft_mechanism *mechanism = reader->mechanism;
  const weft_yaml *text = weft_yaml_find(node, "equation");
  weft_equation equation;
  if (!text) WEFT_TRY(weft_yaml_check_keys(node, first_key));
  WEFT_TRY(weft_yaml_require(node, "equation", &text));
  WEFT_TRY(weft_parse_equation(&reader->pool, text, &equation));
  if (declared_only && !all_declared(reader, node, &equation)) return WEFT_OK;
  weft_reaction_origin *origin = &reader->origins[mechanism->reaction_count];
  weft_reaction *reaction = &mechanism->reactions[mechanism->reaction_count++];
  origin->node = text;
  reaction->kernel.reversible = equation.reversible;
  WEFT_TRY(read_law(node, &equation, &reaction->kernel.law));
  const int law = reaction->kernel.law;
  WEFT_TRY(check_keys(node, law));
  WEFT_TRY(weft_yaml_boolean(weft_yaml_find(node, "duplicate"), &origin->duplicate));
  const char *only =
      equation.sides[0].falloff && strcmp(equation.sides[0].falloff, "M") != 0 ? equation.sides[0].falloff : NULL;
  if (law == WEFT_LAW_THREE_BODY && !equation.sides[0].third_body) WEFT_TRY(take_collider(node, &equation, &only));
  WEFT_TRY(read_sides(reader, text, &equation, reaction));
  WEFT_TRY(read_orders(reader, node, reaction));
  if (law == WEFT_LAW_THREE_BODY || law == WEFT_LAW_FALLOFF || law == WEFT_LAW_ACTIVATED)
    WEFT_TRY(read_colliders(reader, node, only, reaction));
  else
    WEFT_TRY(add_implied_orders(reader, node, reaction));
  WEFT_TRY(weft_units_enter(node, &units));
  WEFT_TRY(weft_read_rate(&mechanism->pool, node, units, reaction));
  const bool scaled =
      law == WEFT_LAW_PLOG && (weft_yaml_find(node, "efficiencies") || weft_yaml_find(node, "default-efficiency"));
  return scaled ? scale_by_collider(reader, node, &equation, reaction) : WEFT_OK;
}
