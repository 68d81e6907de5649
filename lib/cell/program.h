/* Builds programs of weft_operation from sums of products, and schedules them. */
#ifndef WEFT_CELL_PROGRAM_H
#define WEFT_CELL_PROGRAM_H

#include "codelets/chemistry/plan.h"
#include "lib/runtime/pool.h"

enum { WEFT_MAX_OPERATIONS = 8000000 };

typedef struct {
  int a, b; /* slots */
} weft_product;

/* target = (target + the products) scale, or as the flags WEFT_FRESH and WEFT_DIVIDES say. */
typedef struct {
  int target, scale;
  unsigned flags;
} weft_sum_of;

/* Programs, one after the other. Starts as {0}. The first error sticks, and later calls do nothing. */
typedef struct {
  weft_status status;
  weft_operation *operations;
  int count, capacity;
  int first;  /* of the program being written */
  int *depth; /* of each slot: the round in which this program's last write to it could run, from 1 */
  int first_temporary, temporaries, most_temporaries;
} weft_program_builder;

/* Starts a program on `slot_count` slots. It may use those from `first_temporary` on as it likes. */
void weft_program_begin(weft_program_builder *builder, int slot_count, int first_temporary);

/* Appends a sum. Its products are added in the order in which they become known; it overwrites their list. */
void weft_program_sum(weft_program_builder *builder, weft_sum_of sum, weft_product *products, int count);

/* The same, as a tree of short sums, which a team finishes sooner. */
void weft_program_tree(weft_program_builder *builder, weft_sum_of sum, weft_product *products, int count);

void weft_program_free(weft_program_builder *builder);

typedef struct {
  int width;    /* the most operations in a round */
  int granule;  /* a round is padded to a multiple of this, which divides the width */
  int together; /* lanes that read shared memory at once; divides the granule */
  bool hurry;   /* those on the longest path go first; else they keep near their order, and so each other in memory */
} weft_schedule_rules;

/* Lists the operations round by round, in `pool`, and sets the count and the rounds of `program`. */
weft_status weft_program_schedule(weft_pool *pool, const weft_operation *operations, int slot_count,
                                  weft_schedule_rules rules, weft_program *program, weft_operation **scheduled);

#endif
