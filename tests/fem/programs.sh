# shellcheck shell=bash
# weft poisson, and the example of an application's own physics.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

value_of() {
  sed -E "s/.*\"$1\": ([^,}]*).*/\1/" result
}

# matches_case NAME DEGREE ARGUMENT...
matches_case() {
  local operators poisson
  need_reference fem/operators.csv
  on_ranks "$RANKS" weft poisson --json --degree "$2" "${@:3}" >result
  IFS=, read -ra operators < <(grep "^$1,$2,gauss_p+1," "$WEFT_SHARED/fem/operators.csv")
  IFS=, read -ra poisson < <(grep "^$1,$2," "$WEFT_SHARED/fem/poisson.csv")
  close_to "$(value_of dofs)" "${operators[3]}" 0
  close_to "$(value_of uKu)" "${operators[4]}" 1e-11
  close_to "$(value_of uMu)" "${operators[5]}" 1e-11
  close_to "$(value_of norm_Ku)" "${operators[6]}" 1e-11
  close_to "$(value_of norm_Mu)" "${operators[7]}" 1e-11
  close_to "$(value_of l2_error)" "${poisson[4]}" 1e-6
}

test_poisson_on_a_box() {
  matches_case sq_ball_full 6 --box 2,4 --refine-ball 0.4,0.55,0,0.23,3
}

test_poisson_on_a_file() {
  matches_case tets_ball_full 3 --mesh "$WEFT_SHARED/fem/meshes/cube_tets_v41_binary.msh" --refine-ball 0.4,0.55,0.3,0.22,2
  close_to "$(value_of volume)" 1 1e-12
  close_to "$(value_of cells)" 474 0
}

test_poisson_takes_few_iterations() {
  local error arguments=(--box "3,5,0.1" --degree 4 --refine-ball "0.4,0.5,0.5,0.2,1" --rtol 1e-8 --json)
  on_ranks "$RANKS" weft poisson "${arguments[@]}" >result
  (($(value_of iterations) <= 10))
  error=$(value_of l2_error)
  on_ranks "$RANKS" weft poisson "${arguments[@]}" --jacobi >result
  (($(value_of iterations) > 50))
  close_to "$(value_of l2_error)" "$error" 1e-4
}

test_poisson_refuses() {
  fails_with 2 "either --box or --mesh" weft poisson --degree 2
  fails_with 2 "not 2 and 2.5" weft poisson --degree 2 --box 2,2.5
  fails_with 2 "inverted" weft poisson --degree 2 --box 2,8,0.9
  fails_with 2 "none.msh" weft poisson --degree 2 --mesh none.msh
}

test_elasticity() {
  on_ranks "$RANKS" "$(program_path apps/examples/elasticity)" >output
  grep -E '^[0-9]{2,3} iterations, error [0-9.]+e-1[1-9]$' output
}

run_tests
