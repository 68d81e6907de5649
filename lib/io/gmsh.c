/* Parses the sections of a Gmsh file of format 4.1 or 2.2. */
#include "lib/io/gmsh.h"

#include "lib/io/gmsh_scan.h"
#include "lib/io/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_GROUPS = 16 }; /* of one entity */

typedef struct {
  int dimension, tag;
  int group_count;
  int groups[MAX_GROUPS];
} entity;

typedef struct {
  weft_gmsh_scanner s;
  weft_gmsh_file *file;
  bool old; /* format 2 */
  entity *entities;
  size_t entity_count, entity_room, element_room, listed_nodes, listed_room;
} parser;

static int read_int(parser *p, const char *what) {
  return (int)weft_gmsh_integer(&p->s, 4, INT32_MIN, INT32_MAX, what);
}
static int64_t read_tag(parser *p) { return weft_gmsh_integer(&p->s, p->old ? 4 : 8, 0, INT64_MAX - 1, "a tag"); }
static int read_dimension(parser *p) { return (int)weft_gmsh_integer(&p->s, 4, 0, 3, "a dimension"); }
static bool going(const parser *p) { return p->s.status == WEFT_OK; }

static weft_status read_format(parser *p) {
  const double version = weft_gmsh_real(&p->s);
  p->old = version >= 2 && version < 3;
  if (!p->old && version != 4.1)
    weft_gmsh_fail(&p->s, "format %g is not supported: save the mesh as 4.1 or 2.2", version);
  const bool binary = weft_gmsh_integer(&p->s, 4, 0, 1, "the file type");
  weft_gmsh_integer(&p->s, 4, binary ? 8 : 4, 8, "the data size");
  if (binary) {
    weft_gmsh_end_line(&p->s);
    p->s.binary = p->s.has_binary = true;
    if (read_int(p, "1") != 1)
      weft_gmsh_fail(&p->s, "the file has another byte order, or was changed as text: save it as text");
  }
  return WEFT_OK;
}

static int compare_names(const void *one, const void *other) {
  const weft_gmsh_name *a = one, *b = other;
  return a->dimension != b->dimension ? a->dimension - b->dimension : (a->group > b->group) - (a->group < b->group);
}

const char *weft_gmsh_group_name(const weft_gmsh_file *file, int dimension, int group) {
  const weft_gmsh_name *found = file->names ? bsearch(&(weft_gmsh_name){dimension, group}, file->names,
                                                      file->name_count, sizeof *found, compare_names)
                                            : NULL;
  return found ? found->name : NULL;
}

static weft_status read_names(parser *p) {
  weft_gmsh_file *file = p->file;
  p->s.binary = false;
  file->name_count = weft_gmsh_count(&p->s, 4, 3, "the number of names");
  WEFT_NEW(&file->pool, file->names, file->name_count);
  for (weft_gmsh_name *name = file->names; name < file->names + file->name_count && going(p); name++) {
    name->dimension = read_dimension(p);
    name->group = read_int(p, "a physical tag");
    size_t length = 0;
    const char *text = weft_gmsh_quoted(&p->s, &length);
    char *copy = NULL;
    WEFT_NEW(&file->pool, copy, length + 1);
    name->name = memcpy(copy, text, length);
  }
  qsort(file->names, file->name_count, sizeof *file->names, compare_names);
  return WEFT_OK;
}

static int compare_entities(const void *one, const void *other) {
  const entity *a = one, *b = other;
  return a->dimension != b->dimension ? a->dimension - b->dimension : (a->tag > b->tag) - (a->tag < b->tag);
}

/* A group's sign only gives the entity an orientation. */
static int read_group(parser *p) {
  return abs((int)weft_gmsh_integer(&p->s, 4, -INT32_MAX, INT32_MAX, "a physical tag"));
}

static weft_status read_entities(parser *p) {
  size_t counts[4];
  for (int dimension = 0; dimension < 4; dimension++)
    counts[dimension] = weft_gmsh_count(&p->s, 8, 5, "a number of entities");
  for (int dimension = 0; dimension < 4; dimension++)
    for (size_t i = 0; i < counts[dimension] && going(p); i++) {
      WEFT_TRY(weft_grow(&p->entities, p->entity_count, &p->entity_room, sizeof *p->entities));
      entity *e = &p->entities[p->entity_count++];
      *e = (entity){dimension, read_int(p, "an entity's tag")};
      for (int k = 0; k < (dimension ? 6 : 3); k++) weft_gmsh_real(&p->s);
      e->group_count =
          (int)weft_gmsh_integer(&p->s, 8, 0, MAX_GROUPS, "the number of an entity's physical groups (at most 16)");
      for (int k = 0; k < e->group_count; k++) e->groups[k] = read_group(p);
      for (size_t k = dimension ? weft_gmsh_count(&p->s, 8, 1, "a number of bounding entities") : 0; k > 0; k--)
        read_int(p, "an entity's tag");
    }
  if (p->entities) qsort(p->entities, p->entity_count, sizeof *p->entities, compare_entities);
  return WEFT_OK;
}

/* Format 4.1 begins with blocks, items, and the range of tags; 2.2 has the items alone, as text. */
static size_t read_counts(parser *p, int numbers, const char *what, size_t *blocks) {
  p->s.binary = p->s.has_binary && !p->old;
  *blocks = p->old ? 0 : weft_gmsh_count(&p->s, 8, 4, "the number of blocks");
  const size_t count = weft_gmsh_count(&p->s, 8, numbers, what);
  for (int k = 0; k < 2 && !p->old; k++) weft_gmsh_integer(&p->s, 8, INT64_MIN, INT64_MAX, "a tag");
  if (p->old) weft_gmsh_end_line(&p->s);
  p->s.binary = p->s.has_binary;
  return count;
}

static int compare_nodes(const void *one, const void *other) {
  const weft_gmsh_node *a = one, *b = other;
  return (a->tag > b->tag) - (a->tag < b->tag);
}

static void read_position(parser *p, weft_gmsh_node *node, int parameters) {
  for (int d = 0; d < 3; d++) node->position[d] = weft_gmsh_real(&p->s);
  for (int d = 0; d < parameters; d++) weft_gmsh_real(&p->s);
}

static weft_status read_nodes(parser *p) {
  weft_gmsh_file *file = p->file;
  size_t blocks = 0, done = 0;
  const size_t count = file->node_count = read_counts(p, 4, "the number of nodes", &blocks);
  WEFT_NEW(&file->pool, file->nodes, count);
  for (; p->old && done < count && going(p); done++) {
    file->nodes[done].tag = read_tag(p);
    read_position(p, &file->nodes[done], 0);
  }
  for (; blocks > 0 && going(p); blocks--) {
    const int dimension = read_dimension(p);
    read_int(p, "an entity's tag");
    const int parameters = dimension * (int)weft_gmsh_integer(&p->s, 4, 0, 1, "the parametric flag");
    const size_t size =
        (size_t)weft_gmsh_integer(&p->s, 8, 0, (int64_t)(count - done), "the number of nodes in a block");
    for (size_t i = 0; i < size && going(p); i++) file->nodes[done + i].tag = read_tag(p);
    for (size_t i = 0; i < size && going(p); i++) read_position(p, &file->nodes[done + i], parameters);
    done += size;
  }
  if (done != count) weft_gmsh_fail(&p->s, "there are %zu nodes, not the %zu announced", done, count);
  bool sorted = true;
  for (size_t i = 1; i < count && going(p); i++) sorted &= file->nodes[i - 1].tag <= file->nodes[i].tag;
  if (!sorted) qsort(file->nodes, count, sizeof *file->nodes, compare_nodes);
  for (size_t i = 1; i < count && going(p); i++)
    if (file->nodes[i].tag == file->nodes[i - 1].tag)
      weft_gmsh_fail(&p->s, "node %" PRId64 " is given twice", file->nodes[i].tag);
  return WEFT_OK;
}

static weft_gmsh_element element_of_type(parser *p, int type) {
  static const struct {
    int type, dimension, nodes;
  } known[] = {{15, 0, 1}, {1, 1, 2}, {8, 1, 3},   {3, 2, 4},  {16, 2, 8},
               {10, 2, 9}, {5, 3, 8}, {17, 3, 20}, {12, 3, 27}};
  for (size_t i = 0; i < sizeof known / sizeof *known; i++)
    if (known[i].type == type)
      return (weft_gmsh_element){.dimension = known[i].dimension, .node_count = known[i].nodes};
  const char *shapes = type == 2 || type == 9                  ? "triangles, as tetrahedra do on their boundary"
                       : type == 4 || type == 11               ? "tetrahedra"
                       : type == 6 || type == 13 || type == 18 ? "prisms"
                       : type == 7 || type == 14 || type == 19 ? "pyramids"
                                                               : NULL;
  if (shapes)
    weft_gmsh_fail(&p->s,
                   "the mesh has %s; Weft takes only quadrilaterals and hexahedra, which Gmsh's Recombine or "
                   "Mesh.SubdivisionAlgorithm makes",
                   shapes);
  else
    weft_gmsh_fail(&p->s,
                   "element type %d is not supported: Weft takes quadrilaterals and hexahedra of first or second order",
                   type);
  return (weft_gmsh_element){0};
}

/* Tags usually count from the first without gaps. */
static int32_t find_node(parser *p, int64_t tag) {
  const weft_gmsh_file *file = p->file;
  const size_t guess = file->node_count ? (size_t)(tag - file->nodes[0].tag) : 0;
  if (guess < file->node_count && file->nodes[guess].tag == tag) return (int32_t)guess;
  const weft_gmsh_node *node =
      file->node_count ? bsearch(&(weft_gmsh_node){tag}, file->nodes, file->node_count, sizeof *node, compare_nodes)
                       : NULL;
  if (!node) weft_gmsh_fail(&p->s, "there is no node %" PRId64, tag);
  return node ? (int32_t)(node - file->nodes) : 0;
}

/* Reads an element's nodes, and lists it for each of the entity's groups. */
static weft_status add_element(parser *p, weft_gmsh_element element, const entity *owner) {
  weft_gmsh_file *file = p->file;
  element.first_node = p->listed_nodes;
  element.entity = owner->tag;
  for (int k = 0; k < element.node_count; k++) {
    WEFT_TRY(weft_grow(&file->element_nodes, p->listed_nodes, &p->listed_room, sizeof *file->element_nodes));
    file->element_nodes[p->listed_nodes++] = find_node(p, read_tag(p));
  }
  for (int k = 0; element.dimension > 0 && (k == 0 || k < owner->group_count); k++) {
    WEFT_TRY(weft_grow(&file->elements, file->element_count, &p->element_room, sizeof *file->elements));
    element.group = owner->groups[k];
    file->elements[file->element_count++] = element;
  }
  return WEFT_OK;
}

/* In binary, elements of one type follow a header; as text each has its own type. */
static weft_status read_old_elements(parser *p, size_t count) {
  int type = 0, tags = 0;
  for (size_t done = 0, left = 0; done < count && going(p); done++, left--) {
    const bool header = p->s.binary && left == 0;
    if (header) type = read_int(p, "an element type");
    if (header) left = (size_t)weft_gmsh_integer(&p->s, 4, 1, (int64_t)(count - done), "a number of elements");
    if (header) tags = (int)weft_gmsh_count(&p->s, 4, 1, "a number of tags");
    const int64_t tag = read_tag(p);
    if (!p->s.binary) type = read_int(p, "an element type");
    if (!p->s.binary) tags = (int)weft_gmsh_count(&p->s, 4, 1, "a number of tags");
    entity owner = {.groups = {tags > 0 ? read_group(p) : 0}};
    owner.tag = tags > 1 ? read_int(p, "an entity's tag") : 0;
    for (int k = 2; k < tags; k++) read_int(p, "a tag");
    weft_gmsh_element element = element_of_type(p, type);
    element.tag = tag;
    WEFT_TRY(add_element(p, element, &owner));
  }
  return WEFT_OK;
}

static weft_status read_elements(parser *p) {
  size_t blocks = 0, done = 0;
  const size_t count = read_counts(p, 2, "the number of elements", &blocks);
  if (p->old) return read_old_elements(p, count);
  for (; blocks > 0 && going(p); blocks--) {
    entity key = {read_dimension(p)};
    key.tag = read_int(p, "an entity's tag");
    const entity *owner =
        p->entities ? bsearch(&key, p->entities, p->entity_count, sizeof key, compare_entities) : NULL;
    weft_gmsh_element element = element_of_type(p, read_int(p, "an element type"));
    const size_t size =
        (size_t)weft_gmsh_integer(&p->s, 8, 0, (int64_t)(count - done), "the number of elements in a block");
    for (size_t i = 0; i < size && going(p); i++) {
      element.tag = read_tag(p);
      WEFT_TRY(add_element(p, element, owner ? owner : &key));
    }
    done += size;
  }
  if (done != count) weft_gmsh_fail(&p->s, "there are %zu elements, not the %zu announced", done, count);
  return WEFT_OK;
}

static weft_status refuse_partitions(parser *p) {
  weft_gmsh_fail(&p->s, "the mesh is partitioned: save it whole, and Weft will partition it");
  return WEFT_OK;
}

static weft_status refuse_parametric_nodes(parser *p) {
  weft_gmsh_fail(
      &p->s,
      "$ParametricNodes is not supported: save the mesh without -save_parametric (Mesh.SaveParametric), or as 4.1");
  return WEFT_OK;
}

static weft_status parse(parser *p) {
  static const struct {
    const char *name;
    weft_status (*read)(parser *p);
  } sections[] = {{"MeshFormat", read_format},
                  {"PhysicalNames", read_names},
                  {"Entities", read_entities},
                  {"PartitionedEntities", refuse_partitions},
                  {"ParametricNodes", refuse_parametric_nodes},
                  {"Nodes", read_nodes},
                  {"Elements", read_elements}};
  enum { SECTIONS = sizeof sections / sizeof *sections };
  bool seen[SECTIONS] = {false};
  while (weft_gmsh_enter(&p->s)) {
    int which = 0;
    while (which < SECTIONS && strcmp(p->s.section, sections[which].name) != 0) which++;
    if (which < SECTIONS) {
      if (seen[which] && which > 0) weft_gmsh_fail(&p->s, "$%s appears twice", p->s.section);
      if (!seen[0] && which > 0) weft_gmsh_fail(&p->s, "$MeshFormat must come before $%s", p->s.section);
      if (seen[SECTIONS - 1] && which > 1) weft_gmsh_fail(&p->s, "$%s must come before $Elements", p->s.section);
      seen[which] = true;
      p->s.binary = p->s.has_binary && which > 0;
      WEFT_TRY(sections[which].read(p));
    }
    weft_gmsh_leave(&p->s, which == SECTIONS);
  }
  if (!seen[SECTIONS - 1])
    weft_gmsh_fail(&p->s, seen[0] ? "there is no $Elements: the file may be cut off"
                                  : "this is no Gmsh file: it has no $MeshFormat");
  return p->s.status;
}

weft_status weft_gmsh_read(weft_context *context, const char *path, weft_gmsh_file *file) {
  weft_pool pool = {0};
  char *bytes = NULL;
  size_t size = 0;
  weft_status status = weft_text_read(context, path, (size_t)1 << 30, &pool, &bytes, &size);
  if (status == WEFT_OK) {
    parser p = {{path, bytes, bytes + (strncmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0), bytes + size}, file};
    status = weft_agree(context, parse(&p));
    free(p.entities);
  }
  weft_pool_free(&pool);
  return status;
}

void weft_gmsh_free(weft_gmsh_file *file) {
  free(file->elements);
  free(file->element_nodes);
  weft_pool_free(&file->pool);
}
