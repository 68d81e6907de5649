/* Making layouts, and checking what they are made from. */
#include "lib/comm/layout.h"

#include "lib/comm/directory.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"

#include <inttypes.h>
#include <string.h>

static const weft_global LARGEST_INDEX = INT64_MAX - INT32_MAX - 1; /* so that adding a count cannot overflow */

static weft_status check_index(int rank, int part, weft_global index) {
  WEFT_CHECK(index >= 0 && index <= LARGEST_INDEX, WEFT_ERROR_ARGUMENT,
             "part %d on rank %d owns the index %" PRId64 ", outside 0 to %" PRId64, part, rank, index, LARGEST_INDEX);
  return WEFT_OK;
}

static weft_status check_counts(int rank, int part, weft_local owned_count, weft_local ghost_count,
                                const void *ghosts) {
  WEFT_CHECK(owned_count >= 0 && ghost_count >= 0, WEFT_ERROR_ARGUMENT,
             "part %d on rank %d has %d owned entries and %d ghosts", part, rank, owned_count, ghost_count);
  WEFT_CHECK(ghosts || ghost_count == 0, WEFT_ERROR_ARGUMENT, "part %d on rank %d has %d ghosts, but `ghosts` is NULL",
             part, rank, ghost_count);
  return WEFT_OK;
}

static weft_status check_part(int rank, int p, const weft_layout_part *part) {
  WEFT_TRY(check_counts(rank, p, part->owned_count, part->ghost_count, part->ghosts));
  WEFT_CHECK(!part->ids || !part->ranges, WEFT_ERROR_ARGUMENT, "part %d on rank %d has both `ids` and `ranges`", p,
             rank);
  for (weft_local i = 0; part->ids && i < part->owned_count; i++) WEFT_TRY(check_index(rank, p, part->ids[i]));
  if (!part->ranges) return part->ids ? WEFT_OK : check_index(rank, p, part->first);
  weft_global total = 0;
  for (int r = 0; r < part->range_count; r++) {
    WEFT_TRY(check_index(rank, p, part->ranges[r].first));
    WEFT_CHECK(part->ranges[r].count >= 0, WEFT_ERROR_ARGUMENT, "range %d of part %d on rank %d has %d entries", r, p,
               rank, part->ranges[r].count);
    total += part->ranges[r].count;
  }
  WEFT_CHECK(part->range_count >= 0 && total == part->owned_count, WEFT_ERROR_ARGUMENT,
             "the ranges of part %d on rank %d hold %" PRId64 " entries, but `owned_count` is %d", p, rank, total,
             part->owned_count);
  return WEFT_OK;
}

/* Copies an optional array. */
static const void *keep(weft_pool *pool, const void *items, int count, size_t size, weft_status *status) {
  if (!items) return NULL;
  void *copy = weft_pool_allocate(pool, (size_t)count, size);
  if (!copy) *status = WEFT_ERROR_MEMORY;
  return copy ? memcpy(copy, items, (size_t)count * size) : NULL;
}

static weft_status allocate(weft_context *context, int part_count, const void *parts, weft_layout **layout) {
  WEFT_CHECK(part_count >= 0 && part_count <= WEFT_MAX_PARTS, WEFT_ERROR_ARGUMENT,
             "rank %d has %d parts, and there can be 0 to %d", context->rank, part_count, WEFT_MAX_PARTS);
  WEFT_CHECK(parts || part_count == 0, WEFT_ERROR_ARGUMENT, "a layout's `parts` is NULL on rank %d", context->rank);
  weft_pool pool = {0};
  WEFT_NEW(&pool, *layout, 1);
  **layout = (weft_layout){.pool = pool, .context = context, .part_count = part_count};
  WEFT_NEW(&(*layout)->pool, (*layout)->parts, part_count);
  return WEFT_OK;
}

static weft_status copy_parts(weft_layout *layout, const weft_layout_part *parts) {
  weft_status status = WEFT_OK;
  for (int p = 0; p < layout->part_count && status == WEFT_OK; p++) {
    WEFT_TRY(check_part(layout->context->rank, p, &parts[p]));
    weft_layout_part *part = &layout->parts[p];
    *part = parts[p];
    part->ghosts = keep(&layout->pool, part->ghosts, part->ghost_count, sizeof *part->ghosts, &status);
    part->ranges = keep(&layout->pool, part->ranges, part->range_count, sizeof *part->ranges, &status);
    part->ids = keep(&layout->pool, part->ids, part->owned_count, sizeof *part->ids, &status);
  }
  return status;
}

static weft_global owned_on_rank(const weft_layout *layout) {
  weft_global count = 0;
  for (int p = 0; p < layout->part_count; p++) count += layout->parts[p].owned_count;
  return count;
}

/* Ends a collective set-up whose status all ranks share. */
static weft_status finish(weft_status status, weft_layout **layout) {
  if (status == WEFT_OK) {
    (*layout)->size = owned_on_rank(*layout);
    weft_ranks_allreduce((*layout)->context->comm, &(*layout)->size, 1, MPI_INT64_T, MPI_SUM);
  } else {
    weft_layout_destroy(*layout);
    *layout = NULL;
  }
  return status;
}

static weft_status build_indexed(weft_context *context, int part_count, const weft_layout_part *parts,
                                 weft_pool *scratch, weft_layout **layout) {
  WEFT_TRY_ALL(context, allocate(context, part_count, parts, layout));
  weft_located_part *located = weft_pool_allocate(scratch, (size_t)part_count, sizeof *located);
  WEFT_TRY_ALL(context, located ? copy_parts(*layout, parts) : WEFT_ERROR_MEMORY);
  WEFT_TRY(weft_directory_locate(context, scratch, part_count, parts, located));
  return weft_plan_create(context, part_count, located, &(*layout)->plan);
}

weft_status weft_layout_create(weft_context *context, int part_count, const weft_layout_part *parts,
                               weft_layout **layout) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(layout);
  *layout = NULL;
  weft_pool scratch = {0};
  const weft_status status = build_indexed(context, part_count, parts, &scratch, layout);
  weft_pool_free(&scratch);
  return finish(status, layout);
}

static weft_status copy_counts(weft_layout *layout, const weft_located_part *parts) {
  for (int p = 0; p < layout->part_count; p++) {
    WEFT_TRY(check_counts(layout->context->rank, p, parts[p].owned_count, parts[p].ghost_count, parts[p].ghosts));
    layout->parts[p] = (weft_layout_part){.owned_count = parts[p].owned_count, .ghost_count = parts[p].ghost_count};
  }
  return WEFT_OK;
}

static weft_status build_located(weft_context *context, int part_count, const weft_located_part *parts,
                                 weft_layout **layout) {
  WEFT_TRY_ALL(context, allocate(context, part_count, parts, layout));
  WEFT_TRY_ALL(context, copy_counts(*layout, parts));
  weft_global first = weft_ranks_offset(context->comm, owned_on_rank(*layout));
  for (int p = 0; p < part_count; first += parts[p++].owned_count) (*layout)->parts[p].first = first;
  return weft_plan_create(context, part_count, parts, &(*layout)->plan);
}

weft_status weft_layout_create_located(weft_context *context, int part_count, const weft_located_part *parts,
                                       weft_layout **layout) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(layout);
  *layout = NULL;
  return finish(build_located(context, part_count, parts, layout), layout);
}

weft_status weft_layout_create_even(weft_context *context, weft_global owned_count, weft_layout **layout) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(layout);
  *layout = NULL;
  const int count = context->part_count;
  WEFT_TRY_ALL(context, owned_count >= 0 && owned_count <= (weft_global)INT32_MAX * count
                            ? WEFT_OK
                            : WEFT_FAIL(WEFT_ERROR_ARGUMENT, "rank %d cannot own %" PRId64 " entries in %d parts",
                                        context->rank, owned_count, count));
  weft_located_part parts[WEFT_MAX_PARTS] = {{0}};
  for (int p = 0; p < count; p++) parts[p].owned_count = (weft_local)(owned_count / count + (p < owned_count % count));
  return weft_layout_create_located(context, count, parts, layout);
}

void weft_layout_destroy(weft_layout *layout) {
  if (!layout) return;
  weft_plan_destroy(&layout->plan);
  weft_pool_free(&layout->pool);
}

weft_context *weft_layout_context(const weft_layout *layout) { return layout->context; }
weft_global weft_layout_size(const weft_layout *layout) { return layout->size; }
int weft_layout_part_count(const weft_layout *layout) { return layout->part_count; }

const weft_layout_part *weft_layout_get_part(const weft_layout *layout, int part) {
  return part >= 0 && part < layout->part_count ? &layout->parts[part] : NULL;
}
