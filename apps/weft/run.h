/* The pieces of `weft run`: its folder, history, picture and progress line. Calls that return a status are collective.
 */
#ifndef WEFT_APP_RUN_H
#define WEFT_APP_RUN_H

#include <limits.h>
#include <stdio.h>
#include <weft.h>

#define HISTORY_FILE "history.csv"
#define PICTURE_FILE "temperature.png"
#define CHECKPOINT_FILE "checkpoint.h5"
#define FIELDS_NAME "fields"

typedef enum { START_NEW, OVERWRITE, RESTART } folder_use;

/* Where a run writes. Rank 0 holds a lock on it, so that two runs never share one. */
typedef struct {
  weft_context *context;
  char path[PATH_MAX - 64];
  int lock; /* starts as -1 */
} run_folder;

/* For RESTART: finds the folder, which is the case's last numbered one unless it is `wanted`, and tells whether it has
 * a checkpoint. It changes no file. */
weft_status folder_find(run_folder *folder, const char *case_path, const char *wanted, bool *has_checkpoint);

/* Makes the folder for a run from the start. Without `wanted`, that is a new one named after the case. One that holds
 * anything is refused, but that OVERWRITE removes an earlier run's files. */
weft_status folder_claim(run_folder *folder, const char *case_path, const char *wanted, folder_use use);

/* Removes the picture, drafts, and the sets of fields from `first_set` on. */
weft_status folder_rewind(run_folder *folder, int first_set);

void folder_release(run_folder *folder);

/* The path of a file in it, which lasts until the next call. */
const char *folder_file(const run_folder *folder, const char *name);

/* What is read off a flame for a row of the history. */
typedef struct {
  weft_flame_summary summary;
  weft_flame_front front;
  weft_global nodes;
} reading;

/* The file is open on rank 0 only. Each row is flushed, so a run that is stopped keeps its history. */
typedef struct {
  weft_context *context;
  const weft_case *setup;
  char path[PATH_MAX];
  FILE *file;
  int field_count;
  const char *const *field_names; /* until the flame's first step */
  double (*points)[3], *probed;
} history;

/* Touches no file. A probe that lies in no cell is an error. */
weft_status history_prepare(weft_context *context, const weft_case *setup, weft_flame *flame, history *table);

/* Goes on with the history that is there, if any, from its last row up to the flame's time. At time 0 no row stays. */
weft_status history_open(history *table, const run_folder *folder, weft_flame *flame);
weft_status history_add(history *table, weft_flame *flame, const reading *now);
weft_status history_close(history *table);
void history_free(history *table);

/* What the history and the result call the summary's `burnt`. */
const char *burnt_name(const weft_case *setup);

/* Draws the temperature, with its scale. In 3D it shows the plane of constant z through the ignition's centre. */
weft_status write_picture(const run_folder *folder, const weft_case *setup, weft_flame *flame);

/* A line on standard error: rewritten in place on a terminal, and elsewhere added now and then. */
typedef struct {
  double time, end_time; /* simulated */
  bool silent, on_terminal, unfinished;
  double start, last_step, last_shown; /* on the clock */
  double seconds, simulated;           /* recent sums of both */
} progress;

progress progress_start(bool silent, double time, double end_time);

/* After each step. `last` is the latest reading. */
void progress_show(progress *line, double time, const reading *last);

/* Ends the line, so that a message may follow. */
void progress_stop(progress *line);

#endif
