/* The task graph of a form's operator. */
#include "lib/fem/operator.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/submit.h"

typedef struct {
  weft_form_operator *op;
  weft_vector *x, *y;
  int block;
  bool single;
  const weft_form_detour *detour;
} application;

/* Values in a part's cells below which two more tasks would cost more than the overlap gains. */
enum { CPU_WORTH_SPLITTING = 50000, GPU_WORTH_SPLITTING = 4000000 };

static bool is_split(const application *a, const weft_space_part *part) {
  const double values = (double)part->plan.slot_count * a->op->space->cell_size * a->block;
  return part->plan.ghost_count > 0 && values >= (part->on_gpu ? GPU_WORTH_SPLITTING : CPU_WORTH_SPLITTING);
}

static weft_status submit_cells(const application *a, int index, weft_phase first, weft_phase last) {
  weft_space *space = a->op->space;
  weft_space_part *part = &space->parts[index];
  const bool border = first <= WEFT_BORDER && WEFT_BORDER <= last && part->plan.ghost_count > 0;
  const bool last_rows = last == WEFT_LATE && a->op->parts[index].arrays.owned_rows > 0 && part->plan.ghost_count > 0;
  const enum starpu_data_access_mode result = first == WEFT_EARLY ? STARPU_W : STARPU_RW;
  struct starpu_data_descr wanted[WEFT_FORM_BUFFERS] = {
      [WEFT_FORM_CELLS] = {part->data.handle, STARPU_R},
      [WEFT_FORM_X] = {a->x ? weft_vector_owned(a->x, index) : NULL, STARPU_R},
      [WEFT_FORM_X_GHOSTS] = {a->x && (border || last_rows) ? weft_vector_ghosts(a->x, index) : NULL, STARPU_R},
      [WEFT_FORM_Y] = {weft_vector_owned(a->y, index), result},
      [WEFT_FORM_Y_GHOSTS] = {border ? weft_vector_ghosts(a->y, index) : NULL, STARPU_W},
      [WEFT_FORM_SPILL] = {NULL, result},
      [WEFT_FORM_DATA] = {a->op->parts[index].data.handle, STARPU_R}};
  if (part->on_gpu)
    WEFT_TRY(weft_spill_find(space->context, &space->pool, &part->spills, part->plan.spill_size + 1,
                             a->block * (a->single ? sizeof(float) : sizeof(double)), &wanted[WEFT_FORM_SPILL].handle));

  weft_form_arguments arguments = {
      &part->plan, &a->op->plans[a->single], &a->op->parts[index].arrays, first, last, a->block, !a->x, a->single};
  struct starpu_data_descr buffers[WEFT_FORM_BUFFERS];
  weft_task task = {.codelet = &weft_form_cells_codelet,
                    .worker = weft_home(space->context, index),
                    .priority = border ? WEFT_PRIORITY_BORDER : WEFT_PRIORITY_INTERIOR,
                    .arguments = &arguments,
                    .arguments_size = sizeof arguments,
                    .buffers = buffers};
  for (int which = 0; which < WEFT_FORM_BUFFERS; which++) {
    arguments.buffers[which] = wanted[which].handle ? task.buffer_count : -1;
    if (wanted[which].handle) buffers[task.buffer_count++] = wanted[which];
  }
  for (const weft_cell_run *run = part->plan.runs; run < part->plan.runs + part->plan.run_count; run++)
    if (first <= run->phase && run->phase <= last) task.work += 32.0 * run->count * space->cell_size * a->block;
  return a->detour ? a->detour->submit(a->detour, index, border, task) : weft_submit(space->context, &task);
}

/* A part that is not split has one task: after the messages if it has ghosts, and else behind the sending. */
static weft_status submit_phase(const application *a, weft_phase phase) {
  const weft_space *space = a->op->space;
  for (int index = 0; index < space->part_count; index++) {
    const weft_space_part *part = &space->parts[index];
    if (is_split(a, part))
      WEFT_TRY(submit_cells(a, index, phase, phase));
    else if (phase == (part->plan.ghost_count > 0 ? WEFT_BORDER : WEFT_EARLY) && part->plan.slot_count > 0)
      WEFT_TRY(submit_cells(a, index, WEFT_EARLY, WEFT_LATE));
  }
  return WEFT_OK;
}

weft_status weft_form_submit(weft_form_operator *op, weft_vector *x, weft_vector *y) {
  return weft_form_submit_through(op, NULL, x, y);
}

weft_status weft_form_submit_through(weft_form_operator *op, const weft_form_detour *detour, weft_vector *x,
                                     weft_vector *y) {
  const application a = {op, x, y, weft_vector_block(y), weft_vector_type(y) == WEFT_FLOAT, detour};
  WEFT_CHECK(op->supports[a.single], WEFT_ERROR_UNSUPPORTED, "the form's physics has no kernel for %s",
             a.single ? "floats" : "doubles");
  WEFT_CHECK(a.block % op->plans[0].components == 0, WEFT_ERROR_ARGUMENT,
             "the form's physics has %d components, and the vector %d columns", op->plans[0].components, a.block);
  if (x) WEFT_TRY(weft_halo_update(x));
  WEFT_TRY(submit_phase(&a, WEFT_EARLY));
  WEFT_TRY(submit_phase(&a, WEFT_BORDER));
  WEFT_TRY(weft_halo_accumulate_send(y));
  WEFT_TRY(submit_phase(&a, WEFT_LATE));
  return weft_halo_accumulate_add(y);
}
