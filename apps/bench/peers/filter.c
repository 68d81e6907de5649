/* The filter of `weft bench filter` in PETSc, on one rank: MatMatMult and one fused update. This PETSc is real, so it
 * takes the real matrices, and a complex vector as two. */
#include "apps/bench/filter.h"
#include "apps/bench/peers/peer.h"
#include "apps/bench/peers/petsc_matrix.h"

enum { REALS = 2 * FILTER_COLUMNS };

typedef struct {
  Mat matrix, blocks[2], products[2];
  double *values[2];
  PetscInt rows;
} filter;

static void run_filter(void *data) {
  filter *f = data;
  for (int k = 0; k < FILTER_STEPS; k++) {
    const double *product = NULL, *x = f->values[k % 2];
    double *y = f->values[1 - k % 2];
    Mat *result = &f->products[k % 2];
    PetscCallAbort(PETSC_COMM_SELF, MatMatMult(f->matrix, f->blocks[k % 2],
                                               *result ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX, PETSC_DEFAULT, result));
    PetscCallAbort(PETSC_COMM_SELF, MatDenseGetArrayRead(*result, &product));
    for (long i = 0; i < (long)f->rows * REALS; i++) y[i] = FILTER_A * product[i] + FILTER_B * x[i] - y[i];
    PetscCallAbort(PETSC_COMM_SELF, MatDenseRestoreArrayRead(*result, &product));
  }
}

static PetscErrorCode time_case(const json_t *work, double budget) {
  const matrix_recipe recipe = {peer_integer(work, "recipe", 0), peer_integer(work, "recipe", 1),
                                peer_integer(work, "recipe", 2)};
  filter f = {.rows = (PetscInt)recipe_rows(recipe)};
  const long size = (long)f.rows * REALS;
  PetscCall(make_matrix(recipe, &f.matrix));
  for (int b = 0; b < 2; b++) {
    f.values[b] = peer_doubles((size_t)size);
    PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, f.rows, REALS, f.values[b], &f.blocks[b]));
  }
  for (long i = 0; i < size; i++) f.values[0][i] = filter_input(i % f.rows * REALS + i / f.rows);
  run_filter(&f);
  double check = 0;
  for (long i = 0; i < size; i++) check += f.values[0][i] * f.values[0][i];
  peer_print(work, "PETSc", 1e3 * peer_time(run_filter, NULL, &f, budget) / FILTER_STEPS, json_real(check));
  for (int b = 0; b < 2; b++) {
    PetscCall(MatDestroy(&f.products[b]));
    PetscCall(MatDestroy(&f.blocks[b]));
    free(f.values[b]);
  }
  return MatDestroy(&f.matrix);
}

int main(int argc, char **argv) {
  (void)argv;
  PetscCall(PetscInitializeNoArguments());
  for (json_t *work; (work = peer_next_case()); json_decref(work))
    if (json_object_get(work, "recipe") && !peer_integer(work, "complex", 0))
      PetscCall(time_case(work, argc > 1 ? 0.1 : 1));
  return PetscFinalize();
}
