/* The contents of a Gmsh file that a mesh needs. */
#ifndef WEFT_IO_GMSH_H
#define WEFT_IO_GMSH_H

#include "lib/runtime/pool.h"

#include <weft/context.h>

typedef struct {
  int64_t tag;
  double position[3];
} weft_gmsh_node;

/* A line, quadrilateral or hexahedron. One that is in several physical groups is listed for each, in a row. */
typedef struct {
  int64_t tag;
  size_t first_node; /* in `element_nodes`, in Gmsh's order */
  int dimension, node_count;
  int entity, group; /* group 0 is none */
} weft_gmsh_element;

typedef struct {
  int dimension, group;
  const char *name;
} weft_gmsh_name;

/* Starts as {0}. */
typedef struct {
  weft_pool pool;
  size_t node_count, element_count, name_count;
  weft_gmsh_node *nodes; /* sorted by tag */
  weft_gmsh_element *elements;
  int32_t *element_nodes; /* places in `nodes` */
  weft_gmsh_name *names;  /* sorted by dimension and group */
} weft_gmsh_file;

/* Collective, and the same on all ranks unless memory runs out. The caller frees `file`, even after an error. */
weft_status weft_gmsh_read(weft_context *context, const char *path, weft_gmsh_file *file);
void weft_gmsh_free(weft_gmsh_file *file);

/* NULL if the physical group has none. */
const char *weft_gmsh_group_name(const weft_gmsh_file *file, int dimension, int group);

#endif
