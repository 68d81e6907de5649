/* Checkpoints: the bits that come back, on any ranks; and files that are damaged, of another mesh, or cannot grow. */
#include "tests/fem/support.h"

#include <hdf5.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const double numbers[] = {-0.0, 1e-300, 3};

static weft_status save(fixture f, weft_vector *u, const char *name) {
  weft_checkpoint *checkpoint = NULL;
  TEST_OK(weft_checkpoint_create(f.space, &checkpoint));
  TEST_OK(weft_checkpoint_put_field(checkpoint, "u", u));
  TEST_OK(weft_checkpoint_put_numbers(checkpoint, "some", 3, numbers));
  TEST_OK(weft_checkpoint_put_numbers(checkpoint, "none", 0, NULL));
  TEST_OK(weft_checkpoint_put_text(checkpoint, "note", "Zündung\n"));
  TEST_FAILS(weft_checkpoint_put_field(checkpoint, "u", u), WEFT_ERROR_ARGUMENT, "already");
  TEST_FAILS(weft_checkpoint_put_text(checkpoint, "a/b", ""), WEFT_ERROR_ARGUMENT, "letters");
  const weft_status status = weft_checkpoint_save(checkpoint, test_scratch(name));
  weft_checkpoint_destroy(checkpoint);
  return status;
}

/* What is read from a checkpoint. */
typedef struct {
  weft_checkpoint *checkpoint;
  fixture f;
  weft_vector *u;
} loaded;

static weft_status load(weft_context *context, const weft_mesh *like, int degree, const char *name, loaded *result) {
  const double *values = NULL;
  const char *text = NULL;
  int count = 0;
  WEFT_TRY(weft_checkpoint_open(context, test_scratch(name), &result->checkpoint));
  WEFT_TRY(weft_checkpoint_get_numbers(result->checkpoint, "none", &count, &values));
  ck_assert_int_eq(count, 0);
  WEFT_TRY(weft_checkpoint_get_numbers(result->checkpoint, "some", &count, &values));
  ck_assert(count == 3 && signbit(values[0]) && values[1] == numbers[1] && values[2] == numbers[2]);
  WEFT_TRY(weft_checkpoint_get_text(result->checkpoint, "note", &text));
  ck_assert_str_eq(text, "Zündung\n");
  WEFT_TRY(weft_checkpoint_get_mesh(result->checkpoint, like, &result->f.mesh));
  result->f = fixture_on_mesh(result->f.mesh, degree);
  result->u = make_field(result->f.space, 2, NULL, NULL);
  return weft_checkpoint_get_field(result->checkpoint, "u", result->f.space, result->u);
}

static void unload(loaded *result) {
  weft_vector_destroy(result->u);
  fixture_destroy(&result->f);
  weft_checkpoint_destroy(result->checkpoint);
  *result = (loaded){0};
}

static void check_same_bits(weft_vector *u, weft_vector *v) {
  const weft_global size = weft_layout_size(weft_vector_layout(u));
  ck_assert_int_eq(weft_layout_size(weft_vector_layout(v)), size);
  double *a = gather_all(u), *b = gather_all(v);
  ck_assert_mem_eq(a, b, (size_t)size * 2 * sizeof *a);
  free(a);
  free(b);
}

/* With hanging nodes, and with most cells on the last rank. */
static fixture uneven(weft_context *context, const weft_box *box, int degree) {
  weft_mesh *mesh = NULL, *moved = NULL;
  TEST_OK(weft_mesh_create_box(context, box, &mesh));
  adapt_at_random(&mesh, 2, 11);
  int *weights = calloc((size_t)weft_mesh_local_cell_count(mesh) + 1, sizeof *weights);
  for (weft_local i = 0; weft_rank(context) == 0 && i < weft_mesh_local_cell_count(mesh); i++) weights[i] = 1 + i % 7;
  TEST_OK(weft_mesh_repartition(mesh, weights, &moved));
  free(weights);
  weft_mesh_destroy(mesh);
  return fixture_on_mesh(moved, degree);
}

START_TEST(gives_back_the_partition_and_the_bits)
{
  int dimension = 2 + _i % 2;
  weft_box box = unit_box(dimension, 2 + _i / 2);
  box.periodic[0] = _i < 2;
  if (_i >= 2) box.map = bend, box.data = &dimension, box.curved = true;
  fixture f = uneven(test_context(), &box, 1 + _i);
  weft_vector *u = make_noise(f.space, 2, 3);
  TEST_OK(save(f, u, "state.h5"));
  loaded back = {0};
  TEST_OK(load(test_context(), f.mesh, 1 + _i, "state.h5", &back));
  ck_assert_int_eq(weft_mesh_local_cell_count(back.f.mesh), weft_mesh_local_cell_count(f.mesh));
  check_same_bits(u, back.u);
  unload(&back);
  weft_vector_destroy(u);
  fixture_destroy(&f);
}
END_TEST

/* All ranks save; the last one alone loads, in other parts, and saves again; all load that. */
START_TEST(goes_to_another_rank_count_and_back)
{
  const weft_box box = unit_box(_i, 3);
  fixture f = uneven(test_context(), &box, 2);
  weft_vector *u = make_noise(f.space, 2, 5);
  TEST_OK(save(f, u, "all.h5"));
  const double square = dot(u, u);
  if (weft_rank(test_context()) == weft_rank_count(test_context()) - 1) {
    weft_context *alone = NULL;
    weft_mesh *like = NULL;
    loaded one = {0};
    TEST_OK(weft_init(MPI_COMM_SELF, &(weft_options){.parts = 3}, &alone));
    TEST_OK(weft_mesh_create_box(alone, &box, &like));
    TEST_OK(load(alone, like, 2, "all.h5", &one));
    TEST_OK(save(one.f, one.u, "one.h5"));
    unload(&one);
    weft_mesh_destroy(like);
    TEST_OK(weft_finalize(alone));
  }
  loaded back = {0};
  TEST_OK(load(test_context(), f.mesh, 2, "one.h5", &back));
  ck_assert_double_eq_tol(dot(back.u, back.u), square, 1e-12 * square);
  weft_vector *v = make_field(f.space, 2, NULL, NULL);
  TEST_OK(weft_space_transfer(back.f.space, back.u, f.space, v));
  TEST_OK(weft_vector_combine(1, u, -1, v, v));
  ck_assert_double_lt(dot(v, v), 1e-26 * square);
  weft_vector_destroy(v);
  unload(&back);
  weft_vector_destroy(u);
  fixture_destroy(&f);
}
END_TEST

static fixture small;
static weft_vector *noise;

static void save_small(void) {
  const weft_box box = unit_box(2, 3);
  small = fixture_on_box(test_context(), &box, 2);
  noise = make_noise(small.space, 2, 7);
  TEST_OK(save(small, noise, "small.h5"));
}

static void destroy_small(void) {
  weft_vector_destroy(noise);
  fixture_destroy(&small);
}

static void check_refused(const weft_mesh *like, int degree, const char *name, const char *words) {
  loaded back = {0};
  TEST_FAILS(load(test_context(), like, degree, name, &back), WEFT_ERROR_INPUT, words);
  unload(&back);
}

START_TEST(refuses_another_mesh_degree_or_version)
{
  check_refused(small.mesh, 3, "small.h5", "/fields/u has 9 points in a cell, not 16");
  check_refused(small.mesh, 2, "absent.h5", "No such file");
  const weft_box others[] = {unit_box(2, 4), unit_box(3, 3), {2, {3, 3}, {0}, {1, 1.000001}}, {2, {9, 1}, {0}, {1, 1}}};
  for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
    weft_mesh *other = NULL;
    TEST_OK(weft_mesh_create_box(test_context(), &others[i], &other));
    check_refused(other, 2, "small.h5", "another mesh");
    weft_mesh_destroy(other);
  }
  if (weft_rank(test_context()) == 0) {
    const hid_t file = H5Fopen(test_scratch("small.h5"), H5F_ACC_RDWR, H5P_DEFAULT);
    const hid_t mark = H5Aopen(file, "weft_checkpoint", H5P_DEFAULT);
    ck_assert(H5Awrite(mark, H5T_NATIVE_INT, &(int){2}) >= 0 && H5Aclose(mark) >= 0 && H5Fclose(file) >= 0);
  }
  check_refused(small.mesh, 2, "small.h5", "version 2");
}
END_TEST

static void write_copy(const char *bytes, size_t size) {
  if (weft_rank(test_context()) > 0) return;
  FILE *file = fopen(test_scratch("copy.h5"), "wb");
  ck_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

/* Some bytes of an HDF5 file are unused, so a flipped bit may also change nothing. */
START_TEST(refuses_damage_anywhere)
{
  static char bytes[1 << 16];
  FILE *file = fopen(test_scratch("small.h5"), "rb");
  ck_assert_ptr_nonnull(file);
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  ck_assert(feof(file) && fclose(file) == 0);
  test_random random = {13};
  const int trials = weft_rank_count(test_context()) == 1 ? 200 : 15;
  int refusals = 0;
  for (int trial = 0; trial < trials; trial++) {
    const size_t place = (size_t)test_random_integer(&random, 0, (int64_t)size - 1);
    bytes[place] = (char)(bytes[place] ^ 1 << trial % 8);
    write_copy(bytes, size);
    bytes[place] = (char)(bytes[place] ^ 1 << trial % 8);
    loaded back = {0};
    const weft_status status = load(test_context(), small.mesh, 2, "copy.h5", &back);
    if (status == WEFT_OK) check_same_bits(noise, back.u);
    if (status != WEFT_OK) TEST_FAILS(status, WEFT_ERROR_INPUT, "copy.h5 is damaged");
    refusals += status != WEFT_OK;
    unload(&back);
  }
  ck_assert_int_gt(refusals, trials / 3);
  for (size_t length = 0; length < size; length += size / 3 + 1) {
    write_copy(bytes, length);
    check_refused(small.mesh, 2, "copy.h5", "copy.h5 is damaged");
  }
}
END_TEST

/* The last rank's files cannot grow: on one rank the layout meets that, and on several the rows do. */
START_TEST(a_full_disk_leaves_the_last_one)
{
  struct rlimit before;
  ck_assert(getrlimit(RLIMIT_FSIZE, &before) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
  weft_vector *other = make_noise(small.space, 2, 8);
  if (weft_rank(test_context()) == weft_rank_count(test_context()) - 1)
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4000, before.rlim_max}), 0);
  const weft_status status = save(small, other, "small.h5");
  ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &before), 0);
  TEST_FAILS(status, WEFT_ERROR_OUTPUT, "small.h5: File too large");
  loaded back = {0};
  TEST_OK(load(test_context(), small.mesh, 2, "small.h5", &back));
  check_same_bits(noise, back.u);
  ck_assert_int_ne(access(test_scratch("small.h5.part"), F_OK), 0);
  TEST_FAILS(save(small, other, "absent/small.h5"), WEFT_ERROR_OUTPUT, "No such file");
  unload(&back);
  weft_vector_destroy(other);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("checkpoint");
  TCase *sound = tcase_create("sound"), *faults = tcase_create("faults");
  tcase_add_loop_test(sound, gives_back_the_partition_and_the_bits, 0, 4);
  tcase_add_loop_test(sound, goes_to_another_rank_count_and_back, 2, 4);
  tcase_add_checked_fixture(faults, save_small, destroy_small);
  tcase_add_test(faults, refuses_another_mesh_degree_or_version);
  tcase_add_test(faults, refuses_damage_anywhere);
  tcase_add_test(faults, a_full_disk_leaves_the_last_one);
  suite_add_tcase(suite, sound);
  suite_add_tcase(suite, faults);
  return suite;
}
