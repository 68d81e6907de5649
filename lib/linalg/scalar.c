/* Scalars: folding the results of parts and ranks, in an order that depends only on how many there are. */
#include "lib/linalg/scalar.h"

#include "codelets/reduce/codelets.h"
#include "lib/linalg/blas.h"
#include "lib/runtime/context.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <string.h>
#include <weft/vector.h>

/* The Gram matrix of the widest complex vectors. */
enum { MOST_NUMBERS = 2 * WEFT_MAX_BLOCK * WEFT_MAX_BLOCK };

_Static_assert(sizeof(weft_set_arguments) <= WEFT_TURN_ARGUMENTS, "a turn can carry a scalar's numbers");

static size_t value_count(const weft_scalar *scalar) { return (size_t)scalar->count + WEFT_COLUMN_WRAP + 1; }

static weft_status plan_rounds(weft_scalar *scalar) {
  weft_context *context = scalar->context;
  scalar->round_count = weft_doubling_rounds(context->rank, context->rank_count, scalar->rounds);
  for (int r = 0; r < scalar->round_count; r++) {
    const weft_round *round = &scalar->rounds[r];
    for (weft_direction d = WEFT_SEND; d <= WEFT_RECEIVE; d++) {
      if (!(d == WEFT_SEND ? round->sends : round->receives)) continue;
      weft_link *link = NULL;
      const weft_link end = {.direction = d,
                             .peer = round->peer,
                             .tag = scalar->tag.first,
                             .first = {&scalar->shared, scalar->shared.memory}};
      WEFT_TRY(weft_links_add(&scalar->links, end, &link));
      const weft_message message = {end.peer, end.tag, 0, value_count(scalar), link};
      WEFT_TRY(weft_transfer_create(context, &scalar->pool, "reduction", d, &message, 1, &scalar->transfers[r][d]));
    }
  }
  return WEFT_OK;
}

static weft_status build(weft_context *context, int count, weft_scalar **scalar) {
  weft_pool pool = {0};
  WEFT_NEW(&pool, *scalar, 1);
  weft_scalar *s = *scalar;
  *s = (weft_scalar){.pool = pool, .context = context, .count = count};
  WEFT_TRY(weft_tags_reserve(context, 1, &s->tag));
  if (context->rank_count > 1 && !weft_home_is_gpu(context, 0)) {
    WEFT_TRY(weft_shared_create(context, value_count(s) * sizeof(double), &s->shared));
    weft_buffer_borrow(context, weft_home(context, 0), s->shared.memory, value_count(s), sizeof(double), &s->value);
  } else {
    WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_PINNED, value_count(s), sizeof(double), &s->value));
  }
  if (context->rank_count > 1)
    WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_PINNED, value_count(s), sizeof(double), &s->inbox));
  return plan_rounds(s);
}

weft_status weft_scalar_create(weft_context *context, int count, weft_scalar **scalar) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(scalar);
  *scalar = NULL;
  WEFT_TRY(weft_ranks_check_same(context->comm, "a scalar's count", count));
  WEFT_CHECK(count >= 1 && count <= MOST_NUMBERS, WEFT_ERROR_ARGUMENT, "a scalar of %d numbers: it can have 1 to %d",
             count, MOST_NUMBERS);
  const weft_status status = weft_agree(context, build(context, count, scalar));
  if (status != WEFT_OK || !*scalar) {
    weft_scalar_destroy(*scalar);
    *scalar = NULL;
    return status;
  }
  weft_links_connect(context, &(*scalar)->links);
  weft_shared_close(&(*scalar)->shared);
  return WEFT_OK;
}

void weft_scalar_destroy(weft_scalar *scalar) {
  if (!scalar) return;
  weft_graph_destroy(scalar->setter);
  weft_buffer_destroy(&scalar->value);
  weft_buffer_destroy(&scalar->inbox);
  for (int p = 0; p < scalar->partial_count; p++) weft_buffer_destroy(&scalar->partials[p]);
  weft_blas_destroy(scalar->blas);
  weft_links_destroy(&scalar->links);
  weft_shared_destroy(&scalar->shared);
  weft_tags_release(scalar->context, &scalar->tag);
  weft_pool_free(&scalar->pool);
}

weft_status weft_scalar_check(const char *call, const weft_scalar *scalar, const weft_context *context, int count) {
  WEFT_CHECK(scalar, WEFT_ERROR_ARGUMENT, "%s: the scalar is NULL", call);
  WEFT_CHECK(scalar->context == context, WEFT_ERROR_ARGUMENT, "%s: the scalar belongs to another context", call);
  WEFT_CHECK(scalar->count == count, WEFT_ERROR_ARGUMENT, "%s needs a scalar of %d numbers, not %d", call, count,
             scalar->count);
  return WEFT_OK;
}

weft_status weft_scalar_get(weft_scalar *scalar, double *values) {
  WEFT_REQUIRE(scalar);
  WEFT_REQUIRE(values);
  WEFT_TRY(weft_buffer_acquire(scalar->context, &scalar->value, STARPU_R));
  const double *host = scalar->value.host;
  memcpy(values, host, (size_t)scalar->count * sizeof *values);
  const int failed = (int)host[value_count(scalar) - 1];
  weft_buffer_release(&scalar->value);
  WEFT_CHECK(!failed, WEFT_ERROR_NUMERICAL, "an earlier task failed on rank %d; weft_wait() gives the cause",
             failed - 1);
  return WEFT_OK;
}

weft_status weft_scalar_test(weft_scalar *scalar, bool *ready) {
  WEFT_REQUIRE(scalar);
  WEFT_REQUIRE(ready);
  return weft_buffer_test(&scalar->value, ready);
}

weft_status weft_scalar_set(weft_scalar *scalar, const double *values) {
  WEFT_REQUIRE(scalar);
  WEFT_REQUIRE(values);
  const int total = (int)value_count(scalar);
  for (weft_set_arguments set = {0}; set.first < total; set.first += set.count) {
    for (set.count = 0; set.count < WEFT_SET_BATCH && set.first + set.count < total; set.count++)
      set.values[set.count] = set.first + set.count < total - 1 ? values[(set.first + set.count) % scalar->count] : 0;
    const struct starpu_data_descr buffer = {scalar->value.handle, set.first == 0 ? STARPU_W : STARPU_RW};
    const weft_task task = {.codelet = &weft_reduce_set_codelet,
                            .worker = weft_home(scalar->context, 0),
                            .priority = WEFT_PRIORITY_MESSAGE,
                            .arguments = &set,
                            .arguments_size = sizeof set,
                            .buffers = &buffer,
                            .buffer_count = 1};
    WEFT_TRY(total <= WEFT_SET_BATCH ? weft_graph_submit_between(scalar->context, &task, &scalar->setter)
                                     : weft_submit(scalar->context, &task));
  }
  return WEFT_OK;
}

/* A CPU wants several vectors of independent sums, and a GPU some blocks on each multiprocessor. */
static int scratch_rows(const weft_scalar *scalar, int part) {
  if (!weft_home_is_gpu(scalar->context, part)) return scalar->count > 3 * 8 ? 8 : scalar->count > 3 ? 16 : 64;
  return scalar->count > 1 << 20 ? 2 : scalar->count > 32768 ? 32 : scalar->count > 256 ? 256 : 1024;
}

weft_status weft_scalar_partial(weft_scalar *scalar, int part, starpu_data_handle_t *handle, int *rows) {
  if (part >= scalar->partial_count) {
    weft_buffer *larger = NULL;
    WEFT_NEW(&scalar->pool, larger, 2 * part + 1);
    for (int p = 0; p < scalar->partial_count; p++) larger[p] = scalar->partials[p];
    scalar->partials = larger;
    scalar->partial_count = 2 * part + 1;
  }
  *rows = scratch_rows(scalar, part);
  weft_buffer *partial = &scalar->partials[part];
  if (!partial->handle)
    WEFT_TRY(weft_buffer_create(scalar->context, WEFT_BUFFER_PLAIN, (size_t)(1 + *rows) * (size_t)scalar->count + 7,
                                sizeof(double), partial));
  *handle = partial->handle;
  return WEFT_OK;
}

static weft_status submit_fold(weft_scalar *scalar, weft_reduce_arguments arguments,
                               const struct starpu_data_descr *buffers) {
  arguments.count = scalar->count;
  arguments.rank = scalar->context->rank;
  return weft_submit(scalar->context, &(weft_task){.codelet = &weft_reduce_fold_codelet,
                                                   .worker = weft_home(scalar->context, 0),
                                                   .priority = WEFT_PRIORITY_MESSAGE,
                                                   .arguments = &arguments,
                                                   .arguments_size = sizeof arguments,
                                                   .buffers = buffers,
                                                   .buffer_count = 1 + arguments.source_count});
}

static weft_status submit_round(weft_scalar *scalar, weft_fold fold, int r) {
  const weft_round *round = &scalar->rounds[r];
  weft_transfer_use use = {
      .worker = weft_home(scalar->context, 0), .data = scalar->value.handle, .item_bytes = sizeof(double)};
  if (round->sends) WEFT_TRY(weft_transfer_submit(scalar->transfers[r][WEFT_SEND], use));
  if (!round->receives) return WEFT_OK;
  if (!round->replaces) use.data = scalar->inbox.handle;
  WEFT_TRY(weft_transfer_submit(scalar->transfers[r][WEFT_RECEIVE], use));
  if (round->replaces) return WEFT_OK;
  const bool peer_first = round->peer < scalar->context->rank;
  const struct starpu_data_descr own = {scalar->value.handle, STARPU_RW};
  const struct starpu_data_descr peer = {scalar->inbox.handle, STARPU_R};
  return submit_fold(scalar, (weft_reduce_arguments){.fold = fold, .source_count = 2},
                     (struct starpu_data_descr[]){own, peer_first ? peer : own, peer_first ? own : peer});
}

weft_status weft_scalar_fold(weft_scalar *scalar, weft_fold fold, const int *parts, int count) {
  struct starpu_data_descr buffers[1 + WEFT_MAX_PARTS];
  buffers[0] = (struct starpu_data_descr){scalar->value.handle, STARPU_W};
  for (int i = 0; i < count; i++)
    buffers[1 + i] = (struct starpu_data_descr){scalar->partials[parts[i]].handle, STARPU_R};
  WEFT_TRY(submit_fold(
      scalar, (weft_reduce_arguments){.fold = fold, .source_count = count, .alarm = weft_alarm_flag(scalar->context)},
      buffers));
  for (int r = 0; r < scalar->round_count; r++) WEFT_TRY(submit_round(scalar, fold, r));
  return WEFT_OK;
}
