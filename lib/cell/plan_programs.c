/* Lays out a cell's scratch, and writes the programs that sum the slope, and assemble, factor and solve with
 * M = f' - shift I. Below the diagonal the factors hold -m_ik / m_kk, on it -1 / m_kk, so that every sum only adds. */
#include "lib/cell/plan.h"

#include "codelets/lanes/job.h"
#include "lib/cell/pattern.h"

#include <stdlib.h>

typedef struct {
  weft_draft *draft;
  weft_program_builder *builder;
  weft_plan_slots *slots;
  int core;             /* the place in the order from which on the factors are full */
  weft_pattern pattern; /* its entries are slots */
  int size;             /* of the system; N and T are the last two unknowns */
  int slope, point, derivatives, temporaries, slot_limit;
  int inverse_capacity, cooling; /* 1 / sum n_k c_k, and -T' */
  bool *written;                 /* of each slot: whether the matrix has a value there yet */
  weft_product *products;        /* room for any one sum */
} compiler;

/* One product of the sum for `target`. */
typedef struct {
  int target, place;
  weft_product product;
} contribution;

static int by_value(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static int by_target(const void *left, const void *right) {
  const contribution *a = left, *b = right;
  return a->target != b->target ? a->target - b->target : a->place - b->place;
}

static weft_status collect_constants(weft_draft *draft, size_t *change_count) {
  *change_count = 0;
  for (int r = 0; r < draft->head.reaction_count; r++) *change_count += (size_t)draft->effects[r].changes.count;
  WEFT_NEW(&draft->pool, draft->constants, WEFT_FIXED_SLOTS + *change_count);
  double *constants = draft->constants, *others = constants + WEFT_FIXED_SLOTS;
  constants[WEFT_SLOT_ZERO] = 0;
  constants[WEFT_SLOT_ONE] = 1;
  constants[WEFT_SLOT_MINUS_ONE] = -1;
  size_t count = 0, kept = 0;
  for (int r = 0; r < draft->head.reaction_count; r++)
    for (int i = 0; i < draft->effects[r].changes.count; i++)
      others[count++] = draft->effects[r].changes.items[i].value;
  qsort(others, count, sizeof *others, by_value);
  for (size_t i = 0; i < count; i++)
    if (others[i] * others[i] != 1 && (kept == 0 || others[kept - 1] != others[i])) others[kept++] = others[i];
  draft->head.constant_count = WEFT_FIXED_SLOTS + (int)kept;
  return WEFT_OK;
}

static int constant_slot(const weft_draft *draft, double value) {
  if (value * value == 1) return value > 0 ? WEFT_SLOT_ONE : WEFT_SLOT_MINUS_ONE;
  const double *found = bsearch(&value, draft->constants + WEFT_FIXED_SLOTS,
                                (size_t)(draft->head.constant_count - WEFT_FIXED_SLOTS), sizeof value, by_value);
  return (int)(found - draft->constants);
}

static weft_status find_pattern(compiler *c) {
  const weft_draft *draft = c->draft;
  c->pattern.size = c->size;
  WEFT_NEW(&c->draft->pool, c->pattern.entries, c->size * c->size);
  for (int i = 0; i < c->size; i++) *weft_entry(&c->pattern, i, i) = *weft_entry(&c->pattern, c->size - 1, i) = 1;
  for (int r = 0; r < draft->head.reaction_count; r++) {
    const weft_reaction_effect *effect = &draft->effects[r];
    for (int i = 0; i < effect->changes.count; i++)
      for (int j = 0; j < effect->derivative_count; j++)
        *weft_entry(&c->pattern, effect->changes.items[i].species, effect->derivatives[j].unknown) = 1;
  }
  WEFT_TRY(weft_pattern_eliminate(&c->draft->pool, &c->pattern, c->size - 2, 2.0 * WEFT_MAX_OPERATIONS));
  c->core = weft_pattern_fill_core(&c->pattern);
  return WEFT_OK;
}

static int take_slots(int *next, int count) {
  *next += count;
  return *next - count;
}

static void lay_out(compiler *c) {
  weft_draft *draft = c->draft;
  weft_plan_slots *slots = c->slots;
  const int species = c->size - 2, *order = c->pattern.order;
  int next = draft->head.constant_count;
  slots->forcing = take_slots(&next, draft->head.forced ? c->size : 0);
  slots->concentration = take_slots(&next, species + 1);
  slots->potential = take_slots(&next, species + 1);
  slots->heat = take_slots(&next, species);
  slots->capacity = take_slots(&next, species);
  slots->progress = take_slots(&next, draft->head.reaction_count);
  slots->shift = next++;
  c->inverse_capacity = next++;
  c->cooling = next++;
  slots->pivots = take_slots(&next, c->size);
  for (int i = 0; i < c->size; i++)
    for (int j = 0; j < c->size; j++) {
      int *entry = weft_entry(&c->pattern, order[i], order[j]);
      if (*entry) *entry = i == j ? slots->pivots + order[i] : next++;
    }
  const weft_vectors vectors = weft_vectors_at(slots->vectors = next, c->size);
  c->point = vectors.point;
  c->slope = vectors.slope;
  next = vectors.stages;
  slots->potential_slope = take_slots(&next, species + 1);
  slots->capacity_slope = take_slots(&next, species);
  c->derivatives = take_slots(&next, draft->derivative_slots);
  const int end = slots->vectors + WEFT_INTEGRATOR_SLOTS(c->size);
  c->temporaries = next > end ? next : end;
  for (int r = 0; r < draft->head.reaction_count; r++) {
    if (r < draft->head.general_count)
      draft->general[r].output += c->derivatives;
    else
      draft->simple[r - draft->head.general_count].output += c->derivatives;
  }
}

static void begin(compiler *c) { weft_program_begin(c->builder, c->slot_limit, c->temporaries); }

static void finish(compiler *c, int which) {
  c->draft->programs[which] = (weft_program){c->builder->first, c->builder->count - c->builder->first, 0};
}

/* The sum that adds to a slot of the matrix, or sets it if nothing has yet. */
static weft_sum_of into(compiler *c, int slot, int scale) {
  const weft_sum_of sum = {slot, scale, c->written[slot] ? 0 : WEFT_FRESH};
  c->written[slot] = true;
  return sum;
}

static void add_contributions(compiler *c, contribution *list, int count) {
  qsort(list, (size_t)count, sizeof *list, by_target);
  for (int first = 0, end = 0; first < count; first = end) {
    for (; end < count && list[end].target == list[first].target; end++) c->products[end - first] = list[end].product;
    weft_program_tree(c->builder, into(c, list[first].target, WEFT_SLOT_ONE), c->products, end - first);
  }
}

/* Appends the products of two arrays with a slot for each species. */
static int dot(compiler *c, int count, int a, int b) {
  for (int k = 0; k < c->size - 2; k++) c->products[count++] = (weft_product){a + k, b + k};
  return count;
}

static void write_slope(compiler *c, contribution *list) {
  const weft_draft *draft = c->draft;
  const int last = c->size - 1;
  int count = 0;
  begin(c);
  for (int i = 0; i < last && draft->head.forced; i++, count++)
    list[count] = (contribution){c->slope + i, count, {WEFT_SLOT_ONE, c->slots->forcing + i}};
  for (int r = 0; r < draft->head.reaction_count; r++)
    for (int i = 0; i < draft->effects[r].changes.count; i++, count++) {
      const weft_term change = draft->effects[r].changes.items[i];
      list[count] = (contribution){
          c->slope + change.species, count, {constant_slot(draft, change.value), c->slots->progress + r}};
    }
  add_contributions(c, list, count);
  for (int i = 0; i < last; i++) weft_program_sum(c->builder, into(c, c->slope + i, WEFT_SLOT_ONE), c->products, 0);
  weft_program_tree(c->builder, (weft_sum_of){c->inverse_capacity, WEFT_SLOT_ONE, WEFT_FRESH | WEFT_DIVIDES},
                    c->products, dot(c, 0, c->point, c->slots->capacity));
  c->products[0] = (weft_product){WEFT_SLOT_ONE, c->slots->forcing + last};
  weft_program_tree(c->builder, into(c, c->slope + last, c->inverse_capacity), c->products,
                    dot(c, draft->head.forced, c->slots->heat, c->slope));
  finish(c, WEFT_PROGRAM_SLOPE);
}

static void write_chunk(compiler *c, int chunk, contribution *list) {
  const weft_draft *draft = c->draft;
  int count = 0;
  begin(c);
  for (int r = draft->chunk_starts[chunk]; r < draft->chunk_starts[chunk + 1]; r++) {
    const weft_reaction_effect *effect = &draft->effects[r];
    for (int i = 0; i < effect->changes.count; i++)
      for (int j = 0; j < effect->derivative_count; j++, count++) {
        const weft_term change = effect->changes.items[i];
        const weft_derivative by = effect->derivatives[j];
        list[count] = (contribution){*weft_entry(&c->pattern, change.species, by.unknown),
                                     count,
                                     {constant_slot(draft, change.value), c->derivatives + by.slot}};
      }
  }
  add_contributions(c, list, count);
  finish(c, WEFT_PROGRAM_CHUNKS + chunk);
}

/* The derivatives of T' = sum heat_k n_k' / sum n_k c_k, where heat_k has the slope -c_k. */
static void write_temperature_row(compiler *c) {
  const weft_plan_slots *slots = c->slots;
  const int last = c->size - 1, diagonal = slots->pivots + last;
  c->products[0] = (weft_product){WEFT_SLOT_MINUS_ONE, c->slope + last};
  weft_program_sum(c->builder, (weft_sum_of){c->cooling, WEFT_SLOT_ONE, WEFT_FRESH}, c->products, 1);
  weft_program_tree(c->builder, into(c, diagonal, c->slope + last), c->products,
                    dot(c, 0, c->point, slots->capacity_slope));
  weft_program_tree(c->builder, into(c, diagonal, WEFT_SLOT_MINUS_ONE), c->products,
                    dot(c, 0, slots->capacity, c->slope));
  for (int j = 0; j < c->size; j++) {
    int count = 0;
    if (j < last - 1) c->products[count++] = (weft_product){c->cooling, slots->capacity + j};
    for (int k = 0; k < last - 1; k++) {
      const int entry = *weft_entry(&c->pattern, k, j);
      if (entry && c->written[entry]) c->products[count++] = (weft_product){slots->heat + k, entry};
    }
    weft_program_tree(c->builder, into(c, *weft_entry(&c->pattern, last, j), c->inverse_capacity), c->products, count);
  }
}

/* Substitution in the full corner of the factors would give a team one unknown in each round. So its rows are taken in
 * blocks, and each block's own triangle is applied beforehand, to the columns beside it and to the right-hand side. */
enum { BLOCK = 3, RIGHT_HAND_SIDE = -1 };

static int block_end(const compiler *c, int first) { return first + BLOCK < c->size ? first + BLOCK : c->size; }

/* Rows and columns are places in the order from here on. */
static int slot_at(const compiler *c, int row, int column) {
  const int *order = c->pattern.order;
  return column == RIGHT_HAND_SIDE ? c->slope + order[row] : *weft_entry(&c->pattern, order[row], order[column]);
}

/* Lists the entries of `row` from column `first` up to `end`, each times that row's value in `column`. */
static int list_row(compiler *c, int row, int first, int end, int column) {
  int count = 0;
  for (int j = first; j < end; j++)
    if (slot_at(c, row, j)) c->products[count++] = (weft_product){slot_at(c, row, j), slot_at(c, j, column)};
  return count;
}

static void substitute(compiler *c, int row, int first, int end, int column, int scale) {
  weft_program_sum(c->builder, (weft_sum_of){slot_at(c, row, column), scale, 0}, c->products,
                   list_row(c, row, first, end, column));
}

static void apply_lower(compiler *c, int first, int column) {
  for (int i = first; i < block_end(c, first); i++) substitute(c, i, first, i, column, WEFT_SLOT_ONE);
}

static void apply_upper(compiler *c, int first, int column) {
  const int end = block_end(c, first);
  for (int i = end - 1; i >= first; i--) substitute(c, i, i + 1, end, column, slot_at(c, i, i));
}

/* Row by row, so that a CPU keeps the row in its cache. `left` has room for a row's columns. */
static void write_factor(compiler *c, int *left) {
  const weft_pattern *m = &c->pattern;
  begin(c);
  write_temperature_row(c);
  for (int i = 0; i < c->size; i++) {
    const int row = m->order[i];
    for (int j = 0, left_count = 0; j < c->size; j++) {
      const int column = m->order[j], entry = *weft_entry(m, row, column);
      if (!entry) continue;
      int count = 0;
      if (i == j) c->products[count++] = (weft_product){WEFT_SLOT_MINUS_ONE, c->slots->shift};
      for (int k = 0; k < left_count; k++)
        if (*weft_entry(m, left[k], column))
          c->products[count++] = (weft_product){*weft_entry(m, row, left[k]), *weft_entry(m, left[k], column)};
      weft_sum_of sum = into(c, entry,
                             j < i    ? c->slots->pivots + column
                             : i == j ? WEFT_SLOT_MINUS_ONE
                                      : WEFT_SLOT_ONE);
      if (i == j) sum.flags |= WEFT_DIVIDES;
      weft_program_sum(c->builder, sum, c->products, count);
      if (j < i) left[left_count++] = column;
    }
  }
  for (int first = c->core; first < c->size; first += BLOCK) {
    for (int column = c->core; column < first; column++) apply_lower(c, first, column);
    for (int column = block_end(c, first); column < c->size; column++) apply_upper(c, first, column);
  }
  finish(c, WEFT_PROGRAM_FACTOR);
}

static int block_of(const compiler *c, int row) { return row - (row - c->core) % BLOCK; }

static void write_solve(compiler *c) {
  const int x = RIGHT_HAND_SIDE;
  begin(c);
  for (int i = 0; i < c->core; i++) substitute(c, i, 0, i, x, WEFT_SLOT_ONE);
  for (int i = c->core; i < c->size; i++) substitute(c, i, 0, c->core, x, WEFT_SLOT_ONE);
  for (int first = c->core; first < c->size; first += BLOCK) apply_lower(c, first, x);
  for (int i = c->core; i < c->size; i++) substitute(c, i, c->core, block_of(c, i), x, WEFT_SLOT_ONE);
  for (int first = c->core; first < c->size; first += BLOCK) apply_upper(c, first, x);
  for (int i = c->size - 1; i >= c->core; i--)
    substitute(c, i, block_end(c, block_of(c, i)), c->size, x, WEFT_SLOT_ONE);
  for (int i = c->core - 1; i >= 0; i--) substitute(c, i, i + 1, c->size, x, slot_at(c, i, i));
  finish(c, WEFT_PROGRAM_SOLVE);
}

/* The most contributions of the slope or of a chunk. */
static size_t most_contributions(const weft_draft *draft, size_t of_slope) {
  size_t most = of_slope;
  for (int chunk = 0; chunk < draft->head.chunk_count; chunk++) {
    size_t count = 0;
    for (int r = draft->chunk_starts[chunk]; r < draft->chunk_starts[chunk + 1]; r++)
      count += (size_t)draft->effects[r].changes.count * (size_t)draft->effects[r].derivative_count;
    if (count > most) most = count;
  }
  return most;
}

weft_status weft_draft_programs(weft_draft *draft) {
  compiler c = {
      .draft = draft, .builder = &draft->builder, .slots = &draft->head.slots, .size = draft->head.species_count + 2};
  size_t changes = 0;
  WEFT_TRY(collect_constants(draft, &changes));
  WEFT_TRY(find_pattern(&c));
  lay_out(&c);
  /* A tree has fewer temporaries than a seventh of its products. */
  const size_t most = most_contributions(draft, changes + (size_t)c.size) + 2 * (size_t)c.size;
  const size_t limit = (size_t)c.temporaries + (most + (size_t)c.temporaries) / 7;
  WEFT_CHECK(limit <= WEFT_MAX_SLOTS, WEFT_ERROR_UNSUPPORTED,
             "the mechanism's Jacobian is too dense: a cell needs more than %d numbers", WEFT_MAX_SLOTS);
  c.slot_limit = (int)limit;
  contribution *list = NULL;
  int *left = NULL;
  WEFT_NEW(&draft->pool, list, most);
  WEFT_NEW(&draft->pool, left, c.size);
  WEFT_NEW(&draft->pool, c.products, most);
  WEFT_NEW(&draft->pool, c.written, limit);
  WEFT_NEW(&draft->pool, draft->programs, WEFT_PROGRAM_CHUNKS + draft->head.chunk_count);
  write_slope(&c, list);
  for (int chunk = 0; chunk < draft->head.chunk_count; chunk++) write_chunk(&c, chunk, list);
  write_factor(&c, left);
  write_solve(&c);
  c.slots->count = c.temporaries + c.builder->most_temporaries;
  return c.builder->status;
}
