/* The codelets of batches. */
#include "codelets/batch/codelets.h"

#include <math.h>

uint32_t weft_job_footprint(struct starpu_task *task) {
  const weft_job_arguments *arguments = task->cl_arg;
  return (uint32_t)arguments->settings.slots << 8 | (uint32_t)ilogb(arguments->work + 1);
}

static struct starpu_perfmodel problem_model = WEFT_JOB_MODEL("weft_problem_advance");

WEFT_DEFINE_CODELET(batch_gather, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(batch_scatter, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(batch_tally, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(problem_advance, .role = WEFT_DELEGATES, .starpu.model = &problem_model);
