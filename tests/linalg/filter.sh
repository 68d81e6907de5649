# shellcheck shell=bash
# The example of Chebyshev filtering, which checks its Gram matrix against the closed form.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

test_filter() {
  if ! on_ranks "$RANKS" "$(program_path apps/examples/filter)" 8 >output 2>&1; then
    ! grep 'products with small matrices need' output || skip "no BLAS"
    fail "$(cat output)"
  fi
  grep 'filtered 200 vectors of 512 sites' output
}

run_tests
