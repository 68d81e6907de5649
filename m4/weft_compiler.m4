dnl The C compiler's warnings and instruction sets.

dnl WEFT_ADD_FLAGS(VARIABLE, FLAGS) appends those of FLAGS that the compiler takes.
AC_DEFUN([WEFT_ADD_FLAGS], [
weft_saved_cflags=$CFLAGS
for weft_flag in $2; do
  CFLAGS="$weft_saved_cflags -Werror $weft_flag"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int main(void) { return 0; }]])], [$1="$$1 $weft_flag"])
done
CFLAGS=$weft_saved_cflags
])

AC_DEFUN([WEFT_COMPILER], [
AC_ARG_VAR([CXX], [the C++ compiler, for the tests])
AC_CHECK_PROGS([CXX], [c++ g++ clang++])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WEFT_WARNINGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wpointer-arith -Wvla"
WEFT_WARNINGS="$WEFT_WARNINGS -Wno-missing-field-initializers"
dnl Messages are cut to their buffers on purpose, and no vector is passed between objects of different instruction sets.
WEFT_ADD_FLAGS([WEFT_WARNINGS], [-Wno-format-truncation -Wno-psabi])
AS_IF([test "$enable_werror" = yes], [WEFT_WARNINGS="$WEFT_WARNINGS -Werror"])
AC_SUBST([WEFT_WARNINGS])

AC_ARG_ENABLE([dispatch],
  [AS_HELP_STRING([--disable-dispatch], [compile the kernels once, for the instruction set that CFLAGS gives])])
test "$host_cpu" = x86_64 || enable_dispatch=no
weft_instruction_sets=baseline
AS_IF([test "$enable_dispatch" != no], [
  weft_instruction_sets="baseline, AVX2 and AVX-512, picked at run time"
  AC_DEFINE([WEFT_HAVE_X86], [1], [The kernels are also built for AVX2 and AVX-512.])
])
AM_CONDITIONAL([HAVE_X86], [test "$enable_dispatch" != no])
])
