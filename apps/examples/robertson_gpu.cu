/* The same problem, for GPUs. */
#include "robertson_kernel.c"
