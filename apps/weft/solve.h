/* How weft solve finds a method for a matrix of which it knows little. */
#ifndef WEFT_APP_SOLVE_H
#define WEFT_APP_SOLVE_H

#include "apps/weft/command.h"

typedef struct {
  weft_solver_options options;
  int method, preconditioner; /* among the choices of their options; -1 leaves it open */
  bool symmetric;
} solve_request;

weft_status read_solve_request(const command_line *line, solve_request *request);

/* Tries the methods that the request allows, from the cheapest to the surest, and says on standard error which won.
 * It may scale the matrix and b by one factor. */
weft_status solve_matrix(const command_line *line, const solve_request *request, weft_matrix *matrix, weft_vector *b,
                         weft_vector *x);

#endif
