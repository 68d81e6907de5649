/* The divergence of all fluxes in one cell; predict.h gives them. A first pass over the columns sums the mass flux and
 * the heat flux at each point, and a second makes each column's flux of these and tests it. */
#ifndef WEFT_FLAME_CELL_FLUXES_H
#define WEFT_FLAME_CELL_FLUXES_H

#include "codelets/flame/cell.h"

/* Advection damps the highest Legendre polynomial on each line, by this times the mass flux along it. */
#define CELL_STABILISATION 0.5

WEFT_INLINE void put_metric_on_line(weft_shape s, weft_cell_kind kind, const flame_cell *cell, const flame_job *job,
                                    int a, int b) {
  const double *points = weft_table(&job->cells, WEFT_TABLE_POINTS);
  const double *weights = weft_table(&job->cells, WEFT_TABLE_WEIGHTS);
  weft_map_line line;
  weft_map_point map;
  weft_map_on_line(s.dimension, kind, cell->team.map, cell->map_stride, weft_broadcast(points[a]),
                   weft_broadcast(points[b]), &line);
  double metric[3][3] = {{0}};
  for (int k = 0; k < s.nodes; k++) {
    if (kind > WEFT_AFFINE || k == 0) {
      weft_map_at(s.dimension, kind, cell->team.map, cell->map_stride, &line, weft_broadcast(points[k]), &map);
      const weft_reals inverse = weft_reciprocal(map.determinant);
      WEFT_UNROLL
      for (int n = 0; n < s.dimension * s.dimension; n++) {
        const weft_reals *u = map.adjugate[n / s.dimension], *v = map.adjugate[n % s.dimension];
        weft_reals entry =
            inverse * (s.dimension == 3 ? u[0] * v[0] + u[1] * v[1] + u[2] * v[2] : u[0] * v[0] + u[1] * v[1]);
        metric[n / s.dimension][n % s.dimension] = *weft_cells(&entry);
      }
    }
    const double weight = weights[a] * (s.dimension == 3 ? weights[b] : 1) * weights[k];
    const int flat = cell_point_at(s, s.dimension - 1, a, b, k).flat;
    WEFT_UNROLL
    for (int n = 0; n < s.dimension * s.dimension; n++) {
      const int i = n / s.dimension, j = n % s.dimension;
      if (j <= i && row_leads()) *cell_metric(s, cell, i, j, flat) = weight * metric[i][j];
    }
  }
}

WEFT_INLINE void put_metric(weft_shape s, const flame_cell *cell, const flame_job *job) {
  CELL_EACH_LINE (s, cell, a, b) {
    if (job->cells.kind <= WEFT_AFFINE)
      put_metric_on_line(s, WEFT_AFFINE, cell, job, a, b);
    else if (job->cells.kind == WEFT_MULTILINEAR)
      put_metric_on_line(s, WEFT_MULTILINEAR, cell, job, a, b);
    else
      put_metric_on_line(s, WEFT_CURVED, cell, job, a, b);
  }
}

/* Fills an array from the nodes' X, or from their frozen rows. */
WEFT_INLINE void cell_gather(weft_shape s, const flame_cell *cell, const flame_job *job, bool frozen, int first,
                             weft_reals *to) {
  CELL_EACH_LINE (s, cell, a, b) {
    WEFT_UNROLL
    for (int k = 0; k < s.nodes; k++) {
      const cell_point at = cell_point_at(s, s.dimension - 1, a, b, k);
      to[at.place] = row_load(frozen ? cell->rows[at.flat].frozen : cell->rows[at.flat].x, first);
    }
  }
  weft_team_sync();
  if (weft_team_hangs(&cell->team, &job->cells))
    weft_resolve_hanging(s, &cell->team, weft_table(&job->cells, WEFT_TABLE_HALF), false, to);
}

WEFT_INLINE void cell_differentiate(weft_shape s, const flame_cell *cell, const flame_job *job, int first) {
  const weft_contraction forth = {s.nodes, s.nodes, -1, WEFT_EVEN_ODD, false, false};
  cell_gather(s, cell, job, false, first, cell_array(s, cell, CELL_VALUES));
  WEFT_UNROLL
  for (int d = 0; d < s.dimension; d++)
    weft_sweep(s, &cell->team, forth, weft_table(&job->cells, WEFT_TABLE_SLOPES), d, cell_array(s, cell, CELL_VALUES),
               cell_array(s, cell, CELL_SLOPES + d));
  weft_team_sync();
}

/* A frozen factor: straight from its node, unless it had to be gathered into `array`. */
WEFT_INLINE weft_reals cell_factor(weft_shape s, const flame_cell *cell, bool hangs, int array, cell_point at,
                                   int first) {
  return hangs ? cell_array(s, cell, array)[at.place] : row_load(cell->rows[at.flat].frozen, first);
}

WEFT_INLINE void cell_put_number(double *number, double value) {
  if (row_leads()) *number = value;
}

/* The first pass, for one set of lanes. Without diffusion only the potential counts. */
WEFT_INLINE void cell_sum_fluxes(weft_shape s, const flame_cell *cell, const flame_job *job, int first) {
  const bool hangs = weft_team_hangs(&cell->team, &job->cells);
  const bool has_molar = first <= WEFT_THERMAL && WEFT_THERMAL < first + ROW_WIDTH;
  const weft_reals diffuses = weft_broadcast(job->settings.sweep == WEFT_SWEEP_TRANSPORT);
  const weft_reals counts = row_with(first, diffuses, WEFT_POTENTIAL, 1);
  cell_differentiate(s, cell, job, first);
  WEFT_ROLLED
  for (int row = 0; hangs && row < 2; row++)
    cell_gather(s, cell, job, true, row * job->cells.block + first, cell_array(s, cell, row));
  CELL_EACH_LINE (s, cell, a, b) {
    WEFT_UNROLL_ON_GPU
    for (int k = 0; k < s.nodes; k++) {
      const cell_point at = cell_point_at(s, s.dimension - 1, a, b, k);
      const weft_reals of_mass = counts * cell_factor(s, cell, hangs, 0, at, first);
      const weft_reals of_heat = -diffuses * cell_factor(s, cell, hangs, 1, at, job->cells.block + first);
      WEFT_UNROLL
      for (int d = 0; d < s.dimension; d++) {
        const weft_reals slope = cell_array(s, cell, CELL_SLOPES + d)[at.place];
        row_put_sums(of_mass * slope, of_heat * slope, first > 0, cell_number(s, cell, CELL_MASS_FLUX, d, at.flat),
                     cell_number(s, cell, CELL_HEAT_FLUX, d, at.flat));
        if (has_molar)
          cell_put_number(cell_number(s, cell, CELL_MOLAR_SLOPE, d, at.flat), row_lane(slope, WEFT_THERMAL));
      }
    }
  }
  weft_team_sync();
}

/* The mass flux across the planes of direction d, times the point's weight. */
WEFT_INLINE double cell_throughput(weft_shape s, const flame_cell *cell, int d, int flat) {
  double sum = 0;
  WEFT_UNROLL
  for (int j = 0; j < s.dimension; j++)
    sum += *cell_metric(s, cell, d, j, flat) * *cell_number(s, cell, CELL_MASS_FLUX, j, flat);
  return sum;
}

/* Each line's damping goes to its first point. */
WEFT_INLINE void put_damping(weft_shape s, const flame_cell *cell, const flame_job *job) {
  const double strength = job->settings.sweep == WEFT_SWEEP_TRANSPORT ? CELL_STABILISATION / 2 : 0;
  WEFT_UNROLL
  for (int d = 0; d < s.dimension; d++) {
    CELL_EACH_LINE (s, cell, a, b) {
      double sum = 0;
      WEFT_UNROLL
      for (int k = 0; k < s.nodes; k++)
        sum += __builtin_fabs(cell_throughput(s, cell, d, cell_point_at(s, d, a, b, k).flat));
      cell_put_number(cell_number(s, cell, CELL_DAMPING, d, cell_point_at(s, d, a, b, 0).flat), strength * sum);
    }
  }
}

/* Replaces the slopes by the fluxes. */
WEFT_INLINE void cell_put_fluxes(weft_shape s, const flame_cell *cell, const flame_job *job, int first) {
  const bool hangs = weft_team_hangs(&cell->team, &job->cells);
  const weft_reals diffuses = row_species(first, weft_broadcast(job->settings.sweep == WEFT_SWEEP_TRANSPORT));
  const weft_reals is_energy = row_with(first, weft_broadcast(0), WEFT_ENERGY, 1);
  if (hangs) cell_gather(s, cell, job, true, first, cell_array(s, cell, CELL_FACTORS));
  CELL_EACH_LINE (s, cell, a, b) {
    WEFT_UNROLL_ON_GPU
    for (int k = 0; k < s.nodes; k++) {
      const cell_point at = cell_point_at(s, s.dimension - 1, a, b, k);
      const weft_reals value = cell_array(s, cell, CELL_VALUES)[at.place];
      const weft_reals factor = -diffuses * cell_factor(s, cell, hangs, CELL_FACTORS, at, first);
      cell_look_ahead(cell, job, at.flat, first);
      weft_reals flux[3];
      WEFT_UNROLL
      for (int d = 0; d < s.dimension; d++) {
        const weft_reals slope =
            weft_product_add(value, weft_broadcast(*cell_number(s, cell, CELL_MOLAR_SLOPE, d, at.flat)),
                             cell_array(s, cell, CELL_SLOPES + d)[at.place]);
        flux[d] = weft_product_add(
            value, weft_broadcast(*cell_number(s, cell, CELL_MASS_FLUX, d, at.flat)),
            weft_product_add(factor, slope, is_energy * *cell_number(s, cell, CELL_HEAT_FLUX, d, at.flat)));
      }
      WEFT_UNROLL
      for (int d = 0; d < s.dimension; d++) {
        weft_reals sum = weft_broadcast(0);
        WEFT_UNROLL
        for (int j = 0; j < s.dimension; j++)
          sum = weft_sum_term(j, weft_broadcast(*cell_metric(s, cell, d, j, at.flat)), flux[j], sum);
        cell_array(s, cell, CELL_SLOPES + d)[at.place] = sum;
      }
    }
  }
  weft_team_sync();
}

/* Adds the fluxes and the damping of direction d to the factors' array, which the first direction overwrites. */
WEFT_INLINE void cell_test(weft_shape s, const flame_cell *cell, const flame_job *job, int d) {
  const weft_contraction back = {s.nodes, s.nodes, -1, WEFT_EVEN_ODD, true, true};
  const double *top = job->settings.top_mode;
  const int step = weft_step(s, d);
  CELL_EACH_LINE (s, cell, a, b) {
    const cell_point start = cell_point_at(s, d, a, b, 0);
    weft_reals *result = cell_array(s, cell, CELL_FACTORS) + start.place, wave = weft_broadcast(0),
               line[WEFT_MAX_NODES];
    WEFT_UNROLL
    for (int k = 0; k < s.nodes; k++)
      wave = weft_sum_term(k, weft_broadcast(top[k]), cell_array(s, cell, CELL_VALUES)[start.place + k * step], wave);
    wave *= -*cell_number(s, cell, CELL_DAMPING, d, start.flat);
    WEFT_UNROLL
    for (int k = 0; k < s.nodes; k++) line[k] = weft_sum_term(d, weft_broadcast(top[k]), wave, result[k * step]);
    weft_contract(back, weft_table(&job->cells, WEFT_TABLE_SLOPES), cell_array(s, cell, CELL_SLOPES + d) + start.place,
                  step, line, 1);
    WEFT_UNROLL
    for (int k = 0; k < s.nodes; k++) result[k * step] = line[k];
  }
  weft_team_sync();
}

/* The measures of the flow that WEFT_SWEEP_ADVECTION promises. */
WEFT_INLINE void cell_put_speeds(weft_shape s, const flame_cell *cell, int first) {
  CELL_EACH_LINE (s, cell, a, b) {
    for (int k = 0; k < s.nodes; k++) {
      const cell_point at = cell_point_at(s, s.dimension - 1, a, b, k);
      double crossing = 0, square = 0;
      WEFT_UNROLL
      for (int d = 0; d < s.dimension; d++) {
        const double throughput = cell_throughput(s, cell, d, at.flat);
        crossing += __builtin_fabs(throughput);
        square += throughput * *cell_number(s, cell, CELL_MASS_FLUX, d, at.flat);
      }
      weft_reals *result = cell_array(s, cell, CELL_FACTORS) + at.place;
      *result = row_with(first, row_with(first, *result, WEFT_THERMAL, square), WEFT_POTENTIAL, crossing);
    }
  }
  weft_team_sync();
}

/* The second pass, for one set of lanes. */
WEFT_INLINE void cell_give_divergence(weft_shape s, const flame_cell *cell, const flame_job *job, int first) {
  weft_reals *result = cell_array(s, cell, CELL_FACTORS);
  cell_put_fluxes(s, cell, job, first);
  WEFT_UNROLL
  for (int d = 0; d < s.dimension; d++) cell_test(s, cell, job, d);
  if (job->settings.sweep == WEFT_SWEEP_ADVECTION && first < WEFT_SPECIES) cell_put_speeds(s, cell, first);
  if (weft_team_hangs(&cell->team, &job->cells))
    weft_resolve_hanging(s, &cell->team, weft_table(&job->cells, WEFT_TABLE_HALF), true, result);
  CELL_EACH_LINE (s, cell, a, b) {
    WEFT_UNROLL
    for (int k = 0; k < s.nodes; k++) {
      const cell_point at = cell_point_at(s, s.dimension - 1, a, b, k);
      cell_give(cell, at.flat, first, result[at.place]);
    }
  }
}

/* The second pass goes backwards, so that it starts with the slopes that the first one ends with. */
WEFT_INLINE void cell_transport(weft_shape s, const flame_cell *cell, const flame_job *job) {
  const bool diffuses = job->settings.sweep == WEFT_SWEEP_TRANSPORT;
  put_metric(s, cell, job);
  ROW_EACH (first, diffuses ? job->settings.columns : (int)WEFT_SPECIES) cell_sum_fluxes(s, cell, job, first);
  put_damping(s, cell, job);
  bool at_hand = diffuses && !weft_team_hangs(&cell->team, &job->cells);
  for (int first = (job->settings.columns - 1) / ROW_WIDTH * ROW_WIDTH; first >= 0; first -= ROW_WIDTH) {
    if (!at_hand) cell_differentiate(s, cell, job, first);
    cell_give_divergence(s, cell, job, first);
    at_hand = false;
  }
}

#endif
