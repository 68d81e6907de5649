/* What the library's own operations need of a vector. */
#ifndef WEFT_LINALG_VECTOR_H
#define WEFT_LINALG_VECTOR_H

#include "lib/comm/channel.h"

#include <weft/vector.h>

typedef struct {
  int worker;
  weft_buffer arrays[WEFT_SIDES];
  bool acquired[WEFT_SIDES];
  void *event; /* for releasing on a stream */
} weft_vector_part;

struct weft_vector {
  weft_pool pool;
  weft_layout *layout;
  int block;
  weft_type type;
  int strided; /* on any rank */
  bool starts_on_host, without_ghosts;
  weft_vector_part *parts;
  weft_shared shared; /* the owned arrays that the node's other ranks read */
  weft_channel *channel;
  /* A view has the parts and the channel of the vector that it shows. */
  weft_vector *viewed;
  int first_column;
};

/* weft_vector_create() for a vector that the host will fill. It gives a GPU no task, so acquiring it waits for none. */
weft_status weft_vector_create_on_host(weft_layout *layout, int block, weft_vector **vector);

/* weft_vector_create() at a third of the cost, for a vector whose ghosts are never used. It has none. */
weft_status weft_vector_create_without_ghosts(weft_layout *layout, int block, weft_vector **vector);

static inline bool weft_type_is_complex(weft_type type) {
  return type == WEFT_COMPLEX_DOUBLE || type == WEFT_COMPLEX_FLOAT;
}
static inline bool weft_type_is_single(weft_type type) { return type == WEFT_FLOAT || type == WEFT_COMPLEX_FLOAT; }

/* An entry's real numbers: how many it has, where they start in the entry that holds them, and that one's count. */
typedef struct {
  int count, first, stride;
} weft_entry_reals;

weft_entry_reals weft_vector_reals(const weft_vector *vector);

/* Whether the two share any values. */
bool weft_vectors_overlap(const weft_vector *x, const weft_vector *y);

/* The handles of a part, which lives on weft_home(context, part). Items are entries; a handle may have none. */
starpu_data_handle_t weft_vector_owned(const weft_vector *vector, int part);
starpu_data_handle_t weft_vector_ghosts(const weft_vector *vector, int part);

/* Fails, naming `call`, unless the vector exists and holds doubles. */
weft_status weft_vector_check(const char *call, const weft_vector *x);

/* Fails, naming `call`, unless both vectors exist, hold doubles, and have one layout and one block size. */
weft_status weft_vector_check_alike(const char *call, const weft_vector *x, const weft_vector *y);

/* Only the layouts and the block sizes. */
weft_status weft_vector_check_shapes(const char *call, const weft_vector *x, const weft_vector *y);

/* Fails, naming `call`, unless it is a vector or a view of floats or doubles, real or complex. */
weft_status weft_vector_check_any(const char *call, const weft_vector *x);

/* Fails for a view too. */
weft_status weft_vector_check_part(const weft_vector *vector, int part);

/* Fails for a view, and for an application's array whose strides only ghost exchange understands. Like the other
 * checks, it ties a graph that is being recorded to the vector. */
weft_status weft_vector_check_dense(const weft_vector *vector);

/* weft_halo_accumulate() in its two halves. The first uses only the ghosts and the second only the owned entries, so
 * work on owned entries that is submitted between them overlaps the messages. (weft_halo_update() only reads owned
 * entries, and needs no halves.) */
weft_status weft_halo_accumulate_send(weft_vector *v);
weft_status weft_halo_accumulate_add(weft_vector *v);

#endif
