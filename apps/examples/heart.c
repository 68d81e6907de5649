/* An application's own cell problem with a parameter: heart cells that beat at their own pace, each with its own leak.
 * It prints the lowest and the highest voltage of all cells every 100 ms. */
#include <weft.h>

#include <stdio.h>
#include <string.h>

extern const weft_kernel heart_cpu, heart_cuda; /* from heart_kernel.c */

enum { CELLS = 64, BLOCK = 5 };

typedef struct {
  weft_context *context;
  weft_layout *layout;
  weft_problem *problem;
  weft_vector *states;
  weft_scalar *lowest, *highest;
} objects;

static weft_status start_at_rest(const objects *o) {
  for (int part = 0; part < weft_layout_part_count(o->layout); part++) {
    const weft_layout_part *cells = weft_layout_get_part(o->layout, part);
    double *states = NULL;
    WEFT_TRY(weft_vector_acquire(o->states, part, WEFT_WRITE, &states, NULL));
    for (weft_local i = 0; i < cells->owned_count; i++) {
      const double leak = 0.075 * (double)((cells->first + i) % CELLS) / (CELLS - 1);
      memcpy(states + i * BLOCK, (const double[BLOCK]){-87, 0.01, 0.8, 0.01, leak}, sizeof(double[BLOCK]));
    }
    weft_vector_release(o->states, part);
  }
  return WEFT_OK;
}

static weft_status run(objects *o) {
  weft_problem_options options = {.cpu = &heart_cpu};
#ifdef WEFT_HAVE_CUDA
  options.cuda = &heart_cuda;
#endif
  WEFT_TRY(weft_init(MPI_COMM_WORLD, NULL, &o->context));
  WEFT_TRY(weft_layout_create_even(o->context, CELLS, &o->layout));
  WEFT_TRY(weft_problem_create(o->layout, &options, &o->problem));
  WEFT_TRY(weft_vector_create(o->layout, BLOCK, &o->states));
  WEFT_TRY(weft_scalar_create(o->context, BLOCK, &o->lowest));
  WEFT_TRY(weft_scalar_create(o->context, BLOCK, &o->highest));
  WEFT_TRY(start_at_rest(o));
  for (int time = 100; time <= 1000; time += 100) {
    double lowest[BLOCK], highest[BLOCK];
    WEFT_TRY(weft_problem_advance(o->problem, &(weft_cell_step){.dt = 100}, o->states));
    WEFT_TRY(weft_vector_min(o->states, o->lowest));
    WEFT_TRY(weft_vector_max(o->states, o->highest));
    WEFT_TRY(weft_scalar_get(o->lowest, lowest));
    WEFT_TRY(weft_scalar_get(o->highest, highest));
    if (weft_rank(o->context) == 0) printf("%4d ms: %5.1f to %5.1f mV\n", time, lowest[0], highest[0]);
  }
  return weft_wait(o->context);
}

int main(void) {
  objects o = {0};
  const weft_status status = run(&o);
  if (status != WEFT_OK) fprintf(stderr, "heart: %s\n", weft_error_message());
  weft_scalar_destroy(o.highest);
  weft_scalar_destroy(o.lowest);
  weft_vector_destroy(o.states);
  weft_problem_destroy(o.problem);
  weft_layout_destroy(o.layout);
  weft_finalize(o.context);
  return status != WEFT_OK;
}
