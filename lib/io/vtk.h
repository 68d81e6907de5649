/* What the writers of a VTK series and of its pieces share. */
#ifndef WEFT_IO_VTK_H
#define WEFT_IO_VTK_H

#include "lib/fem/space.h"

#include <stdio.h>
#include <weft/vtk.h>

typedef struct {
  weft_geometry geometry;
  int32_t hanging;
  size_t first_entry; /* of its part */
} weft_frozen_cell;

/* A copy of a field and of this rank's cells, which outlives the vector and the space. Starts as {0}. */
typedef struct {
  weft_pool pool;
  weft_space shape; /* only its numbers hold, not its pointers */
  bool linear;      /* it is to be written as WEFT_VTK_LINEAR */
  int order;        /* of the cells' maps */
  weft_local cell_count;
  weft_frozen_cell *cells;
  weft_local *cell_nodes;
  int block;
  char **names; /* NULL for a column that is left out */

  double *entries; /* each part's owned ones and ghosts; kept from one copy to the next, to spare the page faults */
  size_t room;
} weft_frozen_field;

/* Replaces the copy. Waits for u, whose ghosts must be current. Not collective. */
weft_status weft_field_freeze(const weft_space *space, weft_vector *u, const char *const *names,
                              weft_frozen_field *field);

void weft_frozen_field_free(weft_frozen_field *field);

/* Writes `text` for an XML attribute. */
void weft_vtk_put_text(FILE *file, const char *text);

void weft_vtk_put_header(FILE *file, const char *type);

/* Writes this rank's cells. The caller checks the file for errors. */
weft_status weft_vtk_put_piece(FILE *file, const weft_frozen_field *field);

#endif
