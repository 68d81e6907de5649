/* weft matrix, weft multiply and weft solve: commands on Matrix Market files. */
#include "apps/weft/command.h"
#include "apps/weft/solve.h"

#include <math.h>

typedef struct {
  weft_matrix *matrix;
  weft_vector *x, *y;
} operands;

static weft_status with_operands(const command_line *line, weft_status (*work)(const command_line *, operands *)) {
  operands o = {0};
  const weft_status status = work(line, &o);
  weft_vector_destroy(o.y);
  weft_vector_destroy(o.x);
  weft_matrix_destroy(o.matrix);
  return status;
}

/* As complex numbers, if any of the command's files holds some. */
static weft_status read_matrix(const command_line *line, operands *o) {
  weft_type type = WEFT_DOUBLE;
  for (int i = 0; i < line->operand_count; i++) {
    weft_market_header header;
    WEFT_TRY(weft_market_read_header(line->context, line->operands[i], &header));
    if (header.is_complex) type = WEFT_COMPLEX_DOUBLE;
  }
  return weft_market_read_matrix(line->context, line->operands[0], type, &o->matrix);
}

static weft_status describe(const command_line *line, operands *o) {
  WEFT_TRY(read_matrix(line, o));
  double norms[3];
  for (weft_norm norm = WEFT_NORM_L1; norm <= WEFT_NORM_FROBENIUS; norm++) {
    WEFT_TRY(weft_matrix_norm(o->matrix, norm, &norms[norm]));
    WEFT_CHECK(isfinite(norms[norm]), WEFT_ERROR_NUMERICAL, "the norms of %s are too large for a double",
               line->operands[0]);
  }
  const weft_matrix_facts *facts = weft_matrix_get_facts(o->matrix);
  return print_result(line, json_pack("{sI sI sI sf sf sf}", "rows", (json_int_t)facts->rows, "cols",
                                      (json_int_t)facts->columns, "nnz", (json_int_t)facts->entries, "l1_norm",
                                      norms[WEFT_NORM_L1], "linfty_norm", norms[WEFT_NORM_LINFTY], "frobenius_norm",
                                      norms[WEFT_NORM_FROBENIUS]));
}

static weft_status multiply(const command_line *line, operands *o) {
  WEFT_TRY(read_matrix(line, o));
  const weft_matrix_facts *facts = weft_matrix_get_facts(o->matrix);
  const bool transposed = option_text(line, "transpose") != NULL;
  WEFT_TRY(weft_market_read_vector(transposed ? facts->row_layout : facts->column_layout, line->operands[1],
                                   facts->type, &o->x));
  WEFT_TRY(weft_vector_create_typed(transposed ? facts->column_layout : facts->row_layout, weft_vector_block(o->x),
                                    facts->type, &o->y));
  WEFT_TRY(weft_matrix_multiply(o->matrix, transposed ? WEFT_TRANSPOSED : WEFT_AS_IS, o->x, o->y));
  return weft_market_write_vector(o->y, stdout);
}

static weft_status solve(const command_line *line, operands *o) {
  solve_request request;
  WEFT_TRY(read_solve_request(line, &request));
  weft_market_header header;
  WEFT_TRY(weft_market_read_header(line->context, line->operands[0], &header));
  WEFT_CHECK(header.rows == header.columns, WEFT_ERROR_INPUT,
             "%s has %lld rows and %lld columns: weft solve needs a square matrix", line->operands[0],
             (long long)header.rows, (long long)header.columns);
  request.symmetric = header.is_symmetric;
  WEFT_TRY(read_matrix(line, o));
  const weft_matrix_facts *facts = weft_matrix_get_facts(o->matrix);
  if (line->operand_count > 1) {
    WEFT_TRY(weft_market_read_vector(facts->row_layout, line->operands[1], facts->type, &o->y));
  } else {
    WEFT_TRY(weft_vector_create_typed(facts->row_layout, 1, facts->type, &o->y));
    WEFT_TRY(weft_vector_set(o->y, 1));
  }
  WEFT_TRY(weft_vector_create_typed(facts->row_layout, weft_vector_block(o->y), facts->type, &o->x));
  WEFT_TRY(solve_matrix(line, &request, o->matrix, o->y, o->x));
  return weft_market_write_vector(o->x, stdout);
}

static weft_status run_solve(const command_line *line) { return with_operands(line, solve); }
static weft_status run_describe(const command_line *line) { return with_operands(line, describe); }
static weft_status run_multiply(const command_line *line) { return with_operands(line, multiply); }

const command matrix_command = {.name = "matrix",
                                .usage = "A.mtx",
                                .summary = "Prints the size and the norms of a matrix in a Matrix Market file.",
                                .least_operands = 1,
                                .most_operands = 1,
                                .run = run_describe};

const command multiply_command = {
    .name = "multiply",
    .usage = "A.mtx X.mtx",
    .summary = "Prints the product A X as a Matrix Market array.",
    .least_operands = 2,
    .most_operands = 2,
    .options = (const command_option[]){{"transpose", NULL, "use the transpose of A, without conjugating it"}, {0}},
    .run = run_multiply};

const command solve_command = {
    .name = "solve",
    .usage = "A.mtx [B.mtx]",
    .summary = "Prints the solution of A X = B as a Matrix Market array.",
    .details = "Without B.mtx, B is a column of ones. The method and the residual go to standard error.",
    .least_operands = 1,
    .most_operands = 2,
    .options =
        (const command_option[]){
            {"method", "M", "cg, bicgstab or gmres (default: each in turn, until one converges)"},
            {"preconditioner", "P", "jacobi, none or, if built with KLU, lu (default: each in turn)"},
            {"rtol", "R",
             "the largest |B - A X| / |B| of a column (default: 1e-12, or if rounding allows no less, up to 1e-8, and "
             "1e-4 with lu); without it, a solution that is found to have under 3 digits is refused"},
            {"iterations", "N", "the most for a method (default 10000)"},
            {"restart", "N", "of GMRES (default: up to 2000, within 512 MiB a rank)"},
            {0}},
    .run = run_solve};
