/* The CUDA kernel of elasticity. */
#include "elasticity_physics.h"

#define WEFT_KERNEL elasticity_cuda
#include <codelets/element/cuda_kernel.cuh>
