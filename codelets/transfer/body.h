/* One pair of cells, a few columns at a time. Those are the lanes of a vector on a CPU, and threads on a GPU. */
#ifndef WEFT_CODELETS_TRANSFER_BODY_H
#define WEFT_CODELETS_TRANSFER_BODY_H

#include "codelets/element/constraints.h"
#include "codelets/transfer/codelets.h"

#include <math.h>

#ifdef __CUDACC__
enum { TRANSFER_COLUMNS = 4, TRANSFER_LANES = 1 };
#else
enum { TRANSFER_COLUMNS = 8, TRANSFER_LANES = TRANSFER_COLUMNS };
#endif

typedef struct {
  weft_cell_store store;
  double *owned, *ghosts;
  const char *cells;
} transfer_side;

typedef struct {
  int dimension, block;
  const weft_cell_pair *pairs;
  transfer_side from, to;
} transfer_view;

/* A thread has TRANSFER_LANES columns from `lane` on, at every `threads`th point from `thread` on. */
typedef struct {
  int thread, threads, lane;
  double *values, *spare; /* TRANSFER_COLUMNS for each point */
  double *matrices;       /* for each direction */
} transfer_crew;

enum { TRANSFER_MATRIX = WEFT_MAX_NODES * WEFT_MAX_NODES };

static inline transfer_side transfer_side_of(void *buffers[], int *next, const weft_cell_store *store) {
  transfer_side side = {*store, (double *)weft_data(buffers, (*next)++), NULL, NULL};
  if (store->parcel_size) return side;
  side.ghosts = (double *)weft_data(buffers, (*next)++);
  side.cells = (const char *)weft_data(buffers, (*next)++);
  return side;
}

static inline transfer_view transfer_view_of(void *buffers[], const weft_mesh_transfer_arguments *task) {
  int next = 1;
  const transfer_side from = transfer_side_of(buffers, &next, &task->from);
  const transfer_view view = {task->dimension, task->block, (const weft_cell_pair *)weft_data(buffers, 0) + task->first,
                              from, transfer_side_of(buffers, &next, &task->to)};
  return view;
}

WEFT_INLINE int32_t transfer_hanging(const transfer_side *side, int32_t cell) {
  return side->cells ? ((const int32_t *)(side->cells + side->store.hanging))[cell] : 0;
}

WEFT_INLINE double *transfer_row(const transfer_view *view, const transfer_side *side, int32_t cell, int k) {
  const weft_cell_store *store = &side->store;
  if (!side->cells) return side->owned + cell * store->parcel_size + store->parcel_head + (size_t)k * view->block;
  const uint32_t *indices = (const uint32_t *)(side->cells + store->indices);
  const uint32_t index =
      indices[weft_interleaved(cell, weft_power(store->nodes, view->dimension), store->group) + k * store->group];
  const bool extra = store->on_gpu && index >> WEFT_TAG_SHIFT == WEFT_EXTRA;
  const int32_t low = (int32_t)(index & WEFT_NODE_MASK);
  const int32_t node = extra ? ((const int32_t *)(side->cells + store->extra_nodes))[low] : low;
  return node < store->owned_count ? side->owned + (size_t)node * view->block
                                   : side->ghosts + (size_t)(node - store->owned_count) * view->block;
}

/* Row i of direction d has the Lagrange polynomials of `from` at centre[d] + scale times point i of `to`. */
WEFT_INLINE void transfer_find_basis(const transfer_crew *crew, const weft_cell_store *from, const weft_cell_store *to,
                                     double scale, const double centre[3], double *matrices) {
  for (int row = crew->thread; row < 3 * to->nodes && crew->lane == 0; row += crew->threads) {
    const int d = row / to->nodes, i = row % to->nodes;
    const double x = centre[d] + scale * to->points[i];
    for (int j = 0; j < from->nodes; j++) {
      double above = 1, below = 1;
      for (int k = 0; k < from->nodes; k++) {
        above *= k == j ? 1 : x - from->points[k];
        below *= k == j ? 1 : from->points[j] - from->points[k];
      }
      matrices[d * TRANSFER_MATRIX + i * from->nodes + j] = above / below;
    }
  }
}

/* Takes the lines along each direction in turn from `inputs` values to `outputs`. With a hanging code, only the lines
 * that it names change. */
WEFT_INLINE void transfer_interpolate(transfer_crew *crew, int dimension, int inputs, int outputs,
                                      const double *matrices, int32_t hanging) {
  int lines = weft_power(inputs, dimension) / inputs;
  for (int d = 0, below = 1; d < dimension; d++, below *= outputs, lines = lines / inputs * outputs) {
    for (int line = crew->thread; line < lines; line += crew->threads) {
      const int low = line % below, high = line / below, step = below * TRANSFER_COLUMNS;
      const bool stays = hanging && !(hanging & weft_hanging_bits(inputs, d, line % inputs, line / inputs));
      const double *in = crew->values + (low + high * below * inputs) * TRANSFER_COLUMNS + crew->lane;
      double *out = crew->spare + (low + high * below * outputs) * TRANSFER_COLUMNS + crew->lane;
      for (int i = 0; i < outputs; i++) {
        double sum[TRANSFER_LANES] = {0};
        for (int j = stays ? i : 0; j < (stays ? i + 1 : inputs); j++) {
          const double factor = stays ? 1 : matrices[d * TRANSFER_MATRIX + i * inputs + j];
          for (int lane = 0; lane < TRANSFER_LANES; lane++) sum[lane] += factor * in[j * step + lane];
        }
        for (int lane = 0; lane < TRANSFER_LANES; lane++) out[i * step + lane] = sum[lane];
      }
    }
    double *const result = crew->spare;
    crew->spare = crew->values;
    crew->values = result;
    weft_team_sync();
  }
}

/* A NaN is the largest. As integers, doubles of one sign are in the order of their sizes. */
WEFT_INLINE void transfer_raise(double *entry, double value) {
#ifdef __CUDACC__
  const long long bits = __double_as_longlong(isnan(value) ? fabs(value) : value);
  if (bits >= 0)
    atomicMax((long long *)entry, bits);
  else
    atomicMin((unsigned long long *)entry, (unsigned long long)bits);
#else
  *entry = value > *entry || value != value ? value : *entry;
#endif
}

/* Whether node k of the second cell is its own, and lies in the first. */
WEFT_INLINE bool transfer_reaches(const transfer_view *view, const weft_cell_pair *pair, int32_t hanging, int k) {
  const weft_cell_store *to = &view->to.store;
  if (hanging && hanging & weft_node_hanging_bits(view->dimension, to->nodes, k)) return false;
  for (int d = 0; pair->scale > 1 && d < view->dimension; d++, k /= to->nodes)
    if (fabs(pair->centre[d] + pair->scale * to->points[k % to->nodes]) > 1) return false;
  return true;
}

WEFT_INLINE void transfer_gather(const transfer_view *view, const transfer_crew *crew, int32_t cell, int column,
                                 int width) {
  for (int k = crew->thread; k < weft_power(view->from.store.nodes, view->dimension); k += crew->threads) {
    const double *WEFT_RESTRICT row = transfer_row(view, &view->from, cell, k) + column;
    double *WEFT_RESTRICT values = crew->values + k * TRANSFER_COLUMNS + crew->lane;
    for (int lane = 0; lane < TRANSFER_LANES; lane++) values[lane] = lane < width ? row[lane] : 0;
  }
}

WEFT_INLINE void transfer_scatter(const transfer_view *view, const transfer_crew *crew, const weft_cell_pair *pair,
                                  int column, int width) {
  const int32_t hanging = transfer_hanging(&view->to, pair->to);
  for (int k = crew->thread; k < weft_power(view->to.store.nodes, view->dimension); k += crew->threads) {
    if (!transfer_reaches(view, pair, hanging, k)) continue;
    double *WEFT_RESTRICT row = transfer_row(view, &view->to, pair->to, k) + column;
    const double *WEFT_RESTRICT values = crew->values + k * TRANSFER_COLUMNS + crew->lane;
    for (int lane = 0; lane < width; lane++)
      if (view->to.cells)
        transfer_raise(row + lane, values[lane]);
      else
        row[lane] = values[lane];
  }
}

/* The crew has room for six matrices: three resolve hanging nodes, and three lead to the other cell. */
WEFT_INLINE void transfer_pair(const transfer_view *view, transfer_crew crew, const weft_cell_pair *pair) {
  const weft_cell_store *from = &view->from.store, *to = &view->to.store;
  const int32_t hanging = transfer_hanging(&view->from, pair->from);
  const bool alike = pair->scale == 1 && from->nodes == to->nodes;
  double halves[3], *const onward = crew.matrices + 3 * TRANSFER_MATRIX;
  for (int d = 0; d < 3; d++) halves[d] = hanging >> (WEFT_UPPER_HALF_SHIFT + d) & 1 ? 0.5 : -0.5;
  if (hanging) transfer_find_basis(&crew, from, from, 0.5, halves, crew.matrices);
  if (!alike) transfer_find_basis(&crew, from, to, pair->scale, pair->centre, onward);
  for (int first = 0; first < view->block; first += TRANSFER_COLUMNS) {
    const int column = first + crew.lane, left = view->block - column;
    const int width = left < TRANSFER_LANES ? left : TRANSFER_LANES;
    if (width == TRANSFER_LANES) /* a constant makes vectors of the lanes */
      transfer_gather(view, &crew, pair->from, column, TRANSFER_LANES);
    else
      transfer_gather(view, &crew, pair->from, column, width);
    weft_team_sync();
    if (hanging) transfer_interpolate(&crew, view->dimension, from->nodes, from->nodes, crew.matrices, hanging);
    if (!alike) transfer_interpolate(&crew, view->dimension, from->nodes, to->nodes, onward, 0);
    if (width == TRANSFER_LANES)
      transfer_scatter(view, &crew, pair, column, TRANSFER_LANES);
    else
      transfer_scatter(view, &crew, pair, column, width);
    weft_team_sync();
  }
}

#endif
