/* weft poisson: solves -Laplace u = f for a known wave, with u given on the whole boundary, and reports the error. */
#include "apps/weft/command.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_PASSES = 29 };
enum { MAX_EXPONENT = 300 }; /* norms square the wave, and exp(710) overflows */

typedef struct {
  const command_line *line;
  int dimension;
  double amplitude;
  weft_mesh *mesh;
  weft_space *space;
  weft_vector *u, *b;
  weft_scalar *product;
  weft_operator *op, *inverse;
  weft_solver *solver;
} problem;

static const double growth[3] = {0.5, -0.3, 0.2}, frequency[3] = {7, 5, -4};

static double inner(const problem *p, const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + (p->dimension == 3 ? a[2] * b[2] : 0);
}

static void wave(const double x[3], double *u, void *p) {
  *u = exp(inner(p, growth, x)) * sin(inner(p, frequency, x) + 0.4);
}

static void source(const double x[3], double *f, void *p) {
  const double phase = inner(p, frequency, x) + 0.4,
               squares = inner(p, frequency, frequency) - inner(p, growth, growth);
  *f = exp(inner(p, growth, x)) * (squares * sin(phase) - 2 * inner(p, growth, frequency) * cos(phase));
}

static void bend(double x[3], void *data) {
  const problem *p = data;
  const double size = p->amplitude * sin(M_PI * x[0]) * sin(M_PI * x[1]) * (p->dimension == 3 ? sin(M_PI * x[2]) : 1);
  x[0] += size;
  x[1] -= 0.7 * size;
  x[2] += 0.5 * size;
}

static bool is_whole(double x, double least, double most) { return x >= least && x <= most && x == floor(x); }

static weft_status make_coarse_mesh(problem *p) {
  const char *path = option_text(p->line, "mesh");
  WEFT_CHECK(!path != !option_text(p->line, "box"), WEFT_ERROR_ARGUMENT, "give either --box or --mesh");
  if (path) return weft_mesh_read_gmsh(p->line->context, path, &p->mesh);
  double numbers[3] = {0};
  WEFT_TRY(option_numbers(p->line, "box", 2, 3, numbers));
  WEFT_CHECK(is_whole(numbers[0], 2, 3) && is_whole(numbers[1], 1, INT32_MAX), WEFT_ERROR_ARGUMENT,
             "--box takes a dimension of 2 or 3 and a whole number of cells, not %g and %g", numbers[0], numbers[1]);
  const int n = (int)numbers[1];
  p->dimension = (int)numbers[0];
  p->amplitude = numbers[2];
  const weft_box box = {p->dimension, {n, n, n}, {0}, {1, 1, 1}, .map = p->amplitude != 0 ? bend : NULL, p};
  return weft_mesh_create_box(p->line->context, &box, &p->mesh);
}

static weft_status check_wave_fits(const problem *p) {
  for (weft_local i = 0; i < weft_mesh_local_cell_count(p->mesh); i++) {
    weft_mesh_cell cell;
    WEFT_TRY(weft_mesh_get_cell(p->mesh, i, &cell));
    for (int k = 0; k < 1 << p->dimension; k++) {
      const double *x = cell.vertices[k], exponent = inner(p, growth, x);
      WEFT_CHECK(exponent <= MAX_EXPONENT, WEFT_ERROR_INPUT,
                 "the known solution grows to exp(%g) at (%g, %g, %g), and above exp(%d) its norms may overflow: "
                 "scale or move the mesh to within a few units of the origin",
                 exponent, x[0], x[1], x[2], MAX_EXPONENT);
    }
  }
  return WEFT_OK;
}

static weft_status refine_ball(problem *p, const double centre[3], double radius) {
  const weft_local count = weft_mesh_local_cell_count(p->mesh);
  weft_mark *marks = calloc((size_t)count + 1, sizeof *marks);
  weft_status status = marks ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory");
  for (weft_local i = 0; marks && i < count; i++) {
    weft_mesh_cell cell;
    if ((status = weft_mesh_get_cell(p->mesh, i, &cell)) != WEFT_OK) break;
    const double gap[3] = {cell.centre[0] - centre[0], cell.centre[1] - centre[1], cell.centre[2] - centre[2]};
    marks[i] = sqrt(inner(p, gap, gap)) < radius ? WEFT_REFINE : WEFT_KEEP;
  }
  weft_mesh *finer = NULL;
  status = weft_agree(p->line->context, status);
  if (status == WEFT_OK) status = weft_mesh_adapt(p->mesh, marks, &finer);
  free(marks);
  weft_mesh_destroy(p->mesh);
  p->mesh = finer;
  return status;
}

static weft_status make_space(problem *p) {
  int degree = 0;
  double ball[5] = {0};
  WEFT_TRY(option_integer(p->line, "degree", 1, WEFT_MAX_DEGREE, &degree));
  WEFT_CHECK(degree > 0, WEFT_ERROR_ARGUMENT, "give the --degree");
  WEFT_TRY(option_numbers(p->line, "refine-ball", 5, 5, ball));
  WEFT_CHECK(ball[3] >= 0 && is_whole(ball[4], 0, MAX_PASSES), WEFT_ERROR_ARGUMENT,
             "--refine-ball takes a radius that is not negative and 0 to %d passes, not %g and %g", MAX_PASSES, ball[3],
             ball[4]);
  WEFT_TRY(make_coarse_mesh(p));
  p->dimension = weft_mesh_dimension(p->mesh);
  WEFT_TRY(weft_agree(p->line->context, check_wave_fits(p)));
  for (int pass = 0; pass < (int)ball[4]; pass++) WEFT_TRY(refine_ball(p, ball, ball[3]));
  WEFT_TRY(weft_space_create(p->mesh, degree, &p->space));
  WEFT_TRY(weft_vector_create(weft_space_layout(p->space), 1, &p->u));
  WEFT_TRY(weft_vector_create(weft_space_layout(p->space), 1, &p->b));
  return weft_scalar_create(p->line->context, 1, &p->product);
}

static weft_status use_form(problem *p, const weft_form *form) {
  weft_operator_destroy(p->op);
  return weft_form_create_operator(p->space, form, &p->op);
}

/* u . A u, and the square of |A u|. */
static weft_status measure(problem *p, weft_form form, double results[2]) {
  WEFT_TRY(use_form(p, &form));
  WEFT_TRY(weft_operator_apply(p->op, p->u, p->b));
  WEFT_TRY(weft_vector_dot(p->u, p->b, p->product));
  WEFT_TRY(weft_scalar_get(p->product, &results[0]));
  WEFT_TRY(weft_vector_dot(p->b, p->b, p->product));
  return weft_scalar_get(p->product, &results[1]);
}

static weft_status solve(problem *p) {
  weft_solver_options options = {.relative_tolerance = 1e-13, .acceptable_tolerance = 1e-8, .max_iterations = 100000};
  WEFT_TRY(option_number(p->line, "rtol", &options.relative_tolerance));
  WEFT_CHECK(options.relative_tolerance > 0 && options.relative_tolerance < 1, WEFT_ERROR_ARGUMENT,
             "--rtol is between 0 and 1, not %g", options.relative_tolerance);
  WEFT_TRY(make_space(p));

  double volume[2], stiffness[2], mass[2], error = 0;
  WEFT_TRY(weft_vector_set(p->u, 1));
  WEFT_TRY(measure(p, (weft_form){.mass = 1, .quadrature = WEFT_QUADRATURE_GAUSS_FINE}, volume));
  WEFT_TRY(weft_space_interpolate(p->space, wave, p, p->u));
  WEFT_TRY(measure(p, (weft_form){.diffusion = 1}, stiffness));
  WEFT_TRY(measure(p, (weft_form){.mass = 1}, mass));

  const weft_form form = {
      .diffusion = 1, .boundary_count = 1, .boundaries = &(weft_boundary){NULL, WEFT_DIRICHLET, wave, p}};
  weft_solver_report report;
  WEFT_TRY(use_form(p, &form));
  WEFT_TRY(weft_form_load(p->space, &form, source, p, p->b));
  if (!option_text(p->line, "jacobi")) WEFT_TRY(weft_multigrid_create(p->op, 1, &p->inverse));
  options.approximate_inverse = p->inverse;
  options.preconditioner = WEFT_PRECONDITIONER_JACOBI;
  WEFT_TRY(weft_solver_create(p->op, 1, &options, &p->solver));
  WEFT_TRY(weft_solver_solve(p->solver, p->b, p->u, &report));
  WEFT_TRY(weft_space_error(p->space, p->u, wave, p, &error));
  return print_result(p->line,
                      json_pack("{sI sI sf sf sf sf sf sf si}", "cells", (json_int_t)weft_mesh_cell_count(p->mesh),
                                "dofs", (json_int_t)weft_layout_size(weft_space_layout(p->space)), "volume", volume[0],
                                "uKu", stiffness[0], "uMu", mass[0], "norm_Ku", sqrt(stiffness[1]), "norm_Mu",
                                sqrt(mass[1]), "l2_error", error, "iterations", report.iterations));
}

static weft_status poisson(const command_line *line) {
  problem p = {line};
  const weft_status status = solve(&p);
  weft_solver_destroy(p.solver);
  weft_operator_destroy(p.inverse);
  weft_operator_destroy(p.op);
  weft_scalar_destroy(p.product);
  weft_vector_destroy(p.b);
  weft_vector_destroy(p.u);
  weft_space_destroy(p.space);
  weft_mesh_destroy(p.mesh);
  return status;
}

static const command_option options[] = {
    {"box", "DIM,N[,AMPLITUDE]", "the unit square or cube in N cells a direction, bent by AMPLITUDE"},
    {"mesh", "FILE.msh", "a Gmsh mesh of quadrilaterals or hexahedra"},
    {"degree", "P", "of the elements, 1 to 8"},
    {"refine-ball", "X,Y,Z,R,PASSES", "refine the cells whose centre is within R of the point, PASSES times"},
    {"rtol", "R", "of the solver's residual (default 1e-13)"},
    {"jacobi", NULL, "precondition by the diagonal, not by multigrid"},
    {0}};

const command poisson_command = {
    .name = "poisson",
    .usage = "(--box DIM,N[,AMPLITUDE] | --mesh FILE.msh) --degree P",
    .summary = "Solves a Poisson problem with a known solution, and reports its error.",
    .details =
        "The solution is u = exp(a.x) sin(k.x + 0.4), with a = (0.5, -0.3, 0.2) and k = (7, 5, -4), and is given on\n"
        "the whole boundary. uKu, uMu and the norms are those of its interpolant, without boundary conditions.",
    .options = options,
    .run = poisson};
