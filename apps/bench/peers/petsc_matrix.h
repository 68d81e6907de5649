/* A benchmark's matrix in PETSc, on one rank. */
#ifndef WEFT_BENCH_PETSC_MATRIX_H
#define WEFT_BENCH_PETSC_MATRIX_H

#include "apps/bench/matrices.h"

#include <petscmat.h>

static PetscErrorCode make_matrix(matrix_recipe recipe, Mat *matrix) {
  const PetscInt rows = (PetscInt)recipe_rows(recipe);
  recipe_csr csr = recipe_rows_from(recipe, 0, rows);
  PetscInt *starts = NULL, *columns = NULL;
  if (!csr.starts || !csr.columns) abort();
  PetscCallAbort(PETSC_COMM_SELF, PetscMalloc2(rows + 1, &starts, csr.starts[rows], &columns));
  for (PetscInt i = 0; i <= rows; i++) starts[i] = (PetscInt)csr.starts[i];
  for (PetscInt e = 0; e < starts[rows]; e++) columns[e] = (PetscInt)csr.columns[e];
  PetscCallAbort(PETSC_COMM_SELF, MatCreateSeqAIJ(PETSC_COMM_SELF, rows, rows, 0, NULL, matrix));
  PetscCallAbort(PETSC_COMM_SELF, MatSeqAIJSetPreallocationCSR(*matrix, starts, columns, csr.values));
  recipe_free(&csr);
  return PetscFree2(starts, columns);
}

#endif
