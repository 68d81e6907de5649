# shellcheck shell=bash
# Whatever runs out or dies, on whichever rank, every command ends with a message. See faults.c.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

faulty=$(program_path tests/apps/faulty)
hydrogen=$WEFT_SOURCE/cases/mechanisms/hydrogen.yaml
export OMPI_MCA_odls_base_sigkill_timeout=0 # Open MPI would linger for seconds after each failure
export LC_ALL=C

need_command() { [[ $(weft --help) == *$'\n'"  $1 "* ]] || skip "weft $1 was not built"; }

# struck FAULT ARGUMENT...
struck() { on_ranks "$RANKS" env FAULT="$1" "$faulty" "${@:2}" --threads 1; }

# runs_out ARGUMENT...: first of room for the results, and then of memory, at three quarters of the way.
runs_out() {
  need_command "$1"
  fails_with 1 "cannot write" on_ranks "$RANKS" sh -c 'exec "$@" >/dev/full' - "$faulty" "$@" --threads 1
  rm -rf output
  fails_with 1 "out of memory" struck "memory $(($(cat allocations) * 3 / 4))" "$@"
}

write_system() {
  printf '%s\n' '%%MatrixMarket matrix coordinate real symmetric' '3 3 5' '1 1 4' '2 1 1' '2 2 4' '3 2 1' '3 3 4' >a.mtx
  printf '%s\n' '%%MatrixMarket matrix array real general' '3 1' 1 2 3 >x.mtx
}

test_info() { runs_out info; }
test_matrix() { write_system && runs_out matrix a.mtx; }
test_multiply() { write_system && runs_out multiply a.mtx x.mtx; }
test_solve() { write_system && runs_out solve a.mtx x.mtx; }
test_poisson() { runs_out poisson --box 2,4 --degree 2; }
test_run() { runs_out run "$WEFT_SOURCE/tests/flame/kernel.yaml" --output output --json; }
test_flame() { runs_out flame "$hydrogen" --fuel H2 --tolerance 0.1; }
test_bench() { runs_out bench graph --quick; }

test_react() {
  printf '%s\n' T,P,X_H2,X_O2 1200,1e5,0.5,0.5 1300,1e5,0.6,0.4 1400,1e5,0.7,0.3 >states.csv
  runs_out react "$hydrogen" states.csv --dt 1e-6
}

test_trace() {
  write_system
  WEFT_TRACE_FXT_TASKS=0 weft solve a.mtx x.mtx --trace traced
  runs_out trace traced
}

test_a_trace_fills_one_disk() {
  write_system
  WEFT_TRACE_FXT_TASKS=0 fails_with 1 "File too large" struck "disk 50" solve a.mtx x.mtx --trace own
  fails_with 1 "File too large" struck "disk 50" solve a.mtx x.mtx --trace with_fxt
}

test_a_run_fills_one_disk() {
  need_command run
  fails_with 1 "File too large" struck "disk 2000" run "$WEFT_SOURCE/tests/flame/kernel.yaml" --output output
}

# StarPU's files outlive a run, and the next program may have another locale.
test_a_locale_with_decimal_commas() {
  localedef -i de_DE -f UTF-8 "$PWD/commas" || skip "no German locale"
  printf '%s\n' T,P,X_H2,X_O2 1200.5,1e5,0.5,0.5 >states.csv
  for locale in commas C commas; do
    on_ranks "$RANKS" env LOCPATH="$PWD" LC_ALL=$locale XDG_CACHE_HOME="$PWD/models" STARPU_CALIBRATE=1 \
      "$faulty" react "$hydrogen" states.csv --dt 1e-6 --threads 1 >"$locale.csv"
  done
  cmp commas.csv C.csv
  ! grep -rE '[0-9],[0-9]+e' models || fail "StarPU wrote decimal commas"
}

# As a kill or a full disk leaves them on the first start.
test_starpu_has_empty_files() {
  export XDG_CACHE_HOME=$PWD
  weft info
  for ending in config affinity; do
    truncate -s 0 .starpu/sampling/bus/*.$ending
    on_ranks "$RANKS" weft info
  done
}

test_a_rank_dies() {
  write_system
  ! struck "death 200" solve a.mtx x.mtx >said 2>&1 || fail "the job went on"
  grep -qiE 'signal|killed' said
}

run_tests
