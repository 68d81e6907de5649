/* The CUDA kernels of forms with variable coefficients, for doubles. */
#include "codelets/form/transport.h"

#define WEFT_KERNEL weft_transport_cuda
#include "codelets/element/cuda_kernel.cuh"
