/* What each node is on its mesh: its volume, its boundaries, its heating. */
#include "lib/flame/flame.h"

#include "lib/fem/boundary.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/ranks.h"

#include <math.h>

/* The largest eigenvalue of the Laplacian on [-1, 1] at each degree, rounded up. */
static const double line_stiffness[WEFT_FLAME_MOST_DEGREE + 1] = {0, 1, 6, 18.6, 45.9, 98, 187.4};

typedef struct {
  const weft_case *setup;
  weft_conditions conditions;
  double weights[WEFT_CUBE]; /* of a cell's nodes */
} survey;

static void raise_to(double *value, double least) { *value = least > *value ? least : *value; }

/* The sum of |grad xi_a . grad xi_b| over all a and b. */
static double squared_gradients(int dimension, const weft_map_point *point) {
  double sum = 0;
  for (int a = 0; a < dimension; a++)
    for (int b = 0; b < dimension; b++) {
      double product = 0;
      for (int i = 0; i < dimension; i++) product += point->adjugate[a][i] * point->adjugate[b][i];
      sum += fabs(product);
    }
  return sum / (point->determinant * point->determinant);
}

static void add_volumes(const weft_cell_view *cell, const double *weights) {
  const weft_space *space = cell->space;
  const int n = space->nodes.count;
  double volumes[WEFT_CUBE], stiffness = 0;
  weft_map_point point = {0};
  for (int k = 0; k < space->cell_size; k++) {
    if (k == 0 || cell->geometry.kind > WEFT_AFFINE) {
      point = weft_cell_point(cell, &space->nodes, k, NULL);
      raise_to(&stiffness, line_stiffness[n - 1] * squared_gradients(space->dimension, &point));
    }
    volumes[k] = point.determinant * weights[k];
  }
  weft_cell_resolve(cell, true, volumes);
  for (int k = 0; k < space->cell_size; k++) {
    double *site = weft_cell_entry(cell, k);
    site[WEFT_SITE_VOLUME] += volumes[k];
    site[WEFT_SITE_CELLS] += 1;
    raise_to(site + WEFT_SITE_STIFFNESS, stiffness);
  }
}

static void add_inflow(const weft_cell_view *cell, int face, double speed) {
  weft_face_rule rule;
  double flows[WEFT_CUBE];
  weft_face_rule_make(cell, face, &cell->space->nodes, &rule);
  for (int k = 0; k < rule.count; k++) flows[k] = speed * rule.weights[k];
  weft_tensor_apply(cell->space->dimension, rule.basis, true, flows);
  weft_cell_add(cell, WEFT_SITE_INFLOW, flows);
}

static void add_face(const weft_cell_view *cell, int face, const weft_case_boundary *boundary, int number) {
  if (boundary->kind == WEFT_INFLOW) add_inflow(cell, face, boundary->speed);
  for (int k = 0; k < cell->space->cell_size; k++) {
    if (!weft_face_has_node(cell->space, face, k)) continue;
    double *site = weft_cell_entry(cell, k);
    if (boundary->kind == WEFT_OUTFLOW) site[WEFT_SITE_OUTFLOW] = 1;
    if (boundary->kind == WEFT_INFLOW) raise_to(site + WEFT_SITE_BOUNDARY, number);
    if (boundary->kind == WEFT_INFLOW || boundary->kind == WEFT_ISOTHERMAL_WALL)
      raise_to(site + WEFT_SITE_TEMPERATURE, boundary->temperature);
  }
}

static weft_status survey_cell(const weft_cell_view *cell, void *data) {
  const survey *s = data;
  add_volumes(cell, s->weights);
  for (int face = 0; face < 2 * cell->space->dimension; face++) {
    const weft_boundary *condition = weft_face_condition(&s->conditions, cell, face);
    if (!condition) continue;
    const int number = (int)(condition - s->conditions.form->boundaries);
    add_face(cell, face, &s->setup->boundaries[number], number);
  }
  return WEFT_OK;
}

weft_status weft_grid_find_sites(weft_grid *grid) {
  weft_vector *sites = grid->vectors[WEFT_FLAME_SITES];
  survey s = {grid->flame->setup};
  weft_cell_weights(grid->space, s.weights);
  WEFT_TRY(weft_conditions_check(grid->space, &grid->potential_form, &s.conditions));
  WEFT_TRY_ALL(grid->flame->context, weft_space_visit_parallel(grid->space, sites, WEFT_READ_WRITE, survey_cell, &s));
  WEFT_TRY(weft_halo_accumulate_with(sites, &(weft_halo_options){.column_count = WEFT_SITE_STIFFNESS}));
  WEFT_TRY(weft_halo_accumulate_with(sites, &(weft_halo_options){WEFT_SITE_STIFFNESS, .reduction = WEFT_MAX}));
  return WEFT_OK;
}

typedef struct {
  const weft_flame *flame;
  weft_site_change *change;
  double *sites, *rows;
  int block;
} changing;

static weft_status change_run(void *data, int64_t first, int64_t end) {
  const changing *job = data;
  for (int64_t i = first; i < end; i++)
    job->change(job->flame, job->sites + i * WEFT_SITE_COUNT, job->rows + i * job->block);
  return WEFT_OK;
}

static weft_status change_part(weft_grid *grid, int part, weft_access to_sites, weft_vector *vector,
                               weft_site_change *change) {
  enum { NODES_A_RUN = 16384 };
  changing job = {grid->flame, change, .block = weft_vector_block(vector)};
  WEFT_TRY(weft_vector_acquire(grid->vectors[WEFT_FLAME_SITES], part, to_sites, &job.sites, NULL));
  weft_status status = weft_vector_acquire(vector, part, WEFT_READ_WRITE, &job.rows, NULL);
  if (status == WEFT_OK)
    status = weft_parallel_runs(grid->flame->context, grid->space->parts[part].plan.owned_count, NODES_A_RUN,
                                change_run, &job);
  weft_vector_release(vector, part);
  weft_vector_release(grid->vectors[WEFT_FLAME_SITES], part);
  return status;
}

weft_status weft_grid_each_site(weft_grid *grid, weft_access to_sites, weft_vector *vector, weft_site_change *change) {
  weft_status status = WEFT_OK;
  for (int part = 0; status == WEFT_OK && part < grid->space->part_count; part++)
    status = change_part(grid, part, to_sites, vector, change);
  return weft_agree(grid->flame->context, status);
}

typedef struct {
  const weft_case *setup;
  double time;
} moment;

static void heating_at(const double point[3], double *power, void *data) {
  const moment *now = data;
  *power = 0;
  for (int i = 0; i < now->setup->heat_source_count; i++) {
    const weft_heat_source *source = &now->setup->heat_sources[i];
    if (source->start <= now->time && now->time < source->end)
      *power += source->power * weft_zone_weight(&source->zone, point);
  }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type that weft_grid_each_site() takes
static void take_heating(const weft_flame *flame, double *site, double *power) {
  (void)flame;
  site[WEFT_SITE_HEATING] = *power * site[WEFT_SITE_VOLUME];
}

weft_status weft_grid_set_heating(weft_grid *grid, double time) {
  if (time < grid->heating_ends) return WEFT_OK;
  moment now = {grid->flame->setup, time};
  bool changes = grid->heating_ends > -INFINITY;
  grid->heating_ends = INFINITY;
  for (int i = 0; i < now.setup->heat_source_count; i++) {
    const weft_heat_source *source = &now.setup->heat_sources[i];
    if (source->end > time)
      grid->heating_ends = fmin(grid->heating_ends, source->start > time ? source->start : source->end);
    changes = changes || (source->start <= time && time < source->end);
  }
  if (!changes) return WEFT_OK;
  WEFT_TRY(weft_space_interpolate_parallel(grid->space, heating_at, &now, grid->vectors[WEFT_FLAME_LOAD]));
  return weft_grid_each_site(grid, WEFT_READ_WRITE, grid->vectors[WEFT_FLAME_LOAD], take_heating);
}
