/* Chains: steps of one worker that run as one StarPU task, and on a GPU as one CUDA graph. */
#ifndef WEFT_RUNTIME_CHAIN_H
#define WEFT_RUNTIME_CHAIN_H

#include "lib/runtime/graph_parts.h"

typedef struct weft_chain weft_chain;

/* Makes the node's chain, in its graph's pool, and describes the task that runs it. */
weft_status weft_chain_create(weft_node *node, weft_task *task);
void weft_chain_destroy(weft_chain *chain);

#endif
