/* The matrices of the `spmv` benchmark and of its peers. They are square, and made row by row from a kind and a size.
 */
#ifndef WEFT_BENCH_MATRICES_H
#define WEFT_BENCH_MATRICES_H

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

typedef enum {
  SEVEN_POINT,  /* on a cube of side `size` */
  ELEMENTS,     /* hexahedra of degree `detail`, `size` along each side; degree 1 is the 27-point stencil */
  UNSTRUCTURED, /* about `detail` neighbours within two places on a cube of side `size`, as in a tetrahedral mesh */
  POWER_LAW,    /* `size` rows whose lengths, and whose columns' popularity, have long tails */
  SCATTERED     /* `size` rows with `detail` entries anywhere */
} matrix_kind;

typedef struct {
  int kind, size, detail;
} matrix_recipe;

enum { LONGEST_ROW = 50000, PRODUCTS_IN_A_GRAPH = 16 };

static inline uint64_t mixed(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
  x = (x ^ x >> 27) * 0x94d049bb133111ebU;
  return x ^ x >> 31;
}

static inline double uniform(int64_t a, int64_t b) {
  return (double)(mixed(((uint64_t)a << 20) + (uint64_t)b + 1) >> 11) / 0x1p53;
}

static inline int64_t recipe_side(matrix_recipe r) {
  return r.kind == ELEMENTS ? (int64_t)r.size * r.detail + 1 : r.size;
}

static inline int64_t recipe_rows(matrix_recipe r) {
  return r.kind >= POWER_LAW ? r.size : recipe_side(r) * recipe_side(r) * recipe_side(r);
}

static inline int grid_row(matrix_recipe r, int64_t row, int64_t *columns) {
  const int64_t side = recipe_side(r), at[3] = {row % side, row / side % side, row / side / side};
  const int64_t p = r.detail, reach = r.kind == UNSTRUCTURED ? 2 : 1;
  int64_t low[3], high[3];
  for (int d = 0; d < 3; d++) {
    low[d] = r.kind == ELEMENTS ? (at[d] - 1) / p * p : at[d] - reach;
    high[d] = r.kind == ELEMENTS ? (at[d] / p + 1) * p : at[d] + reach;
    low[d] = low[d] < 0 ? 0 : low[d];
    high[d] = high[d] < side ? high[d] : side - 1;
  }
  int count = 0, place = 0;
  for (int64_t z = low[2]; z <= high[2]; z++)
    for (int64_t y = low[1]; y <= high[1]; y++)
      for (int64_t x = low[0]; x <= high[0]; x++, place++) {
        const int off_axis = (x != at[0]) + (y != at[1]) + (z != at[2]);
        if (r.kind == ELEMENTS || off_axis == 0 ||
            (r.kind == SEVEN_POINT ? off_axis == 1 : uniform(row, place) * 124 < r.detail))
          columns[count++] = (z * side + y) * side + x;
      }
  return count;
}

/* Writes the row's columns, which rise, and returns how many there are. */
static inline int recipe_row(matrix_recipe r, int64_t row, int64_t *columns) {
  if (r.kind < POWER_LAW) return grid_row(r, row, columns);
  const int length =
      r.kind == SCATTERED ? r.detail : (int)fmin(LONGEST_ROW, 3 / pow(1 - uniform(row, LONGEST_ROW), 0.8));
  int count = 0;
  for (int i = 0; i < length; i++) {
    const double u = (i + uniform(row, i)) / length;
    const int64_t column = (int64_t)(r.size * (r.kind == SCATTERED ? u : u * u * u));
    if (column < r.size && (count == 0 || column > columns[count - 1])) columns[count++] = column;
  }
  return count;
}

typedef struct {
  int64_t row_count;
  int64_t *starts, *columns; /* NULL if memory ran out */
  double *values;
} recipe_csr;

static inline recipe_csr recipe_rows_from(matrix_recipe r, int64_t first, int64_t end) {
  recipe_csr csr = {end - first, (int64_t *)calloc((size_t)(end - first + 1), sizeof(int64_t)), NULL, NULL};
  size_t room = 0;
  for (int64_t i = 0; csr.starts && i < csr.row_count; i++) {
    if ((size_t)csr.starts[i] + LONGEST_ROW > room) {
      room = 2 * room + 2 * (size_t)LONGEST_ROW;
      csr.columns =
          (int64_t *)reallocarray(csr.columns, room, sizeof(int64_t)); // NOLINT(bugprone-suspicious-realloc-usage)
      if (!csr.columns) return csr;
    }
    csr.starts[i + 1] = csr.starts[i] + recipe_row(r, first + i, csr.columns + csr.starts[i]);
  }
  csr.values = (double *)calloc(room + 1, sizeof(double));
  for (int64_t i = 0; csr.values && csr.starts && i < csr.row_count; i++)
    for (int64_t e = csr.starts[i]; e < csr.starts[i + 1]; e++)
      csr.values[e] = (double)((first + i + 3 * csr.columns[e]) % 1009) / 1009 - 0.3;
  return csr;
}

static inline void recipe_free(recipe_csr *csr) {
  free(csr->starts);
  free(csr->columns);
  free(csr->values);
}

static inline double recipe_input(int64_t index) { return (double)(index % 97) / 97 + 0.1; }

#endif
