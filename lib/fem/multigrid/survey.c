/* Looks at a form's coefficients and cells, for what multigrid has to decide. */
#include "lib/fem/multigrid/survey.h"

#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"

#include <math.h>

/* The largest of each over all ranks. */
typedef struct {
  double negative;  /* minus a coefficient */
  double velocity;  /* a component's magnitude */
  double diffusing; /* diffusion / mass: the square of the distance that an unknown reaches */
} extremes;

static void note(extremes *e, double mass, double diffusion) {
  if (-mass > e->negative) e->negative = -mass;
  if (-diffusion > e->negative) e->negative = -diffusion;
  if (diffusion > e->diffusing * mass) e->diffusing = diffusion / mass;
}

static void note_part(extremes *e, const weft_form_operator *op, int part) {
  const weft_cell_plan *plan = &op->space->parts[part].plan;
  const double *point = weft_form_coefficients(op, part, 0);
  const double *end = point + (size_t)plan->slot_count * weft_form_coefficient_count(op);
  for (; point < end; point += WEFT_TRANSPORT_COEFFICIENTS * plan->group) {
    for (int lane = 0; lane < plan->group; lane++) note(e, point[lane], point[plan->group + lane]);
    for (int k = 2 * plan->group; k < (2 + plan->dimension) * plan->group; k++)
      if (fabs(point[k]) > e->velocity) e->velocity = fabs(point[k]);
  }
}

static extremes find_extremes(const weft_form_operator *op) {
  const weft_form *form = &op->form;
  extremes e = {0};
  if (!form->coefficients) note(&e, form->mass, form->diffusion);
  for (int part = 0; part < op->space->part_count; part++) note_part(&e, op, part);
  for (int i = 0; i < form->boundary_count; i++) e.negative = fmax(e.negative, -form->boundaries[i].robin);
  weft_ranks_allreduce(op->space->context->comm, &e, 3, MPI_DOUBLE, MPI_MAX);
  return e;
}

weft_status weft_multigrid_check(const weft_form_operator *op) {
  WEFT_CHECK(!op->has_physics, WEFT_ERROR_UNSUPPORTED,
             "multigrid takes the library's own forms, not an application's physics");
  const extremes e = find_extremes(op);
  WEFT_CHECK(e.velocity == 0, WEFT_ERROR_UNSUPPORTED, "multigrid takes symmetric forms, and this one has a velocity");
  WEFT_CHECK(e.negative == 0, WEFT_ERROR_UNSUPPORTED,
             "multigrid takes forms without negative coefficients, and this one has %g", -e.negative);
  return WEFT_OK;
}

static weft_status note_size(const weft_cell_view *cell, void *data) {
  double *volumes = data;
  const double volume = weft_geometry_at(&cell->geometry, (double[3]){0}).determinant;
  if (-volume > volumes[0]) volumes[0] = -volume;
  if (volume > volumes[1]) volumes[1] = volume;
  return WEFT_OK;
}

/* Half the width of the smallest cell, and of the largest, as if they were cubes. */
static void find_sizes(const weft_space *space, double sizes[2]) {
  sizes[0] = sizes[1] = -INFINITY;
  weft_space_visit(space, NULL, WEFT_READ, note_size, sizes);
  weft_ranks_allreduce(space->context->comm, sizes, 2, MPI_DOUBLE, MPI_MAX);
  for (int i = 0; i < 2; i++) sizes[i] = pow(fabs(sizes[i]), 1.0 / space->dimension);
}

/* Jacobi's iterations go as the number of nodes across the mesh, or across the reach of diffusion if that is less. */
bool weft_multigrid_pays(const weft_form_operator *op) {
  const weft_space *space = op->space;
  const int degree = space->nodes.count - 1;
  const double enough = 32;
  if (op->has_physics || pow((double)weft_layout_size(space->layout), 1.0 / space->dimension) < enough) return false;
  double sizes[2];
  find_sizes(space, sizes);
  return sqrt(find_extremes(op).diffusing) * degree >= enough * 2 * sizes[0];
}

static bool is_identity_row(const weft_rows *rows, weft_local row) {
  return rows->starts[row + 1] - rows->starts[row] == 1 && rows->values[rows->starts[row]] == 1;
}

weft_diagonal_sizes weft_grid_measure(const weft_grid *grid) {
  const weft_rows *a = &grid->matrix;
  double bounds[2] = {-INFINITY, 0}, sum = 0;
  for (weft_local row = 0; row < a->count; row++)
    for (weft_global e = a->starts[row]; e < a->starts[row + 1]; e++) {
      if (a->columns[e] != grid->division.first + row || is_identity_row(a, row)) continue;
      bounds[0] = fmax(bounds[0], -a->values[e]);
      bounds[1] = fmax(bounds[1], a->values[e]);
      sum += a->values[e];
    }
  weft_ranks_allreduce(grid->division.context->comm, bounds, 2, MPI_DOUBLE, MPI_MAX);
  weft_ranks_allreduce(grid->division.context->comm, &sum, 1, MPI_DOUBLE, MPI_SUM);
  return (weft_diagonal_sizes){-bounds[0], bounds[1], sum};
}

static bool is_moderate(double x) { return x > 1e-24 && x < 1e24; }

/* The mean entry of the last grid's inverse, or of what its smoother has for one: the response to a load of 1 that is
 * spread evenly. */
static double find_response(const weft_grid *last) {
  const weft_rows *a = &last->matrix;
  double sum = 0;
  for (weft_local row = 0; row < a->count; row++)
    for (weft_global e = a->starts[row]; e < a->starts[row + 1] && !is_identity_row(a, row); e++)
      sum += last->inverted ? a->values[e] : a->columns[e] == last->division.first + row ? 1 / a->values[e] : 0;
  weft_ranks_allreduce(last->division.context->comm, &sum, 1, MPI_DOUBLE, MPI_SUM);
  return sum / (double)last->division.total / (double)last->division.total;
}

/* That response times the sum of the diagonal is about the condition number. From 3e7 on a cycle in floats is worse,
 * and from 3e8 on it fails. A kernel has values of the size 1 / diagonal, and multiplies them by two faces' areas. */
weft_type weft_multigrid_precision(const weft_form_operator *op, weft_diagonal_sizes diagonal, const weft_grid *last) {
  bool fits = find_response(last) * diagonal.sum < 1e7 && diagonal.most > 0;
  double sizes[2];
  find_sizes(op->space, sizes);
  for (int corner = 0; corner < 4; corner++) {
    const double size = sizes[corner % 2], entry = corner / 2 ? diagonal.most : diagonal.least;
    fits = fits && is_moderate(entry) && is_moderate(pow(size, op->space->dimension)) &&
           is_moderate(pow(size, 2 * op->space->dimension - 2) / entry);
  }
  weft_ranks_allreduce(op->space->context->comm, &fits, 1, MPI_C_BOOL, MPI_LAND);
  return fits ? WEFT_FLOAT : WEFT_DOUBLE;
}
