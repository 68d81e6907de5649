/* A flame in a checkpoint: its state, and the settings of its case that a restart must keep. doc/checkpoints.md lists
 * the items. They are physical quantities, never the library's own tables, so that a later version can compare them. */
#include "lib/flame/flame.h"

#include "lib/cell/mechanism.h"
#include "lib/io/checkpoint.h"
#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const field_names[] = {"state", "trend", "reaction"};
_Static_assert(sizeof field_names / sizeof *field_names == WEFT_KEPT_COUNT, "each kept vector needs a name");

static const struct {
  const char *name;
  size_t offset;
  bool optional; /* it is left out while it is zero */
} clock_items[] = {{"time", offsetof(weft_flame_clock, time)},
                   {"last_step", offsetof(weft_flame_clock, last_step)},
                   {"next_step", offsetof(weft_flame_clock, next_step)},
                   {"steps", offsetof(weft_flame_clock, steps)},
                   {"rejected_steps", offsetof(weft_flame_clock, rejected_steps)},
                   {"adaptations", offsetof(weft_flame_clock, adaptations)},
                   {"stages", offsetof(weft_flame_clock, stages)},
                   {"unchecked_change", offsetof(weft_flame_clock, unchecked_change)},
                   {"oscillation", offsetof(weft_flame_clock, oscillation)},
                   {"caution", offsetof(weft_flame_clock, caution)},
                   {"last_look", offsetof(weft_flame_clock, last_look), true},
                   {"mesh_wait", offsetof(weft_flame_clock, mesh_wait), true}};
enum { CLOCK_ITEMS = sizeof clock_items / sizeof *clock_items };
_Static_assert(CLOCK_ITEMS * sizeof(double) == sizeof(weft_flame_clock), "each number of the clock needs a name");

static double *clock_item(weft_flame *flame, int index) {
  return (double *)((char *)&flame->clock + clock_items[index].offset);
}

static int columns_of(const weft_flame *flame) { return WEFT_SPECIES + flame->gas.species; }

/* Settings that differ by less than this, relative to themselves, differ by rounding. */
static const double rounding = 1e-9;

/* One setting, as names and numbers. */
typedef struct {
  FILE *names, *numbers;
} description;

static void add(description *to, int count, const double *values) {
  fwrite(values, sizeof *values, (size_t)count, to->numbers);
}

#define ADD(to, ...) add(to, sizeof((double[]){__VA_ARGS__}) / sizeof(double), (double[]){__VA_ARGS__})

typedef struct {
  weft_layout *layout;
  weft_vector *states, *rates;
  weft_reactor *reactor;
} sample_gas;

/* Of a gas with equal masses of all species, at two temperatures. They stand for all the reactions. */
static weft_status add_rates(const weft_flame *flame, sample_gas *gas, description *to) {
  const int species = flame->gas.species;
  const weft_layout_part part = {.first = (weft_global)2 * weft_rank(flame->context), .owned_count = 2};
  const weft_reactor_options options = {.form = WEFT_STATE_TEMPERATURE_PRESSURE};
  WEFT_TRY(weft_layout_create(flame->context, 1, &part, &gas->layout));
  WEFT_TRY(weft_vector_create(gas->layout, species + 2, &gas->states));
  WEFT_TRY(weft_vector_create(gas->layout, species + 3, &gas->rates));
  WEFT_TRY(weft_reactor_create(gas->layout, flame->setup->mechanism, &options, &gas->reactor));
  double *values = NULL;
  WEFT_TRY(weft_vector_acquire(gas->states, 0, WEFT_WRITE, &values, NULL));
  for (int i = 0; i < 2; i++) {
    *values++ = i == 0 ? 900 : 2500;
    *values++ = WEFT_ATMOSPHERE;
    for (int k = 0; k < species; k++) *values++ = 1.0 / species;
  }
  weft_vector_release(gas->states, 0);
  WEFT_TRY(weft_reactor_rates(gas->reactor, gas->states, gas->rates));
  WEFT_TRY(weft_vector_acquire(gas->rates, 0, WEFT_READ, &values, NULL));
  add(to, 2 * (species + 3), values);
  weft_vector_release(gas->rates, 0);
  return WEFT_OK;
}

static weft_status describe_mechanism(const weft_flame *flame, description *to) {
  const weft_species *species = flame->setup->mechanism->species;
  for (int k = 0; k < flame->gas.species; k++) {
    const weft_molecule *m = &species[k].molecule;
    (void)fprintf(to->names, "%s\n", species[k].name);
    ADD(to, species[k].molar_mass, m->diameter, m->well_depth, m->polarity, m->polarizability, m->rotational_relaxation,
        m->rotations);
  }
  sample_gas gas = {0};
  const weft_status status = add_rates(flame, &gas, to);
  weft_reactor_destroy(gas.reactor);
  weft_vector_destroy(gas.rates);
  weft_vector_destroy(gas.states);
  weft_layout_destroy(gas.layout);
  return status;
}

static weft_status describe_gas(const weft_flame *flame, description *to) {
  ADD(to, flame->setup->temperature, flame->setup->pressure);
  add(to, flame->gas.species, flame->setup->mass_fractions);
  return WEFT_OK;
}

static weft_status describe_transport(const weft_flame *flame, description *to) {
  (void)fputs(flame->gas.unity_lewis ? "unity-Lewis-number\n" : "mixture-averaged\n", to->names);
  return WEFT_OK;
}

static weft_status describe_degree(const weft_flame *flame, description *to) {
  ADD(to, flame->setup->degree);
  return WEFT_OK;
}

static weft_status describe_boundaries(const weft_flame *flame, description *to) {
  static const char *const kinds[] = {"wall", "isothermal-wall", "symmetry", "inflow", "outflow"};
  const weft_case *setup = flame->setup;
  ADD(to, setup->box.periodic[0], setup->box.periodic[1], setup->box.periodic[2]);
  for (int i = 0; i < setup->boundary_count; i++) {
    const weft_case_boundary *boundary = &setup->boundaries[i];
    (void)fprintf(to->names, "%s: %s\n", boundary->name, kinds[boundary->kind]);
    if (boundary->kind == WEFT_ISOTHERMAL_WALL) ADD(to, boundary->temperature);
    if (boundary->kind != WEFT_INFLOW) continue;
    ADD(to, boundary->temperature, boundary->speed);
    add(to, flame->gas.species, boundary->mass_fractions);
  }
  return WEFT_OK;
}

static void add_zone(description *to, const weft_zone *zone) {
  for (int d = 0; d < 3; d++) ADD(to, zone->endless[d] ? (double)NAN : zone->centre[d]);
  ADD(to, zone->radius, zone->edge);
}

static weft_status describe_hot_regions(const weft_flame *flame, description *to) {
  for (int i = 0; i < flame->setup->hot_region_count; i++) {
    const weft_hot_region *region = &flame->setup->hot_regions[i];
    add_zone(to, &region->zone);
    ADD(to, region->burnt ? 0 : region->temperature);
  }
  return WEFT_OK;
}

static weft_status describe_heat_sources(const weft_flame *flame, description *to) {
  for (int i = 0; i < flame->setup->heat_source_count; i++) {
    const weft_heat_source *source = &flame->setup->heat_sources[i];
    add_zone(to, &source->zone);
    ADD(to, source->power, source->start, source->end);
  }
  return WEFT_OK;
}

typedef struct {
  const char *name, *key; /* in the checkpoint, and in a case file */
  weft_status (*describe)(const weft_flame *flame, description *to);
} setting;

static const setting settings[] = {
    {"mechanism", "mechanism", describe_mechanism},         {"gas", "gas", describe_gas},
    {"transport", "transport", describe_transport},         {"degree", "mesh.degree", describe_degree},
    {"boundaries", "boundaries", describe_boundaries},      {"hot_regions", "hot-regions", describe_hot_regions},
    {"heat_sources", "heat-sources", describe_heat_sources}};

/* Puts a setting in the checkpoint, or compares it with what is there. */
typedef weft_status setting_use(weft_checkpoint *checkpoint, const setting *which, const char *names, int count,
                                const double *numbers);

static weft_status use_setting(const weft_flame *flame, weft_checkpoint *checkpoint, const setting *which,
                               setting_use *use) {
  char *names = NULL, *numbers = NULL;
  size_t name_bytes = 0, number_bytes = 0;
  description to = {open_memstream(&names, &name_bytes), open_memstream(&numbers, &number_bytes)};
  bool sound = to.names && to.numbers;
  weft_status status = weft_agree(flame->context, sound ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory"));
  if (status == WEFT_OK) status = which->describe(flame, &to);
  sound = (!to.names || fclose(to.names) == 0) && sound;
  sound = (!to.numbers || fclose(to.numbers) == 0) && sound;
  if (status == WEFT_OK)
    status = weft_agree(flame->context, sound ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory"));
  if (status == WEFT_OK) status = use(checkpoint, which, names, (int)(number_bytes / sizeof(double)), (void *)numbers);
  free(names);
  free(numbers);
  return status;
}

static weft_status put_setting(weft_checkpoint *checkpoint, const setting *which, const char *names, int count,
                               const double *numbers) {
  WEFT_TRY(weft_checkpoint_put_text(checkpoint, which->name, names));
  return weft_checkpoint_put_numbers(checkpoint, which->name, count, numbers);
}

static bool agree(double a, double b) { return a == b || fabs(a - b) <= rounding * fabs(a) || (isnan(a) && isnan(b)); }

static weft_status compare_setting(weft_checkpoint *checkpoint, const setting *which, const char *names, int count,
                                   const double *numbers) {
  const char *saved_names = NULL;
  const double *saved = NULL;
  int saved_count = 0;
  WEFT_TRY(weft_checkpoint_get_text(checkpoint, which->name, &saved_names));
  WEFT_TRY(weft_checkpoint_get_numbers(checkpoint, which->name, &saved_count, &saved));
  bool same = strcmp(names, saved_names) == 0 && count == saved_count;
  for (int i = 0; same && i < count; i++) same = agree(numbers[i], saved[i]);
  return weft_agree(checkpoint->context,
                    same ? WEFT_OK
                         : WEFT_FAIL(WEFT_ERROR_INPUT, "%s does not match the case, whose `%s` has changed since",
                                     checkpoint->path, which->key));
}

static weft_status use_settings(const weft_flame *flame, weft_checkpoint *checkpoint, setting_use *use) {
  for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
    WEFT_TRY(use_setting(flame, checkpoint, &settings[i], use));
  return WEFT_OK;
}

weft_status weft_flame_save(weft_flame *flame, weft_checkpoint *checkpoint) {
  WEFT_REQUIRE(flame);
  WEFT_REQUIRE(checkpoint);
  for (int i = 0; i < WEFT_KEPT_COUNT; i++)
    WEFT_TRY(weft_checkpoint_put_columns(checkpoint, field_names[i], flame->grid->vectors[i], columns_of(flame)));
  for (int i = 0; i < CLOCK_ITEMS; i++)
    if (!clock_items[i].optional || *clock_item(flame, i) != 0)
      WEFT_TRY(weft_checkpoint_put_numbers(checkpoint, clock_items[i].name, 1, clock_item(flame, i)));
  WEFT_TRY(weft_checkpoint_put_numbers(checkpoint, "gains", columns_of(flame), flame->gains));
  if (flame->clock.mesh_wait > 0) WEFT_TRY(weft_checkpoint_put_marks(checkpoint, flame->plan.marks));
  return use_settings(flame, checkpoint, put_setting);
}

static weft_status get_numbers(weft_checkpoint *checkpoint, const char *name, int count, double *values) {
  const double *saved = NULL;
  int saved_count = 0;
  WEFT_TRY(weft_checkpoint_get_numbers(checkpoint, name, &saved_count, &saved));
  WEFT_CHECK(saved_count == count, WEFT_ERROR_INPUT, "%s is damaged: /numbers/%s has %d numbers, not %d",
             checkpoint->path, name, saved_count, count);
  memcpy(values, saved, (size_t)count * sizeof *values);
  return WEFT_OK;
}

/* The case may now allow fewer refinements than the marks were made for. */
static weft_status restore_plan(weft_flame *flame, weft_checkpoint *checkpoint) {
  const weft_mesh *mesh = flame->grid->mesh;
  if (flame->setup->refinements == 0) flame->clock.mesh_wait = 0;
  if (flame->clock.mesh_wait == 0) return WEFT_OK;
  WEFT_TRY(weft_checkpoint_get_marks(checkpoint, &flame->plan.pool, &flame->plan.marks));
  weft_mark *marks = flame->plan.marks;
  for (weft_local i = 0; i < mesh->leaf_count; i++)
    if (marks[i] == WEFT_REFINE && mesh->leaves[i].level - mesh->coarse->base_level >= flame->setup->refinements)
      marks[i] = WEFT_KEEP;
  return WEFT_OK;
}

static weft_status restore(weft_flame *flame, weft_checkpoint *checkpoint) {
  WEFT_TRY(use_settings(flame, checkpoint, compare_setting));
  for (int i = 0; i < CLOCK_ITEMS; i++)
    if (!clock_items[i].optional || weft_checkpoint_has_numbers(checkpoint, clock_items[i].name))
      WEFT_TRY(get_numbers(checkpoint, clock_items[i].name, 1, clock_item(flame, i)));
  WEFT_TRY(get_numbers(checkpoint, "gains", columns_of(flame), flame->gains));
  weft_mesh *coarse = NULL, *mesh = NULL;
  WEFT_TRY(weft_case_create_mesh(flame->context, flame->setup, &coarse));
  const weft_status status = weft_checkpoint_get_mesh(checkpoint, coarse, &mesh);
  weft_mesh_destroy(coarse);
  WEFT_TRY(status);
  WEFT_TRY(weft_flame_install(flame, mesh));
  weft_grid *grid = flame->grid;
  for (int i = 0; i < WEFT_KEPT_COUNT; i++)
    WEFT_TRY(weft_checkpoint_get_columns(checkpoint, field_names[i], grid->space, grid->vectors[i], columns_of(flame)));
  return restore_plan(flame, checkpoint);
}

weft_status weft_flame_restore(weft_context *context, const weft_case *setup, weft_checkpoint *checkpoint,
                               weft_flame **flame) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(checkpoint);
  WEFT_REQUIRE(flame);
  weft_flame *made = NULL;
  weft_status status = weft_flame_allocate(context, setup, &made);
  if (status == WEFT_OK) status = restore(made, checkpoint);
  if (status != WEFT_OK) weft_flame_destroy(made);
  *flame = status == WEFT_OK ? made : NULL;
  return status;
}
