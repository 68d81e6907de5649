/* Operators, Poisson solves and Gmsh meshes against deal.II's and Gmsh's values in the reference data. */
#include "lib/fem/basis.h"
#include "tests/fem/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  char text[512];
  const char *fields[16];
} row;

/* Finds the row that begins with `start`, or else the one after `skip` others. */
static bool find_row(const char *table, const char *start, int skip, row *found) {
  FILE *file = fopen(test_reference(table), "r");
  ck_assert_ptr_nonnull(file);
  bool there = false;
  while (!there && fgets(found->text, sizeof found->text, file))
    there = start ? strncmp(found->text, start, strlen(start)) == 0 : skip-- < 0;
  fclose(file);
  char *rest = found->text;
  for (int i = 0; i < 16; i++) found->fields[i] = there && rest ? strsep(&rest, ",\r\n") : "";
  return there;
}

static double number(const row *r, int field) { return strtod(r->fields[field], NULL); }

static void assert_close(const char *name, const char *what, double found, double expected, double relative,
                         double absolute) {
  ck_assert_msg(fabs(found - expected) <= relative * fabs(expected) + absolute, "%s %s is %.16g, not %.16g", name, what,
                found, expected);
}

enum { NAME, DIMENSION, MESH, CELLS, AMPLITUDE, RULE, CENTRE, RADIUS = 9, PASSES, BALANCE, LOWEST, HIGHEST, SOLVED };

static weft_mark mark_by_rule(const weft_mesh_cell *cell, void *data) {
  const row *r = data;
  const bool ball = strcmp(r->fields[RULE], "ball") == 0;
  for (int k = 0; k < 1 << (int)number(r, DIMENSION); k++) {
    double square = 0;
    for (int d = 0; d < 3; d++) square += pow((ball ? cell->centre : cell->vertices[k])[d] - number(r, CENTRE + d), 2);
    if (sqrt(square) < (ball ? number(r, RADIUS) : 1e-9)) return WEFT_REFINE;
  }
  return WEFT_KEEP;
}

static weft_mesh *read_mesh(const char *name, const char *ending) {
  char path[256];
  weft_mesh *mesh = NULL;
  snprintf(path, sizeof path, "fem/meshes/%s%s", name, ending);
  TEST_OK(weft_mesh_read_gmsh(test_context(), test_reference(path), &mesh));
  return mesh;
}

static void check_operators(weft_space *space, const char *name, int degree, int *dimension) {
  static const char *const quadratures[] = {"gauss_p+1", "gauss_p+2", "lobatto_p+1"};
  weft_vector *u = make_field(space, 1, wave, dimension);
  for (weft_quadrature quadrature = 0; quadrature < 3; quadrature++) {
    char key[128];
    row expected;
    snprintf(key, sizeof key, "%s,%d,%s,", name, degree, quadratures[quadrature]);
    ck_assert(find_row("fem/operators.csv", key, 0, &expected));
    ck_assert_int_eq(weft_layout_size(weft_space_layout(space)), (int)number(&expected, 3));
    for (int mass = 0; mass < 2; mass++) {
      weft_vector *y = apply_form(space, &(weft_form){mass, !mass, quadrature}, u);
      assert_close(key, mass ? "uMu" : "uKu", dot(u, y), number(&expected, 4 + mass), 1e-11, 0);
      assert_close(key, mass ? "|Mu|" : "|Ku|", sqrt(dot(y, y)), number(&expected, 6 + mass), 1e-11, 0);
      weft_vector_destroy(y);
    }
  }
  weft_vector_destroy(u);
}

static void check_poisson(weft_space *space, const char *name, int degree, int *dimension) {
  char key[128];
  row expected;
  snprintf(key, sizeof key, "%s,%d,", name, degree);
  ck_assert(find_row("fem/poisson.csv", key, 0, &expected));
  weft_form form = {.diffusion = 1, .boundaries = &(weft_boundary){NULL, WEFT_DIRICHLET, wave, dimension}};
  weft_operator *op = NULL;
  weft_vector *diagonal = make_field(space, 1, NULL, NULL);
  TEST_OK(weft_form_create_operator(space, &form, &op));
  TEST_OK(weft_operator_diagonal(op, diagonal));
  assert_close(key, "trace", sum(diagonal), number(&expected, 3), 1e-11, 0);
  weft_operator_destroy(op);
  weft_vector_destroy(diagonal);
  form.boundary_count = 1;
  assert_close(key, "error", solve_error(space, &form, wave_source, wave, dimension), number(&expected, 4), 1e-6,
               1e-12);
}

/* Weft balances across vertices, so a case that does not is comparable only if it comes out with the same cells. */
START_TEST(matches_dealii)
{
  row r, cells;
  int compared = 0;
  for (int index = 0; find_row("fem/cases.csv", NULL, index, &r); index++) {
    int dimension = (int)number(&r, DIMENSION);
    weft_box box = unit_box(dimension, (int)number(&r, CELLS));
    ck_assert(number(&r, AMPLITUDE) == 0 || number(&r, AMPLITUDE) == 0.12);
    box.map = number(&r, AMPLITUDE) == 0 ? NULL : bend;
    box.data = &dimension;
    weft_mesh *mesh = strcmp(r.fields[MESH], "box") == 0 ? NULL : read_mesh(r.fields[MESH], "");
    if (!mesh) TEST_OK(weft_mesh_create_box(test_context(), &box, &mesh));
    for (int pass = 0; pass < (int)number(&r, PASSES); pass++) adapt_by(&mesh, mark_by_rule, &r);
    ck_assert(find_row("fem/meshes.csv", NULL, index, &cells));
    const bool same = weft_mesh_cell_count(mesh) == (int)number(&cells, 1);
    ck_assert(same || strcmp(r.fields[BALANCE], "edge") == 0);
    compared += same;
    for (int degree = (int)number(&r, LOWEST); same && degree <= (int)number(&r, HIGHEST); degree++) {
      const fixture f = fixture_on_mesh(mesh, degree);
      check_operators(f.space, r.fields[NAME], degree, &dimension);
      if (degree <= (int)number(&r, SOLVED)) check_poisson(f.space, r.fields[NAME], degree, &dimension);
      weft_space_destroy(f.space);
    }
    weft_mesh_destroy(mesh);
  }
  ck_assert_int_ge(compared, 9);
}
END_TEST

START_TEST(measures_gmsh_files)
{
  static const char *const endings[] = {"_v22.msh", "_v41.msh", "_v41_binary.msh"};
  row volume, boundary;
  for (int index = 0; find_row("fem/meshes/volumes.csv", NULL, index, &volume); index++) {
    weft_mesh *mesh = read_mesh(volume.fields[0], endings[_i]);
    ck_assert_int_eq(weft_mesh_cell_count(mesh), (int)number(&volume, 4));
    adapt_at_random(&mesh, _i, 3);
    fixture f = fixture_on_mesh(mesh, 3);
    weft_vector *ones = make_field(f.space, 1, NULL, NULL);
    TEST_OK(weft_vector_set(ones, 1));
    weft_vector *masses = apply_form(f.space, &(weft_form){1}, ones);
    assert_close(volume.fields[0], "volume", sum(masses), number(&volume, 5), 1e-11, 0);
    double whole = 0;
    for (int line = 0; find_row("fem/meshes/boundaries.csv", NULL, line, &boundary); line++) {
      if (strcmp(boundary.fields[0], volume.fields[0]) != 0) continue;
      const double measure = boundary_measure(f.space, boundary.fields[2]);
      assert_close(boundary.fields[0], boundary.fields[2], measure, number(&boundary, 4), 1e-9, 0);
      whole += measure;
    }
    ck_assert(whole > 0 && whole <= boundary_measure(f.space, NULL) * (1 + 1e-13));
    weft_vector_destroy(masses);
    weft_vector_destroy(ones);
    fixture_destroy(&f);
  }
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("reference");
  TCase *dealii = tcase_create("dealii"), *gmsh = tcase_create("gmsh");
  tcase_add_test(dealii, matches_dealii);
  tcase_add_loop_test(gmsh, measures_gmsh_files, 0, 3);
  suite_add_tcase(suite, dealii);
  suite_add_tcase(suite, gmsh);
  return suite;
}
