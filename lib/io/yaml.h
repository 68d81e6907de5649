/* YAML files as trees that know their lines, and getters whose errors read "file:line: cause". */
#ifndef WEFT_IO_YAML_H
#define WEFT_IO_YAML_H

#include "lib/runtime/pool.h"

#include <weft/context.h>

/* A file past one of these is refused. An alias counts as all the nodes that it stands for, and a text as one more
 * for every 64 bytes. */
enum {
  WEFT_YAML_MAX_BYTES = 64 << 20,
  WEFT_YAML_MAX_DEPTH = 32,
  WEFT_YAML_MAX_NODES = 4000000,
  WEFT_YAML_MAX_ANCHORS = 10000,
  WEFT_YAML_MAX_DIRECTIVES = 1000
};

typedef enum { WEFT_YAML_SCALAR, WEFT_YAML_LIST, WEFT_YAML_MAP } weft_yaml_kind;

typedef struct weft_yaml {
  weft_yaml_kind kind;
  int line; /* of its key, if it has one */
  const char *file;
  const char *key;  /* NULL outside a map */
  const char *name; /* what errors call it: its key, or else the nearest key above it */
  const char *text; /* of a scalar, as written: `NO` is no boolean here; "" for a list or a map */
  int count;        /* of items, in the file's order */
  const struct weft_yaml *items;
} weft_yaml;

/* Reads a file of one document into `pool`. A key given twice is an error; `<<` merges maps.
 * Collective, unless `context` is NULL: all ranks get the same tree or the same error. */
weft_status weft_yaml_read(weft_context *context, const char *path, weft_pool *pool, const weft_yaml **root);

/* Sets the error message to "file:line: " and the rest. */
void weft_yaml_error(const weft_yaml *node, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define WEFT_YAML_FAIL(node, ...) (weft_yaml_error(node, __VA_ARGS__), WEFT_ERROR_INPUT)
#define WEFT_YAML_CHECK(condition, node, ...)                                                                          \
  do {                                                                                                                 \
    if (!(condition)) return WEFT_YAML_FAIL(node, __VA_ARGS__);                                                        \
  } while (0)

/* The value of `key`. NULL if it is absent, or if `map` is NULL or no map. */
const weft_yaml *weft_yaml_find(const weft_yaml *map, const char *key);

/* The same, but an absent key is an error. */
weft_status weft_yaml_require(const weft_yaml *map, const char *key, const weft_yaml **value);

/* The values that make sense for a quantity. Most of what falls outside is a slip of units. */
typedef struct {
  double least, most;
  const char *unit;
} weft_limits;

/* Read a number of `map`. An optional one that is absent is left as it is. */
weft_status weft_yaml_optional(const weft_yaml *map, const char *key, weft_limits allowed, double *value);
weft_status weft_yaml_required(const weft_yaml *map, const char *key, weft_limits allowed, double *value);

/* Each call below takes a NULL node, and then succeeds and leaves the result as it is. So an optional value is
 * `weft_yaml_number(weft_yaml_find(map, "key"), &value_with_default)`. Lists of names end with NULL. */

weft_status weft_yaml_expect(const weft_yaml *node, weft_yaml_kind kind);

/* Fails unless `map` is a map with no key but these; suggests the nearest one. */
weft_status weft_yaml_check_keys(const weft_yaml *map, const char *const *keys);

weft_status weft_yaml_string(const weft_yaml *node, const char **value); /* not empty */
weft_status weft_yaml_number(const weft_yaml *node, double *value);      /* finite */
weft_status weft_yaml_integer(const weft_yaml *node, int least, int most, int *value);
weft_status weft_yaml_boolean(const weft_yaml *node, bool *value);

/* A list of exactly `count` numbers. */
weft_status weft_yaml_numbers(const weft_yaml *node, int count, double *values);

/* What to add to the message about a list of numbers that should have at most `most` items. */
const char *weft_yaml_list_hint(const weft_yaml *node, int most);

/* The index of the node's text among `choices`. */
weft_status weft_yaml_choice(const weft_yaml *node, const char *const *choices, int *index);

#endif
