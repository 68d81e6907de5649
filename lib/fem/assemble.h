/* The matrix of a form's operator, on the host. */
#ifndef WEFT_FEM_ASSEMBLE_H
#define WEFT_FEM_ASSEMBLE_H

#include "lib/fem/operator.h"
#include "lib/sparse/rows.h"

/* Divides the matrix's rows among the ranks as the space's nodes are, or among fewer: see weft_division_create(). */
weft_status weft_form_divide(const weft_form_operator *op, weft_pool *pool, weft_global least, weft_division *division);

/* Sorted rows. Component c of node n has the index n * components + c. Nodes of one cell have an entry even where it
 * is zero, unless one is fixed. Collective. */
weft_status weft_form_assemble(const weft_form_operator *op, const weft_division *division, weft_rows *rows);

#endif
