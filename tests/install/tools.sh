# shellcheck shell=bash disable=SC2086 # compilers and their flags are lists of words
# The commands that the manual uses, made to stand for the configured ones, with warnings as errors.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

export PKG_CONFIG_PATH=${WEFT_INSTALLED:-$WEFT_BUILD/packaging}
strict="-Wall -Werror ${SANITIZERS:-}"

cc() { command ${CC:-cc} -pedantic $strict "$@"; }

c++() {
  local compiler=${CXX-c++}
  command ${compiler:-false} --version >/dev/null 2>&1 || skip "no C++ compiler"
  command $compiler -std=c++11 -pedantic $strict "$@"
}

# mpif90 ARGUMENT..., with TRAPS=1 for floating-point traps, which many Fortran codes have on.
mpif90() {
  local compiler=${MPIFC-mpif90} flags=-O2 version
  version=$(command ${compiler:-false} --version) || skip "no Fortran compiler"
  [[ $version != *'GNU Fortran'* ]] || flags+=" $strict -fcheck=all ${TRAPS:+-ffpe-trap=invalid,zero,overflow}"
  command $compiler $flags "$@"
}

# mpirun -n RANKS COMMAND...
mpirun() { on_ranks "${@:2}"; }

# need NAME skips the test unless Weft was built with that dependency, as in `need YAML`.
need() {
  # shellcheck disable=SC2046
  printf '#include <weft/config.h>\nWEFT_HAVE_%s\n' "$1" | cc -E -P $(pkg-config --cflags weft) - | grep -qx 1 ||
    skip "built without $1"
}
