/* Orders a block's pieces so that those of a slice have the same length, and if possible the same shape. */
#include "lib/sparse/slicer.h"

#include "lib/runtime/parallel.h"

#include <string.h>

enum { SORTING_WINDOW = 4096 };

static uint64_t hash_shape(const slicer *s, piece p) {
  const weft_local *columns = s->block->columns + p.first;
  uint64_t hash = (uint64_t)p.length;
  for (int i = 1; i < p.length; i++) hash += (uint64_t)(columns[i] - columns[0]) * (uint64_t)(2 * i + 1021);
  return hash * 0x9e3779b97f4a7c15U;
}

/* Room to sort a window in. */
typedef struct {
  piece sorted[SORTING_WINDOW];
  int keys[SORTING_WINDOW];
  int starts[2 * SORTING_WINDOW]; /* of each key */
  struct {
    uint64_t hash;
    int number; /* from 1 */
  } shapes[2 * SORTING_WINDOW];
} sorter;

/* Numbers the pieces' shapes as they appear, and returns how many there are. A clash of hashes costs only speed. */
static int number_shapes(const slicer *s, sorter *room, const piece *pieces, int count) {
  memset(room->shapes, 0, sizeof room->shapes);
  int shapes = 0;
  for (int i = 0; i < count; i++) {
    const uint64_t hash = hash_shape(s, pieces[i]);
    size_t slot = (hash >> 32) % (size_t)(2 * SORTING_WINDOW);
    while (room->shapes[slot].number && room->shapes[slot].hash != hash)
      slot = (slot + 1) % (size_t)(2 * SORTING_WINDOW);
    if (!room->shapes[slot].number) room->shapes[slot].number = ++shapes;
    room->shapes[slot].hash = hash;
    room->keys[i] = room->shapes[slot].number - 1;
  }
  return shapes;
}

/* Stable, by the room's keys, which are under `range`. */
static void sort_by_keys(sorter *room, piece *pieces, int count, int range) {
  memset(room->starts, 0, (size_t)(range + 1) * sizeof *room->starts);
  for (int i = 0; i < count; i++) room->starts[room->keys[i] + 1]++;
  for (int key = 1; key < range; key++) room->starts[key] += room->starts[key - 1];
  for (int i = 0; i < count; i++) room->sorted[room->starts[room->keys[i]]++] = pieces[i];
  memcpy(pieces, room->sorted, (size_t)count * sizeof *pieces);
}

static void sort_by_length(sorter *room, piece *pieces, int count) {
  int longest = 0;
  for (int i = 0; i < count; i++) longest = pieces[i].length > longest ? pieces[i].length : longest;
  for (int i = 0; i < count; i++) room->keys[i] = longest - pieces[i].length;
  sort_by_keys(room, pieces, count, longest + 1);
}

static bool is_ragged(const slicer *s, const piece *pieces, int64_t count, int percent) {
  int64_t slots = 0, entries = 0;
  for (int64_t first = 0; first < count; first += s->lanes) slots += (int64_t)longest_in(s, pieces + first) * s->lanes;
  for (int64_t i = 0; i < count; i++) entries += pieces[i].length;
  return 100 * slots > (100 + percent) * entries + 4L * percent * count;
}

/* Few shapes are worth bringing together from afar, since they need no indices. Otherwise neighbouring rows stay as
 * close as the padding allows, to share the cached parts of x. */
static void sort_window(const slicer *s, sorter *room, piece *pieces, int count) {
  const int shapes = number_shapes(s, room, pieces, count);
  const bool few = shapes * s->lanes <= count;
  if (few) sort_by_keys(room, pieces, count, shapes);
  for (int stretch = few ? SORTING_WINDOW : s->stretch;; stretch *= 2) {
    for (int first = 0; first < count; first += stretch)
      sort_by_length(room, pieces + first, least(count - first, stretch));
    if (stretch >= count || !is_ragged(s, pieces, count, 6)) return;
  }
}

static weft_status sort_windows(void *data, int64_t first, int64_t end) {
  const slicer *s = data;
  weft_pool pool = {0};
  sorter *room = NULL;
  WEFT_NEW(&pool, room, 1);
  for (; first < end; first += SORTING_WINDOW)
    sort_window(s, room, s->pieces + first, least(end - first, SORTING_WINDOW));
  weft_pool_free(&pool);
  return WEFT_OK;
}

weft_status weft_sort_if_ragged(slicer *s) {
  const int64_t count = s->block->shape.piece_count;
  if (!is_ragged(s, s->pieces, count, 10)) return WEFT_OK;
  s->in_order = false;
  return weft_parallel_runs(s->context, count, 4L * SORTING_WINDOW, sort_windows, s);
}
