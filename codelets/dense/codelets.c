/* The codelets of products with small matrices. */
#include "codelets/dense/codelets.h"

WEFT_DEFINE_CODELET(dense_gram, .role = WEFT_DELEGATES);
WEFT_DEFINE_CODELET(dense_transform, .role = WEFT_DELEGATES);
