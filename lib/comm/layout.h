/* A layout as the library sees it. */
#ifndef WEFT_COMM_LAYOUT_H
#define WEFT_COMM_LAYOUT_H

#include "lib/comm/plan.h"

struct weft_layout {
  weft_pool pool;
  weft_context *context;
  weft_global size;
  int part_count;
  weft_layout_part *parts;
  weft_halo_plan plan;
};

#endif
