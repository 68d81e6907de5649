/* Each thread has a band of keys, and so writes only where no other does. It skips the stretches of items that have
 * none of its keys, which is most of them if neighbouring items have similar keys. Where the keys are few, a thread
 * has a run of items instead, and a count of its own for each key. */
#include "lib/runtime/group.h"

#include "lib/runtime/parallel.h"
#include "lib/runtime/pool.h"

enum { STRETCH = 1024, MOST_BANDS = 64, WORTH_SHARING = 1 << 16 };

typedef struct {
  const int32_t *keys;
  int64_t count, key_count;
  uint32_t *ends; /* of each key: its count, then its start, and its end once its items have been put */
  uint32_t *items;
  int shift;                       /* from a key to its band */
  uint64_t *bands;                 /* for each stretch, a bit for each that it has; NULL if there is one band */
  uint32_t firsts[MOST_BANDS + 1]; /* of each band's items */
  uint32_t (*places)[MOST_BANDS];  /* with few keys, for each run: as `ends` */
} grouping;

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static weft_status find_bands(void *data, int64_t first, int64_t end) {
  const grouping *g = data;
  for (; first < end; first += STRETCH) {
    uint64_t bands = 0;
    for (int64_t i = first, stop = least(first + STRETCH, end); i < stop; i++)
      bands |= (uint64_t)(g->keys[i] >= 0) << (g->keys[i] >> g->shift & (MOST_BANDS - 1));
    g->bands[first / STRETCH] = bands;
  }
  return WEFT_OK;
}

static inline void scan(const grouping *g, int band, uint32_t *items) {
  const int32_t *keys = g->keys;
  const uint32_t low = (uint32_t)band << g->shift, size = 1U << g->shift;
  uint32_t *ends = g->ends;
  for (int64_t first = 0; first < g->count; first += STRETCH) {
    if (g->bands && !(g->bands[first / STRETCH] >> band & 1)) continue;
    for (int64_t i = first, stop = least(first + STRETCH, g->count); i < stop; i++) {
      if ((uint32_t)keys[i] - low >= size) continue;
      const uint32_t place = ends[keys[i]]++;
      if (items) items[place] = (uint32_t)i;
    }
  }
}

static int64_t band_start(const grouping *g, int band) { return least((int64_t)band << g->shift, g->key_count); }

static weft_status count_band(void *data, int band) {
  grouping *g = data;
  scan(g, band, NULL);
  uint32_t total = 0;
  for (int64_t key = band_start(g, band), end = band_start(g, band + 1); key < end; key++) total += g->ends[key];
  g->firsts[band + 1] = total;
  return WEFT_OK;
}

static weft_status list_band(void *data, int band) {
  const grouping *g = data;
  uint32_t next = g->firsts[band];
  for (int64_t key = band_start(g, band), end = band_start(g, band + 1); key < end; key++) {
    const uint32_t count = g->ends[key];
    g->ends[key] = next;
    next += count;
  }
  scan(g, band, g->items);
  return WEFT_OK;
}

static inline void scan_run(const grouping *g, int64_t first, int64_t end, uint32_t *items) {
  uint32_t *places = g->places[first / WORTH_SHARING];
  for (int64_t i = first; i < end; i++) {
    if (g->keys[i] < 0) continue;
    const uint32_t place = places[g->keys[i]]++;
    if (items) items[place] = (uint32_t)i;
  }
}

static weft_status count_run(void *data, int64_t first, int64_t end) {
  scan_run(data, first, end, NULL);
  return WEFT_OK;
}

static weft_status list_run(void *data, int64_t first, int64_t end) {
  scan_run(data, first, end, ((const grouping *)data)->items);
  return WEFT_OK;
}

static weft_status group_by_runs(weft_context *context, grouping *g, weft_pool *pool) {
  const int64_t runs = g->count / WORTH_SHARING + 1;
  WEFT_NEW(pool, g->places, runs);
  WEFT_TRY(weft_parallel_runs(context, g->count, WORTH_SHARING, count_run, g));
  uint32_t next = 0;
  for (int key = 0; key < g->key_count; g->ends[key++] = next)
    for (int64_t run = 0; run < runs; run++) {
      const uint32_t count = g->places[run][key];
      g->places[run][key] = next;
      next += count;
    }
  return weft_parallel_runs(context, g->count, WORTH_SHARING, list_run, g);
}

static weft_status group_by_bands(weft_context *context, grouping *g, weft_pool *pool) {
  const int width = weft_parallel_width();
  const int64_t most = width == 1 || g->count < WORTH_SHARING ? 1 : least(2L * width, MOST_BANDS);
  while (most << g->shift < g->key_count) g->shift++;
  const int bands = (int)((g->key_count - 1) >> g->shift) + 1;
  if (bands > 1) {
    WEFT_NEW(pool, g->bands, g->count / STRETCH + 1);
    WEFT_TRY(weft_parallel_runs(context, g->count, WORTH_SHARING, find_bands, g));
  }
  WEFT_TRY(weft_parallel(context, bands, count_band, g));
  for (int band = 0; band < bands; band++) g->firsts[band + 1] += g->firsts[band];
  return weft_parallel(context, bands, list_band, g);
}

weft_status weft_group_by_keys(weft_context *context, const int32_t *keys, uint32_t count, int32_t key_count,
                               uint32_t *starts, uint32_t *items) {
  grouping g = {keys, count, key_count};
  g.ends = starts + 1;
  g.items = items;
  weft_pool pool = {0};
  const weft_status status = (key_count <= MOST_BANDS ? group_by_runs : group_by_bands)(context, &g, &pool);
  weft_pool_free(&pool);
  return status;
}
