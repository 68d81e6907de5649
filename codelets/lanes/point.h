/* A point: what an application's right-hand side or Jacobian reads and writes. */
#ifndef WEFT_LANES_POINT_H
#define WEFT_LANES_POINT_H

#include "codelets/lanes/team.h"

typedef struct {
  weft_team team;
  const void *constants; /* as given to weft_problem_create() */
  int size;
  int unknowns, parameters, results, scratch; /* the first slot of each */
} weft_point;

WEFT_INLINE weft_simd weft_unknown(weft_point at, int i) { return *weft_slot(at.team, at.unknowns + i); }
WEFT_INLINE weft_simd weft_parameter(weft_point at, int i) { return *weft_slot(at.team, at.parameters + i); }

/* f_i. One lane sets it, and none may be left out. */
WEFT_INLINE void weft_set_slope(weft_point at, int i, weft_simd value) { *weft_slot(at.team, at.results + i) = value; }

/* df_i/dy_j. Those that no lane sets are zero. */
WEFT_INLINE void weft_set_derivative(weft_point at, int i, int j, weft_simd value) {
  *weft_slot(at.team, at.results + j * at.size + i) = value;
}

#endif
