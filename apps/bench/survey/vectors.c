/* The survey's rows for vectors, scalars, graphs, and numbers as text. */
#include "apps/bench/survey/survey.h"

#include <stdlib.h>
#include <string.h>
#include <weft/task.h>

enum { BLOCK = 7 };

typedef struct {
  weft_layout *layout;
  weft_vector *x, *y, *z;
  weft_scalar *sums, *square;
  double bytes; /* of one vector */
} vectors;

static void *values_of(void *buffer) {
  return (void *)STARPU_VECTOR_GET_PTR(buffer); // NOLINT(performance-no-int-to-ptr): StarPU keeps it as a number
}

static void copy_on_cpu(void *buffers[], void *arguments) {
  (void)arguments;
  memcpy(values_of(buffers[1]), values_of(buffers[0]), STARPU_VECTOR_GET_NX(buffers[0]) * sizeof(double[BLOCK]));
}

#ifdef WEFT_HAVE_CUDA
static void copy_on_gpu(void *buffers[], void *arguments) {
  (void)arguments;
  cudaMemcpyAsync(values_of(buffers[1]), values_of(buffers[0]),
                  STARPU_VECTOR_GET_NX(buffers[0]) * sizeof(double[BLOCK]), cudaMemcpyDeviceToDevice,
                  starpu_cuda_get_local_stream());
}
#endif

static weft_status map_copy(const vectors *v) {
  static struct starpu_codelet codelet = {.name = "own_copy",
                                          .cpu_funcs = {copy_on_cpu},
#ifdef WEFT_HAVE_CUDA
                                          .cuda_funcs = {copy_on_gpu},
                                          .cuda_flags = {STARPU_CUDA_ASYNC},
#endif
                                          .nbuffers = STARPU_VARIABLE_NBUFFERS};
  const weft_map_vector uses[] = {{v->x, WEFT_READ}, {v->z, WEFT_WRITE}};
  return weft_vector_map(&(weft_map){.codelet = &codelet, .vector_count = 2, .vectors = uses});
}

static weft_status dot_and_get(survey *s, const vectors *v) {
  double sums[BLOCK];
  WEFT_TRY(weft_vector_dot(v->x, v->y, v->sums));
  WEFT_TRY(weft_scalar_get(v->sums, sums));
  s->check = sums[BLOCK - 1];
  return WEFT_OK;
}

static weft_status copy_and_visit(const vectors *v) {
  WEFT_TRY(weft_vector_copy(v->z, v->y));
  for (int part = 0; part < weft_layout_part_count(v->layout); part++) {
    double *owned = NULL;
    WEFT_TRY(weft_vector_acquire(v->y, part, WEFT_READ_WRITE, &owned, NULL));
    weft_vector_release(v->y, part);
  }
  return weft_vector_copy(v->y, v->z);
}

static weft_status record_copies(weft_context *context, const vectors *v, weft_graph **graph) {
  WEFT_TRY(weft_graph_begin(context));
  weft_status status = WEFT_OK;
  for (int i = 0; i < 5 && status == WEFT_OK; i++) status = weft_vector_copy(i % 2 ? v->z : v->x, i % 2 ? v->y : v->z);
  WEFT_TRY(weft_graph_end(context, graph));
  return status;
}

static void arithmetic(survey *s, const vectors *v) {
  const double n = v->bytes;
  double numbers[BLOCK * BLOCK];
  for (int i = 0; i < BLOCK * BLOCK; i++) numbers[i] = 1.0 / (i + 1);
  SURVEY_ROW(s, AS_TASKS, "vector_dot, scalar_get", 2 * n, dot_and_get(s, v));
  SURVEY_ROW(s, AS_TASKS, "vector_sum", n, weft_vector_sum(v->x, v->sums));
  SURVEY_ROW(s, AS_TASKS, "vector_min", n, weft_vector_min(v->x, v->sums));
  SURVEY_ROW(s, AS_TASKS, "vector_max", n, weft_vector_max(v->x, v->sums));
  SURVEY_ROW(s, AS_TASKS, "vector_gram", 2 * n, weft_vector_gram(v->x, v->y, v->square));
  SURVEY_ROW(s, AS_TASKS, "scalar_set", 0, weft_scalar_set(v->square, numbers));
  s->result = v->z;
  SURVEY_ROW(s, AS_TASKS, "vector_transform", 2 * n, weft_vector_transform(1, v->x, v->square, 0, v->z));
  SURVEY_ROW(s, AS_TASKS, "vector_set", n, weft_vector_set(v->z, 2));
  SURVEY_ROW(s, AS_TASKS, "vector_copy", 2 * n, weft_vector_copy(v->x, v->z));
  SURVEY_ROW(s, AS_TASKS, "vector_combine", 3 * n, weft_vector_combine(2, v->x, 3, v->y, v->z));
  SURVEY_ROW(s, AS_TASKS, "vector_add_scaled", 3 * n, weft_vector_add_scaled(2, v->sums, v->x, v->z));
  SURVEY_ROW(s, AS_TASKS, "vector_multiply", 3 * n, weft_vector_multiply(v->x, v->y, v->z));
  SURVEY_ROW(s, AS_TASKS, "vector_divide", 3 * n, weft_vector_divide(v->x, v->y, v->z));
  /* Every line of the cache that holds some of the columns is moved whole. */
  SURVEY_ROW(s, AS_TASKS, "vector_copy_columns, 3", 3 * n, weft_vector_copy_columns(v->x, 1, 3, v->z, 4));
  SURVEY_ROW(s, AS_TASKS, "vector_map, a copy", 2 * n, map_copy(v));
  SURVEY_ROW(s, ON_HOST, "vector_acquire between copies", 4 * n, copy_and_visit(v));
  weft_graph *graph = NULL;
  s->result = NULL;
  SURVEY_ROW(s, SET_UP, "graph_begin, graph_end, 5 copies", 0, record_copies(s->context, v, &graph));
  SURVEY_ROW(s, AS_TASKS, "graph_replay", 10 * n, weft_graph_replay(graph));
  weft_graph_destroy(graph);
}

static void other_types(survey *s, const vectors *v) {
  weft_vector *x = NULL, *z = NULL, *singles = NULL, *complexes = NULL;
  weft_scalar *pairs = NULL;
  SURVEY_PREPARE(s, weft_vector_view(v->x, 1, 3, &x));
  SURVEY_PREPARE(s, weft_vector_view(v->z, 4, 3, &z));
  SURVEY_PREPARE(s, weft_vector_create_typed(v->layout, BLOCK, WEFT_FLOAT, &singles));
  SURVEY_PREPARE(s, weft_vector_create_typed(v->layout, 3, WEFT_COMPLEX_DOUBLE, &complexes));
  SURVEY_PREPARE(s, weft_scalar_create(s->context, 6, &pairs));
  s->result = v->z;
  SURVEY_ROW(s, AS_TASKS, "vector_combine, views of 3", 3 * v->bytes, weft_vector_combine(2, x, 0.5, z, z));
  s->result = singles;
  SURVEY_ROW(s, AS_TASKS, "vector_combine, floats", v->bytes, weft_vector_combine(2, singles, -1, singles, singles));
  s->result = NULL;
  SURVEY_ROW(s, AS_TASKS, "vector_dot, complex", v->bytes * 6 / 7, weft_vector_dot(complexes, complexes, pairs));
  weft_scalar_destroy(pairs);
  weft_vector_destroy(complexes);
  weft_vector_destroy(singles);
  weft_vector_destroy(z);
  weft_vector_destroy(x);
}

void survey_vectors(survey *s) {
  const long entries = (long[]){101, 300007, 3000073}[s->size];
  vectors v = {.bytes = (double)entries * sizeof(double[BLOCK])};
  s->items = (double)entries;
  s->noun = "entries of 7 doubles";
  SURVEY_ROW(s, SET_UP, "layout_create_even", 0,
             weft_layout_create_even(s->context, survey_share(s, entries), &v.layout));
  SURVEY_ROW(s, SET_UP, "vector_create", v.bytes, weft_vector_create(v.layout, BLOCK, &v.x));
  SURVEY_ROW(s, SET_UP, "scalar_create", 0, weft_scalar_create(s->context, BLOCK, &v.sums));
  SURVEY_PREPARE(s, weft_scalar_create(s->context, BLOCK * BLOCK, &v.square));
  SURVEY_PREPARE(s, weft_vector_create(v.layout, BLOCK, &v.y));
  SURVEY_PREPARE(s, weft_vector_create(v.layout, BLOCK, &v.z));
  SURVEY_PREPARE(s, survey_fill(v.x));
  SURVEY_PREPARE(s, weft_vector_set(v.y, 0.7));
  SURVEY_ROW(s, AS_TASKS, "wait, idle", 0, weft_wait(s->context));
  arithmetic(s, &v);
  other_types(s, &v);
  weft_scalar_destroy(v.square);
  weft_scalar_destroy(v.sums);
  weft_vector_destroy(v.z);
  weft_vector_destroy(v.y);
  weft_vector_destroy(v.x);
  weft_layout_destroy(v.layout);
}

static weft_status write_numbers(char *text, int count) {
  for (int i = 0; i < count; i++) {
    text = weft_number_write((i + 0.3) * (i % 3 ? 1e-13 : 7e5) / 7, text);
    *text++ = ' ';
  }
  return WEFT_OK;
}

static weft_status read_numbers(const char *text, int count) {
  double value = 0;
  for (int i = 0; i < count; i++, text++) {
    text = weft_number_read(text, &value);
    WEFT_CHECK(text, WEFT_ERROR_INPUT, "number %d cannot be read back", i);
  }
  return WEFT_OK;
}

void survey_numbers(survey *s) {
  s->items = (double[]){101, 30011, 300109}[s->size];
  s->noun = "numbers";
  const int count = survey_share(s, (long)s->items);
  char *text = survey_allocate(s, (size_t)count, WEFT_NUMBER_SIZE);
  if (!text) return;
  SURVEY_ROW(s, ON_HOST, "number_write", 30 * s->items, write_numbers(text, count));
  SURVEY_ROW(s, ON_HOST, "number_read", 30 * s->items, read_numbers(text, count));
  free(text);
}
