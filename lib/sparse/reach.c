/* A set of ghosts, as a list and an open hash table that is at most half full. */
#include "lib/sparse/reach.h"

#include "lib/runtime/error.h"

#include <stdlib.h>
#include <string.h>

static weft_local *cell_of(const weft_reach *reach, weft_global index) {
  size_t at = weft_hash_index(index, reach->bits);
  while (reach->table[at] && reach->ghosts[reach->table[at] - 1] != index)
    at = (at + 1) & (((size_t)1 << reach->bits) - 1);
  return &reach->table[at];
}

weft_local weft_reach_find(const weft_reach *reach, weft_global index) {
  return reach->table ? *cell_of(reach, index) - 1 : -1;
}

static void fill_table(const weft_reach *reach) {
  memset(reach->table, 0, sizeof *reach->table << reach->bits);
  for (weft_local g = 0; g < reach->ghost_count; g++) *cell_of(reach, reach->ghosts[g]) = g + 1;
}

static weft_status grow(weft_reach *reach) {
  WEFT_CHECK(reach->bits <= 30, WEFT_ERROR_MEMORY, "a part has over 2^30 ghosts or vertices: use more parts or ranks");
  const int bits = reach->bits ? reach->bits + 1 : 8;
  weft_global *ghosts = realloc(reach->ghosts, sizeof *ghosts << (bits - 1));
  if (ghosts) reach->ghosts = ghosts;
  weft_local *table = realloc(reach->table, sizeof *table << bits);
  if (table) reach->table = table;
  WEFT_CHECK(ghosts && table, WEFT_ERROR_MEMORY, "out of memory for a set of %d indices", reach->ghost_count);
  reach->bits = bits;
  fill_table(reach);
  return WEFT_OK;
}

weft_status weft_reach_place(weft_reach *reach, weft_global index, weft_local *place) {
  if (!reach->table || reach->ghost_count == 1 << (reach->bits - 1)) WEFT_TRY(grow(reach));
  weft_local *cell = cell_of(reach, index);
  if (!*cell) {
    reach->ghosts[reach->ghost_count++] = index;
    *cell = reach->ghost_count;
  }
  *place = *cell - 1;
  return WEFT_OK;
}

static int compare_indices(const void *a, const void *b) {
  return (*(const weft_global *)a > *(const weft_global *)b) - (*(const weft_global *)a < *(const weft_global *)b);
}

void weft_reach_sort(weft_reach *reach) {
  if (reach->ghost_count == 0) return;
  qsort(reach->ghosts, (size_t)reach->ghost_count, sizeof *reach->ghosts, compare_indices);
  fill_table(reach);
}

void weft_reach_free(weft_reach *reach) {
  free(reach->ghosts);
  free(reach->table);
}
