/* Making vectors, and lending them to the host. */
#include "lib/linalg/vector.h"

#include "codelets/vector/codelets.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

/* A buffer's spare line allows whole doubles. */
static weft_status zero_array(const weft_vector *vector, int part, weft_side_name side,
                              weft_status (*submit)(weft_context *, const weft_task *)) {
  starpu_data_handle_t array = vector->parts[part].arrays[side].handle;
  const size_t bytes = starpu_data_get_size(array);
  if (bytes == 0) return WEFT_OK;
  const weft_pointwise_arguments arguments = {.entries = (bytes + 7) / 8, .block = 1, .buffer_count = 1};
  return submit(vector->layout->context, &(weft_task){.codelet = &weft_vector_set_codelet,
                                                      .worker = vector->parts[part].worker,
                                                      .arguments = &arguments,
                                                      .arguments_size = sizeof arguments,
                                                      .buffers = &(struct starpu_data_descr){array, STARPU_W},
                                                      .buffer_count = 1,
                                                      .work = (double)bytes});
}

weft_status weft_vector_zero_ghosts(weft_vector *vector, int part) {
  return zero_array(vector, part, WEFT_GHOST_SIDE, weft_submit);
}

/* The home worker writes first, so that the pages lie next to it. */
static weft_status allocate_parts(weft_vector *vector, const weft_type_facts *type, weft_channel_part *ends) {
  const weft_layout *layout = vector->layout;
  const int values = vector->block * type->width;
  const size_t entry_bytes = (size_t)values * type->real_bytes;
  for (int p = 0; p < layout->part_count; p++) {
    weft_vector_part *part = &vector->parts[p];
    ends[p].worker = part->worker = weft_home(layout->context, p);
    for (int side = 0; side < WEFT_SIDES; side++) {
      const size_t count =
          (size_t)(side == WEFT_OWNED_SIDE ? layout->parts[p].owned_count : layout->parts[p].ghost_count);
      WEFT_TRY(weft_buffer_create(layout->context, WEFT_BUFFER_PLAIN, count, entry_bytes, &part->arrays[side]));
      WEFT_TRY(zero_array(vector, p, (weft_side_name)side, weft_submit_now));
      ends[p].arrays[side] = part->arrays[side].handle;
      ends[p].shapes[side] = (weft_move_shape){0, values, type->width};
    }
  }
  return WEFT_OK;
}

static weft_status allocate(weft_layout *layout, int block, weft_type type, weft_channel_part **ends,
                            weft_vector **vector) {
  weft_pool pool = {0};
  WEFT_NEW(&pool, *vector, 1);
  **vector = (weft_vector){.pool = pool, .layout = layout, .block = block, .type = type};
  WEFT_NEW(&(*vector)->pool, (*vector)->parts, layout->part_count);
  WEFT_NEW(&(*vector)->pool, *ends, layout->part_count);
  return WEFT_OK;
}

static weft_status build(weft_layout *layout, int block, weft_type type, weft_vector **vector) {
  weft_context *context = layout->context;
  WEFT_TRY(weft_ranks_check_same(context->comm, "a vector's block size", block));
  WEFT_TRY(weft_ranks_check_same(context->comm, "a vector's type", type));
  WEFT_CHECK(block >= 1 && block <= WEFT_MAX_BLOCK, WEFT_ERROR_ARGUMENT, "a block of %d values: it can have 1 to %d",
             block, WEFT_MAX_BLOCK);
  weft_type_facts facts;
  WEFT_TRY(weft_type_describe(type, &facts));
  weft_channel_part *ends = NULL;
  const weft_status status = allocate(layout, block, type, &ends, vector);
  WEFT_TRY_ALL(context, status == WEFT_OK ? allocate_parts(*vector, &facts, ends) : status);
  return weft_channel_create(layout, &facts, block, ends, &(*vector)->channel);
}

weft_status weft_vector_create_typed(weft_layout *layout, int block, weft_type type, weft_vector **vector) {
  WEFT_REQUIRE(layout);
  WEFT_REQUIRE(vector);
  *vector = NULL;
  const weft_status status = build(layout, block, type, vector);
  if (status != WEFT_OK) {
    weft_vector_destroy(*vector);
    *vector = NULL;
  }
  return status;
}

weft_status weft_vector_create(weft_layout *layout, int block, weft_vector **vector) {
  return weft_vector_create_typed(layout, block, WEFT_DOUBLE, vector);
}

void weft_vector_destroy(weft_vector *vector) {
  if (!vector) return;
  const int part_count = vector->parts ? vector->layout->part_count : 0;
  for (int p = 0; p < part_count; p++) weft_vector_release(vector, p);
  weft_channel_destroy(vector->channel);
  for (int p = 0; p < part_count; p++)
    for (int side = 0; side < WEFT_SIDES; side++) weft_buffer_destroy(&vector->parts[p].arrays[side]);
  weft_pool_free(&vector->pool);
}

weft_layout *weft_vector_layout(const weft_vector *vector) { return vector->layout; }
int weft_vector_block(const weft_vector *vector) { return vector->block; }
weft_type weft_vector_type(const weft_vector *vector) { return vector->type; }

starpu_data_handle_t weft_vector_owned(const weft_vector *vector, int part) {
  return vector->parts[part].arrays[WEFT_OWNED_SIDE].handle;
}

starpu_data_handle_t weft_vector_ghosts(const weft_vector *vector, int part) {
  return vector->parts[part].arrays[WEFT_GHOST_SIDE].handle;
}

weft_status weft_vector_check(const char *call, const weft_vector *x) {
  WEFT_CHECK(x, WEFT_ERROR_ARGUMENT, "%s: a vector is NULL", call);
  WEFT_CHECK(x->type == WEFT_DOUBLE, WEFT_ERROR_ARGUMENT, "%s needs vectors of doubles", call);
  return WEFT_OK;
}

weft_status weft_vector_check_alike(const char *call, const weft_vector *x, const weft_vector *y) {
  WEFT_TRY(weft_vector_check(call, x));
  WEFT_TRY(weft_vector_check(call, y));
  WEFT_CHECK(x->layout == y->layout, WEFT_ERROR_ARGUMENT, "%s: the vectors have different layouts", call);
  WEFT_CHECK(x->block == y->block, WEFT_ERROR_ARGUMENT, "%s: the vectors have blocks of %d and %d", call, x->block,
             y->block);
  return WEFT_OK;
}

weft_status weft_vector_check_part(const weft_vector *vector, int part) {
  WEFT_CHECK(vector, WEFT_ERROR_ARGUMENT, "the vector is NULL");
  WEFT_CHECK(part >= 0 && part < vector->layout->part_count, WEFT_ERROR_ARGUMENT,
             "there is no part %d: this rank has %d", part, vector->layout->part_count);
  return WEFT_OK;
}

weft_status weft_access_mode(weft_access access, enum starpu_data_access_mode *mode) {
  WEFT_CHECK(access >= WEFT_READ && access <= WEFT_READ_WRITE, WEFT_ERROR_ARGUMENT, "%d is not a weft_access",
             (int)access);
  *mode = access == WEFT_READ ? STARPU_R : access == WEFT_WRITE ? STARPU_W : STARPU_RW;
  return WEFT_OK;
}

weft_status weft_vector_acquire_any(weft_vector *vector, int part, weft_access access, void **owned, void **ghosts) {
  WEFT_TRY(weft_vector_check_part(vector, part));
  enum starpu_data_access_mode mode;
  WEFT_TRY(weft_access_mode(access, &mode));
  weft_vector_part *p = &vector->parts[part];
  WEFT_CHECK(!p->acquired[WEFT_OWNED_SIDE] && !p->acquired[WEFT_GHOST_SIDE], WEFT_ERROR_ARGUMENT,
             "part %d of the vector is acquired already", part);
  void **const wanted[WEFT_SIDES] = {owned, ghosts};
  for (int side = 0; side < WEFT_SIDES; side++) {
    if (!wanted[side]) continue;
    WEFT_TRY(weft_buffer_acquire(vector->layout->context, &p->arrays[side], mode));
    p->acquired[side] = true;
    *wanted[side] = p->arrays[side].host;
  }
  return WEFT_OK;
}

weft_status weft_vector_acquire(weft_vector *vector, int part, weft_access access, double **owned, double **ghosts) {
  WEFT_TRY(weft_vector_check(__func__, vector));
  void *arrays[WEFT_SIDES] = {0};
  WEFT_TRY(weft_vector_acquire_any(vector, part, access, owned ? &arrays[0] : NULL, ghosts ? &arrays[1] : NULL));
  if (owned) *owned = arrays[0];
  if (ghosts) *ghosts = arrays[1];
  return WEFT_OK;
}

void weft_vector_release(weft_vector *vector, int part) {
  if (!vector || part < 0 || part >= vector->layout->part_count) return;
  weft_vector_part *p = &vector->parts[part];
  for (int side = 0; side < WEFT_SIDES; side++) {
    if (p->acquired[side]) weft_buffer_release(&p->arrays[side]);
    p->acquired[side] = false;
  }
}
