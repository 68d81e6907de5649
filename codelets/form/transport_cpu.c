/* The CPU kernels of forms with variable coefficients, for doubles. */
#include "codelets/form/transport.h"

#define WEFT_KERNEL WEFT_JOIN(weft_transport_cpu_, WEFT_ISA)
#include "codelets/element/cpu_kernel.h"
