/* The solves of `weft bench poisson` in PETSc, on one rank: conjugate gradients with each of several algebraic
 * multigrids. The time is that of KSPSetUp() and KSPSolve(); assembly is left out.
 *
 * Some are built from the matrix itself. Others are built from the much sparser one of trilinear elements between the
 * same nodes, which is the best known way to use algebraic multigrid at a high degree. */
#include "apps/bench/laplace_box.h"
#include "apps/bench/peers/peer.h"

#include <petscdt.h>
#include <petscksp.h>
#include <stdbool.h>

enum { MOST_NODES = 9 };

/* Elements of one degree: the 1D basis at a quadrature on [-1, 1], and room for a cell's matrix. */
typedef struct {
  int n;
  double points[MOST_NODES], weights[MOST_NODES], values[MOST_NODES][MOST_NODES], slopes[MOST_NODES][MOST_NODES];
  double *matrix, load[MOST_NODES * MOST_NODES * MOST_NODES];
} element;

typedef struct {
  int degree, cells;
  bool bent;
  double nodes[MOST_NODES];
} box;

static void tabulate(element *e, const double *nodes) {
  for (int at = 0; at < e->n * e->n; at++) {
    const int q = at / e->n, i = at % e->n;
    double value = 1, slope = 0;
    for (int j = 0; j < e->n; j++) {
      if (j == i) continue;
      slope = (slope * (e->points[q] - nodes[j]) + value) / (nodes[i] - nodes[j]);
      value *= (e->points[q] - nodes[j]) / (nodes[i] - nodes[j]);
    }
    e->values[q][i] = value;
    e->slopes[q][i] = slope;
  }
}

/* The position at `reference` in a trilinear cell, and tangents[a][i] = d x_i / d xi_a. */
static void map_point(double vertices[8][3], const double reference[3], double position[3], double tangents[3][3]) {
  memset(position, 0, 3 * sizeof *position);
  memset(tangents, 0, 3 * sizeof *tangents);
  for (int at = 0; at < 24; at++) {
    const int v = at / 3, i = at % 3;
    double hats[3];
    for (int d = 0; d < 3; d++) hats[d] = (1 + (v >> d & 1 ? reference[d] : -reference[d])) / 2;
    position[i] += hats[0] * hats[1] * hats[2] * vertices[v][i];
    for (int a = 0; a < 3; a++)
      tangents[a][i] += (v >> a & 1 ? 0.5 : -0.5) * hats[(a + 1) % 3] * hats[(a + 2) % 3] * vertices[v][i];
  }
}

static void add_point(element *e, double vertices[8][3], const int q[3]) {
  const int n = e->n, size = n * n * n;
  double position[3], t[3][3], adjugate[3][3], gradients[3][MOST_NODES * MOST_NODES * MOST_NODES];
  map_point(vertices, (double[]){e->points[q[0]], e->points[q[1]], e->points[q[2]]}, position, t);
  for (int a = 0; a < 3; a++)
    for (int i = 0; i < 3; i++)
      adjugate[a][i] = t[(a + 1) % 3][(i + 1) % 3] * t[(a + 2) % 3][(i + 2) % 3] -
                       t[(a + 1) % 3][(i + 2) % 3] * t[(a + 2) % 3][(i + 1) % 3];
  const double determinant = t[0][0] * adjugate[0][0] + t[0][1] * adjugate[0][1] + t[0][2] * adjugate[0][2];
  const double weight = e->weights[q[0]] * e->weights[q[1]] * e->weights[q[2]], root = sqrt(weight / determinant);
  for (int k = 0; k < size; k++) {
    const double x = e->values[q[0]][k % n], y = e->values[q[1]][k / n % n], z = e->values[q[2]][k / n / n];
    e->load[k] += weight * determinant * x * y * z;
    for (int i = 0; i < 3; i++)
      gradients[i][k] = root * (adjugate[0][i] * e->slopes[q[0]][k % n] * y * z +
                                adjugate[1][i] * x * e->slopes[q[1]][k / n % n] * z +
                                adjugate[2][i] * x * y * e->slopes[q[2]][k / n / n]);
  }
  for (int k = 0; k < size; k++)
    for (int j = 0; j < size; j++)
      e->matrix[k * size + j] +=
          gradients[0][k] * gradients[0][j] + gradients[1][k] * gradients[1][j] + gradients[2][k] * gradients[2][j];
}

/* Of the element whose first node is at `first` in the lattice of all nodes, and which spans `span` of its steps. */
static void find_vertices(const box *b, const int first[3], int span, double vertices[8][3]) {
  double cell[8][3], tangents[3][3], reference[3];
  for (int v = 0; v < 8; v++) {
    for (int d = 0; d < 3; d++) cell[v][d] = (floor((double)first[d] / b->degree) + (v >> d & 1)) / b->cells;
    if (b->bent) laplace_bend(cell[v], NULL);
  }
  for (int v = 0; v < 8; v++) {
    for (int d = 0; d < 3; d++) reference[d] = b->nodes[first[d] % b->degree + (v >> d & 1) * span];
    map_point(cell, reference, vertices[v], tangents);
  }
}

/* Only the inner nodes are unknowns. */
static PetscErrorCode add_element(const box *b, element *e, const int first[3], Mat matrix, Vec load) {
  const int n = e->n, size = n * n * n, inner = b->cells * b->degree - 1;
  double vertices[8][3];
  PetscInt rows[MOST_NODES * MOST_NODES * MOST_NODES];
  find_vertices(b, first, n - 1, vertices);
  memset(e->matrix, 0, sizeof *e->matrix * size * size);
  memset(e->load, 0, sizeof e->load);
  for (int k = 0; k < size; k++) {
    const int at[3] = {k % n, k / n % n, k / n / n};
    add_point(e, vertices, at);
    rows[k] = 0;
    for (int d = 2; d >= 0 && rows[k] >= 0; d--)
      rows[k] = (unsigned)(first[d] + at[d] - 1) < (unsigned)inner ? rows[k] * inner + first[d] + at[d] - 1 : -1;
  }
  for (int k = 0; k < size * size; k++)
    if (fabs(e->matrix[k]) < 1e-14 * e->matrix[0]) e->matrix[k] = 0;
  if (load) PetscCall(VecSetValues(load, size, rows, e->load, ADD_VALUES));
  return MatSetValues(matrix, size, rows, size, rows, e->matrix, ADD_VALUES);
}

static PetscErrorCode assemble(const box *b, element *e, Mat *matrix, Vec load) {
  const int span = e->n - 1, count = b->cells * b->degree / span, inner = b->cells * b->degree - 1;
  const PetscInt rows = inner * inner * inner;
  PetscInt *lengths = NULL;
  e->matrix = peer_doubles((size_t)pow(e->n, 6));
  PetscCall(PetscMalloc1(rows, &lengths));
  for (PetscInt row = 0; row < rows; row++) {
    lengths[row] = 1;
    for (int d = 0, rest = row; d < 3; d++, rest /= inner)
      lengths[row] *= PetscMin(inner, (rest % inner + 1) % span ? span + 1 : 2 * span + 1);
  }
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, rows, rows, 0, lengths, matrix));
  PetscCall(PetscFree(lengths));
  PetscCall(MatSetOption(*matrix, MAT_IGNORE_ZERO_ENTRIES, PETSC_TRUE));
  for (int k = 0; k < count * count * count; k++)
    PetscCall(add_element(b, e, (int[]){k % count * span, k / count % count * span, k / count / count * span}, *matrix,
                          load));
  free(e->matrix);
  PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY));
  return MatSetOption(*matrix, MAT_SPD, PETSC_TRUE);
}

#define BOOMERAMG                                                                                                      \
  "-pc_type hypre -pc_hypre_boomeramg_coarsen_type HMIS -pc_hypre_boomeramg_interp_type ext+i "                        \
  "-pc_hypre_boomeramg_P_max 4 -pc_hypre_boomeramg_relax_type_down l1-Gauss-Seidel "                                   \
  "-pc_hypre_boomeramg_relax_type_up backward-l1-Gauss-Seidel -pc_hypre_boomeramg_no_CF -pc_hypre_boomeramg_agg_nl 1 "
#define GAMG "-pc_type gamg -mg_levels_pc_type jacobi "

static const struct {
  const char *name, *options;
  bool low_order;
} methods[] = {{"PETSc BoomerAMG", BOOMERAMG "-pc_hypre_boomeramg_strong_threshold 0.7"},
               {"PETSc GAMG", GAMG},
               {"PETSc BoomerAMG, low-order matrix", BOOMERAMG "-pc_hypre_boomeramg_strong_threshold 0.25", true},
               {"PETSc GAMG, low-order matrix", GAMG "-pc_use_amat 0 -pc_gamg_threshold 0.02", true}};

static PetscErrorCode time_method(const json_t *work, size_t m, Mat matrices[2], Vec load, Vec x) {
  KSP solver;
  KSPConvergedReason reason;
  PetscInt iterations = 0;
  double energy = 0;
  PetscCall(PetscOptionsClear(NULL));
  PetscCall(PetscOptionsInsertString(NULL, "-ksp_type cg -ksp_rtol 1e-8 -ksp_norm_type unpreconditioned"));
  PetscCall(PetscOptionsInsertString(NULL, methods[m].options));
  PetscCall(PetscOptionsInsertString(NULL, getenv("PETSC_OPTIONS") ? getenv("PETSC_OPTIONS") : ""));
  PetscCall(KSPCreate(PETSC_COMM_SELF, &solver));
  PetscCall(KSPSetOperators(solver, matrices[0], matrices[methods[m].low_order]));
  PetscCall(KSPSetFromOptions(solver));
  const double start = MPI_Wtime();
  PetscCall(KSPSetUp(solver));
  const double set_up = MPI_Wtime() - start;
  PetscCall(KSPSolve(solver, load, x));
  const double seconds = MPI_Wtime() - start;
  PetscCall(KSPGetConvergedReason(solver, &reason));
  PetscCall(KSPGetIterationNumber(solver, &iterations));
  PetscCall(VecDot(load, x, &energy));
  fprintf(stderr, "%s: %.2f s, of which %.2f s to set up; %d iterations\n", methods[m].name, seconds, set_up,
          iterations);
  if (reason > 0)
    peer_print(work, methods[m].name, json_number_value(json_object_get(work, "millions")) / seconds,
               json_real(energy));
  return KSPDestroy(&solver);
}

static PetscErrorCode time_case(const json_t *work) {
  box b = {peer_integer(work, "degree", 0), peer_integer(work, "cells", 0),
           strcmp(json_string_value(json_object_get(work, "shape")), "trilinear") == 0};
  element high = {b.degree + 1}, low = {2, {-1, 1}, {1, 1}};
  PetscCall(PetscDTGaussLobattoLegendreQuadrature(high.n, PETSCGAUSSLOBATTOLEGENDRE_VIA_NEWTON, b.nodes, high.weights));
  PetscCall(PetscDTGaussQuadrature(high.n, -1, 1, high.points, high.weights));
  tabulate(&high, b.nodes);
  tabulate(&low, low.points);
  Mat matrices[2];
  Vec load, x;
  PetscCall(VecCreateSeq(PETSC_COMM_SELF, (PetscInt)pow(b.cells * b.degree - 1, 3), &load));
  PetscCall(VecSetOption(load, VEC_IGNORE_NEGATIVE_INDICES, PETSC_TRUE));
  PetscCall(VecDuplicate(load, &x));
  PetscCall(assemble(&b, &high, &matrices[0], load));
  PetscCall(assemble(&b, &low, &matrices[1], NULL));
  for (size_t m = 0; m < sizeof methods / sizeof *methods; m++) PetscCall(time_method(work, m, matrices, load, x));
  for (int i = 0; i < 2; i++) PetscCall(MatDestroy(&matrices[i]));
  PetscCall(VecDestroy(&x));
  return VecDestroy(&load);
}

int main(void) {
  PetscCall(PetscInitializeNoArguments());
  for (json_t *work; (work = peer_next_case()); json_decref(work)) PetscCall(time_case(work));
  return PetscFinalize();
}
