/* Graphs: a sequence of calls, recorded once and replayed at a fraction of the cost of submitting it. */
#ifndef WEFT_GRAPH_H
#define WEFT_GRAPH_H

#include <weft/context.h>

WEFT_BEGIN_API

typedef struct weft_graph weft_graph;

/** Until weft_graph_end(), the context's operations are recorded and do not run. Numbers that they take by value are
 *  recorded with them; what is to change between replays goes in a weft_scalar or a vector. A call that waits for
 *  tasks fails meanwhile. Collective. */
weft_status weft_graph_begin(weft_context *context);

/** Ends the recording, even if it fails. Collective. */
weft_status weft_graph_end(weft_context *context, weft_graph **graph);

/** Does what the recorded calls do, with the same bits, in order with all other calls; it can itself be recorded. Fails
 *  if an object that the graph uses has been destroyed. Collective. Submits tasks and returns at once. */
weft_status weft_graph_replay(weft_graph *graph);

/** Waits for the graph's replays. Graphs in which it was recorded keep working. */
void weft_graph_destroy(weft_graph *graph);

WEFT_END_API
#endif
