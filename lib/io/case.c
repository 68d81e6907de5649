/* Reads case files. */
#include "lib/io/yaml.h"
#include "lib/runtime/error.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <weft/case.h>
#include <weft/space.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { MAX_STEPS = 1000000000, MAX_CELLS = 1000000, MAX_HOT_SPOTS = 1000, DEFAULT_DEGREE = 4 };

/* The values that make sense for a quantity. Most of what falls outside is a slip of units. */
typedef struct {
  double least, most;
  const char *unit;
} range;

static const range temperatures = {100, 5000, " K"}, pressures = {100, 1e9, " Pa"}, lengths = {1e-9, 1e6, " m"},
                   durations = {1e-15, 1e6, " s"}, diffusivities = {1e-12, 1, " m^2/s"}, ratios = {0, 1000, ""},
                   tolerances = {1e-14, 1e-2, ""}, absolute_tolerances = {1e-30, 1e-4, ""};

/* A case and the memory that it points to. */
typedef struct {
  weft_case setup;
  weft_pool pool;
} owned_case;

static weft_status optional_number(const weft_yaml *map, const char *key, range allowed, double *value) {
  const weft_yaml *node = weft_yaml_find(map, key);
  WEFT_TRY(weft_yaml_number(node, value));
  WEFT_YAML_CHECK(!node || (*value >= allowed.least && *value <= allowed.most), node,
                  "`%s` is %s, but must be from %g to %g%s", key, node->text, allowed.least, allowed.most,
                  allowed.unit);
  return WEFT_OK;
}

static weft_status required_number(const weft_yaml *map, const char *key, range allowed, double *value) {
  const weft_yaml *node = NULL;
  WEFT_TRY(weft_yaml_require(map, key, &node));
  return optional_number(map, key, allowed, value);
}

static weft_status required_map(const weft_yaml *map, const char *key, const char *const *keys,
                                const weft_yaml **node) {
  WEFT_TRY(weft_yaml_require(map, key, node));
  return weft_yaml_check_keys(*node, keys);
}

/* Puts the node's place before the message of a call that failed. */
static weft_status located(const weft_yaml *node, weft_status status) {
  if (status != WEFT_OK) weft_yaml_error(node, "%s", weft_error_message());
  return status == WEFT_ERROR_ARGUMENT ? WEFT_ERROR_INPUT : status;
}

/* Amounts in moles, as a map or as text. */
static weft_status read_moles(owned_case *owner, const weft_yaml *node, double **moles) {
  const weft_mechanism *mechanism = owner->setup.mechanism;
  WEFT_NEW(&owner->pool, *moles, weft_mechanism_species_count(mechanism));
  if (node->kind == WEFT_YAML_SCALAR)
    return located(node, weft_mechanism_parse_fractions(mechanism, node->text, *moles));
  WEFT_TRY(weft_yaml_expect(node, WEFT_YAML_MAP));
  double sum = 0;
  for (const weft_yaml *item = node->items; item < node->items + node->count; item++) {
    int species = 0;
    WEFT_TRY(located(item, weft_mechanism_find_species(mechanism, item->key, &species)));
    WEFT_YAML_CHECK((*moles)[species] == 0, item, "`%s` is given twice", item->key);
    WEFT_TRY(optional_number(node, item->key, (range){0, 1e30, ""}, &(*moles)[species]));
    sum += (*moles)[species];
  }
  WEFT_YAML_CHECK(sum > 0, node, "`%s` holds no gas", node->name);
  for (int k = 0; k < weft_mechanism_species_count(mechanism); k++) (*moles)[k] /= sum;
  return WEFT_OK;
}

static weft_status read_fuel_mixture(owned_case *owner, const weft_yaml *gas) {
  const weft_yaml air = {.file = gas->file, .line = gas->line, .name = "oxidiser", .text = "O2:1, N2:3.76"};
  const weft_yaml *fuel_node = weft_yaml_find(gas, "fuel"), *oxidiser_node = weft_yaml_find(gas, "oxidiser");
  WEFT_YAML_CHECK(fuel_node, gas, "`gas` needs a `fuel` with an `equivalence-ratio`, or a `composition`");
  double *fuel = NULL, *oxidiser = NULL, ratio = 0;
  WEFT_TRY(read_moles(owner, fuel_node, &fuel));
  WEFT_TRY(read_moles(owner, oxidiser_node ? oxidiser_node : &air, &oxidiser));
  WEFT_TRY(required_number(gas, "equivalence-ratio", ratios, &ratio));
  weft_case *setup = &owner->setup;
  WEFT_NEW(&owner->pool, setup->mass_fractions, weft_mechanism_species_count(setup->mechanism));
  return located(fuel_node, weft_mechanism_mix(setup->mechanism, fuel, oxidiser, ratio, setup->mass_fractions));
}

static weft_status read_gas(owned_case *owner, const weft_yaml *root) {
  weft_case *setup = &owner->setup;
  const weft_yaml *gas = NULL;
  WEFT_TRY(required_map(root, "gas",
                        KEYS("temperature", "pressure", "fuel", "oxidiser", "equivalence-ratio", "composition"), &gas));
  WEFT_TRY(required_number(gas, "temperature", temperatures, &setup->temperature));
  WEFT_TRY(required_number(gas, "pressure", pressures, &setup->pressure));
  const weft_yaml *composition = weft_yaml_find(gas, "composition");
  if (!composition) return read_fuel_mixture(owner, gas);
  for (const char *const *key = KEYS("fuel", "oxidiser", "equivalence-ratio"); *key; key++)
    WEFT_YAML_CHECK(!weft_yaml_find(gas, *key), composition, "give either `composition` or `%s`, not both", *key);
  WEFT_TRY(read_moles(owner, composition, &setup->mass_fractions));
  return located(composition,
                 weft_mechanism_mass_fractions(setup->mechanism, setup->mass_fractions, setup->mass_fractions));
}

static weft_status read_transport(weft_case *setup, const weft_yaml *root) {
  const weft_yaml *transport = NULL;
  WEFT_TRY(required_map(root, "transport", KEYS("diffusivity"), &transport));
  return required_number(transport, "diffusivity", diffusivities, &setup->diffusivity);
}

static weft_status read_mesh(weft_case *setup, const weft_yaml *root) {
  const weft_yaml *mesh = NULL, *size = NULL, *cells = NULL;
  WEFT_TRY(required_map(root, "mesh", KEYS("size", "cells", "degree"), &mesh));
  WEFT_TRY(weft_yaml_require(mesh, "size", &size));
  WEFT_TRY(weft_yaml_require(mesh, "cells", &cells));
  weft_box *box = &setup->box;
  WEFT_YAML_CHECK(size->kind == WEFT_YAML_LIST && (size->count == 2 || size->count == 3), size,
                  "`size` must be a list of 2 or 3 lengths");
  box->dimension = size->count;
  WEFT_YAML_CHECK(cells->kind == WEFT_YAML_LIST && cells->count == size->count, cells,
                  "`cells` must be a list of %d counts, one for each length in `size`", size->count);
  WEFT_TRY(weft_yaml_numbers(size, box->dimension, box->upper));
  for (int d = 0; d < box->dimension; d++) {
    WEFT_YAML_CHECK(box->upper[d] >= lengths.least && box->upper[d] <= lengths.most, size,
                    "`size` holds %g, but a length must be from %g to %g m", box->upper[d], lengths.least,
                    lengths.most);
    WEFT_TRY(weft_yaml_integer(&cells->items[d], 1, MAX_CELLS, &box->cells[d]));
  }
  setup->degree = DEFAULT_DEGREE;
  return weft_yaml_integer(weft_yaml_find(mesh, "degree"), 1, WEFT_MAX_DEGREE, &setup->degree);
}

static weft_status read_hot_spot(const weft_case *setup, const weft_yaml *node, weft_hot_spot *spot) {
  const weft_yaml *centre = NULL;
  WEFT_TRY(weft_yaml_check_keys(node, KEYS("centre", "radius", "temperature")));
  WEFT_TRY(weft_yaml_require(node, "centre", &centre));
  WEFT_TRY(weft_yaml_numbers(centre, setup->box.dimension, spot->centre));
  WEFT_TRY(required_number(node, "radius", lengths, &spot->radius));
  WEFT_TRY(
      required_number(node, "temperature", (range){setup->temperature, temperatures.most, " K"}, &spot->temperature));
  for (int d = 0; d < setup->box.dimension; d++) {
    const double length = setup->box.upper[d], spacing = length / setup->box.cells[d] / setup->degree;
    WEFT_YAML_CHECK(spot->centre[d] >= 0 && spot->centre[d] <= length, centre,
                    "the centre has %c = %g, outside the box, which spans 0 to %g m", "xyz"[d], spot -> centre[d],
                    length);
    WEFT_YAML_CHECK(spot->radius >= spacing, weft_yaml_find(node, "radius"),
                    "a radius of %g m falls between the nodes, which are %g m apart; use more cells", spot->radius,
                    spacing);
  }
  return WEFT_OK;
}

static weft_status read_hot_spots(owned_case *owner, const weft_yaml *list) {
  if (!list) return WEFT_OK;
  weft_case *setup = &owner->setup;
  WEFT_TRY(weft_yaml_expect(list, WEFT_YAML_LIST));
  WEFT_YAML_CHECK(list->count <= MAX_HOT_SPOTS, list, "%d hot spots are over the limit of %d", list->count,
                  MAX_HOT_SPOTS);
  setup->hot_spot_count = list->count;
  WEFT_NEW(&owner->pool, setup->hot_spots, list->count);
  for (int i = 0; i < list->count; i++) WEFT_TRY(read_hot_spot(setup, &list->items[i], &setup->hot_spots[i]));
  return WEFT_OK;
}

static weft_status read_time(weft_case *setup, const weft_yaml *root) {
  const weft_yaml *time = NULL;
  double step = 0;
  WEFT_TRY(required_map(root, "time", KEYS("end", "step"), &time));
  WEFT_TRY(required_number(time, "end", durations, &setup->end_time));
  WEFT_TRY(required_number(time, "step", (range){setup->end_time / MAX_STEPS, setup->end_time, " s"}, &step));
  /* The margin keeps rounding from adding a step where the end is a multiple of it. */
  setup->steps = (int)ceil(setup->end_time / step * (1 - 1e-12));
  return WEFT_OK;
}

/* The nearest whole number of steps, of which there are at least one and at most all. */
static int steps_in(const weft_case *setup, double interval) {
  return (int)fmax(1, round(fmin(1, interval / setup->end_time) * setup->steps));
}

static weft_status read_output(weft_case *setup, const weft_yaml *output) {
  double history = setup->end_time / 50, fields = setup->end_time / 10;
  WEFT_TRY(weft_yaml_check_keys(output, KEYS("history-interval", "field-interval")));
  WEFT_TRY(optional_number(output, "history-interval", durations, &history));
  setup->history_steps = steps_in(setup, history);
  const weft_yaml *node = weft_yaml_find(output, "field-interval");
  if (node && strcmp(node->text, "never") == 0) return WEFT_OK;
  WEFT_TRY(optional_number(output, "field-interval", durations, &fields));
  setup->field_steps = steps_in(setup, fields);
  return WEFT_OK;
}

static weft_status read_tolerances(weft_case *setup, const weft_yaml *map) {
  WEFT_TRY(weft_yaml_check_keys(map, KEYS("chemistry-relative", "chemistry-absolute", "diffusion")));
  WEFT_TRY(optional_number(map, "chemistry-relative", tolerances, &setup->chemistry.relative_tolerance));
  WEFT_TRY(optional_number(map, "chemistry-absolute", absolute_tolerances, &setup->chemistry.absolute_tolerance));
  return optional_number(map, "diffusion", tolerances, &setup->diffusion_tolerance);
}

/* All but the mechanism. */
static weft_status read_settings(owned_case *owner, const weft_yaml *root) {
  weft_case *setup = &owner->setup;
  WEFT_TRY(read_gas(owner, root));
  WEFT_TRY(read_transport(setup, root));
  WEFT_TRY(read_mesh(setup, root));
  WEFT_TRY(read_hot_spots(owner, weft_yaml_find(root, "hot-spots")));
  WEFT_TRY(read_time(setup, root));
  WEFT_TRY(read_output(setup, weft_yaml_find(root, "output")));
  return read_tolerances(setup, weft_yaml_find(root, "tolerances"));
}

/* A relative path starts from the case file's folder. */
static weft_status read_mechanism(weft_context *context, const weft_yaml *root, weft_mechanism **mechanism) {
  const weft_yaml *node = NULL;
  const char *name = NULL, *phase = NULL, *slash = strrchr(root->file, '/');
  WEFT_TRY(weft_yaml_require(root, "mechanism", &node));
  WEFT_TRY(weft_yaml_string(node, &name));
  WEFT_TRY(weft_yaml_string(weft_yaml_find(root, "phase"), &phase));
  const int folder_length = slash && *name != '/' ? (int)(slash + 1 - root->file) : 0;
  char path[4096];
  WEFT_YAML_CHECK(snprintf(path, sizeof path, "%.*s%s", folder_length, root->file, name) < (int)sizeof path, node,
                  "the mechanism's path is too long");
  return located(node, weft_mechanism_read(context, path, phase, mechanism));
}

static weft_status agree(weft_context *context, weft_status status) {
  return context ? weft_agree(context, status) : status;
}

static weft_status read_case(weft_context *context, const char *path, weft_pool *tree, owned_case *owner) {
  const weft_yaml *root = NULL;
  WEFT_TRY(weft_yaml_read(context, path, tree, &root));
  WEFT_TRY(weft_yaml_check_keys(
      root, KEYS("mechanism", "phase", "gas", "transport", "hot-spots", "mesh", "time", "output", "tolerances")));
  WEFT_TRY(read_mechanism(context, root, &owner->setup.mechanism));
  return agree(context, read_settings(owner, root));
}

weft_status weft_case_read(weft_context *context, const char *path, weft_case **result) {
  WEFT_REQUIRE(path);
  WEFT_REQUIRE(result);
  weft_pool pool = {0}, tree = {0};
  owned_case *owner = weft_pool_allocate(&pool, 1, sizeof *owner);
  if (owner) owner->pool = pool;
  weft_status status = agree(context, owner ? WEFT_OK : WEFT_ERROR_MEMORY);
  if (status == WEFT_OK && owner) status = read_case(context, path, &tree, owner);
  weft_pool_free(&tree);
  if (status != WEFT_OK) weft_case_destroy((weft_case *)owner);
  *result = status == WEFT_OK ? (weft_case *)owner : NULL;
  return status;
}

void weft_case_destroy(weft_case *setup) {
  if (!setup) return;
  weft_mechanism_destroy(setup->mechanism);
  weft_pool_free(&((owned_case *)setup)->pool);
}
