# shellcheck shell=bash
# The example of Chebyshev filtering, which checks its Gram matrix against the closed form.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

test_filter() {
  on_ranks "$RANKS" "$(program_path apps/examples/filter)" 8 | grep 'filtered 200 vectors of 512 sites'
}

run_tests
