/* Seeded random collectives against MPI's own. */
#include "lib/runtime/ranks.h"
#include "tests/comm/regions.h"
#include "tests/comm/values.h"

#include <unistd.h>
#include <weft/collective.h>
#include <weft/graph.h>

enum { MOST_RANKS = 64 };

/* A region, and on the host what MPI makes of the same bytes. */
typedef struct {
  weft_region *region;
  void *own;
  char *mirror;
  size_t bytes;
} twin;

typedef struct {
  test_random common, mine; /* the same on all ranks, and not */
  MPI_Comm comm;
  int rank, size;
  bool on_host;
  twin twins[2];
  weft_collective *collective;
} trial;

static int draw(test_random *random, int low, int high) { return (int)test_random_integer(random, low, high); }

/* Every third trial runs in two groups, whose ranks are in reverse order. */
static trial trial_begin(int seed) {
  const int rank = weft_rank(test_context());
  trial t = {.common = {(uint64_t)seed}, .mine = {(uint64_t)seed * 1000 + (uint64_t)rank}};
  MPI_Comm_split(MPI_COMM_WORLD, seed % 3 == 2 && rank % 3 == 1, seed % 3 == 2 ? -rank : rank, &t.comm);
  MPI_Comm_rank(t.comm, &t.rank);
  MPI_Comm_size(t.comm, &t.size);
  ck_assert_int_le(t.size, MOST_RANKS);
  t.on_host = draw(&t.mine, 0, 3) == 0 && starpu_cpu_worker_get_count() > 0;
  return t;
}

static void trial_end(trial *t) {
  weft_collective_destroy(t->collective);
  for (twin *w = t->twins; w < t->twins + 2; w++) {
    weft_region_destroy(w->region);
    free_own_memory(w->own);
    free(w->mirror);
  }
  MPI_Comm_free(&t->comm);
  TEST_OK(weft_wait(test_context()));
}

static twin *make_twin(trial *t, int which, size_t bytes) {
  twin *w = &t->twins[which];
  *w = (twin){.own = draw(&t->mine, 0, 2) ? NULL : own_memory(bytes, t->on_host),
              .mirror = calloc(bytes + 1, 1),
              .bytes = bytes};
  const weft_region_options options = {bytes, w->own, t->on_host ? WEFT_DEVICE_CPU : WEFT_DEVICE_AUTO,
                                       draw(&t->mine, 0, 2) ? 1 : t->size};
  TEST_OK(weft_region_create(test_context(), &options, &w->region));
  return w;
}

static void scramble(trial *t, weft_type type) {
  for (twin *w = t->twins; w < t->twins + 2 && w->region; w++) {
    for (size_t i = 0; i < w->bytes / real_bytes(type); i++)
      real_set(type, w->mirror, i, draw(&t->mine, -99999, 99999));
    region_write(w->region, w->mirror, w->bytes);
  }
}

static void assert_holds(weft_region *region, const void *expected, size_t bytes) {
  char *got = malloc(bytes + 1);
  region_read(region, got, bytes);
  ck_assert(got && memcmp(got, expected, bytes) == 0);
  free(got);
}

static void run_and_compare(const trial *t, MPI_Request *mpi) {
  TEST_OK(weft_collective_run(t->collective));
  weft_ranks_wait(mpi);
  for (const twin *w = t->twins; w < t->twins + 2 && w->region; w++) assert_holds(w->region, w->mirror, w->bytes);
}

/* Items of six ints, or of as many bytes, which lie in different ways. */
static MPI_Datatype draw_type(test_random *random, bool of_bytes) {
  MPI_Datatype base = of_bytes ? MPI_BYTE : MPI_INT, inner = MPI_DATATYPE_NULL, type = MPI_DATATYPE_NULL;
  const int kind = draw(random, 0, 5);
  if (kind <= 1) MPI_Type_contiguous(6, base, &inner);
  if (kind == 2) MPI_Type_vector(3, 2, 150, base, &inner);
  if (kind == 3) MPI_Type_indexed(3, (int[]){1, 2, 3}, (int[]){5, 3, 0}, base, &inner); /* dense, but not in order */
  if (kind == 4) MPI_Type_create_subarray(2, (int[]){4, 5}, (int[]){2, 3}, (int[]){1, 2}, MPI_ORDER_C, base, &inner);
  if (kind == 5) MPI_Type_create_struct(1, (int[]){6}, (MPI_Aint[]){8}, &base, &inner);
  MPI_Aint low = 0, extent = 0;
  MPI_Type_get_extent(inner, &low, &extent);
  MPI_Type_create_resized(inner, low, extent + 4L * draw(random, 0, 1), &type);
  MPI_Type_commit(&type);
  MPI_Type_free(&inner);
  return type;
}

typedef struct {
  weft_shares shares;
  weft_global wide[2][MOST_RANKS];
  int counts[MOST_RANKS], displacements[MOST_RANKS];
} shares;

/* Varying shares lie backwards, with gaps. Counts are symmetric, as an exchange in place needs. */
static void draw_shares(trial *t, int which, bool of_bytes, int count, bool varying, shares *s) {
  s->shares = (weft_shares){.type = draw_type(&t->mine, of_bytes), .count = count};
  int items = 0;
  for (int i = 0; i < t->size; i++) {
    const int r = varying ? t->size - 1 - i : i;
    s->wide[0][r] = s->counts[r] = varying ? (count + 1) * ((r + t->rank + r * t->rank) % 3) : count;
    s->wide[1][r] = s->displacements[r] = items;
    items += s->counts[r] + varying;
  }
  MPI_Aint low = 0, extent = 0;
  MPI_Type_get_extent(s->shares.type, &low, &extent);
  s->shares.region = make_twin(t, which, (size_t)(items * extent + low + 3) / 4 * 4)->region;
  s->shares.counts = varying ? s->wide[0] : NULL;
  s->shares.displacements = varying ? s->wide[1] : NULL;
}

START_TEST(all_to_all)
{
  trial t = trial_begin(_i);
  const bool of_bytes = draw(&t.common, 0, 3) == 0, varying = draw(&t.common, 0, 1),
             in_place = draw(&t.common, 0, 3) == 0;
  const int count = (int[]){0, 1, 3, 40, 300}[draw(&t.common, 0, 4)];
  shares in, out;
  draw_shares(&t, 0, of_bytes, count, varying, &in);
  draw_shares(&t, 1, of_bytes, count, varying, &out);
  TEST_OK(weft_alltoall_create(test_context(), t.comm, in_place ? NULL : &out.shares, &in.shares,
                               (weft_alltoall_algorithm)(_i % 4), &t.collective));
  for (int round = 0; round < 3; round++) {
    scramble(&t, WEFT_INT32);
    if (in_place) { /* from a copy, which is the meaning of in place */
      free(t.twins[1].mirror);
      t.twins[1].mirror = calloc(t.twins[0].bytes + t.twins[1].bytes + 1, 1);
      ck_assert_ptr_nonnull(t.twins[1].mirror);
      memcpy(t.twins[1].mirror, t.twins[0].mirror, t.twins[0].bytes);
      region_write(t.twins[1].region, t.twins[1].mirror, t.twins[1].bytes);
    }
    const shares *from = in_place ? &in : &out;
    MPI_Request mpi;
    MPI_Ialltoallv(t.twins[1].mirror, from->counts, from->displacements, from->shares.type, t.twins[0].mirror,
                   in.counts, in.displacements, in.shares.type, t.comm, &mpi);
    run_and_compare(&t, &mpi);
  }
  MPI_Type_free(&in.shares.type);
  MPI_Type_free(&out.shares.type);
  trial_end(&t);
}
END_TEST

static MPI_Datatype mpi_real(weft_type type) {
  return is_double(type) ? MPI_DOUBLE : type == WEFT_INT32 ? MPI_INT32_T : type == WEFT_INT64 ? MPI_INT64_T : MPI_FLOAT;
}

static int draw_count(test_random *random) { return (int[]){0, 1, 17, 1000, 20011}[draw(random, 0, 4)]; }

/* The values are whole numbers, so that the order of a sum does not matter. */
START_TEST(allreduce_and_scan)
{
  trial t = trial_begin(_i);
  const weft_type type = (weft_type)draw(&t.common, 0, WEFT_INT64);
  const int count = draw_count(&t.common), reals = count * type_width(type), kind = _i % 4;
  const weft_reduction reduction =
      type_width(type) == 1 && kind < 2 ? (weft_reduction)draw(&t.common, 0, WEFT_MAX) : WEFT_SUM;
  const twin *in = make_twin(&t, 0, (size_t)reals * real_bytes(type));
  const twin *out = draw(&t.common, 0, 2) ? make_twin(&t, 1, in->bytes) : in;
  TEST_OK(kind < 2 ? weft_allreduce_create(test_context(), t.comm, out->region, in->region, count, type, reduction,
                                           &t.collective)
                   : weft_scan_create(test_context(), t.comm, out->region, in->region, count, type, kind == 3,
                                      &t.collective));
  char *sent = malloc(in->bytes + 1);
  ck_assert_ptr_nonnull(sent);
  for (int round = 0; round < 3; round++) {
    scramble(&t, type);
    memcpy(sent, out->mirror, in->bytes);
    memset(in->mirror, 0, in->bytes); /* MPI leaves rank 0's exclusive sums undefined */
    MPI_Request mpi;
    (kind < 2    ? MPI_Iallreduce
     : kind == 2 ? MPI_Iscan
                 : MPI_Iexscan)(sent, in->mirror, reals, mpi_real(type),
                                (MPI_Op[]){MPI_SUM, MPI_MIN, MPI_MAX}[reduction], t.comm, &mpi);
    run_and_compare(&t, &mpi);
  }
  free(sent);
  trial_end(&t);
}
END_TEST

START_TEST(broadcast)
{
  trial t = trial_begin(_i);
  const int bytes = 4 * draw_count(&t.common), root = draw(&t.common, 0, 63) % t.size;
  const twin *w = make_twin(&t, 0, (size_t)bytes + 8);
  TEST_OK(weft_broadcast_create(test_context(), t.comm, w->region, (size_t)bytes, root, &t.collective));
  for (int round = 0; round < 3; round++) {
    scramble(&t, WEFT_INT32);
    MPI_Request mpi;
    MPI_Ibcast(w->mirror, bytes, MPI_BYTE, root, t.comm, &mpi);
    run_and_compare(&t, &mpi);
  }
  trial_end(&t);
}
END_TEST

/* The root's messages fill a queue several times over before any is read, and it is gone before the last is. */
START_TEST(a_root_far_ahead)
{
  const size_t bytes = (size_t[]){4, 1000, 16385, 128 << 10}[_i];
  trial t = trial_begin(0);
  twin *w = &t.twins[0];
  *w = (twin){.own = own_memory(bytes, false), .mirror = malloc(bytes)};
  TEST_OK(weft_region_create(test_context(), &(weft_region_options){bytes, w->own}, &w->region));
  TEST_OK(weft_broadcast_create(test_context(), t.comm, w->region, bytes, 0, &t.collective));
  for (size_t round = 0; round < 30; round++) {
    for (size_t i = 0; i < bytes; i++) w->mirror[i] = (char)((i + round) % 127);
    if (t.rank == 0) region_write(w->region, w->mirror, bytes);
    if (t.rank > 0 && round % 13 == 0) usleep(30000);
    TEST_OK(weft_collective_run(t.collective));
    assert_holds(w->region, w->mirror, bytes);
  }
  trial_end(&t);
}
END_TEST

/* As part of a graph. */
START_TEST(allgather)
{
  trial t = trial_begin(_i);
  const int count = draw_count(&t.mine);
  const twin *w = make_twin(&t, 0, (size_t)count * 8);
  TEST_OK(weft_allgather_create(test_context(), t.comm, w->region, count, WEFT_COMPLEX_FLOAT, _i % 2, &t.collective));
  weft_region *result = NULL;
  const weft_global *offsets = NULL;
  TEST_OK(weft_allgather_result(t.collective, &result, &offsets));
  int counts[MOST_RANKS], displacements[MOST_RANKS + 1] = {0};
  MPI_Allgather(&count, 1, MPI_INT, counts, 1, MPI_INT, t.comm);
  for (int r = 0; r < t.size; r++) {
    displacements[r + 1] = displacements[r] + counts[r];
    ck_assert_int_eq(offsets[r + 1], displacements[r + 1]);
  }
  weft_graph *graph = NULL;
  TEST_OK(weft_graph_begin(test_context()));
  TEST_OK(weft_collective_run(t.collective));
  TEST_OK(weft_graph_end(test_context(), &graph));
  char *expected = malloc((size_t)displacements[t.size] * 8 + 1);
  for (int round = 0; round < 3; round++) {
    scramble(&t, WEFT_FLOAT);
    TEST_OK(round ? weft_graph_replay(graph) : weft_collective_run(t.collective));
    MPI_Request mpi;
    MPI_Iallgatherv(w->mirror, count, MPI_INT64_T, expected, counts, displacements, MPI_INT64_T, t.comm, &mpi);
    weft_ranks_wait(&mpi);
    assert_holds(result, expected, (size_t)displacements[t.size] * 8);
  }
  free(expected);
  weft_graph_destroy(graph);
  trial_end(&t);
}
END_TEST

/* Rank 0 holds -MAX and the others MAX: all prefixes up to rank 2 fit, though ranks 1 and 2 alone do not. */
START_TEST(scans_report_true_overflow_only)
{
  trial t = trial_begin(0);
  const bool exclusive = _i % 2;
  const int count = _i < 2 ? 1 : 20000;
  const twin *w = make_twin(&t, 0, (size_t)count * sizeof(int32_t));
  real_set(WEFT_INT32, w->mirror, (size_t)count - 1, t.rank ? INT32_MAX : -INT32_MAX);
  region_write(w->region, w->mirror, w->bytes);
  TEST_OK(weft_scan_create(test_context(), t.comm, w->region, w->region, count, WEFT_INT32, exclusive, &t.collective));
  TEST_OK(weft_collective_run(t.collective));
  real_set(WEFT_INT32, w->mirror, (size_t)count - 1, exclusive ? 0 : INT32_MAX);
  if (t.size - exclusive > 3)
    TEST_FAILS(weft_wait(test_context()), WEFT_ERROR_NUMERICAL, "overflows its integer type where rank 3");
  else if (t.rank == 2)
    assert_holds(w->region, w->mirror, w->bytes);
  trial_end(&t);
}
END_TEST

START_TEST(bad_arguments_fail_on_every_rank)
{
  trial t = trial_begin(0);
  weft_context *context = test_context();
  const bool last = t.rank == t.size - 1;
  weft_region *a = make_twin(&t, 0, 8 * (size_t)t.size)->region;
  weft_collective **c = &t.collective;
  weft_shares s = {.region = a, .type = MPI_INT, .count = last ? 3 : 2};
  TEST_FAILS(weft_alltoall_create(context, t.comm, NULL, &s, 0, c), WEFT_ERROR_ARGUMENT, "do not lie within");
  TEST_FAILS(weft_alltoall_create(context, t.comm, NULL,
                                  &(weft_shares){.region = a, .type = last ? MPI_DATATYPE_NULL : MPI_INT}, 0, c),
             WEFT_ERROR_ARGUMENT, "datatype");
  TEST_FAILS(weft_allreduce_create(context, t.comm, a, last ? NULL : a, 1, WEFT_FLOAT, WEFT_SUM, c),
             WEFT_ERROR_ARGUMENT, "NULL");
  TEST_FAILS(weft_allreduce_create(context, t.comm, a, a, 1, WEFT_COMPLEX_FLOAT, WEFT_MAX, c), WEFT_ERROR_ARGUMENT,
             "complex");
  TEST_FAILS(weft_broadcast_create(context, t.comm, a, 8, t.size, c), WEFT_ERROR_ARGUMENT, "root");
  if (t.size > 1) {
    s.count = last ? 1 : 2;
    TEST_FAILS(weft_alltoall_create(context, t.comm, NULL, &s, 0, c), WEFT_ERROR_ARGUMENT,
               "sends 4 bytes to rank 0, which expects 8");
    TEST_FAILS(weft_scan_create(context, t.comm, a, a, 1 + last, WEFT_INT32, false, c), WEFT_ERROR_ARGUMENT,
               "count differs");
    TEST_FAILS(weft_allgather_create(context, t.comm, a, 1, last ? WEFT_INT32 : WEFT_FLOAT, false, c),
               WEFT_ERROR_ARGUMENT, "type differs");
  }
  ck_assert_ptr_null(*c);
  trial_end(&t);
}
END_TEST

/* Through MPI from the application's memory, and past it from Weft's. Untouched pages cost the sender nothing. */
START_TEST(a_message_over_2_gib)
{
  const size_t bytes = ((size_t)1 << 31) + 12345;
  const bool room = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) > 6 * bytes;
  if (weft_rank_count(test_context()) != 2 || weft_home_is_gpu(test_context(), 0) || !room)
    test_skip("needs two ranks on CPUs, and 13 GB");
  trial t = trial_begin(0);
  twin *w = &t.twins[0];
  w->own = _i ? NULL : own_memory(bytes, true);
  TEST_OK(weft_region_create(test_context(), &(weft_region_options){.bytes = bytes, .memory = w->own}, &w->region));
  TEST_OK(weft_broadcast_create(test_context(), t.comm, w->region, bytes, 0, &t.collective));
  const size_t places[] = {0, (size_t)1 << 30, ((size_t)1 << 31) - 1, (size_t)1 << 31, bytes - 1};
  void *memory = NULL;
  TEST_OK(weft_region_acquire(w->region, WEFT_WRITE, &memory));
  for (int i = 0; t.rank == 0 && i < 5; i++) ((char *)memory)[places[i]] = (char)(1 + i);
  weft_region_release(w->region);
  TEST_OK(weft_collective_run(t.collective));
  TEST_OK(weft_region_acquire(w->region, WEFT_READ, &memory));
  for (int i = 0; i < 5; i++) ck_assert_int_eq(((char *)memory)[places[i]], 1 + i);
  trial_end(&t);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("collective");
  TCase *tests = tcase_create("collective");
  tcase_add_loop_test(tests, all_to_all, 0, 48);
  tcase_add_loop_test(tests, allreduce_and_scan, 0, 40);
  tcase_add_loop_test(tests, broadcast, 0, 9);
  tcase_add_loop_test(tests, a_root_far_ahead, 0, 4);
  tcase_add_loop_test(tests, allgather, 0, 12);
  tcase_add_loop_test(tests, scans_report_true_overflow_only, 0, 4);
  tcase_add_test(tests, bad_arguments_fail_on_every_rank);
  tcase_add_loop_test(tests, a_message_over_2_gib, 0, 2);
  suite_add_tcase(suite, tests);
  return suite;
}
