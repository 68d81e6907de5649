/* Carries a field to another mesh of the same trees.
 *
 * Each old cell's values go to the ranks whose new cells overlap it. There they are evaluated at the new nodes that lie
 * in it. A node's owner may not have a cell that holds the node, so all that do send their value, and it takes the
 * mean. */
#include "lib/comm/route.h"
#include "lib/fem/cell.h"

#include <math.h>
#include <string.h>

typedef struct {
  int rank;
  weft_leaf leaf;
  double values[]; /* node by node */
} parcel;

typedef struct {
  weft_space *from, *to;
  int block;
  weft_pool pool;
  weft_records parcels;
  size_t parcel_size;
  size_t *first;      /* the first parcel of each cell: of `from` while packing, and then of `to` */
  double *scratch[2]; /* each for a cell's values */
  weft_vector *sums;  /* with a last column that counts */
} transfer;

static parcel *parcel_at(const transfer *t, size_t index) {
  return (parcel *)((char *)t->parcels.items + index * t->parcel_size);
}

static void read_rows(const weft_cell_view *cell, double *rows) {
  const int size = cell->space->cell_size;
  for (int k = 0; k < size; k++)
    memcpy(rows + (size_t)k * cell->block, weft_cell_entry(cell, k), sizeof *rows * cell->block);
  for (int column = 0; cell->hanging && column < cell->block; column++) {
    double values[WEFT_CUBE];
    for (int k = 0; k < size; k++) values[k] = rows[(size_t)k * cell->block + column];
    weft_cell_resolve(cell, false, values);
    for (int k = 0; k < size; k++) rows[(size_t)k * cell->block + column] = values[k];
  }
}

static weft_status pack_cell(const weft_cell_view *cell, void *data) {
  const transfer *t = data;
  const size_t index = (size_t)(cell->leaf - t->from->mesh->leaves);
  int ranks[2];
  t->to->mesh->coarse->methods->find_ranks(t->to->mesh->forest, cell->leaf, ranks);
  parcel *first = parcel_at(t, t->first[index]);
  first->leaf = *cell->leaf;
  read_rows(cell, first->values);
  for (int copy = ranks[1] - ranks[0]; copy >= 0; copy--) {
    parcel *each = parcel_at(t, t->first[index] + copy);
    if (copy > 0) memcpy(each, first, t->parcel_size);
    each->rank = ranks[0] + copy;
  }
  return WEFT_OK;
}

/* In the forest's order, so that they arrive in it. */
static weft_status pack(transfer *t, weft_vector *u) {
  const weft_mesh *old = t->from->mesh, *new = t->to->mesh;
  WEFT_NEW(&t->pool, t->first, old->leaf_count > new->leaf_count ? old->leaf_count : new->leaf_count);
  for (weft_local i = 0; i < old->leaf_count; i++) {
    int ranks[2];
    new->coarse->methods->find_ranks(new->forest, &old->leaves[i], ranks);
    t->first[i] = t->parcels.count;
    t->parcels.count += (size_t)(ranks[1] - ranks[0] + 1);
  }
  const int most = t->from->cell_size > t->to->cell_size ? t->from->cell_size : t->to->cell_size;
  for (int i = 0; i < 2; i++) WEFT_NEW(&t->pool, t->scratch[i], (size_t)most * t->block);
  t->parcels.items = weft_pool_allocate(&t->pool, t->parcels.count, t->parcel_size);
  return t->parcels.items ? weft_space_visit(t->from, u, WEFT_READ, pack_cell, t) : WEFT_ERROR_MEMORY;
}

static bool overlap(const weft_leaf *a, const weft_leaf *b) {
  const int level = a->level < b->level ? a->level : b->level;
  bool same = a->tree == b->tree;
  for (int d = 0; d < 3; d++)
    same = same && a->position[d] >> (a->level - level) == b->position[d] >> (b->level - level);
  return same;
}

static void add_scaled(double factor, const double *restrict from, size_t count, double *restrict to) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) to[i] += factor * from[i];
}

/* Interpolates to the points `at` of each direction, all columns at once. */
static const double *interpolate(const transfer *t, const double *values, double at[3][WEFT_LINE]) {
  const int inputs = t->from->nodes.count, outputs = t->to->nodes.count;
  size_t below = (size_t)t->block, above = (size_t)t->from->cell_size;
  for (int d = 0; d < t->to->dimension; d++, below *= outputs) {
    const weft_line_matrix basis = weft_basis_values(&t->from->nodes, outputs, at[d]);
    double *result = t->scratch[d % 2];
    above /= inputs;
    memset(result, 0, sizeof *result * below * outputs * above);
    for (size_t line = 0; line < above * outputs; line++)
      for (int j = 0; j < inputs; j++)
        add_scaled(basis.entries[line % outputs * inputs + j], values + (line / outputs * inputs + j) * below, below,
                   result + line * below);
    values = result;
  }
  return values;
}

static void add_parcel(const transfer *t, const weft_cell_view *cell, const parcel *old) {
  const weft_rule *nodes = &t->to->nodes;
  const int n = nodes->count;
  const double scale = ldexp(1, old->leaf.level - cell->leaf->level);
  double at[3][WEFT_LINE] = {{0}};
  for (int d = 0; d < t->to->dimension; d++) {
    const double centre = (2.0 * cell->leaf->position[d] + 1) * scale - (2.0 * old->leaf.position[d] + 1);
    for (int i = 0; i < n; i++) at[d][i] = centre + scale * nodes->points[i];
  }
  const double *values = scale == 1 && n == t->from->nodes.count ? old->values : interpolate(t, old->values, at);
  for (int k = 0; k < t->to->cell_size; k++) {
    if (scale > 1 && (fabs(at[0][k % n]) > 1 || fabs(at[1][k / n % n]) > 1 || fabs(at[2][k / n / n]) > 1)) continue;
    if (cell->hanging && weft_cell_node_hangs(cell, k)) continue;
    add_scaled(1, values + (size_t)k * t->block, (size_t)t->block, weft_cell_entry(cell, k));
    weft_cell_entry(cell, k)[t->block] += 1;
  }
}

static weft_status unpack_cell(const weft_cell_view *cell, void *data) {
  const transfer *t = data;
  for (size_t i = t->first[cell->leaf - t->to->mesh->leaves];
       i < t->parcels.count && overlap(&parcel_at(t, i)->leaf, cell->leaf); i++)
    add_parcel(t, cell, parcel_at(t, i));
  return WEFT_OK;
}

static weft_status take_means(const transfer *t, weft_vector *v) {
  for (int part = 0; part < t->to->part_count; part++) {
    double *sums = NULL, *means = NULL;
    WEFT_TRY(weft_vector_acquire(t->sums, part, WEFT_READ, &sums, NULL));
    const weft_status status = weft_vector_acquire(v, part, WEFT_READ_WRITE, &means, NULL);
    for (weft_local i = 0; status == WEFT_OK && i < t->to->parts[part].plan.owned_count; i++, sums += t->block + 1)
      for (int column = 0; column < t->block; column++) *means++ = sums[column] / sums[t->block];
    if (status == WEFT_OK) weft_vector_release(v, part);
    weft_vector_release(t->sums, part);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

static weft_status carry(transfer *t, weft_vector *u, weft_vector *v) {
  weft_context *context = t->to->context;
  WEFT_TRY(weft_halo_update(u));
  const weft_status packed = pack(t, u);
  WEFT_TRY(weft_rank_count(context) == 1 ? packed : weft_route(context, packed, &t->pool, t->parcel_size, &t->parcels));
  size_t next = 0;
  for (weft_local i = 0; t->first && i < t->to->mesh->leaf_count; i++) {
    while (next < t->parcels.count && !overlap(&parcel_at(t, next)->leaf, &t->to->mesh->leaves[i])) next++;
    t->first[i] = next;
  }
  WEFT_TRY(weft_vector_create(t->to->layout, t->block + 1, &t->sums));
  WEFT_TRY(weft_agree(context, weft_space_visit(t->to, t->sums, WEFT_READ_WRITE, unpack_cell, t)));
  WEFT_TRY(weft_halo_accumulate(t->sums));
  return weft_agree(context, take_means(t, v));
}

weft_status weft_space_transfer(weft_space *from, weft_vector *u, weft_space *to, weft_vector *v) {
  WEFT_TRY(weft_space_check_vector(__func__, from, u));
  WEFT_TRY(weft_space_check_vector(__func__, to, v));
  WEFT_CHECK(from->mesh->coarse == to->mesh->coarse, WEFT_ERROR_ARGUMENT,
             "%s: the meshes do not come from one box or file", __func__);
  const int block = weft_vector_block(u);
  WEFT_CHECK(block == weft_vector_block(v), WEFT_ERROR_ARGUMENT, "%s: the vectors have %d and %d columns", __func__,
             block, weft_vector_block(v));
  transfer t = {from, to, block, .parcel_size = sizeof(parcel) + sizeof(double) * block * from->cell_size};
  const weft_status status = carry(&t, u, v);
  weft_vector_destroy(t.sums);
  weft_pool_free(&t.pool);
  return status;
}
