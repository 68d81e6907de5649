/* What a command of the weft program is, and what it may call. main.c has the table of commands. */
#ifndef WEFT_APP_COMMAND_H
#define WEFT_APP_COMMAND_H

#include <jansson.h>
#include <stdio.h>
#include <weft.h>

enum { MAX_OPTIONS = 32 };

typedef struct {
  const char *name;  /* without the dashes */
  const char *value; /* what the help calls its value; NULL for an option without one */
  const char *help;
} command_option;

/* A command line, and the context that it asked for. */
typedef struct {
  weft_context *context;
  bool json;
  int operand_count;
  char **operands;
  int option_count;
  const command_option *options[MAX_OPTIONS]; /* the command's own, then those of all commands */
  const char *values[MAX_OPTIONS];            /* NULL if not given */
} command_line;

typedef struct {
  const char *name;
  const char *usage;   /* what follows the name */
  const char *summary; /* one line */
  const char *details; /* for its --help; may be NULL */
  int least_operands, most_operands;
  const command_option *options; /* ends with {0}; may be NULL */
  /* Runs on every rank. main() prints its error; an argument, input or unsupported one gives exit status 2. */
  weft_status (*run)(const command_line *line);
} command;

/* The value of an option: NULL if it was not given, and "" if it has no value. */
const char *option_text(const command_line *line, const char *name);

/* These leave the result as it is if the option was not given. Numbers are finite. */
weft_status option_number(const command_line *line, const char *name, double *value);
weft_status option_integer(const command_line *line, const char *name, int least, int most, int *value);

/* From `least` to `most` numbers, with commas between them. */
weft_status option_numbers(const command_line *line, const char *name, int least, int most, double *values);

/* The index of the value among `choices`, which end with NULL. */
weft_status option_choice(const command_line *line, const char *name, const char *const *choices, int *index);

/* Prints an object on rank 0's standard output, as a line of JSON under --json and else as a table, and frees it.
 * NULL, which json_pack() gives for a NaN, is an error. */
weft_status print_result(const command_line *line, json_t *result);

/* A comma and a column's name: a prefix, a name, and perhaps a second. Names such as C3H51-2,3OOH get quotes. */
void print_csv_name(FILE *file, const char *prefix, const char *name, const char *second);

/* For main(). `arguments` start with the command's name. */
weft_status parse_command_line(const command *chosen, int count, char **arguments, command_line *line);
weft_status read_context_options(const command_line *line, weft_options *options);
void print_command_help(const command *chosen);

#endif
