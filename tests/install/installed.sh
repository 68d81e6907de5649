# shellcheck shell=bash disable=SC2046 # pkg-config gives lists of words
# An installed Weft, found through PATH and PKG_CONFIG_PATH alone.
# shellcheck source=tests/install/tools.sh
. "$WEFT_SOURCE/tests/install/tools.sh"

user=$WEFT_SOURCE/tests/install/user.c
libdir=$(pkg-config --variable=libdir weft)
includedir=$(pkg-config --variable=includedir weft)

test_a_c_program_builds_and_runs() {
  cc -std=c11 -Wextra $(pkg-config --cflags weft) "$user" -o user $(pkg-config --libs weft)
  [[ $(on_ranks 2 ./user) == 2000 ]]
  fails_with 1 "needs MPI_Init_thread with MPI_THREAD_MULTIPLE" ./user without-threads
}

test_a_cmake_project_builds_and_runs() {
  command -v cmake || skip "no CMake"
  cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(PkgConfig)
$(grep -o 'pkg_check_modules([^)]*)' "$WEFT_SOURCE/doc/existing-codes.md")
add_executable(user $user)
target_link_libraries(user PkgConfig::WEFT)
END
  CFLAGS=${SANITIZERS:-} cmake .
  env -u MAKEFLAGS make
  [[ $(on_ranks 2 ./user) == 2000 ]]
}

test_the_static_library_links() {
  [[ -e $libdir/libweft.a ]] || skip "no static library"
  cc $(pkg-config --cflags weft) "$user" -o user $(pkg-config --static --libs weft | sed 's/-lweft/-l:libweft.a/')
  [[ $(on_ranks 2 ./user) == 2000 ]]
}

# run_example NAME: builds it with the make fragment, as the fragment's own comment says.
run_example() {
  cp "$WEFT_SOURCE/apps/examples/$1"{,_kernel}.c .
  sed -n 's/^#   //p' "$(pkg-config --variable=makefile weft)" | sed "s/app/$1/g; s/problem/$1_kernel/" >Makefile
  env -u MAKEFLAGS make
  "./$1" >output
}

test_an_applications_cell_kernel_builds() {
  run_example robertson
  grep -q '^4e-01 9.8517e-01 ' output
}

test_an_applications_physics_builds() {
  need P4EST
  run_example elasticity
  grep -E 'iterations, error [0-9.]+e-1[1-9]$' output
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
