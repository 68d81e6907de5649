/* A reactor as the library sees it. */
#ifndef WEFT_CELL_REACTOR_H
#define WEFT_CELL_REACTOR_H

#include "lib/cell/cells.h"
#include "lib/cell/mechanism.h"

#include <weft/reactor.h>

struct weft_reactor {
  const weft_mechanism *mechanism;
  weft_reactor_options options;
  weft_cells cells;
  weft_vector *states, *time_steps, *forcing; /* copies of an application's arrays, made when first needed */
};

#endif
