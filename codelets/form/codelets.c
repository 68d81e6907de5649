/* The codelet of finite element operators, and the tables of the library's own kernels. */
#include "codelets/form/codelets.h"

WEFT_DEFINE_CODELET(form_cells, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(form_clear, .role = WEFT_COMPUTES);

#define DECLARE_KERNELS(name)                                                                                          \
  bool weft_##name##_cpu_baseline(const weft_cell_job *job), weft_##name##_cpu_avx2(const weft_cell_job *job),         \
      weft_##name##_cpu_avx512(const weft_cell_job *job), weft_##name##_cuda(const weft_cell_job *job, void *stream)

DECLARE_KERNELS(helmholtz);
DECLARE_KERNELS(helmholtz_single);
DECLARE_KERNELS(transport);
DECLARE_KERNELS(transport_single);

const weft_form_kernels weft_helmholtz_kernels[2] = {
    {{WEFT_CPU_ENTRIES_(helmholtz)}, WEFT_IF_CUDA_(weft_helmholtz_cuda)},
    {{WEFT_CPU_ENTRIES_(helmholtz_single)}, WEFT_IF_CUDA_(weft_helmholtz_single_cuda)}};

const weft_form_kernels weft_transport_kernels[2] = {
    {{WEFT_CPU_ENTRIES_(transport)}, WEFT_IF_CUDA_(weft_transport_cuda)},
    {{WEFT_CPU_ENTRIES_(transport_single)}, WEFT_IF_CUDA_(weft_transport_single_cuda)}};
