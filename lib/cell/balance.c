/* Decides which cells form which batch, and which batches go to other ranks. Work is counted in steps of a cell. */
#include "lib/cell/cells.h"

#include "lib/comm/route.h"
#include "lib/runtime/context.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

#define GPU_SPEED 100.0     /* in CPU cores */
#define BATCH_WORK 2e7      /* operations, about 0.3 ms of a core: the least that repays a batch's three tasks */
#define UNKNOWN_STEPS 4     /* of a cell, before the first advance */
#define TOLERATED_LOAD 1.04 /* over a rank's share */
enum { CPU_COLUMNS = 64, GPU_COLUMNS = 4096 }; /* the most that a part is dealt into */

typedef struct {
  double steps, speed, workers;
} rank_load;

/* A part's cells that no batch has yet: those from `first` on in its order. */
typedef struct {
  weft_histogram costs;
  int first;
  double steps;
} remainder_of_part;

typedef struct {
  weft_cells *cells;
  weft_pool pool;
  weft_arrangement *made;
  remainder_of_part *parts;
  rank_load own, *ranks;
  int cpus, gpus;
  int cpu_workers[STARPU_NMAXWORKERS];
} balancer;

static weft_status read_costs(balancer *b) {
  weft_cells *cells = b->cells;
  WEFT_NEW(&b->pool, b->parts, cells->part_count);
  WEFT_NEW(&b->pool, b->ranks, cells->context->rank_count);
  for (int i = 0; i < cells->part_count; i++) {
    weft_cell_part *part = &cells->parts[i];
    weft_histogram *costs = &b->parts[i].costs;
    if (cells->counted) {
      WEFT_TRY(weft_buffer_acquire(cells->context, &part->tally, STARPU_R));
      *costs = ((const weft_tally *)part->tally.host)->last;
      weft_buffer_release(&part->tally);
    } else {
      costs->cells[0] = (unsigned)part->count;
      costs->steps[0] = UNKNOWN_STEPS * (unsigned long long)part->count;
    }
    for (int c = 0; c < WEFT_COST_CLASSES; c++) b->parts[i].steps += (double)costs->steps[c];
    b->own.steps += b->parts[i].steps;
  }
  const bool on_gpu = weft_home_is_gpu(cells->context, 0);
  b->gpus = on_gpu ? (int)starpu_cuda_worker_get_count() : 0;
  b->cpus = (int)starpu_worker_get_ids_by_type(STARPU_CPU_WORKER, b->cpu_workers, STARPU_NMAXWORKERS);
  b->own.workers = on_gpu ? b->gpus : b->cpus;
  b->own.speed = b->cpus + GPU_SPEED * b->gpus;
  return WEFT_OK;
}

static weft_status add_batch(balancer *b, weft_batch_place place, double steps) {
  weft_arrangement *made = b->made;
  if (place.selection.count <= 0) return WEFT_OK;
  if ((made->count & (made->count - 1)) == 0) { /* doubles its room at each power of two */
    weft_batch *grown = NULL;
    WEFT_NEW(&made->pool, grown, 2 * made->count + 1);
    for (int i = 0; i < made->count; i++) grown[i] = made->batches[i];
    made->batches = grown;
  }
  made->batches[made->count++] = (weft_batch){.place = place, .steps = steps};
  return WEFT_OK;
}

/* With `count` places from `first` on laid out in rows of `period`: those in `run` columns from `column` on. */
static weft_selection columns_of(int first, int count, int period, int column, int run) {
  const int last_row = count % period - column;
  return (weft_selection){first + column, run, period,
                          count / period * run + (last_row < 0     ? 0
                                                  : last_row < run ? last_row
                                                                   : run)};
}

/* Takes the dearest cells that are left, worth about `wanted` steps. Returns their number, and their steps in `taken`.
 */
static int take_dearest(remainder_of_part *part, double wanted, double *taken) {
  int count = 0, passed = 0;
  *taken = 0;
  for (int c = 0; c < WEFT_COST_CLASSES; c++) {
    passed += (int)part->costs.cells[c];
    const int left = passed - part->first - count;
    if (left <= 0 || part->costs.steps[c] == 0) continue;
    const double each = (double)part->costs.steps[c] / part->costs.cells[c];
    const int some = (int)fmin(left, fmax(0, round((wanted - *taken) / each)));
    count += some;
    *taken += some * each;
    if (some < left) break;
  }
  part->first += count;
  part->steps -= *taken;
  return count;
}

/* Each part gives in proportion to its load, in enough batches to keep the peer's workers busy. */
static weft_status export_to(balancer *b, int peer, double steps) {
  const weft_cells *cells = b->cells;
  double left = 0;
  for (int i = 0; i < cells->part_count; i++) left += b->parts[i].steps;
  const double fraction = steps / left;
  for (int i = 0, tag = 0; i < cells->part_count && tag < WEFT_MAX_MOVED; i++) {
    const double share = b->parts[i].steps / left, wanted = fraction * b->parts[i].steps;
    if (wanted * cells->problem.step_work < BATCH_WORK) continue;
    const int first = b->parts[i].first;
    double taken = 0;
    const int count = take_dearest(&b->parts[i], wanted, &taken);
    const double useful = fmin(ceil(b->ranks[peer].workers * share), taken * cells->problem.step_work / BATCH_WORK);
    const int batches = (int)fmax(1, fmin(useful, fmin(WEFT_MAX_MOVED - tag, WEFT_MAX_MOVED * share)));
    for (int k = 0; k < batches; k++)
      WEFT_TRY(add_batch(
          b, (weft_batch_place){peer, i, tag++, WEFT_ANY_WORKER, false, columns_of(first, count, batches, k, 1)},
          taken / batches));
  }
  return WEFT_OK;
}

/* Every rank pairs the ranks that have too much with those that have too little, both in rising order. */
static weft_status plan_exports(balancer *b) {
  const weft_context *context = b->cells->context;
  double steps = 0, speed = 0, worst = 0;
  for (int r = 0; r < context->rank_count; r++) {
    steps += b->ranks[r].steps;
    speed += b->ranks[r].speed;
    worst = fmax(worst, b->ranks[r].steps / b->ranks[r].speed);
  }
  if (worst <= TOLERATED_LOAD * steps / speed) return WEFT_OK;
  for (int r = 0; r < context->rank_count; r++) b->ranks[r].steps -= steps * b->ranks[r].speed / speed; /* its excess */
  for (int from = 0, to = 0; from <= context->rank && to < context->rank_count;) {
    const double moved = fmin(b->ranks[from].steps, -b->ranks[to].steps);
    if (moved > 0) {
      if (from == context->rank) WEFT_TRY(export_to(b, to, moved));
      b->ranks[from].steps -= moved;
      b->ranks[to].steps += moved;
    }
    if (b->ranks[from].steps <= 0)
      from++;
    else
      to++;
  }
  return WEFT_OK;
}

typedef struct {
  int rank, tag, count;
  double steps;
} notice;

static weft_status list_notices(balancer *b, weft_records *records) {
  WEFT_TRY(plan_exports(b));
  notice *notices = NULL;
  WEFT_NEW(&b->pool, notices, b->made->count);
  for (int i = 0; i < b->made->count; i++) {
    const weft_batch *batch = &b->made->batches[i];
    notices[i] = (notice){batch->place.peer, batch->place.tag, batch->place.selection.count, batch->steps};
  }
  *records = (weft_records){notices, (size_t)b->made->count};
  return WEFT_OK;
}

/* Collective. */
static weft_status move_between_ranks(balancer *b, weft_records *imports) {
  weft_context *context = b->cells->context;
  weft_ranks_allgather(context->comm, &b->own, sizeof b->own, b->ranks);
  return weft_route(context, list_notices(b, imports), &b->pool, sizeof(notice), imports);
}

/* The rest of a part is dealt into columns. Each batch takes one, and the others stay in place. */
typedef struct {
  int columns, batches;
  const int *workers; /* of the batches; NULL lets the scheduler choose */
} deal;

static deal deal_for_cpus(const balancer *b, const remainder_of_part *part, int count, double rank_steps) {
  const double work = part->steps * b->cells->problem.step_work;
  if (b->cpus <= 1 || work <= 0) return (deal){1, 0, NULL};
  /* The worker keeps well under its share of the rank's load, since costs change; at first, all of it may be here. */
  const double shares = b->cells->counted ? b->cpus * part->steps / rank_steps : b->cpus;
  const int columns =
      (int)fmax(1, fmin(fmin(work / BATCH_WORK, count / 16.0), fmin(fmax(8, 4 * ceil(shares)), CPU_COLUMNS)));
  return (deal){columns, columns - (int)fmax(1, columns * fmin(0.6 / shares, 1)), NULL};
}

/* A batch for each of the part's CPU workers, and for no other: what suits a GPU is a hundred times too much for a CPU.
 */
static deal deal_for_gpu(const balancer *b, int index) {
  const weft_cells *cells = b->cells;
  weft_help *help = &cells->parts[index].help;
  const int helpers = b->cpus / cells->part_count;
  double helped = 0;
  for (int i = 0; i < cells->arrangement.count; i++)
    if (cells->arrangement.batches[i].place.part == index)
      helped = fmax(helped, cells->arrangement.batches[i].finished);
  /* The first advance also loads the kernel, and a graph's replays note no times. */
  if (helpers > 0 && cells->advances > 1 + cells->help_delay && !cells->recorded)
    weft_help_revise(help, b->parts[index].steps, helpers, helped);
  help->started = help->finished = 0;
  if (help->share == 0) return (deal){1, 0, NULL};
  const int columns = (int)fmin(helpers / help->share, GPU_COLUMNS);
  return (deal){columns, columns > helpers ? helpers : 0, b->cpu_workers + index * helpers};
}

static weft_status arrange_here(balancer *b, weft_records imports) {
  const weft_cells *cells = b->cells;
  double rank_steps = 0;
  for (size_t i = 0; i < imports.count; i++) {
    const notice *n = (const notice *)imports.items + i;
    const int worker = b->gpus > 0 ? weft_home(cells->context, n->tag) : WEFT_ANY_WORKER;
    const weft_batch_place place = {n->rank, WEFT_IMPORTED, n->tag, worker, false, {0, n->count, n->count, n->count}};
    WEFT_TRY(add_batch(b, place, n->steps));
    rank_steps += n->steps;
  }
  for (int i = 0; i < cells->part_count; i++) rank_steps += b->parts[i].steps;
  for (int i = 0; i < cells->part_count; i++) {
    const remainder_of_part *part = &b->parts[i];
    const int count = cells->parts[i].count - part->first;
    const deal d = b->gpus > 0 ? deal_for_gpu(b, i) : deal_for_cpus(b, part, count, rank_steps);
    for (int c = 0; c <= d.batches; c++) {
      const bool stays = c == d.batches;
      const int run = stays ? d.columns - d.batches : 1;
      const int worker = stays ? weft_home(cells->context, i) : d.workers ? d.workers[c] : WEFT_ANY_WORKER;
      const weft_batch_place place = {WEFT_NO_PEER, i,     0,
                                      worker,       stays, columns_of(part->first, count, d.columns, c, run)};
      WEFT_TRY(add_batch(b, place, part->steps * run / d.columns));
    }
  }
  return WEFT_OK;
}

static bool same_places(const weft_arrangement *a, const weft_arrangement *b) {
  for (int i = 0; i < a->count && a->count == b->count; i++)
    if (memcmp(&a->batches[i].place, &b->batches[i].place, sizeof(weft_batch_place)) != 0) return false;
  return a->count == b->count;
}

/* The old batches stay until every rank has its new ones. */
static weft_status rearrange(balancer *b) {
  weft_cells *cells = b->cells;
  weft_records imports = {0};
  WEFT_TRY_ALL(cells->context, read_costs(b));
  if (cells->context->rank_count > 1 && cells->counted) WEFT_TRY(move_between_ranks(b, &imports));
  weft_status status = arrange_here(b, imports);
  const bool same = same_places(b->made, &cells->arrangement);
  if (status == WEFT_OK && !same) status = weft_arrangement_equip(cells, b->made);
  WEFT_TRY_ALL(cells->context, status);
  weft_graph_outdate(cells->context, cells); /* on every rank, since a peer's batches may have changed */
  if (same) return WEFT_OK;
  const weft_arrangement old = cells->arrangement;
  cells->arrangement = *b->made;
  *b->made = old;
  return WEFT_OK;
}

weft_status weft_cells_balance(weft_cells *cells) {
  weft_arrangement made = {0};
  balancer b = {.cells = cells, .made = &made};
  fenv_t callers;
  feholdexcept(&callers); /* Clang's unused vector lanes raise exceptions here, and the application may trap them */
  const weft_status status = rearrange(&b);
  fesetenv(&callers);
  weft_arrangement_free(&made);
  weft_pool_free(&b.pool);
  return status;
}
