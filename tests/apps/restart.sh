# shellcheck shell=bash
# Runs that are stopped, killed or out of disk, and then restarted.
# shellcheck source=tests/apps/cases.sh
. "$WEFT_SOURCE/tests/apps/cases.sh"

# With a row at nearly every step, and checkpoints and fields every few, most moments are those of some write.
busy='s/history-interval: .*/history-interval: 1e-7/; s/field-interval: .*/field-interval: 1e-6\n  checkpoint-interval: 0.01/'

cpu_only() { [[ $WEFT_DEVICE == cpu ]] || skip "its many starts are slow on a GPU"; }

# await_rows FOLDER COUNT PROCESS returns once the history has that many lines, or the process has ended.
await_rows() {
  local lines=()
  while ((${#lines[@]} < $2)) && kill -0 "$3" 2>/dev/null; do
    sleep 0.005
    [[ ! -e $1/history.csv ]] || mapfile lines <"$1/history.csv"
  done
}

# kill_and_restart FOLDER ROW MILLISECONDS kills a run so long after that row of its history; row 0 is the start of the
# program. If the run ends first, an earlier row is tried.
kill_and_restart() {
  local row
  for ((row = $2; ; row /= 2)); do
    rm -rf "$1"
    weft run case.yaml --threads 1 --parts 2 --output "$1" &
    await_rows "$1" "$row" $!
    sleep "$(printf '0.%03d' "$3")"
    kill -KILL $! || true
    wait $! || break
  done
  weft run case.yaml --threads 1 --parts 2 --output "$1" --restart
  diff -r whole "$1"
}

# Four at a time, since much of a short run is spent waiting for MPI to start.
test_twenty_killed_runs_end_with_the_bits_of_an_unbroken_one() {
  cpu_only
  changed "$busy"
  weft run case.yaml --threads 1 --parts 2 --output whole
  export TMPDIR=$PWD # for what a killed MPI leaves
  local rows seed=8 batch run processes
  rows=$(wc -l <whole/history.csv)
  for batch in {1..5}; do
    processes=()
    for run in {1..4}; do
      seed=$(((seed * 1103515245 + 12345) % 2147483648))
      kill_and_restart "$batch-$run" $((batch * run == 1 ? 0 : seed / 65536 % rows)) $((seed / 256 % 40)) &
      processes+=($!)
    done
    for run in "${processes[@]}"; do wait "$run"; done
  done
}

test_a_signal_writes_a_checkpoint_and_stops() {
  changed 's/history-interval: .*/history-interval: 1e-7\n  checkpoint-interval: never/'
  weft run case.yaml --output whole
  for signal in TERM USR1; do
    weft run case.yaml --output $signal --json >result &
    await_rows $signal 3 $!
    kill -$signal $!
    wait $!
    grep -q '"finished": false' result
    weft run case.yaml --output $signal --restart 2>progress
    grep -q "from t = [1-9]" progress
    diff -r -x checkpoint.h5 whole $signal
  done
}

test_one_rank_stops_all_and_any_ranks_go_on() {
  cpu_only
  changed 's/history-interval: .*/history-interval: 1e-7/'
  on_ranks 2 weft run case.yaml --output whole
  # shellcheck disable=SC2016
  on_ranks 2 bash -c 'echo $$ >rank; exec "$@"' - weft run case.yaml --output 2 --json >result &
  await_rows 2 6 $!
  kill -TERM "$(<rank)"
  wait $!
  grep -q '"finished": false' result
  cp -r 2 1
  cp -r 2 3
  on_ranks 2 weft run case.yaml --output 2 --restart
  diff -r whole 2
  weft run case.yaml --output 1 --restart --device cpu
  agree 1 whole
  on_ranks 3 weft run case.yaml --output 3 --restart
  agree 3 whole
}

test_a_finished_run_can_be_extended() {
  changed 's/end: .*/end: 5e-6/'
  fails_with 2 "there is no case-run1" weft run case.yaml --restart
  weft run case.yaml --device cpu
  cp -r case-run1 first
  weft run case.yaml --device cpu --restart
  diff -r first case-run1
  changed ''
  weft run case.yaml --restart
  weft run case.yaml --output whole --restart
  if [[ $WEFT_DEVICE == cpu ]]; then diff -r whole case-run1; else agree whole case-run1; fi
}

test_goes_on_from_a_file_of_the_first_format() {
  sed "s|\.\./\.\.|$WEFT_SOURCE|; s/end: 4/end: 12/" "$WEFT_SOURCE/tests/apps/version-1.yaml" >case.yaml
  mkdir old
  cp "$WEFT_SOURCE/tests/apps/version-1.h5" old/checkpoint.h5
  weft run case.yaml --output old --restart 2>progress
  grep -q "from t = 4e-06 " progress
  weft run case.yaml --output new
  close_to "$(final old mass_H2O)" "$(final new mass_H2O)" 0.03
  close_to "$(final old max_temperature)" "$(final new max_temperature)" 1e-3
}

test_a_mismatched_or_damaged_checkpoint_changes_nothing() {
  cpu_only
  local short='s/end: .*/end: 2e-6/' change
  changed "$short"
  weft run case.yaml --output run
  cp -r run before
  sed 's/A: 2.65e+16/A: 2.66e+16/' "$WEFT_SOURCE/cases/mechanisms/hydrogen.yaml" >other.yaml
  for change in 's/^mechanism: .*/mechanism: other.yaml/=mechanism' 's/101325/101326/=gas' 's/\[4, 3\]/[4, 4]/=mesh' \
    's/y_high: outflow/y_high: wall/=boundaries' 's/middle/centre/=other columns' 's/end: .*/end: 1e-6/=has reached'; do
    changed "$short; ${change%=*}"
    fails_with 2 "${change#*=}" weft run case.yaml --output run --restart
  done
  diff -r before run
  changed "$short"
  printf 'damage' | dd of=run/checkpoint.h5 bs=1 seek=$(($(wc -c <run/checkpoint.h5) / 2)) conv=notrunc
  fails_with 2 "checkpoint.h5 is damaged" weft run case.yaml --output run --restart
  rm run/checkpoint.h5
  fails_with 2 "no checkpoint.h5" weft run case.yaml --output run --restart
  diff -r -x checkpoint.h5 before run
}

# /dev/full takes the place of each draft in turn, while the run goes on.
test_a_full_disk_ends_the_run_and_loses_nothing() {
  cpu_only
  changed "$busy"
  weft run case.yaml --output whole
  for draft in checkpoint.h5.part fields-0009-0.vtu.part; do
    weft run case.yaml --output $draft 2>progress &
    await_rows $draft 2 $!
    until ln -s /dev/full $draft/$draft; do :; done
    if wait $!; then fail "the run did not notice"; fi
    grep -q "No space left on device" progress
    weft run case.yaml --output $draft --restart
    diff -r whole $draft
  done
}

run_tests
