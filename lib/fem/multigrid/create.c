/* Makes the levels of a multigrid cycle: matrix-free ones that halve the degree, and from degree 1 on, matrices. */
#include "lib/fem/assemble.h"
#include "lib/fem/multigrid/cycle.h"
#include "lib/fem/multigrid/survey.h"
#include "lib/linalg/operator.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"
#include "lib/sparse/matrix.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_INVERTED = 128, MOST_VISITS = 8 };

/* Rows that are worth a part of their own. Messages between GPUs take much longer. */
enum { CPU_SHARE = 1000, GPU_SHARE = 100000 };

typedef struct {
  weft_multigrid *m;
  int block;
  weft_pool pool;
  weft_global share;
  weft_operator *assembled;                         /* the one of degree 1, unless it is the application's */
  int linear;                                       /* the level of degree 1 */
  const weft_form_operator *forms[WEFT_MAX_LEVELS]; /* up to that */
  weft_grid grids[WEFT_MAX_LEVELS];                 /* from that on; the one above has only an interpolation */
  weft_local cuts[2][WEFT_MAX_PARTS + 1];           /* of the latest two grids, by the parity of their level */
} builder;

static weft_status lower_degrees(builder *b) {
  weft_multigrid *m = b->m;
  for (m->levels[0].op = m->given;; b->linear++) {
    weft_level *level = &m->levels[b->linear];
    WEFT_TRY(weft_form_operator_of(__func__, level->op, &b->forms[b->linear]));
    const weft_space *space = b->forms[b->linear]->space;
    m->facts.levels[b->linear] = (weft_multigrid_level){space->nodes.count - 1, weft_layout_size(space->layout)};
    if (space->nodes.count == 2) return WEFT_OK;
    WEFT_TRY(weft_form_lower_degree(b->forms[0]->space, b->forms[b->linear], &level[1].space, &level[1].op));
  }
}

static bool is_last(const weft_division *division) {
  const int owner = weft_division_owner(division, 0);
  return division->total <= MOST_INVERTED && division->starts[owner + 1] == division->total;
}

/* The first level's vectors are cut as the application's are. */
static weft_status make_grids(builder *b) {
  weft_multigrid *m = b->m;
  weft_grid *grid = &b->grids[b->linear];
  WEFT_TRY(weft_form_divide(b->forms[b->linear], &b->pool, b->linear > 0 ? b->share : 0, &grid->division));
  WEFT_TRY(weft_form_assemble(b->forms[b->linear], &grid->division, &grid->matrix));
  WEFT_TRY_ALL(m->context, weft_grid_summarise(grid, &b->pool));
  const weft_diagonal_sizes diagonal = weft_grid_measure(grid);
  for (; !is_last(&grid->division) && grid + 1 < b->grids + WEFT_MAX_LEVELS; grid++) {
    WEFT_TRY(weft_grid_coarsen(grid, &b->pool, b->share, grid + 1));
    if (grid[1].division.total == 0) break;
  }
  if (is_last(&grid->division)) WEFT_TRY_ALL(m->context, weft_grid_invert(grid));
  m->facts.level_count = (int)(grid - b->grids) + 1;
  return weft_multigrid_precision(b->forms[b->linear], diagonal, grid, &m->facts.type);
}

/* A small grid has few parts, and the smallest have one. */
static void cut_grid(builder *b, int depth) {
  const weft_space *space = b->linear > 0 ? b->m->levels[b->linear].space : b->forms[0]->space;
  const weft_global count = b->grids[depth].division.count, worth = count / b->share;
  const int parts = space->part_count, used = worth < 1 ? 1 : worth < parts ? (int)worth : parts;
  weft_local *cuts = b->cuts[depth % 2];
  for (int p = 0; p < parts; p++) cuts[p + 1] = cuts[p] + space->parts[p].plan.owned_count;
  if (depth == 0 || (depth == b->linear && used == parts && cuts[parts] == count)) return;
  for (int p = 1; p <= parts; p++) cuts[p] = (weft_local)(p < used ? count * p / used : count);
}

/* Whether a matrix takes the level's values to the one above. Where there is only one part, the level of degree 1 has
 * the nodes of its space as they are. */
static bool is_interpolated(const builder *b, int depth) {
  const weft_context *context = b->m->context;
  return depth > b->linear || (depth == b->linear && depth > 0 && (context->rank_count > 1 || context->part_count > 1));
}

/* Its layout has ghosts for its own matrix, and for the interpolation to the level above. */
static weft_status make_matrix_level(builder *b, int depth) {
  weft_multigrid *m = b->m;
  weft_level *level = &m->levels[depth];
  weft_grid *grid = &b->grids[depth];
  cut_grid(b, depth);
  weft_cut_rows users[2] = {{&grid->matrix, b->cuts[depth % 2]}};
  if (is_interpolated(b, depth))
    users[1] =
        (weft_cut_rows){&grid[-1].interpolation, depth == b->linear ? level[-1].transfer.cuts : b->cuts[!(depth % 2)]};
  if (depth == b->linear && depth > 0) b->assembled = level->op;
  level->op = NULL;
  WEFT_TRY(weft_rows_create_layout(&grid->division, 1 + is_interpolated(b, depth), users, &level->layout));
  WEFT_TRY(weft_rows_to_matrix(&grid->matrix, m->facts.type, level->layout, level->layout, &level->matrix));
  weft_rows_free(&grid->matrix);
  m->facts.levels[depth].unknowns = grid->division.total;
  m->facts.levels[depth].entries = level->matrix->facts.entries;
  return weft_matrix_create_operator(level->matrix, &level->op);
}

static weft_status make_interpolation(builder *b, int depth) {
  weft_level *level = &b->m->levels[depth];
  weft_layout *rows = depth < b->linear ? level->transfer.layout : level->layout;
  WEFT_TRY(weft_rows_to_matrix(&b->grids[depth].interpolation, b->m->facts.type, rows, level[1].op->layout,
                               &level->interpolation));
  weft_rows_free(&b->grids[depth].interpolation);
  return weft_matrix_need_transpose(level->interpolation);
}

/* Aggregation loses something at each level, so that of degree 1 is visited twice, and those below it where that costs
 * little beside the level above. But the visits to a tiny level must not multiply, since each has a fixed cost. */
static int count_visits(const builder *b, int depth) {
  const weft_multigrid_level *levels = b->m->facts.levels, *level = &levels[depth];
  int so_far = 1;
  for (int above = 0; above < depth; above++) so_far *= levels[above].visits;
  if (depth < b->linear || b->grids[depth].inverted || so_far >= MOST_VISITS) return 1;
  return 1 + (depth == b->linear || level[-1].entries > 3 * level->entries);
}

/* The smoother takes the eigenvalues that the next level leaves, from a fixed one up. Thin cells and hanging nodes
 * raise the largest, and a wider interval needs a higher degree. */
static weft_status tune_smoother(const builder *b, int depth) {
  weft_chebyshev *smoother = b->m->levels[depth].smoother;
  if (!smoother) return WEFT_OK;
  WEFT_TRY(weft_chebyshev_estimate(smoother));
  weft_chebyshev_options *options = &smoother->options;
  const double least = depth >= b->linear ? 0.22 : depth > 0 ? 0.16 : 0.11; /* as measured: the least time to solve */
  options->range = options->largest / least;
  options->degree = (int)lround(1.05 * sqrt(options->range));
  return WEFT_OK;
}

static weft_status make_vectors(const builder *b, int depth) {
  weft_level *level = &b->m->levels[depth];
  const weft_chebyshev_options untuned = {.largest = 1, .type = b->m->facts.type};
  WEFT_TRY(weft_vector_create_typed(level->op->layout, b->block, untuned.type, &level->b));
  WEFT_TRY(weft_vector_create_typed(level->op->layout, b->block, untuned.type, &level->x));
  return b->grids[depth].inverted ? WEFT_OK : weft_chebyshev_create(level->op, b->block, &untuned, &level->smoother);
}

static weft_status make_transfer(builder *b, int depth) {
  weft_degree_transfer *transfer = &b->m->levels[depth].transfer;
  WEFT_TRY(weft_degree_transfer_create(b->forms[depth], b->forms[depth + 1], b->block, b->m->facts.type, transfer));
  return !is_interpolated(b, depth + 1)
             ? WEFT_OK
             : weft_degree_transfer_detach(transfer, b->forms[depth + 1], &b->grids[depth].interpolation);
}

/* The host waits for no task until its own work is done, so a GPU finds the diagonals meanwhile. */
static weft_status make_levels(builder *b) {
  weft_multigrid_facts *facts = &b->m->facts;
  for (int depth = 0; depth < b->linear; depth++) WEFT_TRY(make_vectors(b, depth));
  for (int depth = 0; depth < b->linear; depth++) WEFT_TRY(make_transfer(b, depth));
  for (int depth = b->linear; depth < facts->level_count; depth++) {
    WEFT_TRY(make_matrix_level(b, depth));
    WEFT_TRY(make_vectors(b, depth));
    if (is_interpolated(b, depth)) WEFT_TRY(make_interpolation(b, depth - 1));
  }
  for (int depth = 0; depth < facts->level_count; depth++) {
    facts->levels[depth].visits = count_visits(b, depth);
    WEFT_TRY(tune_smoother(b, depth));
  }
  return WEFT_OK;
}

static weft_status build(builder *b) {
  weft_multigrid *m = b->m;
  bool on_gpu = weft_home_is_gpu(m->context, 0);
  weft_ranks_allreduce(m->context->comm, &on_gpu, 1, MPI_C_BOOL, MPI_LOR);
  b->share = on_gpu ? GPU_SHARE : CPU_SHARE;
  WEFT_TRY(weft_scalar_create(m->context, b->block, &m->squares));
  WEFT_TRY(lower_degrees(b));
  WEFT_TRY(make_grids(b));
  return make_levels(b);
}

static weft_status create(weft_operator *op, int block, weft_operator **inverse) {
  weft_context *context = op->layout->context;
  builder b = {NULL, block};
  WEFT_NEW_ON_ALL(context, b.m);
  b.m->context = context;
  b.m->given = op;
  weft_status status = build(&b);
  for (weft_grid *grid = b.grids; grid < b.grids + WEFT_MAX_LEVELS; grid++) {
    weft_rows_free(&grid->matrix);
    weft_rows_free(&grid->interpolation);
  }
  weft_pool_free(&b.pool);
  if (b.assembled) {
    weft_operator_destroy(b.assembled);
    weft_space_destroy(b.m->levels[b.linear].space);
    b.m->levels[b.linear].space = NULL;
  }
  if (status == WEFT_OK) status = weft_multigrid_wrap(b.m, inverse);
  if (status != WEFT_OK) weft_multigrid_free(b.m);
  return status;
}

weft_status weft_multigrid_create(weft_operator *op, int block, weft_operator **inverse) {
  const weft_form_operator *form = NULL;
  WEFT_TRY(weft_form_operator_of(__func__, op, &form));
  WEFT_REQUIRE(inverse);
  *inverse = NULL;
  WEFT_TRY(weft_multigrid_check(form));
  return create(op, block, inverse);
}

/* A diagonal that is not positive is Jacobi's affair too. */
weft_status weft_multigrid_offer(void *form, int block, weft_operator **inverse) {
  const weft_form_operator *op = form;
  *inverse = NULL;
  bool pays = false;
  WEFT_TRY(weft_multigrid_pays(op, &pays));
  if (!pays) return WEFT_OK;
  const weft_status status = create(op->as_operator, block, inverse);
  return status == WEFT_ERROR_NUMERICAL ? WEFT_OK : status;
}
