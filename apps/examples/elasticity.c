/* An application's own physics: a cube of elastic material under a body force, pulled on one side and held on the
 * others. elasticity_kernel.c has the physics. The displacement is quadratic, so elements of degree 2 find it exactly,
 * hanging nodes or not. */
#include <stdio.h>
#include <stdlib.h>
#include <weft.h>

bool elasticity_cpu(const struct weft_cell_job *job);
bool elasticity_cuda(const struct weft_cell_job *job, void *stream);

static const double lambda = 1.5, mu = 0.8;

static void displacement(const double x[3], double *u, void *data) {
  (void)data;
  u[0] = x[0] * x[0];
  u[1] = x[2] * x[2];
  u[2] = x[0] * x[1];
}

static void body_force(const double x[3], double *f, void *data) {
  (void)x, (void)data;
  f[0] = -2 * lambda - 4 * mu;
  f[1] = -2 * mu;
  f[2] = 0;
}

/* The stress on the side at x = 1. */
static void traction(const double x[3], double *t, void *data) {
  (void)data;
  t[0] = 2 * lambda + 4 * mu;
  t[1] = 0;
  t[2] = mu * x[1];
}

static weft_status make_mesh(weft_context *context, weft_mesh **mesh) {
  weft_mesh *coarse = NULL;
  weft_mark marks[64];
  WEFT_TRY(weft_mesh_create_box(context, &(weft_box){3, {4, 4, 4}, {0, 0, 0}, {1, 1, 1}}, &coarse));
  for (weft_local i = 0; i < weft_mesh_local_cell_count(coarse); i++) {
    weft_mesh_cell cell;
    WEFT_TRY(weft_mesh_get_cell(coarse, i, &cell));
    marks[i] = cell.centre[0] + cell.centre[1] + cell.centre[2] > 2 ? WEFT_REFINE : WEFT_KEEP;
  }
  WEFT_TRY(weft_mesh_adapt(coarse, marks, mesh));
  weft_mesh_destroy(coarse);
  return WEFT_OK;
}

static weft_status solve(weft_context *context) {
  weft_physics physics = {.components = 3, .doubles.cpu = elasticity_cpu, .parameters = {lambda, mu}};
#ifdef WEFT_HAVE_CUDA
  physics.doubles.cuda = elasticity_cuda;
#endif
  const weft_boundary boundaries[] = {{NULL, WEFT_DIRICHLET, displacement}, {"x_high", WEFT_NEUMANN, traction}};
  const weft_form form = {.physics = &physics, .boundary_count = 2, .boundaries = boundaries};

  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  weft_vector *u = NULL, *b = NULL;
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  weft_solver_report report;
  double errors[3];
  WEFT_TRY(make_mesh(context, &mesh));
  WEFT_TRY(weft_space_create(mesh, 2, &space));
  WEFT_TRY(weft_vector_create(weft_space_layout(space), 3, &u));
  WEFT_TRY(weft_vector_create(weft_space_layout(space), 3, &b));
  WEFT_TRY(weft_form_create_operator(space, &form, &op));
  WEFT_TRY(weft_form_load(space, &form, body_force, NULL, b));
  const weft_solver_options options = {.relative_tolerance = 1e-12, .acceptable_tolerance = 1e-9};
  WEFT_TRY(weft_solver_create(op, 3, &options, &solver));
  WEFT_TRY(weft_solver_solve(solver, b, u, &report));
  WEFT_TRY(weft_space_error(space, u, displacement, NULL, errors));
  if (weft_rank(context) == 0)
    printf("%d iterations, error %.2g\n", report.iterations, errors[0] + errors[1] + errors[2]);

  weft_solver_destroy(solver);
  weft_operator_destroy(op);
  weft_vector_destroy(b);
  weft_vector_destroy(u);
  weft_space_destroy(space);
  weft_mesh_destroy(mesh);
  return WEFT_OK;
}

int main(void) {
  weft_context *context = NULL;
  if (weft_init(MPI_COMM_WORLD, NULL, &context) == WEFT_OK && solve(context) == WEFT_OK &&
      weft_finalize(context) == WEFT_OK)
    return EXIT_SUCCESS;
  fprintf(stderr, "elasticity: %s\n", weft_error_message());
  return EXIT_FAILURE;
}
