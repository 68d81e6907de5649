/* Makes a mesh of a Gmsh file's elements: checks them, orders them along a space-filling curve, and names the faces. */
#include "lib/fem/mesh.h"
#include "lib/io/gmsh.h"
#include "lib/io/text.h"
#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"
#include "lib/sparse/reach.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_GROUPS = 1 << 14 };

typedef struct {
  const weft_gmsh_element *element;
  uint64_t key;
  bool clockwise;
} cell;

typedef struct {
  const char *path;
  const weft_gmsh_file *file;
  weft_coarse_mesh *coarse;
  weft_pool pool;
  int dimension, order;
  int32_t count;
  cell *cells;
  weft_topology topology; /* its vertices are the file's nodes */
} builder;

static const int32_t *nodes_of(const builder *b, const weft_gmsh_element *element) {
  return b->file->element_nodes + element->first_node;
}

/* The place in a lattice of 3^d of each of Gmsh's nodes. A clockwise cell is turned over by exchanging x and y. */
static int lattice_place(int dimension, int node, bool clockwise) {
  static const int square[] = {0, 2, 8, 6, 1, 5, 7, 3, 4};
  static const int cube[] = {0,  2,  8,  6,  18, 20, 26, 24, 1,  3,  9,  5,  11, 7,
                             17, 15, 19, 21, 23, 25, 4,  10, 12, 14, 16, 22, 13};
  if (dimension == 3) return cube[node];
  return clockwise ? square[node] / 3 + square[node] % 3 * 3 : square[node];
}

static int corner_of(int place) { return place % 3 / 2 + place / 3 % 3 + 2 * (place / 9); }

/* A middle of m directions that the file leaves out. An edge's is the mean of its ends. With the mean V of the vertices
 * and E of the edges' middles around it, the others are m E - (m - 1) V, as in a serendipity element. */
static void fill_middle(int dimension, double lattice[27][3], int place) {
  const int at[3] = {place % 3, place / 3 % 3, place / 9}, m = (at[0] == 1) + (at[1] == 1) + (at[2] == 1);
  double sum[3] = {0};
  for (int other = 0; other < weft_power(3, dimension); other++) {
    int middles = 0;
    for (int d = 0, rest = other; d < 3; d++, rest /= 3)
      middles += at[d] == 1 ? rest % 3 == 1 : rest % 3 == at[d] ? 0 : 4;
    const double weight = m == 1 ? (middles == 0) / 2.0 : (middles == 1 ? 2.0 : middles == 0 ? 1.0 - m : 0) / (1 << m);
    for (int c = 0; c < 3 && weight != 0; c++) sum[c] += weight * lattice[other][c];
  }
  memcpy(lattice[place], sum, sizeof sum);
}

/* As weft_geometry_fit() takes them. Gmsh lists vertices, then edges, faces and the centre, as fill_middle() needs. */
static void cell_nodes(const builder *b, const cell *c, double nodes[27][3]) {
  for (int k = 0; k < weft_power(b->order + 1, b->dimension); k++) {
    const int place = lattice_place(b->dimension, k, c->clockwise);
    if (k < c->element->node_count)
      memcpy(nodes[b->order == 1 ? corner_of(place) : place], b->file->nodes[nodes_of(b, c->element)[k]].position,
             sizeof *nodes);
    else
      fill_middle(b->dimension, nodes, place);
  }
}

/* Format 2.2 repeats an element for each of its groups. */
static weft_status list_cells(builder *b) {
  const weft_gmsh_file *file = b->file;
  WEFT_NEW(&b->pool, b->cells, file->element_count);
  b->order = 1;
  for (const weft_gmsh_element *e = file->elements, *last = NULL; e < file->elements + file->element_count; e++) {
    if (e->dimension != b->dimension) continue;
    if (last && last->node_count == e->node_count &&
        memcmp(nodes_of(b, last), nodes_of(b, e), sizeof(int32_t) * e->node_count) == 0)
      continue;
    if (e->node_count > 1 << b->dimension) b->order = 2;
    b->cells[b->count++].element = last = e;
  }
  return WEFT_OK;
}

static weft_status find_bounds(const builder *b, double lower[3], double *extent) {
  double upper[3] = {-INFINITY, -INFINITY, -INFINITY};
  lower[0] = lower[1] = lower[2] = INFINITY;
  for (const cell *c = b->cells; c < b->cells + b->count; c++)
    for (int n = 0; n < 3 * c->element->node_count; n++) {
      const double x = b->file->nodes[nodes_of(b, c->element)[n / 3]].position[n % 3];
      lower[n % 3] = x < lower[n % 3] ? x : lower[n % 3];
      upper[n % 3] = x > upper[n % 3] ? x : upper[n % 3];
    }
  *extent = fmax(upper[0] - lower[0], fmax(upper[1] - lower[1], upper[2] - lower[2]));
  WEFT_CHECK(b->dimension == 3 || upper[2] - lower[2] <= 1e-10 * *extent, WEFT_ERROR_INPUT,
             "%s: the quadrilaterals reach from z = %g to %g, and must lie in one plane of constant z; if they bound a "
             "volume, "
             "give it a physical group so that Gmsh saves it",
             b->path, lower[2], upper[2]);
  return WEFT_OK;
}

static int compare_by_entity(const void *one, const void *other) {
  const weft_gmsh_element *a = ((const cell *)one)->element, *b = ((const cell *)other)->element;
  return a->entity != b->entity ? (a->entity > b->entity) - (a->entity < b->entity) : (a > b) - (a < b);
}

static int compare_by_key(const void *one, const void *other) {
  const cell *a = one, *b = other;
  return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : compare_by_entity(a, b);
}

static weft_status fail_inverted(const builder *b, const cell *c) {
  const double *x = b->file->nodes[nodes_of(b, c->element)[0]].position;
  return WEFT_FAIL(WEFT_ERROR_INPUT, "%s: element %" PRId64 ", at (%g, %g, %g), is inverted, flat or not convex",
                   b->path, c->element->tag, x[0], x[1], x[2]);
}

/* Gmsh orients a surface as its outline was drawn, so a whole surface may be clockwise; single cells may not. */
static weft_status check_surfaces(builder *b) {
  qsort(b->cells, (size_t)b->count, sizeof *b->cells, compare_by_entity);
  for (const cell *first = b->cells, *end = first; first < b->cells + b->count; first = end) {
    int32_t votes = 0;
    for (; end < b->cells + b->count && end->element->entity == first->element->entity; end++)
      votes += end->clockwise ? 1 : -1;
    for (const cell *c = first; c < end; c++)
      if (c->clockwise != (votes > 0)) return fail_inverted(b, c);
  }
  return WEFT_OK;
}

/* Checks each cell, and sorts them by the Morton key of their centres, which keeps neighbours near in memory.
 * Checkpoints number trees in this order, so it must stay. */
static weft_status order_cells(builder *b) {
  double lower[3], extent = 0, nodes[27][3];
  WEFT_TRY(find_bounds(b, lower, &extent));
  for (cell *c = b->cells; c < b->cells + b->count; c++) {
    weft_geometry geometry;
    cell_nodes(b, c, nodes);
    weft_geometry_fit(b->dimension, b->order, nodes[0], &geometry);
    int orientation = weft_geometry_orientation(&geometry);
    for (int k = 0; k < 1 << b->dimension; k++)
      for (int other = 0; other < k; other++)
        orientation *= nodes_of(b, c->element)[k] != nodes_of(b, c->element)[other];
    if (orientation == 0 || (orientation < 0 && b->dimension == 3)) return fail_inverted(b, c);
    c->clockwise = orientation < 0;
    for (int d = 0; d < b->dimension; d++) {
      const uint64_t place = (uint64_t)(fmin(1, fmax(0, (geometry.terms[d] - lower[d]) / extent)) * 0xFFFFF);
      for (int bit = 0; bit < 20; bit++) c->key |= (place >> bit & 1) << (3 * bit + d);
    }
  }
  if (b->dimension == 2) WEFT_TRY(check_surfaces(b));
  qsort(b->cells, (size_t)b->count, sizeof *b->cells, compare_by_key);
  return WEFT_OK;
}

/* Cells are joined by their vertices, which would close a hole between two arcs. `middles` has each edge's first. */
static weft_status check_edges(const builder *b, weft_reach *edges, int32_t *middles) {
  const int corners = 1 << b->dimension, end = corners + b->dimension * corners / 2;
  for (const cell *c = b->cells; c < b->cells + b->count; c++) {
    const int32_t *nodes = nodes_of(b, c->element);
    int32_t lattice[27] = {0};
    for (int k = 0; k < corners; k++) lattice[lattice_place(b->dimension, k, false)] = nodes[k];
    for (int k = corners; k < end && k < c->element->node_count; k++) {
      const int place = lattice_place(b->dimension, k, false), step = place % 3 == 1 ? 1 : place / 3 % 3 == 1 ? 3 : 9;
      weft_local edge = 0;
      const weft_local known = edges->ghost_count;
      WEFT_TRY(weft_reach_place(edges, weft_pair_index(lattice[place - step], lattice[place + step]), &edge));
      if (edge == known) middles[edge] = nodes[k];
      const double *x = b->file->nodes[middles[edge]].position, *y = b->file->nodes[nodes[k]].position;
      WEFT_CHECK(
          x[0] == y[0] && x[1] == y[1] && x[2] == y[2], WEFT_ERROR_INPUT,
          "%s: the edges through (%g, %g, %g) and (%g, %g, %g) have the same ends; a ring needs three cells or more",
          b->path, x[0], x[1], x[2], y[0], y[1], y[2]);
    }
  }
  return WEFT_OK;
}

static weft_status check_arcs(builder *b) {
  int32_t *middles = NULL;
  WEFT_NEW(&b->pool, middles, (size_t)12 * b->count);
  weft_reach edges = {0};
  const weft_status status = check_edges(b, &edges, middles);
  weft_reach_free(&edges);
  return status;
}

static weft_status keep_cells(builder *b) {
  const size_t size = (size_t)3 * weft_power(b->order + 1, b->dimension);
  double *kept = NULL, nodes[27][3];
  WEFT_NEW(&b->coarse->pool, kept, size * b->count);
  int32_t *vertices = NULL;
  WEFT_NEW(&b->coarse->pool, vertices, (size_t)b->count << b->dimension);
  for (int32_t tree = 0; tree < b->count; tree++) {
    const cell *c = &b->cells[tree];
    cell_nodes(b, c, nodes);
    memcpy(kept + size * tree, nodes, size * sizeof *kept);
    for (int k = 0; k < 1 << b->dimension; k++)
      vertices[((size_t)tree << b->dimension) + corner_of(lattice_place(b->dimension, k, c->clockwise))] =
          nodes_of(b, c->element)[k];
  }
  b->topology = (weft_topology){b->dimension, b->count, (int32_t)b->file->node_count, vertices};
  b->coarse->nodes = kept;
  b->coarse->order = b->order;
  b->coarse->tree_count = b->count;
  return WEFT_OK;
}

static weft_status explain_fault(const builder *b) {
  const weft_topology *topology = &b->topology;
  const int64_t one = b->cells[topology->culprits[0]].element->tag,
                other = b->cells[topology->culprits[1]].element->tag;
  const double *x = b->file->nodes[topology->ends[0]].position, *y = b->file->nodes[topology->ends[1]].position;
  char place[160];
  if (x == y)
    snprintf(place, sizeof place, "at the vertex (%g, %g, %g)", x[0], x[1], x[2]);
  else
    snprintf(place, sizeof place, "along the edge from (%g, %g, %g) to (%g, %g, %g)", x[0], x[1], x[2], y[0], y[1],
             y[2]);
  WEFT_CHECK(topology->fault != WEFT_TOPOLOGY_CROWDED, WEFT_ERROR_INPUT, "%s: more than %d elements meet %s", b->path,
             WEFT_MAX_CELLS_AT_VERTEX, place);
  WEFT_CHECK(topology->fault != WEFT_TOPOLOGY_OVERLAP, WEFT_ERROR_INPUT,
             "%s: elements %" PRId64 " and %" PRId64
             " overlap %s: their face is twisted, has both on one side, or belongs to three elements",
             b->path, one, other, place);
  return WEFT_FAIL(WEFT_ERROR_INPUT,
                   "%s: elements %" PRId64 " and %" PRId64
                   " touch only %s; the cells around it must be connected through "
                   "faces, so fill the gap or give each side its own nodes",
                   b->path, one, other, place);
}

/* Lists the faces on the boundary that are in physical groups, with the group in place of the boundary. */
static weft_status list_named_faces(builder *b, weft_named_face *named) {
  const int sides = 2 * b->dimension;
  for (const weft_gmsh_element *e = b->file->elements; e < b->file->elements + b->file->element_count; e++) {
    if (e->dimension != b->dimension - 1 || e->group == 0) continue;
    const int64_t face = weft_topology_find_face(&b->topology, nodes_of(b, e));
    WEFT_CHECK(face >= 0, WEFT_ERROR_INPUT, "%s: element %" PRId64 " of physical group %d is no face of a cell",
               b->path, e->tag, e->group);
    if (b->topology.neighbours[face] == face / sides)
      named[b->coarse->named_face_count++] = (weft_named_face){(int32_t)(face / sides), (int)(face % sides), e->group};
  }
  return WEFT_OK;
}

/* Groups of one name are one boundary. One without a name is called by its number. */
static weft_status find_boundary(builder *b, int group, const char **names, int *boundary) {
  char number[16];
  snprintf(number, sizeof number, "%d", group);
  const char *name = weft_gmsh_group_name(b->file, b->dimension - 1, group);
  if (!name) name = number;
  for (*boundary = 0; *boundary < b->coarse->boundary_count; ++*boundary)
    if (names[*boundary] && strcmp(names[*boundary], name) == 0) return WEFT_OK;
  return weft_text_keep(&b->coarse->pool, name, &names[b->coarse->boundary_count++]);
}

static int compare_by_group(const void *one, const void *other) {
  return ((const weft_named_face *)one)->boundary - ((const weft_named_face *)other)->boundary;
}

static weft_status name_faces(builder *b) {
  weft_coarse_mesh *coarse = b->coarse;
  const char **names = NULL;
  weft_named_face *named = NULL;
  WEFT_NEW(&coarse->pool, names, MAX_GROUPS);
  WEFT_NEW(&coarse->pool, named, b->file->element_count - b->count);
  WEFT_TRY(list_named_faces(b, named));
  qsort(named, coarse->named_face_count, sizeof *named, compare_by_group);
  int group = 0, boundary = 0, groups = 0;
  for (weft_named_face *f = named; f < named + coarse->named_face_count; f++) {
    groups += f->boundary != group;
    WEFT_CHECK(groups <= MAX_GROUPS, WEFT_ERROR_INPUT, "%s: the boundary has over %d physical groups", b->path,
               MAX_GROUPS);
    if (f->boundary != group) WEFT_TRY(find_boundary(b, group = f->boundary, names, &boundary));
    f->boundary = boundary;
  }
  qsort(named, coarse->named_face_count, sizeof *named, weft_named_face_compare);
  coarse->named_faces = named;
  coarse->boundary_names = names;
  return WEFT_OK;
}

static weft_status make_trees(builder *b) {
  WEFT_TRY(list_cells(b));
  WEFT_TRY(order_cells(b));
  if (b->order == 2) WEFT_TRY(check_arcs(b));
  WEFT_TRY(keep_cells(b));
  weft_status status = weft_topology_list_uses(&b->coarse->pool, &b->topology);
  b->coarse->topology = b->topology;
  if (status == WEFT_OK) status = weft_topology_find(&b->pool, &b->topology);
  WEFT_TRY(status == WEFT_ERROR_INPUT ? explain_fault(b) : status);
  WEFT_TRY(name_faces(b));
  WEFT_TRY(weft_mesh_check_memory(768.0 * b->count, "the trees"));
  b->coarse->trees = b->coarse->methods->make_trees(&b->topology);
  return WEFT_OK;
}

static weft_status make_mesh(weft_context *context, builder *b, weft_mesh **mesh) {
  for (size_t i = 0; i < b->file->element_count; i++)
    if (b->file->elements[i].dimension > b->dimension) b->dimension = b->file->elements[i].dimension;
  WEFT_CHECK(
      b->dimension >= 2, WEFT_ERROR_INPUT,
      "%s: there are no quadrilaterals or hexahedra; if the model has physical groups, Gmsh saves only their elements",
      b->path);
  WEFT_TRY(weft_coarse_mesh_create(context, b->dimension, &b->coarse));
  WEFT_TRY_ALL(context, make_trees(b));
  return weft_mesh_wrap(b->coarse, b->coarse->methods->make_forest(b->coarse->comm, b->coarse->trees, 0), mesh);
}

weft_status weft_mesh_read_gmsh(weft_context *context, const char *path, weft_mesh **mesh) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(path);
  WEFT_REQUIRE(mesh);
  *mesh = NULL;
  weft_gmsh_file file = {0};
  builder b = {path, &file};
  weft_status status = weft_gmsh_read(context, path, &file);
  if (status == WEFT_OK) status = make_mesh(context, &b, mesh);
  weft_coarse_mesh_release(b.coarse);
  weft_pool_free(&b.pool);
  weft_gmsh_free(&file);
  return status;
}
