/* Moves cells between a job's rows and a group's lanes. */
#ifndef WEFT_LANES_ROWS_H
#define WEFT_LANES_ROWS_H

#include "codelets/lanes/group.h"

/* Gives each cell in `vacant` the job's next one, or -1 if none is left. Overwrites `slot`.
 * With `stepping`, cells whose time step is zero get their outcome and are passed over. */
WEFT_INLINE weft_simd weft_refill(weft_team team, const weft_job *job, bool stepping, weft_mask vacant, weft_simd cells,
                                  int slot) {
  for (int c = 0; c < WEFT_WIDTH; c++) {
    if (!weft_single(team) || !weft_holds(vacant, c)) continue;
    int cell = weft_take_cell(job);
    for (; stepping && cell >= 0 && weft_time_step(job, cell) == 0; cell = weft_take_cell(job))
      *weft_row(job->outcomes, cell) = 0;
    weft_cells(weft_slot(team, slot))[c] = cell;
  }
  weft_sync(team);
  cells = weft_select(vacant, *weft_slot(team, slot), cells);
  weft_sync(team);
  return cells;
}

/* Column `column` of the rows of the cells in `mask`; `others` for the rest. */
WEFT_INLINE weft_simd weft_read_column(weft_rows rows, int column, weft_mask mask, weft_simd cells, weft_simd others) {
#if WEFT_WIDTH == 8
  const __m512i offsets = _mm512_cvttpd_epi64(cells * (double)rows.stride);
  return _mm512_mask_i64gather_pd(others, _mm512_movepi64_mask((__m512i)mask), offsets, rows.values + column, 8);
#else
  for (int c = 0; c < WEFT_WIDTH; c++)
    if (weft_holds(mask, c)) weft_cells(&others)[c] = weft_row(rows, (int)weft_cells(&cells)[c])[column];
  return others;
#endif
}

WEFT_INLINE void weft_write_column(weft_rows rows, int column, weft_mask mask, weft_simd cells, weft_simd values) {
#if WEFT_WIDTH == 8
  const __m512i offsets = _mm512_cvttpd_epi64(cells * (double)rows.stride);
  _mm512_mask_i64scatter_pd(rows.values + column, _mm512_movepi64_mask((__m512i)mask), offsets, values, 8);
#else
  for (int c = 0; c < WEFT_WIDTH; c++)
    if (weft_holds(mask, c)) weft_row(rows, (int)weft_cells(&cells)[c])[column] = weft_cells(&values)[c];
#endif
}

#endif
