dnl CUDA.

dnl By default the kernels are compiled once, to PTX that runs on any GPU from the A100 on, with machine code for the H100.
dnl The sparse products use instructions that only the H100's own PTX has, and so are compiled for both.
AC_DEFUN([WEFT_CUDA_ARCHITECTURES], [
AC_ARG_WITH([cuda-arch], [AS_HELP_STRING([--with-cuda-arch=LIST],
  [compute capabilities to compile for, as in 80,90 (default: code for 90, and PTX for 80 and later)])])
AS_IF([test -z "$with_cuda_arch"], [
  CUDA_ARCH_FLAGS="-gencode=arch=compute_80,code=sm_90 -gencode=arch=compute_80,code=compute_80"
  CUDA_SPARSE_ARCH_FLAGS="-gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_80,code=compute_80"
  with_cuda_arch="90, with PTX for 80 and later"
], [
  for weft_arch in `echo "$with_cuda_arch" | sed 's/sm_//g; s/,/ /g'`; do
    CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$weft_arch,code=sm_$weft_arch"
  done
  CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$weft_arch,code=compute_$weft_arch"
  CUDA_SPARSE_ARCH_FLAGS=$CUDA_ARCH_FLAGS
])
AC_SUBST([CUDA_ARCH_FLAGS])
AC_SUBST([CUDA_SPARSE_ARCH_FLAGS])
])

AC_DEFUN([WEFT_CUDA], [
AC_ARG_VAR([NVCC], [the CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [more flags for the CUDA compiler])
AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@], [use CUDA (default: if found)])], [], [with_cuda=check])
AS_CASE([$with_cuda],
  [no], [],
  [yes|check], [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:/usr/local/cuda/bin])],
  [AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])
WEFT_CUDA_ARCHITECTURES

weft_have_cuda=no
AS_IF([test "$with_cuda" = no], [weft_cuda=no],
  [test -z "$NVCC"], [weft_cuda="no: nvcc was not found (install NVIDIA's CUDA toolkit)"],
  [test $weft_starpu_cuda = no], [weft_cuda="no: this StarPU was built without CUDA (build-aux/build-starpu builds one with it)"],
  [weft_have_cuda=yes])
AS_CASE([$weft_have_cuda,$with_cuda], [yes,*|no,no|no,check], [], [AC_MSG_ERROR([cannot use CUDA:${weft_cuda@%:@no:}])])

AS_IF([test $weft_have_cuda = yes], [
  AC_MSG_CHECKING([whether nvcc compiles for $with_cuda_arch])
  echo '__global__ void kernel(void) {}' >conftest.cu
  AS_IF([$NVCC $CUDA_ARCH_FLAGS $NVCCFLAGS -c conftest.cu -o conftest.o >&AS_MESSAGE_LOG_FD 2>&1], [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([$NVCC failed: see config.log. Try --with-cuda-arch, NVCCFLAGS="-ccbin OTHER-G++" or --without-cuda.])])
  rm -f conftest.cu conftest.o
  weft_root=`realpath "$NVCC" | sed 's,/bin/nvcc$,,'`
  WEFT_USE([-I$weft_root/include], [-L$weft_root/lib64 -lcudart])
  CUDA_LIBS="-L$weft_root/lib64 -Wl,-rpath,$weft_root/lib64 -lcudart"
  AC_DEFINE([WEFT_HAVE_CUDA], [1], [Built with CUDA.])
  weft_cuda="$NVCC, for compute capability $with_cuda_arch"
  AS_IF([test "$enable_werror" = yes], [CUDA_WARNINGS="-Werror all-warnings"])
], [NVCC=])
AC_SUBST([CUDA_LIBS])
AC_SUBST([CUDA_WARNINGS])
AM_CONDITIONAL([HAVE_CUDA], [test $weft_have_cuda = yes])
])
