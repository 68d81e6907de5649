/* Sorts a mechanism's reactions into the kernels' tables, and works out what each does to the equations. */
#include "lib/cell/plan.h"

#include <math.h>

/* A larger chunk takes fewer operations, and more scratch. The simple reactions start a new one, which halves the
 * scratch for the derivatives of a small mechanism. The last few are not worth a chunk of their own. */
enum { CHUNK_REACTIONS = 128, CHUNK_SLOTS = 800, FEW_REACTIONS = 16 };

/* The molecules of a side whose coefficients are all whole, or else a large number. */
static int molecules(weft_term_list side) {
  double count = 0;
  for (int i = 0; i < side.count; i++) {
    const double value = side.items[i].value;
    count += value >= 0 && value == floor(value) ? value : 1000;
  }
  return (int)fmin(count, 1000);
}

static bool fits(const weft_reaction *r, int most) {
  return molecules(r->orders) <= most && (!r->kernel.reversible || molecules(r->products) <= most);
}

/* Reactions of one kind follow each other, so that neighbouring lanes take the same branches. The dearest come first.
 */
enum {
  KIND_POWERS,
  KIND_CHEBYSHEV,
  KIND_PLOG,
  KIND_BLENDED,
  KIND_LINDEMANN,
  KIND_TRIPLE,
  KIND_REVERSIBLE,
  KIND_ONE_WAY,
  KINDS
};

static int kind_of(const weft_reaction *r) {
  const int law = r->kernel.law;
  if (!fits(r, 3)) return KIND_POWERS;
  if (law == WEFT_LAW_CHEBYSHEV) return KIND_CHEBYSHEV;
  if (law == WEFT_LAW_PLOG) return KIND_PLOG;
  if (law == WEFT_LAW_FALLOFF || law == WEFT_LAW_ACTIVATED)
    return r->kernel.blend == WEFT_BLEND_LINDEMANN ? KIND_LINDEMANN : KIND_BLENDED;
  if (law == WEFT_LAW_THREE_BODY || r->kernel.sign < 0 || !fits(r, 2)) return KIND_TRIPLE;
  return r->kernel.reversible ? KIND_REVERSIBLE : KIND_ONE_WAY;
}

/* The next slot holds the derivative by `unknown`, or nothing of use if that is negative. */
static void add_derivative(weft_reaction_effect *effect, int *slot, int unknown) {
  if (unknown >= 0) effect->derivatives[effect->derivative_count++] = (weft_derivative){*slot, unknown};
  ++*slot;
}

/* Lists each molecule of a side, and pads the list to `count`. */
static void list_factors(const weft_draft *draft, weft_term_list side, int count, int32_t *factors,
                         weft_reaction_effect *effect, int *slot) {
  int used = 0;
  for (int i = 0; i < side.count; i++)
    for (int copy = 0; copy < (int)side.items[i].value; copy++) factors[used++] = side.items[i].species;
  for (int i = 0; i < count; i++) {
    if (i >= used) factors[i] = draft->head.species_count;
    add_derivative(effect, slot, i < used ? factors[i] : -1);
  }
}

/* Copies the terms that are not zero, and returns their number. With `effect`, each has a derivative. */
static int list_terms(weft_draft *draft, weft_term_list list, weft_reaction_effect *effect, int *slot) {
  const int first = draft->term_count;
  for (int i = 0; i < list.count; i++) {
    if (list.items[i].value == 0 || list.items[i].species >= draft->head.species_count) continue;
    draft->terms[draft->term_count++] = list.items[i];
    if (effect) add_derivative(effect, slot, list.items[i].species);
  }
  return draft->term_count - first;
}

static void describe_simple(weft_draft *draft, const weft_reaction *r, weft_simple_reaction *simple,
                            weft_reaction_effect *effect, int *slot) {
  const int moles = draft->head.species_count;
  *simple = (weft_simple_reaction){.rate = r->kernel.rate,
                                   .output = *slot,
                                   .forward_order = (int16_t)molecules(r->orders),
                                   .reverse_order = (int16_t)(r->kernel.reversible ? molecules(r->products) : 0)};
  const bool first_order = simple->forward_order == 1 && simple->reverse_order <= 1;
  add_derivative(effect, slot, moles + 1);
  add_derivative(effect, slot, draft->head.constant_volume || first_order ? -1 : moles);
  list_factors(draft, r->orders, 2, simple->forward, effect, slot);
  if (r->kernel.reversible) list_factors(draft, r->products, 2, simple->reverse, effect, slot);
}

static void describe_general(weft_draft *draft, const weft_reaction *r, weft_general_reaction *general,
                             weft_reaction_effect *effect, int *slot) {
  const int moles = draft->head.species_count;
  const bool by_pressure = r->kernel.law == WEFT_LAW_PLOG || r->kernel.law == WEFT_LAW_CHEBYSHEV;
  draft->head.pressure_laws |= by_pressure;
  *general = r->kernel;
  general->output = *slot;
  general->powers = !fits(r, 3);
  general->forward_order = weft_term_total(r->orders);
  general->reverse_order = weft_term_total(r->products);
  general->first_term = draft->term_count;
  general->first_number = draft->number_count;
  for (int i = 0; i < r->number_count; i++) draft->numbers[draft->number_count++] = r->numbers[i];
  add_derivative(effect, slot, moles + 1);
  add_derivative(effect, slot,
                 !draft->head.constant_volume || by_pressure || general->default_efficiency != 0 ? moles : -1);
  general->collider_count = list_terms(draft, r->colliders, NULL, NULL);
  if (general->powers) {
    general->forward_count = list_terms(draft, r->orders, effect, slot);
    if (general->reversible) general->reverse_count = list_terms(draft, r->products, effect, slot);
    if (general->reversible) general->change_count = list_terms(draft, effect->changes, NULL, NULL);
  } else {
    list_factors(draft, r->orders, 3, general->forward, effect, slot);
    if (general->reversible) list_factors(draft, r->products, 3, general->reverse, effect, slot);
  }
  for (int i = 0; i < general->collider_count; i++)
    add_derivative(effect, slot, draft->terms[general->first_term + i].species);
}

static weft_status find_changes(weft_draft *draft, const weft_reaction *r, weft_reaction_effect *effect) {
  weft_term_list *changes = &effect->changes;
  WEFT_NEW(&draft->pool, changes->items, r->reactants.count + r->products.count + 1);
  WEFT_NEW(&draft->pool, effect->derivatives, 8 + r->orders.count + r->products.count + r->colliders.count);
  for (int i = 0; i < r->reactants.count; i++)
    weft_term_add(changes, r->reactants.items[i].species, -r->reactants.items[i].value);
  for (int i = 0; i < r->products.count; i++)
    weft_term_add(changes, r->products.items[i].species, r->products.items[i].value);
  weft_term_add(changes, draft->head.species_count, weft_term_total(*changes));
  int kept = 0;
  for (int i = 0; i < changes->count; i++)
    if (changes->items[i].value != 0) changes->items[kept++] = changes->items[i];
  changes->count = kept;
  return WEFT_OK;
}

static weft_status allocate_tables(weft_draft *draft) {
  const weft_mechanism *mechanism = draft->mechanism;
  const int count = draft->head.reaction_count = mechanism->reaction_count;
  size_t terms = 0, numbers = 0;
  for (int i = 0; i < count; i++) {
    const weft_reaction *r = &mechanism->reactions[i];
    draft->head.general_count += kind_of(r) < KIND_REVERSIBLE;

    terms += (size_t)(r->colliders.count + 2 * (r->orders.count + r->products.count));
    numbers += (size_t)r->number_count;
  }
  WEFT_NEW(&draft->pool, draft->general, draft->head.general_count);
  WEFT_NEW(&draft->pool, draft->simple, count - draft->head.general_count);
  WEFT_NEW(&draft->pool, draft->effects, count);
  WEFT_NEW(&draft->pool, draft->chunk_starts, count + 1);
  WEFT_NEW(&draft->pool, draft->terms, terms);
  WEFT_NEW(&draft->pool, draft->numbers, numbers);
  return WEFT_OK;
}

weft_status weft_draft_reactions(weft_draft *draft) {
  weft_plan *head = &draft->head;
  WEFT_TRY(allocate_tables(draft));
  int index = 0, slot = 0;
  for (int kind = 0; kind < KINDS; kind++)
    for (int i = 0; i < head->reaction_count; i++) {
      const weft_reaction *r = &draft->mechanism->reactions[i];
      if (kind_of(r) != kind) continue;
      const bool full =
          index > 0 && (slot >= CHUNK_SLOTS || index - draft->chunk_starts[head->chunk_count - 1] == CHUNK_REACTIONS);
      if (index == 0 || index == head->general_count || (full && head->reaction_count - index > FEW_REACTIONS)) {
        draft->chunk_starts[head->chunk_count++] = index;
        slot = 0;
      }
      weft_reaction_effect *effect = &draft->effects[index];
      WEFT_TRY(find_changes(draft, r, effect));
      if (index < head->general_count)
        describe_general(draft, r, &draft->general[index], effect, &slot);
      else
        describe_simple(draft, r, &draft->simple[index - head->general_count], effect, &slot);
      if (slot > draft->derivative_slots) draft->derivative_slots = slot;
      index++;
    }
  draft->chunk_starts[head->chunk_count] = index;
  return WEFT_OK;
}
