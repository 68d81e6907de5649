/* weft bench survey: times each row of each family at three sizes, beside a plain copy of as many bytes. */
#include "apps/bench/survey/survey.h"

#include "apps/bench/matrices.h"

#include <malloc.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef WEFT_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

static const struct {
  const char *name;
  void (*run)(survey *s);
} families[] = {{"vectors", survey_vectors},         {"numbers", survey_numbers},   {"halos", survey_halos},
                {"collectives", survey_collectives}, {"matrices", survey_matrices}, {"solvers", survey_solvers},
                {"meshes", survey_meshes},           {"forms", survey_forms},       {"mechanisms", survey_mechanisms},
                {"reactors", survey_reactors},       {"problems", survey_problems}, {"flames", survey_flames}};

static const double BATCH_SECONDS = 0.004, LONG_CALL = 0.05;

const char *survey_path(survey *s, const char *name, const char *ending) {
  snprintf(s->path, sizeof s->path, "%s/%s-%d.%s", s->line->operands[1], name, s->size, ending);
  return s->path;
}

double survey_file_bytes(const survey *s) {
  struct stat status;
  return stat(s->path, &status) == 0 ? (double)status.st_size : 0;
}

weft_local survey_share(const survey *s, long count) {
  const long rank = weft_rank(s->context), ranks = weft_rank_count(s->context);
  return (weft_local)(count * (rank + 1) / ranks - count * rank / ranks);
}

void *survey_allocate(survey *s, size_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  SURVEY_PREPARE(s, memory ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory"));
  if (s->status == WEFT_OK) return memory;
  free(memory);
  return NULL;
}

weft_status survey_fill(weft_vector *v) {
  const weft_layout *layout = weft_vector_layout(v);
  const long block = weft_vector_block(v);
  for (int p = 0; p < weft_layout_part_count(layout); p++) {
    const weft_layout_part *part = weft_layout_get_part(layout, p);
    double *values = NULL;
    WEFT_TRY(weft_vector_acquire(v, p, WEFT_WRITE, &values, NULL));
    for (long i = 0; i < part->owned_count * block; i++) values[i] = recipe_input(part->first * block + i);
    weft_vector_release(v, p);
  }
  return WEFT_OK;
}

/* The bounds come from copies of 1 KiB, 4 KiB, ... 256 MiB, shared among the ranks. */
static size_t rung_bytes(const survey *s, int rung) {
  return ((size_t)1024 << 2 * rung) / (size_t)weft_rank_count(s->context);
}

static void copy(bool on_gpu, char *memory, size_t bytes, int count) {
  void *(*volatile const host_copy)(void *, const void *, size_t) = memcpy; /* or repeats would be dropped */
  for (int i = 0; !on_gpu && i < count; i++) host_copy(memory + bytes, memory, bytes);
#ifdef WEFT_HAVE_CUDA
  for (int i = 0; on_gpu && i < count; i++) cudaMemcpyAsync(memory + bytes, memory, bytes, cudaMemcpyDeviceToDevice, 0);
  if (on_gpu) cudaStreamSynchronize(0);
#endif
}

static void time_copies(survey *s, bool on_gpu, int rungs, double *rates) {
  const weft_region_options options = {2 * rung_bytes(s, rungs - 1), NULL, on_gpu ? WEFT_DEVICE_CUDA : WEFT_DEVICE_CPU};
  weft_region *region = NULL;
  void *memory = NULL;
  SURVEY_PREPARE(s, weft_region_create(s->context, &options, &region));
  SURVEY_PREPARE(s, weft_region_acquire(region, WEFT_WRITE, &memory));
  if (memory && !on_gpu) memset(memory, 1, options.bytes);
  for (int rung = 0; rung < SURVEY_RUNGS && memory && s->status == WEFT_OK; rung++) {
    const size_t bytes = rung_bytes(s, rung < rungs ? rung : rungs - 1);
    const int count = on_gpu || bytes < 1 << 20 ? 32 : 1;
    double best = INFINITY;
    for (int batch = 0; batch < SURVEY_BATCHES; batch++) {
      (void)weft_agree(s->context, WEFT_OK);
      const double start = MPI_Wtime();
      copy(on_gpu, memory, bytes, count);
      best = fmin(best, bench_seconds_since(s->context, start));
    }
    rates[rung] = 2.0 * (double)bytes * count * weft_rank_count(s->context) / best;
  }
  weft_region_destroy(region);
}

static double bound_of(const survey *s, double bytes) {
  const double place = fmin(fmax(log2(bytes / 2048) / 2, 0), SURVEY_RUNGS - 1.001);
  const double *rate = &s->copy_rates[s->row.kind == AS_TASKS][(int)place];
  return bytes / (rate[0] * pow(rate[1] / rate[0], place - floor(place)));
}

/* On all ranks, without what is free. */
static double resident_bytes(const survey *s) {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  char text[128] = "0 0";
  FILE *file = fopen("/proc/self/statm", "r");
  const char *second = file && fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
  if (file) fclose(file);
  double pages = second ? strtod(second, NULL) : 0;
  MPI_Allreduce(MPI_IN_PLACE, &pages, 1, MPI_DOUBLE, MPI_SUM, weft_comm(s->context));
  return pages * (double)sysconf(_SC_PAGESIZE);
}

static weft_status sum_squares(weft_context *context, weft_vector *v, double *sum) {
  double squares[WEFT_MAX_BLOCK] = {0};
  weft_scalar *scalar = NULL;
  WEFT_TRY(weft_scalar_create(context, weft_vector_block(v), &scalar));
  weft_status status = weft_vector_dot(v, v, scalar);
  if (status == WEFT_OK) status = weft_scalar_get(scalar, squares);
  weft_scalar_destroy(scalar);
  for (int i = 0; i < weft_vector_block(v); i++) *sum += squares[i];
  return status;
}

static bool start_batch(survey *s, long calls) {
  s->row.calls = s->row.left = calls;
  if (s->status == WEFT_OK) s->status = weft_wait(s->context);
  s->row.start = MPI_Wtime();
  return s->status == WEFT_OK;
}

bool survey_begin(survey *s, survey_kind kind, const char *name) {
  s->row.name = name;
  s->row.kind = kind;
  s->row.batch = -1;
  s->check = 0;
  if (s->result) SURVEY_PREPARE(s, weft_vector_set(s->result, 1));
  if (kind == SET_UP && start_batch(s, 1)) s->row.resident = -resident_bytes(s);
  return start_batch(s, 1);
}

static bool end_row(survey *s, double seconds, double bytes) {
  json_t *result = json_pack(
      "{so ss sf sf ss ss si sf ss sf sf}", "case", json_sprintf("%s, %.0f %s", s->row.name, s->items, s->noun), "unit",
      "us", "value", 1e6 * seconds, "check", s->row.check, "family", s->family, "operation", s->row.name, "size",
      s->size, "items", s->items, "noun", s->noun, "first", 1e6 * s->row.first, "bound", 1e6 * bound_of(s, bytes));
  if (s->row.kind == SET_UP) json_object_set_new(result, "bytes", json_real(s->row.resident + resident_bytes(s)));
  SURVEY_PREPARE(s, print_result(s->line, result));
  fflush(stdout);
  return false;
}

/* After the first call come three batches, of which the median counts; or if calls are long, one more. */
bool survey_again(survey *s, double bytes) {
  if (s->status == WEFT_OK && --s->row.left > 0) return true;
  if (s->status == WEFT_OK) s->status = weft_wait(s->context);
  if (s->status != WEFT_OK) return false;
  const double seconds = bench_seconds_since(s->context, s->row.start) / (double)s->row.calls;
  if (s->row.batch < 0) {
    s->row.batch = 0;
    s->row.first = seconds;
    s->row.check = s->check;
    if (s->result) s->status = sum_squares(s->context, s->result, &s->row.check);
    if (s->row.kind == SET_UP) return end_row(s, seconds, bytes);
  } else if (seconds > LONG_CALL) {
    return end_row(s, seconds, bytes);
  } else if (bench_batch_counts(BATCH_SECONDS, s->row.calls, seconds)) {
    s->row.seconds[s->row.batch++] = seconds;
  }
  if (s->row.batch < SURVEY_BATCHES) return start_batch(s, bench_calls_for(BATCH_SECONDS, seconds));
  return end_row(s, bench_median(s->row.seconds, SURVEY_BATCHES), bytes);
}

static weft_status run(const command_line *line, bool quick) {
  WEFT_CHECK(line->operand_count == 2 || line->operand_count == 3, WEFT_ERROR_ARGUMENT,
             "usage: weft bench survey FOLDER [PATTERN], with a folder from apps/bench/survey/inputs.py");
  const char *pattern = line->operand_count > 2 ? line->operands[2] : "";
  survey s = {.line = line, .context = line->context};
  const int rungs = quick ? SURVEY_RUNGS - 3 : SURVEY_RUNGS;
  time_copies(&s, false, rungs, s.copy_rates[0]);
  memcpy(s.copy_rates[1], s.copy_rates[0], sizeof s.copy_rates[0]);
  if (bench_on_gpu(s.context)) time_copies(&s, true, rungs, s.copy_rates[1]);
  for (size_t f = 0; f < sizeof families / sizeof *families; f++) {
    if (!strstr(families[f].name, pattern)) continue;
    s.family = families[f].name;
    for (s.size = 0; s.size < (quick ? 1 : SURVEY_SIZES) && s.status == WEFT_OK; s.size++) {
      families[f].run(&s);
      s.result = NULL;
    }
  }
  WEFT_CHECK(s.family, WEFT_ERROR_ARGUMENT, "no family of operations has '%s' in its name", pattern);
  return s.status;
}

const benchmark survey_benchmark = {"survey", "every operation at three sizes: FOLDER [PATTERN]", run};
