/* A radix sort of the records' keys, from the highest bits that differ. Each record then moves once. */
#include "lib/comm/sort.h"

#include <string.h>

enum { MOST_BITS = 11, FEW = 24 };

typedef struct {
  uint64_t key;
  size_t index;
} label;

static void sort_few(label *labels, size_t count) {
  for (size_t i = 1; i < count; i++) {
    const label moved = labels[i];
    size_t place = i;
    for (; place > 0 && labels[place - 1].key > moved.key; place--) labels[place] = labels[place - 1];
    labels[place] = moved;
  }
}

/* `spare` is as long as `labels`. */
static void sort_labels(label *labels, label *spare, size_t count) {
  if (count <= FEW) {
    sort_few(labels, count);
    return;
  }
  uint64_t differing = 0;
  for (size_t i = 1; i < count; i++) differing |= labels[i].key ^ labels[0].key;
  if (differing == 0) return;
  const int bits = count >> MOST_BITS ? MOST_BITS : 63 - __builtin_clzll(count);
  const int width = 64 - __builtin_clzll(differing), shift = width > bits ? width - bits : 0;
  const size_t mask = ((size_t)1 << bits) - 1;
  uint32_t ends[1 << MOST_BITS]; /* of each digit's labels, once they are placed */
  memset(ends, 0, (mask + 1) * sizeof *ends);
  for (size_t i = 0; i < count; i++) ends[labels[i].key >> shift & mask]++;
  for (uint32_t digit = 0, start = 0; digit <= mask; digit++) {
    start += ends[digit];
    ends[digit] = start - ends[digit];
  }
  for (size_t i = 0; i < count; i++) spare[ends[labels[i].key >> shift & mask]++] = labels[i];
  memcpy(labels, spare, count * sizeof *labels);
  for (size_t digit = 0, start = 0; digit <= mask; start = ends[digit++])
    sort_labels(labels + start, spare, ends[digit] - start);
}

static weft_status sort(weft_pool *scratch, weft_pool *pool, size_t size, uint64_t (*key)(const void *),
                        weft_records *records) {
  const char *items = records->items;
  const size_t count = records->count;
  WEFT_CHECK(count <= UINT32_MAX, WEFT_ERROR_MEMORY, "%zu records are too many for one rank", count);
  label *labels = NULL;
  char *sorted = NULL;
  WEFT_NEW(scratch, labels, 2 * count);
  WEFT_NEW(pool, sorted, count * size);
  for (size_t i = 0; i < count; i++) labels[i] = (label){key(items + i * size), i};
  sort_labels(labels, labels + count, count);
  for (size_t i = 0; i < count; i++) memcpy(sorted + i * size, items + labels[i].index * size, size);
  records->items = sorted;
  return WEFT_OK;
}

weft_status weft_sort_records(weft_pool *pool, size_t record_size, uint64_t (*key)(const void *record),
                              weft_records *records) {
  const char *items = records->items;
  size_t rising = 1;
  while (rising < records->count && key(items + (rising - 1) * record_size) <= key(items + rising * record_size))
    rising++;
  if (rising >= records->count) return WEFT_OK;
  weft_pool scratch = {0};
  const weft_status status = sort(&scratch, pool, record_size, key, records);
  weft_pool_free(&scratch);
  return status;
}
