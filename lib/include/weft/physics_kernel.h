/* Turns an integrand into a kernel. Include it at the end of a file that has used <weft/physics.h> to write one. A C
 * compiler makes NAME_cpu of the file, and nvcc makes NAME_cuda, where NAME is WEFT_PHYSICS: the members of a
 * weft_kernels. */
#if defined(WEFT_PHYSICS) && !defined(WEFT_PHYSICS_KERNEL_H)
#define WEFT_PHYSICS_KERNEL_H

#include "codelets/element/kernel.h"

#endif
