/* What a cell kernel is given: a run of like cells, their nodes and shapes, the vectors, and the 1D basis.
 *
 * The reference cell is [-1, 1]^d, and its nodes and points are in lexicographic order with x fastest. Cells are stored
 * in groups, interleaved, so that the lanes that work on a group read neighbouring addresses: see weft_interleaved().
 */
#ifndef WEFT_ELEMENT_JOB_H
#define WEFT_ELEMENT_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define WEFT_ANYWHERE static constexpr __host__ __device__ __forceinline__
#else
#define WEFT_ANYWHERE static inline __attribute__((always_inline))
#endif

enum {
  WEFT_MAX_NODES = 9,   /* in a direction */
  WEFT_MAX_POINTS = 10, /* of a kernel's quadrature, in a direction */
  WEFT_MAX_MAP = 81,    /* numbers in a cell's map */
  WEFT_MAX_PARAMETERS = 16,
  WEFT_CPU_GROUP = 16
};

/* What kind of polynomial maps the reference cell to a cell. Each kind is a special case of the next. */
typedef enum { WEFT_CARTESIAN, WEFT_AFFINE, WEFT_MULTILINEAR, WEFT_CURVED, WEFT_CELL_KINDS } weft_cell_kind;

/* An index has a node of the part in its low bits: the owned ones come first, then the ghosts. The high bits are a tag.
 *
 * On a CPU the tag counts the following cells of the group that have the following nodes in this place.
 *
 * On a GPU it says which of the node's cells this is. Cell 0 writes to the result and cell t to plane t of the spill,
 * and a second kernel adds them up in that order. Owned nodes are sorted by falling number of cells, so the planes have
 * no gaps. WEFT_EXTRA marks a ghost, or a node with more cells than there are planes: the low bits then count along the
 * last plane, and `extra_nodes` has the node. */
enum { WEFT_TAG_SHIFT = 28, WEFT_NODE_MASK = (1 << WEFT_TAG_SHIFT) - 1, WEFT_EXTRA = 15 };

/* Where the job's tables begin. Matrices are in the form that WEFT_EVEN_ODD takes, except for WEFT_TABLE_HALF. */
enum {
  WEFT_TABLE_VALUES = 0,    /* points x nodes: the basis at the points; separable: the 1D mass matrix M */
  WEFT_TABLE_SLOPES = 100,  /* points x points: differentiates at the points; separable: M^-1 K */
  WEFT_TABLE_HALF = 200,    /* nodes x nodes: the basis at the nodes of the lower half of the interval */
  WEFT_TABLE_POINTS = 290,  /* the quadrature */
  WEFT_TABLE_WEIGHTS = 300, /* its weights */
  WEFT_TABLE_PARAMETERS = 310,
  WEFT_TABLE_SIZE = WEFT_TABLE_PARAMETERS + WEFT_MAX_PARAMETERS
};

/* How a form is integrated on one kind of cell. */
typedef struct {
  int points;      /* in a direction */
  bool collocated; /* the points are the nodes */
  union {
    double doubles[WEFT_TABLE_SIZE];
    float floats[WEFT_TABLE_SIZE];
  } tables;
} weft_cell_rule;

/* The arrays of the cells begin at the run's first cell, which begins a group. */
typedef struct weft_cell_job {
  int dimension;
  int nodes; /* in a direction */
  int count; /* of cells */
  weft_cell_kind kind;
  const uint32_t *indices;
  const double *maps;
  const double *coefficients; /* point by point */
  const int32_t *hanging;     /* a code a cell (see constraints.h), or NULL if all are 0 */
  const int32_t *fixed;       /* likewise */

  /* What the caller takes the physics to be. A kernel refuses a job that is not its own. */
  int components, coefficient_count;
  bool single;

  int block;
  bool diagonal; /* y is to be the operator's diagonal, and there is no x */
  bool border;   /* the cells may have ghost nodes */
  int32_t owned_count;
  const void *x, *x_ghosts;
  void *y, *y_ghosts;

  const int32_t *touched; /* CPU: owned nodes touched[g] to touched[g + 1] - 1 are first written by group g */
  void *spill;            /* GPU */
  const int32_t *extra_nodes;
  uint32_t planes[WEFT_EXTRA + 1]; /* where each begins, in entries */

  weft_cell_rule rule;
} weft_cell_job;

WEFT_ANYWHERE int weft_power(int base, int dimension) { return dimension == 2 ? base * base : base * base * base; }

/* The numbers in the map of a cell: a vector for each term. */
WEFT_ANYWHERE int weft_map_size(int dimension, weft_cell_kind kind) {
  return dimension * (kind <= WEFT_AFFINE ? dimension + 1 : weft_power(kind == WEFT_CURVED ? 3 : 2, dimension));
}

/* The most cells that a GPU's block works on: enough to fill its warps, and few enough for its shared memory. */
WEFT_ANYWHERE int weft_gpu_group(int dimension, int nodes) {
  if (dimension == 2) return nodes <= 5 ? 32 : 16;
  return nodes <= 3 ? 32 : nodes <= 5 ? 8 : nodes <= 7 ? 4 : 2;
}

/* Where the first of a cell's `size` items is. The others follow `group` apart. */
WEFT_ANYWHERE size_t weft_interleaved(unsigned cell, int size, unsigned group) {
  return (size_t)(cell / group) * size * group + cell % group;
}

#endif
