/* Puts a matrix's values in their slots, and in those of its transpose. */
#include "lib/runtime/parallel.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"
#include "lib/sparse/matrix.h"

#include <string.h>

typedef struct {
  const weft_matrix *matrix;
  weft_values values;
  const weft_matrix_part *part;
} filling;

/* All but `f` and `run` are constants. */
static inline __attribute__((always_inline)) void add_run(const filling *f, const weft_value_run *run, int width,
                                                          bool from_floats, bool to_floats) {
  const weft_matrix matrix = *f->matrix;
  const weft_values values = f->values;
  const weft_block *blocks = f->part->blocks;
  const uint8_t *kinds = f->part->kinds ? f->part->kinds + (run->value - f->part->runs->value) : NULL;
  int64_t owned = run->entries[WEFT_OWNED_SIDE] - 1, ghost = run->entries[WEFT_GHOST_SIDE] - 1;
  for (int64_t i = run->value, end = run[1].value; i < end; i++) {
    const int kind = kinds ? *kinds++ : 0, side = kind & WEFT_VALUE_GHOST ? WEFT_GHOST_SIDE : WEFT_OWNED_SIDE;
    owned += kind == 0;
    ghost += kind == WEFT_VALUE_GHOST;
    const int64_t slot = blocks[side].slots[side == WEFT_GHOST_SIDE ? ghost : owned];
    weft_matrix_prefetch(&matrix, i, end, values.first, values.stride);
    const void *value = values.first + (size_t)weft_matrix_source(&matrix, i) * values.stride;
    for (int w = 0; w < width; w++)
      if (to_floats)
        ((float *)blocks[side].values.host)[slot * width + w] +=
            from_floats ? ((const float *)value)[w] : (float)((const double *)value)[w];
      else
        ((double *)blocks[side].values.host)[slot * width + w] += ((const double *)value)[w];
  }
}

static weft_status fill_run(void *data, int index) {
  const filling *f = data;
  const weft_value_run *run = &f->part->runs[index];
  const int width = f->matrix->type.width;
  if (f->matrix->type.real != WEFT_MOVE_DOUBLE)
    width == 1 && f->values.doubles ? add_run(f, run, 1, false, true)
                                    : add_run(f, run, width, !f->values.doubles, true);
  else
    width == 1 ? add_run(f, run, 1, false, false) : add_run(f, run, 2, false, false);
  return WEFT_OK;
}

typedef struct {
  const weft_block *block, *transpose;
  size_t size;
} mirroring;

static inline void copy_values(mirroring m, int64_t first, int64_t end, size_t size) {
  for (int64_t e = first; e < end; e++)
    memcpy((char *)m.transpose->values.host + (size_t)m.transpose->slots[e] * size,
           (char *)m.block->values.host + (size_t)m.block->slots[m.transpose->origins[e]] * size, size);
}

static weft_status mirror_run(void *data, int64_t first, int64_t end) {
  const mirroring *m = data;
  if (m->size == sizeof(float))
    copy_values(*m, first, end, sizeof(float));
  else
    copy_values(*m, first, end, m->size == sizeof(double) ? sizeof(double) : 2 * sizeof(double));
  return WEFT_OK;
}

static weft_status mirror_part(void *data, int index) {
  const weft_matrix *matrix = ((const filling *)data)->matrix;
  for (int side = 0; side < WEFT_SIDES; side++) {
    mirroring m = {&matrix->parts[index].blocks[side], &matrix->parts[index].transposes[side],
                   weft_matrix_value_bytes(matrix)};
    WEFT_TRY(weft_buffer_zero(&m.transpose->values));
    WEFT_TRY(
        weft_parallel_runs(matrix->context, m.block->starts[m.block->row_count], WEFT_RUN_ENTRIES, mirror_run, &m));
  }
  return WEFT_OK;
}

static weft_status fill_part(void *data, int index) {
  filling f = *(const filling *)data;
  f.part = &f.matrix->parts[index];
  for (int side = 0; side < WEFT_SIDES; side++) WEFT_TRY(weft_buffer_zero(&f.part->blocks[side].values));
  WEFT_TRY(weft_parallel(f.matrix->context, f.part->run_count, fill_run, &f));
  return f.matrix->has_transpose ? mirror_part(data, index) : WEFT_OK;
}

/* The values of the blocks, part by part, and then those of the transposes. */
static weft_buffer *buffer_at(const weft_matrix *matrix, int index) {
  weft_matrix_part *part = &matrix->parts[index / WEFT_SIDES % matrix->part_count];
  return &(index < WEFT_SIDES * matrix->part_count ? part->blocks : part->transposes)[index % WEFT_SIDES].values;
}

/* Does `work` for each part, with the blocks' values acquired in `mode`, and those of any transposes to be written. */
static weft_status with_values(filling f, enum starpu_data_access_mode mode, bool transposes,
                               weft_parallel_work *work) {
  const int blocks = WEFT_SIDES * f.matrix->part_count;
  weft_status status = WEFT_OK;
  int held = 0;
  for (; status == WEFT_OK && held < (1 + transposes) * blocks; held += status == WEFT_OK)
    status = weft_buffer_acquire(f.matrix->context, buffer_at(f.matrix, held), held < blocks ? mode : STARPU_W);
  if (status == WEFT_OK) status = weft_parallel_outer(f.matrix->context, f.matrix->part_count, work, &f);
  while (held > 0) weft_buffer_release(buffer_at(f.matrix, --held));
  return status;
}

weft_status weft_matrix_fill(weft_matrix *matrix, weft_values values) {
  const weft_matrix_part *last = &matrix->parts[matrix->part_count - 1];
  WEFT_CHECK(values.first || last->runs[last->run_count].value == 0, WEFT_ERROR_ARGUMENT,
             "a matrix's `values` is NULL");
  return with_values((filling){matrix, values}, STARPU_W, matrix->has_transpose, fill_part);
}

static weft_status transpose_part(void *data, int index) {
  const weft_matrix *matrix = data;
  for (int side = 0; side < WEFT_SIDES; side++) {
    weft_block *transpose = &matrix->parts[index].transposes[side];
    WEFT_TRY(weft_block_transpose(matrix->context, &matrix->parts[index].blocks[side], transpose));
    WEFT_TRY(weft_block_slice(matrix->context, weft_home_is_gpu(matrix->context, index), false,
                              weft_matrix_value_bytes(matrix), transpose));
  }
  return WEFT_OK;
}

static weft_status transpose_parts(weft_matrix *matrix) {
  for (int i = 0; i < WEFT_SIDES * matrix->part_count; i++) /* what an earlier try left */
    weft_block_destroy(&matrix->parts[i / WEFT_SIDES].transposes[i % WEFT_SIDES]);
  WEFT_TRY(weft_parallel_outer(matrix->context, matrix->part_count, transpose_part, matrix));
  return with_values((filling){matrix}, STARPU_R, true, mirror_part);
}

weft_status weft_matrix_need_transpose(weft_matrix *matrix) {
  if (!matrix->has_transpose) WEFT_TRY_ALL(matrix->context, transpose_parts(matrix));
  matrix->has_transpose = true;
  return WEFT_OK;
}
