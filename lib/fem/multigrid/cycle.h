/* A multigrid cycle as the library sees it. */
#ifndef WEFT_MULTIGRID_CYCLE_H
#define WEFT_MULTIGRID_CYCLE_H

#include "lib/fem/multigrid/degrees.h"
#include "lib/linalg/chebyshev.h"

#include <weft/graph.h>
#include <weft/multigrid.h>

/* It owns all that it has, except that the first level may use the application's operator. */
typedef struct {
  weft_space *space;   /* of a matrix-free level below the first */
  weft_layout *layout; /* of a level with a matrix */
  weft_matrix *matrix; /* without a smoother, the inverse */
  weft_operator *op;
  weft_chebyshev *smoother;
  weft_vector *b, *x;

  weft_matrix
      *interpolation; /* from the next level: to this one if it has a matrix, or else to any `nodes` of `transfer` */
  weft_degree_transfer transfer;
} weft_level;

typedef struct {
  weft_context *context;
  weft_operator *given;
  weft_multigrid_facts facts;
  weft_level levels[WEFT_MAX_LEVELS];
  weft_scalar *squares; /* of the norms of the columns that enter */
  weft_graph *cycle;
} weft_multigrid;

/* Owns `multigrid`, from malloc(), only if it succeeds. Collective. */
weft_status weft_multigrid_wrap(weft_multigrid *multigrid, weft_operator **inverse);

void weft_multigrid_free(weft_multigrid *multigrid);

#endif
