dnl StarPU and hwloc.

dnl WEFT_STARPU_HAS(MACRO, VARIABLE) sets VARIABLE to yes or no.
AC_DEFUN([WEFT_STARPU_HAS], [
WEFT_TRY_LINK([], [], [AC_LANG_PROGRAM([[#include <starpu_config.h>]], [[return $1;]])], [$2=yes], [$2=no])
])

AC_DEFUN([WEFT_STARPU], [
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.0], [], [WEFT_MISSING([hwloc 2], [libhwloc-dev])])
PKG_CHECK_MODULES([STARPU], [starpumpi-1.4], [], [AC_MSG_ERROR([StarPU 1.4 with MPI was not found.
Build it with `$srcdir/build-aux/build-starpu DIR', then add DIR/lib/pkgconfig to PKG_CONFIG_PATH.])])
WEFT_USE([$STARPU_CFLAGS $HWLOC_CFLAGS], [$STARPU_LIBS $HWLOC_LIBS])
WEFT_CHECK_SAME_MPI([], [], [starpu_mpi_shutdown], [AC_MSG_ERROR([StarPU was built with another MPI than $MPICC's ($weft_mpis).
Set MPICC to StarPU's, or build a StarPU with `MPICC=$MPICC $srcdir/build-aux/build-starpu DIR'.])])
AC_SUBST([STARPU_LIBDIR], [`$PKG_CONFIG --variable=libdir starpumpi-1.4`])
WEFT_STARPU_HAS([STARPU_USE_CUDA], [weft_starpu_cuda])
WEFT_STARPU_HAS([STARPU_USE_FXT], [weft_starpu_fxt])
AC_DEFINE_UNQUOTED([WEFT_STARPU_FXT_TOOL], ["`$PKG_CONFIG --variable=exec_prefix starpumpi-1.4`/bin/starpu_fxt_tool"],
  [The converter of FxT traces that goes with this StarPU.])
weft_starpu="`$PKG_CONFIG --modversion starpumpi-1.4` in `$PKG_CONFIG --variable=prefix starpumpi-1.4`"
weft_starpu="$weft_starpu (CUDA: $weft_starpu_cuda, FxT: $weft_starpu_fxt)"
])
