/* What the writers of a VTK series and of its pieces share. */
#ifndef WEFT_IO_VTK_H
#define WEFT_IO_VTK_H

#include "lib/fem/space.h"

#include <stdio.h>
#include <weft/vtk.h>

typedef struct {
  const weft_space *space;
  weft_vector *u; /* with current ghosts */
  const char *const *names;
} weft_vtk_field;

/* Writes `text` for an XML attribute. */
void weft_vtk_put_text(FILE *file, const char *text);

void weft_vtk_put_header(FILE *file, const char *type);

/* Writes this rank's cells. The caller checks the file for errors. */
weft_status weft_vtk_put_piece(FILE *file, const weft_vtk_field *field);

#endif
