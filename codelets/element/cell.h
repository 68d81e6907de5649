/* A physics applied to one cell by sum factorisation: the body of the CPU and CUDA kernels. Include the physics first.
 *
 * Values go from the nodes to the points, and are differentiated there. The derivative along the last direction stays
 * in registers through the physics, until its transpose. */
#ifndef WEFT_ELEMENT_CELL_H
#define WEFT_ELEMENT_CELL_H

#include "codelets/element/constraints.h"
#include "codelets/element/frame.h"
#include "codelets/element/separable.h"

/* The library's constant-coefficient form has a kernel for each kind of cell. Any other has one for all. */
#ifndef WEFT_PHYSICS_BY_KIND
#define WEFT_PHYSICS_BY_KIND 0
#endif

/* A physics may say that with some parameters it neither reads the value nor tests it. */
#ifndef WEFT_PHYSICS_SKIPS_VALUES
#define WEFT_PHYSICS_SKIPS_VALUES(parameters) false
#endif

static inline bool weft_physics_suits(const weft_cell_job *job) {
  return job->components == WEFT_PHYSICS_COMPONENTS && job->coefficient_count == WEFT_PHYSICS_COEFFICIENTS &&
         job->single == (sizeof(weft_real) == sizeof(float));
}

/* Number `k` of a cell's map is one that its kernel reads. */
WEFT_INLINE bool weft_cell_needs(int dimension, weft_cell_kind kind, int k) {
  return !WEFT_PHYSICS_BY_KIND || kind != WEFT_CARTESIAN || k % (dimension + 1) == dimension;
}

/* Goes between nodes and points in all directions but x. A thread has the lines along the last direction that it
 * gathers, resolves and scatters, so that end needs no barrier. */
WEFT_INLINE void weft_cell_change_basis(weft_shape s, const weft_team *team, const weft_cell_job *job, bool back) {
  const weft_contraction c = {s.points, s.nodes, 1, WEFT_EVEN_ODD, back, false};
  WEFT_UNROLL
  for (int turn = 1; turn < s.dimension; turn++) {
    if (back) weft_team_sync();
    for (int component = 0; component < WEFT_PHYSICS_COMPONENTS; component++) {
      weft_reals *values = weft_work(s, team, component, 0);
      weft_sweep(s, team, c, weft_table(job, WEFT_TABLE_VALUES), back ? turn : s.dimension - turn, values, values);
    }
    if (!back) weft_team_sync();
  }
}

/* The change of basis along x and the derivative along it, or their transposes, while the line is in registers. */
WEFT_INLINE void weft_cell_sweep_x(weft_shape s, const weft_team *team, const weft_cell_job *job, bool back) {
  const weft_contraction change = {s.points, s.nodes, 1, WEFT_EVEN_ODD, back, false};
  const weft_contraction slope = {s.points, s.points, -1, WEFT_EVEN_ODD, back, back};
  const int step = weft_step(s, 0);
  for (int component = 0; component < WEFT_PHYSICS_COMPONENTS; component++) {
    WEFT_EACH_LINE(s, team, a, b, s.points, weft_layers(s, s.points)) {
      weft_reals *values = weft_work(s, team, component, 0) + weft_line_start(s, 0, a, b), line[WEFT_MAX_POINTS];
      weft_reals *slopes = weft_work(s, team, component, 1) + weft_line_start(s, 0, a, b);
      if (back) {
        WEFT_UNROLL
        for (int k = 0; k < s.points; k++) line[k] = values[k * step];
        weft_contract(slope, weft_table(job, WEFT_TABLE_SLOPES), slopes, step, line, 1);
        weft_contract(change, weft_table(job, WEFT_TABLE_VALUES), line, 1, values, step);
      } else {
        weft_contract(change, weft_table(job, WEFT_TABLE_VALUES), values, step, line, 1);
        WEFT_UNROLL
        for (int k = 0; k < s.points; k++) values[k * step] = line[k];
        weft_contract(slope, weft_table(job, WEFT_TABLE_SLOPES), line, 1, slopes, step);
      }
    }
  }
}

/* Array 1 + d gets the derivative in direction d; or its transpose is added to the values. */
WEFT_INLINE void weft_cell_differentiate(weft_shape s, const weft_team *team, const weft_cell_job *job, int d,
                                         bool back) {
  const weft_contraction c = {s.points, s.points, -1, WEFT_EVEN_ODD, back, back};
  for (int component = 0; component < WEFT_PHYSICS_COMPONENTS; component++) {
    weft_reals *values = weft_work(s, team, component, 0), *slopes = weft_work(s, team, component, 1 + d);
    weft_sweep(s, team, c, weft_table(job, WEFT_TABLE_SLOPES), d, back ? slopes : values, back ? values : slopes);
  }
}

/* From values at the nodes to values at the points, with their derivatives in all directions but the last. */
WEFT_INLINE void weft_cell_evaluate(weft_shape s, const weft_team *team, const weft_cell_job *job, bool collocated) {
  if (collocated) {
    weft_team_sync();
    weft_cell_differentiate(s, team, job, 0, false);
  } else {
    weft_cell_change_basis(s, team, job, false);
    weft_cell_sweep_x(s, team, job, false);
    if (s.dimension == 3) weft_team_sync();
  }
  if (s.dimension == 3) weft_cell_differentiate(s, team, job, 1, false);
  weft_team_sync();
}

/* Its transpose. */
WEFT_INLINE void weft_cell_integrate(weft_shape s, const weft_team *team, const weft_cell_job *job, bool collocated) {
  if (s.dimension == 3) {
    weft_cell_differentiate(s, team, job, 1, true);
    weft_team_sync();
  }
  if (collocated) {
    weft_cell_differentiate(s, team, job, 0, true);
    weft_team_sync();
  } else {
    weft_cell_sweep_x(s, team, job, true);
    weft_cell_change_basis(s, team, job, true);
  }
}

/* A line along the last direction: its values, and their derivatives in registers or in an array. */
typedef struct {
  weft_reals *value[WEFT_PHYSICS_COMPONENTS], *slope[WEFT_PHYSICS_COMPONENTS];
  int value_step, slope_step;
  bool skips_values;
} weft_cell_line;

/* Runs the physics at point k of the line, which is at `place` in the arrays and is the cell's point `number`.
 * With a `frame`, the point has no map, and `z` is its last coordinate. */
WEFT_INLINE void weft_cell_point(weft_shape s, const weft_team *team, const weft_cell_line *line, int k, int place,
                                 int number, const weft_frame *frame, weft_reals z, weft_point *point) {
  const int last = s.dimension - 1;
  WEFT_UNROLL
  for (int n = 0; n < WEFT_PHYSICS_COEFFICIENTS; n++) {
    const double *from = team->coefficients + (number * WEFT_PHYSICS_COEFFICIENTS + n) * team->group;
    point->coefficients[n] = team->one_cell ? weft_broadcast((weft_real)*from) : weft_read_doubles(from);
  }
  WEFT_UNROLL
  for (int c = 0; c < WEFT_PHYSICS_COMPONENTS; c++) {
    point->value[c] = line->skips_values ? weft_broadcast(0) : line->value[c][k * line->value_step];
    point->slope[c][last] = line->slope[c][k * line->slope_step];
    WEFT_UNROLL
    for (int d = 0; d < last; d++) point->slope[c][d] = weft_work(s, team, c, 1 + d)[place];
  }
  if (frame)
    weft_frame_point(frame, z, point);
  else
    weft_physics_point(point);
  WEFT_UNROLL
  for (int c = 0; c < WEFT_PHYSICS_COMPONENTS; c++) {
    if (!line->skips_values) line->value[c][k * line->value_step] = point->value[c];
    line->slope[c][k * line->slope_step] = point->slope[c][last];
    WEFT_UNROLL
    for (int d = 0; d < last; d++) weft_work(s, team, c, 1 + d)[place] = point->slope[c][d];
  }
}

WEFT_INLINE void weft_cell_points_on_line(weft_shape s, weft_cell_kind kind, const weft_team *team,
                                          const weft_cell_job *job, int a, int b, const weft_cell_line *line) {
  const weft_real *points = weft_table(job, WEFT_TABLE_POINTS), *weights = weft_table(job, WEFT_TABLE_WEIGHTS);
  const weft_real weight = s.dimension == 3 ? weights[a] * weights[b] : weights[a];
  const int last = s.dimension - 1, start = weft_line_start(s, last, a, b);
  weft_team_prefetch(s, team, kind, a, b);
  weft_map_line map;
  weft_point point;
  point.dimension = s.dimension;
  point.parameters = weft_table(job, WEFT_TABLE_PARAMETERS);
  weft_map_on_line(s.dimension, kind, team->map, s.teams, weft_broadcast(points[a]), weft_broadcast(points[b]), &map);
  if (kind <= WEFT_AFFINE) weft_map_at(s.dimension, kind, team->map, s.teams, &map, weft_broadcast(0), &point.map);
  const bool framed = kind == WEFT_MULTILINEAR && s.dimension == 3;
  weft_frame frame;
  if (framed) weft_frame_on_line(&map, &frame);
  const int unrolled = s.lean ? 1 : s.points;
#ifdef __CUDACC__
#pragma unroll 1
#endif
  for (int first = 0; first < s.points; first += unrolled) {
    WEFT_UNROLL_ON_GPU
    for (int i = 0; i < unrolled; i++) {
      const int k = first + i, number = a + s.points * (b + weft_layers(s, s.points) * k);
      if (kind > WEFT_AFFINE && !framed)
        weft_map_at(s.dimension, kind, team->map, s.teams, &map, weft_broadcast(points[k]), &point.map);
      point.weight = weight * weights[k];
      weft_cell_point(s, team, line, k, start + k * weft_step(s, last), number, framed ? &frame : NULL,
                      weft_broadcast(points[k]), &point);
    }
  }
}

WEFT_INLINE void weft_cell_points(weft_shape s, weft_cell_kind kind, const weft_team *team, const weft_cell_job *job) {
  const weft_contraction forth = {s.points, s.points, -1, WEFT_EVEN_ODD, false, false};
  const weft_contraction back = {s.points, s.points, -1, WEFT_EVEN_ODD, true, true};
  const weft_contraction only_back = {s.points, s.points, -1, WEFT_EVEN_ODD, true, false};
  const weft_real *slopes = weft_table(job, WEFT_TABLE_SLOPES);
  const int last = s.dimension - 1, step = weft_step(s, last);
  WEFT_EACH_LINE(s, team, a, b, s.points, weft_layers(s, s.points)) {
    const int start = weft_line_start(s, last, a, b);
    weft_reals own_slopes[WEFT_PHYSICS_COMPONENTS][WEFT_MAX_POINTS];
    weft_cell_line line;
    line.value_step = step;
    line.slope_step = s.lean ? step : 1;
    line.skips_values = !s.alone && WEFT_PHYSICS_SKIPS_VALUES(weft_table(job, WEFT_TABLE_PARAMETERS));
    WEFT_UNROLL
    for (int c = 0; c < WEFT_PHYSICS_COMPONENTS; c++) {
      line.value[c] = weft_work(s, team, c, 0) + start;
      line.slope[c] = s.lean ? weft_work(s, team, c, s.dimension) + start : own_slopes[c];
      weft_contract(forth, slopes, line.value[c], step, line.slope[c], line.slope_step);
    }
    if (!WEFT_PHYSICS_BY_KIND || kind == WEFT_CURVED)
      weft_cell_points_on_line(s, WEFT_CURVED, team, job, a, b, &line);
    else if (kind == WEFT_MULTILINEAR)
      weft_cell_points_on_line(s, WEFT_MULTILINEAR, team, job, a, b, &line);
    else
      weft_cell_points_on_line(s, WEFT_AFFINE, team, job, a, b, &line);
    WEFT_UNROLL
    for (int c = 0; c < WEFT_PHYSICS_COMPONENTS; c++) {
      if (line.skips_values)
        weft_contract(only_back, slopes, line.slope[c], line.slope_step, line.value[c], step);
      else
        weft_contract(back, slopes, line.slope[c], line.slope_step, line.value[c], step);
    }
#ifdef __CUDACC__
    if (s.alone) __syncwarp(); /* or the compiler would keep the map in registers from line to line, and spill */
#endif
  }
  weft_team_sync();
}

WEFT_INLINE bool weft_cell_is_separable(weft_shape s, weft_cell_kind kind) {
  return WEFT_PHYSICS_BY_KIND && s.points == s.nodes && kind == WEFT_CARTESIAN;
}

/* This and weft_cell_finish() replace the gathered values by the cell's share of the result, with the barriers that
 * both sides need. It returns whether there are hanging nodes. */
WEFT_INLINE bool weft_cell_begin(weft_shape s, weft_cell_kind kind, const weft_team *team, const weft_cell_job *job) {
  if (team->any_fixed)
    for (int c = 0; c < WEFT_PHYSICS_COMPONENTS; c++) weft_zero_fixed(s, team, weft_work(s, team, c, 0));
  const bool hangs = weft_team_hangs(team, job);
  for (int c = 0; hangs && c < WEFT_PHYSICS_COMPONENTS; c++)
    weft_resolve_hanging(s, team, weft_table(job, WEFT_TABLE_HALF), false, weft_work(s, team, c, 0));
  if (weft_cell_is_separable(s, kind)) {
    weft_team_sync();
    weft_separable_apply(s, team, job);
  } else {
    weft_cell_evaluate(s, team, job, s.points == s.nodes && job->rule.collocated);
    weft_cell_points(s, kind, team, job);
  }
  return hangs;
}

WEFT_INLINE void weft_cell_finish(weft_shape s, weft_cell_kind kind, const weft_team *team, const weft_cell_job *job,
                                  bool hangs) {
  const bool collocated = s.points == s.nodes && job->rule.collocated;
  if (!weft_cell_is_separable(s, kind)) {
    weft_cell_integrate(s, team, job, collocated);
    if (hangs && !collocated) weft_team_sync();
  }
  for (int c = 0; hangs && c < WEFT_PHYSICS_COMPONENTS; c++)
    weft_resolve_hanging(s, team, weft_table(job, WEFT_TABLE_HALF), true, weft_work(s, team, c, 0));
}

#endif
