/* A strip's meshes, and its values along x. */
#include "lib/flame/strip.h"

#include "lib/fem/cell.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <string.h>

/* In thicknesses: how far the smallest cells reach each way, how far off the inflow is, and the cells' width. */
static const double core = 0.8, upstream = 8, width = 1000;

/* Beyond the core, cells grow by their own least size over this distance. */
static const double growth_length = 0.8;

weft_status weft_strip_create(weft_context *context, weft_strip *strip) {
  weft_case *setup = &strip->setup;
  strip->boundaries[0] = (weft_case_boundary){"x_low", WEFT_INFLOW, setup->temperature, 1, setup->mass_fractions};
  strip->boundaries[1] = (weft_case_boundary){"x_high", WEFT_OUTFLOW};
  setup->boundaries = strip->boundaries;
  setup->boundary_count = 2;
  setup->degree = WEFT_STRIP_DEGREE;
  strip->nodes = weft_rule_lobatto(WEFT_STRIP_NODES);
  WEFT_TRY(weft_flame_allocate(context, setup, &strip->flame));
  strip->flame->steady = true;
  const size_t size = (size_t)WEFT_STRIP_MOST_CELLS * WEFT_STRIP_NODES * strip->flame->gas.block;
  bool made = true;
  for (int array = 0; array < WEFT_KEPT_COUNT; array++)
    made = made && (strip->copy[array] = weft_pool_allocate(&strip->pool, size, sizeof(double)));
  return weft_agree(context, made ? WEFT_OK : WEFT_ERROR_MEMORY);
}

void weft_strip_destroy(weft_strip *strip) {
  weft_flame_destroy(strip->flame);
  weft_pool_free(&strip->pool);
}

/* The box's cells have a length of one. */
static void stretch(double point[3], void *data) {
  const weft_strip *strip = data;
  const double *ends = strip->cells.ends;
  const int cell = (int)fmax(0, fmin(strip->cells.count - 1, floor(point[0])));
  point[0] = ends[cell] + (point[0] - cell) * (ends[cell + 1] - ends[cell]);
  point[1] *= strip->width;
}

static double next_end(double end, double spacing) { return end + spacing * (1 + fmax(0, end - core) / growth_length); }

static int count_cells(double spacing, double length) {
  int count = 0;
  double end = 0;
  while (end < length && count++ < WEFT_STRIP_MOST_CELLS) end = next_end(end, spacing);
  return count;
}

weft_status weft_strip_mesh(weft_strip *strip, double thickness, double spacing, double length) {
  const int before = count_cells(spacing, upstream), after = count_cells(spacing, length / thickness);
  WEFT_CHECK(before + after <= WEFT_STRIP_MOST_CELLS, WEFT_ERROR_NUMERICAL, "the flame would need more than %d cells",
             WEFT_STRIP_MOST_CELLS);
  double end = 0, *middle = strip->cells.ends + before;
  for (int i = 0; i <= before || i <= after; i++) {
    if (i <= before) middle[-i] = -end * thickness;
    if (i <= after) middle[i] = end * thickness;
    end = next_end(end, spacing);
  }
  strip->cells.count = before + after;
  strip->width = width * thickness;
  const weft_box box = {2, {before + after, 1}, {0}, {before + after, 1}, .map = stretch, .data = strip};
  weft_mesh *mesh = NULL;
  WEFT_TRY(weft_mesh_create_box(strip->flame->context, &box, &mesh));
  mesh->coarse->along_x = true;
  return weft_flame_install(strip->flame, mesh);
}

static int find_cell(const weft_strip_cells *cells, double x) {
  int cell = 0;
  while (cell < cells->count - 1 && x > cells->ends[cell + 1]) cell++;
  return cell;
}

typedef struct {
  const weft_strip *strip;
  weft_flame_array array;
  double origin;
} view;

static weft_status copy_cell(const weft_cell_view *cell, void *data) {
  const view *v = data;
  const size_t index = (size_t)find_cell(&v->strip->cells, cell->geometry.terms[0]);
  for (int k = 0; k < WEFT_STRIP_NODES; k++)
    memcpy(v->strip->copy[v->array] + (index * WEFT_STRIP_NODES + k) * cell->block, weft_cell_entry(cell, k),
           sizeof(double) * cell->block);
  return WEFT_OK;
}

weft_status weft_strip_read(weft_strip *strip, int arrays) {
  const weft_grid *grid = strip->flame->grid;
  const int size = strip->cells.count * WEFT_STRIP_NODES * strip->flame->gas.block;
  strip->copy_cells = strip->cells;
  for (int array = 0; array < arrays; array++) {
    memset(strip->copy[array], 0, sizeof(double) * size);
    WEFT_TRY(weft_halo_update(grid->vectors[array]));
    WEFT_TRY_ALL(strip->flame->context,
                 weft_space_visit(grid->space, grid->vectors[array], WEFT_READ, copy_cell, &(view){strip, array}));
    weft_ranks_allreduce(grid->mesh->coarse->comm, strip->copy[array], size, MPI_DOUBLE, MPI_SUM);
  }
  return WEFT_OK;
}

void weft_strip_sample(const weft_strip *strip, weft_flame_array array, double x, int first, int count,
                       double *values) {
  const size_t cell = (size_t)find_cell(&strip->copy_cells, x), block = (size_t)strip->flame->gas.block;
  const double *ends = strip->copy_cells.ends + cell,
               *rows = strip->copy[array] + cell * WEFT_STRIP_NODES * block + first;
  const double reference = fmax(-1, fmin(1, 2 * (x - ends[0]) / (ends[1] - ends[0]) - 1));
  const weft_line_matrix basis = weft_basis_values(&strip->nodes, 1, &reference);
  for (int column = 0; column < count; column++) {
    values[column] = 0;
    for (int k = 0; k < WEFT_STRIP_NODES; k++) values[column] += basis.entries[k] * rows[k * block + column];
  }
}

static void sample_row(const double point[3], double *row, void *data) {
  const view *v = data;
  weft_strip_sample(v->strip, v->array, point[0] + v->origin, 0, v->strip->flame->gas.block, row);
}

weft_status weft_strip_write(weft_strip *strip, double origin) {
  weft_grid *grid = strip->flame->grid;
  for (int array = 0; array < WEFT_KEPT_COUNT; array++)
    WEFT_TRY(weft_space_interpolate(grid->space, sample_row, &(view){strip, array, origin}, grid->vectors[array]));
  return weft_grid_restore(grid, true);
}
