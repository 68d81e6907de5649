/* The same problem, for GPUs. */
#include "heart_kernel.c"
