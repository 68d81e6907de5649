/* The Krylov solvers on a CPU. */
#include "codelets/common/pointwise_cpu.h"
#include "codelets/krylov/decide.h"

void WEFT_CPU(krylov_invert)(void *buffers[], void *arguments) { weft_map_any_cpu(buffers, arguments, krylov_invert); }
void WEFT_CPU(krylov_mask)(void *buffers[], void *arguments) { weft_map_any_cpu(buffers, arguments, krylov_mask); }
void WEFT_CPU(krylov_unload)(void *buffers[], void *arguments) { weft_map_any_cpu(buffers, arguments, krylov_unload); }
void WEFT_CPU(cg_direction)(void *buffers[], void *arguments) { weft_map_any_cpu(buffers, arguments, cg_direction); }
void WEFT_CPU(cg_close)(void *buffers[], void *arguments) { weft_map_any_cpu(buffers, arguments, cg_close); }
void WEFT_CPU(bicgstab_direction)(void *buffers[], void *arguments) {
  weft_map_any_cpu(buffers, arguments, bicgstab_direction);
}
void WEFT_CPU(bicgstab_half)(void *buffers[], void *arguments) { weft_map_any_cpu(buffers, arguments, bicgstab_half); }
void WEFT_CPU(gmres_extend)(void *buffers[], void *arguments) { weft_map_any_cpu(buffers, arguments, gmres_extend); }
void WEFT_CPU(gmres_close)(void *buffers[], void *arguments) { weft_map_any_cpu(buffers, arguments, gmres_close); }

void WEFT_CPU(krylov_load)(void *buffers[], void *arguments) {
  weft_reduce_any_cpu(buffers, arguments, krylov_load, WEFT_FOLD_SUM, 1);
}

void WEFT_CPU(krylov_residual)(void *buffers[], void *arguments) {
  weft_reduce_any_cpu(buffers, arguments, krylov_residual, WEFT_FOLD_SUM, 3);
}

void WEFT_CPU(krylov_dots)(void *buffers[], void *arguments) {
  weft_reduce_any_cpu(buffers, arguments, krylov_dots, WEFT_FOLD_SUM, 2);
}

void WEFT_CPU(cg_residual)(void *buffers[], void *arguments) {
  weft_reduce_any_cpu(buffers, arguments, cg_residual, WEFT_FOLD_SUM, 2);
}

void WEFT_CPU(bicgstab_update)(void *buffers[], void *arguments) {
  weft_reduce_any_cpu(buffers, arguments, bicgstab_update, WEFT_FOLD_SUM, 2);
}

void WEFT_CPU(gmres_update)(void *buffers[], void *arguments) {
  weft_reduce_any_cpu(buffers, arguments, gmres_update, WEFT_FOLD_SUM, 1);
}

WEFT_INLINE void project_span(const weft_operands *o, weft_span at, int last, double *partials, size_t period) {
  const gmres_pair pair = gmres_pair_at(o, at, last);
  for (int k = 0; k <= last; k++, partials += 2 * period) {
    weft_terms terms;
    gmres_project(o, at, pair, k, &terms);
    for (size_t s = 0; s < 2; s++)
      weft_store_first(partials + s * period, at.count, weft_load(partials + s * period) + terms.of[s]);
  }
}

void WEFT_CPU(gmres_project)(void *buffers[], void *arguments) {
  const weft_operands o = weft_operands_of(buffers, arguments);
  if (!o.data[0] || !o.data[1]) __builtin_unreachable(); /* for the analyser */
  const int last = krylov_step(o.data[1]), sums = 2 * gmres_restart(&o);
  const weft_totals totals = weft_open_totals(&o, WEFT_FOLD_SUM, sums);
  const size_t size = o.arguments.entries * (size_t)o.arguments.block;
  weft_span at = {.count = WEFT_WIDTH, .general = true};
  size_t slot = 0;
  for (; at.offset + WEFT_WIDTH <= size; at.offset += WEFT_WIDTH) {
    project_span(&o, at, last, totals.partials + slot, totals.period);
    slot = slot + WEFT_WIDTH < totals.period ? slot + WEFT_WIDTH : 0;
  }
  at.count = (int)(size - at.offset);
  if (at.count > 0) project_span(&o, at, last, totals.partials + slot, totals.period);
  weft_close_totals(totals, o.arguments.block, WEFT_FOLD_SUM, sums);
}

void WEFT_CPU(krylov_decide)(void *buffers[], void *arguments) {
  const weft_krylov_arguments *a = arguments;
  krylov_columns columns = {a, weft_data(buffers, 0), weft_data(buffers, 1), 0, 0, 0, 1};
  for (; columns.first < a->block; columns.first += WEFT_WIDTH) {
    columns.lanes = weft_lanes_left(a->block, columns.first);
    krylov_decide_columns(columns);
  }
  krylov_decide_tail(a, columns.state, a->has_ticket ? weft_data(buffers, 2) : NULL);
}
