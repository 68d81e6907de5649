/* The 3D meshes of the finite element benchmarks. */
#include "apps/bench/shapes.h"

#include "apps/bench/laplace_box.h"

#include <stdlib.h>
#include <string.h>

weft_status bench_shape_find(const char *name, bench_shape *shape) {
  static const bench_shape boxes[] = {{"cartesian"},
                                      {"affine", laplace_shear},
                                      {"trilinear", laplace_bend},
                                      {"curved", laplace_bend, true},
                                      {"hanging", laplace_bend, false, true}};
  *shape = (bench_shape){name, .is_file = true};
  for (size_t i = 0; i < sizeof boxes / sizeof *boxes; i++)
    if (strcmp(name, boxes[i].name) == 0) *shape = boxes[i];
  WEFT_CHECK(!shape->is_file || strchr(name, '.'), WEFT_ERROR_ARGUMENT,
             "the shape is cartesian, affine, trilinear, curved, hanging or a Gmsh file, not '%s'", name);
  return WEFT_OK;
}

/* A box's cells are numbered in blocks of 8^3. Leaving one in eight coarse in each direction makes a third hang. */
static bool stays_coarse(weft_local index) {
  return (index & 0111) == 0111 || (index & 0222) == 0222 || (index & 0444) == 0444;
}

static weft_status refine(weft_context *context, bool hanging, weft_mesh **mesh) {
  const weft_local count = weft_mesh_local_cell_count(*mesh);
  weft_mark *marks = calloc((size_t)count + 1, sizeof *marks);
  for (weft_local i = 0; marks && i < count; i++) marks[i] = hanging && stays_coarse(i) ? WEFT_KEEP : WEFT_REFINE;
  weft_mesh *finer = NULL;
  weft_status status = weft_agree(context, marks ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory"));
  if (status == WEFT_OK) status = weft_mesh_adapt(*mesh, marks, &finer);
  free(marks);
  weft_mesh_destroy(*mesh);
  *mesh = finer;
  return status;
}

/* A file's mesh is refined until it is near the box in size. */
weft_status bench_shape_mesh(weft_context *context, const bench_shape *shape, int cells, weft_mesh **mesh) {
  if (shape->is_file) {
    WEFT_TRY(weft_mesh_read_gmsh(context, shape->name, mesh));
    WEFT_CHECK(weft_mesh_dimension(*mesh) == 3, WEFT_ERROR_INPUT, "%s: the benchmark takes hexahedra", shape->name);
    while ((double)weft_mesh_cell_count(*mesh) < pow(cells, 3) / 3) WEFT_TRY(refine(context, false, mesh));
    return WEFT_OK;
  }
  const int n = shape->hanging ? (cells + 15) / 16 * 8 : cells;
  const weft_box box = {3, {n, n, n}, {0}, {1, 1, 1}, .map = shape->map, .curved = shape->curved};
  WEFT_TRY(weft_mesh_create_box(context, &box, mesh));
  return shape->hanging ? refine(context, true, mesh) : WEFT_OK;
}
