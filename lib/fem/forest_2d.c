/* The forest methods in 2D. */
#include <p4est_bits.h>
#include <p4est_communication.h>
#include <p4est_extended.h>
#include <p4est_ghost.h>
#include <p4est_lnodes.h>

#define FOREST_METHODS weft_forest_2d
#include "lib/fem/forest_template.h"
