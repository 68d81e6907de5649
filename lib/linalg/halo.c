/* Ghost exchange on vectors. */
#include "lib/linalg/vector.h"
#include "lib/runtime/graph.h"

static weft_status exchange(weft_vector *v, weft_side_name from, const weft_halo_options *options) {
  WEFT_CHECK(v, WEFT_ERROR_ARGUMENT, "a ghost exchange's vector is NULL");
  WEFT_CHECK(v->channel, WEFT_ERROR_ARGUMENT, "the vector has no ghosts");
  WEFT_TRY(weft_graph_note(v->layout->context, v->viewed ? v->viewed : v));
  weft_halo_options columns = options ? *options : (weft_halo_options){0};
  if (v->viewed) {
    WEFT_CHECK(columns.first_column == 0 && columns.column_count == 0, WEFT_ERROR_ARGUMENT,
               "a view exchanges all its columns");
    columns.first_column = v->first_column;
    columns.column_count = v->block;
  }
  const weft_status begun = weft_channel_begin(v->channel, from, &columns);
  const weft_status ended = weft_channel_end(v->channel, from, &columns);
  return begun != WEFT_OK ? begun : ended;
}

weft_status weft_halo_update_with(weft_vector *v, const weft_halo_options *options) {
  return exchange(v, WEFT_OWNED_SIDE, options);
}

weft_status weft_halo_accumulate_with(weft_vector *v, const weft_halo_options *options) {
  return exchange(v, WEFT_GHOST_SIDE, options);
}

weft_status weft_halo_update(weft_vector *v) { return exchange(v, WEFT_OWNED_SIDE, NULL); }
weft_status weft_halo_accumulate(weft_vector *v) { return exchange(v, WEFT_GHOST_SIDE, NULL); }

weft_status weft_halo_accumulate_send(weft_vector *v) {
  return weft_channel_begin(v->channel, WEFT_GHOST_SIDE, &(weft_halo_options){v->first_column, v->block});
}
weft_status weft_halo_accumulate_add(weft_vector *v) {
  return weft_channel_end(v->channel, WEFT_GHOST_SIDE, &(weft_halo_options){v->first_column, v->block});
}
