# shellcheck shell=bash
# The main job, end to end.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

kernel=$WEFT_SOURCE/tests/flame/kernel.yaml

# changed SED-SCRIPT writes a changed copy of the case to case.yaml.
changed() { sed -e "s|\.\./\.\.|$WEFT_SOURCE|" -e "$1" "$kernel" >case.yaml; }

# final FOLDER COLUMN
final() { tail -n 1 "$1/history.csv" | cut -d, -f"$2"; }

test_writes_fields_history_and_picture() {
  weft run "$kernel" --json --output deep/down >result 2>progress
  grep -q '^{"nodes": 725, "steps": 20, ' result
  grep -q '^ 50%  step 10 of 20 .* left$' progress
  [[ $(wc -l <progress) == 11 ]]
  cd deep/down || fail "no folder"
  [[ $(head -n 1 history.csv) == time,burnt_area,max_temperature,*,mean_Y_H2,* ]]
  [[ $(cut -d, -f1 history.csv | xargs) == "time 0 1e-05 2e-05 3e-05 4e-05" ]]
  [[ $(grep -c '<DataSet' fields.pvd) == 3 ]]
  grep -q 'Name="Y_H2O2"' fields-0002.pvtu
  [[ $(head -c 4 temperature.png | tail -c 3) == PNG ]]
}

test_agrees_on_any_ranks_parts_and_device() {
  weft run "$kernel" --device cpu --parts 1 --output reference
  for ranks in 1 2 3; do
    on_ranks $ranks weft run "$kernel" --parts $((4 - ranks)) --output $ranks
    for column in 2 3 6 7 12; do close_to "$(final $ranks $column)" "$(final reference $column)" 1e-6; done
  done
}

test_has_the_same_bits_under_every_scheduler() {
  for ranks in 1 2; do
    for scheduler in lws dmda eager; do
      STARPU_SCHED=$scheduler on_ranks $ranks weft run "$kernel" --parts 3 --output $scheduler$ranks
      diff -r lws$ranks $scheduler$ranks
    done
  done
}

test_never_overwrites_unasked() {
  changed 's/end: .*/end: 4e-6/'
  weft run "$kernel"
  weft run "$kernel"
  diff -r kernel-run1 kernel-run2
  fails_with 2 "--overwrite" weft run case.yaml --output kernel-run1
  fails_with 2 "absent.yaml" weft run absent.yaml --output kernel-run1 --overwrite
  diff -r kernel-run1 kernel-run2
  echo mine >kernel-run1/fields-notes.vtu
  weft run case.yaml --output kernel-run1 --overwrite
  [[ $(final kernel-run1 1) == 4e-06 && -e kernel-run1/fields-notes.vtu && ! -e kernel-run1/fields-0002.pvtu ]]
}

test_a_wrong_case_ends_all_ranks_and_writes_nothing() {
  changed 's/radius/raduis/'
  fails_with 2 "case.yaml:12: " on_ranks 2 weft run case.yaml
  grep -q "radius" stderr
  [[ ! -e case-run1 ]]
  touch file
  fails_with 1 "file" on_ranks 2 weft run "$kernel" --output file
}

test_runs_in_3d() {
  changed 's/\[0, 0\]/[0, 0, 0]/; s/0.35e-3\]/0.35e-3, 1e-5]/; s/\[7, 6\]/[7, 6, 1]/; s/end: .*/end: 2e-5/'
  weft run case.yaml --output thin
  weft run "$kernel" --output flat
  grep -q '^time,burnt_volume,' thin/history.csv
  close_to "$(final thin 2)" "$(grep '^2e-05,' flat/history.csv | LC_ALL=C awk -F, '{ print $2 * 1e-5 }')" 0.01
}

run_tests
