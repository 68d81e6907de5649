/* A form's own CPU kernel gives the cells' matrices, applied to unit vectors, so any physics has them, and the same
 * ones. With constant coefficients, affine cells of one shape share a matrix. */
#include "lib/fem/cell_matrices.h"

#include "lib/fem/slots.h"
#include "lib/runtime/engine.h"
#include "lib/runtime/error.h"

#include <stdatomic.h>
#include <string.h>

enum { RUN_VALUES = 1 << 18, MOST_IN_RUN = 4096, SHAPE_BITS = 8 };

typedef struct {
  const weft_form_operator *op;
  weft_cell_matrices *matrices;
  int size; /* a cell's unknowns */
  weft_cell_job job;
  atomic_int count; /* of matrices so far. Their order is by chance, and changes no sum. */
} maker;

/* The cells that wait for the kernel. */
typedef struct {
  weft_cell_job job;
  int32_t hanging[WEFT_CPU_GROUP];
  double maps[WEFT_CPU_GROUP * WEFT_MAX_MAP], *coefficients;
} batch;

static void run_kernel(const maker *m, batch *b) {
  b->job.touched = (const int32_t[]){0, 0};
  b->job.rule = m->op->plans[0].rules[b->job.kind];
  m->op->plans[0].kernels.cpu[weft_engine_isa()](&b->job);
  b->job.y = (double *)b->job.y + (size_t)b->job.count * m->size * m->size;
  b->job.count = 0;
}

/* The first cell also fills the lanes after it, so that empty ones compute with ordinary numbers. */
static void take_cell(const maker *m, const weft_cell_view *cell, batch *b) {
  const weft_space *space = cell->space;
  if (b->job.count == WEFT_CPU_GROUP || (b->job.count > 0 && b->job.kind != cell->geometry.kind)) run_kernel(m, b);
  b->job.kind = cell->geometry.kind;
  const int lane = b->job.count++, group = space->parts[cell->part].plan.group;
  for (int k = 0; k < weft_map_size(space->dimension, b->job.kind); k++)
    for (int to = lane; to < (lane ? lane + 1 : WEFT_CPU_GROUP); to++)
      b->maps[k * WEFT_CPU_GROUP + to] = cell->geometry.terms[k];
  b->hanging[lane] = cell->hanging;
  const double *coefficients = weft_form_coefficients(m->op, cell->part, cell->slot);
  for (int k = 0, count = weft_form_coefficient_count(m->op); k < count; k++)
    b->coefficients[k * WEFT_CPU_GROUP + lane] = coefficients[k * group];
}

static weft_status compute(const maker *m, int part, const weft_local *slots, int count, weft_local first_number) {
  weft_pool pool = {0};
  batch b = {m->job};
  WEFT_NEW(&pool, b.coefficients, weft_form_coefficient_count(m->op) * WEFT_CPU_GROUP);
  b.job.maps = b.maps;
  b.job.hanging = b.hanging;
  b.job.coefficients = b.coefficients;
  b.job.y = m->matrices->values + (size_t)first_number * m->size * m->size;
  weft_cell_view cell = {0};
  for (int i = 0; i < count; i++) {
    weft_space_load_cell(m->op->space, part, slots[i], &cell);
    take_cell(m, &cell, &b);
  }
  run_kernel(m, &b);
  weft_pool_free(&pool);
  return WEFT_OK;
}

/* The bits of an affine cell's Jacobian, and its hanging code. */
typedef struct {
  uint64_t words[10];
  weft_local number; /* from 1 */
} shape;

/* Where `shapes` keeps that of the cell. If it had another there, that is forgotten, and the number is 0. */
static shape *find_shape(const weft_cell_view *cell, shape *shapes) {
  const size_t dimension = (size_t)cell->space->dimension;
  shape wanted = {{(uint32_t)cell->hanging}};
  memcpy(wanted.words + 1, cell->geometry.terms + dimension, dimension * dimension * sizeof(double));
  uint64_t hash = 0;
  for (int i = 0; i < WEFT_COUNT(wanted.words); i++) hash += wanted.words[i] * (uint64_t)(2 * i + 1);
  shape *found = &shapes[(hash ^ hash >> 32) * 0x9e3779b97f4a7c15U >> (64 - SHAPE_BITS)];
  if (memcmp(found->words, wanted.words, sizeof wanted.words) != 0) *found = wanted;
  return found;
}

static weft_status make_run(void *data, int part, weft_local first, weft_local end) {
  maker *m = data;
  const weft_space *space = m->op->space;
  const bool constant = !m->op->has_physics && !m->op->form.coefficients;
  weft_local *numbers = m->matrices->numbers + m->matrices->firsts[part], distinct[MOST_IN_RUN], count = 0;
  shape shapes[1 << SHAPE_BITS] = {{{0}}};
  weft_cell_view cell = {0};
  for (weft_local slot = first; slot < end; slot++) {
    const weft_local leaf = space->parts[part].leaves[slot];
    if (leaf < 0) continue;
    shape *known = NULL;
    if (constant && space->mesh->leaves[leaf].kind <= WEFT_AFFINE) {
      weft_space_load_cell(space, part, slot, &cell);
      known = find_shape(&cell, shapes);
    }
    if (!known || !known->number) distinct[count++] = slot;
    if (known && !known->number) known->number = count;
    numbers[slot] = (known ? known->number : count) - 1;
  }
  const weft_local first_number = atomic_fetch_add(&m->count, count);
  for (weft_local slot = first; slot < end; slot++) numbers[slot] += first_number;
  return compute(m, part, distinct, count, first_number);
}

/* Each lane's cell has nodes of its own, and x has a set of columns for each unit vector. */
static weft_status prepare_job(maker *m, weft_pool *pool) {
  const weft_space *space = m->op->space;
  const weft_form_plan *plan = m->op->plans;
  const int components = plan->components, block = m->size * components;
  const int lanes = space->mesh->leaf_count < WEFT_CPU_GROUP ? space->mesh->leaf_count : WEFT_CPU_GROUP;
  uint32_t *indices = NULL;
  double *x = NULL;
  WEFT_NEW(pool, indices, space->cell_size * WEFT_CPU_GROUP);
  WEFT_NEW(pool, x, (size_t)lanes * space->cell_size * block);
  for (int lane = 0; lane < lanes; lane++)
    for (int unit = 0; unit < m->size; unit++) {
      const int k = unit / components, node = lane * space->cell_size + k;
      indices[k * WEFT_CPU_GROUP + lane] = (uint32_t)node;
      x[(size_t)node * block + unit * components + unit % components] = 1;
    }
  m->job = (weft_cell_job){space->dimension,
                           space->nodes.count,
                           .indices = indices,
                           .components = components,
                           .coefficient_count = plan->coefficient_count,
                           .block = block,
                           .x = x,
                           .rule = plan->rules[WEFT_CURVED]};
  const weft_cpu_kernel kernel = plan->kernels.cpu[weft_engine_isa()];
  WEFT_CHECK(kernel && kernel(&m->job), WEFT_ERROR_UNSUPPORTED,
             "assembling a matrix needs the physics' CPU kernel for doubles");
  return WEFT_OK;
}

weft_status weft_cell_matrices_create(const weft_form_operator *op, weft_pool *pool, weft_cell_matrices *matrices) {
  const weft_space *space = op->space;
  maker m = {op, matrices, op->plans[0].components * space->cell_size};
  WEFT_TRY(prepare_job(&m, pool));
  WEFT_NEW(pool, matrices->firsts, space->part_count + 1);
  for (int p = 0; p < space->part_count; p++)
    matrices->firsts[p + 1] = matrices->firsts[p] + space->parts[p].plan.slot_count;
  WEFT_NEW(pool, matrices->numbers, matrices->firsts[space->part_count]);
  WEFT_NEW(pool, matrices->values, (size_t)space->mesh->leaf_count * m.size * m.size);
  const weft_local groups = RUN_VALUES / WEFT_CPU_GROUP / m.size / m.size,
                   grain = (groups ? groups : 1) * WEFT_CPU_GROUP;
  return weft_space_for_slots(space, grain < MOST_IN_RUN ? grain : MOST_IN_RUN, make_run, &m);
}
