/* How cells are shared among parts and among the host's threads. */
#include "lib/fem/cell.h"
#include "lib/fem/work.h"
#include "tests/fem/support.h"

#include <math.h>

static weft_status add_position(const weft_cell_view *cell, void *data) {
  (void)data;
  for (int k = 0; k < cell->space->cell_size; k++) {
    weft_cell_entry(cell, k)[0] += 1;
    weft_cell_entry(cell, k)[1] += cell->geometry.terms[0];
  }
  return WEFT_OK;
}

/* The mesh is large enough for threads to write to one part at once. */
START_TEST(threads_lose_no_sum)
{
  weft_context *context = NULL;
  TEST_OK(weft_init(MPI_COMM_WORLD, &(weft_options){.parts = 1}, &context));
  const weft_box box = unit_box(_i, _i == 2 ? 64 : 14);
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_create_box(context, &box, &mesh));
  adapt_at_random(&mesh, 1, 5);
  fixture f = fixture_on_mesh(mesh, 2);
  weft_vector *sums[3];
  for (int i = 0; i < 3; i++) {
    TEST_OK(weft_vector_create(weft_space_layout(f.space), 2, &sums[i]));
    TEST_OK((i ? weft_space_visit_parallel : weft_space_visit)(f.space, sums[i], WEFT_READ_WRITE, add_position, NULL));
  }
  double *values[3];
  for (int i = 0; i < 3; i++) TEST_OK(weft_vector_acquire(sums[i], 0, WEFT_READ, &values[i], NULL));
  int wrong = 0;
  for (weft_local k = 0; k < 2 * f.space->parts->plan.owned_count; k++)
    wrong += fabs(values[1][k] - values[0][k]) > 1e-13 || values[2][k] != values[1][k];
  ck_assert_int_eq(wrong, 0);
  for (int i = 0; i < 3; i++) weft_vector_destroy(sums[i]);
  fixture_destroy(&f);
  TEST_OK(weft_finalize(context));
}
END_TEST

START_TEST(a_rank_without_cells_needs_no_weights)
{
  weft_context *context = NULL;
  TEST_OK(weft_init(MPI_COMM_WORLD, NULL, &context));
  const weft_box box = unit_box(2, 1);
  weft_mesh *mesh = NULL, *moved = NULL;
  TEST_OK(weft_mesh_create_box(context, &box, &mesh));
  TEST_OK(weft_mesh_repartition(mesh, weft_mesh_local_cell_count(mesh) ? (int[]){3} : NULL, &moved));
  ck_assert_int_eq(weft_mesh_cell_count(moved), 1);
  weft_mesh_destroy(moved);
  weft_mesh_destroy(mesh);
  TEST_OK(weft_finalize(context));
}
END_TEST

static weft_mark refine_in_stripes(const weft_mesh_cell *cell, void *data) {
  (void)data;
  return cell->centre[2] < 0.5 && (int)(12 * cell->centre[0]) % 2 ? WEFT_REFINE : WEFT_KEEP;
}

enum { PARTS = 5 };

/* The largest over the least, of all ranks' parts. */
static double spread(const double amounts[PARTS]) {
  double bounds[2] = {0, -INFINITY};
  for (int part = 0; part < PARTS; part++) {
    bounds[0] = fmax(bounds[0], amounts[part]);
    bounds[1] = fmax(bounds[1], -amounts[part]);
  }
  MPI_Allreduce(MPI_IN_PLACE, bounds, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return bounds[0] / -bounds[1];
}

/* Only the lower half has hanging nodes, so equal counts of cells would be uneven. */
START_TEST(ranks_and_parts_get_equal_work)
{
  weft_context *context = NULL;
  TEST_OK(weft_init(MPI_COMM_WORLD, &(weft_options){.parts = PARTS}, &context));
  const weft_box box = unit_box(3, 12);
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_create_box(context, &box, &mesh));
  adapt_by(&mesh, refine_in_stripes, NULL);
  TEST_OK(weft_mesh_share_work(&mesh));
  fixture f = fixture_on_mesh(mesh, 1);
  double work[PARTS] = {0}, cells[PARTS] = {0};
  for (weft_local leaf = 0; leaf < mesh->leaf_count; leaf++) {
    work[weft_space_part_of(f.space, leaf)] += weft_leaf_work(mesh, &f.space->forest_nodes, leaf);
    cells[weft_space_part_of(f.space, leaf)]++;
  }
  ck_assert_double_lt(spread(work), 1.03);
  ck_assert_double_gt(spread(cells), 1.03);
  fixture_destroy(&f);
  TEST_OK(weft_finalize(context));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("sharing");
  TCase *tests = tcase_create("sharing");
  test_without_context();
  tcase_add_loop_test(tests, threads_lose_no_sum, 2, 4);
  tcase_add_test(tests, a_rank_without_cells_needs_no_weights);
  tcase_add_test(tests, ranks_and_parts_get_equal_work);
  suite_add_tcase(suite, tests);
  return suite;
}
