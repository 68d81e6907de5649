## Each folder's local.am appends to these lists, with paths from the root of the tree.

## The library's C files and private headers.
library_sources =
## Entry points for CPUs, compiled once for each instruction set.
cpu_sources =
## Entry points for GPUs.
cuda_sources =
## Installed in include/weft.
public_headers =
## What `make check` runs, each as PATH:cpu=RANKS,...:cuda=RANKS,... (see tests/support/run).
test_runs =
## A C test, built from the .c file of its name unless it has _SOURCES.
check_PROGRAMS =
bin_PROGRAMS =
noinst_PROGRAMS =
EXTRA_DIST = quickstart build-aux/build-starpu build-aux/need README.md CHANGELOG.md doc

include lib/include/local.am
include lib/runtime/local.am
include lib/runtime/trace/local.am
include lib/comm/local.am
include lib/linalg/local.am
include lib/sparse/local.am
include lib/cell/local.am
include lib/fem/local.am
include lib/fem/multigrid/local.am
include lib/flame/local.am
include lib/io/local.am
include lib/fortran/local.am
include codelets/common/local.am
include codelets/halo/local.am
include codelets/collective/local.am
include codelets/vector/local.am
include codelets/reduce/local.am
include codelets/krylov/local.am
include codelets/sparse/local.am
include codelets/smoother/local.am
include codelets/dense/local.am
include codelets/form/local.am
include codelets/degree/local.am
include codelets/transfer/local.am
include codelets/lanes/local.am
include codelets/element/local.am
include codelets/batch/local.am
include codelets/chemistry/local.am
include codelets/flame/local.am
include codelets/transport/local.am

include apps/weft/local.am
include apps/bench/local.am
include apps/examples/cells.am
include apps/examples/elasticity.am

include tests/support/local.am
include tests/cell/local.am
include tests/comm/local.am
include tests/linalg/local.am
include tests/sparse/local.am
include tests/fem/local.am
include tests/io/local.am
include tests/runtime/local.am
include tests/flame/local.am
include tests/apps/local.am
include tests/install/local.am
include tests/manual/local.am

include build-aux/cuda.am
include cases/local.am
include packaging/local.am

ACLOCAL_AMFLAGS = -I m4

## Contraction is off so that every device and vector width gives the same bits.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/lib/include -Ilib/include $(WEFT_CPPFLAGS)
kernel_cflags = -ffp-contract=off -fno-math-errno -fopenmp-simd
AM_CFLAGS = -std=c11 -pthread $(kernel_cflags) -fvisibility=hidden $(WEFT_WARNINGS)

## The library is made of these archives, which the tests link too.
archives = libcore.la libbaseline.la
libcore_la_SOURCES = $(library_sources)
if HAVE_CUDA
libcore_la_SOURCES += $(cuda_sources)
endif

libbaseline_la_SOURCES = $(cpu_sources)
libbaseline_la_CFLAGS = $(AM_CFLAGS) -DWEFT_ISA=baseline
if HAVE_X86
archives += libavx2.la libavx512.la
libavx2_la_SOURCES = $(cpu_sources)
libavx2_la_CFLAGS = $(AM_CFLAGS) -DWEFT_ISA=avx2 -mavx2 -mfma
libavx512_la_SOURCES = $(cpu_sources)
libavx512_la_CFLAGS = $(AM_CFLAGS) -DWEFT_ISA=avx512 -mavx2 -mfma -mbmi -mbmi2 \
  -mavx512f -mavx512cd -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512
endif
noinst_LTLIBRARIES = $(archives)

lib_LTLIBRARIES = libweft.la
libweft_la_SOURCES =
libweft_la_LIBADD = $(archives) $(WEFT_LIBS) -lm
libweft_la_LDFLAGS = -version-info 0:0:0 -no-undefined -export-symbols-regex '^weft_'

## What a program in apps/ links.
app_libraries = libweft.la $(WEFT_LIBS) -lm

include_HEADERS = lib/include/weft.h
pkginclude_HEADERS = $(public_headers)
nodist_pkginclude_HEADERS = lib/include/weft/config.h
GNUMAKEFLAGS = --no-print-directory

## For build-aux/lint, which runs in the root of the source tree.
.PHONY: print-lint-flags
print-lint-flags:
	@echo -D_GNU_SOURCE -I. -Ilib/include -I$(abs_builddir)/lib/include $(WEFT_CPPFLAGS) $(AM_CFLAGS)
