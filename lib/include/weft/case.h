/* Cases: what a flame simulation is to compute. doc/case-file.md describes their files. Units are SI. */
#ifndef WEFT_CASE_H
#define WEFT_CASE_H

#include <weft/cells.h>
#include <weft/mechanism.h>
#include <weft/mesh.h>

WEFT_BEGIN_API

/** Adds (`temperature` - the fresh gas's) exp(-r^2 / `radius`^2) to the initial temperature. */
typedef struct {
  double centre[3];
  double radius;
  double temperature;
} weft_hot_spot;

typedef struct {
  weft_mechanism *mechanism;

  /* The fresh gas. */
  double temperature;
  double pressure;
  double *mass_fractions;

  double diffusivity; /**< Of heat and of every species, in m^2/s. */

  int hot_spot_count;
  weft_hot_spot *hot_spots;

  weft_box box;
  int degree;

  double end_time;
  int steps;         /**< Of equal length. */
  int history_steps; /**< Between two rows of the history. */
  int field_steps;   /**< Between two sets of fields; 0 for none at all. */

  weft_cell_options chemistry;
  double diffusion_tolerance; /**< Of each solve, relative to the change that it makes. Default 1e-6. */
} weft_case;

/** Reads a case file and the mechanism that it names. Collective: rank 0 reads the files for all.
 *  With a NULL context it is not collective, and needs neither MPI nor StarPU. */
weft_status weft_case_read(weft_context *context, const char *path, weft_case **result);

/** Frees what weft_case_read() made, the mechanism included. Not collective. */
void weft_case_destroy(weft_case *setup);

WEFT_END_API
#endif
