/* Problems: cells whose kernels an application has compiled. */
#include "lib/cell/cells.h"
#include "lib/cell/shape.h"
#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <stdlib.h>
#include <weft/problem.h>

struct weft_problem {
  weft_cells cells;
};

static weft_status describe(const weft_context *context, const weft_problem_options *options,
                            weft_cell_problem *problem) {
  const weft_kernel *cpu = options->cpu, *cuda = options->cuda;
  WEFT_CHECK(cpu && !cpu->on_gpu, WEFT_ERROR_ARGUMENT, "`cpu` must be the kernel that a C compiler made");
  WEFT_CHECK(cuda || !weft_home_is_gpu(context, 0), WEFT_ERROR_UNSUPPORTED,
             "the context runs on GPUs, but the problem has no CUDA kernel: compile one, or set WEFT_DEVICE=cpu");
  WEFT_CHECK(!cuda || (cuda->on_gpu && cuda->unknowns == cpu->unknowns && cuda->parameters == cpu->parameters &&
                       cuda->slots == cpu->slots),
             WEFT_ERROR_ARGUMENT, "`cuda` must be the kernel that nvcc made of the same problem as `cpu`");
  WEFT_CHECK(cpu->unknowns > 0 && cpu->parameters >= 0 && cpu->unknowns + cpu->parameters <= WEFT_MAX_BLOCK,
             WEFT_ERROR_ARGUMENT, "a problem needs an unknown, and at most %d unknowns and parameters", WEFT_MAX_BLOCK);
  WEFT_CHECK(options->constants || options->constants_size == 0, WEFT_ERROR_ARGUMENT,
             "`constants` is NULL, but has a size");
  const double size = cpu->unknowns;
  *problem =
      (weft_cell_problem){.codelet = &weft_problem_advance_codelet,
                          .arguments = {.settings = {.slots = cpu->slots,
                                                     .shape = weft_shape_choose(context, cpu->slots, cpu->unknowns / 4,
                                                                                options->cell.team_size)},
                                        .block = cpu->unknowns + cpu->parameters,
                                        .cpu = cpu->run,
                                        .cuda = cuda ? cuda->run : NULL},
                          .tables = options->constants,
                          .table_bytes = options->constants_size,
                          .checksum = (uint32_t)options->constants_size, /* the bytes may hold padding */
                          .step_work = 2000 + size * (500 + size * (60 + size)),
                          .invalid = "finite unknowns"};
  return WEFT_OK;
}

weft_status weft_problem_create(weft_layout *layout, const weft_problem_options *options, weft_problem **problem) {
  WEFT_REQUIRE(layout);
  WEFT_REQUIRE(options);
  WEFT_REQUIRE(problem);
  *problem = NULL;
  weft_problem *made = NULL;
  WEFT_NEW_ON_ALL(weft_layout_context(layout), made);
  weft_cell_problem described = {0};
  weft_status status = describe(weft_layout_context(layout), options, &described);
  status = weft_cells_create(layout, status, &described, &options->cell, &made->cells);
  if (status == WEFT_OK)
    *problem = made;
  else
    weft_problem_destroy(made);
  return status;
}

void weft_problem_destroy(weft_problem *problem) {
  if (!problem) return;
  weft_cells_destroy(&problem->cells);
  free(problem);
}

weft_status weft_problem_advance(weft_problem *problem, const weft_cell_step *step, weft_vector *states) {
  WEFT_REQUIRE(problem);
  WEFT_CHECK(!step || !step->forcing, WEFT_ERROR_ARGUMENT, "a problem takes no forcing: make it a parameter");
  return weft_cells_advance(&problem->cells, __func__, step, states);
}

weft_status weft_problem_balance(weft_problem *problem) {
  WEFT_REQUIRE(problem);
  return weft_cells_balance(&problem->cells);
}
