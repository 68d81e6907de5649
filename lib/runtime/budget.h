/* The memory that a process's buffers may take in all. It is checked when one is made, on all ranks together: the
 * system hands out pages that it does not have, and StarPU waits for ever for room on a GPU. */
#ifndef WEFT_RUNTIME_BUDGET_H
#define WEFT_RUNTIME_BUDGET_H

#include <weft/context.h>

/* Fails, and takes nothing, if the devices of the context's parts cannot hold that much more. */
weft_status weft_budget_take(const weft_context *context, size_t bytes);

void weft_budget_return(size_t bytes);

#endif
