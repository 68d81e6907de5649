/* Makes a mesh of a Gmsh file's elements: checks them, orders them along a space-filling curve, and names the faces. */
#include "lib/fem/mesh.h"
#include "lib/io/gmsh.h"
#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES = 1 << 14 };

typedef struct {
  const weft_gmsh_element *element;
  uint64_t key;
  bool clockwise;
} cell;

/* Its vertices begin at the lowest and go round towards the lower neighbour, so both of its cells list it alike. */
typedef struct {
  int32_t vertices[4];
  int32_t tree;
  int face;
} face;

/* The trees around a vertex or an edge that reach each other through faces that contain it. */
typedef struct {
  int32_t ends[2]; /* ascending; a vertex is both */
  int32_t tree;    /* one of them */
} fan;

typedef struct {
  const char *path;
  const weft_gmsh_file *file;
  weft_coarse_mesh *coarse;
  weft_pool pool;
  int dimension, order;
  int32_t count;
  cell *cells;
  int32_t *vertices; /* of each tree, as the file's nodes */
  face *faces;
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

/* Checks each cell, and sorts them by the Morton key of their centres, which keeps neighbours near in memory. */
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

static weft_status keep_cells(builder *b) {
  const size_t size = (size_t)3 * weft_power(b->order + 1, b->dimension);
  double *kept = NULL, nodes[27][3];
  WEFT_NEW(&b->coarse->pool, kept, size * b->count);
  WEFT_NEW(&b->pool, b->vertices, (size_t)b->count << b->dimension);
  for (int32_t tree = 0; tree < b->count; tree++) {
    const cell *c = &b->cells[tree];
    cell_nodes(b, c, nodes);
    memcpy(kept + size * tree, nodes, size * sizeof *kept);
    for (int k = 0; k < 1 << b->dimension; k++)
      b->vertices[((size_t)tree << b->dimension) + corner_of(lattice_place(b->dimension, k, c->clockwise))] =
          nodes_of(b, c->element)[k];
  }
  b->coarse->nodes = kept;
  b->coarse->order = b->order;
  b->coarse->tree_count = b->count;
  return WEFT_OK;
}

/* `round` has the face's 2 or 4 vertices in cyclic order. */
static face make_face(int count, const int32_t *round) {
  int lowest = 0;
  for (int k = 1; k < count; k++) lowest = round[k] < round[lowest] ? k : lowest;
  const int step = round[(lowest + 1) % count] <= round[(lowest + count - 1) % count] ? 1 : count - 1;
  face made = {{0}};
  for (int k = 0; k < count; k++) made.vertices[k] = round[(lowest + k * step) % count];
  return made;
}

static int compare_faces(const void *one, const void *other) {
  const face *a = one, *b = other;
  int k = 0;
  while (k < 3 && a->vertices[k] == b->vertices[k]) k++;
  return a->vertices[k] - b->vertices[k];
}

static size_t face_count(const builder *b) { return (size_t)2 * b->dimension * b->count; }

/* Two listings of the same four vertices in different cycles, which p4est would take for one face. */
static bool is_twisted(const builder *b, const face *f) {
  const int32_t *v = f->vertices;
  const face twists[] = {make_face(4, (int32_t[]){v[0], v[2], v[1], v[3]}),
                         make_face(4, (int32_t[]){v[0], v[1], v[3], v[2]})};
  return bsearch(&twists[0], b->faces, face_count(b), sizeof *f, compare_faces) ||
         bsearch(&twists[1], b->faces, face_count(b), sizeof *f, compare_faces);
}

static weft_status list_faces(builder *b) {
  const int sides = 2 * b->dimension, corners = 1 << (b->dimension - 1);
  WEFT_NEW(&b->pool, b->faces, face_count(b));
  for (size_t n = 0; n < face_count(b); n++) {
    const int32_t tree = (int32_t)(n / sides), *vertices = b->vertices + ((size_t)tree << b->dimension);
    const int side = (int)(n % sides), normal = side / 2;
    int32_t round[4] = {0};
    for (int k = 0; k < corners; k++) {
      const int gray = k ^ k >> 1, below = gray & ((1 << normal) - 1);
      round[k] = vertices[below | side % 2 << normal | (gray - below) << 1];
    }
    b->faces[n] = make_face(corners, round);
    b->faces[n].tree = tree;
    b->faces[n].face = side;
  }
  qsort(b->faces, face_count(b), sizeof *b->faces, compare_faces);
  for (const face *f = b->faces; f < b->faces + face_count(b); f++)
    WEFT_CHECK((f < b->faces + 2 || compare_faces(f, f - 2) != 0) && (b->dimension == 2 || !is_twisted(b, f)),
               WEFT_ERROR_INPUT,
               "%s: element %" PRId64 " overlaps others: a face of it is twisted, or belongs to three elements",
               b->path, b->cells[f->tree].element->tag);
  return WEFT_OK;
}

/* Numbers the places of all trees' lattices. This is the one midway between two vertices of `tree`. */
static size_t place_between(const builder *b, int32_t tree, int32_t one, int32_t other) {
  const int32_t *vertices = b->vertices + ((size_t)tree << b->dimension);
  size_t place = (size_t)tree * weft_power(3, b->dimension);
  for (int k = 0; k < 1 << b->dimension; k++)
    place += (size_t)((vertices[k] == one) + (vertices[k] == other)) * (k % 2 + k / 2 % 2 * 3 + k / 4 * 9);
  return place;
}

static size_t find_root(size_t *parents, size_t place) {
  while (parents[place] != place) place = parents[place] = parents[parents[place]];
  return place;
}

/* A union-find of the lattices' places, in which each inner face joins its vertices and edges in its two trees. */
static weft_status join_places(builder *b, size_t **joined) {
  const size_t places = (size_t)b->count * weft_power(3, b->dimension);
  const int corners = 1 << (b->dimension - 1);
  size_t *parents = NULL;
  WEFT_NEW(&b->pool, parents, places);
  for (size_t place = 0; place < places; place++) parents[place] = place;
  for (const face *f = b->faces + 1; f < b->faces + face_count(b); f++) {
    if (compare_faces(f - 1, f) != 0) continue;
    for (int k = 0; k < corners; k++)
      for (int step = 0; step < b->dimension - 1; step++) {
        const int32_t one = f->vertices[k], other = f->vertices[(k + step) % corners];
        const size_t root = find_root(parents, place_between(b, f[-1].tree, one, other));
        parents[find_root(parents, place_between(b, f->tree, one, other))] = root;
      }
  }
  *joined = parents;
  return WEFT_OK;
}

/* Counts the fans, one for each root, and lists them unless `fans` is null. */
static size_t list_fans(const builder *b, const size_t *parents, fan *fans) {
  size_t count = 0;
  for (int32_t tree = 0; tree < b->count; tree++)
    for (int k = 0; k < 1 << b->dimension; k++)
      for (int step = 0; step <= (b->dimension == 3 ? 4 : 0); step += step ? step : 1) {
        if (k & step) continue;
        const int32_t *vertices = b->vertices + ((size_t)tree << b->dimension);
        const int32_t one = vertices[k], other = vertices[k + step];
        const size_t place = place_between(b, tree, one, other);
        if (parents[place] != place) continue;
        if (fans) fans[count] = (fan){{one < other ? one : other, one < other ? other : one}, tree};
        count++;
      }
  return count;
}

static int compare_fans(const void *one, const void *other) {
  const fan *a = one, *b = other;
  const int k = a->ends[0] == b->ends[0];
  return a->ends[k] != b->ends[k] ? a->ends[k] - b->ends[k] : a->tree - b->tree;
}

static weft_status fail_contact(const builder *b, const fan pair[2]) {
  const double *x = b->file->nodes[pair->ends[0]].position, *y = b->file->nodes[pair->ends[1]].position;
  char place[160];
  if (x == y)
    snprintf(place, sizeof place, "at the vertex (%g, %g, %g)", x[0], x[1], x[2]);
  else
    snprintf(place, sizeof place, "along the edge from (%g, %g, %g) to (%g, %g, %g)", x[0], x[1], x[2], y[0], y[1],
             y[2]);
  return WEFT_FAIL(WEFT_ERROR_INPUT,
                   "%s: elements %" PRId64 " and %" PRId64
                   " touch only %s; the cells around it must be connected through "
                   "faces, so fill the gap or give each side its own nodes",
                   b->path, b->cells[pair[0].tree].element->tag, b->cells[pair[1].tree].element->tag, place);
}

/* Where two fans meet, refining the forest crashes or leaves it unbalanced. Edges go first, as their ends often fail
 * too. */
static weft_status check_contacts(builder *b) {
  size_t *parents = NULL;
  fan *fans = NULL;
  WEFT_TRY(join_places(b, &parents));
  const size_t count = list_fans(b, parents, NULL);
  WEFT_NEW(&b->pool, fans, count);
  list_fans(b, parents, fans);
  qsort(fans, count, sizeof *fans, compare_fans);
  for (int edges = 1; edges >= 0; edges--)
    for (const fan *f = fans; f + 1 < fans + count; f++)
      if ((f->ends[0] != f->ends[1]) == edges && memcmp(f->ends, f[1].ends, sizeof f->ends) == 0)
        return fail_contact(b, f);
  return WEFT_OK;
}

/* The face of a tree that `element` covers, if it is on the boundary. */
static weft_status find_face(const builder *b, const weft_gmsh_element *element, const face **found) {
  const face key = make_face(1 << element->dimension, nodes_of(b, element));
  const face *f = *found = bsearch(&key, b->faces, face_count(b), sizeof key, compare_faces);
  WEFT_CHECK(f, WEFT_ERROR_INPUT, "%s: element %" PRId64 " of physical group %d is no face of a cell", b->path,
             element->tag, element->group);
  if ((f > b->faces && compare_faces(f, f - 1) == 0) ||
      (f + 1 < b->faces + face_count(b) && compare_faces(f, f + 1) == 0))
    *found = NULL;
  return WEFT_OK;
}

/* Groups of one name are one boundary. */
static weft_status find_boundary(builder *b, int group, const char **names, int *boundary) {
  char number[16];
  snprintf(number, sizeof number, "%d", group);
  const char *name = number;
  for (size_t i = 0; i < b->file->name_count; i++)
    if (b->file->names[i].group == group && b->file->names[i].dimension == b->dimension - 1)
      name = b->file->names[i].name;
  for (*boundary = 0; *boundary < b->coarse->boundary_count; ++*boundary)
    if (names[*boundary] && strcmp(names[*boundary], name) == 0) return WEFT_OK;
  WEFT_CHECK(*boundary < MAX_NAMES, WEFT_ERROR_INPUT, "%s: the mesh has over %d named boundaries", b->path, MAX_NAMES);
  char *copy = NULL;
  WEFT_NEW(&b->coarse->pool, copy, strlen(name) + 1);
  names[b->coarse->boundary_count++] = memcpy(copy, name, strlen(name) + 1);
  return WEFT_OK;
}

static weft_status name_faces(builder *b) {
  weft_coarse_mesh *coarse = b->coarse;
  const weft_gmsh_element *first = b->file->elements, *end = first + b->file->element_count;
  const char **names = NULL;
  weft_named_face *named = NULL;
  WEFT_NEW(&coarse->pool, names, MAX_NAMES);
  WEFT_NEW(&coarse->pool, named, b->file->element_count - b->count);
  int group = 0, boundary = 0;
  for (const weft_gmsh_element *e = first; e < end; e++) {
    const face *f = NULL;
    if (e->dimension == b->dimension - 1 && e->group != 0) WEFT_TRY(find_face(b, e, &f));
    if (!f) continue;
    if (e->group != group) WEFT_TRY(find_boundary(b, group = e->group, names, &boundary));
    named[coarse->named_face_count++] = (weft_named_face){f->tree, f->face, boundary};
  }
  qsort(named, coarse->named_face_count, sizeof *named, weft_named_face_compare);
  coarse->named_faces = named;
  coarse->boundary_names = names;
  return WEFT_OK;
}

/* p4est gets the vertices alone, numbered without gaps. */
static weft_status connect_trees(builder *b) {
  int32_t *numbers = NULL, count = 0;
  WEFT_NEW(&b->pool, numbers, b->file->node_count);
  for (int32_t *v = b->vertices; v < b->vertices + ((size_t)b->count << b->dimension); v++) {
    if (numbers[*v] == 0) numbers[*v] = ++count;
    *v = numbers[*v] - 1;
  }
  WEFT_TRY(weft_mesh_check_memory(2048.0 * b->count, "connecting the cells"));
  b->coarse->trees = b->coarse->methods->make_trees(count, b->count, b->vertices);
  return WEFT_OK;
}

static weft_status make_trees(builder *b) {
  WEFT_TRY(list_cells(b));
  WEFT_TRY(order_cells(b));
  WEFT_TRY(keep_cells(b));
  WEFT_TRY(list_faces(b));
  WEFT_TRY(check_contacts(b));
  WEFT_TRY(name_faces(b));
  return connect_trees(b);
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
