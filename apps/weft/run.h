/* The pieces of `weft run`: its folder, history, picture and progress line. Calls that return a status are collective.
 */
#ifndef WEFT_APP_RUN_H
#define WEFT_APP_RUN_H

#include <limits.h>
#include <stdio.h>
#include <weft.h>

#define HISTORY_FILE "history.csv"
#define PICTURE_FILE "temperature.png"
#define FIELDS_NAME "fields"

/* Makes the folder for a run's files, and writes its path. Without `wanted`, that is a new one named after the case.
 * A folder that holds anything is refused unless `overwrite` is set, which removes an earlier run's files only. */
weft_status claim_folder(weft_context *context, const char *case_path, const char *wanted, bool overwrite,
                         char folder[PATH_MAX]);

/* The file is open on rank 0 only. Each row is flushed, so a run that is stopped keeps its history. */
typedef struct {
  weft_context *context;
  const weft_case *setup;
  char path[PATH_MAX + sizeof HISTORY_FILE];
  FILE *file;
} history;

weft_status history_open(weft_context *context, const weft_case *setup, const char *folder, history *table);
weft_status history_add(history *table, const weft_flame_summary *summary);
weft_status history_close(history *table);

/* What the history and the result call the summary's `burnt`. */
const char *burnt_name(const weft_case *setup);

/* Draws the temperature, with its scale. In 3D it shows the plane of constant z through the first hot spot. */
weft_status write_picture(weft_context *context, const weft_case *setup, weft_flame *flame, const char *folder);

/* A line on standard error: rewritten in place on a terminal, and elsewhere added now and then. */
typedef struct {
  int steps, steps_done;
  bool silent, on_terminal, unfinished;
  double start, last_step, last_shown; /* clock times */
  double step_seconds;                 /* a recent mean */
} progress;

progress progress_start(bool silent, int steps);
void progress_show(progress *line, int step, double time, double max_temperature);

/* Ends the line, so that a message may follow. */
void progress_stop(progress *line);

#endif
