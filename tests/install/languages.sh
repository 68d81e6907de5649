# shellcheck shell=bash disable=SC2046 # pkg-config gives lists of words
# Weft from C++ and Fortran.
# shellcheck source=tests/install/tools.sh
. "$WEFT_SOURCE/tests/install/tools.sh"

# Cantera 3.2's reactor at a tolerance of 1e-9, between the same diffusion steps in NumPy.
water=0.04853475

# Builds an example with the command in its first comment, and runs it with a trace.
check_example() {
  need YAML
  cp "$WEFT_SOURCE/apps/examples/$1" "$WEFT_SOURCE/cases/mechanisms/hydrogen.yaml" .
  (($(grep -ciE 'weft_|weft\.h|use weft' "$1") <= 30)) || fail "$1 has over 30 lines of Weft"
  eval "$(sed -n 's/^\( \*\|!\)   \(.*pkg-config.*\)/\2/p' "$1")"
  WEFT_TRACE=trace WEFT_TRACE_FXT_TASKS=0 on_ranks "$RANKS" ./finite_volume hydrogen.yaml >output
  close_to "$(sed -n 's/^mean mass fraction of water: //p' output)" $water 1e-5
  grep -q '"diffusion"' trace/perfetto.json
  fails_with 1 "absent.yaml" ./finite_volume absent.yaml
}

test_the_cxx_example() { check_example finite_volume.cc; }
test_the_fortran_example() { check_example finite_volume.f90; }

test_the_fortran_modules() {
  need YAML
  cc -O2 -c $(pkg-config --cflags weft) "$WEFT_SOURCE/apps/examples/robertson_kernel.c"
  TRAPS=1 mpif90 $(pkg-config --variable=fortran weft) "$WEFT_SOURCE/tests/install/modules.f90" robertson_kernel.o \
    $(pkg-config --libs weft) -o modules
  on_ranks "$RANKS" ./modules "$WEFT_SOURCE/cases/mechanisms/hydrogen.yaml"
  [[ -s trace/perfetto.json ]]
}

# Each constant has the same value in both languages, each structure the same size, and each field the same place.
test_fortran_agrees_with_the_headers() {
  ((RANKS == 1)) || return 0
  awk -f "$WEFT_SOURCE/tests/install/bindings.awk" $(pkg-config --variable=fortran weft)
  cc $(pkg-config --cflags weft) bindings.c -o in_c
  mpif90 $(pkg-config --variable=fortran weft) bindings.f90 $(pkg-config --libs weft) -o in_fortran
  ./in_c >expected
  ./in_fortran | diff expected -
  grep -x 'weft_cell_options%max_steps 16' expected
}

# StarPU's headers, which task.h includes, need POSIX. Kernels need GNU's vector extensions.
test_each_header_stands_alone_as_c11_and_cxx() {
  ((RANKS == 1)) || return 0
  for header in "$(pkg-config --variable=includedir weft)"/weft/*.h; do
    printf '#include <weft/%s>\nint main(void) { return 0; }\n' "${header##*/}" >"${header##*/}.c"
  done
  cc -std=c11 -D_POSIX_C_SOURCE=200809L -Wextra -fsyntax-only $(pkg-config --cflags weft) ./*.h.c
  c++ -std=gnu++17 -Wno-pedantic -Wextra -fsyntax-only $(pkg-config --cflags weft) -x c++ lanes.h.c
  rm lanes.h.c
  c++ -Wextra -fsyntax-only $(pkg-config --cflags weft) -x c++ ./*.h.c
}

run_tests
