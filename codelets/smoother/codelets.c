/* The codelets of polynomial smoothers. */
#include "codelets/smoother/codelets.h"

WEFT_DEFINE_CODELET(smoother_prepare, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(smoother_step, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(smoother_lanczos, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(smoother_moments, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(smoother_enter, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(smoother_leave, .role = WEFT_COMPUTES);
