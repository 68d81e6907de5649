/* Cell solves: what reactors and applications' own problems share. Each entry of a vector is a cell, with stiff
 * ordinary differential equations of its own. A cell's result has the same bits on every device and rank, in any batch.
 */
#ifndef WEFT_CELLS_H
#define WEFT_CELLS_H

#include <weft/vector.h>

WEFT_BEGIN_API

/** A step keeps the root mean square of its errors, each over (absolute + relative |value|), below one. */
typedef struct {
  double relative_tolerance; /**< Default 1e-6. */
  double absolute_tolerance; /**< Default 1e-10. In a reactor, of a mass fraction. */
  int max_steps;             /**< Of one cell in one advance. Default 100000. */
  int team_size; /**< The threads of a GPU that share a cell, up to 256. Default: from the problem's size. */
} weft_cell_options;

/** How far an advance goes. */
typedef struct {
  double dt;               /**< For every cell; or else: */
  weft_vector *time_steps; /**< One for each cell. A cell whose time step is zero is neither read nor written. */
  weft_vector *forcing;    /**< Constant sources, for a reactor that is `forced`. */
} weft_cell_step;

WEFT_END_API
#endif
