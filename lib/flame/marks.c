/* Which cells to refine and to merge, and whether it is time to.
 *
 * A cell's roughness is what the highest Legendre polynomials add to its temperature, its heat release, or the species
 * of an inflow. From it the cell wants a level, and claims that level for its surroundings, two of its own cells deep.
 * The mesh changes once the first of those layers lacks its level, so the front always has a fine cell ahead of it. */
#include "lib/flame/flame.h"

#include "lib/fem/cell.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

/* A front that is rougher than this, in its temperature or its heat release, has lost its speed; unless the tolerance
 * itself is so loose. */
static const double hopeless_roughness = 0.15, hopeless_release = 0.1;

/* Heat release is judged against its peak, and counts for this much. Below this many W/m over a cell's size squared,
 * conduction hides it. */
static const double release_weight = 0.27, faint_release = 5;

/* A cell that is this much rougher than the tolerance cannot wait for its mesh. */
static const double pressing_excess = 1.25;

/* Merging alone is worth a new mesh if this part of the cells asks for it. */
static const double worth_merging = 0.4;

/* How far a node may be from the temperature at which a boundary holds it, over that: before it is refined, and at all.
 */
static const double tolerated_lag = 0.01, hopeless_lag = 0.05;

/* The diffusivity of heat in cold air times the pressure, in Pa m^2/s. */
static const double slow_diffusion = 2;

/* An inflow that differs less from the fresh gas is the same gas. */
static const double least_contrast = 1e-3;

/* Gas that is hotter than this, in K, and has burnt less, is on its way to ignite by itself. Then even a
 * fainter release counts. */
static const double explosive_temperature = 850, induction_progress = 0.05, faint_induction = 0.01;

enum { LAYERS = 2 };

/* The columns of the evidence. The temperature at which a boundary holds a node follows, if one does, and then the
 * species that tell the inflows' gases. */
enum { PROGRESS, TEMPERATURE, RELEASE, HELD };

/* A node's claim is a level times this, plus how many cells of that level it still reaches. */
enum { CLAIM = LAYERS + 1 };

/* Each round of claims starts this much higher than the last, which saves clearing them. */
enum { ROUND = 64 * CLAIM };

typedef struct {
  const weft_flame *flame;
  const weft_flame_clock *clock;
  double modes[2][WEFT_LINE];
  double peak_release;
  int first_species; /* the column */
  int *wanted;       /* by leaf: the level */
  int *claims;       /* by leaf: what it passes on to its nodes */
  atomic_bool pressing;
  double base; /* of this round */
} marking;

static size_t leaf_of(const weft_cell_view *cell) { return (size_t)(cell->leaf - cell->space->mesh->leaves); }
static int level_of(const weft_mesh *mesh, size_t leaf) { return mesh->leaves[leaf].level - mesh->coarse->base_level; }

/* The second highest polynomial stands in where the highest passes through zero. It is over `scale`, or if that is zero
 * over the values themselves. */
static double roughness(const marking *m, const weft_cell_view *cell, int column, double scale) {
  const int n = cell->space->nodes.count;
  double values[WEFT_CUBE], largest = 0;
  weft_cell_read(cell, column, values);
  for (int d = 0, step = 1; d < cell->space->dimension; d++, step *= n)
    for (int line = 0; line < cell->space->cell_size / n; line++) {
      const double *value = values + line % step + line / step * step * n;
      double highest = 0, second = 0, sum = 0;
      for (int k = 0; k < n; k++, value += step) {
        highest += m->modes[0][k] * *value;
        second += m->modes[1][k] * *value;
        sum += scale > 0 ? scale : *value;
      }
      const double square = (highest * highest + second * second / 16) / (sum * sum);
      if (square > largest) largest = square;
    }
  return n * sqrt(largest);
}

/* The cell's size over the width of the zone's edge, or zero if it is far from that edge. */
static double zone_coarseness(const weft_zone *zone, const weft_cell_view *cell) {
  double lower[3] = {0}, upper[3] = {0}, centre[3] = {0}, size = 0, square = 0;
  weft_geometry_bound(&cell->geometry, lower, upper);
  for (int d = 0; d < cell->space->dimension; d++) {
    const double extent = zone->endless[d] ? 0 : upper[d] - lower[d];
    centre[d] = (lower[d] + upper[d]) / 2;
    size = fmax(size, extent);
    square += extent * extent;
  }
  const double width = zone->edge > 0 ? 2 * zone->edge : zone->radius;
  const double distance = fabs(weft_zone_distance(zone, centre) - (zone->edge > 0 ? zone->radius : 0));
  return distance < sqrt(square) / 2 + width ? size / width : 0;
}

/* A zone may lie between the nodes of a coarse cell, where no roughness would show it. */
static double zones_coarseness(const marking *m, const weft_cell_view *cell) {
  const weft_case *setup = m->flame->setup;
  double largest = 0;
  for (int i = 0; i < setup->hot_region_count && m->clock->steps == 0; i++)
    largest = fmax(largest, zone_coarseness(&setup->hot_regions[i].zone, cell));
  for (int i = 0; i < setup->heat_source_count; i++)
    if (setup->heat_sources[i].end > m->clock->time)
      largest = fmax(largest, zone_coarseness(&setup->heat_sources[i].zone, cell));
  return largest;
}

static weft_status refuse(const weft_cell_view *cell, const char *what, int refinements) {
  double lower[3] = {0}, upper[3] = {0};
  weft_geometry_bound(&cell->geometry, lower, upper);
  char height[32] = "";
  if (cell->space->dimension == 3) (void)snprintf(height, sizeof height, ", %.3g", (lower[2] + upper[2]) / 2);
  return WEFT_FAIL(WEFT_ERROR_NUMERICAL,
                   "cells of %.3g m cannot resolve the %s at (%.3g, %.3g%s), and have had all %d refinements that the "
                   "case allows: allow more, or start from smaller cells",
                   fmax(upper[0] - lower[0], upper[1] - lower[1]), what, (lower[0] + upper[0]) / 2,
                   (lower[1] + upper[1]) / 2, height, refinements);
}

/* How far the nodes that a boundary holds are from its temperature, over it; negative if the cell has none. */
static double wall_lag(const weft_cell_view *cell) {
  double largest = -1;
  for (int k = 0; k < cell->space->cell_size; k++) {
    const double *entry = weft_cell_entry(cell, k);
    if (entry[HELD] > 0) largest = fmax(largest, fabs(entry[TEMPERATURE] / entry[HELD] - 1));
  }
  return largest;
}

static double squared_size(const weft_cell_view *cell) {
  const double determinant = weft_geometry_at(&cell->geometry, (const double[3]){0}).determinant;
  return 4 * pow(determinant, 2.0 / cell->space->dimension);
}

/* In gas that is about to ignite, a ripple that is nothing beside the peak would seed it with radicals. There the heat
 * release is judged against the cell's own. */
static double release_roughness(const marking *m, const weft_cell_view *cell) {
  double own = 0;
  bool induction = true;
  for (int k = 0; induction && k < cell->space->cell_size; k++) {
    const double *entry = weft_cell_entry(cell, k);
    induction = entry[TEMPERATURE] > explosive_temperature && entry[PROGRESS] < induction_progress;
    own = fmax(own, fabs(entry[RELEASE]));
  }
  const double scale =
      (induction ? own : m->peak_release) + (induction ? faint_induction : faint_release) / squared_size(cell);
  const double rough = release_weight * roughness(m, cell, RELEASE, scale);
  return induction ? fmin(rough, hopeless_release) : rough;
}

static double mixing_roughness(const marking *m, const weft_cell_view *cell) {
  double largest = 0;
  for (int k = 0, column = m->first_species; column < cell->block; k++)
    if (m->flame->mixing_scales[k] > 0)
      largest = fmax(largest, roughness(m, cell, column++, m->flame->mixing_scales[k]));
  return largest;
}

/* A hydrocarbon burns in a layer that is much thinner than its front, and a hot gas in a small rise of its own T. So
 * the heat release is judged too. */
typedef struct {
  double rough, release, coarse, lag;
} findings;

/* A boundary may start with a jump, which no cell resolves until heat has had the time to cross it. */
static weft_status check_finest(const marking *m, const weft_cell_view *cell, findings f) {
  const weft_case *setup = m->flame->setup;
  const double tolerance = m->flame->space_tolerance;
  if (f.coarse > setup->degree) return refuse(cell, "hot region or heat source", setup->refinements);
  const bool resolved = f.rough <= fmax(hopeless_roughness, tolerance) && f.lag <= hopeless_lag &&
                        f.release <= fmax(hopeless_release, tolerance);
  if (resolved || (f.lag >= 0 && m->clock->time < squared_size(cell) * setup->pressure / slow_diffusion))
    return WEFT_OK;
  return refuse(cell, f.lag >= 0 ? "layer on the boundary" : "front", setup->refinements);
}

static weft_status judge_cell(const weft_cell_view *cell, void *data) {
  marking *m = data;
  const weft_case *setup = m->flame->setup;
  const size_t leaf = leaf_of(cell);
  const int level = level_of(cell->space->mesh, leaf);
  const double tolerance = m->flame->space_tolerance;
  const findings f = {roughness(m, cell, TEMPERATURE, 0), release_roughness(m, cell), zones_coarseness(m, cell),
                      m->first_species > HELD ? wall_lag(cell) : -1};
  const bool last = level >= setup->refinements;
  if (last) WEFT_TRY(check_finest(m, cell, f));
  const double roughest = fmax(f.rough, mixing_roughness(m, cell));
  const double excess =
      fmax(fmax(roughest, f.release) / tolerance, fmax(3 * f.coarse / setup->degree, f.lag / tolerated_lag));
  const bool refines = excess > 1;
  if (excess > pressing_excess && !last) m->pressing = true;
  const double if_merged = fmax(ldexp(roughest, setup->degree), (setup->degree + 1) * f.release);
  const bool merges = !refines && if_merged < tolerance && 2 * f.coarse <= setup->degree / 3.0;
  m->wanted[leaf] = level + (refines && !last) - (merges && level > 0);
  const int claimed = last ? setup->refinements : m->wanted[leaf]; /* a restart may allow fewer than the cell has */
  m->claims[leaf] = merges ? 0 : claimed * CLAIM + LAYERS;
  return WEFT_OK;
}

/* Cells that touch share a corner that one of them gathers. */
static double *corner(const weft_cell_view *cell, int number) {
  return weft_cell_entry(cell, weft_corner_node(cell->space, number));
}

static weft_status put_claim(const weft_cell_view *cell, void *data) {
  const marking *m = data;
  for (int i = 0; i < 1 << cell->space->dimension; i++)
    *corner(cell, i) = fmax(*corner(cell, i), m->base + m->claims[leaf_of(cell)]);
  return WEFT_OK;
}

static weft_status take_claim(const weft_cell_view *cell, void *data) {
  const marking *m = data;
  const size_t leaf = leaf_of(cell);
  int claim = 0;
  for (int i = 0; i < 1 << cell->space->dimension; i++) claim = (int)fmax(claim, *corner(cell, i) - m->base);
  const int level = level_of(cell->space->mesh, leaf), claimed = claim / CLAIM;
  const int crossed = claimed > level ? 2 : 1;
  if (claimed > m->wanted[leaf]) m->wanted[leaf] = claimed;
  m->claims[leaf] = claim % CLAIM > crossed ? claim - crossed : 0;
  return WEFT_OK;
}

static weft_status spread_claims(marking *m) {
  weft_grid *grid = m->flame->grid;
  weft_space *space = grid->space;
  if (!grid->claims) WEFT_TRY(weft_vector_create_on_host(space->layout, 1, &grid->claims));
  m->base = ROUND * grid->claim_rounds++;
  WEFT_TRY_ALL(space->context, weft_space_visit_parallel(space, grid->claims, WEFT_READ_WRITE, put_claim, m));
  WEFT_TRY(weft_halo_accumulate_with(grid->claims, &(weft_halo_options){.reduction = WEFT_MAX}));
  WEFT_TRY(weft_halo_update(grid->claims));
  return weft_agree(space->context, weft_space_visit_parallel(space, grid->claims, WEFT_READ, take_claim, m));
}

/* The species whose mass fraction differs most from the fresh gas's, relative to the most that there can be; or -1. */
static int telling_species(const weft_flame *flame, const double *fractions) {
  const double *fresh = flame->setup->mass_fractions;
  double largest = least_contrast;
  int found = -1;
  for (int k = 0; k < flame->gas.species; k++) {
    const double most = fmax(fmax(fractions[k], fresh[k]), flame->burnt_fractions[k]);
    const double contrast = fabs(fractions[k] - fresh[k]) / (most + least_contrast);
    if (contrast > largest) found = k;
    largest = fmax(largest, contrast);
  }
  return found;
}

/* An inflow of another gas may mix at one temperature. Half its species' amount weighs as the temperature does.
 * Returns the number of such species. */
static int find_mixing_scales(weft_flame *flame) {
  int count = 0;
  for (int k = 0; k < flame->gas.species; k++) flame->mixing_scales[k] = 0;
  for (int i = 0; i < flame->setup->boundary_count && flame->setup->refinements > 0; i++) {
    const weft_case_boundary *boundary = &flame->setup->boundaries[i];
    const int k = boundary->kind == WEFT_INFLOW ? telling_species(flame, boundary->mass_fractions) : -1;
    if (k < 0) continue;
    const double scale =
        fmax(fmax(boundary->mass_fractions[k], flame->setup->mass_fractions[k]), flame->burnt_fractions[k]) / 2;
    count += flame->mixing_scales[k] == 0;
    if (flame->mixing_scales[k] == 0 || scale < flame->mixing_scales[k]) flame->mixing_scales[k] = scale;
  }
  return count;
}

static int first_species_column(const weft_case *setup) {
  for (int i = 0; i < setup->boundary_count; i++)
    if (setup->boundaries[i].kind == WEFT_INFLOW || setup->boundaries[i].kind == WEFT_ISOTHERMAL_WALL) return HELD + 1;
  return HELD;
}

weft_status weft_flame_gather_evidence(weft_flame *flame) {
  weft_grid *grid = flame->grid;
  weft_vector *const *v = grid->vectors;
  int column = first_species_column(flame->setup);
  if (!grid->evidence)
    WEFT_TRY(weft_vector_create(grid->space->layout, column + find_mixing_scales(flame), &grid->evidence));
  weft_flame_drop_plan(flame);
  WEFT_TRY(weft_grid_expose(grid));
  WEFT_TRY(weft_vector_copy_columns(v[WEFT_FLAME_X], WEFT_ENERGY, 2, grid->evidence, PROGRESS));
  WEFT_TRY(weft_vector_copy_columns(v[WEFT_FLAME_REACTION], WEFT_ENERGY, 1, grid->evidence, RELEASE));
  if (column > HELD)
    WEFT_TRY(weft_vector_copy_columns(v[WEFT_FLAME_SITES], WEFT_SITE_TEMPERATURE, 1, grid->evidence, HELD));
  for (int k = 0; k < flame->gas.species; k++)
    if (flame->mixing_scales[k] > 0)
      WEFT_TRY(weft_vector_copy_columns(v[WEFT_FLAME_X], WEFT_SPECIES + k, 1, grid->evidence, column++));
  WEFT_TRY(weft_halo_update(grid->evidence));
  WEFT_TRY(weft_vector_max(v[WEFT_FLAME_REACTION], flame->scalars[WEFT_SCALAR_REACTION_PEAKS]));
  flame->plan = (weft_flame_plan){.unjudged = true, flame->clock};
  return WEFT_OK;
}

static weft_status allocate(marking *m, weft_pool *scratch, weft_pool *lasting, weft_mark **marks) {
  const weft_local count = m->flame->grid->mesh->leaf_count;
  WEFT_NEW(scratch, m->wanted, count);
  WEFT_NEW(scratch, m->claims, count);
  WEFT_NEW(lasting, *marks, count);
  return WEFT_OK;
}

static bool any_too_coarse(const marking *m) {
  const weft_mesh *mesh = m->flame->grid->mesh;
  bool any = false;
  for (size_t leaf = 0; leaf < (size_t)mesh->leaf_count && !any; leaf++) any = m->wanted[leaf] > level_of(mesh, leaf);
  return any;
}

/* Returns how many cells are to be merged. Before the first step none are, so that refining ends. */
static weft_global write_marks(const marking *m, weft_mark *marks) {
  const weft_mesh *mesh = m->flame->grid->mesh;
  weft_global merged = 0;
  for (weft_local leaf = 0; leaf < mesh->leaf_count; leaf++) {
    const int change = m->wanted[leaf] - level_of(mesh, (size_t)leaf);
    marks[leaf] = change > 0 ? WEFT_REFINE : change < 0 && m->clock->steps > 0 ? WEFT_COARSEN : WEFT_KEEP;
    merged += marks[leaf] == WEFT_COARSEN;
  }
  return merged;
}

static weft_status mark(weft_flame *flame, marking *m, weft_pool *scratch) {
  const weft_grid *grid = flame->grid;
  weft_flame_plan *plan = &flame->plan;
  weft_mark *marks = NULL;
  WEFT_TRY_ALL(flame->context, allocate(m, scratch, &plan->pool, &marks));
  WEFT_TRY(weft_scalar_get(flame->scalars[WEFT_SCALAR_REACTION_PEAKS], flame->values[WEFT_SCALAR_REACTION_PEAKS]));
  m->peak_release = fmax(0, flame->values[WEFT_SCALAR_REACTION_PEAKS][WEFT_ENERGY]);
  WEFT_TRY_ALL(flame->context, weft_space_visit_parallel(grid->space, grid->evidence, WEFT_READ, judge_cell, m));
  enum { PRESSING, URGENT, MERGED };
  weft_global counts[] = {m->pressing, 0, 0};
  for (int layer = 0; layer < LAYERS && flame->setup->refinements > 0; layer++) {
    WEFT_TRY(spread_claims(m));
    if (layer == 0) counts[URGENT] = any_too_coarse(m);
  }
  counts[MERGED] = write_marks(m, marks);
  weft_ranks_allreduce(grid->mesh->coarse->comm, counts, 3, MPI_INT64_T, MPI_SUM);
  plan->unjudged = false;
  plan->pressing = counts[PRESSING] > 0;
  const bool shrinks = (double)counts[MERGED] > worth_merging * (double)weft_mesh_cell_count(grid->mesh);
  if (flame->setup->refinements > 0 && (counts[URGENT] > 0 || shrinks)) plan->marks = marks;
  return WEFT_OK;
}

weft_status weft_flame_mark(weft_flame *flame) {
  const weft_rule *nodes = &flame->grid->space->nodes;
  marking m = {flame, &flame->plan.clock, .first_species = first_species_column(flame->setup)};
  for (int i = 0; i < 2; i++) weft_flame_mode(nodes, nodes->count - 1 - i, m.modes[i]);
  weft_pool scratch = {0};
  const weft_status status = mark(flame, &m, &scratch);
  weft_pool_free(&scratch);
  return status;
}
