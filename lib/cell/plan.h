/* Compiles a mechanism into the plan that the kernels follow. */
#ifndef WEFT_CELL_PLAN_H
#define WEFT_CELL_PLAN_H

#include "lib/cell/mechanism.h"
#include "lib/cell/program.h"

/* A derivative that a reaction writes, and the unknown that it is by. */
typedef struct {
  int slot, unknown;
} weft_derivative;

/* What a reaction means for the equations. */
typedef struct {
  weft_term_list changes; /* of the unknowns, N among them */
  weft_derivative *derivatives;
  int derivative_count;
} weft_reaction_effect;

/* A plan before it is packed. Its reactions are in the kernels' order. Starts as {0}. */
typedef struct {
  weft_pool pool;
  const weft_mechanism *mechanism;
  weft_plan head;
  weft_general_reaction *general;
  weft_simple_reaction *simple;
  weft_reaction_effect *effects;
  weft_term *terms;
  double *numbers, *constants;
  int term_count, number_count;
  int32_t *chunk_starts;
  int derivative_slots; /* of the largest chunk */
  weft_program *programs;
  weft_program_builder builder;
} weft_draft;

/* Fills a draft whose mechanism is set, and whose head's pressure, form, mode and forcing are set. */
weft_status weft_draft_compile(weft_draft *draft);

/* The plan, in the draft's pool, with its team's schedule made for `shape`. */
weft_status weft_draft_pack(weft_draft *draft, weft_lanes_shape shape, const weft_plan **plan, size_t *bytes);

void weft_draft_free(weft_draft *draft);

/* Roughly the arithmetic operations in one step of one cell. */
double weft_draft_step_work(const weft_draft *draft);

/* The two halves of compiling: the reactions' tables and effects, with slots of derivatives counted from 0 in each
 * chunk; then the slots and the programs. */
weft_status weft_draft_reactions(weft_draft *draft);
weft_status weft_draft_programs(weft_draft *draft);

#endif
