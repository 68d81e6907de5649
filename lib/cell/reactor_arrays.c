/* Advances an application's own arrays, through copies in the reactor's vectors. */
#include "lib/cell/reactor.h"

#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <math.h>

/* Where a column of a cell's state, or of its forcing, lies. */
typedef struct {
  double *leading[2];
  int leading_count;
  double *species;
  ptrdiff_t cell_stride, species_stride;
} array_view;

static double *value_at(const array_view *view, ptrdiff_t cell, int column) {
  if (column < view->leading_count) return view->leading[column] ? view->leading[column] + cell : NULL;
  if (!view->species) return NULL;
  return view->species + cell * view->cell_stride + (column - view->leading_count) * view->species_stride;
}

static array_view view_of(const weft_reactor *reactor, const weft_reactor_arrays *a, bool forcing) {
  const bool packed = a->cell_stride == 0 && a->species_stride == 0;
  array_view view = {{a->energy},
                     1,
                     a->mass_fractions,
                     packed ? reactor->mechanism->species_count : a->cell_stride,
                     packed ? 1 : a->species_stride};
  if (forcing) { /* only read */
    view.leading[0] = (double *)a->energy_forcing;
    view.species = (double *)a->species_forcing;
  } else if (reactor->options.form != WEFT_STATE_ENTHALPY) {
    const bool by_temperature = reactor->options.form == WEFT_STATE_TEMPERATURE_PRESSURE;
    view.leading[0] = by_temperature ? a->temperature : a->density;
    view.leading[1] = by_temperature ? a->pressure : a->energy;
    view.leading_count = 2;
  }
  return view;
}

static double time_step_of(const weft_reactor_arrays *arrays, ptrdiff_t cell) {
  if (arrays->mask && !arrays->mask[cell]) return 0;
  return arrays->time_steps ? arrays->time_steps[cell] : arrays->dt;
}

/* Copies the cells that advance between the view and the vector. Without a view, fills in the time steps. */
static weft_status copy(const weft_reactor *reactor, const weft_reactor_arrays *arrays, const array_view *view,
                        weft_vector *vector, weft_access access) {
  const int block = weft_vector_block(vector);
  ptrdiff_t cell = 0;
  for (int part = 0; part < reactor->cells.part_count; part++) {
    double *row = NULL;
    WEFT_TRY(weft_vector_acquire(vector, part, access, &row, NULL));
    for (weft_local i = 0; i < reactor->cells.parts[part].count; i++, cell++, row += block) {
      const double dt = time_step_of(arrays, cell);
      if (!view) *row = dt;
      for (int column = 0; view && column < block; column++) {
        double *value = dt != 0 ? value_at(view, cell, column) : NULL;
        if (access == WEFT_WRITE)
          row[column] = value ? *value : 0;
        else if (value)
          *value = row[column];
      }
    }
    weft_vector_release(vector, part);
  }
  return WEFT_OK;
}

static weft_status copy_steps(weft_cells *cells, int *steps) {
  for (weft_cell_part *part = cells->parts; part < cells->parts + cells->part_count; part++) {
    WEFT_TRY(weft_buffer_acquire(cells->context, &part->outcomes, STARPU_R));
    for (weft_local i = 0; i < part->count; i++) *steps++ = (int)((const double *)part->outcomes.host)[i];
    weft_buffer_release(&part->outcomes);
  }
  return WEFT_OK;
}

static weft_status check_arrays(const weft_reactor *reactor, const weft_reactor_arrays *arrays) {
  static const char *const needs[] = {"`energy`", "`temperature`, `pressure`", "`density`, `energy`"};
  WEFT_CHECK(arrays, WEFT_ERROR_ARGUMENT, "weft_reactor_advance_arrays: `arrays` is NULL");
  weft_global count = 0;
  for (int part = 0; part < reactor->cells.part_count; part++) count += reactor->cells.parts[part].count;
  const array_view view = view_of(reactor, arrays, false);
  WEFT_CHECK(count == 0 || (view.leading[0] && view.leading[view.leading_count - 1] && view.species),
             WEFT_ERROR_ARGUMENT, "the reactor's form needs the arrays %s and `mass_fractions`",
             needs[reactor->options.form]);
  WEFT_CHECK(view.cell_stride != 0 && view.species_stride != 0, WEFT_ERROR_ARGUMENT, "give both strides, or neither");
  WEFT_CHECK(arrays->dt >= 0 && isfinite(arrays->dt), WEFT_ERROR_ARGUMENT, "the time step is %g", arrays->dt);
  WEFT_CHECK(!arrays->time_steps || arrays->dt == 0, WEFT_ERROR_ARGUMENT, "give `dt` or `time_steps`, not both");
  WEFT_CHECK(reactor->options.forced || (!arrays->energy_forcing && !arrays->species_forcing), WEFT_ERROR_ARGUMENT,
             "forcing needs the option `forced`");
  return WEFT_OK;
}

static weft_status copy_in(weft_reactor *reactor, const weft_reactor_arrays *arrays) {
  WEFT_TRY(check_arrays(reactor, arrays));
  const array_view states = view_of(reactor, arrays, false), forcing = view_of(reactor, arrays, true);
  WEFT_TRY(copy(reactor, arrays, &states, reactor->states, WEFT_WRITE));
  WEFT_TRY(copy(reactor, arrays, NULL, reactor->time_steps, WEFT_WRITE));
  return reactor->forcing ? copy(reactor, arrays, &forcing, reactor->forcing, WEFT_WRITE) : WEFT_OK;
}

weft_status weft_reactor_advance_arrays(weft_reactor *reactor, const weft_reactor_arrays *arrays) {
  WEFT_REQUIRE(reactor);
  weft_cells *cells = &reactor->cells;
  const int forcing_block = cells->problem.arguments.forcing_block;
  if (!reactor->states) WEFT_TRY(weft_vector_create(cells->layout, weft_reactor_block(reactor), &reactor->states));
  if (!reactor->time_steps) WEFT_TRY(weft_vector_create(cells->layout, 1, &reactor->time_steps));
  if (!reactor->forcing && forcing_block) WEFT_TRY(weft_vector_create(cells->layout, forcing_block, &reactor->forcing));
  WEFT_TRY_ALL(cells->context, copy_in(reactor, arrays));
  const weft_cell_step step = {.time_steps = reactor->time_steps, .forcing = reactor->forcing};
  weft_status status = weft_cells_advance(cells, __func__, &step, reactor->states);
  const array_view states = view_of(reactor, arrays, false);
  if (status == WEFT_OK) status = copy(reactor, arrays, &states, reactor->states, WEFT_READ);
  if (status == WEFT_OK && arrays->steps) status = copy_steps(cells, arrays->steps);
  WEFT_TRY_ALL(cells->context, status);
  return weft_wait(cells->context);
}
