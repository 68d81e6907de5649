/* The CPU kernel of elasticity. Compile it with -march=native for the widest vectors. */
#include "elasticity_physics.h"

#define WEFT_KERNEL elasticity_cpu
#include <codelets/element/cpu_kernel.h>
