/* The Gmsh reader on small files written here: what people's files have, and what is refused. */
#include "lib/fem/mesh.h"
#include "tests/fem/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static weft_status read_bytes(const char *bytes, size_t size, weft_mesh **mesh) {
  static const char *path;
  if (!path) path = test_scratch("a mesh.msh");
  FILE *file = weft_rank(test_context()) == 0 ? fopen(path, "wb") : NULL;
  if (file) {
    fwrite(bytes, 1, size, file);
    fclose(file);
  }
  return weft_mesh_read_gmsh(test_context(), path, mesh);
}

/* Reads `text` with the first `from` replaced by `to`. */
static weft_status read_changed(const char *text, const char *from, const char *to, weft_mesh **mesh) {
  char changed[4096];
  const char *at = strstr(text, from);
  ck_assert_ptr_nonnull(at);
  const int size = snprintf(changed, sizeof changed, "%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
  return read_bytes(changed, (size_t)size, mesh);
}

static void check_mesh(weft_mesh *mesh, int cells, double volume, const char *boundary, double measure) {
  fixture f = fixture_on_mesh(mesh, 3);
  weft_vector *ones = make_field(f.space, 1, NULL, NULL);
  TEST_OK(weft_vector_set(ones, 1));
  weft_vector *masses = apply_form(f.space, &(weft_form){1}, ones);
  ck_assert_int_eq(weft_mesh_cell_count(mesh), cells);
  ck_assert_double_eq_tol(sum(masses), volume, 1e-13);
  ck_assert_double_eq_tol(boundary_measure(f.space, boundary), measure, 1e-13);
  weft_vector_destroy(masses);
  weft_vector_destroy(ones);
  fixture_destroy(&f);
}

/* Two cells of 1.5 by 1, with sparse tags. */
static const char strip[] = "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n"
                            "$PhysicalNames\n1\n1 7 \"in \"flow\"\"\n$EndPhysicalNames\n"
                            "$Entities\n0 1 1 0\n3 0 0 0 0 1 0 2 7 9 0\n1 0 0 0 3 1 0 0 0\n$EndEntities\n"
                            "$Comments\n$Nodes are next\n$EndComments\n"
                            "$Nodes\n1 6 1 60\n2 1 0 6\n1\n2\n3\n60\n50\n40\n"
                            "0 0 0\n1.5 0 0\n3 0 0\n0 1 0\n1.5 1 0\n3 1 0\n$EndNodes\n"
                            "$Elements\n2 3 1 3\n1 3 1 1\n1 1 60\n2 1 3 2\n2 1 2 50 60\n3 2 3 40 50\n$EndElements\n";

START_TEST(reads_what_people_save)
{
  weft_mesh *mesh = NULL;
  TEST_OK(read_changed(strip, "", "\xEF\xBB\xBF", &mesh));
  check_mesh(mesh, 2, 3, "in \"flow\"", 1);
  TEST_OK(read_changed(strip, "1 2 50 60\n3 2 3 40 50", "60 50 2 1\n3 50 40 3 2", &mesh)); /* clockwise */
  check_mesh(mesh, 2, 3, "9", 1);
  char windows[2 * sizeof strip], *end = windows;
  for (const char *c = strip; *c; c++) end += sprintf(end, *c == '\n' ? " \r\n\r%c" : "%c", *c);
  TEST_OK(read_bytes(windows, (size_t)(end - windows), &mesh));
  check_mesh(mesh, 2, 3, NULL, 8);
  for (char *c = windows; (c = strchr(c, '\n'));) *c = '\r';
  TEST_OK(read_bytes(windows, (size_t)(end - windows), &mesh));
  check_mesh(mesh, 2, 3, "in \"flow\"", 1);
}
END_TEST

/* A cube of 20 nodes whose top edges along x bulge by 0.3, which adds 2/3 of that; it is in two groups. */
static const char bulge[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n20\n"
                            "1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 0 0 1\n6 1 0 1\n7 1 1 1\n8 0 1 1\n"
                            "9 .5 0 0\n10 0 .5 0\n11 0 0 .5\n12 1 .5 0\n13 1 0 .5\n14 .5 1 0\n15 1 1 .5\n16 0 1 .5\n"
                            "17 .5 0 1.3\n18 0 .5 1\n19 1 .5 1\n20 .5 1 1.3\n$EndNodes\n$Elements\n3\n"
                            "1 16 2 4 1 1 2 6 5 9 13 17 11\n"
                            "2 17 2 1 1 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20\n"
                            "3 17 2 2 1 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20\n$EndElements\n";

START_TEST(reads_serendipity_cells)
{
  weft_mesh *mesh = NULL;
  TEST_OK(read_bytes(bulge, sizeof bulge - 1, &mesh));
  check_mesh(mesh, 1, 1.2, "4", 1.2);
}
END_TEST

START_TEST(refuses_bad_files)
{
  static const char *const changes[][3] = {
      {"2 1 3 2", "2 1 2 2", "a mesh.msh:36: the mesh has triangles"},
      {"2 1 3 2", "3 1 4 2", "the mesh has tetrahedra"},
      {"2 1 3 2", "2 1 36 2", "type 36"},
      {"3 2 3 40 50", "3 2 3 50 40", "element 3, at (1.5, 0, 0), is inverted"},
      {"3 2 3 40 50", "3 50 40 3 2", "is inverted"},
      {"3 2 3 40 50", "3 2 3 40 41", ":38: there is no node 41"},
      {"1.5 0 0", "1,5 0 0", ":26: expected a number, not '1,5' (numbers have a decimal point"},
      {"1.5 0 0", "nan 0 0", "not 'nan'"},
      {"1.5 0 0", "1.5 0 1", "one plane"},
      {"1 6 1 60", "1 6000000000000 1 60", "more than the file holds"},
      {"\n50\n", "\n60\n", "node 60 is given twice"},
      {"3 2 3 40 50", "3 2 50 60 1", "elements 2 and 3 overlap"},
      {"1 6 1 60", "1 6 1 99999999999999999999", "expected a tag"},
      {"1 1 60", "1 1 50", "no face of a cell"},
      {"4.1 0 8", "4 0 8", "format 4 is not supported"},
      {"$MeshFormat", "solid", "no Gmsh file"},
      {"$Comments", "$PartitionedEntities", "partitioned"}};
  weft_mesh *mesh = NULL;
  for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
    TEST_FAILS(read_changed(strip, changes[i][0], changes[i][1], &mesh), WEFT_ERROR_INPUT, changes[i][2]);
  TEST_FAILS(read_changed(bulge, "1 1 1 2 3 4 5 6 7 8 9", "1 1 5 6 7 8 1 2 3 4 9", &mesh), WEFT_ERROR_INPUT,
             "element 2, at (0, 0, 1), is inverted");
  TEST_FAILS(read_changed(bulge, "$Nodes", "$ParametricNodes", &mesh), WEFT_ERROR_INPUT, "without -save_parametric");
  for (size_t size = strlen("$MeshFormat\n"); size < sizeof strip - 2; size++)
    TEST_FAILS(read_bytes(strip, size, &mesh), WEFT_ERROR_INPUT, "cut off");
}
END_TEST

/* Unit cells in a block of 2 by 2 by 3, or of 2 by 2: bit x + 2 y + 4 z of `cells` is element x + 2 y + 4 z + 1. */
static weft_status read_voxels(int dimension, unsigned cells, weft_mesh **mesh) {
  static const int corners[] = {0, 1, 4, 3, 9, 10, 13, 12};
  char text[4096], *end = text;
  end += sprintf(end, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n36\n");
  for (int n = 0; n < 36; n++) end += sprintf(end, "%d %d %d %d\n", n + 1, n % 3, n / 3 % 3, n / 9);
  end += sprintf(end, "$EndNodes\n$Elements\n%d", __builtin_popcount(cells));
  for (int c = 0; c < 12; c++) {
    if (!(cells >> c & 1)) continue;
    end += sprintf(end, "\n%d %d 0", c + 1, dimension == 2 ? 3 : 5);
    for (int k = 0; k < 1 << dimension; k++)
      end += sprintf(end, " %d", 1 + c % 2 + c / 2 % 2 * 3 + c / 4 * 9 + corners[k]);
  }
  end += sprintf(end, "\n$EndElements\n");
  return read_bytes(text, (size_t)(end - text), mesh);
}

START_TEST(refuses_a_ring_of_two_cells)
{
  static const char ring[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n10\n1 1 0 0\n2 2 0 0\n3 -2 0 0\n4 -1 0 0\n"
                             "5 1.5 0 0\n6 0 2 0\n7 -1.5 0 0\n8 0 1 0\n9 0 -2 0\n10 0 -1 0\n$EndNodes\n$Elements\n2\n"
                             "1 16 0 1 2 3 4 5 6 7 8\n2 16 0 4 3 2 1 7 9 5 10\n$EndElements\n";
  weft_mesh *mesh = NULL;
  TEST_FAILS(read_bytes(ring, sizeof ring - 1, &mesh), WEFT_ERROR_INPUT, "have the same ends");
}
END_TEST

START_TEST(refuses_cells_that_barely_touch)
{
  weft_mesh *mesh = NULL;
  TEST_FAILS(read_voxels(2, 0x9, &mesh), WEFT_ERROR_INPUT,
             "a mesh.msh: elements 1 and 4 touch only at the vertex (1, 1, 0)");
  TEST_FAILS(read_voxels(3, 0x81, &mesh), WEFT_ERROR_INPUT, "elements 1 and 8 touch only at the vertex (1, 1, 1)");
  TEST_FAILS(read_voxels(3, 0x9, &mesh), WEFT_ERROR_INPUT, "only along the edge from (1, 1, 0) to (1, 1, 1)");
  /* Full layers below and above connect the body, and the cells around both ends of the edge. */
  TEST_FAILS(read_voxels(3, 0xF9F, &mesh), WEFT_ERROR_INPUT,
             "5 and 8 touch only along the edge from (1, 1, 1) to (1, 1, 2)");
  TEST_OK(read_voxels(2, 0x7, &mesh));
  check_mesh(mesh, 3, 3, NULL, 8);
  TEST_OK(read_voxels(3, 0x8B, &mesh)); /* 1 and 8 are connected around their vertex by 2 and 4 */
  check_mesh(mesh, 4, 4, NULL, 18);
  TEST_OK(read_voxels(3, 0x101, &mesh)); /* apart */
  check_mesh(mesh, 2, 2, NULL, 12);
}
END_TEST

/* Kites around the origin, with one outer side of each in a group of its own. */
static weft_status read_fan(int count, weft_mesh **mesh) {
  char *text = NULL;
  size_t size = 0;
  FILE *file = open_memstream(&text, &size);
  fprintf(file, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n%d\n0 0 0 0\n", 2 * count + 1);
  for (int n = 1; n <= 2 * count; n++)
    fprintf(file, "%d %.17g %.17g 0\n", n, cos(M_PI * n / count), sin(M_PI * n / count));
  fprintf(file, "$EndNodes\n$Elements\n%d\n", 2 * count);
  for (int n = 1; n < 2 * count; n += 2)
    fprintf(file, "%d 3 0 0 %d %d %d\n%d 1 1 %d %d %d\n", n, n, n + 1, (n + 2) % (2 * count), n + 1, 2 * count - n, n,
            n + 1);
  fputs("$EndElements\n", file);
  fclose(file);
  const weft_status status = read_bytes(text, size, mesh);
  free(text);
  return status;
}

START_TEST(limits_the_cells_at_a_vertex)
{
  weft_mesh *mesh = NULL;
  TEST_OK(read_fan(100, &mesh));
  check_mesh(mesh, 100, 100 * sin(M_PI / 100), "33", 2 * sin(M_PI / 200));
  TEST_FAILS(read_fan(1025, &mesh), WEFT_ERROR_INPUT, "more than 1024 elements meet at the vertex (0, 0, 0)");
}
END_TEST

/* Released checkpoints count on it. */
START_TEST(trees_keep_their_order)
{
  weft_mesh *mesh = NULL;
  const int centres[4][2] = {{0, -1}, {-1, 0}, {1, 0}, {0, 1}};
  TEST_OK(read_fan(4, &mesh));
  const double *nodes = mesh->coarse->nodes;
  for (int tree = 0; tree < 4; tree++, nodes += 12)
    for (int d = 0; d < 2; d++)
      ck_assert_int_eq(lround((nodes[d] + nodes[3 + d] + nodes[6 + d] + nodes[9 + d]) / 4), centres[tree][d]);
  weft_mesh_destroy(mesh);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("gmsh");
  TCase *all = tcase_create("all");
  tcase_add_test(all, reads_what_people_save);
  tcase_add_test(all, reads_serendipity_cells);
  tcase_add_test(all, refuses_bad_files);
  tcase_add_test(all, refuses_cells_that_barely_touch);
  tcase_add_test(all, refuses_a_ring_of_two_cells);
  tcase_add_test(all, limits_the_cells_at_a_vertex);
  tcase_add_test(all, trees_keep_their_order);
  suite_add_tcase(suite, all);
  return suite;
}
