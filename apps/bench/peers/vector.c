/* PETSc on the work of `weft bench vector`. */
#include <jansson.h>
#include <petscsys.h>
#include <petscvec.h>

static PetscErrorCode time_case(json_t *work) {
  Vec x, y;
  PetscScalar check = 0, product = 0;
  PetscCall(VecCreateSeq(PETSC_COMM_SELF, (PetscInt)json_integer_value(json_object_get(work, "entries")), &x));
  PetscCall(VecDuplicate(x, &y));
  PetscCall(VecSet(x, 0.3));
  PetscCall(VecSet(y, 0.7));
  PetscCall(VecAYPX(y, 0.5, x));
  PetscCall(VecDot(x, y, &check));
  const double start = MPI_Wtime();
  long calls = 0;
  for (; MPI_Wtime() - start < 0.5; calls += 10) {
    for (int call = 0; call < 10; call++) {
      PetscCall(VecAYPX(y, 0.5, x));
      PetscCall(VecDot(x, y, &product));
    }
  }
  printf("{\"case\": \"%s\", \"peer\": \"PETSc\", \"value\": %g, \"check\": %.17g}\n",
         json_string_value(json_object_get(work, "case")), 1e6 * (MPI_Wtime() - start) / (double)calls, check);
  PetscCall(VecDestroy(&x));
  return VecDestroy(&y);
}

int main(int argc, char **argv) {
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  for (json_t *work; (work = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(work))
    PetscCall(time_case(work));
  return PetscFinalize();
}
