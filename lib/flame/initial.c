/* A flame's initial state. */
#include "lib/flame/flame.h"

#include <string.h>

// NOLINTNEXTLINE(readability-non-const-parameter): the type that weft_grid_each_site() takes
static void settle_node(const weft_flame *flame, double *site, double *state) {
  (void)site;
  weft_flame_make_state(flame, state);
}

weft_status weft_flame_fill(weft_flame *flame, weft_function gas, void *data) {
  weft_vector *state = flame->grid->vectors[WEFT_FLAME_STATE];
  WEFT_TRY(weft_space_interpolate_parallel(flame->grid->space, gas, data, state));
  return weft_grid_each_site(flame->grid, WEFT_READ, state, settle_node);
}

static void case_gas(const double point[3], double *row, void *data) {
  const weft_flame *flame = data;
  const weft_case *setup = flame->setup;
  double *fractions = row + WEFT_SPECIES;
  memset(row, 0, sizeof *row * flame->gas.block);
  row[WEFT_THERMAL] = setup->temperature;
  memcpy(fractions, setup->mass_fractions, sizeof *row * flame->gas.species);
  for (int i = 0; i < setup->hot_region_count; i++) {
    const weft_hot_region *region = &setup->hot_regions[i];
    const double weight = weft_zone_weight(&region->zone, point);
    const double *hot = region->burnt ? flame->burnt_fractions : setup->mass_fractions;
    row[WEFT_THERMAL] +=
        weight * ((region->burnt ? flame->burnt_temperature : region->temperature) - row[WEFT_THERMAL]);
    for (int k = 0; k < flame->gas.species; k++) fractions[k] += weight * (hot[k] - fractions[k]);
  }
}

/* Each mesh gets the state itself, not what a coarser one made of it. */
weft_status weft_flame_start(weft_flame *flame) {
  weft_mesh *mesh = NULL;
  WEFT_TRY(weft_case_create_mesh(flame->context, flame->setup, &mesh));
  for (;;) {
    WEFT_TRY(weft_flame_install(flame, mesh));
    WEFT_TRY(weft_flame_fill(flame, case_gas, flame));
    WEFT_TRY(weft_flame_gather_evidence(flame));
    WEFT_TRY(weft_flame_mark(flame));
    if (!flame->plan.marks) return WEFT_OK;
    WEFT_TRY(weft_flame_next_mesh(flame, &mesh));
  }
}
