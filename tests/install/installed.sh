# shellcheck shell=bash disable=SC2046,SC2086 # compilers and their flags are lists of words
# An installed Weft, found through PATH and PKG_CONFIG_PATH alone.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

user=$WEFT_SOURCE/tests/install/user.c
libdir=$(pkg-config --variable=libdir weft)
includedir=$(pkg-config --variable=includedir weft)
strict="-Wall -Wextra -Werror"

# Libraries for a program: --static adds what an archive needs.
libraries() { if [[ -e $libdir/libweft.so ]]; then pkg-config --libs weft; else pkg-config --static --libs weft; fi; }

test_a_c_program_builds_and_runs() {
  $CC -std=c11 -pedantic $strict $(pkg-config --cflags weft) "$user" -o user $(libraries)
  [[ $(on_ranks 2 ./user) == 2000 ]]
}

test_a_cxx_program_builds_and_runs() {
  command -v c++ || skip "no C++ compiler"
  c++ -x c++ -std=c++11 $strict $(pkg-config --cflags weft) "$user" -o user $(libraries)
  [[ $(on_ranks 2 ./user) == 2000 ]]
}

test_the_static_library_links() {
  [[ -e $libdir/libweft.a ]] || skip "no static library"
  $CC $(pkg-config --cflags weft) "$user" -o user $(pkg-config --static --libs weft | sed 's/-lweft/-l:libweft.a/')
  [[ $(on_ranks 2 ./user) == 2000 ]]
}

# run_example NAME: builds it with the make fragment, as the fragment's own comment says.
run_example() {
  cp "$WEFT_SOURCE/apps/examples/$1"{,_kernel}.c .
  sed -n 's/^#   //p' "$(pkg-config --variable=makefile weft)" | sed "s/app/$1/g; s/problem/$1_kernel/" >Makefile
  [[ -e $libdir/libweft.so ]] || echo "WEFT_LIBS += $(libraries)" >>Makefile
  env -u MAKEFLAGS make
  "./$1" >output
}

test_an_applications_cell_kernel_builds() {
  run_example robertson
  grep -q '^4e-01 9.8517e-01 ' output
}

test_an_applications_physics_builds() {
  weft --help | grep -q '^  poisson ' || skip "built without finite elements"
  run_example elasticity
  grep -E 'iterations, error [0-9.]+e-1[1-9]$' output
}

# StarPU's headers, which task.h includes, need POSIX.
test_each_header_stands_alone() {
  for header in "$includedir"/weft/*.h; do
    printf '#include <weft/%s>\nint main(void) { return 0; }\n' "${header##*/}" >alone.c
    $CC -std=c11 -D_POSIX_C_SOURCE=200809L -pedantic $strict -fsyntax-only $(pkg-config --cflags weft) alone.c
  done
}

test_only_the_api_is_exported() {
  [[ -e $libdir/libweft.so ]] || skip "no shared library"
  nm -D --defined-only "$libdir/libweft.so" | awk '{ print $3 }' >exported
  grep -qx weft_init exported
  while read -r name; do
    if [[ $name != weft_* ]] || ! grep -qrw "$name" "$includedir/weft"; then fail "$name is exported"; fi
  done <exported
}

test_the_main_job_runs_with_no_variable_set() {
  weft --help | grep -q '^  run ' || skip "built without the main job"
  local cases
  cases=$(pkg-config --variable=prefix weft)/share/weft/cases
  sed -e "s|mechanisms/|$cases/&|" -e 's/end: .*/end: 5e-6/' "$cases/hydrogen.yaml" >short.yaml
  env -i HOME="$HOME" PATH=/usr/bin:/bin "$(command -v weft)" run short.yaml
  [[ -s short-run1/temperature.png ]]
}

run_tests
