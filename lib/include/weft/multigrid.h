/* Multigrid for finite element operators. */
#ifndef WEFT_MULTIGRID_H
#define WEFT_MULTIGRID_H

#include <weft/form.h>

WEFT_BEGIN_API

/** Makes one multigrid cycle for the operator of a form, as a solver's `approximate_inverse` on `block` columns of
 *  doubles. Solvers do this themselves, by default, where it pays. The form has no physics, no velocity, and no
 * negative coefficient. It may be singular, with a constant in its null space. Collective. Waits. `op` must outlive the
 * result.
 */
weft_status weft_multigrid_create(weft_operator *op, int block, weft_operator **inverse);

typedef struct {
  int degree; /**< Of the level's elements, or 0 if its unknowns are aggregates. */
  weft_global unknowns;
  weft_global entries; /**< Of its matrix, or 0 if it has none. */
  int visits;          /**< For each visit to the level above, or each cycle. */
} weft_multigrid_level;

enum { WEFT_MAX_LEVELS = 32 };

typedef struct {
  weft_type type; /**< In which the cycle computes. */
  int level_count;
  weft_multigrid_level levels[WEFT_MAX_LEVELS]; /**< From the finest. */
} weft_multigrid_facts;

/** NULL if the operator is not from weft_multigrid_create(). */
const weft_multigrid_facts *weft_multigrid_get_facts(const weft_operator *inverse);

WEFT_END_API
#endif
