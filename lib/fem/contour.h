/* The size of a field's contours: their length in 2D, their area in 3D. */
#ifndef WEFT_FEM_CONTOUR_H
#define WEFT_FEM_CONTOUR_H

#include <weft/space.h>

typedef struct {
  double levels[2];       /* the contours between these two count, those in the middle most */
  weft_function function; /* of one value; several threads call it at once */
  void *data;
  double threshold; /* they count only in cells where the second column, if there is one, gets above this */
} weft_contours;

/* Gives the mean size of the contours of u's first column, and the mean of the function's integral over them.
 * Collective. Waits for u; updates its ghosts. */
weft_status weft_contours_measure(weft_space *space, weft_vector *u, const weft_contours *contours, double *size,
                                  double *integral);

#endif
