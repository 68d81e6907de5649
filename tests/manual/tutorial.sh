# shellcheck shell=bash
# Follows the tutorial: saves its programs, types its commands, and compares what they print with what it shows.
# shellcheck source=tests/install/tools.sh
. "$WEFT_SOURCE/tests/install/tools.sh"

# A block of C starts a file if its first line names one, and else goes on with the last.
test_the_tutorial() {
  awk '/^```/ { kind = substr($0, 4); next }
       kind == "c" && /^\/\* [a-z]+\.c \*\/$/ { program = $2 }
       kind != "" { print >(kind == "c" ? program : kind) }' "$WEFT_SOURCE/doc/tutorial.md"
  # shellcheck disable=SC1091
  . ./sh >output
  diff text output
  grep -q '"interior"' trace/perfetto.json
  [[ $(WEFT_PARTS=3 ./poisson) == "$(tail -n 1 text)" ]]
}

run_tests
