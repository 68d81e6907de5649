/* weft run: steps a case to its end, and writes what it finds on the way.
 *
 * What is written at a step depends only on the simulated time, never on the clock or on where a run started. So a run
 * that was restarted leaves the files of one that was not. */
#include "apps/weft/run.h"
#include "apps/weft/command.h"
#include "apps/weft/job.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A time this near to a multiple of an interval, relative to that, is the multiple. */
static const double rounding = 1e-6;

typedef struct {
  weft_context *context;
  weft_case *setup;
  weft_flame *flame;
  run_folder folder;
  history table;
  weft_vtk *series;
  progress line;
  reading last;
  double last_checkpoint; /* on the clock */
} job;

static atomic_int stop_signal;

static void ask_to_stop(int signal_number) { stop_signal = signal_number; }

static bool speaks(const job *run) { return weft_rank(run->context) == 0; }

/* The first multiple of `interval` after `time`, or the end if that is no later. Without an interval, the end. */
static double next_time(const job *run, double time, double interval) {
  const double end = run->setup->end_time,
               next = interval > 0 ? (floor(time / interval + rounding) + 1) * interval : end;
  return next < end - rounding * fmin(interval, end) ? next : end;
}

static bool is_due(const job *run, double before, double now, double interval) {
  return now == run->setup->end_time || next_time(run, now, interval) > next_time(run, before, interval);
}

static weft_status take_reading(job *run) {
  run->last.nodes = weft_layout_size(weft_space_layout(weft_flame_space(run->flame)));
  WEFT_TRY(weft_flame_summarise(run->flame, &run->last.summary));
  return weft_flame_find_front(run->flame, &run->last.summary, &run->last.front);
}

static weft_status observe(job *run, bool row_due, bool fields_due) {
  if (row_due) {
    WEFT_TRY(take_reading(run));
    WEFT_TRY(history_add(&run->table, run->flame, &run->last));
  }
  if (!fields_due || run->setup->field_interval == 0) return WEFT_OK;
  weft_vector *fields = NULL;
  const char *const *names = NULL;
  WEFT_TRY(weft_flame_fields(run->flame, &fields, &names));
  return weft_vtk_write(run->series, weft_flame_time(run->flame), weft_flame_space(run->flame), fields, names);
}

static weft_status fill_and_save(job *run, weft_checkpoint *checkpoint) {
  int count = 0;
  WEFT_TRY(weft_vtk_wait(run->series));
  const double *times = weft_vtk_times(run->series, &count);
  WEFT_TRY(weft_checkpoint_put_numbers(checkpoint, "field_times", count, times));
  WEFT_TRY(weft_flame_save(run->flame, checkpoint));
  return weft_checkpoint_save(checkpoint, folder_file(&run->folder, CHECKPOINT_FILE));
}

static weft_status write_checkpoint(job *run) {
  weft_checkpoint *checkpoint = NULL;
  WEFT_TRY(weft_checkpoint_create(weft_flame_space(run->flame), &checkpoint));
  const weft_status status = fill_and_save(run, checkpoint);
  weft_checkpoint_destroy(checkpoint);
  run->last_checkpoint = MPI_Wtime();
  return status;
}

/* The ranks' clocks differ, and a signal may reach only some of them. */
static weft_status consider_checkpoint(job *run, bool *stopping) {
  const double interval = run->setup->checkpoint_interval;
  const bool ended = weft_flame_time(run->flame) == run->setup->end_time;
  const bool due = interval > 0 && (ended || MPI_Wtime() - run->last_checkpoint >= interval);
  enum { SAVE = 1, STOP = 2 };
  const int wishes = combine_wishes(run->context, (due ? SAVE : 0) | (stop_signal ? STOP : 0));
  *stopping = wishes & STOP;
  return wishes ? write_checkpoint(run) : WEFT_OK;
}

/* Steps end at the times of the fields. A row of the history is written at the first step that reaches its time. */
static weft_status march(job *run) {
  const weft_case *setup = run->setup;
  for (bool stopping = false; !stopping && weft_flame_time(run->flame) < setup->end_time;) {
    const double before = weft_flame_time(run->flame);
    WEFT_TRY(weft_flame_step(run->flame, next_time(run, before, setup->field_interval)));
    const double now = weft_flame_time(run->flame);
    WEFT_TRY(observe(run, is_due(run, before, now, setup->history_interval),
                     is_due(run, before, now, setup->field_interval)));
    progress_show(&run->line, now, &run->last);
    WEFT_TRY(consider_checkpoint(run, &stopping));
  }
  return WEFT_OK;
}

/* The limiter bounds the mass fractions at the nodes, so those are what is written. */
static weft_status create_series(job *run) {
  WEFT_TRY(weft_vtk_create(run->context, run->folder.path, FIELDS_NAME, &run->series));
  weft_vtk_choose_cells(run->series, WEFT_VTK_LINEAR);
  return WEFT_OK;
}

static weft_status restore(job *run, weft_checkpoint *checkpoint) {
  int count = 0;
  const double *times = NULL;
  WEFT_TRY(weft_checkpoint_get_numbers(checkpoint, "field_times", &count, &times));
  WEFT_TRY(weft_flame_restore(run->context, run->setup, checkpoint, &run->flame));
  WEFT_CHECK(weft_flame_time(run->flame) <= run->setup->end_time, WEFT_ERROR_INPUT,
             "the case ends at %g s, but the run in %s has reached %g s", run->setup->end_time, run->folder.path,
             weft_flame_time(run->flame));
  WEFT_TRY(history_prepare(run->context, run->setup, run->flame, &run->table));
  WEFT_TRY(history_open(&run->table, &run->folder, run->flame));
  WEFT_TRY(create_series(run));
  WEFT_TRY(weft_vtk_resume(run->series, count, times));
  return folder_rewind(&run->folder, count);
}

static weft_status restart(job *run) {
  weft_checkpoint *checkpoint = NULL;
  WEFT_TRY(weft_checkpoint_open(run->context, folder_file(&run->folder, CHECKPOINT_FILE), &checkpoint));
  const weft_status status = restore(run, checkpoint);
  weft_checkpoint_destroy(checkpoint);
  return status;
}

/* A checkpoint is the first file, so a run that is killed at any moment leaves a folder that --restart takes. */
static weft_status start(job *run, const char *path, const char *wanted, folder_use use) {
  weft_status status = weft_flame_create(run->context, run->setup, &run->flame);
  if (status == WEFT_OK) status = history_prepare(run->context, run->setup, run->flame, &run->table);
  WEFT_CHECK(status == WEFT_OK, status, "%s: %s", path, weft_error_message());
  WEFT_TRY(folder_claim(&run->folder, path, wanted, use));
  WEFT_TRY(create_series(run));
  if (run->setup->checkpoint_interval > 0) WEFT_TRY(write_checkpoint(run));
  return history_open(&run->table, &run->folder, run->flame);
}

/* No file is touched before the case, and the checkpoint if there is one, have proved sound. */
static weft_status prepare(const command_line *line, job *run) {
  const char *path = line->operands[0], *wanted = option_text(line, "output");
  const bool overwrite = option_text(line, "overwrite") != NULL, restarts = option_text(line, "restart") != NULL;
  WEFT_CHECK(wanted || !overwrite, WEFT_ERROR_ARGUMENT, "--overwrite needs --output, to say which run to replace");
  WEFT_CHECK(!overwrite || !restarts, WEFT_ERROR_ARGUMENT, "give --overwrite or --restart, not both");
  WEFT_CHECK(!wanted || (*wanted && strlen(wanted) < sizeof run->folder.path), WEFT_ERROR_ARGUMENT,
             "--output needs the path of a folder");
  WEFT_TRY(weft_case_read(run->context, path, &run->setup));
  bool has_checkpoint = false;
  if (restarts) WEFT_TRY(folder_find(&run->folder, path, wanted, &has_checkpoint));
  WEFT_TRY(has_checkpoint ? restart(run)
                          : start(run, path, wanted,
                                  overwrite  ? OVERWRITE
                                  : restarts ? RESTART
                                             : START_NEW));
  run->last_checkpoint = MPI_Wtime();
  return weft_flame_time(run->flame) == 0 ? observe(run, true, true) : take_reading(run);
}

static json_t *number_or_null(double value) { return isfinite(value) ? json_real(value) : json_null(); }

static weft_status report(const command_line *line, const job *run, double seconds) {
  const weft_flame_summary *last = &run->last.summary;
  const bool finished = last->time == run->setup->end_time;
  if (speaks(run) && !finished)
    fprintf(stderr, "weft: a signal stopped the run at t = %g s; --restart goes on from there\n", last->time);
  char path[PATH_MAX];
  return print_result(line, json_pack("{sb sI si sf sf so so sf sf so?}", "finished", finished, "nodes",
                                      (json_int_t)run->last.nodes, "steps", last->steps, "time", last->time,
                                      burnt_name(run->setup), last->burnt, "flame_position",
                                      number_or_null(run->last.front.position), "consumption_speed",
                                      number_or_null(run->last.front.consumption_speed), "max_temperature",
                                      last->max_temperature, "seconds", round(1000 * seconds) / 1000, "output",
                                      json_string(realpath(run->folder.path, path))));
}

static weft_status simulate(const command_line *line, job *run) {
  WEFT_TRY(prepare(line, run));
  const double time = weft_flame_time(run->flame);
  if (speaks(run))
    fprintf(stderr, "%lld nodes and %d species, from t = %g to %g s; writing to %s\n", (long long)run->last.nodes,
            weft_mechanism_species_count(run->setup->mechanism), time, run->setup->end_time, run->folder.path);
  run->line = progress_start(!speaks(run), time, run->setup->end_time);
  const weft_status status = march(run);
  progress_stop(&run->line);
  WEFT_TRY(status);
  WEFT_TRY(weft_vtk_wait(run->series));
  const double seconds = MPI_Wtime() - run->line.start;
  if (run->last.summary.time != weft_flame_time(run->flame)) WEFT_TRY(take_reading(run));
  WEFT_TRY(history_close(&run->table));
  WEFT_TRY(write_picture(&run->folder, run->setup, run->flame));
  return report(line, run, seconds);
}

static weft_status run_case(const command_line *line) {
  const struct sigaction stop = {.sa_handler = ask_to_stop, .sa_flags = SA_RESTART};
  sigaction(SIGTERM, &stop, NULL);
  sigaction(SIGUSR1, &stop, NULL);
  job run = {.context = line->context, .folder = {line->context, .lock = -1}};
  const weft_status status = simulate(line, &run);
  history_free(&run.table);
  weft_vtk_destroy(run.series);
  folder_release(&run.folder);
  weft_flame_destroy(run.flame);
  weft_case_destroy(run.setup);
  return status;
}

const command run_command = {
    .name = "run",
    .usage = "CASE.yaml",
    .summary = "Ignites a premixed gas and follows its flame, with detailed chemistry.",
    .details = "It writes " FIELDS_NAME ".pvd for ParaView, " HISTORY_FILE ", " PICTURE_FILE " and " CHECKPOINT_FILE
               ".\nSIGTERM or SIGUSR1 makes it write a checkpoint and stop.",
    .least_operands = 1,
    .most_operands = 1,
    .options = (const command_option[]){{"output", "DIR", "a new or empty folder (default: CASE-run1, CASE-run2, ...)"},
                                        {"overwrite", NULL, "replace an earlier run in that folder"},
                                        {"restart", NULL,
                                         "go on from the checkpoint in that folder, or in the last CASE-runN"},
                                        {0}},
    .run = run_case};
