/* The step from a form's operator to that of half its degree. */
#ifndef WEFT_MULTIGRID_DEGREES_H
#define WEFT_MULTIGRID_DEGREES_H

#include "lib/fem/multigrid/claims.h"
#include "lib/sparse/rows.h"

/* The same form on a new space of the next lower degree; `top` is the application's space. The caller destroys both,
 * even after an error. Collective. */
weft_status weft_form_lower_degree(const weft_space *top, const weft_form_operator *high, weft_space **space,
                                   weft_operator **low);

/* Interpolation from a vector of the low space, whose fixed nodes count as zero. Starts as {0}. */
typedef struct {
  weft_pool pool;
  weft_context *context;
  int part_count;
  weft_degree_part *parts;

  /* Once it is detached: a vector in whose parts the low space's ghosts are owned entries too. */
  weft_local *cuts;
  weft_layout *layout;
  weft_vector *nodes;
} weft_degree_transfer;

/* Collective. */
weft_status weft_degree_transfer_create(const weft_form_operator *high, const weft_form_operator *low, int block,
                                        weft_type type, weft_degree_transfer *transfer);

/* For a low level that is cut otherwise than its space. The low vector is then to be the transfer's `nodes`, and
 * `gather` gets the rows of the matrix that gives those. Collective. */
weft_status weft_degree_transfer_detach(weft_degree_transfer *transfer, const weft_form_operator *low,
                                        weft_rows *gather);

/* Destroy a low vector of the caller's first. */
void weft_degree_transfer_destroy(weft_degree_transfer *transfer);

/* `low` gets the transpose of the interpolation times b - image. */
weft_status weft_degree_transfer_down(const weft_degree_transfer *transfer, weft_vector *b, weft_vector *image,
                                      weft_vector *low);

/* Adds the interpolation of `low` to x. */
weft_status weft_degree_transfer_up(const weft_degree_transfer *transfer, weft_vector *low, weft_vector *x);

#endif
