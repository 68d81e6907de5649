# shellcheck shell=bash
# weft matrix, multiply and solve: every kind of Matrix Market file, files as people save them, and broken ones.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

# Open MPI would otherwise start a daemon for a lone rank, and sleep for two seconds after each failure.
export OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_odls_base_sigkill_timeout=0

run() { if ((RANKS == 1)); then weft "$@"; else on_ranks "$RANKS" weft "$@"; fi; }

# write FILE BANNER-WORDS LINE...
write() { printf '%s\n' "%%MatrixMarket matrix $2" "${@:3}" >"$1"; }

# is_dense FILE COLUMNS VALUES: the product with the identity has these values, column by column.
is_dense() {
  local i identity=()
  for ((i = 1; i <= $2; i++)); do identity+=("$i $i"); done
  write identity.mtx 'coordinate pattern general' "$2 $2 $2" "${identity[@]}"
  local got
  got=$(run multiply "$1" identity.mtx | tail -n +3 | sed 's/-0\b/0/g' | tr '\n' ,)
  [[ $got == "$3," ]] || fail "$1 is $got, not $3"
}

test_every_kind_of_file() {
  write a.mtx 'array real general' '2 3' 1 2 3 4 5 6
  is_dense a.mtx 3 1,2,3,4,5,6
  write a.mtx 'array integer symmetric' '3 3' 1 2 3 4 5 6
  is_dense a.mtx 3 1,2,3,2,4,5,3,5,6
  write a.mtx 'array real skew-symmetric' '3 3' 1 2 3
  is_dense a.mtx 3 0,1,2,-1,0,3,-2,-3,0
  write a.mtx 'array complex hermitian' '2 2' '1 0' '2 3' '4 0'
  is_dense a.mtx 2 '1 0,2 3,2 -3,4 0'
  write a.mtx 'coordinate complex symmetric' '2 2 2' '2 1 1 2' '2 1 0.5 1'
  is_dense a.mtx 2 '0 0,1.5 3,1.5 3,0 0'
  write a.mtx 'coordinate pattern symmetric' '2 2 2' '1 2' '2 2'
  is_dense a.mtx 2 0,1,1,1
}

test_files_as_people_save_them() {
  printf '\xef\xbb\xbf%%%%matrixmarket\tMATRIX Coordinate REAL General\r\n%% note\r\n\r\n 2  2\t3 \r\n1 1 +1.5D0\r\n%% more\r\n\r\n2 1 -.25e1\r\n2 2 3.' >'a b.mtx'
  is_dense 'a b.mtx' 2 1.5,-2.5,0,3
  tr -d '\n' <'a b.mtx' >returns.mtx
  is_dense returns.mtx 2 1.5,-2.5,0,3
}

# Threads take a megabyte each. Row i has i and 1 - i, and only the second half has comments and carriage returns.
test_long_files() {
  local n=100000
  awk -v n=$n 'BEGIN {
    print "%%MatrixMarket matrix coordinate real general"; print n, n, 2 * n
    for (i = n; i > 0; i--) print i, i * 7 % n + 1, i ".0000"
    for (i = 1; i <= n; i++) printf "%s %d %d %d\r\n", i % 1000 ? "" : "% note\r\n\r\n", i, i * 13 % n + 1, 1 - i
  }' >a.mtx
  awk -v n=$n 'BEGIN { print "%%MatrixMarket matrix array real general"; print n, 1; while (n--) print 1 }' >ones.mtx
  run multiply a.mtx ones.mtx </dev/null | cmp - ones.mtx
  sed -e '150000s/.*/1 1 x/' -e '190000s/.*/0 1 1/' a.mtx >b.mtx
  fails_with 2 "b.mtx:150000: 'x' is not" run matrix b.mtx
}

test_broken_files() {
  local kind='coordinate real general' case
  for case in "2 2 2|1 1 1|3 1 1|a.mtx:4: the row is '3'" "2 2 3|1 1 1|2 1 1|a.mtx:4: the file ends after 2 entries, but line 2 declares 3" \
    "2 2 1|1 1 1|2 1 1|a.mtx:4: there are more entries" "2 2 2|1 1 1|2 1|a.mtx:4: an entry of this file is a row, a column and 1 number" \
    "2 2 2|1 1 1,5|2 1 1|a.mtx:3: '1,5' is not a finite number with a decimal point" "2 2 2|1 1 1|2;1;1|a.mtx:4: the line has a semicolon" \
    "2;2;2|1;1;1|2;1;1|a.mtx:2: the line has a semicolon" "2 2 2|0 1 1|2 1 1|a.mtx:3: the row is '0'" \
    "2 2 900000000000000|1 1 1|2 1 1|the file ends after 2 entries" "900000000000000 2 2|1 1 1|2 1 1|a.mtx:2: the number of rows"; do
    IFS='|' read -ra lines <<<"$case"
    write a.mtx "$kind" "${lines[@]:0:3}"
    fails_with 2 "${lines[3]}" run matrix a.mtx
  done
  write a.mtx 'coordinate real symmetric' '2 2 2' '1 2 1' '2 1 1'
  fails_with 2 "only one triangle" run matrix a.mtx
  write a.mtx "$kind" '2 2 0'
  write x.mtx 'array real general' '3 1' 1 2 3
  fails_with 2 "x.mtx has 3 rows and 1 columns, where 2 rows" run multiply a.mtx x.mtx
  gzip -c a.mtx >a.mtx.gz
  fails_with 2 "uncompressed" run matrix a.mtx.gz
}

# write_sines ROWS
write_sines() {
  awk -v n="$1" 'BEGIN { print "%%MatrixMarket matrix array real general"; print n, 1; for (i = 1; i <= n; i++) printf "%.17g\n", sin(i) + 0.5 }' >x.mtx
}

# norm_of_product FILE ROWS-OF-X [OPTION]
norm_of_product() {
  write_sines "$2"
  run multiply "$1" x.mtx "${@:3}" </dev/null | awk 'NR > 2 { sum += $1 ^ 2 + $2 ^ 2 } END { printf "%.17g", sqrt(sum) }'
}

test_reference_matrices() {
  need_reference matrices/reference.csv
  local file rows cols nnz l1 linfty frobenius ax atx facts count=0
  while IFS=, read -r file _ _ rows cols nnz _ _ l1 linfty frobenius ax atx _; do
    file=$WEFT_SHARED/matrices/$file
    read -ra facts < <(run matrix "$file" --json </dev/null | sed 's/"[a-z1_]*"://g; s/[{},]//g')
    [[ ${facts[*]:0:3} == "$rows $cols $nnz" ]] || fail "$file has ${facts[*]}"
    close_to "${facts[3]}" "$l1" 1e-13
    close_to "${facts[4]}" "$linfty" 1e-13
    close_to "${facts[5]}" "$frobenius" 1e-13
    close_to "$(norm_of_product "$file" "$cols")" "$ax" 1e-13
    close_to "$(norm_of_product "$file" "$rows" --transpose)" "$atx" 1e-13
    count=$((count + 1))
  done < <(tail -n +2 "$WEFT_SHARED/matrices/reference.csv")
  ((count > 0))
}

# solves FILE [B-FILE]: A X, by weft multiply, is B, or ones, to 1e-8.
solves() {
  run solve "$@" </dev/null >solution.mtx 2>report || fail "$1: $(cat report)"
  weft multiply "$1" solution.mtx </dev/null >product.mtx
  paste product.mtx "${2:-/dev/null}" | awk -F '\t' 'NR > 2 {
      split($1, p, " "); split($2 == "" ? 1 : $2, b, " ")
      error += (p[1] - b[1]) ^ 2 + (p[2] - b[2]) ^ 2; size += b[1] ^ 2 + b[2] ^ 2
    } END { exit !(size > 0 && error <= 1e-16 * size) }' || fail "$1 was not solved: $(cat report)"
}

test_solving() {
  write a.mtx 'coordinate real skew-symmetric' '2 2 1' '2 1 4'
  write b.mtx 'array complex general' '2 2' '1 2' '3 0' '0 0' '1e-200 0'
  solves a.mtx b.mtx
  grep -q 'method gmres' report
  fails_with 1 "CG broke down" run solve a.mtx --method cg
  write a.mtx 'array real general' '2 2' 0 2e-200 1e-200 1e-200
  solves a.mtx
  write a.mtx 'array real general' '2 2' 1 2 2 4
  fails_with 1 "singular" run solve a.mtx
  write a.mtx 'array real general' '2 1' 1 2
  fails_with 2 "needs a square matrix" run solve a.mtx
}

# write_hilbert SIZE ROWS: a.mtx, which is the identity after its first rows, x.mtx, and their product b.mtx.
write_hilbert() {
  awk -v m="$1" -v n="$2" 'BEGIN { print "%%MatrixMarket matrix coordinate real symmetric"; print n, n, n + m * (m - 1) / 2
    for (i = 1; i <= n; i++) for (j = i <= m ? 1 : i; j <= i; j++) printf "%d %d %.17g\n", i, j, i <= m ? 1 / (i + j - 1) : 1 }' >a.mtx
  write_sines "$2"
  weft multiply a.mtx x.mtx </dev/null >b.mtx
}

# A beam has a condition number of 1e10, and the rows of the other matrix are shuffled, which empties its diagonal.
test_solving_with_factors() {
  write a.mtx 'array real general' '1 1' 2
  weft solve a.mtx --preconditioner lu >/dev/null 2>report || { grep -q 'jacobi.*none' report && skip "built without KLU"; }
  local n=500 i lines=()
  for ((i = 1; i <= n; i++)); do
    lines+=("$i $i $((i == 1 || i == n ? 5 : 6))")
    ((i < 2)) || lines+=("$i $((i - 1)) -4")
    ((i < 3)) || lines+=("$i $((i - 2)) 1")
  done
  write beam.mtx 'coordinate integer symmetric' "$n $n ${#lines[@]}" "${lines[@]}"
  run solve beam.mtx </dev/null >x.mtx
  # The exact deflection is i (m - i) (m^2 + i (m - i) + 1) / 24, with m = n + 1.
  close_to "$(sed -n 102p x.mtx)" "$((100 * 401 * (501 * 501 + 100 * 401 + 1) / 24))" 1e-6
  fails_with 1 "not 1e-10" run solve beam.mtx --rtol 1e-10 --preconditioner lu
  lines=()
  for ((i = 0; i < n; i++)); do lines+=("$((i + 1)) $(((i * 77 + 3) % n + 1)) 3 $((i % 5))" "$((i + 1)) $(((i * 77 + 4) % n + 1)) 1 -1"); done
  write shuffled.mtx 'coordinate complex general' "$n $n ${#lines[@]}" "${lines[@]}"
  solves shuffled.mtx
  grep -q 'preconditioner lu' report
  # With so many rows, CG comes first, and converges.
  write_hilbert 20 1100
  fails_with 1 "very different solutions" run solve a.mtx b.mtx
}

test_solving_ill_conditioned() {
  write_hilbert 20 20
  fails_with 1 "no solution was found" run solve a.mtx
  fails_with 1 "very different solutions" run solve a.mtx b.mtx
  solves a.mtx b.mtx --rtol 1e-10
  write_hilbert 5 5
  solves a.mtx b.mtx
  close_to "$(tail -n 1 solution.mtx)" "$(tail -n 1 x.mtx)" 1e-6
  # Its condition number is 1e40, but only by the units of its rows and columns.
  write a.mtx 'array real general' '2 2' 2 1e-20 1e-20 3e-40
  write b.mtx 'array real general' '2 1' 3 4e-20
  solves a.mtx b.mtx
  close_to "$(tail -n 1 solution.mtx)" 1e20 1e-10
  # A Neumann problem is singular, and has solutions only if B sums to 0.
  write a.mtx 'array real symmetric' '3 3' 0.3 -0.1 -0.2 0.8 -0.7 0.9
  write b.mtx 'array real general' '3 1' 1 2 -3
  solves a.mtx b.mtx
  fails_with 1 "no solution was found" run solve a.mtx
}

test_solving_reference_matrices() {
  need_reference matrices/reference.csv
  local file folder=$WEFT_SHARED/matrices
  for file in olm1000 jagmesh7 windows_lineendings_nist_ex1_more_freeformat skew_int32; do solves "$folder/$file.mtx"; done
  for file in LFAT5_hypersparse:2000 coordinate_hermitian_row:3 coordinate_symmetric_row_general_dup:3; do
    write_sines "${file#*:}"
    weft multiply "$folder/${file%:*}.mtx" x.mtx </dev/null >b.mtx
    solves "$folder/${file%:*}.mtx" b.mtx
  done
  fails_with 1 "is singular" run solve "$folder/LFAT5_hypersparse.mtx"
}

run_tests
