/* Ghost exchange on vectors. */
#include "lib/linalg/vector.h"
#include "lib/runtime/graph.h"

static weft_status exchange(weft_vector *v, weft_side_name from, const weft_halo_options *options) {
  WEFT_CHECK(v, WEFT_ERROR_ARGUMENT, "a ghost exchange's vector is NULL");
  WEFT_TRY(weft_graph_note(v->layout->context, v));
  const weft_status begun = weft_channel_begin(v->channel, from, options);
  const weft_status ended = weft_channel_end(v->channel, from, options);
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
weft_status weft_halo_accumulate_send(weft_vector *v) { return weft_channel_begin(v->channel, WEFT_GHOST_SIDE, NULL); }
weft_status weft_halo_accumulate_add(weft_vector *v) { return weft_channel_end(v->channel, WEFT_GHOST_SIDE, NULL); }
