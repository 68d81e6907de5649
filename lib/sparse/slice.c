/* Lays a block's pattern out in slices. A product is bound by memory, so the aim is few bytes: little padding, and
 * column indices that are short or absent. */
#include "lib/sparse/slicer.h"

#include <string.h>

enum { LONGEST_PIECE = 512 };
_Static_assert(LONGEST_PIECE * 2 <= WEFT_CPU_MOST_STEPS,
               "a piece may be half as long again, and a slice a quarter more");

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

/* Pieces of one shape have the same distances between their columns. */
static bool same_shape(const slicer *s, piece a, piece b) {
  if (a.length != b.length) return false;
  const weft_local *x = s->block->columns + a.first, *y = s->block->columns + b.first;
  for (int i = 1; i < a.length; i++)
    if (x[i] - x[0] != y[i] - y[0]) return false;
  return true;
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

static weft_local shift_of(const slicer *s, const piece *lanes, int lane) {
  return s->block->columns[lanes[lane].first] - s->block->columns[lanes[0].first];
}

static bool is_uniform(const slicer *s, const piece *lanes) {
  for (int lane = 1; lane < s->lanes; lane++)
    if (!same_shape(s, lanes[0], lanes[lane])) return false;
  return lanes[0].length > 0;
}

/* The kind with the fewest bytes, and its steps. */
static weft_slice choose_kind(const slicer *s, const piece *lanes) {
  const uint16_t longest = (uint16_t)longest_in(s, lanes);
  if (is_uniform(s, lanes)) {
    int lane = 1;
    while (lane < s->lanes && shift_of(s, lanes, lane) == lane) lane++;
    return (weft_slice){.steps = longest, .kind = lane == s->lanes ? WEFT_SLICE_CONSECUTIVE : WEFT_SLICE_SHIFTED};
  }
  const int diagonals = merge_diagonals(s, lanes, longest + longest / 4, NULL, 0);
  if (diagonals >= 0) return (weft_slice){.steps = (uint16_t)diagonals, .kind = WEFT_SLICE_CONSECUTIVE};
  weft_local lowest = 0;
  for (int step = 0; step < longest; step++)
    if (step_range(s, lanes, step, &lowest) > UINT16_MAX)
      return (weft_slice){.steps = longest, .kind = WEFT_SLICE_WIDE};
  return (weft_slice){.steps = longest, .kind = WEFT_SLICE_SHORT};
}

static weft_status choose_kinds(slicer *s) {
  WEFT_NEW(&s->pool, s->slices, s->slice_count);
  for (weft_slice *slice = s->slices; slice < s->slices + s->slice_count; slice++) {
    WEFT_CHECK(s->offset_units <= UINT32_MAX, WEFT_ERROR_MEMORY,
               "a part of the matrix is too large: use more parts or ranks");
    *slice = choose_kind(s, s->pieces + (slice - s->slices) * s->lanes);
    slice->first_step = s->step_count;
    slice->offsets = (uint32_t)s->offset_units;
    s->step_count += slice->steps;
    s->offset_units += (int[]){
        [WEFT_SLICE_SHIFTED] = 2, [WEFT_SLICE_SHORT] = slice->steps, [WEFT_SLICE_WIDE] = 2 * slice->steps}[slice->kind];
  }
  return WEFT_OK;
}

static void lay_uniform(const slicer *s, weft_slice slice, const piece *lanes, int32_t *bases, int32_t *shifts) {
  memcpy(bases + slice.first_step, s->block->columns + lanes[0].first, slice.steps * sizeof *bases);
  for (int lane = 0; lane < s->lanes; lane++) {
    if (slice.kind == WEFT_SLICE_SHIFTED) shifts[lane] = shift_of(s, lanes, lane);
    for (int step = 0; step < slice.steps; step++)
      s->block->slots[lanes[lane].first + step] = (slice.first_step + step) * s->lanes + lane;
  }
}

/* Padding reads the step's lowest column, which is cached anyway. */
static void lay_slice(const slicer *s, weft_slice slice, const piece *lanes, int32_t *bases, uint16_t *offsets) {
  offsets += (int64_t)slice.offsets * s->lanes;
  if (slice.kind <= WEFT_SLICE_SHIFTED) {
    if (is_uniform(s, lanes))
      lay_uniform(s, slice, lanes, bases, (int32_t *)offsets);
    else
      merge_diagonals(s, lanes, slice.steps, bases, slice.first_step);
    return;
  }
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
  WEFT_TRY(weft_sort_if_ragged(s));
  WEFT_TRY(choose_kinds(s));
  /* Rows that were sorted and need indices find their x in the cache only if one multiprocessor has their neighbours.
   */
  s->block->shape.together = !s->in_order && s->stretch > 512 && 2 * s->offset_units > s->step_count ? 512 : 128;
  WEFT_TRY(write_structure(context, s));
  s->block->slot_count = s->step_count * s->lanes;
  return weft_buffer_create(context, WEFT_BUFFER_PLAIN, (size_t)s->step_count, (size_t)s->lanes * value_bytes,
                            &s->block->values);
}

/* A GPU needs some ten thousand warps, and must not be left waiting for a few with long pieces. */
static void fit_gpu(slicer *s, bool skips_empty) {
  weft_block *block = s->block;
  const int64_t entries = block->starts[block->row_count];
  int64_t rows = 0;
  for (weft_local row = 0; row < block->row_count; row++) rows += !skips_empty || row_length(block, row) > 0;
  int team = 1;
  /* A thread keeps at least 3.5 steps, or 3 while all the threads still fit on the GPU at once. */
  while (team < 16 && rows * team < 1000000 && entries >= (rows * team <= 60000 ? 6 : 7) * rows * team) team *= 2;
  block->shape.team = team;
  block->shape.is_small = entries < 4000000;
  s->lanes = WEFT_GPU_SLICE;
  s->longest = team * (block->shape.is_small ? 8 : least(16 + entries / 1000000, 128));
  s->stretch = rows < 500000 ? 256 : 1024;
}

weft_status weft_block_slice(weft_context *context, bool on_gpu, bool skips_empty, size_t value_bytes,
                             weft_block *block) {
  slicer s = {.block = block, .lanes = WEFT_CPU_SLICE, .longest = LONGEST_PIECE, .stretch = 128};
  if (on_gpu) fit_gpu(&s, skips_empty);
  const weft_status status = slice(context, &s, skips_empty, value_bytes);
  weft_pool_free(&s.pool);
  return status;
}
