/* The cell problem of doc/cells.md. */
#include <weft/lanes.h>

WEFT_INLINE void slope(weft_point at) {
  WEFT_FOR_EACH (at.team, i, 8) weft_set_slope(at, i, -weft_parameter(at, 0) * weft_exp(weft_unknown(at, i)));
}

#define WEFT_KERNEL decay
#define WEFT_KERNEL_UNKNOWNS 8
#define WEFT_KERNEL_PARAMETERS 1
#define WEFT_KERNEL_SLOPE slope
#include <weft/kernel.h>
