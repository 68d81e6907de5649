/* The table by which codelets/degree moves a part's values between two degrees. */
#ifndef WEFT_MULTIGRID_CLAIMS_H
#define WEFT_MULTIGRID_CLAIMS_H

#include "codelets/degree/codelets.h"
#include "lib/fem/operator.h"

typedef struct weft_degree_part {
  weft_degree_arguments arguments;
  weft_buffer table;
  weft_buffer cells; /* on a GPU */
} weft_degree_part;

/* Makes the buffers of part `index`, whose arguments have their sizes, and notes where the arrays lie. `low_slots` is
 * by leaf. Suits weft_parallel_outer(). */
weft_status weft_degree_part_fill(const weft_form_operator *high, const weft_form_operator *low,
                                  const weft_local *low_slots, int index, weft_degree_part *part);

#endif
