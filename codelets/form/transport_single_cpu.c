/* The CPU kernels of forms with variable coefficients, for floats. */
#define WEFT_SINGLE
#include "codelets/form/transport.h"

#define WEFT_KERNEL WEFT_JOIN(weft_transport_single_cpu_, WEFT_ISA)
#include "codelets/element/cpu_kernel.h"
