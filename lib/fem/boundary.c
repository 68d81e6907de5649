/* A form's boundary conditions on the faces and nodes of a space. */
#include "lib/fem/boundary.h"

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

static weft_status check_conditions(weft_conditions *conditions, bool *fixes) {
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
    *fixes = *fixes || boundary->condition == WEFT_DIRICHLET;
  }
  return WEFT_OK;
}

const weft_boundary *weft_face_condition(const weft_conditions *conditions, const weft_cell_view *cell, int face) {
  const weft_coarse_mesh *coarse = cell->space->mesh->coarse;
  const weft_leaf *leaf = cell->leaf;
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

bool weft_face_has_node(const weft_space *space, int face, int k) {
  for (int d = 0; d < face / 2; d++) k /= space->nodes.count;
  return k % space->nodes.count == face % 2 * (space->nodes.count - 1);
}

static weft_status mark_cell(const weft_cell_view *cell, void *data) {
  const weft_conditions *conditions = data;
  for (int face = 0; face < 2 * cell->space->dimension; face++) {
    const weft_boundary *boundary = weft_face_condition(conditions, cell, face);
    for (int k = 0; boundary && boundary->condition == WEFT_DIRICHLET && k < cell->space->cell_size; k++) {
      double *mark = weft_cell_entry(cell, k);
      if (weft_face_has_node(cell->space, face, k))
        *mark = fmax(*mark, (double)(boundary - conditions->form->boundaries + 1));
    }
  }
  return WEFT_OK;
}

/* A cell may touch the boundary with an edge or a vertex only, so the marks are exchanged. */
weft_status weft_conditions_find(const weft_space *space, const weft_form *form, weft_conditions *conditions) {
  conditions->space = space;
  conditions->form = form;
  conditions->fixed = NULL;
  bool fixes = false;
  WEFT_TRY_ALL(space->context, check_conditions(conditions, &fixes));
  WEFT_TRY(weft_ranks_check_same(space->mesh->coarse->comm, "whether a form has Dirichlet conditions", fixes));
  if (!fixes) return WEFT_OK;
  WEFT_TRY(weft_vector_create(space->layout, 1, &conditions->fixed));
  WEFT_TRY_ALL(space->context, weft_space_visit(space, conditions->fixed, WEFT_READ_WRITE, mark_cell, conditions));
  WEFT_TRY(weft_halo_accumulate_with(conditions->fixed, &(weft_halo_options){.reduction = WEFT_MAX}));
  return weft_halo_update(conditions->fixed);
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
