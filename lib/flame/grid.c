/* A grid's life. */
#include "lib/flame/flame.h"

#include "lib/cell/reactor.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <math.h>

/* The potential is solved until the gas's volume is right to this much a second, and no further. */
static const double negligible_expansion = 1e-6;

/* The coupling's error is far larger than these. */
static const weft_cell_options default_chemistry = {.relative_tolerance = 1e-4, .absolute_tolerance = 1e-9};

/* In steps, of a mesh that follows a front. */
enum { USUAL_LIFE = 16 };

static weft_status allocate(const weft_flame *flame, weft_grid **result) {
  weft_pool pool = {0};
  WEFT_NEW(&pool, *result, 1);
  weft_grid *grid = *result;
  *grid = (weft_grid){.pool = pool, .flame = flame, .heating_ends = -INFINITY};
  const weft_case *setup = flame->setup;
  weft_boundary *boundaries = NULL;
  WEFT_NEW(&grid->pool, boundaries, setup->boundary_count);
  for (int i = 0; i < setup->boundary_count; i++)
    boundaries[i] = (weft_boundary){setup->boundaries[i].name,
                                    setup->boundaries[i].kind == WEFT_OUTFLOW ? WEFT_DIRICHLET : WEFT_NEUMANN};
  grid->potential_form = (weft_form){.diffusion = 1,
                                     .quadrature = WEFT_QUADRATURE_LOBATTO,
                                     .boundary_count = setup->boundary_count,
                                     .boundaries = boundaries};
  WEFT_NEW(&grid->pool, grid->scratch, weft_part_count(flame->context));
  return WEFT_OK;
}

static weft_status allocate_scratch(weft_grid *grid) {
  weft_context *context = grid->flame->context;
  for (int part = 0; part < weft_part_count(context); part++) {
    if (grid->scratch[part].handle) continue;
    const weft_local nodes = weft_layout_get_part(weft_space_layout(grid->space), part)->owned_count;
    const size_t team =
        weft_home_is_gpu(context, part) ? (size_t)fmin(nodes + 1, WEFT_FLAME_GPU_TEAM) : WEFT_FLAME_CPU_TEAM;
    WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_PLAIN, 2 * team * grid->flame->gas.species, sizeof(double),
                                &grid->scratch[part]));
  }
  return WEFT_OK;
}

static weft_status create_reactor(weft_grid *grid) {
  const weft_case *setup = grid->flame->setup;
  weft_reactor_options options = {.pressure = setup->pressure, .forced = true, .cell = setup->chemistry};
  if (options.cell.relative_tolerance == 0) options.cell.relative_tolerance = default_chemistry.relative_tolerance;
  if (options.cell.absolute_tolerance == 0) options.cell.absolute_tolerance = default_chemistry.absolute_tolerance;
  WEFT_TRY(weft_reactor_create(weft_space_layout(grid->space), setup->mechanism, &options, &grid->reactor));
  if (setup->refinements > 0) grid->reactor->cells.help_delay = USUAL_LIFE;
  return WEFT_OK;
}

static weft_status number_nodes(weft_grid *grid) {
  return weft_space_begin(grid->mesh, grid->flame->setup->degree, &grid->space);
}

static weft_status lay_out(weft_grid *grid) { return weft_space_finish(&grid->space); }

static weft_status survey(weft_grid *grid) {
  const weft_form plain = {.diffusion = 1, .quadrature = WEFT_QUADRATURE_LOBATTO};
  weft_vector **sites = &grid->vectors[WEFT_FLAME_SITES];
  WEFT_TRY(weft_vector_create_on_host(weft_space_layout(grid->space), WEFT_SITE_COUNT, sites));
  WEFT_TRY(weft_grid_find_sites(grid));
  WEFT_TRY(weft_form_create_operator(grid->space, &plain, &grid->laplacian));
  WEFT_TRY(weft_form_create_operator(grid->space, &grid->potential_form, &grid->potential));
  WEFT_TRY(create_reactor(grid));
  WEFT_TRY(weft_scalar_create(grid->flame->context, WEFT_SITE_COUNT, &grid->squares));
  return weft_vector_dot(*sites, *sites, grid->squares);
}

/* The norm of the nodes' volumes is the residual that an expansion of one a second leaves. */
static weft_status create_solver(weft_grid *grid) {
  double squares[WEFT_SITE_COUNT] = {0};
  WEFT_TRY(weft_scalar_get(grid->squares, squares));
  WEFT_CHECK(squares[WEFT_SITE_OUTFLOW] > 0, WEFT_ERROR_ARGUMENT, "no face of the mesh is an outflow");
  const weft_solver_options options = {.relative_tolerance = grid->flame->solver_tolerance,
                                       .absolute_tolerance = negligible_expansion * sqrt(squares[WEFT_SITE_VOLUME]),
                                       .use_guess = true};
  return weft_solver_create(grid->potential, 1, &options, &grid->solver);
}

static bool has_ghosts(int array) {
  const unsigned gathered =
      WEFT_ARRAY(X) | WEFT_ARRAY(Y) | WEFT_ARRAY(FROZEN) | WEFT_ARRAY(POTENTIAL) | WEFT_ARRAY(LOAD);
  return array < WEFT_KEPT_COUNT || gathered >> array & 1;
}

static weft_status occupy(weft_grid *grid) {
  for (int array = 0; array < WEFT_VECTOR_COUNT; array++)
    if (!grid->vectors[array])
      WEFT_TRY((has_ghosts(array) ? weft_vector_create : weft_vector_create_without_ghosts)(
          weft_space_layout(grid->space), weft_flame_block(&grid->flame->gas, array), &grid->vectors[array]));
  return weft_agree(grid->flame->context, allocate_scratch(grid));
}

weft_status weft_grid_begin(const weft_flame *flame, weft_mesh *mesh, weft_grid **grid) {
  weft_grid *made = NULL;
  const weft_status status = weft_agree(flame->context, allocate(flame, &made));
  if (made)
    made->mesh = mesh;
  else
    weft_mesh_destroy(mesh);
  if (status != WEFT_OK) weft_grid_destroy(made);
  *grid = status == WEFT_OK ? made : NULL;
  return status;
}

weft_status weft_grid_build(weft_grid *grid, int stages) {
  static weft_status (*const work[WEFT_GRID_STAGES])(weft_grid *) = {number_nodes, lay_out, survey, create_solver,
                                                                     occupy};
  for (; grid->stages < stages; grid->stages++) WEFT_TRY(work[grid->stages](grid));
  return WEFT_OK;
}

static void forget_graph(weft_graph **graph) {
  weft_graph_destroy(*graph);
  *graph = NULL;
}

static void forget_vector(weft_vector **vector) {
  weft_vector_destroy(*vector);
  *vector = NULL;
}

void weft_grid_vacate(weft_grid *grid) {
  forget_graph(&grid->preparation);
  for (int grade = 0; grade <= WEFT_HIGHEST_GRADE; grade++) forget_graph(&grid->transport[grade]);
  forget_graph(&grid->conclusion);
  forget_graph(&grid->commitment);
  for (int part = 0; grid->scratch && part < weft_part_count(grid->flame->context); part++)
    weft_buffer_destroy(&grid->scratch[part]);
  weft_vector **const extras[] = {&grid->fields, &grid->flow, &grid->front, &grid->evidence, &grid->claims};
  for (int i = 0; i < WEFT_COUNT(extras); i++) forget_vector(extras[i]);
  for (int array = WEFT_KEPT_COUNT; array < WEFT_VECTOR_COUNT; array++)
    if (array != WEFT_FLAME_SITES) forget_vector(&grid->vectors[array]);
  if (grid->stages == WEFT_GRID_STAGES) grid->stages--;
}

void weft_grid_destroy(weft_grid *grid) {
  if (!grid) return;
  weft_grid_vacate(grid);
  weft_solver_destroy(grid->solver);
  weft_operator_destroy(grid->potential);
  weft_operator_destroy(grid->laplacian);
  weft_reactor_destroy(grid->reactor);
  weft_scalar_destroy(grid->squares);
  for (int array = 0; array < WEFT_VECTOR_COUNT; array++) weft_vector_destroy(grid->vectors[array]);
  weft_space_destroy(grid->space);
  weft_mesh_destroy(grid->mesh);
  weft_pool_free(&grid->pool);
}
