/* How a codelet is declared and defined, and how its entry points are named.
 *
 * A family's codelets.h says WEFT_DECLARE_CODELET(name), and its codelets.c says WEFT_DEFINE_CODELET(name, ...).
 * Its cpu.c, compiled once for each instruction set, defines WEFT_CPU(name); its cuda.cu defines WEFT_CUDA(name), which
 * launches on starpu_cuda_get_local_stream() and does not wait.
 *
 * An entry point may run as one step of a larger task, or be captured into a CUDA graph. So it learns all it needs from
 * its buffers and its arguments, never from starpu_task_get_current(), and it neither allocates nor synchronises. */
#ifndef WEFT_CODELETS_CODELET_H
#define WEFT_CODELETS_CODELET_H

#include "codelets/common/portable.h"

#include <starpu.h>
#include <weft/config.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { WEFT_ISA_BASELINE, WEFT_ISA_AVX2, WEFT_ISA_AVX512, WEFT_ISA_COUNT } weft_isa;

/* What a codelet does with its time. */
typedef enum {
  WEFT_COMPUTES = 0, /* arithmetic or copying on a part's data */
  WEFT_DELEGATES,    /* calls a kernel that an application has compiled */
  WEFT_COMMUNICATES  /* starts messages, which outlast it */
} weft_role;

typedef struct {
  struct starpu_codelet starpu; /* its CPU function is one of `cpu`, picked at start-up */
  starpu_cpu_func_t cpu[WEFT_ISA_COUNT];
  weft_role role;
} weft_codelet;

/* All codelets of the library: the linker collects them, so none can be left off the list. */
weft_codelet *const *weft_codelet_list(int *count);

#ifdef __cplusplus
}
#define WEFT_C_LINKAGE extern "C"
#else
#define WEFT_C_LINKAGE extern
#endif

/* The memory of a task's buffer `index`, on the device that runs the task. */
static inline void *weft_data(void *buffers[], int index) {
  return (void *)STARPU_VECTOR_GET_PTR(buffers[index]); // NOLINT(performance-no-int-to-ptr): StarPU's type
}

#define WEFT_CPU(name) WEFT_JOIN(weft_##name##_cpu_, WEFT_ISA)
#define WEFT_CUDA(name) weft_##name##_cuda

#define WEFT_DECLARE_CODELET(name)                                                                                     \
  WEFT_C_LINKAGE void weft_##name##_cpu_baseline(void *buffers[], void *arguments);                                    \
  WEFT_C_LINKAGE void weft_##name##_cpu_avx2(void *buffers[], void *arguments);                                        \
  WEFT_C_LINKAGE void weft_##name##_cpu_avx512(void *buffers[], void *arguments);                                      \
  WEFT_C_LINKAGE void weft_##name##_cuda(void *buffers[], void *arguments);                                            \
  WEFT_C_LINKAGE weft_codelet weft_##name##_codelet

#ifdef WEFT_HAVE_X86
#define WEFT_CPU_ENTRIES_(name) weft_##name##_cpu_baseline, weft_##name##_cpu_avx2, weft_##name##_cpu_avx512
#else
#define WEFT_CPU_ENTRIES_(name) weft_##name##_cpu_baseline
#endif

#ifdef WEFT_HAVE_CUDA
#define WEFT_IF_CUDA_(function) function
#else
#define WEFT_IF_CUDA_(function) NULL
#endif

#define WEFT_LIST_CODELET_(name_, ...)                                                                                 \
  static weft_codelet *const name_##_listed __attribute__((used, section("weft_codelets"))) = &weft_##name_##_codelet; \
  weft_codelet weft_##name_##_codelet = {.starpu.name = #name_,                                                        \
                                         .starpu.nbuffers = STARPU_VARIABLE_NBUFFERS,                                  \
                                         .starpu.cuda_flags = {STARPU_CUDA_ASYNC},                                     \
                                         __VA_ARGS__}

/* Further initialisers follow the name, at least the role: `.role = WEFT_COMPUTES, .starpu.model = &model`. */
#define WEFT_DEFINE_CODELET(name, ...)                                                                                 \
  WEFT_LIST_CODELET_(name, .starpu.cuda_funcs = {WEFT_IF_CUDA_(weft_##name##_cuda)}, .cpu = {WEFT_CPU_ENTRIES_(name)}, \
                     __VA_ARGS__)

/* A codelet that only starts messages does no arithmetic, and runs one host function on every kind of worker. */
#define WEFT_DEFINE_MESSAGE_CODELET(name, function, ...)                                                               \
  WEFT_LIST_CODELET_(name, .starpu.cuda_funcs = {WEFT_IF_CUDA_(function)}, .cpu = {function, function, function},      \
                     .role = WEFT_COMMUNICATES, __VA_ARGS__)

#endif
