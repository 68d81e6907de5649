/* Typed access to a YAML tree. */
#include "lib/io/yaml.h"

#include "lib/io/text.h"
#include "lib/runtime/error.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

void weft_yaml_error(const weft_yaml *node, const char *format, ...) {
  char cause[WEFT_MESSAGE_SIZE] = "";
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  weft_error_set("%s:%d: %s", node->file, node->line, cause);
}

const weft_yaml *weft_yaml_find(const weft_yaml *map, const char *key) {
  if (!map || map->kind != WEFT_YAML_MAP) return NULL;
  for (int i = 0; i < map->count; i++)
    if (strcmp(map->items[i].key, key) == 0) return &map->items[i];
  return NULL;
}

weft_status weft_yaml_require(const weft_yaml *map, const char *key, const weft_yaml **value) {
  WEFT_TRY(weft_yaml_expect(map, WEFT_YAML_MAP));
  *value = weft_yaml_find(map, key);
  WEFT_YAML_CHECK(*value, map, "the key `%s` is missing", key);
  return WEFT_OK;
}

weft_status weft_yaml_expect(const weft_yaml *node, weft_yaml_kind kind) {
  static const char *const kinds[] = {"a single value", "a list", "a map of `key: value` pairs"};
  if (!node || node->kind == kind) return WEFT_OK;
  if (node->kind != WEFT_YAML_SCALAR)
    return WEFT_YAML_FAIL(node, "`%s` must be %s, not %s", node->name, kinds[kind], kinds[node->kind]);
  WEFT_YAML_CHECK(*node->text, node, "`%s` is empty; it must be %s", node->name, kinds[kind]);
  return WEFT_YAML_FAIL(node, "`%s` must be %s, not `%.80s`", node->name, kinds[kind], node->text);
}

static int find_name(const char *word, const char *const *names) {
  for (int i = 0; names[i]; i++)
    if (strcmp(names[i], word) == 0) return i;
  return -1;
}

static weft_status refuse_name(const weft_yaml *node, const char *what, const char *word, const char *const *names) {
  int count = 0;
  while (names[count]) count++;
  const char *nearest = weft_text_nearest(word, names, count);
  WEFT_YAML_CHECK(!nearest, node, "unknown %s `%.80s`; did you mean `%s`?", what, word, nearest);
  weft_yaml_error(node, "unknown %s `%.80s`; expected one of", what, word);
  for (int i = 0; i < count; i++) weft_error_set("%s%s `%s`", weft_error_message(), i > 0 ? "," : "", names[i]);
  return WEFT_ERROR_INPUT;
}

weft_status weft_yaml_check_keys(const weft_yaml *map, const char *const *keys) {
  WEFT_TRY(weft_yaml_expect(map, WEFT_YAML_MAP));
  for (int i = 0; map && i < map->count; i++)
    if (find_name(map->items[i].key, keys) < 0) return refuse_name(&map->items[i], "key", map->items[i].key, keys);
  return WEFT_OK;
}

weft_status weft_yaml_string(const weft_yaml *node, const char **value) {
  if (!node) return WEFT_OK;
  WEFT_TRY(weft_yaml_expect(node, WEFT_YAML_SCALAR));
  WEFT_YAML_CHECK(*node->text, node, "`%s` has no value", node->name);
  *value = node->text;
  return WEFT_OK;
}

weft_status weft_yaml_number(const weft_yaml *node, double *value) {
  if (!node) return WEFT_OK;
  const char *text = "";
  WEFT_TRY(weft_yaml_string(node, &text));
  const char *rest = weft_number_read(text, value);
  WEFT_YAML_CHECK(rest && !*rest, node, "`%s` must be a number, not `%.80s`%s", node->name, text,
                  rest && *rest == ',' ? "; write a decimal point, and no comma" : "");
  return WEFT_OK;
}

weft_status weft_yaml_optional(const weft_yaml *map, const char *key, weft_limits allowed, double *value) {
  const weft_yaml *node = weft_yaml_find(map, key);
  WEFT_TRY(weft_yaml_number(node, value));
  WEFT_YAML_CHECK(!node || (*value >= allowed.least && *value <= allowed.most), node,
                  "`%s` is %s, but must be from %g to %g%s", key, node->text, allowed.least, allowed.most,
                  allowed.unit);
  return WEFT_OK;
}

weft_status weft_yaml_required(const weft_yaml *map, const char *key, weft_limits allowed, double *value) {
  const weft_yaml *node = NULL;
  WEFT_TRY(weft_yaml_require(map, key, &node));
  return weft_yaml_optional(map, key, allowed, value);
}

weft_status weft_yaml_integer(const weft_yaml *node, int least, int most, int *value) {
  if (!node) return WEFT_OK;
  double number = 0;
  WEFT_TRY(weft_yaml_number(node, &number));
  WEFT_YAML_CHECK(number == floor(number) && number >= least && number <= most, node,
                  "`%s` must be a whole number from %d to %d, not `%s`", node->name, least, most, node->text);
  *value = (int)number;
  return WEFT_OK;
}

weft_status weft_yaml_boolean(const weft_yaml *node, bool *value) {
  static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
  if (!node) return WEFT_OK;
  const char *text = "";
  WEFT_TRY(weft_yaml_string(node, &text));
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    if (strcasecmp(words[i], text) != 0) continue;
    *value = i % 2 == 1;
    return WEFT_OK;
  }
  return WEFT_YAML_FAIL(node, "`%s` must be true or false, not `%.80s`", node->name, text);
}

/* YAML splits [0,002, 0,001] into four, and [1; 2] not at all. */
const char *weft_yaml_list_hint(const weft_yaml *node, int most) {
  bool points = false;
  for (int i = 0; i < node->count; i++) {
    if (strchr(node->items[i].text, ';')) return "; write decimal points, and commas between the numbers";
    points |= strchr(node->items[i].text, '.') != NULL;
  }
  return node->count > most && !points ? "; a decimal comma makes two of one" : "";
}

weft_status weft_yaml_numbers(const weft_yaml *node, int count, double *values) {
  if (!node) return WEFT_OK;
  WEFT_TRY(weft_yaml_expect(node, WEFT_YAML_LIST));
  WEFT_YAML_CHECK(node->count == count, node, "`%s` must have %d numbers, not %d%s", node->name, count, node->count,
                  weft_yaml_list_hint(node, count));
  for (int i = 0; i < count; i++) WEFT_TRY(weft_yaml_number(&node->items[i], &values[i]));
  return WEFT_OK;
}

weft_status weft_yaml_choice(const weft_yaml *node, const char *const *choices, int *index) {
  if (!node) return WEFT_OK;
  const char *text = "";
  WEFT_TRY(weft_yaml_string(node, &text));
  const int found = find_name(text, choices);
  if (found < 0) return refuse_name(node, node->name, text, choices);
  *index = found;
  return WEFT_OK;
}
