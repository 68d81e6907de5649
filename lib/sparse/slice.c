/* Lays a block's pattern out in slices. A product is bound by memory, so the aim is few bytes: little padding, and
 * column indices that are short or absent. */
#include "lib/sparse/slicer.h"

#include "lib/runtime/parallel.h"

#include <string.h>

enum { LONGEST_PIECE = 512, LARGEST_TEAM = 16, MOST_GPU_STEPS = 128 /* of a thread */ };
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
  const weft_local rows = skips_empty && block->starts[block->row_count] == 0 ? 0 : block->row_count;
  int64_t count = 0;
  for (weft_local row = 0; row < rows; row++)
    count += skips_empty && row_length(block, row) == 0 ? 0 : pieces_of(s, row_length(block, row));
  WEFT_CHECK(count <= INT32_MAX - s->lanes, WEFT_ERROR_MEMORY,
             "a part of the matrix is too large: use more parts or ranks");
  WEFT_NEW(&s->pool, s->pieces, count + s->lanes);
  for (weft_local row = 0; row < rows; row++) {
    const int64_t length = row_length(block, row);
    const int32_t pieces = skips_empty && length == 0 ? 0 : pieces_of(s, length);
    if (pieces == 1) s->pieces[shape->piece_count++] = (piece){block->starts[row], (int32_t)length, row};
    for (int32_t p = 0; pieces > 1 && p < pieces; p++) {
      const int64_t first = length * p / pieces;
      s->pieces[shape->piece_count++] =
          (piece){block->starts[row] + first, (int32_t)(length * (p + 1) / pieces - first), ~shape->spill_count++};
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
  const int count = s->lanes;
  int used[WEFT_GPU_SLICE] = {0};
  int32_t heads[WEFT_GPU_SLICE], base = INT32_MAX;
  for (int lane = 0; lane < count; lane++) {
    heads[lane] = lanes[lane].length > 0 ? columns[lanes[lane].first] - lane : INT32_MAX;
    base = heads[lane] < base ? heads[lane] : base;
  }
  int step = 0;
  for (int32_t next = INT32_MAX; base != INT32_MAX; step++, base = next, next = INT32_MAX) {
    if (base < 0 || base > s->block->column_count - count) return -1;
    if (bases) bases[first_step + step] = base;
    for (int lane = 0; lane < count; lane++) {
      const piece p = lanes[lane];
      if (heads[lane] == base) {
        if (bases) s->block->slots[p.first + used[lane]] = (first_step + step) * count + lane;
        heads[lane] = ++used[lane] < p.length ? columns[p.first + used[lane]] - lane : INT32_MAX;
      }
      if (step + 1 + p.length - used[lane] > most) return -1;
      next = heads[lane] < next ? heads[lane] : next;
    }
  }
  return step;
}

static void find_lowest(const slicer *s, const piece *lanes, int steps, int32_t *lowest) {
  for (int step = 0; step < steps; step++) lowest[step] = INT32_MAX;
  for (const piece *p = lanes; p < lanes + s->lanes; p++) {
    const weft_local *columns = s->block->columns + p->first;
    for (int step = 0, length = p->length; step < length; step++)
      lowest[step] = columns[step] < lowest[step] ? columns[step] : lowest[step];
  }
}

/* Whether the columns of each step are within 16 bits of each other. Often all of the slice's are. */
static bool is_narrow(const slicer *s, const piece *lanes, int steps) {
  const weft_local *columns = s->block->columns;
  weft_local low = INT32_MAX, high = 0;
  for (const piece *p = lanes; p < lanes + s->lanes; p++) {
    if (p->length > 0 && columns[p->first] < low) low = columns[p->first];
    if (p->length > 0 && columns[p->first + p->length - 1] > high) high = columns[p->first + p->length - 1];
  }
  if (high - low <= UINT16_MAX) return true;
  int32_t lowest[2 * LARGEST_TEAM * MOST_GPU_STEPS];
  find_lowest(s, lanes, steps, lowest);
  for (const piece *p = lanes; p < lanes + s->lanes; p++)
    for (int step = 0; step < p->length && step < steps; step++)
      if (columns[p->first + step] - lowest[step] > UINT16_MAX) return false;
  return true;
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
  return (weft_slice){.steps = longest, .kind = is_narrow(s, lanes, longest) ? WEFT_SLICE_SHORT : WEFT_SLICE_WIDE};
}

static weft_status choose_run(void *data, int64_t first, int64_t end) {
  const slicer *s = data;
  for (int64_t i = first; i < end; i++) s->slices[i] = choose_kind(s, s->pieces + i * s->lanes);
  return WEFT_OK;
}

static weft_status for_slices(slicer *s, weft_run_work *work) {
  const int64_t grain = weft_rows_in_run(s->slice_count, s->block->starts[s->block->row_count]);
  return weft_parallel_runs(s->context, s->slice_count, grain, work, s);
}

static weft_status choose_kinds(slicer *s) {
  WEFT_NEW(&s->pool, s->slices, s->slice_count);
  WEFT_TRY(for_slices(s, choose_run));
  for (weft_slice *slice = s->slices; slice < s->slices + s->slice_count; slice++) {
    WEFT_CHECK(s->offset_units <= UINT32_MAX, WEFT_ERROR_MEMORY,
               "a part of the matrix is too large: use more parts or ranks");
    slice->first_step = s->step_count;
    slice->offsets = (uint32_t)s->offset_units;
    s->step_count += slice->steps;
    s->offset_units += (int[]){
        [WEFT_SLICE_SHIFTED] = 2, [WEFT_SLICE_SHORT] = slice->steps, [WEFT_SLICE_WIDE] = 2 * slice->steps}[slice->kind];
  }
  return WEFT_OK;
}

static void lay_slots(const slicer *s, weft_slice slice, const piece *lanes) {
  const int count = s->lanes;
  for (int lane = 0; lane < count; lane++) {
    int64_t *slots = s->block->slots + lanes[lane].first;
    for (int step = 0, length = lanes[lane].length; step < length; step++)
      slots[step] = (slice.first_step + step) * count + lane;
  }
}

/* Padding reads the step's lowest column, which is cached anyway. */
static void lay_offsets(const slicer *s, weft_slice slice, const piece *lanes, int32_t *bases, uint16_t *offsets) {
  const int count = s->lanes;
  find_lowest(s, lanes, slice.steps, bases);
  for (int lane = 0; lane < count; lane++) {
    const weft_local *columns = s->block->columns + lanes[lane].first;
    const int length = lanes[lane].length;
    if (slice.kind == WEFT_SLICE_SHORT)
      for (int step = 0; step < length; step++) offsets[step * count + lane] = (uint16_t)(columns[step] - bases[step]);
    else
      for (int step = 0; step < slice.steps; step++)
        ((int32_t *)offsets)[step * count + lane] = step < length ? columns[step] : bases[step];
  }
}

static void lay_slice(const slicer *s, weft_slice slice, const piece *lanes, int32_t *bases, uint16_t *offsets) {
  if (slice.kind == WEFT_SLICE_CONSECUTIVE && !is_uniform(s, lanes)) {
    merge_diagonals(s, lanes, slice.steps, bases, slice.first_step);
    return;
  }
  lay_slots(s, slice, lanes);
  if (slice.kind > WEFT_SLICE_SHIFTED)
    lay_offsets(s, slice, lanes, bases + slice.first_step, offsets);
  else
    memcpy(bases + slice.first_step, s->block->columns + lanes[0].first, slice.steps * sizeof *bases);
  for (int lane = 0; slice.kind == WEFT_SLICE_SHIFTED && lane < s->lanes; lane++)
    ((int32_t *)offsets)[lane] = shift_of(s, lanes, lane);
}

static weft_status lay_run(void *data, int64_t first, int64_t end) {
  const slicer *s = data;
  const weft_sliced_shape *shape = &s->block->shape;
  char *structure = s->block->structure.host;
  memcpy((weft_slice *)structure + first, s->slices + first, (size_t)(end - first) * sizeof(weft_slice));
  for (int64_t i = first; i < end; i++)
    lay_slice(s, s->slices[i], s->pieces + i * s->lanes, (int32_t *)(structure + shape->bases),
              (uint16_t *)(structure + shape->offsets) + (int64_t)s->slices[i].offsets * s->lanes);
  for (int64_t p = first * s->lanes; shape->targets && p < end * s->lanes && p < shape->piece_count; p++)
    ((int32_t *)(structure + shape->targets))[p] = s->pieces[p].target;
  return WEFT_OK;
}

static void list_long_rows(const slicer *s, weft_long_row *long_rows, int32_t *spill_rows) {
  int32_t spilled = 0;
  for (weft_local row = 0; spilled < s->block->shape.spill_count; row++) {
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

static weft_status write_structure(slicer *s) {
  weft_block *block = s->block;
  weft_sliced_shape *shape = &block->shape;
  int64_t lines = 0;
  reserve(&lines, s->slice_count, sizeof(weft_slice));
  shape->bases = reserve(&lines, s->step_count, sizeof(int32_t));
  shape->offsets = reserve(&lines, s->offset_units * s->lanes, sizeof(uint16_t));
  shape->targets = s->in_order ? 0 : reserve(&lines, shape->piece_count, sizeof(int32_t));
  shape->spill_rows = reserve(&lines, shape->spill_count, sizeof(int32_t));
  shape->long_rows = reserve(&lines, shape->long_row_count, sizeof(weft_long_row));
  WEFT_TRY(weft_buffer_create(s->context, WEFT_BUFFER_CONSTANT, (size_t)lines, 128, &block->structure));
  WEFT_NEW(&block->pool, block->slots, block->starts[block->row_count]);
  char *structure = block->structure.host;
  list_long_rows(s, (weft_long_row *)(structure + shape->long_rows), (int32_t *)(structure + shape->spill_rows));
  return for_slices(s, lay_run);
}

static weft_status slice(slicer *s, bool skips_empty, size_t value_bytes) {
  WEFT_TRY(cut_rows(s, skips_empty));
  WEFT_TRY(weft_sort_if_ragged(s));
  WEFT_TRY(choose_kinds(s));
  /* Rows that were sorted and need indices find their x in the cache only if one multiprocessor has their neighbours.
   */
  s->block->shape.together = !s->in_order && s->stretch > 512 && 2 * s->offset_units > s->step_count ? 512 : 128;
  WEFT_TRY(write_structure(s));
  s->block->slot_count = s->step_count * s->lanes;
  return weft_buffer_create(s->context, WEFT_BUFFER_PLAIN, (size_t)s->step_count, (size_t)s->lanes * value_bytes,
                            &s->block->values);
}

/* A GPU needs some ten thousand warps, and must not be left waiting for a few with long pieces. */
static void fit_gpu(slicer *s, bool skips_empty) {
  weft_block *block = s->block;
  const int64_t entries = block->starts[block->row_count];
  int64_t rows = 0, longest_row = 0;
  for (weft_local row = 0; row < block->row_count && (entries > 0 || !skips_empty); row++) {
    rows += !skips_empty || row_length(block, row) > 0;
    longest_row = row_length(block, row) > longest_row ? row_length(block, row) : longest_row;
  }
  int team = 1;
  /* A thread keeps at least 3.5 steps, or 3 while all the threads still fit on the GPU at once. */
  while (team < LARGEST_TEAM && rows * team < 1000000 && entries >= (rows * team <= 60000 ? 6 : 7) * rows * team)
    team *= 2;
  block->shape.team = team;
  block->shape.is_small = entries < 4000000;
  s->lanes = WEFT_GPU_SLICE;
  s->longest = team * (block->shape.is_small ? 8 : least(16 + entries / 1000000, MOST_GPU_STEPS));
  /* Where a second kernel adds up many pieces anyway, none should take a thread more than one batch of loads. */
  if (block->shape.is_small && longest_row > 16L * s->longest) s->longest = 5 * team;
  s->stretch = rows < 500000 ? 256 : 1024;
}

weft_status weft_block_slice(weft_context *context, bool on_gpu, bool skips_empty, size_t value_bytes,
                             weft_block *block) {
  slicer s = {.context = context, .block = block, .lanes = WEFT_CPU_SLICE, .longest = LONGEST_PIECE, .stretch = 128};
  if (on_gpu) fit_gpu(&s, skips_empty);
  const weft_status status = slice(&s, skips_empty, value_bytes);
  weft_pool_free(&s.pool);
  return status;
}
