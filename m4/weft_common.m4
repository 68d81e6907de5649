dnl Helpers for finding dependencies.

dnl WEFT_MISSING(WHAT, DEBIAN-PACKAGES)
AC_DEFUN([WEFT_MISSING], [AC_MSG_ERROR([$1 was not found. Install it (Debian: $2).])])

dnl WEFT_USE(CFLAGS, LIBS) adds a dependency. Its headers count as the system's, so that they raise no warning, and its
dnl folders go on the run-time path, so that installed programs need no variable set.
AC_DEFUN([WEFT_USE], [
for weft_flag in $1; do
  AS_CASE([$weft_flag],
    [-I/usr/include], [],
    [-I*], [WEFT_CPPFLAGS="$WEFT_CPPFLAGS -isystem ${weft_flag@%:@-I}"],
    [-D*], [WEFT_CPPFLAGS="$WEFT_CPPFLAGS $weft_flag"])
done
for weft_flag in $2; do
  AS_CASE([$weft_flag],
    [-L/usr/lib|-L/usr/lib64|-L/usr/lib/*-linux-gnu*|-L*/stubs], [],
    [-L*], [WEFT_LIBS="$WEFT_LIBS -Wl,-rpath,${weft_flag@%:@-L}"])
  WEFT_LIBS="$WEFT_LIBS $weft_flag"
done
AC_SUBST([WEFT_CPPFLAGS])
AC_SUBST([WEFT_LIBS])
])

dnl WEFT_TRY_LINK(CFLAGS, LIBS, PROGRAM, IF-IT-LINKS, IF-NOT) links beside the dependencies found so far.
AC_DEFUN([WEFT_TRY_LINK], [
weft_saved_cppflags=$CPPFLAGS weft_saved_libs=$LIBS
CPPFLAGS="$CPPFLAGS $WEFT_CPPFLAGS $1" LIBS="$2 $WEFT_LIBS $LIBS -lm"
AC_LINK_IFELSE([$3], [$4], [$5])
CPPFLAGS=$weft_saved_cppflags LIBS=$weft_saved_libs
])

dnl WEFT_OPTIONAL(NAME, PKG-CONFIG-MODULE, HEADER, LIBS, FUNCTION, DEBIAN-PACKAGE, PURPOSE) gives --with-NAME[=DIR],
dnl --without-NAME, the conditional HAVE_NAME and the macro WEFT_HAVE_NAME, which lib/include/weft/config.h.in must list.
AC_DEFUN([WEFT_OPTIONAL], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1@<:@=DIR@:>@], [use $1, for $7 (default: if found)])], [], [with_$1=check])
weft_found=no weft_cause="$1 was not found. Install it (Debian: $6)" weft_cflags= weft_libs="$4"
AC_MSG_CHECKING([for $1])
AS_CASE([$with_$1],
  [no], [],
  [yes|check], [PKG_CHECK_EXISTS([$2], [weft_cflags=`$PKG_CONFIG --cflags $2` weft_libs=`$PKG_CONFIG --libs $2`])],
  [weft_cflags=-I$with_$1/include
   AS_IF([test -d "$with_$1/lib64"], [weft_libs="-L$with_$1/lib64 $4"], [weft_libs="-L$with_$1/lib $4"])])
AS_IF([test "$with_$1" != no], [
  WEFT_TRY_LINK([$weft_cflags], [$weft_libs],
    [AC_LANG_PROGRAM([[#include <$3>]], [[void (*volatile used)(void) = (void (*)(void))$5; return !used;]])],
    [weft_found=yes])
  WEFT_CHECK_SAME_MPI([$weft_cflags], [$weft_libs], [$5],
    [weft_found=no weft_cause="$1 was built with another MPI than $MPICC's ($weft_mpis)"])])
AC_MSG_RESULT([$weft_found])
AM_CONDITIONAL([HAVE_]m4_toupper([$1]), [test $weft_found = yes])
AS_IF([test $weft_found = yes], [
  WEFT_USE([$weft_cflags], [$weft_libs])
  AC_DEFINE([WEFT_HAVE_]m4_toupper([$1]), [1], [Built with $1.])
], [
  AS_CASE([$with_$1], [no|check], [], [AC_MSG_ERROR([$weft_cause.])])
  AS_IF([test "$with_$1" = no], [weft_found="no, which leaves out $7"], [weft_found="no, which leaves out $7: $weft_cause"])
])
weft_optional_summary="$weft_optional_summary
  m4_format([%-10s], [$1]) $weft_found"
])
