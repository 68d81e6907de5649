/* Moves between degrees on a CPU, where the vector lanes are cells. */
#include "codelets/degree/body.h"

#include <string.h>

WEFT_INLINE void transfer_groups(const degree_view *view, int dimension, int nodes, double *work) {
  degree_crew crew = {dimension, nodes, WEFT_CPU_GROUP, 1, 0};
  crew.work = work;
  for (crew.number = 0; crew.number < view->arguments.group_count; crew.number++)
    for (crew.column = 0; crew.column < view->arguments.block; crew.column++)
      if (view->arguments.down)
        degree_transfer_group(view, crew, true);
      else
        degree_transfer_group(view, crew, false);
}

void WEFT_CPU(degree_transfer)(void *buffers[], void *arguments) {
  const degree_view view = degree_view_of(buffers, arguments, false);
  if (view.arguments.down) {
    const size_t entry_bytes = view.arguments.block * (view.arguments.single ? sizeof(float) : sizeof(double));
    memset(view.low, 0, view.arguments.owned_count * entry_bytes);
    memset(view.low_ghosts, 0, view.arguments.ghost_count * entry_bytes);
  }
  _Alignas(64) double work[WEFT_MAX_NODES * WEFT_MAX_NODES * WEFT_MAX_NODES * WEFT_CPU_GROUP];
#define SHAPE(n)                                                                                                       \
  case n:                                                                                                              \
    view.arguments.dimension == 2 ? transfer_groups(&view, 2, n, work) : transfer_groups(&view, 3, n, work);           \
    break
  switch (view.arguments.nodes) {
    SHAPE(3);
    SHAPE(4);
    SHAPE(5);
    SHAPE(6);
    SHAPE(7);
    SHAPE(8);
    SHAPE(9);
  default:
    break;
  }
}
