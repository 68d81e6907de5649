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

/** Collective. */
void weft_vtk_destroy(weft_vtk *series);

/** Adds u at `time`, in cells of the space's degree. `names` has a UTF-8 name for each column, or NULL for one to leave
 *  out. The series is complete after each call. Collective. Waits for u, updates its ghosts, and writes. */
weft_status weft_vtk_write(weft_vtk *series, double time, weft_space *space, weft_vector *u, const char *const *names);

WEFT_END_API
#endif
