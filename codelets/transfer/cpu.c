/* Moves a field between meshes on a CPU. */
#include "codelets/transfer/body.h"

void WEFT_CPU(mesh_transfer)(void *buffers[], void *arguments) {
  const weft_mesh_transfer_arguments *task = arguments;
  const transfer_view view = transfer_view_of(buffers, task);
  _Alignas(64) double values[2][WEFT_MAX_NODES * WEFT_MAX_NODES * WEFT_MAX_NODES * TRANSFER_COLUMNS] = {{0}};
  double matrices[6 * TRANSFER_MATRIX] = {0};
  for (size_t i = 0; i < task->count; i++)
    transfer_pair(&view, (transfer_crew){0, 1, 0, values[0], values[1], matrices}, &view.pairs[i]);
}
