# shellcheck shell=bash
# The survey of all operations and commands, at its small size.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

survey=$WEFT_SOURCE/apps/bench/survey
export PYTHONDONTWRITEBYTECODE=1

# The operation and the check of each line that has one.
checks() {
  sed -n 's/.*"check": \([^,]*\),.*"operation": "\([^"]*\)".*/\1 \2/p' | grep -v '^0.0 '
}

test_results_do_not_depend_on_ranks_or_device() {
  command -v python3 >/dev/null || skip "no Python"
  python3 "$survey/inputs.py" inputs 1
  weft bench survey inputs --quick --json --threads 1 --device cpu | checks >alone
  local threads=1
  [[ $WEFT_DEVICE == cpu ]] || threads=2 # regions on the host need a CPU worker
  on_ranks 2 weft bench survey inputs --quick --json --threads $threads | checks >shared
  (($(wc -l <alone) > 40))
  grep -qx '2828.0 vector_set' alone # 101 entries of 7 twos
  diff <(cut -d ' ' -f 2- alone) <(cut -d ' ' -f 2- shared)
  local one two
  while read -r one _ && read -r two _ <&3; do close_to "$two" "$one" 1e-5; done <alone 3<shared
  fails_with 2 "no family" weft bench survey inputs vektors --quick
}

test_the_table_has_times_and_ratios() {
  command -v python3 >/dev/null || skip "no Python"
  WEFT=$(command -v weft) "$survey/run" --quick numbers >table
  grep -q '^| \*\*Numbers\*\*: 101 numbers |' table
  grep -Eq '^\| number_read \| [0-9.]+ \| [0-9.,]+ \|' table
}

run_tests
