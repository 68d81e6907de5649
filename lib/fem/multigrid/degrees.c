/* Interpolation between two degrees on one mesh: its life and its tasks. */
#include "lib/fem/multigrid/degrees.h"

#include "lib/fem/rules.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <string.h>

typedef struct {
  weft_pool pool;
  const weft_form_operator *high, *low;
  weft_degree_transfer *transfer;
  weft_degree_arguments arguments;
  weft_local *low_slots;
} builder;

static weft_status build_part(void *data, int index) {
  const builder *b = data;
  const weft_cell_plan *low = &b->low->space->parts[index].plan;
  weft_degree_part *part = &b->transfer->parts[index];
  part->arguments = b->arguments;
  part->arguments.owned_count = low->owned_count;
  part->arguments.ghost_count = low->ghost_count;
  return weft_degree_part_fill(b->high, b->low, b->low_slots, index, part);
}

static weft_status build_parts(builder *b) {
  const weft_space *high = b->high->space, *low = b->low->space;
  weft_rule_fold(weft_basis_values(&low->nodes, high->nodes.count, high->nodes.points), 1, b->arguments.matrix);
  memcpy(b->arguments.half, low->half.entries, sizeof b->arguments.half);
  WEFT_NEW(&b->transfer->pool, b->transfer->parts, high->part_count);
  b->transfer->part_count = high->part_count;
  WEFT_TRY(weft_space_find_slots(low, &b->pool, &b->low_slots));
  return weft_parallel_outer(high->context, high->part_count, build_part, b);
}

weft_status weft_degree_transfer_create(const weft_form_operator *high, const weft_form_operator *low, int block,
                                        weft_type type, weft_degree_transfer *transfer) {
  transfer->context = high->space->context;
  builder b = {{0},
               high,
               low,
               transfer,
               {high->space->dimension, high->space->nodes.count, .block = block, .single = type == WEFT_FLOAT}};
  const weft_status status = weft_agree(transfer->context, build_parts(&b));
  weft_pool_free(&b.pool);
  return status;
}

static weft_status list_nodes(weft_degree_transfer *t, const weft_form_operator *low, weft_rows *gather) {
  WEFT_NEW(&t->pool, t->cuts, t->part_count + 1);
  for (int p = 0; p < t->part_count; p++) {
    weft_degree_arguments *a = &t->parts[p].arguments;
    a->owned_count += a->ghost_count;
    a->ghost_count = 0;
    t->cuts[p + 1] = t->cuts[p] + a->owned_count;
  }
  WEFT_TRY(weft_rows_begin(gather, t->cuts[t->part_count]));
  for (int p = 0; p < t->part_count; p++)
    for (weft_local node = 0; node < t->parts[p].arguments.owned_count; node++) {
      weft_rows_push(gather, weft_space_node_index(low->space, p, node), 1);
      weft_rows_end_row(gather);
    }
  return WEFT_OK;
}

weft_status weft_degree_transfer_detach(weft_degree_transfer *transfer, const weft_form_operator *low,
                                        weft_rows *gather) {
  weft_context *context = transfer->context;
  const weft_degree_arguments *a = &transfer->parts->arguments;
  WEFT_TRY_ALL(context, list_nodes(transfer, low, gather));
  const weft_global first = weft_ranks_offset(low->space->mesh->coarse->comm, gather->count);
  weft_layout_part parts[WEFT_MAX_PARTS];
  for (int p = 0; p < transfer->part_count; p++)
    parts[p] = (weft_layout_part){first + transfer->cuts[p], transfer->cuts[p + 1] - transfer->cuts[p]};
  WEFT_TRY(weft_layout_create(context, transfer->part_count, parts, &transfer->layout));
  return weft_vector_create_typed(transfer->layout, a->block, a->single ? WEFT_FLOAT : WEFT_DOUBLE, &transfer->nodes);
}

/* Each task that reads a table uses the low vector too, so destroying that waits for all of them. */
void weft_degree_transfer_destroy(weft_degree_transfer *transfer) {
  weft_vector_destroy(transfer->nodes);
  weft_layout_destroy(transfer->layout);
  for (int p = 0; p < transfer->part_count; p++) {
    weft_buffer_destroy(&transfer->parts[p].cells);
    weft_buffer_destroy(&transfer->parts[p].table);
  }
  weft_pool_free(&transfer->pool);
}

static weft_status submit_part(const weft_degree_transfer *t, int p, weft_vector *low, weft_vector *high,
                               weft_vector *image) {
  const weft_degree_part *part = &t->parts[p];
  const enum starpu_data_access_mode low_mode = image ? STARPU_W : STARPU_R;
  weft_degree_arguments arguments = part->arguments;
  arguments.down = image != NULL;
  struct starpu_data_descr buffers[6] = {{part->table.handle, STARPU_R}, {weft_vector_owned(low, p), low_mode}};
  int count = 2;
  if (arguments.ghost_count > 0) buffers[count++] = (struct starpu_data_descr){weft_vector_ghosts(low, p), low_mode};
  buffers[count++] = (struct starpu_data_descr){weft_vector_owned(high, p), image ? STARPU_R : STARPU_RW};
  if (image) buffers[count++] = (struct starpu_data_descr){weft_vector_owned(image, p), STARPU_R};
  if (image && part->cells.handle) buffers[count++] = (struct starpu_data_descr){part->cells.handle, STARPU_W};
  return weft_submit(t->context, &(weft_task){.codelet = &weft_degree_transfer_codelet,
                                              .worker = weft_home(t->context, p),
                                              .arguments = &arguments,
                                              .arguments_size = sizeof arguments,
                                              .buffers = buffers,
                                              .buffer_count = count,
                                              .work = 3.0 * (double)part->table.bytes * high->block});
}

static weft_status submit(const weft_degree_transfer *t, weft_vector *low, weft_vector *high, weft_vector *image) {
  for (int p = 0; p < t->part_count; p++)
    if (t->parts[p].arguments.group_count > 0) WEFT_TRY(submit_part(t, p, low, high, image));
  return WEFT_OK;
}

weft_status weft_degree_transfer_down(const weft_degree_transfer *transfer, weft_vector *b, weft_vector *image,
                                      weft_vector *low) {
  WEFT_TRY(submit(transfer, low, b, image));
  return transfer->nodes ? WEFT_OK : weft_halo_accumulate(low);
}

weft_status weft_degree_transfer_up(const weft_degree_transfer *transfer, weft_vector *low, weft_vector *x) {
  if (!transfer->nodes) WEFT_TRY(weft_halo_update(low));
  return submit(transfer, low, x, NULL);
}
