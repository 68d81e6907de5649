/* What the survey's families of operations are written with: a line for each operation. */
#ifndef WEFT_BENCH_SURVEY_H
#define WEFT_BENCH_SURVEY_H

#include "apps/bench/bench.h"

#include <limits.h>

enum { SURVEY_SIZES = 3, SURVEY_BATCHES = 3, SURVEY_RUNGS = 10 };

typedef enum {
  SET_UP,  /* called once, since later rows use what it makes */
  ON_HOST, /* repeated */
  AS_TASKS /* repeated, and bound by the memory of the parts' device */
} survey_kind;

typedef struct {
  const command_line *line;
  weft_context *context;
  int size;           /* 0: small, 1: usual, 2: ten times that */
  weft_status status; /* no row runs after an error */
  double items;       /* on all ranks, in the rows that follow */
  const char *noun;   /* for them */

  /* Optional. The vector is all ones before a row, and the sum of its squares after the first call is the check. */
  weft_vector *result;
  double check; /* or a row sets this */

  /* The rest is the clock's own. */
  const char *family;
  double copy_rates[2][SURVEY_RUNGS]; /* on the host and on the parts' device */
  char path[PATH_MAX];
  struct {
    const char *name;
    survey_kind kind;
    int batch;
    long calls, left;
    double start, first, seconds[SURVEY_BATCHES], resident, check;
  } row;
} survey;

/* Times `call` and prints the result. `bytes` is what it must read and write on all
 * ranks, for the bound; it is taken after the call. Collective. */
#define SURVEY_ROW(s, kind, name, bytes, call)                                                                         \
  for (bool more = survey_begin(s, kind, name); more; more = survey_again(s, (s)->status ? 0 : (double)(bytes)))       \
  (s)->status = (call)

bool survey_begin(survey *s, survey_kind kind, const char *name);
bool survey_again(survey *s, double bytes);

/* Runs what the next rows need, without timing it. Collective. */
#define SURVEY_PREPARE(s, call) ((s)->status = (s)->status ? (s)->status : weft_agree((s)->context, call))

/* FOLDER/NAME-SIZE.ENDING, until the next call. */
const char *survey_path(survey *s, const char *name, const char *ending);

/* Of the file at the last such path. */
double survey_file_bytes(const survey *s);

/* This rank's share of `count`. */
weft_local survey_share(const survey *s, long count);

/* Zeros, or NULL with a failed status on all ranks. Collective. */
void *survey_allocate(survey *s, size_t count, size_t size);

/* Gives each value of a vector of doubles a number from 0.1 to 1.1, by its global index. */
weft_status survey_fill(weft_vector *v);

void survey_vectors(survey *s);
void survey_numbers(survey *s);
void survey_halos(survey *s);
void survey_collectives(survey *s);
void survey_matrices(survey *s);
void survey_solvers(survey *s);
void survey_meshes(survey *s);
void survey_forms(survey *s);
void survey_mechanisms(survey *s);
void survey_reactors(survey *s);
void survey_problems(survey *s);
void survey_flames(survey *s);

#endif
