/* The tasks of products with a matrix, and of what else sums over its rows. The block on a part's own columns works
 * while the ghosts travel. */
#include "lib/linalg/operator.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/error.h"
#include "lib/runtime/submit.h"
#include "lib/sparse/matrix.h"

#include <math.h>

/* Of the result y = a (sums) + b x + c z. */
typedef struct {
  weft_sparse_arguments arguments;
  weft_vector *x, *z, *y;
} sums;

typedef struct {
  weft_block *block;
  weft_side_name from, to; /* the sides of x and of y */
} pass;

typedef struct {
  struct starpu_data_descr buffers[6];
  int count;
} buffer_list;

static weft_sparse_operand add_operand(buffer_list *list, const weft_vector *v, int part, weft_side_name side,
                                       enum starpu_data_access_mode mode) {
  if (!v) return (weft_sparse_operand){0};
  const weft_entry_reals reals = weft_vector_reals(v);
  list->buffers[list->count] = (struct starpu_data_descr){v->parts[part].arrays[side].handle, mode};
  return (weft_sparse_operand){list->count++, reals.first, reals.stride};
}

static weft_status submit_pass(const weft_matrix *matrix, int part, pass p, sums s) {
  weft_sparse_arguments *a = &s.arguments;
  a->shape = p.block->shape;
  if (a->shape.piece_count == 0) return WEFT_OK;
  a->single = matrix->type.real == WEFT_MOVE_FLOAT;
  a->is_complex = matrix->type.width == 2;
  a->reals = weft_vector_reals(s.y).count;
  a->into_floats = weft_type_is_single(s.y->type);
  buffer_list list = {{{p.block->structure.handle, STARPU_R}, {p.block->values.handle, STARPU_R}}, 2};
  a->y = add_operand(&list, s.y, part, p.to, s.y->viewed || (s.z && s.z->parts == s.y->parts) ? STARPU_RW : STARPU_W);
  a->x = add_operand(&list, s.x, part, p.from, STARPU_R);
  a->z = s.z == s.y ? a->y : add_operand(&list, s.z, part, WEFT_OWNED_SIDE, STARPU_R);
  if (a->shape.spill_count > 0) {
    a->spill.buffer = list.count++;
    list.buffers[a->spill.buffer].mode = STARPU_W;
    WEFT_TRY(weft_spill_find(
        p.block->values.context, &p.block->pool, &p.block->spills, (size_t)p.block->shape.spill_count,
        (size_t)a->reals * (a->into_floats ? sizeof(float) : sizeof(double)), &list.buffers[a->spill.buffer].handle));
  }
  return weft_submit(
      matrix->context,
      &(weft_task){.codelet = &weft_sparse_rows_codelet,
                   .worker = weft_home(matrix->context, part),
                   .priority = p.to == WEFT_GHOST_SIDE ? WEFT_PRIORITY_BORDER : WEFT_PRIORITY_INTERIOR,
                   .arguments = a,
                   .arguments_size = sizeof *a,
                   .buffers = list.buffers,
                   .buffer_count = list.count,
                   .work = (double)p.block->slot_count * (double)weft_matrix_value_bytes(matrix) * s.y->block});
}

static weft_status submit_rows(const weft_matrix *matrix, sums s) {
  if (s.x) WEFT_TRY(weft_halo_update(s.x));
  for (int p = 0; p < matrix->part_count; p++)
    WEFT_TRY(
        submit_pass(matrix, p, (pass){&matrix->parts[p].blocks[WEFT_OWNED_SIDE], WEFT_OWNED_SIDE, WEFT_OWNED_SIDE}, s));
  s.z = s.y;
  s.arguments.b = 0;
  s.arguments.c = 1;
  for (int p = 0; s.arguments.term != WEFT_TERM_DIAGONAL && p < matrix->part_count; p++)
    WEFT_TRY(
        submit_pass(matrix, p, (pass){&matrix->parts[p].blocks[WEFT_GHOST_SIDE], WEFT_GHOST_SIDE, WEFT_OWNED_SIDE}, s));
  return WEFT_OK;
}

static weft_status submit_columns(weft_matrix *matrix, sums s) {
  WEFT_TRY(weft_matrix_need_transpose(matrix));
  sums outward = s;
  outward.z = NULL;
  for (int p = 0; p < matrix->part_count; p++)
    WEFT_TRY(submit_pass(
        matrix, p, (pass){&matrix->parts[p].transposes[WEFT_GHOST_SIDE], WEFT_OWNED_SIDE, WEFT_GHOST_SIDE}, outward));
  WEFT_TRY(weft_halo_accumulate_send(s.y));
  for (int p = 0; p < matrix->part_count; p++)
    WEFT_TRY(submit_pass(matrix, p,
                         (pass){&matrix->parts[p].transposes[WEFT_OWNED_SIDE], WEFT_OWNED_SIDE, WEFT_OWNED_SIDE}, s));
  return weft_halo_accumulate_add(s.y);
}

static weft_status check_operand(const weft_matrix *matrix, const char *name, const weft_vector *v, bool on_rows,
                                 const weft_vector *like) {
  WEFT_CHECK(v && v->layout == (on_rows ? matrix->facts.row_layout : matrix->facts.column_layout), WEFT_ERROR_ARGUMENT,
             "in a product, %s is NULL or lacks the matrix's %s layout", name, on_rows ? "row" : "column");
  WEFT_TRY(weft_vector_check_any("a product", v));
  WEFT_CHECK(weft_type_is_single(v->type) == weft_type_is_single(matrix->facts.type) &&
                 (matrix->type.width == 1 || weft_type_is_complex(v->type)),
             WEFT_ERROR_ARGUMENT, "in a product, %s must hold %s values as the matrix does", name, matrix->type.name);
  WEFT_CHECK(v->type == like->type, WEFT_ERROR_ARGUMENT, "in a product, one vector is complex and another real");
  WEFT_CHECK(v->block == like->block, WEFT_ERROR_ARGUMENT, "in a product, the vectors have blocks of %d and %d",
             like->block, v->block);
  return WEFT_OK;
}

static weft_status multiply(weft_matrix *matrix, weft_orientation orientation, sums s) {
  WEFT_CHECK(matrix && (unsigned)orientation <= WEFT_CONJUGATE_TRANSPOSED, WEFT_ERROR_ARGUMENT,
             "a product needs a matrix and a weft_orientation");
  const bool transposed = orientation != WEFT_AS_IS;
  WEFT_TRY(check_operand(matrix, "x", s.x, transposed, s.x));
  WEFT_TRY(check_operand(matrix, "y", s.y, !transposed, s.x));
  if (s.z) WEFT_TRY(check_operand(matrix, "z", s.z, !transposed, s.x));
  WEFT_CHECK(!weft_vectors_overlap(s.x, s.y), WEFT_ERROR_ARGUMENT, "in a product, x and y must differ");
  WEFT_CHECK(!s.z || s.z->first_column == s.y->first_column || !weft_vectors_overlap(s.z, s.y), WEFT_ERROR_ARGUMENT,
             "in a product, z shares only some of its columns with y");
  s.arguments.conjugate = orientation == WEFT_CONJUGATE_TRANSPOSED;
  return transposed ? submit_columns(matrix, s) : submit_rows(matrix, s);
}

weft_status weft_matrix_multiply(weft_matrix *matrix, weft_orientation orientation, weft_vector *x, weft_vector *y) {
  return multiply(matrix, orientation, (sums){{.a = 1}, x, NULL, y});
}

weft_status weft_matrix_multiply_add(weft_matrix *matrix, weft_orientation orientation, weft_vector *x,
                                     weft_vector *y) {
  return multiply(matrix, orientation, (sums){{.a = 1, .c = 1}, x, y, y});
}

static weft_status check_square(const char *call, const weft_matrix *matrix) {
  WEFT_CHECK(matrix && matrix->facts.row_layout == matrix->facts.column_layout, WEFT_ERROR_ARGUMENT,
             "%s needs a square matrix, with as many rows as columns on each rank", call);
  return WEFT_OK;
}

weft_status weft_matrix_combine(weft_matrix *matrix, double a, weft_vector *x, double b, double c, weft_vector *z,
                                weft_vector *y) {
  WEFT_TRY(check_square(__func__, matrix));
  WEFT_CHECK(z || c == 0, WEFT_ERROR_ARGUMENT, "%s: z is NULL, but c is not 0", __func__);
  return multiply(matrix, WEFT_AS_IS, (sums){{.a = a, .b = b, .c = c}, x, c == 0 ? NULL : z, y});
}

weft_status weft_matrix_diagonal(weft_matrix *matrix, weft_vector *diagonal) {
  WEFT_TRY(check_square(__func__, matrix));
  WEFT_TRY(diagonal && diagonal->type == matrix->facts.type ? weft_vector_check_dense(diagonal)
                                                            : weft_vector_check(__func__, diagonal));
  WEFT_CHECK(diagonal->layout == matrix->facts.row_layout, WEFT_ERROR_ARGUMENT,
             "%s: the vector lacks the matrix's layout", __func__);
  return submit_rows(matrix, (sums){.arguments = {.term = WEFT_TERM_DIAGONAL, .a = 1}, .y = diagonal});
}

weft_status weft_matrix_scale(weft_matrix *matrix, double real, double imaginary) {
  WEFT_REQUIRE(matrix);
  WEFT_CHECK(isfinite(real) && isfinite(imaginary) && (imaginary == 0 || matrix->type.width == 2), WEFT_ERROR_ARGUMENT,
             "a matrix of %s values cannot be scaled by %g%+gi", matrix->type.name, real, imaginary);
  for (int p = 0; p < matrix->part_count; p++) {
    for (int i = 0; i < 2 * WEFT_SIDES; i++) {
      const weft_block *block =
          &(i < WEFT_SIDES ? matrix->parts[p].blocks : matrix->parts[p].transposes)[i % WEFT_SIDES];
      const weft_scale_arguments arguments = {block->slot_count, matrix->type.real == WEFT_MOVE_FLOAT,
                                              matrix->type.width == 2, real, imaginary};
      if (block->slot_count > 0)
        WEFT_TRY(weft_submit(matrix->context,
                             &(weft_task){.codelet = &weft_sparse_scale_codelet,
                                          .worker = weft_home(matrix->context, p),
                                          .arguments = &arguments,
                                          .arguments_size = sizeof arguments,
                                          .buffers = &(struct starpu_data_descr){block->values.handle, STARPU_RW},
                                          .buffer_count = 1}));
    }
  }
  return WEFT_OK;
}

/* Squares are taken relative to the largest row sum, so that they neither overflow nor vanish. */
static weft_status measure(weft_matrix *matrix, weft_norm norm, weft_vector *totals, weft_scalar *result,
                           double *value) {
  sums s = {.arguments = {.term = WEFT_TERM_MAGNITUDE, .a = 1}, .y = totals};
  WEFT_TRY(norm == WEFT_NORM_L1 ? submit_columns(matrix, s) : submit_rows(matrix, s));
  WEFT_TRY(weft_vector_max(totals, result));
  WEFT_TRY(weft_scalar_get(result, value));
  if (*value < 0) *value = 0; /* the maximum of nothing */
  if (norm != WEFT_NORM_FROBENIUS || *value == 0 || !isfinite(*value)) return WEFT_OK;
  s.arguments.term = WEFT_TERM_SQUARE;
  s.arguments.divisor = *value;
  WEFT_TRY(submit_rows(matrix, s));
  WEFT_TRY(weft_vector_sum(totals, result));
  WEFT_TRY(weft_scalar_get(result, value));
  *value = s.arguments.divisor * sqrt(*value);
  return WEFT_OK;
}

weft_status weft_matrix_norm(weft_matrix *matrix, weft_norm norm, double *value) {
  WEFT_REQUIRE(matrix);
  WEFT_REQUIRE(value);
  WEFT_CHECK((unsigned)norm <= WEFT_NORM_FROBENIUS, WEFT_ERROR_ARGUMENT, "%d is not a weft_norm", (int)norm);
  weft_vector *totals = NULL;
  weft_scalar *result = NULL;
  weft_status status =
      weft_vector_create(norm == WEFT_NORM_L1 ? matrix->facts.column_layout : matrix->facts.row_layout, 1, &totals);
  if (status == WEFT_OK) status = weft_scalar_create(matrix->context, 1, &result);
  if (status == WEFT_OK) status = measure(matrix, norm, totals, result, value);
  weft_scalar_destroy(result);
  weft_vector_destroy(totals);
  return status;
}

static weft_status apply(void *matrix, weft_vector *x, weft_vector *y) {
  return weft_matrix_multiply(matrix, WEFT_AS_IS, x, y);
}
static weft_status combine(void *matrix, double a, weft_vector *x, double b, double c, weft_vector *z, weft_vector *y) {
  return weft_matrix_combine(matrix, a, x, b, c, z, y);
}
static weft_status diagonal_of(void *matrix, weft_vector *diagonal) { return weft_matrix_diagonal(matrix, diagonal); }

static weft_status row_sizes(void *matrix, weft_vector *sizes) {
  return submit_rows(matrix, (sums){.arguments = {.term = WEFT_TERM_MAGNITUDE, .a = 1}, .y = sizes});
}

weft_status weft_matrix_create_operator(weft_matrix *matrix, weft_operator **op) {
  WEFT_TRY(check_square(__func__, matrix));
  WEFT_TRY(weft_operator_create(matrix->facts.row_layout,
                                &(weft_operator_methods){.apply = apply,
                                                         .diagonal = diagonal_of,
                                                         .combine = combine,
                                                         .recordable = true,
                                                         .type = matrix->facts.type,
                                                         .takes_views = true},
                                matrix, op));
  (*op)->row_sizes = row_sizes;
  return WEFT_OK;
}
