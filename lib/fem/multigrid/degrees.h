/* The step from a form's operator to that of half its degree. */
#ifndef WEFT_MULTIGRID_DEGREES_H
#define WEFT_MULTIGRID_DEGREES_H

#include "codelets/degree/codelets.h"
#include "lib/fem/operator.h"
#include "lib/sparse/rows.h"

/* The same form on a new space of the next lower degree; `top` is the application's space. The caller destroys both,
 * even after an error. Collective. */
weft_status weft_form_lower_degree(const weft_space *top, const weft_form_operator *high, weft_space **space,
                                   weft_operator **low);

/* Interpolation has two factors. A sparse matrix gathers each cell's values from the low nodes, and so deals with
 * ghosts, hanging nodes and fixed ones. Then codelets/degree adds them to the high nodes. Starts as {0}. */
typedef struct {
  weft_pool pool;
  weft_context *context;
  int part_count;
  struct weft_degree_part *parts;
  weft_local *cuts; /* of the gathering matrix's rows */
  weft_layout *layout;
  weft_vector *cells;
} weft_degree_transfer;

/* Also gives the rows of the gathering matrix, whose row layout is the transfer's. Collective. */
weft_status weft_degree_transfer_create(const weft_form_operator *high, const weft_form_operator *low, int block,
                                        weft_type type, weft_degree_transfer *transfer, weft_rows *gather);

void weft_degree_transfer_destroy(weft_degree_transfer *transfer);

/* The cells get the transpose of the interpolation times b - image. */
weft_status weft_degree_transfer_down(const weft_degree_transfer *transfer, weft_vector *b, weft_vector *image);

/* Adds the cells' values to x. */
weft_status weft_degree_transfer_up(const weft_degree_transfer *transfer, weft_vector *x);

#endif
