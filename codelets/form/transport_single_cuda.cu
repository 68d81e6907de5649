/* The CUDA kernels of forms with variable coefficients, for floats. */
#define WEFT_SINGLE
#include "codelets/form/transport.h"

#define WEFT_KERNEL weft_transport_single_cuda
#include "codelets/element/cuda_kernel.cuh"
