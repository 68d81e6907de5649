/* The codelet that moves a field between meshes. */
#include "codelets/transfer/codelets.h"

WEFT_DEFINE_CODELET(mesh_transfer, .role = WEFT_COMPUTES);
