# shellcheck shell=bash
# The examples of applications' own cell problems, against SciPy's integrators at tight tolerances.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

test_robertson() {
  on_ranks "$RANKS" "$(program_path apps/examples/robertson)" >output
  grep -x '4e-01 9.8517e-01 3.3864e-05 1.4794e-02' output
  grep -x '4e+01 7.1583e-01 9.1855e-06 2.8416e-01' output
  grep -x '4e+05 4.9383e-03 1.9850e-08 9.9506e-01' output
  grep -x '4e+09 5.2083e-07 2.0833e-12 1.0000e+00' output
}

test_heart() {
  on_ranks "$RANKS" "$(program_path apps/examples/heart)" >output
  grep -x ' 100 ms: -75.1 to  30.3 mV' output
  grep -x ' 500 ms: -78.8 to -29.7 mV' output
  grep -x '1000 ms: -75.0 to  24.2 mV' output
}

run_tests
