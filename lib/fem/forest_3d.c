/* The forest methods in 3D. */
#include <p4est_to_p8est.h>

#include <p8est_bits.h>
#include <p8est_communication.h>
#include <p8est_extended.h>
#include <p8est_ghost.h>
#include <p8est_lnodes.h>

#define FOREST_METHODS weft_forest_3d
#include "lib/fem/forest_template.h"
