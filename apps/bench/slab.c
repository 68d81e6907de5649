/* The stencil of stencil.h as a Weft operator. */
#include "apps/bench/slab.h"

#include <stdlib.h>
#include <weft/task.h>

static double *values(void *buffer) {
  return (double *)STARPU_VECTOR_GET_PTR(buffer); // NOLINT(performance-no-int-to-ptr): StarPU's type
}

static void interior(void *buffers[], void *shape) {
  stencil_apply(shape, values(buffers[1]), NULL, values(buffers[0]));
}
static void border(void *buffers[], void *shape) {
  stencil_apply(shape, values(buffers[1]), values(buffers[2]), values(buffers[0]));
}

static weft_status submit_planes(slab shape, int first, int end, bool at_border, weft_vector *x, weft_vector *y) {
  static struct starpu_codelet codelets[] = {
      {.name = "stencil_interior", .cpu_funcs = {interior}, .nbuffers = STARPU_VARIABLE_NBUFFERS},
      {.name = "stencil_border", .cpu_funcs = {border}, .nbuffers = STARPU_VARIABLE_NBUFFERS}};
  shape.first = first;
  shape.end = end;
  const weft_map_vector vectors[] = {{y, WEFT_READ_WRITE, WEFT_GHOSTS_UNUSED},
                                     {x, WEFT_READ, at_border ? WEFT_GHOSTS_AS_THEY_ARE : WEFT_GHOSTS_UNUSED}};
  return weft_vector_map(&(weft_map){.codelet = &codelets[at_border],
                                     .vector_count = 2,
                                     .vectors = vectors,
                                     .arguments = &shape,
                                     .arguments_size = sizeof shape,
                                     .fusable = true});
}

weft_status slab_compute(const slab_problem *problem, weft_vector *x, weft_vector *y) {
  const slab s = problem->shape;
  const int end = s.planes - s.has_above;
  for (int z = s.has_below; z < end; z += problem->planes_a_task)
    WEFT_TRY(submit_planes(s, z, z + problem->planes_a_task < end ? z + problem->planes_a_task : end, false, x, y));
  if (s.has_below) WEFT_TRY(submit_planes(s, 0, 1, true, x, y));
  return s.has_above ? submit_planes(s, end, s.planes, true, x, y) : WEFT_OK;
}

static weft_status apply(void *problem, weft_vector *x, weft_vector *y) {
  WEFT_TRY(weft_halo_update(x));
  return slab_compute(problem, x, y);
}

static weft_status diagonal(void *problem, weft_vector *d) {
  (void)problem;
  return weft_vector_set(d, STENCIL_DIAGONAL);
}

static weft_status make_layout(weft_context *context, slab_problem *problem) {
  slab *s = &problem->shape;
  s->has_below = weft_rank(context) > 0;
  s->has_above = weft_rank(context) + 1 < weft_rank_count(context);
  const weft_local plane = (weft_local)plane_size(s);
  weft_layout_part part = {.owned_count = plane * s->planes, .ghost_count = plane * (s->has_below + s->has_above)};
  part.first = (weft_global)part.owned_count * weft_rank(context);
  weft_global *ghosts = calloc(2 * (size_t)plane, sizeof *ghosts);
  for (weft_local g = 0; ghosts && g < part.ghost_count; g++)
    ghosts[g] = part.first + (s->has_below && g < plane ? g - plane : part.owned_count + g - s->has_below * plane);
  part.ghosts = ghosts;
  const weft_status status = weft_layout_create(context, 1, &part, &problem->layout);
  free(ghosts);
  return status;
}

weft_status slab_create(weft_context *context, slab_problem *problem) {
  WEFT_TRY(make_layout(context, problem));
  const weft_operator_methods methods = {.apply = apply, .diagonal = diagonal, .recordable = true};
  WEFT_TRY(weft_operator_create(problem->layout, &methods, problem, &problem->op));
  WEFT_TRY(weft_vector_create(problem->layout, 1, &problem->x));
  WEFT_TRY(weft_vector_create(problem->layout, 1, &problem->y));
  WEFT_TRY(weft_scalar_create(context, 1, &problem->product));
  const weft_layout_part *part = weft_layout_get_part(problem->layout, 0);
  double *x = NULL;
  WEFT_TRY(weft_vector_acquire(problem->x, 0, WEFT_WRITE, &x, NULL));
  for (weft_local i = 0; i < part->owned_count; i++) x[i] = stencil_input(part->first + i);
  weft_vector_release(problem->x, 0);
  return WEFT_OK;
}

void slab_destroy(slab_problem *problem) {
  weft_scalar_destroy(problem->product);
  weft_vector_destroy(problem->y);
  weft_vector_destroy(problem->x);
  weft_operator_destroy(problem->op);
  weft_layout_destroy(problem->layout);
}

weft_status slab_check(const slab_problem *problem, double *check) {
  WEFT_TRY(weft_vector_dot(problem->y, problem->y, problem->product));
  return weft_scalar_get(problem->product, check);
}
