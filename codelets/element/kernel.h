/* A template: makes the physics that precedes it into NAME_cpu under a C compiler, and into NAME_cuda under nvcc, where
 * NAME is WEFT_PHYSICS. They are the two members of a weft_kernels. */
#ifdef __CUDACC__
#define WEFT_KERNEL WEFT_JOIN(WEFT_PHYSICS, _cuda)
#include "codelets/element/cuda_kernel.cuh"
#else
#define WEFT_KERNEL WEFT_JOIN(WEFT_PHYSICS, _cpu)
#include "codelets/element/cpu_kernel.h"
#endif
