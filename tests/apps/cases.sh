# shellcheck shell=bash
# What the tests of `weft run` share: a small case, and ways to read a history.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

export OMPI_MCA_ess_singleton_isolated=1 # without a daemon, one rank starts in two thirds of the time
kernel=$WEFT_SOURCE/tests/apps/kernel.yaml

# changed SED-SCRIPT writes a changed copy of the case to case.yaml.
changed() { sed -e "s|\.\./\.\.|$WEFT_SOURCE|" -e "$1" "$kernel" >case.yaml; }

# value FILE LINE COLUMN
value() { awk -F, -v row="$2" -v name="$3" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } NR == row { print $at[name] }' "$1"; }

# final FOLDER COLUMN
final() { value "$1/history.csv" "$(wc -l <"$1/history.csv")" "$2"; }

# agree FOLDER FOLDER
agree() {
  for column in time heat_release flame_position burnt_area max_temperature probe_middle_T mass_H2O; do
    close_to "$(final "$1" $column)" "$(final "$2" $column)" 1e-3
  done
}
