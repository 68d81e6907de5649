# shellcheck shell=bash
# The harness of the shell tests. A test sources this file, defines functions named test_*, and calls run_tests.
# Each function runs in an empty folder, with `weft` on PATH, and stops at the first command that fails.
set -uo pipefail

fail() {
  echo "failed: $*" >&2
  exit 1
}

skip() {
  echo "skipped: $*"
  exit 77
}

# Skips the test unless the reference data has these files.
need_reference() {
  local name
  for name; do [[ -e $WEFT_SHARED/$name ]] || skip "no reference data"; done
}

# on_ranks N COMMAND...
on_ranks() {
  local launcher
  read -ra launcher <<<"$MPIEXEC"
  command "${launcher[@]}" -n "$@"
}

# The path of a C test, which is in the build tree or on PATH.
program_path() {
  if [[ -x $WEFT_BUILD/$1 ]]; then echo "$WEFT_BUILD/$1"; else command -v "${1##*/}"; fi
}

# fails_with STATUS WORDS COMMAND...: the command exits with STATUS and has WORDS on its standard error.
fails_with() {
  local status=0
  "${@:3}" >stdout 2>stderr || status=$?
  ((status == $1)) || fail "'${*:3}' exited with $status, not $1: $(cat stderr)"
  grep -qF -- "$2" stderr || fail "'${*:3}' said '$(cat stderr)', without '$2'"
}

# close_to VALUE EXPECTED RELATIVE-TOLERANCE
close_to() {
  [[ $1 =~ ^-?[0-9] ]] || fail "'$1' is not a number"
  LC_ALL=C awk -v a="$1" -v b="$2" -v t="$3" 'BEGIN { exit !((a - b) ^ 2 <= (t * b) ^ 2) }' ||
    fail "$1 is not within $3 of $2"
}

run_tests() {
  local name passed=0 skipped=0
  if [[ $WEFT_DEVICE == cuda ]] && ! weft info; then
    echo "tally 0 1"
    return
  fi
  for name in $(compgen -A function test_); do
    echo "$name"
    (
      set -eE
      trap 'echo "failed: line $LINENO: $BASH_COMMAND" >&2' ERR
      mkdir "$name"
      cd "$name"
      "$name"
    )
    case $? in
      0) passed=$((passed + 1)) ;;
      77) skipped=$((skipped + 1)) ;;
      *) exit 1 ;;
    esac
  done
  echo "tally $passed $skipped"
}
