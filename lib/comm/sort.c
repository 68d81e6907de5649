/* A radix sort of the records' keys, from the highest bits that differ. Each record then moves once. */
#include "lib/comm/sort.h"

#include <string.h>

enum { MOST_BITS = 11, DIGITS = 1 << MOST_BITS, FEW = 24 };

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

static void find_starts(uint32_t *counts, size_t digits) {
  for (uint32_t digit = 0, end = 0; digit < digits; digit++) {
    end += counts[digit];
    counts[digit] = end - counts[digit];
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
  uint32_t ends[DIGITS]; /* of each digit's labels, once they are placed */
  memset(ends, 0, (mask + 1) * sizeof *ends);
  for (size_t i = 0; i < count; i++) ends[labels[i].key >> shift & mask]++;
  find_starts(ends, mask + 1);
  for (size_t i = 0; i < count; i++) spare[ends[labels[i].key >> shift & mask]++] = labels[i];
  memcpy(labels, spare, count * sizeof *labels);
  for (size_t digit = 0, start = 0; digit <= mask; start = ends[digit++])
    sort_labels(labels + start, spare, ends[digit] - start);
}

static weft_status sort_by_labels(weft_pool *scratch, weft_records records, size_t size, weft_sort_key *key,
                                  char *sorted) {
  const char *items = records.items;
  label *labels = NULL;
  WEFT_NEW(scratch, labels, 2 * records.count);
  for (size_t i = 0; i < records.count; i++) labels[i] = (label){key(items + i * size), i};
  sort_labels(labels, labels + records.count, records.count);
  for (size_t i = 0; i < records.count; i++) memcpy(sorted + i * size, items + labels[i].index * size, size);
  return WEFT_OK;
}

/* For keys that differ in their last digit only, as ranks often do. */
static void deal(weft_records records, size_t size, weft_sort_key *key, char *sorted) {
  const char *items = records.items, *end = items + records.count * size;
  uint32_t ends[DIGITS] = {0};
  for (const char *item = items; item < end; item += size) ends[key(item) % DIGITS]++;
  find_starts(ends, DIGITS);
  for (const char *item = items; item < end; item += size)
    memcpy(sorted + ends[key(item) % DIGITS]++ * size, item, size);
}

weft_status weft_sort_records(weft_pool *pool, size_t record_size, weft_sort_key *key, weft_records *records) {
  const char *items = records->items;
  uint64_t differing = 0, last = records->count ? key(items) : 0;
  bool rising = true;
  for (size_t i = 1; i < records->count; i++) {
    const uint64_t next = key(items + i * record_size);
    rising &= last <= next;
    differing |= last ^ next;
    last = next;
  }
  if (rising) return WEFT_OK;
  WEFT_CHECK(records->count <= UINT32_MAX, WEFT_ERROR_MEMORY, "%zu records are too many for one rank", records->count);
  char *sorted = NULL;
  WEFT_NEW(pool, sorted, records->count * record_size);
  weft_pool scratch = {0};
  if (differing < DIGITS)
    deal(*records, record_size, key, sorted);
  else
    WEFT_TRY(sort_by_labels(&scratch, *records, record_size, key, sorted));
  weft_pool_free(&scratch);
  records->items = sorted;
  return WEFT_OK;
}
