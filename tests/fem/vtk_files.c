/* VTK series: what the files say, the order of a cell's points, and names as text. */
#include "tests/fem/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char bytes[1 << 23];

static size_t read_file(const char *name) {
  FILE *file = fopen(test_scratch(name), "rb");
  ck_assert_msg(file, "there is no %s", name);
  const size_t size = fread(bytes, 1, sizeof bytes - 1, file);
  bytes[size] = 0;
  fclose(file);
  return size;
}

/* Item `index` of the array whose name ends its declaration. */
static void read_item(const char *name, size_t index, size_t size, void *item) {
  const char *declared = strstr(bytes, name), *data = strstr(bytes, "\"raw\">\n_");
  ck_assert(declared && data);
  while (strncmp(declared, "offset=\"", 8) != 0) declared--;
  memcpy(item, data + 8 + strtol(declared + 8, NULL, 10) + 8 + size * index, size);
}

static void cubic(const double x[3], double *values, void *data) {
  (void)data;
  values[0] = 0;
  values[1] = x[0] * x[0] * x[0] + x[1] * x[2];
}

START_TEST(writes_lagrange_cells)
{
  /* In thirds: the vertices, and the first inner point of each edge and face, as VTK 9 orders a cubic hexahedron. */
  static const struct {
    size_t place;
    const char *thirds;
  } expected[] = {{0, "000"},  {1, "300"},  {2, "330"},  {3, "030"},  {6, "333"},  {8, "100"},
                  {10, "310"}, {12, "130"}, {14, "010"}, {16, "103"}, {24, "001"}, {26, "301"},
                  {28, "331"}, {30, "031"}, {32, "011"}, {36, "311"}, {40, "101"}, {44, "131"},
                  {48, "110"}, {52, "113"}, {56, "111"}, {63, "222"}};
  const weft_box box = {3, {1, 1, 1}, {0}, {3, 3, 3}};
  fixture f = fixture_on_box(test_context(), &box, 3);
  weft_vector *u = make_field(f.space, 2, cubic, NULL);
  weft_vtk *series = NULL;
  TEST_OK(weft_vtk_create(test_context(), test_scratch("."), "a&b", &series));
  TEST_OK(weft_vtk_write(series, 0, f.space, u, (const char *[]){"zero", "u"}));
  TEST_FAILS(weft_vtk_write(series, 0, f.space, u, (const char *[]){"u", "u"}), WEFT_ERROR_ARGUMENT, "two columns");
  TEST_FAILS(weft_vtk_write(series, 0, f.space, u, (const char *[]){"u", "Gr\xfcn"}), WEFT_ERROR_ARGUMENT, "UTF-8");
  TEST_OK(weft_vtk_write(series, 0.25, f.space, u, (const char *[]){NULL, "<u\">"}));
  weft_vtk_destroy(series);

  read_file("a&b.pvd");
  ck_assert_ptr_nonnull(strstr(bytes, "<DataSet timestep=\"0.25\" file=\"a&#38;b-0001.pvtu\"/>\n</Collection>"));
  read_file("a&b-0001.pvtu");
  const char *piece = strstr(bytes, "<Piece Source=\"a&#38;b-0001-");
  ck_assert(piece && !strstr(piece + 1, "<Piece") && !strstr(bytes, "zero"));
  char name[64];
  snprintf(name, sizeof name, "a&b-0001-%ld.vtu", strtol(strrchr(piece, '-') + 1, NULL, 10));
  read_file(name);
  for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
    uint32_t point = 0;
    double position[3], value = 0, exact[2];
    read_item("Name=\"connectivity\"", expected[i].place, 4, &point);
    for (int d = 0; d < 3; d++) {
      read_item("Name=\"Points\"", 3 * point + d, 8, &position[d]);
      ck_assert_double_eq_tol(position[d], expected[i].thirds[d] - '0', 1e-14);
    }
    read_item("Name=\"&#60;u&#34;&#62;\"", point, 8, &value);
    cubic(position, exact, NULL);
    ck_assert_double_eq_tol(value, exact[1], 1e-13);
  }

  TEST_OK(weft_vtk_create(test_context(), test_scratch("missing"), "u", &series));
  TEST_OK(weft_vtk_write(series, 0, f.space, u, (const char *[]){"a", "b"}));
  TEST_FAILS(weft_vtk_wait(series), WEFT_ERROR_OUTPUT, "missing/u-0000");
  TEST_OK(weft_vtk_wait(series));
  weft_vtk_destroy(series);
  weft_vector_destroy(u);
  fixture_destroy(&f);
}
END_TEST

/* With hanging nodes, and with more points than are written at once. */
START_TEST(outlives_its_field_and_goes_on_from_earlier_times)
{
  const weft_box box = unit_box(_i, _i == 2 ? 40 : 6);
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_create_box(test_context(), &box, &mesh));
  adapt_at_random(&mesh, 1, 5);
  fixture f = fixture_on_mesh(mesh, 3);
  const size_t points = (size_t)weft_mesh_local_cell_count(mesh) << 2 * _i;
  weft_vector *u = make_field(f.space, 2, cubic, NULL);
  weft_vtk *series = NULL;
  TEST_OK(weft_vtk_create(test_context(), test_scratch("."), "on", &series));
  TEST_OK(weft_vtk_resume(series, 2, (double[]){0, 0.5}));
  TEST_OK(weft_vtk_write(series, 1, f.space, u, (const char *[]){"zero", "u"}));
  weft_vector_destroy(u);
  fixture_destroy(&f);
  TEST_OK(weft_vtk_wait(series));
  weft_vtk_destroy(series);

  read_file("on.pvd");
  ck_assert_ptr_nonnull(
      strstr(bytes, "\"0.5\" file=\"on-0001.pvtu\"/>\n<DataSet timestep=\"1\" file=\"on-0002.pvtu\""));
  char name[64];
  snprintf(name, sizeof name, "on-0002-%d.vtu", weft_rank(test_context()));
  const size_t size = read_file(name);
  ck_assert_str_eq(bytes + size - 29,
                   _i == 2 ? "F\n</AppendedData>\n</VTKFile>\n" : "H\n</AppendedData>\n</VTKFile>\n");
  for (size_t point = 0; point < points; point += 7) {
    double position[3], value = 0, exact[2];
    for (int d = 0; d < 3; d++) read_item("Name=\"Points\"", 3 * point + d, 8, &position[d]);
    read_item("Name=\"u\"", point, 8, &value);
    cubic(position, exact, NULL);
    ck_assert_double_eq_tol(value, exact[1], 1e-13);
  }
}
END_TEST

static void jump(const double x[3], double *values, void *data) {
  (void)data;
  values[0] = x[0] + 2 * x[1] + x[2] > 1.3;
  values[1] = x[0] + 2 * x[1] + 3 * x[2];
}

/* The area or volume of VTK's cell, which is a box with its corners in VTK's order. */
static double linear_cell_size(int dimension, size_t cell) {
  static const char *const places[] = {"000", "100", "110", "010", "001", "101", "111", "011"};
  double corners[8][3] = {{0}}, size = 1;
  for (size_t c = 0; c < (size_t)1 << dimension; c++) {
    uint32_t point = 0;
    read_item("Name=\"connectivity\"", (cell << dimension) + c, 4, &point);
    for (int d = 0; d < dimension; d++) {
      read_item("Name=\"Points\"", 3 * point + d, 8, &corners[c][d]);
      ck_assert((corners[c][d] > corners[0][d] + 1e-9) == (places[c][d] == '1'));
    }
  }
  for (int d = 0; d < dimension; d++) size *= corners[dimension == 2 ? 2 : 6][d] - corners[0][d];
  return size;
}

START_TEST(linear_cells_fill_the_mesh_and_keep_the_bounds)
{
  const weft_box box = unit_box(_i, 3);
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_create_box(test_context(), &box, &mesh));
  adapt_at_random(&mesh, 1, 5);
  fixture f = fixture_on_mesh(mesh, 3);
  weft_vector *u = make_field(f.space, 2, jump, NULL);
  weft_vtk *series = NULL;
  TEST_OK(weft_vtk_create(test_context(), test_scratch("."), "linear", &series));
  weft_vtk_choose_cells(series, WEFT_VTK_LINEAR);
  TEST_OK(weft_vtk_write(series, 0, f.space, u, (const char *[]){"jump", "plane"}));
  TEST_OK(weft_vtk_wait(series));
  char name[64];
  snprintf(name, sizeof name, "linear-0000-%d.vtu", weft_rank(test_context()));
  read_file(name);
  const size_t cells = (size_t)weft_mesh_local_cell_count(mesh);
  for (size_t point = 0; point < cells << 2 * _i; point++) {
    double position[3], values[2], exact[2];
    for (int d = 0; d < 3; d++) read_item("Name=\"Points\"", 3 * point + d, 8, &position[d]);
    for (int i = 0; i < 2; i++) read_item(i ? "Name=\"plane\"" : "Name=\"jump\"", point, 8, &values[i]);
    jump(position, exact, NULL);
    ck_assert(values[0] >= 0 && values[0] < 1 + 1e-14 && fabs(values[1] - exact[1]) < 1e-13);
  }
  double size = 0;
  for (size_t cell = 0; cell < cells * (_i == 2 ? 9 : 27); cell++) size += linear_cell_size(_i, cell);
  MPI_Allreduce(MPI_IN_PLACE, &size, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  ck_assert_double_eq_tol(size, 1, 1e-12);
  weft_vtk_destroy(series);
  weft_vector_destroy(u);
  fixture_destroy(&f);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("vtk");
  TCase *all = tcase_create("all");
  tcase_add_test(all, writes_lagrange_cells);
  tcase_add_loop_test(all, outlives_its_field_and_goes_on_from_earlier_times, 2, 4);
  tcase_add_loop_test(all, linear_cells_fill_the_mesh_and_keep_the_bounds, 2, 4);
  suite_add_tcase(suite, all);
  return suite;
}
