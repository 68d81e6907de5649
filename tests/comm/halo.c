/* Ghost exchange on random layouts against a serial model of it, bit for bit. */
#include "tests/comm/random_layout.h"
#include "tests/comm/regions.h"
#include "tests/comm/values.h"

#include <math.h>
#include <unistd.h>
#include <weft/vector.h>

/* A vector, and what it should hold on all ranks. */
typedef struct {
  weft_vector *vector;
  weft_type type;
  int block, values;
  double *owned;        /* by serial number */
  double **ghosts;      /* by pictured part */
  weft_array arrays[4]; /* by own part, if it wraps them */
} model;

static double *draw_values(picture *p, test_random *random, weft_type type, int count) {
  double *values = weft_pool_allocate(&p->pool, (size_t)count, sizeof *values);
  ck_assert_ptr_nonnull(values);
  for (int i = 0; i < count; i++) values[i] = real_round(type, test_random_real(random, -1000, 1000));
  return values;
}

static size_t array_bytes(const model *m, const weft_array *array, int entries) {
  const weft_global last = (entries - 1) * array->entry_stride + (m->block - 1) * array->column_stride;
  return entries ? (size_t)(last + 1) * (size_t)type_width(m->type) * real_bytes(m->type) : 0;
}

/* Writes the model's values to an array, or compares the two. */
static void visit_array(const model *m, weft_array array, int entries, const double *expected, weft_access access) {
  const int width = type_width(m->type);
  for (int i = 0; i < entries * m->values; i++) {
    const int column = i % m->values / width;
    const size_t place =
        (size_t)((i / m->values * array.entry_stride + column * array.column_stride) * width + i % width);
    if (access == WEFT_READ_WRITE)
      real_set(m->type, array.values, place, expected[i]);
    else if (real_get(m->type, array.values, place) != expected[i])
      ck_abort_msg("type %d, block %d, value %d: %.17g, not %.17g", m->type, m->block, i,
                   real_get(m->type, array.values, place), expected[i]);
  }
}

static void visit(const picture *p, const model *m, weft_access access) {
  for (int i = 0; i < p->own_count; i++) {
    const pictured_part *part = &p->parts[p->own_first + i];
    void *arrays[2];
    TEST_OK(weft_vector_acquire_any(m->vector, i, access, &arrays[0], &arrays[1]));
    ck_assert(!m->arrays[i].values || arrays[0] == m->arrays[i].values);
    const double *expected[2] = {m->owned + (size_t)part->first * m->values, m->ghosts[p->own_first + i]};
    const int counts[2] = {part->owned_count, part->ghost_count};
    for (int side = 0; side < 2; side++) {
      weft_array copy = m->arrays[i].values ? m->arrays[i] : (weft_array){NULL, m->block, 1};
      const size_t bytes = array_bytes(m, &copy, counts[side]);
      copy.values = malloc(bytes + 1);
      copy_anywhere(copy.values, arrays[side], bytes);
      visit_array(m, copy, counts[side], expected[side], access);
      if (access == WEFT_READ_WRITE) copy_anywhere(arrays[side], copy.values, bytes);
      free(copy.values);
    }
    weft_vector_release(m->vector, i);
  }
}

/* The application's arrays: dense, with padded entries, or column by column; on the host or the GPU. */
static void wrap(const picture *p, test_random *random, model *m) {
  const int64_t kind = test_random_integer(random, 0, 2);
  const int64_t host_parity = test_random_integer(random, 0, 2);
  for (int i = 0; i < p->own_count; i++) {
    const int entries = p->parts[p->own_first + i].owned_count + p->parts[p->own_first + i].ghost_count;
    m->arrays[i] = kind < 2 ? (weft_array){NULL, m->block + 3 * kind, 1} : (weft_array){NULL, 1, entries + 2};
    m->arrays[i].values = own_memory(array_bytes(m, &m->arrays[i], entries), (p->own_first + i) % 2 == host_parity);
  }
  TEST_OK(weft_vector_wrap(p->layout, m->block, m->type, m->arrays, &m->vector));
}

static model model_create(picture *p, test_random *random) {
  static const int blocks[] = {1, 1, 2, 3, 8, 11, 300};
  model m = {.type = (weft_type)test_random_integer(random, 0, WEFT_INT64),
             .block = blocks[test_random_integer(random, 0, 6)]};
  m.values = m.block * type_width(m.type);
  if (test_random_integer(random, 0, 1))
    wrap(p, random, &m);
  else
    TEST_OK(weft_vector_create_typed(p->layout, m.block, m.type, &m.vector));
  m.owned = draw_values(p, random, m.type, p->size * m.values);
  m.ghosts = (double **)weft_pool_allocate(&p->pool, (size_t)p->part_count, sizeof(double *));
  ck_assert_ptr_nonnull(m.ghosts);
  for (int i = 0; i < p->part_count; i++)
    m.ghosts[i] = draw_values(p, random, m.type, p->parts[i].ghost_count * m.values);
  visit(p, &m, WEFT_READ_WRITE);
  return m;
}

static void exchange_in_model(const picture *p, const model *m, bool accumulate, const weft_halo_options *o) {
  const int width = type_width(m->type);
  const int end = o->column_count ? o->first_column + o->column_count : m->block;
  for (int i = 0; i < p->part_count; i++) {
    for (int g = 0; g < p->parts[i].ghost_count; g++) {
      for (int v = o->first_column * width; v < end * width; v++) {
        double *owned = &m->owned[p->parts[i].ghosts[g] * m->values + v];
        double *ghost = &m->ghosts[i][g * m->values + v];
        const double sent = real_round(o->single_precision ? WEFT_FLOAT : m->type, accumulate ? *ghost : *owned);
        if (!accumulate)
          *ghost = sent;
        else if (o->reduction == WEFT_SUM)
          *owned = real_round(m->type, *owned + sent), *ghost = 0;
        else
          *owned = o->reduction == WEFT_MIN ? fmin(*owned, sent) : fmax(*owned, sent);
      }
    }
  }
}

static void exchange_at_random(const picture *p, const model *m, test_random *random) {
  weft_halo_options o = {0};
  if (test_random_integer(random, 0, 2) == 0) {
    o.first_column = (int)test_random_integer(random, 0, m->block - 1);
    o.column_count = (int)test_random_integer(random, 0, m->block - o.first_column);
  }
  o.single_precision = !is_integer(m->type) && test_random_integer(random, 0, 3) == 0;
  if (type_width(m->type) == 1 && test_random_integer(random, 0, 1))
    o.reduction = (weft_reduction)test_random_integer(random, 0, WEFT_MAX);
  const bool accumulate = test_random_integer(random, 0, 1);
  TEST_OK(accumulate ? weft_halo_accumulate_with(m->vector, &o) : weft_halo_update_with(m->vector, &o));
  exchange_in_model(p, m, accumulate, &o);
}

/* Several vectors exchange on one plan at once, with no wait between the calls. */
START_TEST(random_exchanges)
{
  test_random random = {100 + (uint64_t)_i};
  picture p = picture_create(&random, (naming)(_i % NAMINGS), _i % 3 ? 40 : 700);
  model models[3];
  for (int m = 0; m < 3; m++) models[m] = model_create(&p, &random);
  for (int round = 0; round < 3; round++) {
    for (int k = 0; k < 6; k++) exchange_at_random(&p, &models[test_random_integer(&random, 0, 2)], &random);
    for (int m = 0; m < 3; m++) visit(&p, &models[m], WEFT_READ);
  }
  exchange_at_random(&p, &models[0], &random); /* destroying waits for it */
  for (int m = 0; m < 3; m++) {
    weft_vector_destroy(models[m].vector);
    for (int i = 0; i < p.own_count; i++) free_own_memory(models[m].arrays[i].values);
  }
  picture_destroy(&p);
  TEST_OK(weft_wait(test_context()));
}
END_TEST

/* Each rank owns ten entries, and the last rank is the one in error. */
START_TEST(bad_layouts_fail_on_every_rank)
{
  weft_context *context = test_context();
  const bool last = weft_rank(context) == weft_rank_count(context) - 1;
  const weft_layout_part good = {.first = 10L * weft_rank(context), .owned_count = 10};
  weft_layout *layout = NULL;
  for (int i = 0; i < 2; i++) {
    weft_layout_part part = good;
    part.ghost_count = last;
    part.ghosts = (weft_global[]){i ? -3 : 10L * weft_rank_count(context)};
    TEST_FAILS(weft_layout_create(context, 1, &part, &layout), WEFT_ERROR_ARGUMENT, "which no rank owns");
    ck_assert_ptr_null(layout);
  }
  const weft_layout_part overlapping[] = {good, {.first = 7, .owned_count = 2}};
  TEST_FAILS(weft_layout_create(context, last ? 2 : 1, overlapping, &layout), WEFT_ERROR_ARGUMENT, "both own 7");
  const weft_layout_part short_ranges = {
      .owned_count = 10, .range_count = 1, .ranges = &(weft_range){good.first, last ? 9 : 10}};
  TEST_FAILS(weft_layout_create(context, 1, &short_ranges, &layout), WEFT_ERROR_ARGUMENT, "hold 9 entries");
  const weft_located_part beyond = {10, last, &(weft_location){0, 0, 10}};
  TEST_FAILS(weft_layout_create_located(context, 1, &beyond, &layout), WEFT_ERROR_ARGUMENT, "no such entry");
  TEST_FAILS(weft_layout_create_even(context, last ? -1 : 5, &layout), WEFT_ERROR_ARGUMENT, "cannot own -1");
}
END_TEST

/* Enough ids for the directory to sort them in several passes. A ghost's value is the entry that it names. */
START_TEST(many_scattered_ids)
{
  enum { OWNED = 5000 };
  weft_context *context = test_context();
  const long first = (long)OWNED * weft_rank(context), all = (long)OWNED * weft_rank_count(context);
  static weft_global ids[OWNED], ghosts[OWNED];
  for (long i = 0; i < OWNED; i++) {
    ids[i] = (first + i) * 7919 % all << 40 * _i;
    ghosts[i] = (first + i) * 31 % all * 7919 % all << 40 * _i;
  }
  const weft_layout_part part = {.owned_count = OWNED, .ghost_count = OWNED, .ghosts = ghosts, .ids = ids};
  weft_layout *layout = NULL;
  weft_vector *v = NULL;
  double *values = NULL;
  TEST_OK(weft_layout_create(context, 1, &part, &layout));
  TEST_OK(weft_vector_create(layout, 1, &v));
  TEST_OK(weft_vector_acquire(v, 0, WEFT_WRITE, &values, NULL));
  for (long i = 0; i < OWNED; i++) values[i] = (double)(first + i);
  weft_vector_release(v, 0);
  TEST_OK(weft_halo_update(v));
  TEST_OK(weft_vector_acquire(v, 0, WEFT_READ, NULL, &values));
  for (long i = 0; i < OWNED; i++) ck_assert_int_eq((long)values[i], (first + i) * 31 % all);
  weft_vector_release(v, 0);
  weft_vector_destroy(v);
  weft_layout_destroy(layout);
  ghosts[17] = _i ? ghosts[17] + 1 : -1;
  TEST_FAILS(weft_layout_create(context, 1, &part, &layout), WEFT_ERROR_ARGUMENT, "ghost 17 of part 0");
}
END_TEST

START_TEST(ranks_that_disagree_get_errors)
{
  weft_context *context = test_context();
  const int rank = weft_rank(context);
  const int ranks = weft_rank_count(context);
  if (ranks == 1) test_skip("needs two ranks");
  const weft_layout_part part = {
      .first = rank, .owned_count = 1, .ghost_count = 1, .ghosts = (weft_global[]){(rank + 1) % ranks}};
  weft_layout *layout = NULL;
  weft_vector *v = NULL;
  TEST_OK(weft_layout_create(context, 1, &part, &layout));
  TEST_FAILS(weft_vector_create(layout, rank ? 3 : 2, &v), WEFT_ERROR_ARGUMENT,
             "block size differs between ranks: 2 and 3");
  TEST_FAILS(weft_vector_create_typed(layout, 1, rank ? WEFT_FLOAT : WEFT_INT32, &v), WEFT_ERROR_ARGUMENT,
             "type differs");
  TEST_OK(weft_vector_create(layout, 4, &v));
  TEST_FAILS(weft_halo_update_with(v, &(weft_halo_options){.first_column = 2, .column_count = 3}), WEFT_ERROR_ARGUMENT,
             "block of 4");
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN); /* MPICH 4.0 reports any request's error there */
  TEST_OK(weft_halo_update_with(v, &(weft_halo_options){.column_count = rank ? 2 : 3}));
  TEST_FAILS(weft_wait(context), WEFT_ERROR_ARGUMENT, "another size");
  ck_assert_int_eq(weft_halo_update_with(v, &(weft_halo_options){.column_count = rank ? 4 : 5}),
                   rank ? WEFT_OK : WEFT_ERROR_ARGUMENT);
  TEST_FAILS(weft_wait(context), WEFT_ERROR_ARGUMENT, "another size");
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  TEST_OK(weft_halo_update(v));
  TEST_OK(weft_wait(context));
  weft_vector_destroy(v);
  weft_layout_destroy(layout);
}
END_TEST

START_TEST(bad_arrays_are_refused)
{
  weft_layout *layout = NULL;
  weft_vector *v = NULL;
  TEST_OK(weft_layout_create_located(test_context(), 1, &(weft_located_part){.owned_count = 4}, &layout));
  void *values = own_memory(12 * sizeof(double), false);
  const bool first = weft_rank(test_context()) == 0;
  TEST_FAILS(weft_vector_wrap(layout, 3, WEFT_DOUBLE, &(weft_array){values, 1, first ? 3 : 4}, &v), WEFT_ERROR_ARGUMENT,
             "strides of 1 and 3");
  TEST_FAILS(weft_vector_wrap(layout, 3, WEFT_DOUBLE, first ? NULL : &(weft_array){.values = values}, &v),
             WEFT_ERROR_ARGUMENT, "NULL");
  TEST_OK(weft_vector_wrap(layout, 3, WEFT_DOUBLE,
                           first ? &(weft_array){values, 1, 4} : &(weft_array){.values = values}, &v));
  TEST_FAILS(weft_vector_set(v, 1), WEFT_ERROR_UNSUPPORTED, "ghost exchange alone");
  weft_vector_destroy(v);
  free_own_memory(values);
  weft_layout_destroy(layout);
}
END_TEST

#ifdef WEFT_HAVE_CUDA

static void dawdle(void *unused) {
  (void)unused;
  usleep(200000);
}

/* The stream writes the owned entry long after the exchange has been submitted. */
START_TEST(a_release_follows_its_stream)
{
  weft_context *context = test_context();
  if (!weft_home_is_gpu(context, 0)) test_skip("needs a GPU");
  const weft_located_part part = {1, 1, &(weft_location){(weft_rank(context) + 1) % weft_rank_count(context), 0, 0}};
  weft_layout *layout = NULL;
  weft_vector *v = NULL;
  TEST_OK(weft_layout_create_located(context, 1, &part, &layout));
  int32_t *values = own_memory(2 * sizeof *values, false);
  TEST_OK(weft_vector_wrap(layout, 1, WEFT_INT32, &(weft_array){.values = values}, &v));
  cudaStream_t stream = NULL;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  TEST_OK(weft_vector_acquire_any(v, 0, WEFT_READ_WRITE, NULL, NULL));
  for (int byte = 1; byte <= 2; byte++) {
    cudaLaunchHostFunc(stream, dawdle, NULL);
    cudaMemsetAsync(values, byte, sizeof *values, stream);
    TEST_OK(weft_vector_release_after(v, 0, stream));
    TEST_OK(weft_halo_update(v));
    TEST_OK(weft_vector_acquire_any(v, 0, WEFT_READ_WRITE, NULL, NULL));
    int32_t ghost = 0;
    copy_anywhere(&ghost, values + 1, sizeof ghost);
    ck_assert_int_eq(ghost, byte * 0x01010101L);
  }
  cudaStreamDestroy(stream);
  weft_vector_destroy(v);
  free_own_memory(values);
  weft_layout_destroy(layout);
}
END_TEST

#endif

Suite *test_suite(void) {
  Suite *suite = suite_create("halo");
  TCase *tests = tcase_create("halo");
  tcase_add_loop_test(tests, random_exchanges, 0, 32);
  tcase_add_test(tests, bad_layouts_fail_on_every_rank);
  tcase_add_loop_test(tests, many_scattered_ids, 0, 2);
  tcase_add_test(tests, ranks_that_disagree_get_errors);
  tcase_add_test(tests, bad_arrays_are_refused);
#ifdef WEFT_HAVE_CUDA
  tcase_add_test(tests, a_release_follows_its_stream);
#endif
  suite_add_tcase(suite, tests);
  return suite;
}
