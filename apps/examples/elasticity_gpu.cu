/* The same physics, for GPUs. */
#include "elasticity_kernel.c"
