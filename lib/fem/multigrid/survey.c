/* Looks at a form's coefficients and cells, for what multigrid has to decide. */
#include "lib/fem/multigrid/survey.h"

#include "lib/fem/slots.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <pthread.h>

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

/* Maxima that threads raise together. */
typedef struct {
  const weft_form_operator *op;
  double *maxima;
  pthread_mutex_t mutex;
} search;

static weft_status raise_maxima(search *s, const double *values, int count) {
  pthread_mutex_lock(&s->mutex);
  for (int i = 0; i < count; i++) s->maxima[i] = fmax(s->maxima[i], values[i]);
  pthread_mutex_unlock(&s->mutex);
  return WEFT_OK;
}

static weft_status note_coefficients(void *data, int part, weft_local first, weft_local end) {
  search *s = data;
  const weft_cell_plan *plan = &s->op->space->parts[part].plan;
  const double *point = weft_form_coefficients(s->op, part, first), *stop = weft_form_coefficients(s->op, part, end);
  extremes e = {0};
  for (; point < stop; point += WEFT_TRANSPORT_COEFFICIENTS * plan->group) {
    for (int lane = 0; lane < plan->group; lane++) note(&e, point[lane], point[plan->group + lane]);
    for (int k = 2 * plan->group; k < (2 + plan->dimension) * plan->group; k++)
      if (fabs(point[k]) > e.velocity) e.velocity = fabs(point[k]);
  }
  return raise_maxima(s, (const double[]){e.negative, e.velocity, e.diffusing}, 3);
}

static weft_status find_extremes(const weft_form_operator *op, extremes *found) {
  const weft_form *form = &op->form;
  double maxima[3] = {0};
  search s = {op, maxima, PTHREAD_MUTEX_INITIALIZER};
  WEFT_TRY_ALL(op->space->context,
               form->coefficients ? weft_space_for_slots(op->space, 256, note_coefficients, &s) : WEFT_OK);
  *found = (extremes){maxima[0], maxima[1], maxima[2]};
  if (!form->coefficients) note(found, form->mass, form->diffusion);
  for (int i = 0; i < form->boundary_count; i++) found->negative = fmax(found->negative, -form->boundaries[i].robin);
  weft_ranks_allreduce(op->space->context->comm, found, 3, MPI_DOUBLE, MPI_MAX);
  return WEFT_OK;
}

weft_status weft_multigrid_check(const weft_form_operator *op) {
  WEFT_CHECK(!op->has_physics, WEFT_ERROR_UNSUPPORTED,
             "multigrid takes the library's own forms, not an application's physics");
  extremes e;
  WEFT_TRY(find_extremes(op, &e));
  WEFT_CHECK(e.velocity == 0, WEFT_ERROR_UNSUPPORTED, "multigrid takes symmetric forms, and this one has a velocity");
  WEFT_CHECK(e.negative == 0, WEFT_ERROR_UNSUPPORTED,
             "multigrid takes forms without negative coefficients, and this one has %g", -e.negative);
  return WEFT_OK;
}

/* The Jacobian at a cell's centre is in the first terms of its map. */
static weft_status note_volumes(void *data, int index, weft_local first, weft_local end) {
  search *s = data;
  const weft_space_part *part = &s->op->space->parts[index];
  const weft_cell_plan *plan = &part->plan;
  weft_geometry affine = {plan->dimension, WEFT_AFFINE};
  double volumes[2] = {-INFINITY, -INFINITY};
  for (const weft_cell_run *run = plan->runs; run < plan->runs + plan->run_count; run++)
    for (weft_local cell = first > run->first_slot ? first - run->first_slot : 0;
         cell < run->count && run->first_slot + cell < end; cell++) {
      const double *map = (const double *)weft_part_array(part, run->maps) +
                          weft_interleaved(cell, weft_map_size(plan->dimension, run->kind), plan->group);
      for (int k = 0; k < weft_map_size(plan->dimension, WEFT_AFFINE); k++) affine.terms[k] = map[k * plan->group];
      const double volume = weft_geometry_at(&affine, (double[3]){0}).determinant;
      if (-volume > volumes[0]) volumes[0] = -volume;
      if (volume > volumes[1]) volumes[1] = volume;
    }
  return raise_maxima(s, volumes, 2);
}

/* Half the width of the smallest cell, and of the largest, as if they were cubes. */
static weft_status find_sizes(const weft_form_operator *op, double sizes[2]) {
  const weft_space *space = op->space;
  sizes[0] = sizes[1] = -INFINITY;
  search s = {op, sizes, PTHREAD_MUTEX_INITIALIZER};
  WEFT_TRY_ALL(space->context, weft_space_for_slots(space, WEFT_SLOTS_IN_RUN, note_volumes, &s));
  weft_ranks_allreduce(space->context->comm, sizes, 2, MPI_DOUBLE, MPI_MAX);
  for (int i = 0; i < 2; i++) sizes[i] = pow(fabs(sizes[i]), 1.0 / space->dimension);
  return WEFT_OK;
}

/* Jacobi's iterations go as the number of nodes across the mesh, or across the reach of diffusion if that is less. */
weft_status weft_multigrid_pays(const weft_form_operator *op, bool *pays) {
  const weft_space *space = op->space;
  const int degree = space->nodes.count - 1;
  const double enough = 32;
  *pays = false;
  if (op->has_physics || pow((double)weft_layout_size(space->layout), 1.0 / space->dimension) < enough) return WEFT_OK;
  double sizes[2];
  extremes e;
  WEFT_TRY(find_sizes(op, sizes));
  WEFT_TRY(find_extremes(op, &e));
  *pays = e.velocity == 0 && e.negative == 0 && sqrt(e.diffusing) * degree >= enough * 2 * sizes[0];
  return WEFT_OK;
}

static bool is_identity_row(const weft_rows *rows, weft_local row) {
  return rows->starts[row + 1] - rows->starts[row] == 1 && rows->values[rows->starts[row]] == 1;
}

weft_diagonal_sizes weft_grid_measure(const weft_grid *grid) {
  const weft_rows *a = &grid->matrix;
  double bounds[2] = {-INFINITY, 0}, sum = 0;
  for (weft_local row = 0; row < a->count; row++) {
    const double diagonal = grid->summaries[row].diagonal;
    if (is_identity_row(a, row)) continue;
    bounds[0] = -diagonal > bounds[0] ? -diagonal : bounds[0];
    bounds[1] = diagonal > bounds[1] ? diagonal : bounds[1];
    sum += diagonal;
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
weft_status weft_multigrid_precision(const weft_form_operator *op, weft_diagonal_sizes diagonal, const weft_grid *last,
                                     weft_type *type) {
  bool fits = find_response(last) * diagonal.sum < 1e7 && diagonal.most > 0;
  double sizes[2];
  WEFT_TRY(find_sizes(op, sizes));
  for (int corner = 0; corner < 4; corner++) {
    const double size = sizes[corner % 2], entry = corner / 2 ? diagonal.most : diagonal.least;
    fits = fits && is_moderate(entry) && is_moderate(pow(size, op->space->dimension)) &&
           is_moderate(pow(size, 2 * op->space->dimension - 2) / entry);
  }
  weft_ranks_allreduce(op->space->context->comm, &fits, 1, MPI_C_BOOL, MPI_LAND);
  *type = fits ? WEFT_FLOAT : WEFT_DOUBLE;
  return WEFT_OK;
}
