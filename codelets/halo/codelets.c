/* The codelets that pack and unpack ghosts. */
#include "codelets/halo/codelets.h"

WEFT_DEFINE_CODELET(halo_pack, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(halo_insert, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(halo_accumulate, .role = WEFT_COMPUTES);
