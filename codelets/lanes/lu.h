/* Dense LU factors with partial pivoting, on a team. Each cell of a group has its own pivots. */
#ifndef WEFT_LANES_LU_H
#define WEFT_LANES_LU_H

#include "codelets/lanes/team.h"

/* Slots of the scratch. Entry (i, j) of the matrix is at `matrix + j * size + i`. */
typedef struct {
  int size;
  int matrix; /* size * size */
  int pivots; /* 2 * size: the row that each was swapped with, and then the reciprocals of U's diagonal */
  int work;   /* WEFT_LANES_WORK(size) */
} weft_lu;

WEFT_INLINE weft_simd *weft_lu_entry(weft_team team, weft_lu lu, int i, int j) {
  return weft_slot(team, lu.matrix + j * lu.size + i);
}

/* Swaps the slots `first` + `row` and `first` + `other`, where `other` differs from cell to cell. */
WEFT_INLINE void weft_swap_rows(weft_team team, int first, int row, weft_simd other) {
  if (!weft_some(other != (double)row)) return;
  for (int c = 0; c < WEFT_WIDTH; c++) {
    double *a = weft_cells(weft_slot(team, first + row)) + c;
    double *b = weft_cells(weft_slot(team, first + (int)weft_cells(&other)[c])) + c;
    const double kept = *a;
    *a = *b;
    *b = kept;
  }
}

/* Factors the matrix in place. Returns the cells whose matrix is singular or not finite. Ends with a weft_sync(). */
WEFT_INLINE weft_mask weft_lu_factor(weft_team team, weft_lu lu) {
  weft_mask failed = weft_splat(0) > 0;
  for (int k = 0; k < lu.size; k++) {
    const weft_largest pivot = weft_arg_max(team, lu.matrix + k * lu.size, k, lu.size, lu.work);
    failed = failed | weft_not((pivot.value > 0) & weft_is_finite(pivot.value));
    WEFT_FOR_EACH (team, j, lu.size) weft_swap_rows(team, lu.matrix + j * lu.size, k, pivot.index);
    weft_sync(team);
    const weft_simd inverse = 1 / *weft_lu_entry(team, lu, k, k);
    if (weft_single(team)) {
      *weft_slot(team, lu.pivots + k) = pivot.index;
      *weft_slot(team, lu.pivots + lu.size + k) = inverse;
    }
    WEFT_FOR_EACH (team, below, lu.size - k - 1) {
      const int i = k + 1 + below;
      const weft_simd factor = *weft_lu_entry(team, lu, i, k) *= inverse;
      for (int j = k + 1; j < lu.size; j++)
        *weft_lu_entry(team, lu, i, j) =
            weft_fma(-factor, *weft_lu_entry(team, lu, k, j), *weft_lu_entry(team, lu, i, j));
    }
    weft_sync(team);
  }
  return failed;
}

/* Replaces the right-hand side in the slots from `vector` on by the solution. Ends with a weft_sync(). */
WEFT_INLINE void weft_lu_solve(weft_team team, weft_lu lu, int vector) {
  for (int k = 0; k < lu.size && weft_single(team); k++)
    weft_swap_rows(team, vector, k, *weft_slot(team, lu.pivots + k));
  weft_sync(team);
  for (int k = 0; k + 1 < lu.size; k++) {
    const weft_simd known = -*weft_slot(team, vector + k);
    WEFT_FOR_EACH (team, below, lu.size - k - 1) {
      weft_simd *x = weft_slot(team, vector + k + 1 + below);
      *x = weft_fma(*weft_lu_entry(team, lu, k + 1 + below, k), known, *x);
    }
    weft_sync(team);
  }
  const int inverses = lu.pivots + lu.size;
  for (int k = lu.size - 1; k > 0; k--) {
    const weft_simd known = -*weft_slot(team, vector + k) * *weft_slot(team, inverses + k);
    WEFT_FOR_EACH (team, i, k)
      *weft_slot(team, vector + i) = weft_fma(*weft_lu_entry(team, lu, i, k), known, *weft_slot(team, vector + i));
    weft_sync(team);
  }
  WEFT_FOR_EACH (team, i, lu.size) *weft_slot(team, vector + i) *= *weft_slot(team, inverses + i);
  weft_sync(team);
}

#endif
