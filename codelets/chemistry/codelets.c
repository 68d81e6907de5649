/* The codelets of gas chemistry. */
#include "codelets/chemistry/codelets.h"

static struct starpu_perfmodel advance_model = WEFT_JOB_MODEL("weft_chemistry_advance");

WEFT_DEFINE_CODELET(chemistry_advance, .role = WEFT_COMPUTES, .starpu.model = &advance_model);
WEFT_DEFINE_CODELET(chemistry_observe, .role = WEFT_COMPUTES);
