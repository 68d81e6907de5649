/* Matrices and vectors from Matrix Market files, and vectors to them. */
#include "lib/comm/route.h"
#include "lib/io/market_entries.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/context.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/ranks.h"
#include "lib/sparse/matrix.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <weft/number.h>

weft_status weft_market_read_header(weft_context *context, const char *path, weft_market_header *header) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(header);
  weft_market_entries entries;
  WEFT_TRY(weft_market_parse(context, path, true, false, NULL, &entries));
  *header = entries.header;
  return WEFT_OK;
}

static void free_entries(weft_market_entries *entries, weft_pool *pool) {
  for (int i = 0; i < WEFT_COUNT(entries->index_pools); i++) weft_pool_free(&entries->index_pools[i]);
  weft_pool_free(pool);
}

static weft_status narrow(weft_pool *pool, const char *path, weft_global count, const void **values) {
  const double *wide = *values;
  float *floats = NULL;
  WEFT_NEW(pool, floats, count);
  for (weft_global i = 0; i < count; i++) {
    WEFT_CHECK(fabs(wide[i]) <= (double)FLT_MAX, WEFT_ERROR_INPUT, "%s holds %g, which is too large for a float", path,
               wide[i]);
    floats[i] = (float)wide[i];
  }
  *values = floats;
  return WEFT_OK;
}

static weft_status read_matrix(weft_context *context, weft_pool *pool, weft_market_entries *e, const char *path,
                               weft_type type, weft_matrix **matrix) {
  weft_type_facts facts;
  WEFT_TRY(weft_type_describe(type, &facts));
  WEFT_TRY(weft_market_parse(context, path, false, facts.width == 2, pool, e));
  weft_triplets triplets = {e->header.rows, e->header.columns, e->count, e->rows, e->columns, e->values, type};
  if (facts.real == WEFT_MOVE_FLOAT)
    WEFT_TRY_ALL(context, narrow(pool, path, e->count * facts.width, &triplets.values));
  return weft_matrix_create_from(context, &triplets, e->index_pools, matrix);
}

weft_status weft_market_read_matrix(weft_context *context, const char *path, weft_type type, weft_matrix **matrix) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(matrix);
  *matrix = NULL;
  weft_pool pool = {0};
  weft_market_entries entries = {0};
  const weft_status status = read_matrix(context, &pool, &entries, path, type, matrix);
  free_entries(&entries, &pool);
  return status;
}

/* Its parts must number their entries in order of rank and part. Gives the first index of this rank. */
static weft_status check_vector_kind(const weft_layout *layout, weft_type type, weft_global *first) {
  WEFT_CHECK(type == WEFT_DOUBLE || type == WEFT_COMPLEX_DOUBLE, WEFT_ERROR_ARGUMENT,
             "a vector in a file has doubles, real or complex");
  weft_global count = 0;
  for (int p = 0; p < layout->part_count; p++) count += layout->parts[p].owned_count;
  weft_global next = *first = weft_ranks_offset(layout->context->comm, count);
  bool in_order = true;
  for (const weft_layout_part *part = layout->parts; part < layout->parts + layout->part_count;
       next += part++->owned_count)
    in_order &= part->owned_count == 0 || (part->first == next && !part->ids && !part->ranges);
  return weft_agree(layout->context,
                    in_order
                        ? WEFT_OK
                        : WEFT_FAIL(WEFT_ERROR_ARGUMENT, "a vector in a file needs entries in order of rank and part"));
}

typedef struct {
  int rank, column;
  weft_global row;
  double value[2];
} component;

/* The last of `count` that starts at or before `row`. */
static int find_share(const weft_global *starts, int count, weft_global row) {
  int low = 0;
  for (int high = count; high - low > 1;) *(starts[(low + high) / 2] <= row ? &low : &high) = (low + high) / 2;
  return low;
}

static weft_status address(weft_pool *pool, const weft_market_entries *e, int width, int rank_count,
                           const weft_global *firsts, weft_records *records) {
  component *components = NULL;
  WEFT_NEW(pool, components, e->count);
  for (weft_global i = 0; i < e->count; i++)
    components[i] = (component){find_share(firsts, rank_count, e->rows[i]),
                                (int)e->columns[i],
                                e->rows[i],
                                {e->values[i * width], width == 2 ? e->values[2 * i + 1] : 0}};
  *records = (weft_records){components, (size_t)e->count};
  return WEFT_OK;
}

/* The rank's entries are in order, part after part. The caller releases the parts. */
static weft_status add_components(weft_vector *vector, int width, weft_global first, weft_records records) {
  const weft_layout *layout = vector->layout;
  void *owned[WEFT_MAX_PARTS];
  weft_global starts[WEFT_MAX_PARTS + 1] = {first};
  for (int p = 0; p < layout->part_count; p++) {
    WEFT_TRY(weft_vector_acquire_any(vector, p, WEFT_READ_WRITE, &owned[p], NULL));
    starts[p + 1] = starts[p] + layout->parts[p].owned_count;
  }
  int p = 0;
  for (const component *c = records.items; c < (component *)records.items + records.count; c++) {
    if (c->row < starts[p] || c->row >= starts[p + 1]) p = find_share(starts, layout->part_count, c->row);
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a rank that gets an entry has a part
    double *number = (double *)owned[p] + ((c->row - starts[p]) * vector->block + c->column) * width;
    for (int w = 0; w < width; w++) number[w] += c->value[w];
  }
  return WEFT_OK;
}

static weft_status read_vector(weft_layout *layout, weft_pool *pool, weft_market_entries *e, const char *path,
                               weft_type type, weft_vector **vector) {
  weft_context *context = layout->context;
  const int width = type == WEFT_COMPLEX_DOUBLE ? 2 : 1;
  weft_global first = 0;
  WEFT_TRY(check_vector_kind(layout, type, &first));
  WEFT_TRY(weft_market_parse(context, path, false, width == 2, pool, e));
  WEFT_CHECK(e->header.rows == layout->size && e->header.columns >= 1 && e->header.columns <= WEFT_MAX_BLOCK,
             WEFT_ERROR_INPUT,
             "%s has %" PRId64 " rows and %" PRId64 " columns, where %" PRId64 " rows and 1 to %d columns are needed",
             path, e->header.rows, e->header.columns, layout->size, WEFT_MAX_BLOCK);
  weft_global *firsts = weft_pool_allocate(pool, (size_t)context->rank_count, sizeof *firsts);
  WEFT_TRY_ALL(context, firsts ? WEFT_OK : WEFT_ERROR_MEMORY);
  weft_ranks_allgather(context->comm, &first, sizeof first, firsts);
  weft_records records = {0};
  WEFT_TRY(weft_route(context, address(pool, e, width, context->rank_count, firsts, &records), pool, sizeof(component),
                      &records));
  WEFT_TRY(weft_vector_create_typed(layout, (int)e->header.columns, type, vector));
  const weft_status status = add_components(*vector, width, first, records);
  for (int p = 0; p < layout->part_count; p++) weft_vector_release(*vector, p);
  return weft_agree(context, status);
}

weft_status weft_market_read_vector(weft_layout *layout, const char *path, weft_type type, weft_vector **vector) {
  WEFT_REQUIRE(layout);
  WEFT_REQUIRE(vector);
  weft_pool pool = {0};
  weft_vector *made = NULL;
  weft_market_entries entries = {0};
  const weft_status status = read_vector(layout, &pool, &entries, path, type, &made);
  free_entries(&entries, &pool);
  if (status != WEFT_OK) weft_vector_destroy(made);
  *vector = status == WEFT_OK ? made : NULL;
  return status;
}

enum { CHUNK_LINES = 4096, CHUNK = CHUNK_LINES * 2 * WEFT_NUMBER_SIZE, TEXT_TAG = 2 };

typedef struct {
  const double *first;
  int count, length; /* of its lines, and of their text */
  char text[CHUNK];
} chunk;

/* Chunks that are worded at once. */
typedef struct {
  const weft_vector *vector;
  FILE *file;
  chunk *chunks;
  int count, room;
} wording;

static int width_of(const weft_vector *vector) { return vector->type == WEFT_COMPLEX_DOUBLE ? 2 : 1; }

static weft_status word_chunk(void *data, int index) {
  const wording *w = data;
  chunk *c = &w->chunks[index];
  const int width = width_of(w->vector);
  char *at = c->text;
  for (int line = 0; line < c->count; line++)
    for (int i = 0; i < width; i++) {
      at = weft_number_write(c->first[(size_t)line * w->vector->block * width + i], at);
      *at++ = i + 1 < width ? ' ' : '\n';
    }
  c->length = (int)(at - c->text);
  return WEFT_OK;
}

/* Each rank words its own values, and rank 0 takes their text in turn. An empty message ends a rank's column. */
static void pass_on(const weft_context *context, const char *text, int length, FILE *file) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (context->rank == 0)
    (void)fwrite(text, 1, (size_t)length, file);
  else
    MPI_Issend(text, length, MPI_CHAR, 0, TEXT_TAG, context->comm, &request);
  weft_ranks_wait(&request);
}

/* Other ranks wait for the text, so without memory for a parallel loop it is worded here. */
static void flush_chunks(wording *w) {
  weft_context *context = w->vector->layout->context;
  const bool worded = weft_parallel(context, w->count, word_chunk, w) == WEFT_OK;
  for (int i = 0; i < w->count; i++) {
    if (!worded) word_chunk(w, i);
    pass_on(context, w->chunks[i].text, w->chunks[i].length, w->file);
  }
  w->count = 0;
}

static void write_column(wording *w, int column) {
  const weft_vector *vector = w->vector;
  const weft_context *context = vector->layout->context;
  for (int p = 0; p < vector->layout->part_count; p++) {
    const double *values = vector->parts[p].arrays[WEFT_OWNED_SIDE].host;
    for (int64_t first = 0, end = vector->layout->parts[p].owned_count; first < end; first += CHUNK_LINES) {
      w->chunks[w->count].first = values + (first * vector->block + column) * width_of(vector);
      w->chunks[w->count].count = (int)(end - first < CHUNK_LINES ? end - first : CHUNK_LINES);
      if (++w->count == w->room) flush_chunks(w);
    }
  }
  flush_chunks(w);
  char *text = w->chunks->text;
  if (context->rank > 0) pass_on(context, text, 0, w->file);
  for (int rank = 1, length = 0; context->rank == 0 && rank < context->rank_count; rank += length == 0) {
    MPI_Status status;
    MPI_Recv(text, CHUNK, MPI_CHAR, rank, TEXT_TAG, context->comm, &status);
    MPI_Get_count(&status, MPI_CHAR, &length);
    pass_on(context, text, length, w->file);
  }
}

static weft_status acquire_all(weft_vector *vector, const FILE *file) {
  WEFT_CHECK(file || vector->layout->context->rank > 0, WEFT_ERROR_ARGUMENT, "the file for a vector is NULL");
  WEFT_TRY(weft_vector_check_dense(vector));
  for (int p = 0; p < vector->layout->part_count; p++) {
    WEFT_CHECK(starpu_data_get_home_node(weft_vector_owned(vector, p)) == STARPU_MAIN_RAM, WEFT_ERROR_UNSUPPORTED,
               "an array on a GPU must be copied to one of Weft's vectors to be written");
    WEFT_TRY(weft_vector_acquire_any(vector, p, WEFT_READ, &(void *){0}, NULL));
  }
  return WEFT_OK;
}

weft_status weft_market_write_vector(weft_vector *vector, FILE *file) {
  WEFT_REQUIRE(vector);
  weft_context *context = vector->layout->context;
  weft_global first = 0;
  WEFT_TRY(check_vector_kind(vector->layout, vector->type, &first));
  weft_pool pool = {0};
  wording w = {vector, file, .room = 2 * weft_parallel_width()};
  w.chunks = weft_pool_allocate(&pool, (size_t)w.room, sizeof *w.chunks);
  weft_status status = weft_agree(context, w.chunks ? acquire_all(vector, file) : WEFT_ERROR_MEMORY);
  if (status == WEFT_OK && w.chunks) {
    if (context->rank == 0)
      (void)fprintf(file, "%%%%MatrixMarket matrix array %s general\n%" PRId64 " %d\n",
                    vector->type == WEFT_DOUBLE ? "real" : "complex", vector->layout->size, vector->block);
    for (int column = 0; column < vector->block; column++) write_column(&w, column);
    status = weft_agree(context, context->rank > 0 || (fflush(file) == 0 && !ferror(file))
                                     ? WEFT_OK
                                     : WEFT_FAIL(WEFT_ERROR_OUTPUT, "cannot write the vector: %m"));
  }
  for (int p = 0; p < vector->layout->part_count; p++) weft_vector_release(vector, p);
  weft_pool_free(&pool);
  return status;
}
