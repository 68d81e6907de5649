/* Builds a YAML tree from libyaml's events, within the limits of size, nesting and aliases. */
#include "lib/io/yaml.h"

#include "lib/io/text.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

typedef struct {
  const char *name;
  weft_yaml node;
  int size; /* in nodes, with its own aliases expanded */
} anchor;

/* A list or map that has not ended yet. Its items so far lie on the stack, from `first` on. */
typedef struct {
  weft_yaml node;
  const char *anchor;
  int first;
  int nodes_before;
  const char *key; /* in a map, the key that awaits its value */
  int key_line;
} level;

typedef struct {
  weft_pool *pool;
  const char *file;
  level levels[WEFT_YAML_MAX_DEPTH + 1]; /* level 0 is the list of documents */
  int depth;
  weft_yaml *stack;
  int stack_count;
  size_t stack_room;
  void *anchors; /* a search tree of the latest with each name */
  int anchor_count;
  int nodes;
} builder;

static weft_status push(builder *b, weft_yaml node) {
  WEFT_TRY(weft_grow((void *)&b->stack, (size_t)b->stack_count, &b->stack_room, sizeof node));
  b->stack[b->stack_count++] = node;
  return WEFT_OK;
}

static int by_name(const void *left, const void *right) {
  return strcmp(((const anchor *)left)->name, ((const anchor *)right)->name);
}

static void leave_in_pool(void *item) { (void)item; }

static weft_status add_anchor(builder *b, anchor given) {
  WEFT_YAML_CHECK(b->anchor_count++ < WEFT_YAML_MAX_ANCHORS, &given.node, "more than %d anchors",
                  WEFT_YAML_MAX_ANCHORS);
  anchor *kept = NULL;
  WEFT_NEW(b->pool, kept, 1);
  *kept = given;
  anchor **found = tsearch(kept, &b->anchors, by_name);
  WEFT_CHECK(found, WEFT_ERROR_MEMORY, "%s: out of memory", b->file);
  **found = given;
  return WEFT_OK;
}

/* Hands a finished node, which stands for `size` nodes, to the list or map around it. */
static weft_status add(builder *b, weft_yaml node, const char *anchor_name, int size) {
  if (anchor_name) WEFT_TRY(add_anchor(b, (anchor){anchor_name, node, size}));
  WEFT_YAML_CHECK(b->nodes <= WEFT_YAML_MAX_NODES, &node, "more than %d values, with aliases expanded",
                  WEFT_YAML_MAX_NODES);
  level *parent = &b->levels[b->depth];
  if (parent->node.kind == WEFT_YAML_MAP && !parent->key) {
    WEFT_YAML_CHECK(node.kind == WEFT_YAML_SCALAR, &node, "a key must be a single value");
    parent->key = node.text;
    parent->key_line = node.line;
    return WEFT_OK;
  }
  node.key = parent->key;
  node.name = parent->key ? parent->key : parent->node.name;
  if (parent->key) node.line = parent->key_line;
  parent->key = NULL;
  return push(b, node);
}

static weft_status add_alias(builder *b, const weft_yaml *place, const char *name) {
  anchor *const *found = tfind(&(anchor){name}, &b->anchors, by_name);
  WEFT_YAML_CHECK(found, place, "the alias `*%.80s` has no finished anchor before it", name);
  weft_yaml node = (*found)->node;
  node.line = place->line;
  b->nodes += (*found)->size;
  return add(b, node, NULL, 0);
}

static weft_status add_scalar(builder *b, weft_yaml node, const yaml_event_t *event) {
  const size_t length = event->data.scalar.length;
  const char *anchor_name = NULL;
  WEFT_TRY(weft_text_keep(b->pool, (const char *)event->data.scalar.value, &node.text));
  WEFT_TRY(weft_text_keep(b->pool, (const char *)event->data.scalar.anchor, &anchor_name));
  WEFT_YAML_CHECK(node.text && strlen(node.text) == length, &node, "a text cannot hold the character \\0");
  if (b->depth == 0 && length == 0) return WEFT_OK; /* a closing `---` opens an empty document */
  const int size = 1 + (int)(length / 64);
  b->nodes += size;
  return add(b, node, anchor_name, size);
}

static weft_status open_level(builder *b, weft_yaml node, weft_yaml_kind kind, const yaml_char_t *anchor_name) {
  WEFT_YAML_CHECK(b->depth < WEFT_YAML_MAX_DEPTH, &node, "nested deeper than %d levels", WEFT_YAML_MAX_DEPTH);
  const level *parent = &b->levels[b->depth];
  node.kind = kind;
  node.name = parent->key ? parent->key : parent->node.name;
  level *opened = &b->levels[++b->depth];
  *opened = (level){.node = node, .first = b->stack_count, .nodes_before = b->nodes++};
  return weft_text_keep(b->pool, (const char *)anchor_name, &opened->anchor);
}

static int by_key_then_place(const void *left, const void *right) {
  const weft_yaml *a = *(const weft_yaml *const *)left, *b = *(const weft_yaml *const *)right;
  const int order = strcmp(a->key, b->key);
  return order ? order : (a > b) - (a < b);
}

/* Refuses a repeat among the map's first `own` items. A merged item that repeats a key loses its own. */
static weft_status check_repeats(weft_yaml *items, int count, int own) {
  weft_yaml **sorted = malloc(((size_t)count + 1) * sizeof(weft_yaml *));
  WEFT_CHECK(sorted, WEFT_ERROR_MEMORY, "out of memory for %d keys", count);
  for (int i = 0; i < count; i++) sorted[i] = &items[i];
  qsort(sorted, (size_t)count, sizeof(weft_yaml *), by_key_then_place);
  weft_status status = WEFT_OK;
  for (int i = count - 1; i > 0; i--) {
    if (strcmp(sorted[i]->key, sorted[i - 1]->key) != 0) continue;
    if (sorted[i] < items + own)
      status = WEFT_YAML_FAIL(sorted[i], "the key `%.80s` was already given on line %d", sorted[i]->key,
                              sorted[i - 1]->line);
    sorted[i]->key = NULL;
  }
  free(sorted);
  return status;
}

/* Between braces, YAML takes `a: 1,5` for `a: 1` and a key `5` without a value. */
static weft_status check_commas(const weft_yaml *items, int count) {
  for (const weft_yaml *item = items + 1; item < items + count; item++) {
    if (item->kind != WEFT_YAML_SCALAR || *item->text || *item->key < '0' || *item->key > '9') continue;
    const char *rest = weft_number_read(item[-1].text, &(double){0});
    WEFT_YAML_CHECK(!rest || *rest || item[-1].line != item->line, item,
                    "`%s` is `%.40s,%.40s`; write a decimal point, and no comma", item[-1].name, item[-1].text,
                    item->key);
  }
  return WEFT_OK;
}

/* Between braces, YAML takes `a:1` for a key without a value. */
static weft_status check_colons(const weft_yaml *items, int count) {
  for (const weft_yaml *item = items; item < items + count; item++)
    WEFT_YAML_CHECK(item->kind != WEFT_YAML_SCALAR || *item->text || !strchr(item->key, ':'), item,
                    "`%.80s` needs a space after its colon", item->key);
  return WEFT_OK;
}

/* Appends the items of the maps under the key `<<`, then checks all keys. */
static weft_status finish_map(builder *b, int first) {
  const int own = b->stack_count - first;
  if (own == 0) return WEFT_OK;
  WEFT_TRY(check_commas(b->stack + first, own));
  WEFT_TRY(check_colons(b->stack + first, own));
  const weft_yaml map = {.kind = WEFT_YAML_MAP, .count = own, .items = b->stack + first};
  const weft_yaml *found = weft_yaml_find(&map, "<<");
  const weft_yaml merge = found ? *found : (weft_yaml){.kind = WEFT_YAML_LIST};
  const bool several = merge.kind == WEFT_YAML_LIST;
  for (int m = 0; m < (several ? merge.count : 1); m++) {
    const weft_yaml *source = several ? &merge.items[m] : &merge;
    WEFT_TRY(weft_yaml_expect(source, WEFT_YAML_MAP));
    for (int i = 0; i < source->count; i++) WEFT_TRY(push(b, source->items[i]));
  }
  WEFT_TRY(check_repeats(b->stack + first, b->stack_count - first, own));
  int kept = first;
  for (int i = first; i < b->stack_count; i++)
    if (b->stack[i].key && strcmp(b->stack[i].key, "<<") != 0) b->stack[kept++] = b->stack[i];
  b->stack_count = kept;
  return WEFT_OK;
}

static weft_status close_level(builder *b) {
  level closed = b->levels[b->depth--];
  if (closed.node.kind == WEFT_YAML_MAP) WEFT_TRY(finish_map(b, closed.first));
  weft_yaml *items = NULL;
  closed.node.count = b->stack_count - closed.first;
  WEFT_NEW(b->pool, items, closed.node.count);
  for (int i = 0; i < closed.node.count; i++) items[i] = b->stack[closed.first + i];
  closed.node.items = items;
  b->stack_count = closed.first;
  return add(b, closed.node, closed.anchor, b->nodes - closed.nodes_before);
}

static weft_status take_event(builder *b, const yaml_event_t *event) {
  weft_yaml node = {.line = (int)event->start_mark.line + 1, .file = b->file, .text = ""};
  switch (event->type) {
  case YAML_SCALAR_EVENT:
    return add_scalar(b, node, event);
  case YAML_ALIAS_EVENT:
    return add_alias(b, &node, (const char *)event->data.alias.anchor);
  case YAML_SEQUENCE_START_EVENT:
    return open_level(b, node, WEFT_YAML_LIST, event->data.sequence_start.anchor);
  case YAML_MAPPING_START_EVENT:
    return open_level(b, node, WEFT_YAML_MAP, event->data.mapping_start.anchor);
  case YAML_SEQUENCE_END_EVENT:
  case YAML_MAPPING_END_EVENT:
    return close_level(b);
  default:
    return WEFT_OK;
  }
}

/* Text from a web page has them. One after a colon upsets the parser only a line later. */
static bool find_hard_space(const char *bytes, size_t size, int *line) {
  int current = 1;
  for (size_t i = 0; i + 2 < size && current <= *line; current += bytes[i++] == '\n') {
    if (current + 1 < *line || !strchr(":-\n", bytes[i]) || memcmp(bytes + i + 1, "\xc2\xa0", 2) != 0) continue;
    *line = current + (bytes[i] == '\n');
    return true;
  }
  return false;
}

static weft_status explain_syntax(const builder *b, const yaml_parser_t *parser, const char *bytes, size_t size) {
  WEFT_CHECK(parser->error != YAML_MEMORY_ERROR, WEFT_ERROR_MEMORY, "%s: out of memory", b->file);
  weft_yaml place = {.file = b->file, .line = (int)parser->problem_mark.line + 1};
  if (parser->error == YAML_READER_ERROR) {
    for (size_t i = 0; i < parser->problem_offset && i < size; i++) place.line += bytes[i] == '\n';
    return WEFT_YAML_FAIL(&place, "%s; the file must be text in UTF-8", parser->problem);
  }
  const bool tab = parser->buffer.pointer && *parser->buffer.pointer == '\t';
  WEFT_YAML_CHECK(!tab, &place, "a tab stands where YAML needs spaces");
  WEFT_YAML_CHECK(!find_hard_space(bytes, size, &place.line), &place,
                  "a no-break space stands where YAML needs a plain one");
  WEFT_YAML_CHECK(parser->context, &place, "%s", parser->problem);
  return WEFT_YAML_FAIL(&place, "%s %s that starts on line %zu", parser->problem, parser->context,
                        parser->context_mark.line + 1);
}

static weft_status parse(builder *b, const char *bytes, size_t size) {
  yaml_parser_t parser;
  WEFT_CHECK(yaml_parser_initialize(&parser), WEFT_ERROR_MEMORY, "%s: out of memory", b->file);
  yaml_parser_set_input_string(&parser, (const unsigned char *)bytes, size);
  weft_status status = WEFT_OK;
  for (bool more = true; more && status == WEFT_OK;) {
    yaml_event_t event;
    status = yaml_parser_parse(&parser, &event) ? take_event(b, &event) : explain_syntax(b, &parser, bytes, size);
    more = event.type != YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
  }
  yaml_parser_delete(&parser);
  return status;
}

/* libyaml compares each %TAG directive with all before it. */
static weft_status count_directives(const char *path, const char *bytes, size_t size) {
  int count = 0;
  for (const char *at = bytes; (at = memmem(at, size - (size_t)(at - bytes), "%TAG", 4)); at++)
    WEFT_CHECK(++count <= WEFT_YAML_MAX_DIRECTIVES, WEFT_ERROR_INPUT, "%s:1: more than %d %%TAG directives", path,
               WEFT_YAML_MAX_DIRECTIVES);
  return WEFT_OK;
}

static weft_status build(builder *b, const char *path, const char *bytes, size_t size, const weft_yaml **root) {
  WEFT_TRY(weft_text_keep(b->pool, path, &b->file));
  WEFT_TRY(count_directives(path, bytes, size));
  WEFT_TRY(parse(b, bytes, size));
  WEFT_CHECK(b->stack_count > 0, WEFT_ERROR_INPUT, "%s:1: the file is empty", path);
  WEFT_YAML_CHECK(b->stack_count == 1, &b->stack[1], "a second document starts here; a file may hold only one");
  weft_yaml *document = NULL;
  WEFT_NEW(b->pool, document, 1);
  *document = b->stack[0];
  *root = document;
  return WEFT_OK;
}

weft_status weft_yaml_read(weft_context *context, const char *path, weft_pool *pool, const weft_yaml **root) {
  weft_pool scratch = {0};
  builder b = {.pool = pool, .levels[0].node = {.kind = WEFT_YAML_LIST, .name = "the file"}};
  char *bytes = NULL;
  size_t size = 0;
  weft_status status = weft_text_read(context, path, WEFT_YAML_MAX_BYTES, &scratch, &bytes, &size);
  if (status == WEFT_OK) status = build(&b, path, bytes, size, root);
  tdestroy(b.anchors, leave_in_pool);
  free(b.stack);
  weft_pool_free(&scratch);
  return context ? weft_agree(context, status) : status;
}
