/* Facts about the types of values. */
#ifndef WEFT_COMM_TYPES_H
#define WEFT_COMM_TYPES_H

#include "codelets/halo/codelets.h"

#include <weft/base.h>

typedef struct {
  const char *name;
  weft_move_type real; /* of its components */
  int width;           /* components */
  size_t real_bytes;
} weft_type_facts;

/* Fails for what is no weft_type. */
weft_status weft_type_describe(weft_type type, weft_type_facts *facts);

/* The kernels' action for a reduction, if the type has it. */
weft_status weft_type_action(const weft_type_facts *facts, weft_reduction reduction, weft_move_action *action);

#endif
