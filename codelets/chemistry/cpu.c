/* Gas chemistry on a CPU. */
#include "codelets/chemistry/body.h"

void WEFT_CPU(chemistry_advance)(void *buffers[], void *arguments) {
  const weft_job job = weft_job_of(buffers, arguments, NULL);
  WEFT_RUN_GROUPS(weft_integrate, &job);
  weft_note_time(((const weft_job_arguments *)arguments)->finished);
}

void WEFT_CPU(chemistry_observe)(void *buffers[], void *arguments) {
  const weft_job job = weft_job_of(buffers, arguments, NULL);
  WEFT_RUN_GROUPS(chemistry_observe, &job);
}
