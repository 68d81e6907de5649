/* What the peers that run under MPI share: their cases, their timing, which is that of bench_time(), and their output.
 */
#ifndef WEFT_BENCH_PEER_H
#define WEFT_BENCH_PEER_H

#include <jansson.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline int peer_rank(void) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static inline int peer_rank_count(void) {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

static inline double *peer_doubles(size_t count) {
  double *values = (double *)aligned_alloc(64, (count / 8 + 1) * 64);
  if (!values) abort();
  return (double *)memset(values, 0, count * sizeof *values);
}

/* The next line of rank 0's input, on all ranks; NULL at the end. */
static inline json_t *peer_next_case(void) {
  char line[1024] = "";
  while (peer_rank() == 0 && line[0] != '{')
    if (!fgets(line, sizeof line, stdin)) break;
  MPI_Bcast(line, sizeof line, MPI_CHAR, 0, MPI_COMM_WORLD);
  return json_loads(line, 0, NULL);
}

static inline int peer_integer(const json_t *work, const char *key, size_t index) {
  const json_t *value = json_object_get(work, key);
  return (int)json_integer_value(json_is_array(value) ? json_array_get(value, index) : value);
}

static inline double peer_batch(void (*call)(void *), void (*finish)(void), void *data, long calls) {
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = -MPI_Wtime();
  for (long i = 0; i < calls; i++) call(data);
  if (finish) finish();
  seconds += MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds / (double)calls;
}

static inline int peer_compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median of five batches. `finish`, if there is one, waits for what the calls started. */
static inline double peer_time(void (*call)(void *), void (*finish)(void), void *data, double budget) {
  long calls = 1;
  peer_batch(call, finish, data, 1);
  while (peer_batch(call, finish, data, calls) * (double)calls < budget / 8) calls *= 2;
  double seconds[5];
  for (int i = 0; i < 5; i++) seconds[i] = peer_batch(call, finish, data, calls);
  qsort(seconds, 5, sizeof *seconds, peer_compare);
  return seconds[2];
}

/* Frees `check`. */
static inline void peer_print(const json_t *work, const char *peer, double value, json_t *check) {
  json_t *line =
      json_pack("{sO ss sf so}", "case", json_object_get(work, "case"), "peer", peer, "value", value, "check", check);
  if (peer_rank() == 0 && json_dumpf(line, stdout, 0) == 0) puts("");
  json_decref(line);
}

#endif
