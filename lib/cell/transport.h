/* Transport properties as the library sees them. */
#ifndef WEFT_CELL_TRANSPORT_H
#define WEFT_CELL_TRANSPORT_H

#include "codelets/transport/table.h"
#include "lib/runtime/pool.h"

#include <weft/transport.h>

struct weft_transport {
  weft_pool pool;
  int species_count;
  double *table;                             /* what codelets/transport/mixture.h takes */
  size_t table_size;                         /* in doubles */
  double (*viscosities)[WEFT_SPECIES_TERMS]; /* fitted like the conductivities */
};

/* Fails as weft_transport_create() would for want of sound data, but at once. */
weft_status weft_transport_check(const weft_mechanism *mechanism);

#endif
