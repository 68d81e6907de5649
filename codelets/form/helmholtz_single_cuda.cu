/* The CUDA kernels of a M + b K, for floats. */
#define WEFT_SINGLE
#include "codelets/form/helmholtz.h"

#define WEFT_KERNEL weft_helmholtz_single_cuda
#include "codelets/element/cuda_kernel.cuh"
