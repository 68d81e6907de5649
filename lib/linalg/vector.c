/* Making vectors, and lending them to the host. */
#include "lib/linalg/vector.h"

#include "codelets/vector/codelets.h"
#include "lib/runtime/context.h"
#include "lib/runtime/gpu.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/resident.h"

/* The home worker writes first, so that the pages lie next to it. There is room for whole doubles. */
static weft_status zero_array(weft_context *context, int worker, size_t bytes, const weft_buffer *array) {
  const weft_pointwise_arguments arguments = {.entries = (bytes + 7) / 8, .block = 1, .buffer_count = 1};
  if (bytes == 0) return WEFT_OK;
  return weft_submit_now(context, &(weft_task){.codelet = &weft_vector_set_codelet,
                                               .worker = worker,
                                               .arguments = &arguments,
                                               .arguments_size = sizeof arguments,
                                               .buffers = &(struct starpu_data_descr){array->handle, STARPU_W},
                                               .buffer_count = 1,
                                               .work = (double)bytes});
}

/* Shared memory saves an update one of its two copies, but has no huge pages, which a large array needs more. */
static size_t shared_bytes(const weft_vector *vector, const weft_type_facts *type, int p) {
  const weft_layout *layout = vector->layout;
  const size_t bytes =
      (size_t)layout->parts[p].owned_count * (size_t)vector->block * type->real_bytes * (size_t)type->width;
  const weft_side *side = &layout->plan.sides[p][WEFT_OWNED_SIDE];
  const int rank = layout->context->rank;
  const bool others_read = !vector->without_ghosts && side->count > 0 &&
                           (side->segments[0].rank != rank || side->segments[side->segment_count - 1].rank != rank);
  return others_read && layout->context->node >= 0 && bytes < WEFT_HUGE_BUFFER && !weft_home_is_gpu(layout->context, p)
             ? (bytes / 4096 + 1) * 4096
             : 0;
}

/* Fills in the defaults. Entries and columns must not fall on each other. */
static weft_status check_array(const weft_vector *vector, const weft_type_facts *type, int part, weft_array *array) {
  const weft_layout_part *counts = &vector->layout->parts[part];
  const double entries = (double)counts->owned_count + counts->ghost_count;
  if (array->entry_stride == 0) array->entry_stride = vector->block;
  if (array->column_stride == 0 || vector->block == 1) array->column_stride = 1;
  const double along = (double)array->entry_stride;
  const double across = (double)array->column_stride;
  WEFT_CHECK((array->values || entries == 0) && (uintptr_t)array->values % type->real_bytes == 0, WEFT_ERROR_ARGUMENT,
             "the array of part %d is NULL, or not aligned for %s values", part, type->name);
  WEFT_CHECK(along > 0 && across > 0 && along * entries + across * vector->block < 1e17 &&
                 (along > across * (vector->block - 1) || across > along * (entries - 1)),
             WEFT_ERROR_ARGUMENT, "strides of %.0f and %.0f do not keep %.0f entries of %d columns apart", along,
             across, entries, vector->block);
  return WEFT_OK;
}

/* `given` is NULL unless the part wraps an array. */
static weft_status make_part(weft_vector *vector, const weft_type_facts *type, int p, const weft_array *given,
                             weft_channel_part *end) {
  weft_context *context = vector->layout->context;
  weft_vector_part *part = &vector->parts[p];
  weft_array array = given ? *given : (weft_array){NULL, vector->block, 1};
  part->worker = weft_home(context, p);
  if (given) WEFT_TRY(check_array(vector, type, p, &array));
  if (array.values) WEFT_TRY(weft_worker_beside(array.values, p, &part->worker));
  vector->strided |= array.entry_stride != vector->block || array.column_stride != 1;
  const size_t value_bytes = type->real_bytes * (size_t)type->width;
  const size_t counts[] = {(size_t)vector->layout->parts[p].owned_count, (size_t)vector->layout->parts[p].ghost_count};
  for (int side = 0; side < WEFT_SIDES; side++) {
    if (side == WEFT_GHOST_SIDE && vector->without_ghosts) continue;
    const size_t skipped =
        side == WEFT_GHOST_SIDE ? counts[WEFT_OWNED_SIDE] * (size_t)array.entry_stride * value_bytes : 0;
    const size_t entry_bytes = (size_t)vector->block * value_bytes;
    char *memory = array.values              ? (char *)array.values + skipped
                   : side == WEFT_OWNED_SIDE ? (char *)end->owned.data
                                             : NULL;
    if (memory)
      weft_buffer_borrow(context, part->worker, memory, counts[side], entry_bytes, &part->arrays[side]);
    else
      WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_PLAIN, counts[side], entry_bytes, &part->arrays[side]));
    if (!array.values)
      WEFT_TRY(vector->starts_on_host && weft_worker_is_gpu(part->worker)
                   ? weft_buffer_zero(&part->arrays[side])
                   : zero_array(context, part->worker, counts[side] * entry_bytes, &part->arrays[side]));
    end->arrays[side] = part->arrays[side].handle;
  }
  end->worker = part->worker;
  end->shape = (weft_move_shape){0, array.entry_stride * type->width, array.column_stride * type->width};
  return WEFT_OK;
}

static weft_status allocate(weft_vector description, const weft_type_facts *type, const weft_array *arrays,
                            weft_channel_part **ends, weft_vector **vector) {
  const int part_count = description.layout->part_count;
  WEFT_NEW(&description.pool, *vector, 1);
  **vector = description;
  WEFT_NEW(&(*vector)->pool, (*vector)->parts, part_count);
  WEFT_NEW(&(*vector)->pool, *ends, part_count);
  weft_shared *shared = &(*vector)->shared;
  size_t offset = 0;
  for (int p = 0; !arrays && p < part_count; p++) offset += shared_bytes(*vector, type, p);
  if (offset > 0) WEFT_TRY(weft_shared_create(description.layout->context, offset, shared));
  for (int p = 0; p < part_count; p++) {
    const size_t bytes = arrays ? 0 : shared_bytes(*vector, type, p);
    offset -= bytes;
    if (bytes > 0) (*ends)[p].owned = (weft_link_memory){shared, shared->memory + offset};
    WEFT_TRY(make_part(*vector, type, p, arrays ? &arrays[p] : NULL, &(*ends)[p]));
  }
  return WEFT_OK;
}

static weft_status build(weft_vector description, const weft_array *arrays, weft_vector **vector) {
  weft_layout *layout = description.layout;
  const int block = description.block;
  const weft_type type = description.type;
  weft_context *context = layout->context;
  WEFT_TRY(weft_ranks_check_same(context->comm, "a vector's block size", block));
  WEFT_TRY(weft_ranks_check_same(context->comm, "a vector's type", type));
  WEFT_CHECK(block >= 1 && block <= WEFT_MAX_BLOCK, WEFT_ERROR_ARGUMENT, "a block of %d values: it can have 1 to %d",
             block, WEFT_MAX_BLOCK);
  weft_type_facts facts;
  WEFT_TRY(weft_type_describe(type, &facts));
  weft_channel_part *ends = NULL;
  WEFT_TRY_ALL(context, allocate(description, &facts, arrays, &ends, vector));
  if (description.without_ghosts) return WEFT_OK;
  weft_ranks_allreduce(context->comm, &(*vector)->strided, 1, MPI_INT, MPI_MAX);
  WEFT_TRY(weft_channel_create(layout, &facts, block, ends, &(*vector)->channel));
  weft_shared_close(&(*vector)->shared);
  return WEFT_OK;
}

static weft_status create(weft_vector description, const weft_array *arrays, weft_vector **vector) {
  WEFT_CHECK(description.layout && vector, WEFT_ERROR_ARGUMENT,
             "making a vector needs a layout, and a place for the result");
  *vector = NULL;
  const weft_status status = build(description, arrays, vector);
  if (status != WEFT_OK) {
    weft_vector_destroy(*vector);
    *vector = NULL;
  }
  return status;
}

weft_status weft_vector_create(weft_layout *layout, int block, weft_vector **vector) {
  return create((weft_vector){.layout = layout, block, WEFT_DOUBLE}, NULL, vector);
}

weft_status weft_vector_create_on_host(weft_layout *layout, int block, weft_vector **vector) {
  return create((weft_vector){.layout = layout, block, WEFT_DOUBLE, .starts_on_host = true}, NULL, vector);
}

weft_status weft_vector_create_without_ghosts(weft_layout *layout, int block, weft_vector **vector) {
  return create((weft_vector){.layout = layout, block, WEFT_DOUBLE, .without_ghosts = true}, NULL, vector);
}

weft_status weft_vector_create_typed(weft_layout *layout, int block, weft_type type, weft_vector **vector) {
  return create((weft_vector){.layout = layout, block, type}, NULL, vector);
}

weft_status weft_vector_wrap(weft_layout *layout, int block, weft_type type, const weft_array *arrays,
                             weft_vector **vector) {
  static const weft_array none[WEFT_MAX_PARTS]; /* refused with the other ranks, unless all parts are empty */
  return create((weft_vector){.layout = layout, block, type}, arrays ? arrays : none, vector);
}

void weft_vector_destroy(weft_vector *vector) {
  if (!vector) return;
  weft_graph_forget(vector->layout->context, vector);
  if (vector->viewed) {
    weft_pool_free(&vector->pool);
    return;
  }
  const int part_count = vector->parts ? vector->layout->part_count : 0;
  for (int p = 0; p < part_count; p++) weft_vector_release(vector, p);
  weft_channel_stop(vector->channel);
  for (int p = 0; p < part_count; p++) {
    for (int side = 0; side < WEFT_SIDES; side++) weft_buffer_destroy(&vector->parts[p].arrays[side]);
    weft_gpu_forget(vector->parts[p].event);
  }
  weft_channel_destroy(vector->channel);
  weft_shared_destroy(&vector->shared);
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

static weft_status check_strides(const weft_vector *vector) {
  WEFT_CHECK(!vector->strided, WEFT_ERROR_UNSUPPORTED,
             "a vector on an array with strides of its own serves for ghost exchange alone");
  return weft_graph_note(vector->layout->context, vector);
}

static weft_status check_no_view(const weft_vector *vector) {
  WEFT_CHECK(!vector->viewed, WEFT_ERROR_UNSUPPORTED, "this call takes a whole vector, not a view of some columns");
  return WEFT_OK;
}

weft_status weft_vector_check_dense(const weft_vector *vector) {
  WEFT_TRY(check_no_view(vector));
  return check_strides(vector);
}

weft_status weft_vector_check_any(const char *call, const weft_vector *x) {
  WEFT_CHECK(x, WEFT_ERROR_ARGUMENT, "%s: a vector is NULL", call);
  WEFT_CHECK(x->type != WEFT_INT32 && x->type != WEFT_INT64, WEFT_ERROR_ARGUMENT, "%s takes no vectors of integers",
             call);
  return check_strides(x->viewed ? x->viewed : x); /* a graph may outlive a view */
}

weft_status weft_vector_check(const char *call, const weft_vector *x) {
  WEFT_CHECK(x, WEFT_ERROR_ARGUMENT, "%s: a vector is NULL", call);
  WEFT_CHECK(x->type == WEFT_DOUBLE, WEFT_ERROR_ARGUMENT, "%s needs vectors of doubles", call);
  return weft_vector_check_dense(x);
}

weft_status weft_vector_check_alike(const char *call, const weft_vector *x, const weft_vector *y) {
  WEFT_TRY(weft_vector_check(call, x));
  WEFT_TRY(weft_vector_check(call, y));
  return weft_vector_check_shapes(call, x, y);
}

weft_status weft_vector_check_shapes(const char *call, const weft_vector *x, const weft_vector *y) {
  WEFT_CHECK(x->layout == y->layout, WEFT_ERROR_ARGUMENT, "%s: the vectors have different layouts", call);
  WEFT_CHECK(x->block == y->block, WEFT_ERROR_ARGUMENT, "%s: the vectors have blocks of %d and %d", call, x->block,
             y->block);
  return WEFT_OK;
}

weft_status weft_vector_check_part(const weft_vector *vector, int part) {
  WEFT_CHECK(vector, WEFT_ERROR_ARGUMENT, "the vector is NULL");
  WEFT_CHECK(part >= 0 && part < vector->layout->part_count, WEFT_ERROR_ARGUMENT,
             "there is no part %d: this rank has %d", part, vector->layout->part_count);
  return check_no_view(vector);
}

weft_status weft_vector_acquire_any(weft_vector *vector, int part, weft_access access, void **owned, void **ghosts) {
  WEFT_TRY(weft_vector_check_part(vector, part));
  enum starpu_data_access_mode mode;
  WEFT_TRY(weft_access_mode(access, &mode));
  weft_vector_part *p = &vector->parts[part];
  if (!owned && !ghosts && p->acquired[WEFT_OWNED_SIDE] != p->acquired[WEFT_GHOST_SIDE])
    weft_vector_release(vector, part);
  WEFT_CHECK(!p->acquired[WEFT_OWNED_SIDE] && !p->acquired[WEFT_GHOST_SIDE], WEFT_ERROR_ARGUMENT,
             "part %d of the vector is acquired already", part);
  WEFT_CHECK(!vector->without_ghosts || (owned && !ghosts), WEFT_ERROR_ARGUMENT, "the vector has no ghosts");
  void **const wanted[WEFT_SIDES] = {owned, ghosts};
  for (int side = 0; side < WEFT_SIDES; side++) {
    if (!wanted[side] && wanted[!side]) continue;
    WEFT_TRY(weft_buffer_acquire(vector->layout->context, &p->arrays[side], mode));
    p->acquired[side] = true;
    if (wanted[side]) *wanted[side] = p->arrays[side].host;
  }
  return WEFT_OK;
}

weft_status weft_vector_acquire(weft_vector *vector, int part, weft_access access, double **owned, double **ghosts) {
  WEFT_CHECK(!vector || vector->type == WEFT_DOUBLE, WEFT_ERROR_ARGUMENT, "%s needs a vector of doubles", __func__);
  void *arrays[WEFT_SIDES] = {0};
  WEFT_TRY(weft_vector_acquire_any(vector, part, access, owned ? &arrays[0] : NULL, ghosts ? &arrays[1] : NULL));
  if (owned) *owned = arrays[0];
  if (ghosts) *ghosts = arrays[1];
  return WEFT_OK;
}

void weft_vector_release(weft_vector *vector, int part) {
  if (!vector || vector->viewed || part < 0 || part >= vector->layout->part_count) return;
  weft_vector_part *p = &vector->parts[part];
  for (int side = 0; side < WEFT_SIDES; side++) {
    if (p->acquired[side]) weft_buffer_release(&p->arrays[side]);
    p->acquired[side] = false;
  }
}

weft_status weft_vector_release_after(weft_vector *vector, int part, void *stream) {
  WEFT_TRY(weft_vector_check_part(vector, part));
  weft_vector_part *p = &vector->parts[part];
  WEFT_CHECK(p->arrays[0].origin == WEFT_MEMORY_BORROWED && (p->acquired[0] || p->acquired[1]), WEFT_ERROR_ARGUMENT,
             "%s: part %d wraps no array, or is not acquired", __func__, part);
  const struct starpu_data_descr buffers[] = {{p->arrays[0].handle, STARPU_RW}, {p->arrays[1].handle, STARPU_RW}};
  WEFT_TRY(weft_follow_stream(vector->layout->context, p->worker, stream, &p->event, buffers, WEFT_COUNT(buffers)));
  weft_vector_release(vector, part);
  return WEFT_OK;
}
