# shellcheck shell=bash
# The tests of exchanges, collectives and graphs again, as between nodes: through MPI alone, with the progress thread.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

as_between_nodes() {
  WEFT_SHARED_MEMORY=off WEFT_PROGRESS_THREAD=on on_ranks "$RANKS" "$(program_path "$1")" >log 2>&1 || fail "$(cat log)"
  grep -q '^tally [1-9]' log
}

test_halo() { as_between_nodes tests/comm/halo; }
test_collective() { as_between_nodes tests/comm/collective; }
test_graph() { as_between_nodes tests/runtime/graph; }

run_tests
