/* A form's boundary conditions on the faces and nodes of a space. */
#ifndef WEFT_FEM_BOUNDARY_H
#define WEFT_FEM_BOUNDARY_H

#include "lib/fem/cell.h"

#include <weft/form.h>

enum { WEFT_MAX_CONDITIONS = 4096 };

typedef struct {
  const weft_space *space;
  const weft_form *form;
  int boundaries[WEFT_MAX_CONDITIONS]; /* the mesh's number for each condition's name, or -1 for all */
  /* With Dirichlet conditions, for each part's nodes, ghosts included: 0 at a free one, and else 1 + the last such
   * condition that it is under. */
  uint16_t **marks;
  weft_pool pool;
} weft_conditions;

/* Checks the conditions, and finds their boundaries but no marks. Collective. */
weft_status weft_conditions_check(const weft_space *space, const weft_form *form, weft_conditions *conditions);

/* Also finds the marks. The caller frees the pool, even after an error. Collective. */
weft_status weft_conditions_find(const weft_space *space, const weft_form *form, weft_conditions *conditions);

/* The condition on a face of the cell, or NULL. Face 2 d is at the low end of direction d. */
const weft_boundary *weft_face_condition(const weft_conditions *conditions, const weft_cell_view *cell, int face);

/* Whether the cell's node k is on that face. */
bool weft_face_has_node(const weft_space *space, int face, int k);

/* A quadrature on a face of a cell. weft_tensor_apply() with `basis` goes from the cell's values to its points. */
typedef struct {
  int count;
  double positions[WEFT_LINE * WEFT_LINE][3];
  double weights[WEFT_LINE * WEFT_LINE]; /* with the area */
  weft_line_matrix along, across;
  const weft_line_matrix *basis[3];
} weft_face_rule;

void weft_face_rule_make(const weft_cell_view *cell, int face, const weft_rule *rule, weft_face_rule *made);

#endif
