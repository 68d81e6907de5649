# shellcheck shell=bash
# The main job, end to end.
# shellcheck source=tests/apps/cases.sh
. "$WEFT_SOURCE/tests/apps/cases.sh"

test_writes_fields_history_and_picture() {
  weft run "$kernel" --json --output deep/down >result 2>progress
  grep -q '^{"finished": true, "nodes": ' result
  grep -q '^100%  t = 1.000e-05 s .* 0:00:00 left$' progress
  (($(grep -c ' left$' progress) <= 10))
  cd deep/down || fail "no folder"
  [[ $(head -n 1 history.csv) == time,heat_release,flame_position,consumption_speed,*,probe_middle_T,*,mass_H2,* ]]
  [[ $(cut -d, -f1 history.csv | xargs) == "time 0 "*" 5e-06 "*" 1e-05" && $(wc -l <history.csv) == 6 ]]
  close_to "$(value history.csv 2 probe_middle_T)" "$(awk 'BEGIN { print 300 + 2200 * exp(-0.13 / 0.09) }')" 1e-3
  (($(value history.csv 2 nodes) > 221 && $(value history.csv 6 nodes) != $(value history.csv 2 nodes)))
  [[ $(grep -o 'timestep="[^"]*"' fields.pvd | xargs) == "timestep=0 timestep=5e-06 timestep=1e-05" ]]
  grep -q 'Name="Y_H2O2"' fields-0002.pvtu
  [[ $(head -c 4 temperature.png | tail -c 3) == PNG ]]
}

# Cantera 3.2 gives this flame a speed of 2.331 m/s, and the case's inflow has 2.33.
test_the_planar_case_stands_still_at_its_speed() {
  weft run "$WEFT_SOURCE/cases/planar.yaml" --output planar
  close_to "$(final planar consumption_speed)" 2.331 0.01
  close_to "$(final planar flame_position)" "$(value planar/history.csv 26 flame_position)" 0.002
  close_to "$(final planar flame_length)" 0.25e-3 1e-6
}

test_a_diluting_inflow_is_no_front() {
  changed 's/x_high: outflow/x_high: {type: inflow, speed: 5, composition: N2}/; s/space: .*/space: 0.02}/'
  weft run case.yaml --output diluted
  [[ -z $(value diluted/history.csv 2 flame_position) ]]
  close_to "$(final diluted flame_length)" "$(final diluted flame_position | LC_ALL=C awk '{ print $1 * 1.571 }')" 0.1
}

test_agrees_on_any_ranks_parts_and_device() {
  weft run "$kernel" --device cpu --parts 1 --output reference
  for ranks in 1 2 3; do
    on_ranks $ranks weft run "$kernel" --parts $((4 - ranks)) --output $ranks
    agree $ranks reference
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
  [[ $(final kernel-run1 time) == 4e-06 && -e kernel-run1/fields-notes.vtu && ! -e kernel-run1/fields-0002.pvtu ]]
}

test_a_wrong_case_ends_all_ranks_and_writes_nothing() {
  changed 's/radius/raduis/'
  fails_with 2 "case.yaml:10: " on_ranks 2 weft run case.yaml
  grep -q "radius" stderr
  [[ ! -e case-run1 ]]
  touch file
  fails_with 1 "file" on_ranks 2 weft run "$kernel" --output file
}

test_runs_in_3d() {
  changed 's/\[0, 0\]/[0, 0, any]/; s/0.8e-3\]/0.8e-3, 2.5e-4]/; s/\[4, 3\]/[4, 3, 1]/; s/0.2e-3\]/0.2e-3, 0]/
    s/end: .*/end: 5e-6/'
  weft run case.yaml --output thin
  changed 's/end: .*/end: 5e-6/'
  weft run case.yaml --output flat
  close_to "$(final thin burnt_volume)" "$(final flat burnt_area | LC_ALL=C awk '{ print $1 * 2.5e-4 }')" 0.02
  close_to "$(final thin probe_middle_T)" "$(final flat probe_middle_T)" 0.002
}

# The box's 4 by 3 cells as a Gmsh file, without those named by their column and row, such as "3 2".
write_mesh() {
  LC_ALL=C awk -v hole="$1" 'BEGIN {
    print "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n1 1 \"far side\"\n$EndPhysicalNames\n$Nodes\n20"
    for (n = 0; n < 20; n++) printf "%d %.17g %.17g 0\n", n + 1, n % 5 * 1e-3 / 4, int(n / 5) * 0.8e-3 / 3
    for (j = 0; j < 3; j++) for (i = 0; i < 4; i++) {
      n = 5 * j + i + 1
      if (i " " j != hole) e[++count] = "3 2 2 2 " n " " n + 1 " " n + 6 " " n + 5
      if (i == 3) e[++count] = "1 2 1 1 " n + 1 " " n + 6
      if (j == 2) e[++count] = "1 2 1 1 " n + 5 " " n + 6
    }
    print "$EndNodes\n$Elements\n" count
    for (k = 1; k <= count; k++) print k, e[k]
    print "$EndElements"
  }' >box.msh
}

test_takes_a_gmsh_mesh() {
  changed 's/size: .*/file: box.msh/; /cells:/d; s/^boundaries: .*/boundaries: {far side: outflow}/'
  write_mesh none
  weft run case.yaml --output file
  weft run "$kernel" --output box
  agree file box
  write_mesh "1 0"
  fails_with 2 "the probe \`middle\` lies in no cell" weft run case.yaml
  sed -i 's/far side/far sdie/' case.yaml
  fails_with 2 "did you mean \`far side\`" weft run case.yaml
  [[ ! -e case-run1 ]]
}

run_tests
