/* The CPU kernels of a M + b K, for doubles. */
#include "codelets/form/helmholtz.h"

#define WEFT_KERNEL WEFT_JOIN(weft_helmholtz_cpu_, WEFT_ISA)
#include "codelets/element/cpu_kernel.h"
