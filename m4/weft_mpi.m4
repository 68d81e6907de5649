dnl MPI. Its flags come from its compiler wrapper, so that CC, nvcc and clang-tidy can all use them.

dnl WEFT_BESIDE_MPICC(VARIABLE, PROGRAM) sets an empty VARIABLE to the PROGRAM of the same MPI as $MPICC, if there is one.
AC_DEFUN([WEFT_BESIDE_MPICC], [
weft_program=`echo "$MPICC" | sed -n 's/\(.*\)mpicc/\1$2/p'`
AS_IF([test -z "$$1" && command -v "$weft_program" >/dev/null], [$1=$weft_program])
])

AC_DEFUN([WEFT_MPI], [
AC_ARG_VAR([MPICC], [MPI's C compiler wrapper])
AC_ARG_VAR([MPIEXEC], [the command, with any options, that starts the tests' ranks; it must take -n (mpiexec, srun)])
AC_CHECK_PROGS([MPICC], [mpicc])
AC_ARG_VAR([MPIFC], [MPI's Fortran compiler wrapper, for the tests])
dnl Debian's mpicc.mpich goes with mpiexec.mpich, and DIR/mpicc with DIR/mpiexec.
WEFT_BESIDE_MPICC([MPIEXEC], [mpiexec])
WEFT_BESIDE_MPICC([MPIFC], [mpif90])
AC_CHECK_PROGS([MPIEXEC], [mpiexec mpirun srun])

AC_MSG_CHECKING([for MPI])
MPI_CFLAGS= MPI_LIBS=
for weft_flag in `test -z "$MPICC" || $MPICC -show 2>/dev/null`; do
  AS_CASE([$weft_flag],
    [-D_FORTIFY_SOURCE*], [],
    [-I*|-D*], [MPI_CFLAGS="$MPI_CFLAGS $weft_flag"],
    [-L*|-l*], [MPI_LIBS="$MPI_LIBS $weft_flag"])
done
WEFT_TRY_LINK([$MPI_CFLAGS], [$MPI_LIBS], [AC_LANG_PROGRAM([[#include <mpi.h>]], [[return MPI_Init(0, 0);]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([MPI was not found. Install it (Debian: libopenmpi-dev), or set MPICC to its compiler wrapper.])])
WEFT_USE([$MPI_CFLAGS], [$MPI_LIBS])
dnl Else a C++ program that includes mpi.h would need the library of the C++ bindings that MPI has dropped.
AC_SUBST([MPI_CFLAGS], ["$MPI_CFLAGS -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX"])
AC_SUBST([MPI_LIBS])
])

dnl WEFT_CHECK_SAME_MPI(CFLAGS, LIBS, FUNCTION, IF-NOT) asks the loader whether a library brings in a second MPI. Such a
dnl program links, and then crashes. IF-NOT may use $weft_mpis.
AC_DEFUN([WEFT_CHECK_SAME_MPI], [
WEFT_TRY_LINK([$1], [$2], [AC_LANG_PROGRAM([[#include <mpi.h>
char $3(void);]], [[return MPI_Init(0, 0) + $3();]])],
  [weft_mpis=`ldd ./conftest$EXEEXT 2>/dev/null | awk '$[]1 ~ /^libmpi(ch)?\.so/ { printf "%s%s", n++ ? " and " : "", $[]1 }'`],
  [weft_mpis=])
AS_CASE([$weft_mpis], [*" and "*], [$4])
])
