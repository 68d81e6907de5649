/* An application's own codelets on vectors. */
#include "lib/linalg/scalar.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/context.h"
#include "lib/runtime/foreign.h"
#include "lib/runtime/resident.h"
#include "lib/runtime/workers.h"

#include <weft/task.h>

enum { MOST_BUFFERS = 256 };

static weft_status check_map(const weft_map *map) {
  WEFT_CHECK(map && map->codelet && map->vector_count > 0 && map->vectors, WEFT_ERROR_ARGUMENT,
             "weft_vector_map needs a codelet and a vector");
  WEFT_CHECK((map->scalars || !map->scalar_count) && (map->handles || !map->handle_count) &&
                 (map->arguments || !map->arguments_size),
             WEFT_ERROR_ARGUMENT,
             "weft_vector_map: `scalars`, `handles` or `arguments` is NULL, but its count is not 0");
  WEFT_CHECK(map->scalar_count >= 0 && map->handle_count >= 0 &&
                 2L * map->vector_count + map->scalar_count + map->handle_count <= MOST_BUFFERS,
             WEFT_ERROR_ARGUMENT, "weft_vector_map takes 0 to %d buffers", MOST_BUFFERS);
  for (const weft_map_vector *v = map->vectors; v < map->vectors + map->vector_count; v++) {
    WEFT_CHECK(v->vector && v->vector->layout == map->vectors->vector->layout, WEFT_ERROR_ARGUMENT,
               "weft_vector_map: vector %d is NULL, or has another layout than the first", (int)(v - map->vectors));
    WEFT_TRY(weft_vector_check_dense(v->vector));
    WEFT_CHECK((unsigned)v->ghosts <= WEFT_GHOSTS_AS_THEY_ARE, WEFT_ERROR_ARGUMENT, "%d is not a weft_ghost_use",
               (int)v->ghosts);
    for (const weft_map_vector *w = map->vectors; w < map->vectors + map->vector_count; w++)
      WEFT_CHECK(v->vector != w->vector || v->access != WEFT_WRITE || w->access != WEFT_READ, WEFT_ERROR_ARGUMENT,
                 "weft_vector_map: vector %d is read too, so it needs WEFT_READ_WRITE", (int)(v - map->vectors));
  }
  for (int s = 0; s < map->scalar_count; s++)
    WEFT_CHECK(map->scalars[s] && map->scalars[s]->context == map->vectors->vector->layout->context,
               WEFT_ERROR_ARGUMENT, "weft_vector_map: scalar %d is NULL, or of another context", s);
  return WEFT_OK;
}

static weft_status list_buffers(const weft_map *map, int part, struct starpu_data_descr *buffers, int *count) {
  *count = 0;
  for (const weft_map_vector *v = map->vectors; v < map->vectors + map->vector_count; v++) {
    enum starpu_data_access_mode mode;
    WEFT_TRY(weft_access_mode(v->access, &mode));
    buffers[(*count)++] = (struct starpu_data_descr){weft_vector_owned(v->vector, part), mode};
    if (v->ghosts == WEFT_GHOSTS_UPDATED) mode = STARPU_R;
    if (v->ghosts == WEFT_GHOSTS_ACCUMULATED) mode = STARPU_RW;
    if (v->ghosts != WEFT_GHOSTS_UNUSED)
      buffers[(*count)++] = (struct starpu_data_descr){weft_vector_ghosts(v->vector, part), mode};
  }
  for (int s = 0; s < map->scalar_count; s++)
    buffers[(*count)++] = (struct starpu_data_descr){map->scalars[s]->value.handle, STARPU_R};
  for (int h = 0; h < map->handle_count; h++) buffers[(*count)++] = map->handles[part * map->handle_count + h];
  return WEFT_OK;
}

static weft_status describe_task(const weft_map *map, int part, struct starpu_data_descr *buffers, weft_task *task) {
  const int home = map->vectors->vector->parts[part].worker;
  const bool at_home = weft_foreign_runs_on(map->codelet, starpu_worker_get_type(home));
  *task = (weft_task){.foreign = map->codelet,
                      .foreign_fusable = map->fusable,
                      .worker = at_home ? home : WEFT_ANY_WORKER,
                      .priority = map->urgent ? WEFT_PRIORITY_BORDER : WEFT_PRIORITY_INTERIOR,
                      .arguments = map->arguments_by_part
                                       ? (const char *)map->arguments + (size_t)part * map->arguments_size
                                       : map->arguments,
                      .arguments_size = map->arguments_size,
                      .buffers = buffers};
  WEFT_TRY(list_buffers(map, part, buffers, &task->buffer_count));
  return weft_foreign_check(task);
}

weft_status weft_vector_map(const weft_map *map) {
  WEFT_TRY(check_map(map));
  const weft_layout *layout = map->vectors->vector->layout;
  const weft_map_vector *end = map->vectors + map->vector_count;
  struct starpu_data_descr buffers[MOST_BUFFERS];
  weft_task task;
  if (layout->part_count > 0) WEFT_TRY(describe_task(map, 0, buffers, &task)); /* fails before anything is submitted */
  if (map->handle_count > 0) WEFT_TRY(weft_turns_expose(layout->context));
  for (const weft_map_vector *v = map->vectors; v < end; v++)
    if (v->ghosts == WEFT_GHOSTS_UPDATED) WEFT_TRY(weft_halo_update(v->vector));
  for (int p = 0; p < layout->part_count; p++) {
    for (const weft_map_vector *v = map->vectors; v < end; v++)
      if (v->ghosts == WEFT_GHOSTS_ACCUMULATED) WEFT_TRY(weft_channel_clear(v->vector->channel, p));
    WEFT_TRY(describe_task(map, p, buffers, &task));
    WEFT_TRY(weft_submit(layout->context, &task));
  }
  for (const weft_map_vector *v = map->vectors; v < end; v++)
    if (v->ghosts == WEFT_GHOSTS_ACCUMULATED) WEFT_TRY(weft_halo_accumulate(v->vector));
  return WEFT_OK;
}

weft_status weft_vector_get_handles(weft_vector *vector, int part, starpu_data_handle_t *owned,
                                    starpu_data_handle_t *ghosts, int *worker) {
  WEFT_TRY(weft_vector_check_part(vector, part));
  WEFT_TRY(weft_vector_check_dense(vector));
  WEFT_TRY(weft_turns_expose(vector->layout->context));
  weft_workers_expect_strangers();
  if (owned) *owned = weft_vector_owned(vector, part);
  if (ghosts) *ghosts = weft_vector_ghosts(vector, part);
  if (worker) *worker = vector->parts[part].worker;
  return WEFT_OK;
}
