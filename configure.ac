AC_PREREQ([2.69])
AC_INIT([Weft], [0.1.0], [], [weft])
AC_CONFIG_SRCDIR([lib/include/weft.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects nostdinc no-define tar-ustar -Wall -Wno-portability -Wno-extra-portability])
AM_SILENT_RULES([yes])

dnl Line numbers only: describing the variables of unrolled kernels doubles the time of the build.
: "${CFLAGS=-O2 -g1}"
AC_PROG_CC
AC_CANONICAL_HOST
LT_INIT([disable-static pic-only])
AM_CONDITIONAL([STATIC_ONLY], [test "$enable_shared" = no])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [WEFT_MISSING([pkg-config], [pkg-config])])

AC_DEFINE_UNQUOTED([WEFT_VERSION], ["$PACKAGE_VERSION"], [Weft's version.])
WEFT_COMPILER
WEFT_MPI
WEFT_STARPU
WEFT_CUDA
WEFT_BLAS

WEFT_OPTIONAL([yaml], [yaml-0.1], [yaml.h], [-lyaml], [yaml_parser_initialize], [libyaml-dev], [mechanisms and cases])
WEFT_OPTIONAL([csv], [libcsv], [csv.h], [-lcsv], [csv_init], [libcsv-dev], [CSV tables])
WEFT_OPTIONAL([jansson], [jansson], [jansson.h], [-ljansson], [json_object], [libjansson-dev], [the weft program])
WEFT_OPTIONAL([png], [libpng], [png.h], [-lpng], [png_create_write_struct], [libpng-dev], [pictures])
WEFT_OPTIONAL([p4est], [p4est], [p4est.h], [-lp4est -lsc], [p4est_new], [libp4est-dev], [meshes])
WEFT_OPTIONAL([hdf5], [hdf5], [hdf5.h], [-lhdf5], [H5Pset_file_locking], [libhdf5-openmpi-dev], [checkpoints])
WEFT_OPTIONAL([klu], [KLU], [suitesparse/klu.h], [-lklu], [klu_factor], [libsuitesparse-dev], [LU factors])
AM_CONDITIONAL([HAVE_FLAME], [test -z "$HAVE_YAML_TRUE$HAVE_P4EST_TRUE"])
AM_CONDITIONAL([HAVE_RUN], [test -z "$HAVE_FLAME_TRUE$HAVE_JANSSON_TRUE$HAVE_PNG_TRUE$HAVE_HDF5_TRUE"])

PKG_CHECK_MODULES([CHECK], [check >= 0.12], [weft_check=yes], [weft_check="no: install Check (Debian: check)"])
dnl See tests/support/local.am. Automake allows no linker flags in LDADD unless they come from here.
AC_SUBST([TEST_LINK_FLAGS],
  ['-Wl,--whole-archive,$(whole_archives),--no-whole-archive,--wrap=_ck_assert_failed,--wrap=_mark_point'])
AM_CONDITIONAL([HAVE_CHECK], [test "$weft_check" = yes])

dnl Autoheader writes the first header's template. Only the second, with its prefixed names, is ever included.
AC_CONFIG_HEADERS([build-aux/autoconf.h lib/include/weft/config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

cat <<END

Weft $PACKAGE_VERSION
  prefix     $prefix
  compiler   $CC $CFLAGS
  vectors    $weft_instruction_sets
  MPI        $MPICC, $MPIEXEC
  StarPU     $weft_starpu
  CUDA       $weft_cuda
  BLAS       $weft_blas$weft_optional_summary
  tests      $weft_check

END
