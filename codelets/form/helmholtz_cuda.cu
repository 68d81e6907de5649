/* The CUDA kernels of a M + b K, for doubles. */
#include "codelets/form/helmholtz.h"

#define WEFT_KERNEL weft_helmholtz_cuda
#include "codelets/element/cuda_kernel.cuh"
