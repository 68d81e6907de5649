/* weft flame: the laminar speed and thickness of a planar flame. */
#include "apps/weft/command.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const command_line *line;
  weft_mechanism *mechanism;
  double *fractions; /* of the mixture, the fuel and the oxidiser */
  weft_planar_options options;
  FILE *profile;
  weft_planar_flame *flame;
} job;

static weft_status read_amounts(const job *j, const char *option, const char *otherwise, double *amounts) {
  const char *text = option_text(j->line, option);
  const weft_status status = weft_mechanism_parse_fractions(j->mechanism, text ? text : otherwise, amounts);
  WEFT_CHECK(status == WEFT_OK, status, "--%s: %s", option, weft_error_message());
  return WEFT_OK;
}

static weft_status read_gas(job *j) {
  const size_t species = (size_t)weft_mechanism_species_count(j->mechanism);
  j->options.mass_fractions = j->fractions = calloc(3 * species, sizeof *j->fractions);
  WEFT_CHECK(j->fractions, WEFT_ERROR_MEMORY, "out of memory");
  double ratio = 1, *fuel = j->fractions + species, *oxidiser = fuel + species;
  WEFT_TRY(option_number(j->line, "phi", &ratio));
  WEFT_TRY(read_amounts(j, "fuel", NULL, fuel));
  WEFT_TRY(read_amounts(j, "oxidiser", "O2:1, N2:3.76", oxidiser));
  return weft_mechanism_mix(j->mechanism, fuel, oxidiser, ratio, j->fractions);
}

static weft_status read_options(job *j) {
  static const char *const models[] = {"mixture-averaged", "unity-Lewis-number", "unity-Lewis", NULL};
  weft_planar_options *o = &j->options;
  int model = 0;
  WEFT_CHECK(option_text(j->line, "fuel"), WEFT_ERROR_ARGUMENT, "--fuel is needed, as in --fuel H2");
  WEFT_TRY(option_number(j->line, "T", &o->temperature));
  WEFT_TRY(option_number(j->line, "P", &o->pressure));
  WEFT_TRY(option_number(j->line, "tolerance", &o->tolerance));
  WEFT_TRY(option_number(j->line, "length", &o->length));
  WEFT_TRY(option_choice(j->line, "transport", models, &model));
  o->profile = option_text(j->line, "profile") != NULL;
  o->transport = model == 0 ? WEFT_MIXTURE_AVERAGED : WEFT_UNITY_LEWIS;
  WEFT_CHECK(o->temperature >= 100 && o->temperature <= 5000, WEFT_ERROR_ARGUMENT, "--T is from 100 to 5000 K, not %g",
             o->temperature);
  WEFT_CHECK(o->pressure >= 100 && o->pressure <= 1e9, WEFT_ERROR_ARGUMENT, "--P is from 100 to 1e9 Pa, not %g",
             o->pressure);
  return WEFT_OK;
}

/* Before the work, and never over another file. */
static weft_status open_profile(job *j) {
  const char *path = option_text(j->line, "profile");
  if (!path || weft_rank(j->line->context) != 0) return WEFT_OK;
  j->profile = fopen(path, "wx");
  WEFT_CHECK(j->profile, WEFT_ERROR_ARGUMENT, "cannot make the new file %s: %s", path, strerror(errno));
  return WEFT_OK;
}

static weft_status write_profile(const job *j) {
  if (!j->profile) return WEFT_OK;
  const weft_planar_flame *flame = j->flame;
  fputs("x,u,T,density", j->profile);
  for (int k = 0; k < weft_mechanism_species_count(j->mechanism); k++)
    print_csv_name(j->profile, "Y_", weft_mechanism_species_name(j->mechanism, k), "");
  for (int i = 0; i < flame->point_count * flame->column_count; i++)
    fprintf(j->profile, "%c%.9g", i % flame->column_count ? ',' : '\n', flame->profile[i]);
  fputc('\n', j->profile);
  WEFT_CHECK(fflush(j->profile) == 0 && !ferror(j->profile), WEFT_ERROR_OUTPUT, "cannot write %s: %s",
             option_text(j->line, "profile"), strerror(errno));
  return WEFT_OK;
}

static weft_status solve(job *j) {
  weft_context *context = j->line->context;
  WEFT_TRY(read_options(j));
  WEFT_TRY(weft_mechanism_read(context, j->line->operands[0], option_text(j->line, "phase"), &j->mechanism));
  WEFT_TRY(weft_agree(context, read_gas(j)));
  WEFT_TRY(weft_agree(context, open_profile(j)));
  const double start = MPI_Wtime();
  WEFT_TRY(weft_planar_solve(context, j->mechanism, &j->options, &j->flame));
  const double seconds = round(1000 * (MPI_Wtime() - start)) / 1000;
  WEFT_TRY(weft_agree(context, write_profile(j)));
  const weft_planar_flame *flame = j->flame;
  return print_result(j->line, json_pack("{sf sf sf sf si sf}", "speed", flame->speed, "speed_error",
                                         flame->speed_error, "thickness", flame->thickness, "burnt_temperature",
                                         flame->burnt_temperature, "steps", flame->steps, "seconds", seconds));
}

static weft_status find_flame(const command_line *line) {
  job j = {line, .options = {.temperature = 300, .pressure = 101325}};
  const weft_status status = solve(&j);
  if (j.profile) fclose(j.profile);
  if (j.profile && status != WEFT_OK) remove(option_text(line, "profile"));
  weft_planar_destroy(j.flame);
  free(j.fractions);
  weft_mechanism_destroy(j.mechanism);
  return status;
}

const command flame_command = {
    .name = "flame",
    .usage = "MECHANISM.yaml --fuel F",
    .summary = "Finds the laminar speed and the thickness of a planar flame.",
    .details = "It prints speed and speed_error (m/s), thickness (m) and burnt_temperature (K).\n"
               "For `weft run`, cells of half the thickness resolve the flame at degree 4.",
    .least_operands = 1,
    .most_operands = 1,
    .options = (const command_option[]){{"fuel", "F", "a species, or amounts in moles such as 'H2:1, CH4:4'"},
                                        {"oxidiser", "O", "likewise; default: air, 'O2:1, N2:3.76'"},
                                        {"phi", "X", "the equivalence ratio; default 1"},
                                        {"T", "K", "of the fresh gas; default 300"},
                                        {"P", "PA", "default 101325"},
                                        {"transport", "M", "mixture-averaged (the default) or unity-Lewis-number"},
                                        {"phase", "NAME", "of the mechanism file; default: its first"},
                                        {"tolerance", "R", "of the speed, relative to it; default 0.003"},
                                        {"profile", "FILE", "write x, u, T, density and Y_NAME to this new CSV file"},
                                        {"length", "M", "of the profile behind the front; default: ten thicknesses"},
                                        {0}},
    .run = find_flame};
