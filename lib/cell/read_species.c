/* Reads a phase's elements and species. */
#include "lib/cell/reader.h"

#include "lib/io/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int find_element(const weft_mechanism *mechanism, const char *symbol) {
  for (int e = 0; e < mechanism->element_count; e++)
    if (strcasecmp(mechanism->element_names[e], symbol) == 0) return e;
  return -1;
}

/* Leaves the weight as it is if the section lacks the symbol. */
static weft_status custom_weight(weft_reader *reader, const weft_yaml *node, const char *section_name,
                                 const char *symbol, double *weight) {
  weft_section section;
  WEFT_TRY(weft_reader_section(reader, node, section_name, &section));
  for (int i = 0; i < section.count; i++) {
    const weft_yaml *value = NULL;
    WEFT_TRY(weft_yaml_require(&section.items[i], "symbol", &value));
    if (strcmp(value->text, symbol) != 0) continue;
    WEFT_TRY(weft_yaml_require(&section.items[i], "atomic-weight", &value));
    return weft_yaml_number(value, weight);
  }
  return WEFT_OK;
}

/* From the section that is named; without one, from the file's own `elements` and else from the standard table. */
static weft_status add_element(weft_reader *reader, const weft_yaml *node, const char *section, const char *symbol) {
  weft_mechanism *mechanism = reader->mechanism;
  if (find_element(mechanism, symbol) >= 0) return WEFT_OK;
  const bool standard = !section || strcmp(section, "default") == 0;
  double weight = standard ? weft_atomic_weight(symbol) : 0;
  if (!standard || (!section && weft_yaml_find(reader->files[0], "elements")))
    WEFT_TRY(custom_weight(reader, node, section ? section : "elements", symbol, &weight));
  WEFT_YAML_CHECK(weight > 0, node, "the element `%.80s` has no known atomic weight; define it under `elements`",
                  symbol);
  WEFT_YAML_CHECK(mechanism->element_count < WEFT_MAX_ELEMENTS, node, "more than %d elements", WEFT_MAX_ELEMENTS);
  mechanism->atomic_weights[mechanism->element_count] = weight;
  return weft_text_keep(&mechanism->pool, symbol, &mechanism->element_names[mechanism->element_count++]);
}

static weft_status read_elements(weft_reader *reader, const weft_yaml *list, const char *section) {
  WEFT_TRY(weft_yaml_expect(list, WEFT_YAML_LIST));
  for (int i = 0; list && i < list->count; i++) {
    const weft_yaml *item = &list->items[i];
    const char *symbol = "";
    if (item->kind == WEFT_YAML_MAP && item->count == 1 && !section) {
      WEFT_TRY(read_elements(reader, item->items, item->items->key));
      continue;
    }
    WEFT_TRY(weft_yaml_string(item, &symbol));
    WEFT_TRY(add_element(reader, item, section, symbol));
  }
  return WEFT_OK;
}

/* Leaves `*declared` false for a species that is passed over for its elements. */
static weft_status read_composition(weft_reader *reader, const weft_yaml *map, double *atoms, bool *declared) {
  WEFT_TRY(weft_yaml_expect(map, WEFT_YAML_MAP));
  for (int i = 0; i < map->count; i++) {
    const weft_yaml *item = &map->items[i];
    double count = 0;
    WEFT_TRY(weft_yaml_number(item, &count));
    if (!reader->elements_listed) WEFT_TRY(add_element(reader, item, NULL, item->key));
    const int element = find_element(reader->mechanism, item->key);
    if (element < 0 && reader->skip_elements) return WEFT_OK;
    WEFT_YAML_CHECK(element >= 0, item, "the element `%.80s` is not among the phase's `elements`", item->key);
    atoms[element] += count;
  }
  *declared = true;
  return WEFT_OK;
}

static weft_status add_species(weft_reader *reader, const weft_yaml *node, weft_units units) {
  /* The last few describe the species in other kinds of phase. */
  static const char *const keys[] = {"name",
                                     "composition",
                                     "thermo",
                                     "units",
                                     "note",
                                     "description",
                                     "transport",
                                     "equation-of-state",
                                     "critical-parameters",
                                     "sites",
                                     "Debye-Huckel",
                                     NULL};
  weft_mechanism *mechanism = reader->mechanism;
  const weft_yaml *name = NULL, *composition = NULL, *thermo = NULL;
  double atoms[WEFT_MAX_ELEMENTS] = {0};
  bool declared = false;
  if (!weft_yaml_find(node, "composition")) WEFT_TRY(weft_yaml_check_keys(node, keys));
  WEFT_TRY(weft_yaml_require(node, "composition", &composition));
  WEFT_TRY(read_composition(reader, composition, atoms, &declared));
  if (!declared) return WEFT_OK;
  WEFT_TRY(weft_yaml_check_keys(node, keys));
  WEFT_TRY(weft_yaml_require(node, "name", &name));
  WEFT_TRY(weft_yaml_require(node, "thermo", &thermo));
  WEFT_YAML_CHECK(mechanism->species_count < WEFT_MAX_SPECIES, node, "more than %d species", WEFT_MAX_SPECIES);
  weft_species *species = &mechanism->species[mechanism->species_count];
  WEFT_TRY(weft_yaml_string(name, &species->name));
  WEFT_YAML_CHECK(strlen(species->name) <= WEFT_MAX_NAME, name, "a name may have at most %d bytes", WEFT_MAX_NAME);
  WEFT_TRY(weft_text_keep(&mechanism->pool, species->name, &species->name));
  for (int k = 0; k < mechanism->species_count; k++)
    WEFT_YAML_CHECK(strcmp(mechanism->species[k].name, species->name) != 0, node,
                    "the species `%.80s` is in the phase twice", species->name);
  WEFT_NEW(&mechanism->pool, species->atoms, WEFT_MAX_ELEMENTS);
  memcpy(species->atoms, atoms, sizeof atoms);
  for (int e = 0; e < mechanism->element_count; e++) species->molar_mass += atoms[e] * mechanism->atomic_weights[e];
  WEFT_YAML_CHECK(species->molar_mass > 0 && isnormal(species->molar_mass), composition,
                  "the species `%.80s` has a molar mass of %g", species->name, species->molar_mass);
  mechanism->species_count++;
  WEFT_TRY(weft_read_transport(mechanism, node, species));
  WEFT_TRY(weft_units_enter(node, &units));
  return weft_read_thermo(&mechanism->pool, thermo, units, species);
}

/* A name that the phase lists, and its definition once that is found. */
typedef struct {
  const char *name;
  const weft_yaml *definition;
} request;

static int by_name(const void *left, const void *right) {
  return strcmp(((const request *)left)->name, ((const request *)right)->name);
}

/* A section may be a whole database, so it is passed through once. */
static weft_status add_named(weft_reader *reader, const weft_section *section, const weft_yaml *wanted) {
  const size_t count = (size_t)wanted->count;
  request *requests = NULL;
  WEFT_NEW(&reader->pool, requests, count);
  for (size_t i = 0; i < count; i++) WEFT_TRY(weft_yaml_string(&wanted->items[i], &requests[i].name));
  qsort(requests, count, sizeof *requests, by_name);
  for (const weft_yaml *item = section->items; item < section->items + section->count; item++) {
    const weft_yaml *own = weft_yaml_find(item, "name");
    request *found = own ? bsearch(&(request){own->text}, requests, count, sizeof *found, by_name) : NULL;
    if (!found) continue;
    WEFT_YAML_CHECK(!found->definition, own, "the species `%.80s` was already defined on line %d", own->text,
                    found->definition->line);
    found->definition = item;
  }
  for (const weft_yaml *name = wanted->items; name < wanted->items + count; name++) {
    const request *found = bsearch(&(request){name->text}, requests, count, sizeof *found, by_name);
    WEFT_YAML_CHECK(found && found->definition, name,
                    "the species `%.80s` is not defined in the section that it is taken from", name->text);
    WEFT_TRY(add_species(reader, found->definition, section->units));
  }
  return WEFT_OK;
}

/* `wanted` is a list of names, or `all`. Without it, all are wanted and `phase` asks for them. */
static weft_status add_section(weft_reader *reader, const weft_yaml *phase, const weft_yaml *wanted, const char *name) {
  weft_section section;
  WEFT_TRY(weft_reader_section(reader, wanted ? wanted : phase, name, &section));
  if (!wanted || strcmp(wanted->text, "all") == 0) {
    for (int i = 0; i < section.count; i++) WEFT_TRY(add_species(reader, &section.items[i], section.units));
    return WEFT_OK;
  }
  WEFT_TRY(weft_yaml_expect(wanted, WEFT_YAML_LIST));
  WEFT_YAML_CHECK(wanted->count <= WEFT_MAX_SPECIES, wanted, "more than %d species", WEFT_MAX_SPECIES);
  return add_named(reader, &section, wanted);
}

weft_status weft_read_species(weft_reader *reader, const weft_yaml *phase) {
  weft_mechanism *mechanism = reader->mechanism;
  const weft_yaml *elements = weft_yaml_find(phase, "elements"), *list = weft_yaml_find(phase, "species");
  reader->elements_listed = elements != NULL;
  WEFT_TRY(read_elements(reader, elements, NULL));
  WEFT_NEW(&mechanism->pool, mechanism->species, WEFT_MAX_SPECIES);
  const bool by_section = list && list->kind == WEFT_YAML_LIST && list->count > 0 && list->items->kind == WEFT_YAML_MAP;
  if (!by_section) WEFT_TRY(add_section(reader, phase, list, "species"));
  WEFT_YAML_CHECK(!by_section || list->count <= WEFT_MAX_SECTIONS, list, "more than %d sections", WEFT_MAX_SECTIONS);
  for (int i = 0; by_section && i < list->count; i++) {
    const weft_yaml *item = &list->items[i];
    WEFT_YAML_CHECK(item->kind == WEFT_YAML_MAP && item->count == 1, item,
                    "an item of `species` must be one `section: names`, as the first is");
    WEFT_TRY(add_section(reader, phase, item->items, item->items->key));
  }
  WEFT_YAML_CHECK(mechanism->species_count > 0, phase, "the phase has no species");
  return weft_mechanism_sort_names(mechanism);
}
