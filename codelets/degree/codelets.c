/* The codelet that moves between degrees. */
#include "codelets/degree/codelets.h"

WEFT_DEFINE_CODELET(degree_transfer, .role = WEFT_COMPUTES);
