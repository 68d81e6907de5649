/* The tasks of a multigrid cycle. */
#include "lib/fem/multigrid/cycle.h"

#include "codelets/smoother/codelets.h"
#include "lib/linalg/operator.h"
#include "lib/linalg/scalar.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/context.h"
#include "lib/runtime/graph.h"

#include <stdlib.h>

static weft_status restrict_residual(const weft_level *level, weft_vector *x) {
  weft_vector *image = level->smoother->image, *nodes = level->transfer.nodes;
  if (level->matrix) {
    WEFT_TRY(weft_matrix_combine(level->matrix, -1, x, 0, 1, level->b, image));
  } else {
    WEFT_TRY(weft_operator_apply(level->op, x, image));
    WEFT_TRY(weft_degree_transfer_down(&level->transfer, level->b, image, nodes ? nodes : level[1].b));
  }
  if (!level->interpolation) return WEFT_OK;
  return weft_matrix_multiply(level->interpolation, WEFT_TRANSPOSED, nodes ? nodes : image, level[1].b);
}

static weft_status add_correction(const weft_level *level, weft_vector *x) {
  weft_vector *nodes = level->transfer.nodes;
  if (level->matrix) return weft_matrix_multiply_add(level->interpolation, WEFT_AS_IS, level[1].x, x);
  if (nodes) WEFT_TRY(weft_matrix_multiply(level->interpolation, WEFT_AS_IS, level[1].x, nodes));
  return weft_degree_transfer_up(&level->transfer, nodes ? nodes : level[1].x, x);
}

static weft_status solve_level(const weft_multigrid *m, int depth);

/* Smoothing before and after is alike, which makes the cycle symmetric, and leaves the result in the level's x. */
static weft_status visit(const weft_multigrid *m, int depth, bool from_zero) { // NOLINT(misc-no-recursion): by level
  const weft_level *level = &m->levels[depth];
  if (!level->smoother) return weft_matrix_multiply(level->matrix, WEFT_AS_IS, level->b, level->x);
  weft_vector *pair[2] = {level->x, level->smoother->spare};
  WEFT_TRY(weft_chebyshev_steps(level->smoother, level->b, pair, from_zero));
  if (depth + 1 < m->facts.level_count) {
    WEFT_TRY(restrict_residual(level, pair[0]));
    WEFT_TRY(solve_level(m, depth + 1));
    WEFT_TRY(add_correction(level, pair[0]));
  }
  return weft_chebyshev_steps(level->smoother, level->b, pair, false);
}

static weft_status solve_level(const weft_multigrid *m, int depth) { // NOLINT(misc-no-recursion): by level
  for (int turn = 0; turn < m->facts.levels[depth].visits; turn++) WEFT_TRY(visit(m, depth, turn == 0));
  return WEFT_OK;
}

/* In a graph the steps of the small levels, which one worker has, run as one task. So there always is a graph. */
static weft_status submit_cycle(weft_multigrid *m) {
  if (m->context->recording) return solve_level(m, 0);
  if (!m->cycle) {
    WEFT_TRY(weft_graph_open(m->context));
    WEFT_TRY(weft_graph_close(m->context, solve_level(m, 0), &m->cycle));
  }
  return weft_graph_replay(m->cycle);
}

static weft_status convert(const weft_multigrid *m, weft_codelet *codelet, weft_operand outer, weft_operand inner) {
  return weft_smoother_submit(
      m->facts.type,
      (weft_pointwise){.codelet = codelet, .operands = {outer, inner}, .numbers = m->squares->value.handle});
}

static weft_status apply(void *data, weft_vector *r, weft_vector *z) {
  weft_multigrid *m = data;
  const weft_level *top = m->levels;
  WEFT_CHECK(r->block == top->b->block && r->type == WEFT_DOUBLE, WEFT_ERROR_ARGUMENT,
             "this multigrid cycle takes %d columns of doubles", top->b->block);
  WEFT_TRY(weft_vector_dot(r, r, m->squares));
  WEFT_TRY(convert(m, &weft_smoother_enter_codelet, (weft_operand){r, STARPU_R}, (weft_operand){top->b, STARPU_W}));
  WEFT_TRY(submit_cycle(m));
  return convert(m, &weft_smoother_leave_codelet, (weft_operand){z, STARPU_W}, (weft_operand){top->x, STARPU_R});
}

void weft_multigrid_free(weft_multigrid *multigrid) {
  if (!multigrid) return;
  weft_graph_destroy(multigrid->cycle);
  weft_scalar_destroy(multigrid->squares);
  for (weft_level *level = multigrid->levels; level < multigrid->levels + WEFT_MAX_LEVELS; level++) {
    weft_chebyshev_destroy(level->smoother);
    weft_vector_destroy(level->b);
    weft_vector_destroy(level->x);
  }
  for (weft_level *level = multigrid->levels; level < multigrid->levels + WEFT_MAX_LEVELS; level++) {
    weft_matrix_destroy(level->interpolation);
    weft_degree_transfer_destroy(&level->transfer);
    if (level->op != multigrid->given) weft_operator_destroy(level->op);
    weft_matrix_destroy(level->matrix);
    weft_layout_destroy(level->layout);
    weft_space_destroy(level->space);
  }
  free(multigrid);
}

static void destroy(void *multigrid) { weft_multigrid_free(multigrid); }

weft_status weft_multigrid_wrap(weft_multigrid *multigrid, weft_operator **inverse) {
  weft_operator *op = multigrid->given;
  const weft_chebyshev *smoother = multigrid->levels->smoother;
  WEFT_TRY(weft_operator_create(op->layout, &(weft_operator_methods){apply, .destroy = destroy, .recordable = true},
                                multigrid, inverse));
  if (smoother) (*inverse)->known = (weft_known_diagonal){op, op->version, smoother->inverse};
  return WEFT_OK;
}

const weft_multigrid_facts *weft_multigrid_get_facts(const weft_operator *inverse) {
  return inverse && inverse->methods.apply == apply ? &((const weft_multigrid *)inverse->data)->facts : NULL;
}
