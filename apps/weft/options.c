/* Reads a command's options, and describes them. */
#include "apps/weft/command.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const command_option common_options[] = {
    {"device", "auto|cpu|cuda", "where to compute (default: GPUs if there are any)"},
    {"threads", "N", "workers on each rank (default: one a core)"},
    {"parts", "N", "parts of the data on each rank (default: one a GPU, or else one a worker)"},
    {"trace", "DIR", "record a trace in this new or empty folder; see `weft trace`"},
    {"json", NULL, "print results as JSON"},
    {"help", NULL, "print this text"},
    {0}};

/* getopt_long() returns this plus an option's index; lower values are its own. */
enum { FIRST_OPTION = 256 };

static void list_options(const command *chosen, command_line *line) {
  const command_option *lists[] = {chosen->options, common_options};
  for (int list = 0; list < 2; list++)
    for (const command_option *option = lists[list]; option && option->name; option++)
      line->options[line->option_count++] = option;
}

void print_command_help(const command *chosen) {
  command_line line = {0};
  list_options(chosen, &line);
  printf("Usage: weft %s%s%s [OPTION...]\n\n%s\n", chosen->name, *chosen->usage ? " " : "", chosen->usage,
         chosen->summary);
  if (chosen->details) printf("%s\n", chosen->details);
  printf("\nOptions:\n");
  for (int i = 0; i < line.option_count; i++) {
    const command_option *option = line.options[i];
    char form[80];
    snprintf(form, sizeof form, "--%s %s", option->name, option->value ? option->value : "");
    printf("  %-24s  %s\n", form, option->help);
  }
}

static weft_status refuse_option(const command *chosen, const command_line *line, const char *word) {
  if (optopt >= FIRST_OPTION) {
    const command_option *option = line->options[optopt - FIRST_OPTION];
    return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "--%s %s value", option->name, option->value ? "needs a" : "takes no");
  }
  const char letter[] = {'-', (char)optopt, '\0'};
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "unknown option '%s'; see `weft %s --help`", optopt ? letter : word,
                   chosen->name);
}

weft_status parse_command_line(const command *chosen, int count, char **arguments, command_line *line) {
  list_options(chosen, line);
  struct option table[MAX_OPTIONS + 1] = {{0}};
  for (int i = 0; i < line->option_count; i++) {
    const command_option *option = line->options[i];
    table[i] = (struct option){option->name, option->value ? required_argument : no_argument, NULL, FIRST_OPTION + i};
  }
  opterr = 0;
  for (int found; (found = getopt_long(count, arguments, "", table, NULL)) != -1;) {
    if (found < FIRST_OPTION) return refuse_option(chosen, line, arguments[optind - 1]);
    line->values[found - FIRST_OPTION] = optarg ? optarg : "";
  }
  line->json = option_text(line, "json") != NULL;
  line->operands = arguments + optind;
  line->operand_count = count - optind;
  WEFT_CHECK(line->operand_count <= chosen->most_operands, WEFT_ERROR_ARGUMENT, "unexpected '%s'; usage: weft %s %s",
             line->operands[chosen->most_operands], chosen->name, chosen->usage);
  WEFT_CHECK(line->operand_count >= chosen->least_operands, WEFT_ERROR_ARGUMENT, "usage: weft %s %s", chosen->name,
             chosen->usage);
  return WEFT_OK;
}

weft_status read_context_options(const command_line *line, weft_options *options) {
  int device = WEFT_DEVICE_AUTO;
  WEFT_TRY(option_choice(line, "device", (const char *const[]){"auto", "cpu", "cuda", NULL}, &device));
  options->device = (weft_device)device;
  /* To the library, `auto` means "ask the environment", which the command line outranks. */
  if (option_text(line, "device")) unsetenv("WEFT_DEVICE");
  options->trace = option_text(line, "trace");
  WEFT_CHECK(!options->trace || *options->trace, WEFT_ERROR_ARGUMENT, "--trace needs the path of a folder");
  WEFT_TRY(option_integer(line, "threads", 1, 4096, &options->threads));
  return option_integer(line, "parts", 1, WEFT_MAX_PARTS, &options->parts);
}

const char *option_text(const command_line *line, const char *name) {
  for (int i = 0; i < line->option_count; i++)
    if (strcmp(line->options[i]->name, name) == 0) return line->values[i];
  return NULL;
}

/* The count of numbers in `text`, or -1 unless it is a list of at most `most`. */
static int read_numbers(const char *text, int most, double *values) {
  for (int count = 0; count < most;) {
    char *end = NULL;
    values[count] = strtod(text, &end);
    if (end == text || !isfinite(values[count++])) break;
    if (*end != ',') return *end ? -1 : count;
    text = end + 1;
  }
  return -1;
}

weft_status option_numbers(const command_line *line, const char *name, int least, int most, double *values) {
  const char *text = option_text(line, name);
  if (!text || read_numbers(text, most, values) >= least) return WEFT_OK;
  WEFT_CHECK(most > 1, WEFT_ERROR_ARGUMENT, "--%s takes a number, not '%s'", name, text);
  WEFT_CHECK(most > least, WEFT_ERROR_ARGUMENT, "--%s takes %d numbers with commas between, not '%s'", name, most,
             text);
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "--%s takes %d to %d numbers with commas between, not '%s'", name, least, most,
                   text);
}

weft_status option_number(const command_line *line, const char *name, double *value) {
  return option_numbers(line, name, 1, 1, value);
}

weft_status option_integer(const command_line *line, const char *name, int least, int most, int *value) {
  const char *text = option_text(line, name);
  if (!text) return WEFT_OK;
  double number = 0;
  WEFT_CHECK(read_numbers(text, 1, &number) == 1 && number == floor(number) && number >= least && number <= most,
             WEFT_ERROR_ARGUMENT, "--%s takes a whole number from %d to %d, not '%s'", name, least, most, text);
  *value = (int)number;
  return WEFT_OK;
}

weft_status option_choice(const command_line *line, const char *name, const char *const *choices, int *index) {
  const char *text = option_text(line, name);
  if (!text) return WEFT_OK;
  for (int i = 0; choices[i]; i++) {
    if (strcmp(text, choices[i]) != 0) continue;
    *index = i;
    return WEFT_OK;
  }
  weft_error_set("--%s takes %s", name, choices[0]);
  for (int i = 1; choices[i]; i++)
    weft_error_set("%s%s%s", weft_error_message(), choices[i + 1] ? ", " : " or ", choices[i]);
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "%s, not '%s'", weft_error_message(), text);
}
