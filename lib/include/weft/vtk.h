/* Fields as VTK files, for ParaView and VisIt. */
#ifndef WEFT_VTK_H
#define WEFT_VTK_H

#include <weft/space.h>

WEFT_BEGIN_API

/** A time series. Open `NAME.pvd`; it lists an index `NAME-0000.pvtu` for each time, which lists a piece
 *  `NAME-0000-RANK.vtu` for each rank that has cells. */
typedef struct weft_vtk weft_vtk;

/** Starts a series in `directory`, which must exist. Writing replaces files of the same names. Collective. */
weft_status weft_vtk_create(weft_context *context, const char *directory, const char *name, weft_vtk **series);

/** Waits for the files, but only weft_vtk_wait() tells whether they were written. Collective. */
void weft_vtk_destroy(weft_vtk *series);

typedef enum {
  /** Cells of the space's degree, which hold its polynomials exactly. VTK has their points evenly spaced, where a field
   *  may overshoot the values at its nodes. */
  WEFT_VTK_LAGRANGE = 0,
  /** Linear cells between the nodes, which have their own values. A field that is bounded at the nodes stays so. */
  WEFT_VTK_LINEAR
} weft_vtk_cells;

/** For the writes that follow. Not collective, but all ranks should choose alike. */
void weft_vtk_choose_cells(weft_vtk *series, weft_vtk_cells cells);

/** Adds u at `time`. `names` has a UTF-8 name for each column, or NULL for one to leave
 *  out. Collective. Does weft_vtk_wait(), waits for u, updates its ghosts and copies it. A thread then writes the files
 *  while the caller goes on, and may change or destroy u and the space. The series lists only whole files. */
weft_status weft_vtk_write(weft_vtk *series, double time, weft_space *space, weft_vector *u, const char *const *names);

/** Waits for the files of the last write. If that failed, all ranks get its error, once. Collective. */
weft_status weft_vtk_wait(weft_vtk *series);

/** The times so far, which last until the next write. Not collective. */
const double *weft_vtk_times(const weft_vtk *series, int *count);

/** Makes a new series go on from the first `count` times of an earlier one, whose files are there. Collective. */
weft_status weft_vtk_resume(weft_vtk *series, int count, const double *times);

WEFT_END_API
#endif
