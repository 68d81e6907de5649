# shellcheck shell=bash
# The example of an all-to-all, which checks every element of its result.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

test_transpose() {
  [[ $(on_ranks "$RANKS" "$(program_path apps/examples/transpose)" 70) == "transposed $((70 * RANKS)) x $((70 * RANKS)) elements" ]]
}

run_tests
