/* Turns an application's cell problem y' = f(y) into a kernel. Include it at the end of a file that has used
 * <weft/lanes.h> to write the problem, and has defined:
 *
 *   WEFT_KERNEL             a name. A C compiler makes the weft_kernel NAME_cpu of the file, and nvcc makes NAME_cuda.
 *   WEFT_KERNEL_UNKNOWNS    the size of y
 *   WEFT_KERNEL_SLOPE       WEFT_INLINE void (weft_point at): calls weft_set_slope() for each unknown
 *   WEFT_KERNEL_JACOBIAN    optional; the same, with weft_set_derivative(). Default: finite differences.
 *   WEFT_KERNEL_PARAMETERS  optional: the numbers that follow y in a cell's entry, and are only read
 *   WEFT_KERNEL_SCRATCH     optional: the slots from `at.scratch` on that the two functions may use during a call
 *
 * Every lane of a team calls the functions. A file holds one problem. */
#if defined(WEFT_KERNEL) && !defined(WEFT_KERNEL_H)
#define WEFT_KERNEL_H

#include <weft/lanes.h>

#include "codelets/lanes/dense.h"

#include "codelets/lanes/integrator.h"

static void weft_kernel_run(const weft_job *job) { WEFT_RUN_GROUPS(weft_integrate, job); }

#ifdef __CUDACC__
extern "C" const weft_kernel WEFT_JOIN(WEFT_KERNEL, _cuda) = {DENSE_SIZE, DENSE_PARAMETER_COUNT, DENSE_SLOTS, 1,
                                                              weft_kernel_run};
#else
#ifdef __cplusplus
extern "C" const weft_kernel WEFT_JOIN(WEFT_KERNEL, _cpu); /* else a constant stays within its file */
#endif
const weft_kernel WEFT_JOIN(WEFT_KERNEL, _cpu) = {DENSE_SIZE, DENSE_PARAMETER_COUNT, DENSE_SLOTS, 0, weft_kernel_run};
#endif

#endif
