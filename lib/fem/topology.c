/* Finds how trees meet. Each face, edge and vertex is matched at its lowest vertex, among the few trees there, so the
 * time is linear and the memory that is touched stays close; p4est_connectivity_complete() takes ten times as long. */
#include "lib/fem/topology.h"

#include <string.h>

/* A face, an edge or a corner of a tree, seen from its lowest vertex. */
typedef struct {
  uint64_t key; /* its next two vertices, ascending, as far as it has them */
  int32_t last; /* a quadrilateral's highest */
  int32_t tree;
  int8_t corner; /* of the tree, at the lowest vertex */
  int8_t axis;   /* across a face, or along an edge */
} piece;

typedef struct {
  weft_topology *topology;
  int32_t vertex;
  int count;
  piece pieces[3 * WEFT_MAX_CELLS_AT_VERTEX];
  int32_t queue[WEFT_MAX_CELLS_AT_VERTEX];
  bool *reached; /* of each tree; all false between two floods */
} matcher;

static const int32_t *vertices_of(const weft_topology *topology, int32_t tree) {
  return topology->vertices + ((size_t)tree << topology->dimension);
}

static int face_of(int corner, int axis) { return 2 * axis + (corner >> axis & 1); }
static size_t face_place(const weft_topology *topology, int32_t tree, int face) {
  return (size_t)2 * topology->dimension * tree + face;
}

/* A corner's number within its face across `axis`, which is also the number of its edge among those along `axis`. */
static int without_axis(int corner, int axis) { return (corner & ((1 << axis) - 1)) | corner >> (axis + 1) << axis; }

static bool same(const piece *a, const piece *b) { return a->key == b->key && a->last == b->last; }

/* Keeps the pieces sorted, and equal ones in the order of their trees. */
static void insert(matcher *m, piece added) {
  piece *at = m->pieces + m->count++;
  for (; at > m->pieces && (at[-1].key > added.key || (at[-1].key == added.key && at[-1].last > added.last)); at--)
    *at = at[-1];
  *at = added;
}

static int32_t lower(int32_t a, int32_t b) { return a < b ? a : b; }
static int32_t higher(int32_t a, int32_t b) { return a > b ? a : b; }

/* Lists the pieces of 0, 1 or 2 dimensions that have the matcher's vertex as their lowest. */
static void list_pieces(matcher *m, int dimension, bool faces) {
  const weft_topology *topology = m->topology;
  // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the dimension is 2 or 3
  const int all = (1 << topology->dimension) - 1;
  m->count = 0;
  for (int32_t i = topology->starts[m->vertex]; i < topology->starts[m->vertex + 1]; i++) {
    const int32_t tree = topology->uses[i] >> topology->dimension, *own = vertices_of(topology, tree);
    const int corner = topology->uses[i] & all;
    if (dimension == 0) insert(m, (piece){0, 0, tree, (int8_t)corner, 0});
    for (int axis = 0; dimension > 0 && axis < topology->dimension; axis++) {
      const int along = faces ? all ^ 1 << axis : 1 << axis, first = along & -along;
      const int32_t a = own[corner ^ first], far = own[corner ^ along];
      const int32_t b = dimension == 2 ? own[corner ^ along ^ first] : a, least = lower(lower(a, b), far);
      const int32_t middle = higher(lower(a, b), lower(higher(a, b), far));
      if (least > m->vertex)
        insert(m, (piece){(uint64_t)least << 32 | (uint64_t)middle, higher(higher(a, b), far), tree, (int8_t)corner,
                          (int8_t)axis});
    }
  }
}

static weft_status fail(const matcher *m, weft_topology_fault fault, int32_t one, int32_t other, int32_t end) {
  weft_topology *topology = m->topology;
  topology->fault = fault;
  memcpy(topology->culprits, (int32_t[]){one, other}, sizeof topology->culprits);
  memcpy(topology->ends, (int32_t[]){m->vertex, end}, sizeof topology->ends);
  return WEFT_ERROR_INPUT;
}

/* The vertex that follows the lowest, or comes before it, going round the face in one sense as seen from outside.
 * A line has its other end on one side only, and -1 on the other. */
static int32_t beside(const weft_topology *topology, const piece *face, bool follows) {
  const int32_t *own = vertices_of(topology, face->tree);
  const bool odd = __builtin_parity((unsigned)face->corner) != follows;
  if (topology->dimension == 2) return odd == face->axis ? own[face->corner ^ 2 >> face->axis] : -1;
  return own[face->corner ^ 1 << (face->axis + 1 + odd) % 3];
}

/* The orientation is where the first corner of the face with the lower number lies in the other. */
static void join(weft_topology *topology, const piece *a, const piece *b) {
  const int faces[] = {face_of(a->corner, a->axis), face_of(b->corner, b->axis)}, sides = 2 * topology->dimension;
  const piece *primary = faces[0] <= faces[1] ? a : b, *secondary = primary == a ? b : a;
  const int32_t first = vertices_of(topology, primary->tree)[primary->corner & 1 << primary->axis];
  int corner = 0;
  while (vertices_of(topology, secondary->tree)[corner] != first) corner++;
  for (int side = 0; side < 2; side++) {
    const size_t place = face_place(topology, (side ? b : a)->tree, faces[side]);
    topology->neighbours[place] = (side ? a : b)->tree;
    topology->faces[place] = (int8_t)(faces[1 - side] + sides * without_axis(corner, secondary->axis));
  }
}

/* Two trees on the two sides of a face go round it in opposite senses. */
static weft_status match_face(matcher *m, const piece *group, int count) {
  weft_topology *topology = m->topology;
  if (count == 1) return WEFT_OK;
  if (count > 2 || beside(topology, group, true) != beside(topology, group + 1, false) ||
      beside(topology, group, false) != beside(topology, group + 1, true))
    return fail(m, WEFT_TOPOLOGY_OVERLAP, group[0].tree, group[count - 1].tree, m->vertex);
  join(topology, group, group + 1);
  return WEFT_OK;
}

/* Where the trees around an edge or a vertex are not all connected through faces that contain it, refining the forest
 * crashes or leaves it unbalanced. */
static weft_status check_contact(matcher *m, const piece *group, int count, int32_t end) {
  const weft_topology *topology = m->topology;
  int reached = 1;
  m->reached[m->queue[0] = group->tree] = true;
  for (int next = 0; next < reached && reached < count; next++) {
    const int32_t tree = m->queue[next], *own = vertices_of(topology, tree);
    int corner = 0;
    while (own[corner] != m->vertex) corner++;
    for (int axis = 0; axis < topology->dimension; axis++) {
      const int32_t beyond = topology->neighbours[face_place(topology, tree, face_of(corner, axis))];
      if (own[corner ^ 1 << axis] == end || m->reached[beyond]) continue;
      m->reached[m->queue[reached++] = beyond] = true;
    }
  }
  for (int i = 0; i < count; i++) {
    if (!m->reached[group[i].tree]) return fail(m, WEFT_TOPOLOGY_CONTACT, group->tree, group[i].tree, end);
    m->reached[group[i].tree] = false;
  }
  return WEFT_OK;
}

static weft_status match_junction(matcher *m, const piece *group, int count, bool edge) {
  weft_junctions *list = edge ? &m->topology->edges : &m->topology->corners;
  WEFT_TRY(check_contact(m, group, count, edge ? group->last : m->vertex));
  if (count <= 2) return WEFT_OK;
  int32_t next = list->starts[list->count];
  for (const piece *p = group; p < group + count; p++, next++) {
    const int place = edge ? 4 * p->axis + without_axis(p->corner, p->axis) : p->corner;
    list->of_trees[(size_t)p->tree * (edge ? 12 : 1 << m->topology->dimension) + place] = list->count;
    list->trees[next] = p->tree;
    list->places[next] = (int8_t)(place + (edge && (p->corner >> p->axis & 1) ? 12 : 0));
  }
  list->starts[++list->count] = next;
  return WEFT_OK;
}

/* Vertices are taken in the order in which the trees first use them. */
static weft_status match(matcher *m, int dimension) {
  const weft_topology *topology = m->topology;
  const bool faces = dimension == topology->dimension - 1;
  for (int32_t use = 0; use < topology->tree_count << topology->dimension; use++) {
    m->vertex = topology->vertices[use];
    if (topology->uses[topology->starts[m->vertex]] != use) continue;
    list_pieces(m, dimension, faces);
    for (const piece *group = m->pieces, *end = group; group < m->pieces + m->count; group = end) {
      while (end < m->pieces + m->count && same(group, end)) end++;
      const int count = (int)(end - group);
      WEFT_TRY(faces ? match_face(m, group, count) : match_junction(m, group, count, dimension == 1));
    }
  }
  return WEFT_OK;
}

weft_status weft_topology_list_uses(weft_pool *pool, weft_topology *topology) {
  const int32_t count = topology->tree_count << topology->dimension;
  WEFT_NEW(pool, topology->starts, (size_t)topology->vertex_count + 2);
  WEFT_NEW(pool, topology->uses, count);
  int32_t *ends = topology->starts + 1; /* each vertex's start, until its uses have been put */
  for (int32_t use = 0; use < count; use++) {
    const int32_t vertex = topology->vertices[use];
    if (++ends[vertex + 1] <= WEFT_MAX_CELLS_AT_VERTEX) continue;
    topology->fault = WEFT_TOPOLOGY_CROWDED;
    topology->ends[0] = topology->ends[1] = vertex;
    return WEFT_ERROR_INPUT;
  }
  for (int32_t vertex = 0; vertex < topology->vertex_count; vertex++) ends[vertex + 1] += ends[vertex];
  for (int32_t use = 0; use < count; use++) topology->uses[ends[topology->vertices[use]]++] = use;
  return WEFT_OK;
}

static weft_status start_junctions(weft_pool *pool, size_t places, weft_junctions *list) {
  WEFT_NEW(pool, list->of_trees, places);
  WEFT_NEW(pool, list->starts, places / 3 + 1);
  WEFT_NEW(pool, list->trees, places);
  WEFT_NEW(pool, list->places, places);
  memset(list->of_trees, -1, places * sizeof *list->of_trees);
  return WEFT_OK;
}

weft_status weft_topology_find(weft_pool *pool, weft_topology *topology) {
  const size_t trees = (size_t)topology->tree_count, sides = (size_t)2 * topology->dimension;
  matcher *m = NULL;
  WEFT_NEW(pool, m, 1);
  m->topology = topology;
  WEFT_NEW(pool, m->reached, trees);
  WEFT_NEW(pool, topology->neighbours, sides * trees);
  WEFT_NEW(pool, topology->faces, sides * trees);
  for (int32_t tree = 0; tree < topology->tree_count; tree++)
    for (int face = 0; face < (int)sides; face++) {
      topology->neighbours[face_place(topology, tree, face)] = tree;
      topology->faces[face_place(topology, tree, face)] = (int8_t)face;
    }
  WEFT_TRY(start_junctions(pool, topology->dimension == 3 ? 12 * trees : 0, &topology->edges));
  WEFT_TRY(start_junctions(pool, trees << topology->dimension, &topology->corners));
  /* Junctions need the faces. Edges go before corners, as the ends of a bad edge often fail too. */
  for (int dimension = topology->dimension - 1; dimension >= 0; dimension--) WEFT_TRY(match(m, dimension));
  return WEFT_OK;
}

int64_t weft_topology_find_face(const weft_topology *topology, const int32_t *vertices) {
  const int corners = 1 << topology->dimension;
  for (int32_t i = topology->starts[*vertices]; i < topology->starts[*vertices + 1]; i++) {
    const int32_t tree = topology->uses[i] >> topology->dimension, *own = vertices_of(topology, tree);
    unsigned found = 0;
    for (int corner = 0; corner < corners; corner++)
      for (int k = 0; k < corners / 2; k++) found |= (unsigned)(own[corner] == vertices[k]) << corner;
    static const unsigned in_face[] = {0x55, 0xaa, 0x33, 0xcc, 0x0f, 0xf0};
    for (int face = 0; face < 2 * topology->dimension; face++)
      if (found == (in_face[face] & ((1U << corners) - 1))) return (int64_t)face_place(topology, tree, face);
  }
  return -1;
}
