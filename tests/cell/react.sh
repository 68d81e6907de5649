# shellcheck shell=bash
# weft react.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

data=$WEFT_SOURCE/tests/cell/data

# field FILE LINE COLUMN
field() { sed -n "$2p" "$1" | cut -d, -f"$3"; }

test_rates_are_canteras() {
  sed '1s/Y_H2O2(1_2)/"Y_H2O2(1,2)"/' "$data/zoo.rates.csv" >states.csv
  weft react "$data/zoo.yaml" states.csv --phase zoo --rates >out.csv
  grep -q '^density,cp,h,wdot_H2,.*,"wdot_H2O2(1,2)",' out.csv
  close_to "$(field out.csv 13 1)" "$(field states.csv 13 16)" 1e-12
  close_to "$(field out.csv 13 5)" "$(field states.csv 13 20)" 1e-9
}

test_rows_keep_their_order_and_bits_on_any_ranks() {
  printf 'T,P,X_H2,X_O2,X_N2,dt,mode\n' >states.csv
  printf '%s,1e5,0.2,0.2,0.6,%s,%s\n' 1200 '' '' 1200 '' V 1200 0 P 900 1e-6 V 1500 '' P >>states.csv
  weft react "$data/zoo.yaml" states.csv --phase global --dt 1 >one.csv
  on_ranks 3 weft react "$data/zoo.yaml" states.csv --phase global --dt 1 >three.csv
  cmp one.csv three.csv
  [[ $(field one.csv 2 2) == 100000 && $(field one.csv 4 1) == 1200 ]]
  # All the hydrogen burns: 0.2 moles of water in 0.9, which at constant volume also sets the pressure.
  close_to "$(field one.csv 2 5)" "$(awk 'BEGIN { printf "%.12f", 0.2 * 18.015 / (0.2 * (2.016 + 31.998) + 0.6 * 28.014) }')" 1e-7
  close_to "$(field one.csv 3 2)" "$(awk -v t="$(field one.csv 3 1)" 'BEGIN { printf "%.6f", 0.9e5 * t / 1200 }')" 1e-7
}

test_a_failed_row_is_named_and_left_empty() {
  printf 'T,P,X_H2,X_O2\n300,1e5,0,1\n1500,1e5,0.5,0.5\n400,1e5,1,0\n' >states.csv
  fails_with 1 'states.csv:3: this row failed' weft react "$data/zoo.yaml" states.csv --phase global --dt 1 --max-steps 2
  [[ $(sed -n 3p stdout) == ,,,,, && $(field stdout 4 1) == 400 ]]
}

test_the_reason_is_that_of_the_named_row() {
  printf 'T,P,X_H2,X_O2,mode\n300,1e5,0,1,P\n' >states.csv
  printf '%s,1e5,0.5,0.5,%s\n' 1500 P 1600 P 1700 V >>states.csv
  local words='states.csv:3: this row failed, and 2 more' run=(weft react "$data/zoo.yaml" states.csv --phase global)
  fails_with 1 "$words" "${run[@]}" --dt 1 --max-steps 2
  grep -q ' T=1500 ' stderr
  fails_with 1 "$words" on_ranks 2 "${run[@]}" --dt 1 --max-steps 2
  grep -q ' T=1500 ' stderr
}

# A step that overshoots below zero must not pass: the negative radicals would multiply, and the gas cool by 87 K.
test_a_long_step_of_a_dilute_gas_is_canteras() {
  printf 'T,P,Y_H2,Y_OH,Y_H2O2,Y_HO2,Y_N2\n770,4.19e5,5.55e-4,1.01e-8,8.15e-4,2.69e-9,0.999\n' >states.csv
  weft react "$WEFT_SOURCE/cases/mechanisms/hydrogen.yaml" states.csv --dt 15500 --mode V >out.csv
  close_to "$(field out.csv 2 1)" 780.24205 1e-6
}

test_json_has_a_line_a_row() {
  printf 'T,P,Y_N2\n300,1e5,1\n' >states.csv
  weft react "$data/zoo.yaml" states.csv --phase global --dt 1 --json | grep -q '"T": *300.*"Y_N2": *1'
}

# chain COUNT NAME: a mechanism of that many species, and one more of this name.
chain() {
  printf 'phases: [{name: gas, thermo: ideal-gas}]\nspecies:\n'
  { seq -f 'S%g' "$1" && printf '%s\n' "$2"; } | sed 's/.*/- {name: &, composition: {N: 2}, thermo: {model: constant-cp, cp0: 3e4}}/'
}

test_names_stay_text() {
  chain 1 '"=a,\"<ü>\"\nb"' >'ein Gäs.yaml'
  printf 'T,P,"Y_=a,""<ü>""\nb"\n300,1e5,1\n' >states.csv
  weft react 'ein Gäs.yaml' <(cat states.csv) --dt 0 >out.csv
  printf 'T,P,Y_S1,"Y_=a,""<ü>""\nb"\n300,100000,0,1\n' | cmp - out.csv
  weft react 'ein Gäs.yaml' states.csv --dt 0 --json | grep -qF '"Y_=a,\"<ü>\"\nb": 1'
}

test_a_table_too_large_for_its_mechanism_is_refused() {
  chain 3000 A >gas.yaml
  { echo T,P,Y_A && seq -f '300,%g,1' 100000; } >states.csv
  fails_with 2 'split the file' weft react gas.yaml states.csv --dt 0
}

test_bad_input_is_refused() {
  printf 'T,P,Y_N2\n300,1e5,1\n' >states.csv
  fails_with 2 'states.csv:2: the row has no' weft react "$data/zoo.yaml" states.csv --phase global
  [[ ! -s stdout ]]
}

run_tests
