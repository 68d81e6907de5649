/* The chemistry kernel itself: its Jacobian, its order, and its bits on every team, instruction set and device. */
#include "tests/cell/team.h"

#include "codelets/chemistry/body.h"
#include "lib/cell/plan.h"
#include "tests/cell/support.h"

#include <math.h>
#include <string.h>

enum { CELLS = 19 };
#define TIME_STEP 2e-7

/* A job on one thread, past all of the library's batches. */
typedef struct {
  weft_mechanism *mechanism;
  weft_draft draft;
  const weft_plan *plan;
  int block;
  double *start;
  weft_job job;
} rig;

static rig make_rig(weft_reactor_mode mode, int team_size) {
  rig r = {.mechanism = read_zoo("zoo")};
  size_t bytes = 0;
  r.draft = (weft_draft){.mechanism = r.mechanism,
                         .head = {.form = WEFT_FORM_TEMPERATURE_PRESSURE, .constant_volume = (int32_t)mode}};
  TEST_OK(weft_draft_compile(&r.draft));
  TEST_OK(weft_draft_pack(&r.draft, (weft_lanes_shape){.team_size = team_size, .group_cells = 1, .on_chip = 1}, &r.plan,
                          &bytes));
  r.block = r.plan->species_count + 2;
  r.start = random_states(r.mechanism, CELLS, 5);
  r.job = (weft_job){
      .settings = {TIME_STEP, 1e-6, 1e-10, 100000, .slots = r.plan->slots.count, .selection = {0, CELLS, CELLS, CELLS}},
      .states = {test_allocate((size_t)CELLS * (size_t)r.block, sizeof(double)), (size_t)r.block},
      .outcomes = {test_allocate(CELLS, sizeof(double)), 1},
      .tables = r.plan,
      .work = test_allocate(WEFT_WORK_HEADER + 8 * (size_t)r.plan->slots.count, sizeof(double))};
  return r;
}

static void free_rig(rig *r) {
  weft_draft_free(&r->draft);
  weft_mechanism_destroy(r->mechanism);
}

static size_t state_bytes(const rig *r) { return sizeof(double) * CELLS * (size_t)r->block; }

static void run_on_team(rig *r, int size, bool backwards, void (*body)(weft_team team, void *job)) {
  memcpy(r->job.states.values, r->start, state_bytes(r));
  emulate_team(size, backwards, weft_start_group(&r->job).scratch, body, &r->job);
}

static void integrate(weft_team team, void *job) { weft_integrate(team, job); }

static double *expected_states(rig *r) {
  run_on_team(r, 1, false, integrate);
  for (int cell = 0; cell < CELLS; cell++) ck_assert_double_gt(r->job.outcomes.values[cell], 0);
  return memcpy(test_allocate(state_bytes(r), 1), r->job.states.values, state_bytes(r));
}

/* f' x by central differences; a slope's unit is the sum of its changes by each unknown alone. */
static void difference(weft_team team, weft_system *system, const weft_simd *x, weft_simd *product, weft_simd *unit) {
  const weft_vectors v = system->vectors;
  weft_simd *point = weft_slot(team, v.point), *slope = weft_slot(team, v.slope), before[64];
  const weft_simd *state = weft_slot(team, v.state);
  for (int j = 0; j < v.size; j++) {
    for (int side = -1; side <= 1; side += 2) {
      memcpy(point, state, (size_t)v.size * sizeof *point);
      point[j] += side * 1e-6 * x[j];
      system_evaluate(team, system);
      if (side < 0) memcpy(before, slope, (size_t)v.size * sizeof *slope);
    }
    for (int i = 0; i < v.size; i++) {
      product[i] += (slope[i] - before[i]) / 2e-6;
      unit[i] += weft_abs(slope[i] - before[i]) / 2e-6;
    }
  }
}

/* Solving with (shift - f') x, which differences give, must return x. */
static void check_jacobian(weft_team team, void *job) {
  test_random random = {6};
  weft_system system = system_start(team, job);
  const weft_vectors v = system.vectors;
  for (int cell = 0; cell < CELLS; cell++) {
    weft_simd x[64] = {0}, product[64] = {0}, unit[64] = {0};
    ck_assert(weft_holds(load_state(team, &system, weft_splat(0) == 0, weft_splat(cell)), 0));
    for (int i = 0; i < v.size; i++) x[i] = *weft_slot(team, v.state + i) * test_random_real(&random, 0.5, 1.5);
    difference(team, &system, x, product, unit);
    double rate = 0;
    for (int i = 0; i < v.size; i++) rate = fmax(rate, fabs(unit[i][0] / x[i][0]));
    const weft_simd shift = weft_splat(2 * rate); /* so that the matrix is well conditioned */
    system_linearise(team, &system);
    system_factor(team, &system, shift);
    for (int i = 0; i < v.size; i++) *weft_slot(team, v.slope + i) = shift * x[i] - product[i];
    system_solve(team, &system);
    for (int i = 0; i < v.size; i++) {
      const double error = fabs((*weft_slot(team, v.slope + i) - x[i])[0]);
      ck_assert_msg(error <= 1e-6 * unit[i][0] / shift[0] + 1e-14 * fabs(x[i][0]), "cell %d, unknown %d: %g of its row",
                    cell, i, error * shift[0] / unit[i][0]);
    }
  }
}

START_TEST(the_jacobian_matches_differences)
{
  rig r = make_rig((weft_reactor_mode)_i, 1);
  run_on_team(&r, 1, false, check_jacobian);
  free_rig(&r);
}
END_TEST

/* The temperature after `count` even steps. */
static double march(weft_team team, weft_system *system, double time, int count) {
  const weft_vectors v = system->vectors;
  system_load(team, system, weft_splat(0) == 0, weft_splat(0));
  for (int step = 0; step < count; step++) {
    system_linearise(team, system);
    rodas_step(team, system, weft_splat(time / count));
    memcpy(weft_slot(team, v.state), weft_slot(team, v.point), (size_t)v.size * sizeof(weft_simd));
  }
  return (*weft_slot(team, v.state + v.size - 1))[0];
}

static void check_order(weft_team team, void *job) {
  weft_system system = system_start(team, job);
  const double coarse = march(team, &system, 2e-7, 8), middle = march(team, &system, 2e-7, 16),
               fine = march(team, &system, 2e-7, 32);
  ck_assert_double_eq_tol(log2((coarse - middle) / (middle - fine)), 4, 0.3);
}

START_TEST(the_integrator_is_of_fourth_order)
{
  rig r = make_rig((weft_reactor_mode)_i, 1);
  make_state(r.mechanism, 1700, 1e5, "H2:2, O2:1, N2:4, H:0.1, OH:0.02, H2O:0.3, NO:0.01", r.start);
  run_on_team(&r, 1, false, check_order);
  free_rig(&r);
}
END_TEST

static const int team_sizes[] = {2, 7, 32, 33, 256};

START_TEST(every_team_size_gives_the_same_bits)
{
  const int size = team_sizes[_i];
  rig r = make_rig((weft_reactor_mode)(_i % 2), size);
  r.job.settings.dt = TIME_STEP / size / size; /* fibres are slow */
  rig alone = make_rig((weft_reactor_mode)(_i % 2), 1);
  alone.job.settings.dt = r.job.settings.dt;
  const double *expected = expected_states(&alone);
  free_rig(&alone);
  r.job.settings.selection.count = size > 32 ? 3 : CELLS;
  for (int backwards = 0; backwards < 2; backwards++) {
    run_on_team(&r, size, backwards, integrate);
    ck_assert_mem_eq(r.job.states.values, expected,
                     sizeof(double) * (size_t)(r.job.settings.selection.count * r.block));
  }
  free_rig(&r);
}
END_TEST

static bool runs_here(weft_isa isa) {
#ifdef WEFT_HAVE_X86
  if (isa == WEFT_ISA_AVX2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (isa == WEFT_ISA_AVX512) return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
#endif
  return isa == WEFT_ISA_BASELINE;
}

START_TEST(every_instruction_set_gives_the_same_bits)
{
  if (!runs_here((weft_isa)_i)) test_skip("this CPU lacks the instruction set");
  rig r = make_rig(WEFT_CONSTANT_PRESSURE, 1);
  const double *expected = expected_states(&r);
  memcpy(r.job.states.values, r.start, state_bytes(&r));
  const void *memory[] = {r.plan, r.job.work, r.job.states.values, r.job.outcomes.values};
  struct starpu_vector_interface vectors[4];
  void *buffers[4];
  for (int i = 0; i < 4; i++) {
    vectors[i] = (struct starpu_vector_interface){.id = STARPU_VECTOR_INTERFACE_ID, .ptr = (uintptr_t)memory[i]};
    buffers[i] = &vectors[i];
  }
  weft_job_arguments arguments = {.settings = r.job.settings, .states = {2, 0, r.block}, .outcomes = {3, 0, 1}};
  weft_chemistry_advance_codelet.cpu[_i](buffers, &arguments);
  ck_assert_mem_eq(r.job.states.values, expected, state_bytes(&r));
  free_rig(&r);
}
END_TEST

/* On a GPU, this sets its real teams beside the CPU's lanes. */
START_TEST(the_device_gives_the_same_bits)
{
  const weft_reactor_mode mode = (weft_reactor_mode)(_i % 2);
  rig r = make_rig(mode, 1);
  const double *expected = expected_states(&r);
  const int sizes[] = {0, 0, 1, 3, 32, 100, 256};
  advance_states(r.mechanism, (weft_reactor_options){BY_TEMPERATURE, .mode = mode, .cell.team_size = sizes[_i]},
                 TIME_STEP, CELLS, r.start);
  ck_assert_mem_eq(r.start, expected, state_bytes(&r));
  free_rig(&r);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("kernels");
  TCase *host = tcase_create("host"), *device = tcase_create("device");
  tcase_add_checked_fixture(host, NULL, test_release);
  tcase_add_checked_fixture(device, NULL, test_release);
  tcase_add_loop_test(host, the_jacobian_matches_differences, 0, 2);
  tcase_add_loop_test(host, the_integrator_is_of_fourth_order, 0, 2);
  tcase_add_loop_test(host, every_team_size_gives_the_same_bits, 0, sizeof team_sizes / sizeof *team_sizes);
  tcase_add_loop_test(host, every_instruction_set_gives_the_same_bits, 0, WEFT_ISA_COUNT);
  tcase_add_loop_test(device, the_device_gives_the_same_bits, 0, 7);
  suite_add_tcase(suite, host);
  suite_add_tcase(suite, device);
  return suite;
}
