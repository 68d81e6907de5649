/* weft run: steps a case to its end, and writes what it finds on the way. */
#include "apps/weft/run.h"
#include "apps/weft/command.h"

#include <math.h>
#include <stdlib.h>

/* A mass fraction below this is no rounding error: the front rings, because the mesh is too coarse for it. */
static const double ringing = -1e-3;

enum { MOST_STEPS_AHEAD = 16 };

typedef struct {
  weft_context *context;
  weft_case *setup;
  weft_flame *flame;
  char folder[PATH_MAX];
  history table;
  weft_vtk *series;
  progress line;
  bool measuring;             /* a summary has been asked for, and is not in the history yet */
  weft_flame_summary summary; /* the last one that is */
  double min_mass_fraction;   /* of all of them */
} job;

static weft_status collect_summary(job *run) {
  if (!run->measuring) return WEFT_OK;
  run->measuring = false;
  WEFT_TRY(weft_flame_get_summary(run->flame, &run->summary));
  run->min_mass_fraction = fmin(run->min_mass_fraction, run->summary.min_mass_fraction);
  return history_add(&run->table, &run->summary);
}

static weft_status write_fields(job *run) {
  weft_vector *fields = NULL;
  const char *const *names = NULL;
  WEFT_TRY(weft_flame_fields(run->flame, &fields, &names));
  WEFT_TRY(weft_flame_wait(run->flame)); /* a failed cell must not reach the files */
  return weft_vtk_write(run->series, weft_flame_time(run->flame), weft_flame_space(run->flame), fields, names);
}

static bool is_due(const job *run, int step, int interval) {
  return interval > 0 && (step % interval == 0 || step == run->setup->steps);
}

static weft_status observe(job *run, int step) {
  if (is_due(run, step, run->setup->field_steps)) WEFT_TRY(write_fields(run));
  if (!is_due(run, step, run->setup->history_steps)) return WEFT_OK;
  WEFT_TRY(collect_summary(run));
  run->measuring = true;
  return weft_flame_measure(run->flame);
}

/* Steps are submitted in batches. The wait after each keeps the progress line true and lets a failure end the run. */
static weft_status march(job *run) {
  const int batch = (int)fmin(MOST_STEPS_AHEAD, ceil(run->setup->steps / 100.0));
  WEFT_TRY(observe(run, 0));
  for (int step = 1; step <= run->setup->steps; step++) {
    WEFT_TRY(weft_flame_step(run->flame));
    WEFT_TRY(observe(run, step));
    if (!is_due(run, step, batch)) continue;
    WEFT_TRY(weft_flame_wait(run->flame));
    WEFT_TRY(collect_summary(run));
    progress_show(&run->line, step, weft_flame_time(run->flame), run->summary.max_temperature);
  }
  return WEFT_OK;
}

static weft_global count_nodes(const job *run) {
  return weft_layout_size(weft_space_layout(weft_flame_space(run->flame)));
}

/* No file is touched before the case has proved sound. */
static weft_status prepare(const command_line *line, job *run) {
  const char *path = line->operands[0], *wanted = option_text(line, "output");
  const bool overwrite = option_text(line, "overwrite") != NULL;
  WEFT_CHECK(wanted || !overwrite, WEFT_ERROR_ARGUMENT, "--overwrite needs --output, to say which run to replace");
  WEFT_TRY(weft_case_read(run->context, path, &run->setup));
  const weft_status status = weft_flame_create(run->context, run->setup, &run->flame);
  WEFT_CHECK(status == WEFT_OK, status, "%s: %s", path, weft_error_message());
  WEFT_TRY(claim_folder(run->context, path, wanted, overwrite, run->folder));
  WEFT_TRY(history_open(run->context, run->setup, run->folder, &run->table));
  return weft_vtk_create(run->context, run->folder, FIELDS_NAME, &run->series);
}

static weft_status report(const command_line *line, const job *run, double seconds) {
  if (weft_rank(run->context) == 0 && run->min_mass_fraction < ringing)
    fprintf(stderr, "weft: a mass fraction fell to %.2g: the mesh is too coarse for this flame\n",
            run->min_mass_fraction);
  char path[PATH_MAX];
  const weft_flame_summary *last = &run->summary;
  return print_result(line, json_pack("{sI si sf sf sf sf so?}", "nodes", (json_int_t)count_nodes(run), "steps",
                                      run->setup->steps, "time", last->time, burnt_name(run->setup), last->burnt,
                                      "max_temperature", last->max_temperature, "seconds", round(1000 * seconds) / 1000,
                                      "output", json_string(realpath(run->folder, path))));
}

static weft_status simulate(const command_line *line, job *run) {
  WEFT_TRY(prepare(line, run));
  const bool speaks = weft_rank(run->context) == 0;
  if (speaks)
    fprintf(stderr, "%lld nodes, %d species, %d steps; writing to %s\n", (long long)count_nodes(run),
            weft_mechanism_species_count(run->setup->mechanism), run->setup->steps, run->folder);
  run->line = progress_start(!speaks, run->setup->steps);
  const weft_status status = march(run);
  progress_stop(&run->line);
  WEFT_TRY(status);
  const double seconds = MPI_Wtime() - run->line.start;
  WEFT_TRY(weft_vtk_wait(run->series));
  WEFT_TRY(history_close(&run->table));
  WEFT_TRY(write_picture(run->context, run->setup, run->flame, run->folder));
  return report(line, run, seconds);
}

static weft_status run_case(const command_line *line) {
  job run = {.context = line->context};
  const weft_status status = simulate(line, &run);
  if (run.table.file) fclose(run.table.file);
  weft_vtk_destroy(run.series);
  weft_flame_destroy(run.flame);
  weft_case_destroy(run.setup);
  return status;
}

const command run_command = {
    .name = "run",
    .usage = "CASE.yaml",
    .summary = "Ignites a premixed gas and follows its flame, with detailed chemistry.",
    .details = "It writes " FIELDS_NAME ".pvd for ParaView, " HISTORY_FILE " and " PICTURE_FILE ".",
    .least_operands = 1,
    .most_operands = 1,
    .options = (const command_option[]){{"output", "DIR", "a new or empty folder (default: CASE-run1, CASE-run2, ...)"},
                                        {"overwrite", NULL, "replace an earlier run in that folder"},
                                        {0}},
    .run = run_case};
