/* Constraints within a cell: hanging nodes, and nodes on a Dirichlet boundary.
 *
 * Where a cell meets a coarser face or edge, it gathers that face's or edge's nodes, as its parent would have them.
 * Interpolating to the cell's half along each line that lies there, one direction after another, gives its own values.
 *
 * The hanging code has a byte for the lines along each direction. Its low four bits are for the faces that hold such
 * lines (first and last a, first and last b), and its high four for the edges. Bit 24 + d is set if the cell is the
 * upper half of its parent in direction d.
 *
 * The fixed code has a bit for each vertex, edge and face whose nodes count as zero: bit i + 3 j + 9 k, where i is 0 at
 * the first node in x, 2 at the last, and 1 between. */
#ifndef WEFT_ELEMENT_CONSTRAINTS_H
#define WEFT_ELEMENT_CONSTRAINTS_H

#include "codelets/element/team.h"

enum { WEFT_UPPER_HALF_SHIFT = 24 };

/* The hanging code of the parent's child `child`. Bit d of `faces` is for its outer face across direction d, and bit d
 * of `edges` for its outer edge along direction d. */
WEFT_ANYWHERE int32_t weft_hanging_code(int dimension, int child, int faces, int edges) {
  int32_t code = 0;
  for (int d = 0; d < dimension; d++) {
    const int along_a = d == 0 ? 1 : 0, along_b = d == 2 ? 1 : 2;
    const int side_a = child >> along_a & 1, side_b = child >> along_b & 1;
    const int byte = (faces >> along_a & 1) << side_a | (faces >> along_b & 1) << (2 + side_b) |
                     (edges >> d & 1) << (4 + side_a + 2 * side_b);
    code |= byte << 8 * d;
  }
  return code ? code | child << WEFT_UPPER_HALF_SHIFT : 0;
}

/* The bits of a hanging code that concern line (a, b) along `direction`. */
WEFT_INLINE int32_t weft_hanging_bits(int nodes, int direction, int a, int b) {
  const int at_a = (a == 0) | (a == nodes - 1) << 1, at_b = (b == 0) | (b == nodes - 1) << 1;
  return (at_a | at_b << 2 | (at_b & 1) * at_a << 4 | (at_b & 2) * at_a << 5) << 8 * direction;
}

/* Those that concern the cell's node k. */
WEFT_INLINE int32_t weft_node_hanging_bits(int dimension, int nodes, int k) {
  const int at[3] = {k % nodes, k / nodes % nodes, k / nodes / nodes};
  int32_t bits = 0;
  for (int d = 0; d < dimension; d++) bits |= weft_hanging_bits(nodes, d, at[d == 0 ? 1 : 0], at[d == 2 ? 1 : 2]);
  return bits;
}

/* Whether to call weft_resolve_hanging(). The teams of a GPU block share their barriers, so they must all agree: if the
 * job has hanging nodes, this is a barrier. */
WEFT_INLINE bool weft_team_hangs(const weft_team *team, const weft_cell_job *job) {
  return job->hanging && weft_team_sync_any(team->any_hanging != 0);
}

/* The upper half is the lower one with the line reversed, so that vector lanes of either kind share one matrix. */
WEFT_INLINE void weft_hanging_lanes(weft_shape s, const weft_team *team, weft_contraction c, const weft_real *half,
                                    int d, weft_reals *cell) {
  const int last = s.nodes - 1, step = weft_step(s, d);
  const int32_t upper = 1 << (WEFT_UPPER_HALF_SHIFT + d);
  WEFT_EACH_LINE(s, team, a, b, s.nodes, weft_layers(s, s.nodes)) {
    const int32_t bits = weft_hanging_bits(s.nodes, d, a, b);
    if (!(team->any_hanging & bits)) continue;
    weft_reals line[WEFT_MAX_NODES], *values = cell + weft_line_start(s, d, a, b);
    WEFT_UNROLL
    for (int k = 0; k <= last; k++)
      line[k] = weft_where(team->hanging, upper, values[(last - k) * step], values[k * step]);
    weft_contract(c, half, line, 1, line, 1);
    WEFT_UNROLL
    for (int k = 0; k <= last; k++)
      values[k * step] =
          weft_where(team->hanging, bits, weft_where(team->hanging, upper, line[last - k], line[k]), values[k * step]);
  }
}

/* A single lane reverses the matrix, once for all its lines. */
WEFT_INLINE void weft_hanging_lines(weft_shape s, const weft_team *team, weft_contraction c, const weft_real *half,
                                    int d, weft_reals *cell) {
  const int size = s.nodes * s.nodes, step = weft_step(s, d);
  const bool upper = team->any_hanging >> (WEFT_UPPER_HALF_SHIFT + d) & 1;
  weft_real own[WEFT_MAX_NODES * WEFT_MAX_NODES];
  WEFT_UNROLL_ON_GPU
  for (int k = 0; k < size; k++) own[k] = upper ? half[size - 1 - k] : half[k];
  WEFT_EACH_LINE(s, team, a, b, s.nodes, weft_layers(s, s.nodes)) {
    weft_reals *values = cell + weft_line_start(s, d, a, b);
    if (team->any_hanging & weft_hanging_bits(s.nodes, d, a, b)) weft_contract(c, own, values, step, values, step);
  }
}

/* The same for a team with a thread for each line. Seen from the parent's corner, only the lines with a = 0 or b = 0
 * can hang. The first threads take those, so that most warps have nothing to do. */
WEFT_INLINE void weft_hanging_corner(weft_shape s, const weft_team *team, weft_contraction c, const weft_real *half,
                                     int d, weft_reals *cell) {
  const int last = s.nodes - 1, t = team->thread, corner = team->any_hanging >> WEFT_UPPER_HALF_SHIFT;
  const int32_t bits = t == 0 ? 0xff : s.dimension == 2 || t > 2 * last ? 0 : t <= last ? 0x3 : 0xc;
  if (!(team->any_hanging & bits << 8 * d)) return;
  int step[3] = {0};
  WEFT_UNROLL
  for (int e = 0; e < s.dimension; e++) {
    step[e] = corner >> e & 1 ? -weft_step(s, e) : weft_step(s, e);
    cell += corner >> e & 1 ? last * weft_step(s, e) : 0;
  }
  cell += t <= last ? t * step[d == 2 ? 1 : 2] : (t - last) * step[d == 0 ? 1 : 0];
  const weft_reals vertex = *cell; /* which the parent shares: the matrix's first row only copies it */
  weft_reals *rest = cell + step[d];
  c.rows = last;
  weft_contract(c, half + s.nodes, c.transposed ? rest : cell, step[d], c.transposed ? cell : rest, step[d]);
  if (c.transposed) *cell += vertex;
}

/* Turns gathered values into the cell's own, or applies the transpose of that. `half` is WEFT_TABLE_HALF.
 * A barrier must come before it. */
WEFT_INLINE void weft_resolve_hanging(weft_shape s, const weft_team *team, const weft_real *half, bool transposed,
                                      weft_reals *values) {
  const weft_contraction c = {s.nodes, s.nodes, 1, WEFT_GENERAL, transposed, false};
  WEFT_UNROLL_ON_GPU
  for (int turn = 0; turn < s.dimension; turn++) {
    const int d = transposed ? s.dimension - 1 - turn : turn;
    if (weft_team_has_threads(s))
      weft_hanging_corner(s, team, c, half, d, values);
    else if (WEFT_LANES == 1)
      weft_hanging_lines(s, team, c, half, d, values);
    else
      weft_hanging_lanes(s, team, c, half, d, values);
    weft_team_sync();
  }
}

WEFT_INLINE int weft_node_class(int nodes, int i) { return (i > 0) + (i == nodes - 1); }

/* The bit of a fixed code that concerns node k of line (a, b) along the last direction. */
WEFT_INLINE int32_t weft_fixed_bit(weft_shape s, int a, int b, int k) {
  const int last = weft_node_class(s.nodes, k);
  return 1 << (weft_node_class(s.nodes, a) + 3 * (s.dimension == 3 ? weft_node_class(s.nodes, b) + 3 * last : last));
}

/* Each thread works on the line along the last direction that it gathered, so it needs no barrier before this. */
WEFT_INLINE void weft_zero_fixed(weft_shape s, const weft_team *team, weft_reals *values) {
  const int last = s.dimension - 1;
  WEFT_EACH_LINE(s, team, a, b, s.nodes, weft_layers(s, s.nodes)) {
    WEFT_UNROLL_ON_GPU
    for (int k = 0; k < s.nodes; k++) {
      const int32_t bit = weft_fixed_bit(s, a, b, k);
      weft_reals *value = values + weft_line_start(s, last, a, b) + k * weft_step(s, last);
      if (team->any_fixed & bit) *value = weft_where(team->fixed, bit, weft_broadcast(0), *value);
    }
  }
}

#endif
