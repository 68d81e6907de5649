/* The codelets of a flame's time step. */
#include "codelets/flame/codelets.h"

WEFT_DEFINE_CODELET(flame_predict, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(flame_flow, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(flame_gauge, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(flame_stage, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(flame_couple, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(flame_absorb, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(flame_offer, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(flame_weigh, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(flame_rescale, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(flame_assess, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(flame_commit, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(flame_expose, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(flame_cells, .role = WEFT_COMPUTES);
