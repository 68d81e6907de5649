/* Lays a block's pattern out in slices. A product is bound by memory, so the aim is few bytes: little padding, and
 * column indices that are short or absent. */
#include "lib/sparse/block.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_PIECE = 512, SORTING_WINDOW = 4096 };

typedef struct {
  int64_t first; /* entry */
  int32_t length, target;
} piece;

typedef struct {
  weft_pool pool;
  weft_block *block;
  int lanes;
  int longest;
  piece *pieces; /* padded to whole slices */
  bool in_order; /* piece i is row i */
  weft_slice *slices;
  int64_t slice_count, step_count, offset_units;
} slicer;

static int64_t row_length(const weft_block *block, weft_local row) {
  return block->starts[row + 1] - block->starts[row];
}

static int32_t pieces_of(const slicer *s, int64_t length) {
  return 2 * length > 3L * s->longest ? (int32_t)((length - 1) / s->longest + 1) : 1;
}

static weft_status cut_rows(slicer *s, bool skips_empty) {
  const weft_block *block = s->block;
  weft_sliced_shape *shape = &s->block->shape;
  int64_t count = 0;
  for (weft_local row = 0; row < block->row_count; row++)
    count += skips_empty && row_length(block, row) == 0 ? 0 : pieces_of(s, row_length(block, row));
  WEFT_CHECK(count <= INT32_MAX - s->lanes, WEFT_ERROR_MEMORY,
             "a part of the matrix is too large: use more parts or ranks");
  WEFT_NEW(&s->pool, s->pieces, count + s->lanes);
  for (weft_local row = 0; row < block->row_count; row++) {
    const int64_t length = row_length(block, row);
    const int32_t pieces = skips_empty && length == 0 ? 0 : pieces_of(s, length);
    for (int32_t p = 0; p < pieces; p++) {
      const int64_t first = length * p / pieces;
      s->pieces[shape->piece_count++] =
          (piece){block->starts[row] + first, (int32_t)(length * (p + 1) / pieces - first),
                  pieces > 1 ? ~shape->spill_count++ : row};
    }
    shape->long_row_count += pieces > 1;
    if (pieces > shape->most_pieces) shape->most_pieces = pieces;
  }
  s->in_order = shape->piece_count == block->row_count && shape->spill_count == 0;
  s->slice_count = (count + s->lanes - 1) / s->lanes;
  return WEFT_OK;
}

static int longest_in(const slicer *s, const piece *lanes) {
  int longest = 0;
  for (int lane = 0; lane < s->lanes; lane++) longest = lanes[lane].length > longest ? lanes[lane].length : longest;
  return longest;
}

static int compare_pieces(const void *a, const void *b) {
  const piece *x = a;
  const piece *y = b;
  return x->length != y->length ? y->length - x->length : (x->first > y->first) - (x->first < y->first);
}

/* Only within windows, so that neighbouring rows still share the cached parts of x. */
static void sort_if_ragged(slicer *s) {
  const int64_t count = s->block->shape.piece_count;
  int64_t slots = 0;
  for (int64_t first = 0; first < count; first += s->lanes)
    slots += (int64_t)longest_in(s, s->pieces + first) * s->lanes;
  if (10 * slots <= 11 * s->block->starts[s->block->row_count] + 4 * count) return;
  s->in_order = false;
  for (int64_t first = 0; first < count; first += SORTING_WINDOW)
    qsort(s->pieces + first, (size_t)(count - first < SORTING_WINDOW ? count - first : SORTING_WINDOW), sizeof(piece),
          compare_pieces);
}

/* Merges the lanes by column - lane. Returns the steps that this takes, or -1 if more than `most`, or if a step would
 * reach outside x. With `bases`, it lays the slice out too. */
static int merge_diagonals(const slicer *s, const piece *lanes, int most, int32_t *bases, int64_t first_step) {
  const weft_local *columns = s->block->columns;
  int used[WEFT_GPU_SLICE] = {0};
  for (int step = 0;; step++) {
    int32_t base = INT32_MAX;
    for (int lane = 0; lane < s->lanes; lane++)
      if (used[lane] < lanes[lane].length && columns[lanes[lane].first + used[lane]] - lane < base)
        base = columns[lanes[lane].first + used[lane]] - lane;
    if (base == INT32_MAX) return step;
    if (step == most || base < 0 || base > s->block->column_count - s->lanes) return -1;
    if (bases) bases[first_step + step] = base;
    for (int lane = 0; lane < s->lanes; lane++) {
      if (used[lane] == lanes[lane].length || columns[lanes[lane].first + used[lane]] - lane != base) continue;
      if (bases) s->block->slots[lanes[lane].first + used[lane]] = (first_step + step) * s->lanes + lane;
      used[lane]++;
    }
  }
}

static weft_local step_range(const slicer *s, const piece *lanes, int step, weft_local *lowest) {
  weft_local highest = 0;
  *lowest = INT32_MAX;
  for (const piece *p = lanes; p < lanes + s->lanes; p++) {
    if (step >= p->length) continue;
    const weft_local column = s->block->columns[p->first + step];
    *lowest = column < *lowest ? column : *lowest;
    highest = column > highest ? column : highest;
  }
  return highest - *lowest;
}

static weft_status choose_kinds(slicer *s) {
  WEFT_NEW(&s->pool, s->slices, s->slice_count);
  for (int64_t i = 0; i < s->slice_count; i++) {
    const piece *lanes = s->pieces + i * s->lanes;
    const int longest = longest_in(s, lanes);
    const int diagonals = merge_diagonals(s, lanes, longest + longest / 4, NULL, 0);
    weft_slice_kind kind = diagonals >= 0 ? WEFT_SLICE_CONSECUTIVE : WEFT_SLICE_SHORT;
    weft_local lowest = 0;
    for (int step = 0; kind == WEFT_SLICE_SHORT && step < longest; step++)
      if (step_range(s, lanes, step, &lowest) > UINT16_MAX) kind = WEFT_SLICE_WIDE;
    WEFT_CHECK(s->offset_units <= UINT32_MAX, WEFT_ERROR_MEMORY,
               "a part of the matrix is too large: use more parts or ranks");
    s->slices[i] = (weft_slice){s->step_count, (uint32_t)s->offset_units,
                                (uint16_t)(diagonals >= 0 ? diagonals : longest), (uint16_t)kind};
    s->step_count += s->slices[i].steps;
    s->offset_units += kind == WEFT_SLICE_CONSECUTIVE ? 0 : kind == WEFT_SLICE_SHORT ? longest : 2 * longest;
  }
  return WEFT_OK;
}

/* Padding reads the step's lowest column, which is cached anyway. */
static void lay_slice(const slicer *s, weft_slice slice, const piece *lanes, int32_t *bases, uint16_t *offsets) {
  if (slice.kind == WEFT_SLICE_CONSECUTIVE) {
    merge_diagonals(s, lanes, slice.steps, bases, slice.first_step);
    return;
  }
  offsets += (int64_t)slice.offsets * s->lanes;
  for (int step = 0; step < slice.steps; step++) {
    int32_t *base = &bases[slice.first_step + step];
    step_range(s, lanes, step, base);
    for (int lane = 0; lane < s->lanes; lane++) {
      const bool stored = step < lanes[lane].length;
      const weft_local column = stored ? s->block->columns[lanes[lane].first + step] : *base;
      if (stored) s->block->slots[lanes[lane].first + step] = (slice.first_step + step) * s->lanes + lane;
      if (slice.kind == WEFT_SLICE_SHORT)
        offsets[step * s->lanes + lane] = (uint16_t)(column - *base);
      else
        ((int32_t *)offsets)[step * s->lanes + lane] = column;
    }
  }
}

static void list_long_rows(const slicer *s, weft_long_row *long_rows, int32_t *spill_rows) {
  int32_t spilled = 0;
  for (weft_local row = 0; row < s->block->row_count; row++) {
    const int32_t pieces = pieces_of(s, row_length(s->block, row));
    if (pieces > 1) *long_rows++ = (weft_long_row){row, spilled, pieces};
    for (int32_t p = 0; pieces > 1 && p < pieces; p++) spill_rows[spilled++] = row;
  }
}

/* Returns where the array starts. */
static int64_t reserve(int64_t *lines, int64_t count, size_t size) {
  const int64_t start = *lines * 128;
  *lines += count * (int64_t)size / 128 + 1;
  return start;
}

static weft_status write_structure(weft_context *context, const slicer *s) {
  weft_block *block = s->block;
  weft_sliced_shape *shape = &block->shape;
  int64_t lines = 0;
  reserve(&lines, s->slice_count, sizeof(weft_slice));
  shape->bases = reserve(&lines, s->step_count, sizeof(int32_t));
  shape->offsets = reserve(&lines, s->offset_units * s->lanes, sizeof(uint16_t));
  shape->targets = s->in_order ? 0 : reserve(&lines, shape->piece_count, sizeof(int32_t));
  shape->spill_rows = reserve(&lines, shape->spill_count, sizeof(int32_t));
  shape->long_rows = reserve(&lines, shape->long_row_count, sizeof(weft_long_row));
  WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_CONSTANT, (size_t)lines, 128, &block->structure));
  WEFT_NEW(&block->pool, block->slots, block->starts[block->row_count]);
  char *structure = block->structure.host;
  memcpy(structure, s->slices, (size_t)s->slice_count * sizeof(weft_slice));
  for (int64_t i = 0; i < s->slice_count; i++)
    lay_slice(s, s->slices[i], s->pieces + i * s->lanes, (int32_t *)(structure + shape->bases),
              (uint16_t *)(structure + shape->offsets));
  for (int32_t p = 0; shape->targets && p < shape->piece_count; p++)
    ((int32_t *)(structure + shape->targets))[p] = s->pieces[p].target;
  list_long_rows(s, (weft_long_row *)(structure + shape->long_rows), (int32_t *)(structure + shape->spill_rows));
  return WEFT_OK;
}

static weft_status slice(weft_context *context, slicer *s, bool skips_empty, size_t value_bytes) {
  WEFT_TRY(cut_rows(s, skips_empty));
  sort_if_ragged(s);
  WEFT_TRY(choose_kinds(s));
  WEFT_TRY(write_structure(context, s));
  s->block->slot_count = s->step_count * s->lanes;
  return weft_buffer_create(context, WEFT_BUFFER_PLAIN, (size_t)s->step_count, (size_t)s->lanes * value_bytes,
                            &s->block->values);
}

weft_status weft_block_slice(weft_context *context, bool on_gpu, bool skips_empty, size_t value_bytes,
                             weft_block *block) {
  /* A GPU needs some hundred thousand pieces, and must not be left waiting for a few long ones. */
  const int64_t filling = block->starts[block->row_count] / 400000;
  const int longest = !on_gpu ? LONGEST_PIECE : filling < 24 ? 24 : filling < 128 ? (int)filling : 128;
  slicer s = {.block = block, .lanes = on_gpu ? WEFT_GPU_SLICE : WEFT_CPU_SLICE, .longest = longest};
  const weft_status status = slice(context, &s, skips_empty, value_bytes);
  weft_pool_free(&s.pool);
  return status;
}
