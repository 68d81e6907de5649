/* A form's boundary conditions on the faces and nodes of a space. */
#include "lib/fem/boundary.h"

#include "lib/comm/route.h"
#include "lib/fem/slots.h"
#include "lib/io/text.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static weft_status find_boundary(const weft_coarse_mesh *coarse, const char *name, int *number) {
  for (*number = 0; *number < coarse->boundary_count; ++*number) {
    if (strcmp(name, coarse->boundary_names[*number]) != 0) continue;
    WEFT_CHECK(coarse->nodes || !coarse->box.periodic[*number / 2], WEFT_ERROR_ARGUMENT,
               "the box is periodic, so '%s' is no boundary", name);
    return WEFT_OK;
  }
  const char *nearest = weft_text_nearest(name, coarse->boundary_names, coarse->boundary_count);
  WEFT_CHECK(!nearest, WEFT_ERROR_ARGUMENT, "the mesh has no boundary '%s'; did you mean '%s'?", name, nearest);
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "the mesh has no boundary '%s' among its %d named ones", name,
                   coarse->boundary_count);
}

static weft_status check_conditions(weft_conditions *conditions) {
  const weft_form *form = conditions->form;
  WEFT_CHECK(form->boundary_count >= 0 && form->boundary_count <= WEFT_MAX_CONDITIONS, WEFT_ERROR_ARGUMENT,
             "a form has up to %d boundary conditions, not %d", WEFT_MAX_CONDITIONS, form->boundary_count);
  WEFT_CHECK(form->boundaries || form->boundary_count == 0, WEFT_ERROR_ARGUMENT, "the form's `boundaries` are NULL");
  for (int i = 0; i < form->boundary_count; i++) {
    const weft_boundary *boundary = &form->boundaries[i];
    WEFT_CHECK((unsigned)boundary->condition <= WEFT_ROBIN, WEFT_ERROR_ARGUMENT, "%d is no weft_condition",
               (int)boundary->condition);
    WEFT_CHECK(boundary->condition == WEFT_ROBIN ? isfinite(boundary->robin) : boundary->robin == 0,
               WEFT_ERROR_ARGUMENT, "boundary condition %d cannot have a `robin` of %g", i, boundary->robin);
    conditions->boundaries[i] = -1;
    if (boundary->name)
      WEFT_TRY(find_boundary(conditions->space->mesh->coarse, boundary->name, &conditions->boundaries[i]));
  }
  return WEFT_OK;
}

weft_status weft_conditions_check(const weft_space *space, const weft_form *form, weft_conditions *conditions) {
  conditions->space = space;
  conditions->form = form;
  conditions->marks = NULL;
  conditions->pool = (weft_pool){0};
  return weft_agree(space->context, check_conditions(conditions));
}

static const weft_boundary *condition_at(const weft_conditions *conditions, const weft_leaf *leaf, int face) {
  const weft_coarse_mesh *coarse = conditions->space->mesh->coarse;
  if (leaf->position[face / 2] != (face % 2 ? (1 << leaf->level) - 1 : 0)) return NULL;
  if (!coarse->methods->is_boundary(coarse->trees, leaf->tree, face)) return NULL;
  for (int i = conditions->form->boundary_count - 1; i >= 0; i--) {
    const weft_named_face key = {leaf->tree, face, conditions->boundaries[i]};
    if (key.boundary < 0 || (coarse->nodes ? bsearch(&key, coarse->named_faces, coarse->named_face_count, sizeof key,
                                                     weft_named_face_compare) != NULL
                                           : key.boundary == face))
      return &conditions->form->boundaries[i];
  }
  return NULL;
}

const weft_boundary *weft_face_condition(const weft_conditions *conditions, const weft_cell_view *cell, int face) {
  return condition_at(conditions, cell->leaf, face);
}

bool weft_face_has_node(const weft_space *space, int face, int k) {
  for (int d = 0; d < face / 2; d++) k /= space->nodes.count;
  return k % space->nodes.count == face % 2 * (space->nodes.count - 1);
}

/* Other threads may have cells at the same node. */
static void raise_mark(const weft_conditions *conditions, int part, weft_local node, uint16_t mark) {
  uint16_t *at = &conditions->marks[part][node], seen = 0;
  while (seen < mark && !__atomic_compare_exchange_n(at, &seen, mark, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    continue;
}

static void mark_face(const weft_conditions *conditions, int index, weft_local slot, int face, uint16_t mark) {
  const weft_space *space = conditions->space;
  const weft_space_part *part = &space->parts[index];
  const uint32_t *indices = weft_part_indices(part, slot);
  const int n = space->nodes.count, step = face < 2 ? 1 : face < 4 ? n : n * n;
  for (int first = face % 2 * (n - 1) * step; first < space->cell_size; first += n * step)
    for (int k = first; k < first + step; k++)
      raise_mark(conditions, index, weft_part_node(part, indices[k * part->plan.group]), mark);
}

static weft_status mark_cells(void *data, int part, weft_local first, weft_local end) {
  const weft_conditions *conditions = data;
  const weft_space *space = conditions->space;
  for (weft_local slot = first; slot < end; slot++) {
    const weft_local leaf = space->parts[part].leaves[slot];
    for (int face = 0; leaf >= 0 && face < 2 * space->dimension; face++) {
      const weft_boundary *boundary = condition_at(conditions, &space->mesh->leaves[leaf], face);
      if (boundary && boundary->condition == WEFT_DIRICHLET)
        mark_face(conditions, part, slot, face, (uint16_t)(boundary - conditions->form->boundaries + 1));
    }
  }
  return WEFT_OK;
}

static weft_status mark_parts(weft_conditions *conditions) {
  const weft_space *space = conditions->space;
  WEFT_NEW(&conditions->pool, conditions->marks, space->part_count);
  for (int p = 0; p < space->part_count; p++)
    WEFT_NEW(&conditions->pool, conditions->marks[p],
             space->parts[p].plan.owned_count + space->parts[p].plan.ghost_count);
  return weft_space_for_slots(space, WEFT_SLOTS_IN_RUN, mark_cells, conditions);
}

typedef struct {
  int rank, part;
  weft_local index; /* on the other side */
  uint16_t mark;
} notice;

static uint16_t *marks_on(const weft_conditions *conditions, int part, weft_side_name side) {
  return conditions->marks[part] + (side == WEFT_GHOST_SIDE ? conditions->space->parts[part].plan.owned_count : 0);
}

static weft_status list_notices(const weft_conditions *conditions, weft_side_name from, weft_records *notices) {
  size_t room = 0;
  for (int p = 0; p < conditions->space->part_count; p++) {
    const weft_side *side = &conditions->space->layout->plan.sides[p][from];
    const uint16_t *marks = marks_on(conditions, p, from);
    const int32_t *table = side->table.host;
    for (const weft_segment *segment = side->segments; segment < side->segments + side->segment_count; segment++)
      for (weft_local i = segment->position; i < segment->position + segment->count; i++) {
        if (marks[table[i]] == 0) continue;
        WEFT_TRY(weft_grow(&notices->items, notices->count, &room, sizeof(notice)));
        ((notice *)notices->items)[notices->count++] =
            (notice){segment->rank, segment->part, table[2 * side->count + i], marks[table[i]]};
      }
  }
  return WEFT_OK;
}

/* Few nodes have marks, so those travel alone, on the host. */
static weft_status send_marks(weft_conditions *conditions, weft_side_name from, weft_side_name to) {
  weft_records notices = {0};
  weft_status status = list_notices(conditions, from, &notices);
  void *listed = notices.items;
  status = weft_route(conditions->space->context, status, &conditions->pool, sizeof(notice), &notices);
  for (size_t i = 0; status == WEFT_OK && i < notices.count; i++) {
    const notice *arrived = (const notice *)notices.items + i;
    uint16_t *mark = marks_on(conditions, arrived->part, to) + arrived->index;
    if (arrived->mark > *mark) *mark = arrived->mark;
  }
  free(listed);
  return status;
}

/* A cell may touch the boundary with an edge or a vertex only, so the marks are exchanged. */
weft_status weft_conditions_find(const weft_space *space, const weft_form *form, weft_conditions *conditions) {
  WEFT_TRY(weft_conditions_check(space, form, conditions));
  bool fixes = false;
  for (int i = 0; i < form->boundary_count; i++) fixes = fixes || form->boundaries[i].condition == WEFT_DIRICHLET;
  WEFT_TRY(weft_ranks_check_same(space->mesh->coarse->comm, "whether a form has Dirichlet conditions", fixes));
  if (!fixes) return WEFT_OK;
  WEFT_TRY_ALL(space->context, mark_parts(conditions));
  WEFT_TRY(send_marks(conditions, WEFT_GHOST_SIDE, WEFT_OWNED_SIDE));
  return send_marks(conditions, WEFT_OWNED_SIDE, WEFT_GHOST_SIDE);
}

/* The face's area element is the length of the adjugate's row for the direction across it. */
void weft_face_rule_make(const weft_cell_view *cell, int face, const weft_rule *rule, weft_face_rule *made) {
  const int dimension = cell->space->dimension, normal = face / 2;
  const double side = face % 2 ? 1 : -1;
  made->count = weft_power(rule->count, dimension) / rule->count;
  made->along = weft_basis_values(&cell->space->nodes, rule->count, rule->points);
  made->across = weft_basis_values(&cell->space->nodes, 1, &side);
  for (int d = 0; d < 3; d++) made->basis[d] = d == normal ? &made->across : &made->along;
  for (int k = 0; k < made->count; k++) {
    double reference[3] = {side, side, side}, weight = 1, square = 0;
    for (int d = 0, rest = k; d < dimension; d++) {
      if (d == normal) continue;
      reference[d] = rule->points[rest % rule->count];
      weight *= rule->weights[rest % rule->count];
      rest /= rule->count;
    }
    const weft_map_point point = weft_geometry_at(&cell->geometry, reference);
    for (int i = 0; i < dimension; i++) square += point.adjugate[normal][i] * point.adjugate[normal][i];
    memcpy(made->positions[k], point.position, sizeof point.position);
    made->weights[k] = weight * sqrt(square);
  }
}
