/* An application's own cell problem: Robertson's stiff reactions, in cells that run for 0.4 s, 4 s, ... 4e9 s. */
#include <weft.h>

#include <math.h>
#include <stdio.h>

extern const weft_kernel robertson_cpu, robertson_cuda; /* from robertson_kernel.c */

enum { CELLS = 11, UNKNOWNS = 3 };

typedef struct {
  weft_context *context;
  weft_layout *layout;
  weft_problem *problem;
  weft_vector *states, *times;
} objects;

/* Sets the cells of a part, or prints them. */
static weft_status visit(const objects *o, int part, weft_access access) {
  const weft_layout_part *cells = weft_layout_get_part(o->layout, part);
  double *y = NULL, *times = NULL;
  WEFT_TRY(weft_vector_acquire(o->states, part, access, &y, NULL));
  WEFT_TRY(weft_vector_acquire(o->times, part, access, &times, NULL));
  for (weft_local i = 0; i < cells->owned_count; i++, y += UNKNOWNS) {
    if (access == WEFT_READ) {
      printf("%.0e %.4e %.4e %.4e\n", times[i], y[0], y[1], y[2]);
    } else {
      times[i] = 0.4 * pow(10, (double)(cells->first + i));
      y[0] = 1;
      y[1] = y[2] = 0;
    }
  }
  weft_vector_release(o->times, part);
  weft_vector_release(o->states, part);
  return WEFT_OK;
}

static weft_status run(objects *o) {
  weft_problem_options options = {.cpu = &robertson_cpu,
                                  .cell = {.relative_tolerance = 1e-8, .absolute_tolerance = 1e-18}};
#ifdef WEFT_HAVE_CUDA
  options.cuda = &robertson_cuda;
#endif
  WEFT_TRY(weft_init(MPI_COMM_WORLD, NULL, &o->context));
  WEFT_TRY(weft_layout_create_even(o->context, weft_rank(o->context) == 0 ? CELLS : 0, &o->layout));
  WEFT_TRY(weft_problem_create(o->layout, &options, &o->problem));
  WEFT_TRY(weft_vector_create(o->layout, UNKNOWNS, &o->states));
  WEFT_TRY(weft_vector_create(o->layout, 1, &o->times));
  for (int part = 0; part < weft_layout_part_count(o->layout); part++) WEFT_TRY(visit(o, part, WEFT_WRITE));
  WEFT_TRY(weft_problem_advance(o->problem, &(weft_cell_step){.time_steps = o->times}, o->states));
  WEFT_TRY(weft_wait(o->context));
  for (int part = 0; part < weft_layout_part_count(o->layout); part++) WEFT_TRY(visit(o, part, WEFT_READ));
  return WEFT_OK;
}

int main(void) {
  objects o = {0};
  const weft_status status = run(&o);
  if (status != WEFT_OK) fprintf(stderr, "robertson: %s\n", weft_error_message());
  weft_vector_destroy(o.times);
  weft_vector_destroy(o.states);
  weft_problem_destroy(o.problem);
  weft_layout_destroy(o.layout);
  weft_finalize(o.context);
  return status != WEFT_OK;
}
