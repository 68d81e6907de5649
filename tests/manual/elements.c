/* The manual's code on finite elements. */
#include "tests/fem/support.h"
#include "tests/manual/manual.h"

bool layered_cpu(const struct weft_cell_job *job);

static weft_mesh *mesh;
static weft_space *space;
static weft_vector *u;

/* The solution, whose Laplacian is 2000. */
static void wall_value(const double x[3], double *value, void *data) { (void)data, *value = 1000 * x[0] * x[0]; }
static void source(const double x[3], double *value, void *data) { (void)x, (void)data, *value = -2000; }

static weft_status solve(void) {
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  const weft_boundary wall = {"outer wall", WEFT_DIRICHLET, wall_value};
  const weft_form form = {.diffusion = 1, .boundary_count = 1, .boundaries = &wall};
  WEFT_TRY(weft_mesh_read_gmsh(context, "plate.msh", &mesh));
  WEFT_TRY(weft_space_create(mesh, 4, &space));
  u = make_field(space, 1, NULL, NULL);
  weft_vector *b = make_field(space, 1, NULL, NULL);
  WEFT_TRY(weft_form_create_operator(space, &form, &op));
  WEFT_TRY(weft_form_load(space, &form, source, NULL, b));
  WEFT_TRY(weft_solver_create(op, 1, NULL, &solver));
  WEFT_TRY(weft_solver_solve(solver, b, u, NULL));
  weft_solver_destroy(solver);
  weft_operator_destroy(op);
  weft_vector_destroy(b);
  return WEFT_OK;
}

static weft_status adapt(void) {
  double variations[1], error = 1;
  weft_mark marks[1];
  weft_mesh *new_mesh = NULL;
  weft_space *new_space = NULL;
  WEFT_TRY(weft_space_variation(space, u, 0, variations));
  for (weft_local i = 0; i < weft_mesh_local_cell_count(mesh); i++)
    marks[i] = variations[i] > 100 ? WEFT_REFINE : variations[i] < 10 ? WEFT_COARSEN : WEFT_KEEP;
  WEFT_TRY(weft_mesh_adapt(mesh, marks, &new_mesh));
  WEFT_TRY(weft_space_create(new_mesh, 4, &new_space));
  weft_vector *new_u = make_field(new_space, 1, NULL, NULL);
  WEFT_TRY(weft_space_transfer(space, u, new_space, new_u));
  WEFT_TRY(weft_space_error(new_space, new_u, wall_value, NULL, &error));
  ck_assert(weft_mesh_cell_count(new_mesh) == 4 && error < 1e-4);
  weft_vector_destroy(new_u);
  fixture_destroy(&(fixture){new_mesh, new_space});
  return WEFT_OK;
}

START_TEST(solve_and_adapt)
{
  save("plate.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n1 1 \"outer wall\"\n$EndPhysicalNames\n"
                    "$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n$EndNodes\n"
                    "$Elements\n3\n1 1 2 1 1 2 3\n2 1 2 1 1 4 1\n3 3 2 2 1 1 2 3 4\n$EndElements\n");
  TEST_OK(solve());
  TEST_OK(adapt());
  weft_vector_destroy(u);
  fixture_destroy(&(fixture){mesh, space});
}
END_TEST

static void slope(const double x[3], double *value, void *data) { (void)data, *value = x[0] + 2 * x[1]; }

/* The energy of x + 2 y on the unit square is the conductivity along x, plus 4. */
START_TEST(own_physics)
{
  const weft_physics physics = {.components = 1, .doubles.cpu = layered_cpu, .parameters = {10}};
  const weft_box box = unit_box(2, 3);
  fixture f = fixture_on_box(context, &box, 1);
  weft_vector *x = make_field(f.space, 1, slope, NULL), *y = apply_form(f.space, &(weft_form){.physics = &physics}, x);
  ck_assert_double_eq_tol(dot(x, y), 14, 1e-12);
  weft_vector_destroy(y);
  weft_vector_destroy(x);
  fixture_destroy(&f);
}
END_TEST

Suite *test_suite(void) { return manual_suite((const TTest *[]){solve_and_adapt, own_physics, NULL}); }
