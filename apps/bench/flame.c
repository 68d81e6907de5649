/* Times weft_planar_solve() with its defaults, from the reading of the mechanism on. */
#include "apps/bench/bench.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  const char *name, *file, *fuel;
  double equivalence_ratio;
  bool quick;
} mixture;

static const mixture mixtures[] = {{"hydrogen", "h2o2.yaml", "H2", 1, true},
                                   {"lean hydrogen", "h2o2.yaml", "H2", 0.6, true},
                                   {"methane", "gri30.yaml", "CH4", 1, false}};

static const double temperature = 300, pressure = 101325;

typedef struct {
  weft_mechanism *mechanism;
  double *fractions;
  weft_planar_flame *flame;
} trial;

static weft_status time_flame(const command_line *line, const mixture *gas, trial *t) {
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%s", line->operands[1], gas->file);
  const double start = MPI_Wtime();
  WEFT_TRY(weft_mechanism_read(line->context, path, NULL, &t->mechanism));
  const size_t count = (size_t)weft_mechanism_species_count(t->mechanism);
  t->fractions = calloc(3 * count, sizeof *t->fractions);
  WEFT_TRY(weft_agree(line->context, t->fractions ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory")));
  double *fuel = t->fractions + count, *air = fuel + count;
  WEFT_TRY(weft_mechanism_parse_fractions(t->mechanism, gas->fuel, fuel));
  WEFT_TRY(weft_mechanism_parse_fractions(t->mechanism, "O2:1, N2:3.76", air));
  WEFT_TRY(weft_mechanism_mix(t->mechanism, fuel, air, gas->equivalence_ratio, t->fractions));
  const weft_planar_options options = {
      .temperature = temperature, .pressure = pressure, .mass_fractions = t->fractions};
  WEFT_TRY(weft_planar_solve(line->context, t->mechanism, &options, &t->flame));
  return print_result(line,
                      json_pack("{ss ss sf sf ss ss sf sf sf}", "case", gas->name, "unit", "s", "value",
                                MPI_Wtime() - start, "check", t->flame->speed, "file", gas->file, "fuel", gas->fuel,
                                "phi", gas->equivalence_ratio, "temperature", temperature, "pressure", pressure));
}

static weft_status run(const command_line *line, bool quick) {
  WEFT_CHECK(line->operand_count == 2, WEFT_ERROR_ARGUMENT,
             "name the folder that holds Cantera's h2o2.yaml and gri30.yaml");
  for (size_t i = 0; i < sizeof mixtures / sizeof *mixtures; i++) {
    trial t = {0};
    const weft_status status = quick && !mixtures[i].quick ? WEFT_OK : time_flame(line, &mixtures[i], &t);
    weft_planar_destroy(t.flame);
    free(t.fractions);
    weft_mechanism_destroy(t.mechanism);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

const benchmark flame_benchmark = {"flame", "laminar flame speeds, on Cantera's mechanisms in the folder that follows",
                                   run};
