# shellcheck shell=bash
# `weft flame` as a user calls it. tests/flame/planar.c has its accuracy.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

flame() { on_ranks "$RANKS" weft flame "$WEFT_SOURCE/cases/mechanisms/hydrogen.yaml" --threads 1 "$@"; }

speed() { awk '$1 == "speed" { print $2 }' result; }

# 1.637 m/s is Cantera 3.2's.
test_a_speed_and_its_profile() {
  flame --fuel H2 --phi 1 --T 300 --P 101325 --transport unity-Lewis-number --profile flame.csv >result
  close_to "$(speed)" 1.637 3e-3
  [[ $(head -n 1 flame.csv) == x,u,T,density,Y_H2,* ]]
  close_to "$(sed -n 2p flame.csv | cut -d, -f2)" "$(speed)" 1e-4
}

test_bad_input_loses_nothing() {
  echo mine >flame.csv
  fails_with 2 "flame.csv" flame --fuel H2 --profile flame.csv
  [[ $(cat flame.csv) == mine ]]
  fails_with 2 "--fuel" flame --fuel CH4
  fails_with 1 "does not burn" flame --fuel H2 --phi 0.01 --profile other.csv
  [[ ! -e other.csv ]]
}

run_tests
