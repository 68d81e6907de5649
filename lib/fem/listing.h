/* Meshes and fields as plain lists of cells in the forest's order, which do not depend on ranks, parts or devices. */
#ifndef WEFT_FEM_LISTING_H
#define WEFT_FEM_LISTING_H

#include "lib/fem/space.h"

/* A cell's row holds its tree, its level, and its position along x, y and z. */
enum { WEFT_CELL_ROW = 5 };

void weft_mesh_list_cells(const weft_mesh *mesh, int64_t *rows);

/* For each cell, the (order + 1)^d evenly spaced points that fix its shape, of three coordinates each. */
int weft_mesh_points_a_cell(const weft_mesh *mesh);
void weft_mesh_list_points(const weft_mesh *mesh, double *points);

/* Makes a mesh of `like`'s trees. Rank r has the cells from `firsts[r]` to `firsts[r + 1]`, and gives their rows.
 * With `spread` they are then shared out anew. Collective. */
weft_status weft_mesh_from_cells(const weft_mesh *like, const int64_t *firsts, const int64_t *rows, bool spread,
                                 weft_mesh **mesh);

/* Writes u's first columns at each cell's own Lobatto points, as [cell][point][column]. Its ghosts must be current.
 * Not collective. */
weft_status weft_space_list_values(const weft_space *space, weft_vector *u, int columns, double *values);

/* The inverse, to the bit; it also updates the ghosts. Collective. */
weft_status weft_space_set_values(const weft_space *space, const double *values, int columns, weft_vector *u);

#endif
