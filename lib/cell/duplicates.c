/* Finds reactions that repeat each other without saying so: usually a line pasted twice, which doubles a rate. */
#include "lib/cell/reader.h"

#include <stdlib.h>

typedef struct {
  uint64_t key; /* equal for reactions with the same species and law, in either direction */
  int index;
} keyed;

static int by_key(const void *left, const void *right) {
  const keyed *a = left, *b = right;
  return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->index - b->index;
}

static uint64_t side_key(weft_term_list side) {
  uint64_t key = 0;
  for (int i = 0; i < side.count; i++) {
    const uint64_t mixed = ((uint64_t)side.items[i].species + 1) * 0x9e3779b97f4a7c15;
    key += mixed ^ mixed >> 29;
  }
  return key;
}

static bool same_side(weft_term_list a, weft_term_list b) {
  for (int i = 0; i < a.count; i++)
    if (weft_term_value(b, a.items[i].species) != a.items[i].value) return false;
  return a.count == b.count;
}

static bool is_collider(const weft_reaction *reaction, int species) {
  return reaction->kernel.default_efficiency + weft_term_value(reaction->colliders, species) != 0;
}

/* A collider that is named beside an M which also covers it is common in published mechanisms, and is let pass. */
static bool same_third_body(const weft_reaction *a, const weft_reaction *b, int species_count) {
  const int law = a->kernel.law;
  if (law != WEFT_LAW_THREE_BODY && law != WEFT_LAW_FALLOFF && law != WEFT_LAW_ACTIVATED) return true;
  if ((a->kernel.default_efficiency == 0) != (b->kernel.default_efficiency == 0)) return false;
  const bool named = a->kernel.default_efficiency == 0;
  for (int i = 0; i < (named ? a->colliders.count : species_count); i++) {
    const int k = named ? a->colliders.items[i].species : i;
    if (is_collider(a, k) && is_collider(b, k)) return true;
  }
  return false;
}

static bool same_reaction(const weft_reaction *a, const weft_reaction *b, int species_count) {
  const bool along = same_side(a->reactants, b->reactants) && same_side(a->products, b->products);
  const bool against = same_side(a->reactants, b->products) && same_side(a->products, b->reactants) &&
                       (a->kernel.reversible || b->kernel.reversible);
  return a->kernel.law == b->kernel.law && a->kernel.blend == b->kernel.blend && (along || against) &&
         same_third_body(a, b, species_count);
}

weft_status weft_check_duplicates(weft_reader *reader) {
  enum { NEIGHBOURS = 64 }; /* bounds the work on a file that repeats one equation endlessly */
  const weft_mechanism *mechanism = reader->mechanism;
  const int count = mechanism->reaction_count;
  keyed *sorted = NULL;
  WEFT_NEW(&reader->pool, sorted, count);
  for (int i = 0; i < count; i++) {
    const weft_reaction *r = &mechanism->reactions[i];
    sorted[i] = (keyed){side_key(r->reactants) * side_key(r->products) + (uint64_t)r->kernel.law, i};
  }
  qsort(sorted, (size_t)count, sizeof *sorted, by_key);
  for (int j = 1; j < count; j++)
    for (int i = j - 1; i >= 0 && j - i <= NEIGHBOURS && sorted[i].key == sorted[j].key; i--) {
      const weft_reaction_origin *first = &reader->origins[sorted[i].index],
                                 *second = &reader->origins[sorted[j].index];
      WEFT_YAML_CHECK((first->duplicate && second->duplicate) ||
                          !same_reaction(&mechanism->reactions[sorted[i].index], &mechanism->reactions[sorted[j].index],
                                         mechanism->species_count),
                      second->node,
                      "`%.200s` repeats the reaction at %s:%d; if both are meant, give both `duplicate: true`",
                      second->node->text, first->node->file, first->node->line);
    }
  return WEFT_OK;
}
