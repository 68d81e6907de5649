/* The CPU kernels of a M + b K, for floats. */
#define WEFT_SINGLE
#include "codelets/form/helmholtz.h"

#define WEFT_KERNEL WEFT_JOIN(weft_helmholtz_single_cpu_, WEFT_ISA)
#include "codelets/element/cpu_kernel.h"
