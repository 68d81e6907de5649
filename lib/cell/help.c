/* The CPUs' share of a GPU's part. */
#include "lib/cell/help.h"

#include <math.h>

#define LEAST_GAIN 5e-3 /* seconds of an advance; less drowns in the tasks and copies that help takes */
#define USUAL_CORE 0.01 /* of a GPU's speed */
#define MARGIN 0.8      /* of the GPU's time, in which the CPUs should be done */

void weft_help_revise(weft_help *help, double steps, double helpers, double helped) {
  const double duration = help->finished - help->started;
  if (duration <= 0 || steps <= 0 || help->disappointments >= 2) return;
  if (help->share == 0) {
    if (help->alone == 0 || duration / steps < help->alone) help->alone = duration / steps;
    const double usual = helpers * USUAL_CORE / (1 + helpers * USUAL_CORE);
    if (usual * steps * help->alone >= LEAST_GAIN) help->share = usual / 3;
    return;
  }
  const double unhelped = steps * help->alone, whole = (helped - help->started) / help->share; /* by the CPUs alone */
  help->disappointments = duration < 0.99 * unhelped ? 0 : help->disappointments + 1;
  const double share = fmin(MARGIN * unhelped / (whole + MARGIN * unhelped), 3 * help->share);
  /* New batches cost allocations, so a small change is not made. */
  if (share < 0.85 * help->share || share > 1.15 * help->share) help->share = share;
  if (help->disappointments >= 2 || share * unhelped < LEAST_GAIN / 4) *help = (weft_help){.disappointments = 2};
}
