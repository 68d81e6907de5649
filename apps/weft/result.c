/* Prints a command's result. */
#include "apps/weft/command.h"

#include <string.h>

static void print_value(json_t *value) {
  if (json_is_string(value))
    fputs(json_string_value(value), stdout);
  else if (json_is_boolean(value))
    fputs(json_is_true(value) ? "yes" : "no", stdout);
  else if (json_is_null(value))
    fputs("none", stdout);
  else
    json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(10));
}

/* A line for each key. An array of objects follows as a table for each. */
static void print_table(json_t *object) {
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(object, key, value) {
    if (json_is_object(json_array_get(value, 0))) {
      for (size_t i = 0; i < json_array_size(value); i++) {
        putchar('\n');
        print_table(json_array_get(value, i));
      }
      continue;
    }
    printf("%-18s ", key);
    print_value(value);
    putchar('\n');
  }
}

weft_status print_result(const command_line *line, json_t *result) {
  WEFT_CHECK(result, WEFT_ERROR_OUTPUT, "the result holds a number that is not finite, or text that is not UTF-8");
  if (weft_rank(line->context) == 0 && line->json) {
    json_dumpf(result, stdout, JSON_REAL_PRECISION(16));
    putchar('\n');
  } else if (weft_rank(line->context) == 0) {
    print_table(result);
  }
  (void)fflush(stdout); /* a benchmark may be stopped before its last result; main() reports a failure */
  json_decref(result);
  return WEFT_OK;
}

void print_csv_name(FILE *file, const char *prefix, const char *name, const char *second) {
  const char *pieces[] = {name, *second ? "_" : "", second};
  const char *quote = strpbrk(name, ",\"\r\n") || strpbrk(second, ",\"\r\n") ? "\"" : "";
  fprintf(file, ",%s%s", quote, prefix);
  for (int i = 0; i < 3; i++)
    for (const char *c = pieces[i]; *c; c++) fprintf(file, "%s%c", *c == '"' ? quote : "", *c);
  fputs(quote, file);
}
