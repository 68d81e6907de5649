/* Seeded random layouts. Every rank builds the whole picture, which gives the tests their expected values. */
#ifndef WEFT_TESTS_RANDOM_LAYOUT_H
#define WEFT_TESTS_RANDOM_LAYOUT_H

#include "lib/runtime/pool.h"
#include "tests/support/test.h"

#include <weft/layout.h>

typedef enum { NAMED_BY_FIRST, NAMED_BY_RANGES, NAMED_BY_IDS, NAMED_BY_LOCATION, NAMINGS } naming;

/* Entries have serial numbers, in order of rank and part, whatever their global indices. */
typedef struct {
  int rank, part;
  int first, owned_count, ghost_count;
  int *ghosts; /* serial numbers */
} pictured_part;

typedef struct {
  weft_pool pool;
  int size;
  int part_count; /* on all ranks */
  pictured_part *parts;
  int own_first, own_count; /* this rank's among them */
  weft_layout *layout;
} picture;

/* Ranks and parts may be empty, neighbours one-way, and ghosts repeated, scattered or in runs. */
picture picture_create(test_random *random, naming how, int most_owned);
void picture_destroy(picture *p);

#endif
