/* Seeded random layouts. */
#include "tests/comm/random_layout.h"

enum { MOST_PARTS = 4 };

static void *take(picture *p, int count, size_t size) {
  void *memory = weft_pool_allocate(&p->pool, (size_t)count, size);
  ck_assert_ptr_nonnull(memory);
  return memory;
}

static int draw(test_random *random, int low, int high) { return (int)test_random_integer(random, low, high); }

static void draw_ghosts(picture *p, test_random *random, pictured_part *part, bool in_runs, int most) {
  part->ghosts = take(p, most, sizeof(int));
  if (in_runs) { /* one run from some of the other ranks' parts, as in a striped grid */
    for (const pictured_part *o = p->parts; o < p->parts + p->part_count; o++) {
      if (o->rank == part->rank || o->owned_count == 0 || draw(random, 0, 2) == 0) continue;
      for (int i = draw(random, 0, o->owned_count - 1); i < o->owned_count && part->ghost_count < most; i++)
        part->ghosts[part->ghost_count++] = o->first + i;
    }
  } else if (p->size > 0 && draw(random, 0, 4) > 0) {
    part->ghost_count = draw(random, 1, most);
    for (int g = 0; g < part->ghost_count; g++) part->ghosts[g] = draw(random, 0, p->size - 1);
  }
}

static const pictured_part *owner(const picture *p, int serial) {
  const pictured_part *part = p->parts;
  while (serial >= part->first + part->owned_count) part++;
  return part;
}

/* With ranges, the second half of each part lies in a global range of its own, far away. */
static weft_global index_of(const picture *p, naming how, int serial) {
  const pictured_part *part = owner(p, serial);
  if (how == NAMED_BY_IDS)
    return (weft_global)((uint64_t)(serial / 2) * 0x9E3779B97F4A7C15U % ((uint64_t)1 << 60)) * 2 + serial % 2;
  return how == NAMED_BY_RANGES && serial >= part->first + part->owned_count / 2 ? serial + ((weft_global)1 << 40)
                                                                                 : serial;
}

static weft_layout_part describe(picture *p, naming how, const pictured_part *part) {
  weft_global *ghosts = take(p, part->ghost_count, sizeof *ghosts);
  for (int g = 0; g < part->ghost_count; g++) ghosts[g] = index_of(p, how, part->ghosts[g]);
  weft_layout_part made = {
      .first = part->first, .owned_count = part->owned_count, .ghost_count = part->ghost_count, .ghosts = ghosts};
  if (how == NAMED_BY_IDS) {
    weft_global *ids = take(p, part->owned_count, sizeof *ids);
    for (int i = 0; i < part->owned_count; i++) ids[i] = index_of(p, how, part->first + i);
    made.ids = ids;
  } else if (how == NAMED_BY_RANGES) {
    weft_range *ranges = take(p, 2, sizeof *ranges);
    const int half = part->owned_count / 2;
    ranges[0] = (weft_range){part->first, half};
    ranges[1] = (weft_range){part->first + half + ((weft_global)1 << 40), part->owned_count - half};
    made.ranges = ranges;
    made.range_count = 2;
  }
  return made;
}

static weft_located_part locate(picture *p, const pictured_part *part) {
  weft_location *ghosts = take(p, part->ghost_count, sizeof *ghosts);
  for (int g = 0; g < part->ghost_count; g++) {
    const pictured_part *o = owner(p, part->ghosts[g]);
    ghosts[g] = (weft_location){o->rank, o->part, part->ghosts[g] - o->first};
  }
  return (weft_located_part){part->owned_count, part->ghost_count, ghosts};
}

picture picture_create(test_random *random, naming how, int most_owned) {
  weft_context *context = test_context();
  picture p = {0};
  p.parts = take(&p, weft_rank_count(context) * MOST_PARTS, sizeof *p.parts);
  const bool in_runs = draw(random, 0, 2) == 0;
  for (int rank = 0; rank < weft_rank_count(context); rank++) {
    const int count = draw(random, 0, 5) == 0 ? 0 : draw(random, 1, MOST_PARTS);
    if (rank == weft_rank(context)) {
      p.own_first = p.part_count;
      p.own_count = count;
    }
    for (int part = 0; part < count; part++) {
      const int owned = draw(random, 0, 5) == 0 ? 0 : draw(random, 1, most_owned);
      p.parts[p.part_count++] = (pictured_part){.rank = rank, .part = part, .first = p.size, .owned_count = owned};
      p.size += owned;
    }
  }
  for (int i = 0; i < p.part_count; i++) draw_ghosts(&p, random, &p.parts[i], in_runs, most_owned);
  weft_layout_part indexed[MOST_PARTS];
  weft_located_part located[MOST_PARTS];
  for (int i = 0; i < p.own_count; i++) {
    indexed[i] = describe(&p, how, &p.parts[p.own_first + i]);
    located[i] = locate(&p, &p.parts[p.own_first + i]);
  }
  TEST_OK(how == NAMED_BY_LOCATION ? weft_layout_create_located(context, p.own_count, located, &p.layout)
                                   : weft_layout_create(context, p.own_count, indexed, &p.layout));
  ck_assert_int_eq(weft_layout_size(p.layout), p.size);
  return p;
}

void picture_destroy(picture *p) {
  weft_layout_destroy(p->layout);
  weft_pool_free(&p->pool);
}
