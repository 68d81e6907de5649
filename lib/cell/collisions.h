/* Reduced collision integrals of the Stockmayer potential, computed from the paths of colliding molecules. */
#ifndef WEFT_CELL_COLLISIONS_H
#define WEFT_CELL_COLLISIONS_H

#include <stdbool.h>

/* The largest reduced dipole moment mu^2 / (8 pi eps0 epsilon sigma^3). Water has 1.2. */
enum { WEFT_MAX_POLARITY = 8 };

enum { WEFT_COLLISION_POINTS = 64, WEFT_POLARITY_STEPS = 4 };
enum { WEFT_POLARITY_NODES = 2 * (WEFT_MAX_POLARITY * WEFT_POLARITY_STEPS + 2) + 1 };

/* Omega(1,1), for diffusion, and Omega(2,2), for viscosity, at reduced temperatures in a geometric series. */
typedef struct {
  double diffusion[WEFT_COLLISION_POINTS], viscosity[WEFT_COLLISION_POINTS];
} weft_collision_curves;

/* The curves of fixed orientations, each computed when first needed. Starts as zeros. */
typedef struct {
  bool known[WEFT_POLARITY_NODES];
  weft_collision_curves curves[WEFT_POLARITY_NODES];
} weft_collisions;

/* The mean over all orientations, for a reduced dipole moment from 0 to WEFT_MAX_POLARITY. */
void weft_collision_average(weft_collisions *known, double polarity, weft_collision_curves *mean);

/* Reads a curve at k T / epsilon, which is good from 0.1 to 1000. */
double weft_collision_integral(const double curve[WEFT_COLLISION_POINTS], double reduced_temperature);

#endif
