# shellcheck shell=bash
# --trace and `weft trace`. Its figures are checked on a trace that is written here, byte by byte, in version 1.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

need_programs() {
  local name
  for name; do command -v "$name" >/dev/null || skip "no $name"; done
}

# integers BYTES VALUE...
integers() {
  local value byte escaped
  for value in "${@:2}"; do
    for ((byte = 0; byte < $1; byte++)); do
      printf -v escaped '\\x%02x' $((value >> 8 * byte & 255))
      printf %b "$escaped"
    done
  done
}

# text KIND INDEX DETAIL TEXT
text() {
  integers 4 "$1" "$2" "$3" 16
  printf %s "$4"
  head -c $((16 - ${#4})) /dev/zero
}

# record LANE KIND MICROSECONDS AMOUNT NAME [PEER], on a clock that read $clock at the start.
record() {
  integers 4 2 "$1" 0 32
  integers 8 $((clock + 1000 * $3)) "$4"
  integers 4 "${6:-0}" 7
  integers 2 "$5" 0 "$2" 0
}

# Without its end, as a run that was killed leaves it.
header() {
  printf WEFTRACE
  integers 4 "${VERSION:-1}" "$1" 2 3
  integers 8 42 "$clock" 0 0 0 0
  text 0 0 0 application
  text 0 1 1 messages
  text 0 2 2 'CPU 0'
  text 1 1 0 alpha
  text 1 2 0 '<b> & "c"'
  text 1 3 0 halo
}

# Rank 0 computes from 0 to 4 and 6 to 10 ms, and rank 1 from 1 to 5. The second message seems to arrive before it left.
write_trace() {
  [[ $(printf '\1\0' | od -An -td2) -eq 1 ]] || skip "not a little-endian machine"
  local clock=1000000000
  mkdir -p "$1"
  {
    header 0
    record 2 1 0 4000000 1 && record 2 1 6000 4000000 2
    record 1 5 2000 800 3 1 && record 1 6 3000 800 3 1 && record 1 5 9500 80 3 1 && record 1 6 9600 80 3 1
  } >"$1/rank-0.events"
  clock=777000000000
  {
    header 1
    record 2 1 1000 4000000 1
    record 1 7 1000 800 3 && record 1 8 9000 800 3 && record 1 7 9100 80 3 && record 1 8 9400 80 3
  } >"$1/rank-1.events"
}

test_the_figures_of_a_known_trace() {
  need_programs jq
  write_trace known
  weft trace known --json >summary
  jq -e '.tasks == 3 and .messages == 2 and .complete == false and .ranks[0].bytes == 880' summary
  jq -e '[.codelets[] | [.name, .tasks, .seconds]] == [["alpha", 2, 0.008], ["<b> & \"c\"", 1, 0.004]]' summary
  jq -e '[.workers[] | [.rank, .idle_seconds, (.codelets | length)]] == [[0, 0.002, 2], [1, 0.006, 1]]' summary
  close_to "$(jq .idle summary)" 0.4 1e-9
  close_to "$(jq .imbalance summary)" "$(jq -n '8 / 6 - 1')" 1e-9
  close_to "$(jq .hidden summary)" "$(jq -n '(1.1 + 4) / (1.1 + 8.4)')" 1e-9
  jq -e '[.traceEvents[] | select(.ph == "s" or .ph == "f") | .ts] == [2000, 9000, 9500, 9500]' known/perfetto.json
  weft trace known >table
  grep -q '66.7% .* alpha$' table
  grep -q '^hidden  *53.7%' table
}

test_a_part_of_a_trace() {
  need_programs jq
  write_trace known
  weft trace known --from 0.003 --to 0.007 --json >summary
  jq -e '[.codelets[].seconds] == [0.003, 0.001] and .messages == 0' summary
  jq -e '[.traceEvents[] | select(.cat) | .ts] == [3000, 3000, 6000]' known/from-0.003-to-0.007/perfetto.json
  fails_with 2 "which lasts 0.01 s" weft trace known --from 1
  weft trace known --output elsewhere >table
  fails_with 2 "already has a timeline.svg" weft trace known --output elsewhere
}

test_the_picture_stands_alone() {
  need_programs xmllint
  write_trace known
  weft trace known >table
  [[ $(xmllint --xpath 'string((//*[local-name() = "text"])[last()])' known/timeline.svg) == '33.3% <b> & "c"' ]]
  [[ $(xmllint --xpath 'count(//*[@marker-end])' known/timeline.svg) == 2 ]]
  [[ $(xmllint --xpath 'count(//@*[local-name() = "href"])' known/timeline.svg) == 0 ]]
}

test_wrong_traces_are_refused() {
  fails_with 2 "cannot read the trace nowhere/rank-0.events" weft trace nowhere
  VERSION=2 write_trace newer
  fails_with 2 "version 2 of the trace format" weft trace newer
  write_trace known
  clock=0 record 2 1 0 0 99 >>known/rank-1.events
  fails_with 2 "rank-1.events is damaged at byte" weft trace known
  cp known/rank-0.events known/rank-1.events
  fails_with 2 "is the trace of rank 0" weft trace known
  head -c 100 /dev/zero >known/rank-0.events
  fails_with 2 "is not a Weft trace" weft trace known
}

test_the_option_records_once() {
  weft info --trace first >placement
  WEFT_TRACE=first weft trace first >table
  grep -q '^0 tasks and 0 messages on 1 rank' table
  fails_with 2 "first is not empty" weft info --trace first
  truncate -s -8 first/rank-0.events
  fails_with 2 "were written" weft trace first
}

# On a host that StarPU has not seen, one rank starts it before the others.
test_fxt_on_a_first_start() {
  [[ $(weft info --json) == *'"fxt": true'* ]] || skip "StarPU has no FxT"
  need_programs dot
  STARPU_PERF_MODEL_DIR=$PWD/models WEFT_TRACE_FXT_TASKS=60 on_ranks 2 weft bench vector --quick --trace run >figures
  dot -Tplain run/fxt/dag.dot >graph
  grep -q '^node task_1_.* vector_' graph
  grep -q '^edge task_0_' graph
  grep -q '^Name: vector_' run/fxt/tasks.rec
  grep -q '^Handle: ' run/fxt/data.rec
}

test_a_trace_keeps_the_bits_of_the_main_job() {
  need_programs jq
  [[ $(weft --help) == *$'\n  run '* ]] || skip "built without weft run"
  on_ranks 2 weft run "$WEFT_SOURCE/tests/flame/kernel.yaml" --output plain >results
  on_ranks 2 weft run "$WEFT_SOURCE/tests/flame/kernel.yaml" --output traced --trace run >results
  cmp plain/history.csv traced/history.csv
  weft trace run --json | jq -e '([.phases[].name] | sort) == ["adaptation", "chemistry", "control", "limiter", "potential", "properties", "transport"] and .messages > 0'
}

run_tests
