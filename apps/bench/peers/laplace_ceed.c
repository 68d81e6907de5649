/* The Laplace benchmark in libCEED, with its gallery's Poisson operator on /gpu/cuda/gen.
 *
 * Nodes are numbered as one lexicographic lattice, as libCEED's own benchmarks do. Every shape is given to it as
 * quadratic cells, since the operator reads stored coefficients whatever the shape was. */
#include "apps/bench/laplace_box.h"
#include "apps/bench/peers/peer.h"

#include <ceed.h>
#include <dlfcn.h>

typedef struct {
  int degree, points, cells;
  CeedVector coordinates, coefficients, x, y;
  CeedOperator build, apply;
} problem;

static size_t cube(size_t side) { return side * side * side; }

static CeedElemRestriction make_lattice(Ceed ceed, int cells, int degree, int components) {
  const int n = degree + 1, side = cells * degree + 1;
  CeedInt *offsets = malloc(sizeof *offsets * cube(cells) * cube(n)), *next = offsets;
  if (!offsets) abort();
  for (int cell = 0; cell < (int)cube(cells); cell++) {
    const int corner = degree * (cell % cells + side * (cell / cells % cells + side * (cell / cells / cells)));
    for (int line = 0; line < n * n; line++)
      for (int i = 0; i < n; i++) *next++ = corner + i + side * (line % n + side * (line / n));
  }
  CeedElemRestriction lattice = NULL;
  CeedElemRestrictionCreate(ceed, (CeedInt)cube(cells), (CeedInt)cube(n), components, (CeedInt)cube(side),
                            (CeedSize)(components * cube(side)), CEED_MEM_HOST, CEED_OWN_POINTER, offsets, &lattice);
  return lattice;
}

static CeedOperator make_operator(Ceed ceed, const char *name) {
  CeedQFunction function = NULL;
  CeedOperator op = NULL;
  CeedQFunctionCreateInteriorByName(ceed, name, &function);
  CeedOperatorCreate(ceed, function, CEED_QFUNCTION_NONE, CEED_QFUNCTION_NONE, &op);
  CeedQFunctionDestroy(&function);
  return op;
}

static void make_problem(Ceed ceed, problem *p) {
  const CeedQuadMode mode = p->points == p->degree + 1 ? CEED_GAUSS_LOBATTO : CEED_GAUSS;
  CeedElemRestriction nodes = make_lattice(ceed, p->cells, p->degree, 1), mesh = make_lattice(ceed, p->cells, 2, 3),
                      points = NULL;
  CeedElemRestrictionCreateStrided(ceed, (CeedInt)cube(p->cells), (CeedInt)cube(p->points), 6,
                                   (CeedSize)(6 * cube((size_t)p->cells * p->points)), CEED_STRIDES_BACKEND, &points);
  CeedBasis basis = NULL, mesh_basis = NULL;
  CeedBasisCreateTensorH1Lagrange(ceed, 3, 1, p->degree + 1, p->points, mode, &basis);
  CeedBasisCreateTensorH1Lagrange(ceed, 3, 3, 3, p->points, mode, &mesh_basis);
  CeedElemRestrictionCreateVector(mesh, &p->coordinates, NULL);
  CeedElemRestrictionCreateVector(points, &p->coefficients, NULL);
  CeedElemRestrictionCreateVector(nodes, &p->x, NULL);
  CeedElemRestrictionCreateVector(nodes, &p->y, NULL);
  p->build = make_operator(ceed, "Poisson3DBuild");
  CeedOperatorSetField(p->build, "dx", mesh, mesh_basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(p->build, "weights", CEED_ELEMRESTRICTION_NONE, mesh_basis, CEED_VECTOR_NONE);
  CeedOperatorSetField(p->build, "qdata", points, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  p->apply = make_operator(ceed, "Poisson3DApply");
  CeedOperatorSetField(p->apply, "du", nodes, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(p->apply, "qdata", points, CEED_BASIS_NONE, p->coefficients);
  CeedOperatorSetField(p->apply, "dv", nodes, basis, CEED_VECTOR_ACTIVE);
  CeedBasisDestroy(&basis);
  CeedBasisDestroy(&mesh_basis);
  CeedElemRestrictionDestroy(&nodes);
  CeedElemRestrictionDestroy(&mesh);
  CeedElemRestrictionDestroy(&points);
}

static void destroy_problem(problem *p) {
  CeedOperatorDestroy(&p->build);
  CeedOperatorDestroy(&p->apply);
  CeedVectorDestroy(&p->coordinates);
  CeedVectorDestroy(&p->coefficients);
  CeedVectorDestroy(&p->x);
  CeedVectorDestroy(&p->y);
}

/* Interpolates a lattice of `order` a cell to the Lobatto lattice of `degree`, which rotates the directions once. */
static double *refine_once(double *in, size_t lines, int cells, int order, int degree) {
  double nodes[16], *out = peer_doubles(lines * (cells * degree + 1));
  CeedLobattoQuadrature(degree + 1, nodes, NULL);
  for (int i = 0; i <= cells * degree; i++) {
    const int cell = i < cells * degree ? i / degree : cells - 1;
    const double t = nodes[i - cell * degree];
    const double *low = in + lines * cell * order, *middle = low + lines, *high = low + lines * order;
    for (size_t line = 0; line < lines; line++)
      out[line * (cells * degree + 1) + i] =
          order == 1 ? (low[line] * (1 - t) + high[line] * (1 + t)) / 2
                     : middle[line] * (1 - t * t) + t * (high[line] * (t + 1) + low[line] * (t - 1)) / 2;
  }
  free(in);
  return out;
}

static double *refine(double *values, int cells, int order, int degree) {
  const size_t before = (size_t)cells * order + 1, after = (size_t)cells * degree + 1;
  values = refine_once(values, before * before, cells, order, degree);
  values = refine_once(values, before * after, cells, order, degree);
  return refine_once(values, after * after, cells, order, degree);
}

static void set_shape(problem *p, const char *shape) {
  const int order = strcmp(shape, "curved") == 0 ? 2 : 1, side = p->cells * order + 1;
  const size_t count = cube(2 * (size_t)p->cells + 1);
  double *fields[4], *coordinates = peer_doubles(3 * count);
  for (int c = 0; c < 4; c++) fields[c] = peer_doubles(cube(side));
  for (int n = 0; n < (int)cube(side); n++) {
    const int at[3] = {n % side, n / side % side, n / side / side};
    double point[4] = {at[0] / (side - 1.0), at[1] / (side - 1.0), at[2] / (side - 1.0)};
    if (strcmp(shape, "cartesian") != 0) (strcmp(shape, "affine") == 0 ? laplace_shear : laplace_bend)(point, NULL);
    laplace_field(point, &point[3], NULL);
    for (int c = 0; c < 4; c++) fields[c][n] = point[c];
  }
  for (int c = 0; c < 3; c++) {
    if (order == 1) fields[c] = refine(fields[c], p->cells, order, 2);
    memcpy(coordinates + c * count, fields[c], count * sizeof *coordinates);
    free(fields[c]);
  }
  CeedVectorSetArray(p->coordinates, CEED_MEM_HOST, CEED_OWN_POINTER, coordinates);
  CeedVectorSetArray(p->x, CEED_MEM_HOST, CEED_OWN_POINTER, refine(fields[3], p->cells, order, p->degree));
  CeedOperatorApply(p->build, p->coordinates, p->coefficients, CEED_REQUEST_IMMEDIATE);
}

static void apply(void *data) {
  const problem *p = data;
  CeedOperatorApply(p->apply, p->x, p->y, CEED_REQUEST_IMMEDIATE);
}

/* Waits for the GPU through the CUDA runtime that libCEED has loaded. */
static void finish(void) {
  int (*synchronize)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "cudaDeviceSynchronize");
  if (!synchronize || synchronize() != 0) abort();
}

static json_t *check(const problem *p) {
  const CeedScalar *x = NULL, *y = NULL;
  long double energy = 0, square = 0;
  CeedVectorGetArrayRead(p->x, CEED_MEM_HOST, &x);
  CeedVectorGetArrayRead(p->y, CEED_MEM_HOST, &y);
  for (size_t i = 0; i < cube((size_t)p->cells * p->degree + 1); i++) {
    energy += x[i] * y[i];
    square += y[i] * y[i];
  }
  CeedVectorRestoreArrayRead(p->x, &x);
  CeedVectorRestoreArrayRead(p->y, &y);
  return json_pack("[ff]", (double)energy, (double)square * pow(p->cells * p->degree, 2));
}

int main(int count, char **arguments) {
  MPI_Init(&count, &arguments);
  Ceed ceed = NULL;
  CeedInit("/gpu/cuda/gen", &ceed);
  problem problems[2] = {{0}}; /* BP5 and BP3; kept between shapes, so that each is compiled once */
  for (json_t *work = NULL; (work = peer_next_case()); json_decref(work)) {
    const problem wanted = {peer_integer(work, "degree", 0), peer_integer(work, "points", 0),
                            peer_integer(work, "cells", 0)};
    problem *p = &problems[wanted.points > wanted.degree + 1];
    if (p->degree != wanted.degree || p->cells != wanted.cells) {
      destroy_problem(p);
      *p = wanted;
      make_problem(ceed, p);
    }
    set_shape(p, json_string_value(json_object_get(work, "shape")));
    const double seconds = peer_time(apply, finish, p, 0.05);
    peer_print(work, "libCEED", (double)cube((size_t)p->cells * p->degree + 1) / seconds / 1e6, check(p));
  }
  destroy_problem(&problems[0]);
  destroy_problem(&problems[1]);
  CeedDestroy(&ceed);
  MPI_Finalize();
  return 0;
}
