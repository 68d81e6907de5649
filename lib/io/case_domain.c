/* Reads a case's mesh and boundaries. */
#include "codelets/flame/codelets.h"
#include "lib/fem/mesh.h"
#include "lib/io/case.h"
#include "lib/io/text.h"

#include <math.h>
#include <string.h>

enum { MAX_CELLS = 1000000, DEFAULT_DEGREE = 4, DEFAULT_REFINEMENTS = 6, MAX_REFINEMENTS = 12 };

static const weft_limits speeds = {0, 300, " m/s"};
static const char *const sides[] = {"x_low", "x_high", "y_low", "y_high", "z_low", "z_high"};

/* What a file may call a boundary. */
enum { WALL, SYMMETRY, INFLOW, OUTFLOW, PERIODIC };
static const char *const types[] = {"wall", "symmetry", "inflow", "outflow", "periodic", NULL};

static weft_status read_box(weft_box *box, const weft_yaml *mesh) {
  const weft_yaml *size = weft_yaml_find(mesh, "size"), *cells = NULL;
  WEFT_YAML_CHECK(size, mesh, "`mesh` needs a `size` and `cells`, or a Gmsh `file`");
  WEFT_TRY(weft_yaml_require(mesh, "cells", &cells));
  WEFT_YAML_CHECK(size->kind == WEFT_YAML_LIST && (size->count == 2 || size->count == 3), size,
                  "`size` must be a list of 2 or 3 lengths%s", weft_yaml_list_hint(size, 3));
  box->dimension = size->count;
  WEFT_YAML_CHECK(cells->kind == WEFT_YAML_LIST && cells->count == size->count, cells,
                  "`cells` must be a list of %d counts, one for each length in `size`%s", size->count,
                  weft_yaml_list_hint(size, cells->count));
  WEFT_TRY(weft_yaml_numbers(size, box->dimension, box->upper));
  for (int d = 0; d < box->dimension; d++) {
    WEFT_YAML_CHECK(box->upper[d] >= WEFT_LENGTHS.least && box->upper[d] <= WEFT_LENGTHS.most, size,
                    "`size` holds %g, but a length must be from %g to %g m", box->upper[d], WEFT_LENGTHS.least,
                    WEFT_LENGTHS.most);
    WEFT_TRY(weft_yaml_integer(&cells->items[d], 1, MAX_CELLS, &box->cells[d]));
  }
  return WEFT_OK;
}

static void find_bounds(const weft_coarse_mesh *coarse, weft_box *box) {
  const size_t count = (size_t)coarse->tree_count * weft_power(coarse->order + 1, coarse->dimension);
  box->dimension = coarse->dimension;
  for (int d = 0; d < box->dimension; d++) {
    box->lower[d] = box->upper[d] = coarse->nodes[d];
    for (size_t node = 1; node < count; node++) {
      box->lower[d] = fmin(box->lower[d], coarse->nodes[3 * node + d]);
      box->upper[d] = fmax(box->upper[d], coarse->nodes[3 * node + d]);
    }
  }
}

static weft_status read_mesh(weft_case_reader *reader, const weft_yaml *mesh) {
  weft_case *setup = &reader->setup;
  WEFT_TRY(weft_yaml_check_keys(mesh, WEFT_KEYS("file", "size", "cells", "degree", "refinements")));
  WEFT_YAML_CHECK(!reader->file_mesh || (!weft_yaml_find(mesh, "size") && !weft_yaml_find(mesh, "cells")), mesh,
                  "give `mesh` either a `file`, or a `size` and `cells`, not both");
  if (reader->file_mesh)
    find_bounds(reader->file_mesh->coarse, &setup->box);
  else
    WEFT_TRY(read_box(&setup->box, mesh));
  setup->degree = DEFAULT_DEGREE;
  setup->refinements = DEFAULT_REFINEMENTS;
  WEFT_TRY(weft_yaml_integer(weft_yaml_find(mesh, "degree"), WEFT_FLAME_LEAST_DEGREE, WEFT_FLAME_MOST_DEGREE,
                             &setup->degree));
  return weft_yaml_integer(weft_yaml_find(mesh, "refinements"), 0, MAX_REFINEMENTS, &setup->refinements);
}

static weft_status check_names(weft_case_reader *reader, const weft_yaml *map) {
  const weft_coarse_mesh *coarse = reader->file_mesh ? reader->file_mesh->coarse : NULL;
  const int count = coarse ? coarse->boundary_count : 2 * reader->setup.box.dimension;
  WEFT_YAML_CHECK(count > 0, map, "%s names no boundary; put its outflow, at least, in a physical group",
                  reader->setup.mesh_file);
  const char **names = NULL;
  WEFT_NEW(&reader->pool, names, count + 1);
  for (int i = 0; i < count; i++) names[i] = coarse ? coarse->boundary_names[i] : sides[i];
  return weft_yaml_check_keys(map, names);
}

/* A boundary is its type alone, or a map with a `type`. */
static weft_status read_type(const weft_yaml *node, int *type) {
  if (node->kind == WEFT_YAML_SCALAR) {
    weft_yaml word = *node;
    word.name = "type";
    WEFT_YAML_CHECK(*node->text, node, "`%s` has no value", node->key);
    return weft_yaml_choice(&word, types, type);
  }
  const weft_yaml *word = NULL;
  WEFT_TRY(weft_yaml_check_keys(
      node, WEFT_KEYS("type", "temperature", "speed", "fuel", "oxidiser", "equivalence-ratio", "composition")));
  WEFT_TRY(weft_yaml_require(node, "type", &word));
  WEFT_TRY(weft_yaml_choice(word, types, type));
  for (const weft_yaml *item = node->items; item < node->items + node->count; item++)
    WEFT_YAML_CHECK(item == word || *type == INFLOW || (*type == WALL && strcmp(item->key, "temperature") == 0), item,
                    "a boundary of the type `%s` has no `%s`", types[*type], item->key);
  return WEFT_OK;
}

static weft_status read_periodic(weft_case *setup, const weft_yaml *map, const weft_yaml *node) {
  WEFT_YAML_CHECK(!setup->mesh_file, node, "only the sides of a box can be periodic");
  int side = 0, opposite_type = WALL;
  while (side < 5 && strcmp(sides[side], node->key) != 0) side++;
  const weft_yaml *opposite = weft_yaml_find(map, sides[side ^ 1]);
  if (opposite) WEFT_TRY(read_type(opposite, &opposite_type));
  WEFT_YAML_CHECK(opposite_type == PERIODIC, node, "`%s` is periodic, so `%s` must be too", node->key, sides[side ^ 1]);
  WEFT_YAML_CHECK(setup->box.cells[side / 2] > 1, node, "a periodic direction needs two cells or more");
  setup->box.periodic[side / 2] = true;
  return WEFT_OK;
}

static weft_status read_boundary(weft_case_reader *reader, const weft_yaml *node, int type,
                                 weft_case_boundary *boundary) {
  static const weft_boundary_kind kinds[] = {WEFT_ADIABATIC_WALL, WEFT_SYMMETRY, WEFT_INFLOW, WEFT_OUTFLOW};
  boundary->kind = type == WALL && weft_yaml_find(node, "temperature") ? WEFT_ISOTHERMAL_WALL : kinds[type];
  if (type == INFLOW) {
    WEFT_YAML_CHECK(weft_yaml_find(node, "speed"), node, "an inflow needs a speed, as in {type: inflow, speed: 2}");
    WEFT_TRY(weft_yaml_required(node, "speed", speeds, &boundary->speed));
    boundary->temperature = reader->setup.temperature;
    boundary->mass_fractions = reader->setup.mass_fractions;
    WEFT_TRY(weft_case_read_mixture(reader, node, &boundary->mass_fractions));
  }
  WEFT_TRY(weft_yaml_optional(node, "temperature", WEFT_TEMPERATURES, &boundary->temperature));
  return weft_text_keep(&reader->pool, node->key, &boundary->name);
}

/* A physical group may also lie between cells, where no condition can hold. */
static weft_status check_outside(const weft_coarse_mesh *coarse, const weft_yaml *node) {
  for (const weft_named_face *f = coarse->named_faces; f < coarse->named_faces + coarse->named_face_count; f++)
    if (coarse->methods->is_boundary(coarse->trees, f->tree, f->face) &&
        strcmp(coarse->boundary_names[f->boundary], node->key) == 0)
      return WEFT_OK;
  return WEFT_YAML_FAIL(node, "`%s` lies inside the mesh, so it is no boundary", node->key);
}

static weft_status read_boundaries(weft_case_reader *reader, const weft_yaml *map) {
  weft_case *setup = &reader->setup;
  WEFT_TRY(weft_case_check_items(map, WEFT_YAML_MAP));
  WEFT_TRY(check_names(reader, map));
  WEFT_NEW(&reader->pool, setup->boundaries, map->count);
  for (const weft_yaml *node = map->items; node < map->items + map->count; node++) {
    int type = WALL;
    WEFT_TRY(read_type(node, &type));
    if (reader->file_mesh) WEFT_TRY(check_outside(reader->file_mesh->coarse, node));
    WEFT_TRY(type == PERIODIC ? read_periodic(setup, map, node)
                              : read_boundary(reader, node, type, &setup->boundaries[setup->boundary_count++]));
  }
  return WEFT_OK;
}

weft_status weft_case_read_domain(weft_case_reader *reader, const weft_yaml *root) {
  const weft_yaml *mesh = NULL, *boundaries = weft_yaml_find(root, "boundaries");
  WEFT_TRY(weft_yaml_require(root, "mesh", &mesh));
  WEFT_TRY(read_mesh(reader, mesh));
  if (boundaries) WEFT_TRY(read_boundaries(reader, boundaries));
  for (int i = 0; i < reader->setup.boundary_count; i++)
    if (reader->setup.boundaries[i].kind == WEFT_OUTFLOW) return WEFT_OK;
  return WEFT_YAML_FAIL(boundaries ? boundaries : mesh,
                        "`boundaries` must have an `outflow`: the pressure is constant, so hot gas needs a way out");
}
