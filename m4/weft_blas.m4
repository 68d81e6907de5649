dnl BLAS. It is loaded at run time, so this only picks the file.

AC_DEFUN([WEFT_BLAS], [
AC_ARG_WITH([blas], [AS_HELP_STRING([--with-blas=DIR|FILE], [the BLAS to load at run time (default: libblas.so.3)])])
AC_SEARCH_LIBS([dlopen], [dl])
weft_blas=
AS_CASE([$with_blas], [no], [], [yes|''], [weft_blas=libblas.so.3], [
  for weft_name in libflexiblas.so libopenblas.so libblis.so libmkl_rt.so libblas.so; do
    for weft_file in "$with_blas" "$with_blas/lib64/$weft_name" "$with_blas/lib/$weft_name" "$with_blas/$weft_name"; do
      AS_IF([test -z "$weft_blas" && test -f "$weft_file"], [weft_blas=`realpath -s "$weft_file"`])
    done
  done
  AS_IF([test -z "$weft_blas"], [AC_MSG_ERROR([$with_blas has no shared BLAS that Weft knows. Give the library's file.])])
])
AC_DEFINE_UNQUOTED([WEFT_BLAS_FILE], ["$weft_blas"], [The BLAS to load, or an empty string.])
AS_IF([test -n "$weft_blas"], [weft_blas="$weft_blas, loaded at run time"],
  [weft_blas="no, which leaves out Gram matrices and transforms on CPUs"])
])
