/* The 3D meshes of the finite element benchmarks. */
#ifndef WEFT_BENCH_SHAPES_H
#define WEFT_BENCH_SHAPES_H

#include "apps/bench/bench.h"

typedef struct {
  const char *name;
  void (*map)(double point[3], void *data);
  bool curved, hanging;
  bool is_file; /* named by `name` */
} bench_shape;

/* cartesian, affine, trilinear, curved, hanging, or the path of a Gmsh file. */
weft_status bench_shape_find(const char *name, bench_shape *shape);

/* The unit box with `cells` a direction, or a mesh of about that size. The caller destroys it, even after an error. */
weft_status bench_shape_mesh(weft_context *context, const bench_shape *shape, int cells, weft_mesh **mesh);

#endif
