/* Reads case files: the files that they name, and their plain settings. */
#include "lib/io/case.h"

#include "lib/cell/transport.h"
#include "lib/runtime/error.h"

#include <stdio.h>
#include <string.h>

static const weft_limits pressures = {100, 1e9, " Pa"}, step_tolerances = {1e-8, 0.1, ""},
                         solve_tolerances = {1e-14, 1e-2, ""}, absolute_tolerances = {1e-30, 1e-4, ""},
                         waits = {0.001, 1e7, " s of the wall clock"};

static const double most_steps = 1e9, most_rows = 1e7, most_field_sets = 1e5, default_checkpoint_interval = 600;

weft_status weft_case_locate(const weft_yaml *node, weft_status status) {
  if (status != WEFT_OK) weft_yaml_error(node, "%s", weft_error_message());
  return status == WEFT_ERROR_ARGUMENT ? WEFT_ERROR_INPUT : status;
}

weft_status weft_case_check_items(const weft_yaml *node, weft_yaml_kind kind) {
  WEFT_TRY(weft_yaml_expect(node, kind));
  WEFT_YAML_CHECK(!node || node->count <= WEFT_CASE_MAX_ITEMS, node, "`%s` has %d items, over the limit of %d",
                  node->name, node->count, WEFT_CASE_MAX_ITEMS);
  return WEFT_OK;
}

static weft_status read_gas(weft_case_reader *reader, const weft_yaml *root) {
  static const char *const models[] = {"mixture-averaged", "unity-Lewis-number", NULL};
  weft_case *setup = &reader->setup;
  const weft_yaml *gas = NULL;
  int model = WEFT_MIXTURE_AVERAGED;
  WEFT_TRY(weft_yaml_choice(weft_yaml_find(root, "transport"), models, &model));
  setup->transport = (weft_transport_model)model;
  WEFT_TRY(weft_yaml_require(root, "gas", &gas));
  WEFT_TRY(weft_yaml_check_keys(
      gas, WEFT_KEYS("temperature", "pressure", "fuel", "oxidiser", "equivalence-ratio", "composition")));
  WEFT_TRY(weft_yaml_required(gas, "temperature", WEFT_TEMPERATURES, &setup->temperature));
  WEFT_TRY(weft_yaml_required(gas, "pressure", pressures, &setup->pressure));
  return weft_case_read_mixture(reader, gas, &setup->mass_fractions);
}

static weft_status read_time(weft_case *setup, const weft_yaml *root) {
  static const char *const methods[] = {"explicit", "implicit", NULL};
  const weft_yaml *time = NULL;
  int method = WEFT_EXPLICIT;
  WEFT_TRY(weft_yaml_require(root, "time", &time));
  WEFT_TRY(weft_yaml_check_keys(time, WEFT_KEYS("end", "longest-step", "method")));
  WEFT_TRY(weft_yaml_choice(weft_yaml_find(time, "method"), methods, &method));
  setup->time_method = (weft_time_method)method;
  WEFT_TRY(weft_yaml_required(time, "end", WEFT_DURATIONS, &setup->end_time));
  const weft_limits steps = {setup->end_time / most_steps, WEFT_DURATIONS.most, " s"};
  return weft_yaml_optional(time, "longest-step", steps, &setup->longest_step);
}

static weft_status read_interval_or_never(const weft_yaml *output, const char *key, weft_limits allowed,
                                          double *interval) {
  const weft_yaml *node = weft_yaml_find(output, key);
  if (!node || strcmp(node->text, "never") != 0) return weft_yaml_optional(output, key, allowed, interval);
  *interval = 0;
  return WEFT_OK;
}

static weft_status read_output(weft_case *setup, const weft_yaml *output) {
  const weft_limits rows = {setup->end_time / most_rows, WEFT_DURATIONS.most, " s"},
                    sets = {setup->end_time / most_field_sets, WEFT_DURATIONS.most, " s"};
  setup->history_interval = setup->end_time / 50;
  setup->field_interval = setup->end_time / 10;
  setup->checkpoint_interval = default_checkpoint_interval;
  WEFT_TRY(weft_yaml_check_keys(output, WEFT_KEYS("history-interval", "field-interval", "checkpoint-interval")));
  WEFT_TRY(weft_yaml_optional(output, "history-interval", rows, &setup->history_interval));
  WEFT_TRY(read_interval_or_never(output, "field-interval", sets, &setup->field_interval));
  return read_interval_or_never(output, "checkpoint-interval", waits, &setup->checkpoint_interval);
}

static weft_status read_tolerances(weft_case *setup, const weft_yaml *map) {
  WEFT_TRY(weft_yaml_check_keys(map, WEFT_KEYS("time", "space", "solver", "chemistry-relative", "chemistry-absolute")));
  WEFT_TRY(weft_yaml_optional(map, "time", step_tolerances, &setup->time_tolerance));
  WEFT_TRY(weft_yaml_optional(map, "space", step_tolerances, &setup->space_tolerance));
  WEFT_TRY(weft_yaml_optional(map, "solver", solve_tolerances, &setup->solver_tolerance));
  WEFT_TRY(weft_yaml_optional(map, "chemistry-relative", solve_tolerances, &setup->chemistry.relative_tolerance));
  return weft_yaml_optional(map, "chemistry-absolute", absolute_tolerances, &setup->chemistry.absolute_tolerance);
}

/* All but the files. */
static weft_status read_settings(weft_case_reader *reader, const weft_yaml *root) {
  weft_case *setup = &reader->setup;
  WEFT_TRY(weft_case_locate(weft_yaml_find(root, "mechanism"), weft_transport_check(setup->mechanism)));
  WEFT_TRY(read_gas(reader, root));
  WEFT_TRY(weft_case_read_domain(reader, root));
  WEFT_TRY(read_time(setup, root));
  WEFT_TRY(weft_case_read_places(reader, root));
  WEFT_TRY(read_output(setup, weft_yaml_find(root, "output")));
  return read_tolerances(setup, weft_yaml_find(root, "tolerances"));
}

static weft_status agree(weft_context *context, weft_status status) {
  return context ? weft_agree(context, status) : status;
}

/* A relative path starts from the case file's folder. */
static weft_status read_path(weft_case_reader *reader, const weft_yaml *node, const char **path) {
  const char *name = "", *slash = strrchr(node->file, '/');
  WEFT_TRY(weft_yaml_string(node, &name));
  const int folder = slash && *name != '/' ? (int)(slash + 1 - node->file) : 0;
  const size_t size = (size_t)folder + strlen(name) + 1;
  char *joined = NULL;
  WEFT_NEW(&reader->pool, joined, size);
  (void)snprintf(joined, size, "%.*s%s", folder, node->file, name);
  *path = joined;
  return WEFT_OK;
}

static weft_status read_files(weft_context *context, weft_case_reader *reader, const weft_yaml *root) {
  weft_case *setup = &reader->setup;
  const weft_yaml *node = NULL;
  const char *path = NULL, *phase = NULL;
  WEFT_TRY(weft_yaml_require(root, "mechanism", &node));
  WEFT_TRY(weft_yaml_string(weft_yaml_find(root, "phase"), &phase));
  WEFT_TRY(agree(context, read_path(reader, node, &path)));
  WEFT_TRY(weft_case_locate(node, weft_mechanism_read(context, path, phase, &setup->mechanism)));
  node = weft_yaml_find(weft_yaml_find(root, "mesh"), "file");
  if (!node) return WEFT_OK;
  WEFT_TRY(agree(context, read_path(reader, node, &setup->mesh_file)));
  return weft_case_locate(node, weft_case_create_mesh(context, setup, &reader->file_mesh));
}

static weft_status read_case(weft_context *context, const char *path, weft_pool *tree, weft_case_reader *reader) {
  const weft_yaml *root = NULL;
  WEFT_TRY(weft_yaml_read(context, path, tree, &root));
  WEFT_TRY(
      weft_yaml_check_keys(root, WEFT_KEYS("mechanism", "phase", "gas", "transport", "mesh", "boundaries",
                                           "hot-regions", "heat-sources", "probes", "time", "output", "tolerances")));
  WEFT_TRY(read_files(context, reader, root));
  return agree(context, read_settings(reader, root));
}

weft_status weft_case_read(weft_context *context, const char *path, weft_case **result) {
  WEFT_REQUIRE(path);
  WEFT_REQUIRE(result);
  weft_pool pool = {0}, tree = {0};
  weft_case_reader *reader = weft_pool_allocate(&pool, 1, sizeof *reader);
  if (reader) reader->pool = pool;
  weft_status status = agree(context, reader ? WEFT_OK : WEFT_ERROR_MEMORY);
  if (status == WEFT_OK && reader) status = read_case(context, path, &tree, reader);
  if (reader) weft_mesh_destroy(reader->file_mesh);
  weft_pool_free(&tree);
  if (status != WEFT_OK) weft_case_destroy((weft_case *)reader);
  *result = status == WEFT_OK ? (weft_case *)reader : NULL;
  return status;
}

void weft_case_destroy(weft_case *setup) {
  if (!setup) return;
  weft_mechanism_destroy(setup->mechanism);
  weft_pool_free(&((weft_case_reader *)setup)->pool);
}

weft_status weft_case_create_mesh(weft_context *context, const weft_case *setup, weft_mesh **mesh) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(setup);
  return setup->mesh_file ? weft_mesh_read_gmsh(context, setup->mesh_file, mesh)
                          : weft_mesh_create_box(context, &setup->box, mesh);
}
