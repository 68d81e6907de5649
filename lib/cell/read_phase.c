/* Reads a mechanism: picks the phase, and follows it to its sections and files. */
#include "lib/cell/reader.h"

#include "lib/io/text.h"
#include "lib/runtime/error.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static weft_status add_file(weft_reader *reader, const char *name, const char *path) {
  const weft_yaml **root = &reader->files[reader->file_count];
  const weft_status status = weft_yaml_read(reader->context, path, &reader->pool, root);
  reader->failed_together = status != WEFT_OK;
  WEFT_TRY(status);
  reader->file_names[reader->file_count++] = name;
  WEFT_TRY(weft_yaml_expect(*root, WEFT_YAML_MAP));
  /* Sections may have any name, but a misspelt `units` would change every rate. */
  static const char *const units[] = {"units"};
  for (int i = 0; i < (*root)->count; i++) {
    const weft_yaml *item = &(*root)->items[i];
    WEFT_YAML_CHECK(item->kind != WEFT_YAML_MAP || strcmp(item->key, "units") == 0 ||
                        !weft_text_nearest(item->key, units, 1),
                    item, "unknown key `%.80s`; did you mean `units`?", item->key);
  }
  return WEFT_OK;
}

/* Beside the first file, or else in a folder of CANTERA_DATA. */
static void locate(const char *first, const char *name, char path[PATH_MAX]) {
  const char *slash = strrchr(first, '/');
  (void)snprintf(path, PATH_MAX, "%.*s%s", slash && *name != '/' ? (int)(slash - first + 1) : 0, first, name);
  for (const char *folders = getenv("CANTERA_DATA"); folders && *folders && access(path, F_OK) != 0;) {
    char other[PATH_MAX];
    const size_t length = strcspn(folders, ":");
    (void)snprintf(other, sizeof other, "%.*s/%s", (int)length, folders, name);
    if (access(other, F_OK) == 0) memcpy(path, other, sizeof other);
    folders += length + (folders[length] == ':');
  }
}

static weft_status find_file(weft_reader *reader, const weft_yaml *node, const char *text, size_t length, int *index) {
  char *name = NULL, path[PATH_MAX];
  WEFT_NEW(&reader->pool, name, length + 1);
  memcpy(name, text, length);
  for (*index = 1; *index < reader->file_count; ++*index)
    if (strcmp(reader->file_names[*index], name) == 0) return WEFT_OK;
  WEFT_YAML_CHECK(reader->file_count < WEFT_MAX_FILES, node, "the phase draws on more than %d files", WEFT_MAX_FILES);
  locate(reader->files[0]->file, name, path);
  const weft_status status = add_file(reader, name, path);
  if (status != WEFT_OK) weft_yaml_error(node, "%s", weft_error_message());
  return status;
}

weft_status weft_reader_section(weft_reader *reader, const weft_yaml *node, const char *name, weft_section *section) {
  const char *slash = strrchr(name, '/');
  int file = 0;
  if (slash) WEFT_TRY(find_file(reader, node, name, (size_t)(slash - name), &file));
  const weft_yaml *list = weft_yaml_find(reader->files[file], slash ? slash + 1 : name);
  WEFT_YAML_CHECK(list, node, "the phase needs the section `%.200s`, which is missing", name);
  WEFT_TRY(weft_yaml_expect(list, WEFT_YAML_LIST));
  *section = (weft_section){list->items, list->count, WEFT_SI_UNITS};
  WEFT_TRY(weft_units_enter(reader->files[file], &section->units));
  if (list->count == 0 || list->items->count != 1 || !weft_yaml_find(list->items, "units")) return WEFT_OK;
  section->items++;
  section->count--;
  return weft_units_enter(list->items, &section->units);
}

enum { ALL, DECLARED_SPECIES, NONE };
static const char *const rules[] = {"all", "declared-species", "none", NULL};

/* Item `index` of the phase's `reactions`, or all that `source` says if it is no list. */
static weft_status reaction_source(weft_reader *reader, const weft_yaml *source, int index, weft_section *section,
                                   int *rule) {
  const char *name = "reactions";
  *section = (weft_section){0};
  *rule = ALL;
  if (source->kind == WEFT_YAML_LIST) {
    source = &source->items[index];
    if (source->kind == WEFT_YAML_MAP) {
      WEFT_YAML_CHECK(source->count == 1, source, "an item of `reactions` must be one `section: rule`");
      name = source->items->key;
      WEFT_TRY(weft_yaml_choice(source->items, rules, rule));
    } else {
      WEFT_TRY(weft_yaml_string(source, &name));
    }
  } else if (strcmp(source->key, "reactions") == 0) {
    WEFT_TRY(weft_yaml_choice(source, rules, rule));
  }
  return *rule == NONE ? WEFT_OK : weft_reader_section(reader, source, name, section);
}

static weft_status read_reactions(weft_reader *reader, const weft_yaml *phase) {
  static const char *const models[] = {"none", "gas", "bulk", NULL};
  const weft_yaml *kinetics = weft_yaml_find(phase, "kinetics"), *source = weft_yaml_find(phase, "reactions");
  int model = 0, rule = ALL, total = 0;
  WEFT_TRY(weft_yaml_choice(kinetics, models, &model));
  WEFT_YAML_CHECK(model > 0 || !source || strcmp(source->text, "none") == 0, source,
                  "the phase has `reactions`, but not `kinetics: gas`");
  const weft_yaml *listed = weft_yaml_find(reader->files[0], "reactions");
  const bool only_phase = weft_yaml_find(reader->files[0], "phases")->count == 1;
  WEFT_YAML_CHECK(kinetics || source || !only_phase || !listed || listed->count == 0, phase,
                  "the file's reactions would go unused; give the phase `kinetics: gas`, or `kinetics: none`");
  if (model == 0) return WEFT_OK;
  if (!source) source = kinetics;
  const int count = source->kind == WEFT_YAML_LIST ? source->count : 1;
  WEFT_YAML_CHECK(count <= WEFT_MAX_SECTIONS, source, "more than %d sections", WEFT_MAX_SECTIONS);
  weft_section section;
  for (int i = 0; i < count; i++) {
    WEFT_TRY(reaction_source(reader, source, i, &section, &rule));
    total += section.count;
    WEFT_YAML_CHECK(total <= WEFT_MAX_REACTIONS, source, "more than %d reactions", WEFT_MAX_REACTIONS);
  }
  WEFT_NEW(&reader->mechanism->pool, reader->mechanism->reactions, total);
  WEFT_NEW(&reader->pool, reader->origins, total);
  for (int i = 0; i < count; i++) {
    WEFT_TRY(reaction_source(reader, source, i, &section, &rule));
    for (int r = 0; r < section.count; r++)
      WEFT_TRY(weft_read_reaction(reader, &section.items[r], section.units, rule == DECLARED_SPECIES));
  }
  return weft_check_duplicates(reader);
}

static weft_status choose_phase(const weft_yaml *root, const char *name, const weft_yaml **phase) {
  const weft_yaml *phases = NULL;
  WEFT_TRY(weft_yaml_require(root, "phases", &phases));
  WEFT_TRY(weft_yaml_expect(phases, WEFT_YAML_LIST));
  WEFT_YAML_CHECK(phases->count > 0, phases, "`phases` is empty");
  char names[512] = "";
  for (int i = 0; i < phases->count; i++) {
    const weft_yaml *own = weft_yaml_find(*phase = &phases->items[i], "name");
    if (!name || (own && strcmp(own->text, name) == 0)) return WEFT_OK;
    const size_t used = strlen(names);
    if (own) (void)snprintf(names + used, sizeof names - used, "%s`%s`", used ? ", " : "", own->text);
  }
  return WEFT_YAML_FAIL(phases, "there is no phase `%.80s`; the file has %s", name, names);
}

static weft_status refuse_model(const weft_yaml *root, const weft_yaml *thermo) {
  weft_yaml_error(thermo, "the phase's model `%.80s` is not supported, only `ideal-gas`", thermo->text);
  const weft_yaml *phases = weft_yaml_find(root, "phases");
  for (int i = 0; i < phases->count; i++) {
    const weft_yaml *model = weft_yaml_find(&phases->items[i], "thermo"),
                    *name = weft_yaml_find(&phases->items[i], "name");
    if (model && name && strcmp(model->text, "ideal-gas") == 0)
      return WEFT_FAIL(WEFT_ERROR_INPUT, "%s; the phase `%.80s` is one", weft_error_message(), name->text);
  }
  return WEFT_ERROR_INPUT;
}

static weft_status read_phase(weft_reader *reader, const char *path, const char *name) {
  static const char *const keys[] = {"name",
                                     "thermo",
                                     "elements",
                                     "species",
                                     "kinetics",
                                     "reactions",
                                     "transport",
                                     "state",
                                     "skip-undeclared-elements",
                                     "skip-undeclared-third-bodies",
                                     "explicit-third-body-duplicates",
                                     "adjacent-phases",
                                     "units",
                                     "note",
                                     "description",
                                     NULL};
  const weft_yaml *phase = NULL, *thermo = NULL;
  WEFT_TRY(add_file(reader, path, path));
  WEFT_TRY(choose_phase(reader->files[0], name, &phase));
  const weft_yaml *model = weft_yaml_find(phase, "thermo");
  if (model && strcmp(model->text, "ideal-gas") != 0) return refuse_model(reader->files[0], model);
  WEFT_TRY(weft_yaml_check_keys(phase, keys));
  WEFT_TRY(weft_yaml_require(phase, "thermo", &thermo));
  const weft_yaml *repeats = weft_yaml_find(phase, "explicit-third-body-duplicates");
  WEFT_YAML_CHECK(!repeats || strcmp(repeats->text, "modify-efficiency") != 0, repeats,
                  "`explicit-third-body-duplicates: modify-efficiency` is not supported");
  WEFT_TRY(weft_yaml_boolean(weft_yaml_find(phase, "skip-undeclared-elements"), &reader->skip_elements));
  WEFT_TRY(weft_yaml_boolean(weft_yaml_find(phase, "skip-undeclared-third-bodies"), &reader->skip_third_bodies));
  weft_pool own = {0};
  WEFT_NEW(&own, reader->mechanism, 1);
  reader->mechanism->pool = own;
  WEFT_TRY(weft_read_species(reader, phase));
  return read_reactions(reader, phase);
}

weft_status weft_mechanism_read(weft_context *context, const char *path, const char *phase,
                                weft_mechanism **mechanism) {
  WEFT_REQUIRE(path);
  WEFT_REQUIRE(mechanism);
  weft_reader reader = {.context = context};
  weft_status status = read_phase(&reader, path, phase);
  if (context && !reader.failed_together) status = weft_agree(context, status);
  weft_pool_free(&reader.pool);
  if (status != WEFT_OK) weft_mechanism_destroy(reader.mechanism);
  *mechanism = status == WEFT_OK ? reader.mechanism : NULL;
  return status;
}
