/* The products of `weft bench spmv` in PETSc, on one rank, with its CSR and its sliced format. */
#include "apps/bench/peers/peer.h"
#include "apps/bench/peers/petsc_matrix.h"

typedef struct {
  Mat matrix;
  Vec x, y;
  int transposed;
} product;

static void multiply(void *data) {
  const product *p = data;
  PetscCallAbort(PETSC_COMM_SELF, (p->transposed ? MatMultTranspose : MatMult)(p->matrix, p->x, p->y));
}

/* Gives the faster format's time. The sliced one pads a power law's slices to many times their size. */
static PetscErrorCode time_case(const json_t *work, double budget) {
  const matrix_recipe recipe = {peer_integer(work, "recipe", 0), peer_integer(work, "recipe", 1),
                                peer_integer(work, "recipe", 2)};
  product p = {.transposed = peer_integer(work, "transposed", 0)};
  PetscCall(make_matrix(recipe, &p.matrix));
  PetscCall(MatCreateVecs(p.matrix, &p.x, &p.y));
  for (PetscInt i = 0; i < recipe_rows(recipe); i++) PetscCall(VecSetValue(p.x, i, recipe_input(i), INSERT_VALUES));
  PetscCall(VecAssemblyBegin(p.x));
  PetscCall(VecAssemblyEnd(p.x));
  double seconds = peer_time(multiply, NULL, &p, budget), check = 0;
  PetscCall(VecDot(p.y, p.y, &check));
  if (recipe.kind != POWER_LAW) {
    PetscCall(MatConvert(p.matrix, MATSEQSELL, MAT_INPLACE_MATRIX, &p.matrix));
    seconds = fmin(seconds, peer_time(multiply, NULL, &p, budget));
  }
  peer_print(work, "PETSc", 1e6 * seconds, json_real(check));
  PetscCall(VecDestroy(&p.x));
  PetscCall(VecDestroy(&p.y));
  return MatDestroy(&p.matrix);
}

int main(int argc, char **argv) {
  (void)argv;
  PetscCall(PetscInitializeNoArguments());
  for (json_t *work; (work = peer_next_case()); json_decref(work)) PetscCall(time_case(work, argc > 1 ? 0.1 : 1));
  return PetscFinalize();
}
