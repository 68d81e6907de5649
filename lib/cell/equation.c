/* Parses an equation such as "2 OH (+M) <=> H2O2 (+M)". Only spaces separate words: names hold +, commas and brackets.
 */
#include "lib/cell/reader.h"

#include "lib/io/text.h"

#include <string.h>

static const char spaces[] = " \t\n";

static bool is_arrow(const char *word) {
  return strcmp(word, "<=>") == 0 || strcmp(word, "=") == 0 || strcmp(word, "=>") == 0;
}

static bool is_falloff(const char *word) { return strncmp(word, "(+", 2) == 0; }

/* "(+X)" or "(+ X)", whose first word is `word`. */
static weft_status parse_falloff(const weft_yaml *node, char *word, char **rest, const char **collider) {
  word = word[2] ? word + 2 : strtok_r(NULL, spaces, rest);
  const size_t length = word ? strlen(word) : 0;
  WEFT_YAML_CHECK(length > 1 && word[length - 1] == ')' && !*collider, node,
                  "`%.200s`: a side may have one `(+ M)`, or one species so written", node->text);
  word[length - 1] = '\0';
  *collider = word;
  return WEFT_OK;
}

/* "NAME" or "COEFFICIENT NAME". Leaves `*word` at what follows. */
static weft_status parse_participant(const weft_yaml *node, char **word, char **rest, weft_equation *equation, int s) {
  const char *name = *word;
  double coefficient = 1;
  WEFT_YAML_CHECK(name && strcmp(name, "+") != 0 && !is_arrow(name), node, "`%.200s`: a species is missing",
                  node->text);
  *word = strtok_r(NULL, spaces, rest);
  if (*word && strcmp(*word, "+") != 0 && !is_arrow(*word) && !is_falloff(*word)) {
    const char *end = weft_number_read(name, &coefficient);
    WEFT_YAML_CHECK(
        end && !*end && coefficient > 0, node,
        "`%.200s`: `%.80s` before `%.80s` is no positive coefficient; put spaces around each + and the arrow",
        node->text, name, *word);
    name = *word;
    *word = strtok_r(NULL, spaces, rest);
  }
  if (strcmp(name, "M") == 0) {
    WEFT_YAML_CHECK(coefficient == 1 && !equation->sides[s].third_body, node, "`%.200s`: a side may have one M",
                    node->text);
    equation->sides[s].third_body = true;
    return WEFT_OK;
  }
  const int index = equation->sides[s].count++;
  WEFT_YAML_CHECK(index < WEFT_MAX_PARTICIPANTS, node, "more than %d species on one side", WEFT_MAX_PARTICIPANTS);
  equation->sides[s].names[index] = name;
  equation->sides[s].coefficients[index] = coefficient;
  return WEFT_OK;
}

static weft_status check_sides(const weft_yaml *node, const weft_equation *equation) {
  const char *left = equation->sides[0].falloff, *right = equation->sides[1].falloff;
  WEFT_YAML_CHECK(equation->sides[0].count > 0 && equation->sides[1].count > 0, node,
                  "`%.200s`: each side needs a species", node->text);
  WEFT_YAML_CHECK(equation->sides[0].third_body == equation->sides[1].third_body && !left == !right &&
                      (!left || (strcmp(left, right) == 0 && !equation->sides[0].third_body)),
                  node, "`%.200s`: both sides must have the same one third body, or none", node->text);
  return WEFT_OK;
}

weft_status weft_parse_equation(weft_pool *pool, const weft_yaml *node, weft_equation *equation) {
  const char *text = "";
  char *copy = NULL, *rest = NULL;
  WEFT_TRY(weft_yaml_string(node, &text));
  WEFT_NEW(pool, copy, strlen(text) + 1);
  *equation = (weft_equation){0};
  char *word = strtok_r(memcpy(copy, text, strlen(text) + 1), spaces, &rest);
  for (int side = 0;; word = strtok_r(NULL, spaces, &rest)) {
    WEFT_TRY(parse_participant(node, &word, &rest, equation, side));
    if (word && is_falloff(word)) {
      WEFT_TRY(parse_falloff(node, word, &rest, &equation->sides[side].falloff));
      word = strtok_r(NULL, spaces, &rest);
    }
    if (!word && side == 1) return check_sides(node, equation);
    if (word && strcmp(word, "+") == 0) continue;
    WEFT_YAML_CHECK(word && side == 0 && is_arrow(word), node,
                    "`%.200s`: an equation has species joined by +, and one <=> or =>, with spaces around each", text);
    equation->reversible = strcmp(word, "=>") != 0;
    side = 1;
  }
}
