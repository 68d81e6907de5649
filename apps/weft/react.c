/* weft react: advances each row of a table of gas states, or gives its rates. */
#include "apps/weft/command.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Rank 0 has the table. Row i goes to rank i mod the number of ranks, since neighbouring rows cost alike. */
typedef struct {
  const command_line *line;
  bool rates;
  weft_reactor_options options;
  weft_mechanism *mechanism;
  weft_gas_table *table;
  int species, width; /* of a row as it travels: these, then the state or the results */
  int most, count;    /* rows of any rank, and of this one */
  double *all, *own;
  weft_layout *layout;
  weft_reactor *reactor;
  weft_vector *states, *results;
  json_t *names;     /* of the result's columns */
  int first_failed;  /* of the rows so far */
  char reason[2048]; /* why it did */
} job;

enum { TIME_STEP, MODE, VALUES };

static double *row_in_all(const job *j, int row) {
  const int ranks = weft_rank_count(j->line->context);
  return j->all + ((size_t)(row % ranks) * (size_t)j->most + (size_t)(row / ranks)) * (size_t)j->width;
}

static weft_status read_input(job *j) {
  static const char *const modes[] = {"P", "V", NULL};
  const command_line *line = j->line;
  double dt = j->rates ? 0 : -1;
  int mode = WEFT_CONSTANT_PRESSURE;
  WEFT_TRY(option_number(line, "dt", &dt));
  WEFT_TRY(option_choice(line, "mode", modes, &mode));
  WEFT_TRY(option_number(line, "rtol", &j->options.cell.relative_tolerance));
  WEFT_TRY(option_number(line, "atol", &j->options.cell.absolute_tolerance));
  WEFT_TRY(option_integer(line, "max-steps", 1, INT32_MAX, &j->options.cell.max_steps));
  WEFT_CHECK(dt >= 0 || !option_text(line, "dt"), WEFT_ERROR_ARGUMENT, "--dt must not be negative");
  WEFT_CHECK((j->options.cell.relative_tolerance > 0 || !option_text(line, "rtol")) &&
                 (j->options.cell.absolute_tolerance > 0 || !option_text(line, "atol")),
             WEFT_ERROR_ARGUMENT, "--rtol and --atol must be positive");
  WEFT_TRY(weft_mechanism_read(line->context, line->operands[0], option_text(line, "phase"), &j->mechanism));
  j->species = weft_mechanism_species_count(j->mechanism);
  j->width = VALUES + 3 + j->species;
  const bool reads = weft_rank(line->context) == 0;
  return weft_agree(line->context,
                    reads ? weft_gas_table_read(j->mechanism, line->operands[1], dt, (weft_reactor_mode)mode, &j->table)
                          : WEFT_OK);
}

/* Sends the rows out, or back. */
static void exchange(const job *j, bool out) {
  MPI_Comm comm = weft_comm(j->line->context);
  MPI_Datatype row = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(j->width, MPI_DOUBLE, &row);
  MPI_Type_commit(&row);
  if (out)
    MPI_Scatter(j->all, j->most, row, j->own, j->most, row, 0, comm);
  else
    MPI_Gather(j->own, j->most, row, j->all, j->most, row, 0, comm);
  MPI_Type_free(&row);
}

static weft_status deal_rows(job *j) {
  weft_context *context = j->line->context;
  const int ranks = weft_rank_count(context);
  int rows = j->table ? j->table->count : 0;
  MPI_Bcast(&rows, 1, MPI_INT, 0, weft_comm(context));
  j->most = rows / ranks + 1;
  j->count = rows / ranks + (weft_rank(context) < rows % ranks);
  j->own = calloc((size_t)j->most * (j->table ? (size_t)ranks + 1 : 1), (size_t)j->width * sizeof(double));
  WEFT_TRY(weft_agree(context, j->own ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for %d rows", rows)));
  if (!j->own) return WEFT_ERROR_MEMORY;
  j->all = j->own + (size_t)j->most * (size_t)j->width;
  for (int i = 0; j->table && i < rows; i++) {
    double *row = row_in_all(j, i);
    row[TIME_STEP] = j->table->time_steps[i];
    row[MODE] = j->table->modes[i];
    memcpy(row + VALUES, j->table->states + (size_t)i * (size_t)(j->species + 2),
           (size_t)(j->species + 2) * sizeof *row);
  }
  exchange(j, true);
  return weft_layout_create_even(context, j->count, &j->layout);
}

/* Copies the rank's rows to a vector with WEFT_WRITE, or from it with WEFT_READ. */
static weft_status copy_rows(const job *j, weft_vector *vector, weft_access access) {
  const size_t block = (size_t)weft_vector_block(vector);
  double *row = j->own + VALUES;
  for (int part = 0; part < weft_layout_part_count(j->layout); part++) {
    double *entry = NULL;
    WEFT_TRY(weft_vector_acquire(vector, part, access, &entry, NULL));
    for (weft_local i = 0; i < weft_layout_get_part(j->layout, part)->owned_count; i++, entry += block, row += j->width)
      memcpy(access == WEFT_WRITE ? entry : row, access == WEFT_WRITE ? row : entry, block * sizeof *row);
    weft_vector_release(vector, part);
  }
  return WEFT_OK;
}

static weft_status find_rates(job *j) {
  WEFT_TRY(weft_reactor_create(j->layout, j->mechanism, &j->options, &j->reactor));
  WEFT_TRY(weft_vector_create(j->layout, j->species + 2, &j->states));
  WEFT_TRY(weft_vector_create(j->layout, j->species + 3, &j->results));
  WEFT_TRY(copy_rows(j, j->states, WEFT_WRITE));
  WEFT_TRY(weft_reactor_rates(j->reactor, j->states, j->results));
  return copy_rows(j, j->results, WEFT_READ);
}

/* Collective. An error names any one failed cell, so the first failed row, which kept its state, is tried alone. */
static void find_reason(job *j, const weft_reactor_arrays *arrays, double *time_steps) {
  const int ranks = weft_rank_count(j->line->context), rank = weft_rank(j->line->context);
  int first = j->first_failed;
  for (int i = 0; i < j->count; i++)
    if (arrays->steps[i] < 0 && i * ranks + rank < first) first = i * ranks + rank;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, weft_comm(j->line->context));
  if (first == j->first_failed) return;
  j->first_failed = first;
  for (int i = 0; i < j->count; i++)
    if (i * ranks + rank != first) time_steps[i] = 0;
  if (weft_reactor_advance_arrays(j->reactor, arrays) != WEFT_OK)
    (void)snprintf(j->reason, sizeof j->reason, "%s", weft_error_message());
}

/* Advances the rows of one mode. One that fails gets a temperature of NaN. */
static weft_status advance_rows(job *j, double *columns, int *steps) {
  double *temperature = columns, *pressure = columns + j->most, *time_steps = pressure + j->most;
  int wanted = 0;
  for (int i = 0; i < j->count; i++) {
    const double *row = j->own + (size_t)i * (size_t)j->width;
    temperature[i] = row[VALUES];
    pressure[i] = row[VALUES + 1];
    time_steps[i] = row[MODE] == j->options.mode ? row[TIME_STEP] : 0;
    wanted |= row[MODE] == j->options.mode;
    steps[i] = 0;
  }
  MPI_Allreduce(MPI_IN_PLACE, &wanted, 1, MPI_INT, MPI_LOR, weft_comm(j->line->context));
  if (!wanted) return WEFT_OK;
  weft_reactor_destroy(j->reactor);
  WEFT_TRY(weft_reactor_create(j->layout, j->mechanism, &j->options, &j->reactor));
  const weft_reactor_arrays arrays = {.temperature = temperature,
                                      .pressure = pressure,
                                      .mass_fractions = j->own + VALUES + 2,
                                      .cell_stride = j->width,
                                      .species_stride = 1,
                                      .time_steps = time_steps,
                                      .steps = steps};
  const weft_status status = weft_reactor_advance_arrays(j->reactor, &arrays);
  for (int i = 0; i < j->count; i++) {
    double *row = j->own + (size_t)i * (size_t)j->width;
    row[VALUES] = steps[i] < 0 ? (double)NAN : temperature[i];
    row[VALUES + 1] = pressure[i];
  }
  if (status == WEFT_ERROR_NUMERICAL) find_reason(j, &arrays, time_steps);
  return status;
}

static weft_status advance(job *j) {
  j->first_failed = INT32_MAX;
  double *columns = calloc((size_t)j->most, 3 * sizeof *columns);
  int *steps = calloc((size_t)j->most, sizeof *steps);
  weft_status status =
      weft_agree(j->line->context, columns && steps ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory"));
  for (int mode = 0; mode < 2 && columns && steps && (status == WEFT_OK || status == WEFT_ERROR_NUMERICAL); mode++) {
    j->options.mode = (weft_reactor_mode)mode;
    const weft_status own = advance_rows(j, columns, steps);
    if (own != WEFT_OK) status = own;
  }
  free(steps);
  free(columns);
  return status;
}

static int leading_count(const job *j) { return j->rates ? 3 : 2; }

static int column_count(const job *j) { return leading_count(j) + j->species; }

static json_t *list_columns(const job *j) {
  json_t *names = j->rates ? json_pack("[sss]", "density", "cp", "h") : json_pack("[ss]", "T", "P");
  for (int k = 0; k < j->species; k++)
    json_array_append_new(names,
                          json_sprintf("%s_%s", j->rates ? "wdot" : "Y", weft_mechanism_species_name(j->mechanism, k)));
  return names;
}

static const char *column_name(const job *j, int column) {
  return json_string_value(json_array_get(j->names, (size_t)column));
}

static void print_header(const job *j) {
  fputs(column_name(j, 0), stdout);
  for (int column = 1; column < column_count(j); column++) print_csv_name(stdout, "", column_name(j, column), "");
  putchar('\n');
}

/* Without values, its fields are empty, or null. */
static weft_status print_row(const job *j, const double *values) {
  if (j->line->json) {
    json_t *object = json_object();
    for (int column = 0; column < column_count(j); column++)
      json_object_set_new(object, column_name(j, column), values ? json_real(values[column]) : json_null());
    return print_result(j->line, object);
  }
  for (int column = 0; column < column_count(j); column++) {
    char text[WEFT_NUMBER_SIZE], *end = values ? weft_number_write(values[column] + 0.0, text) : text; /* never -0 */
    *end++ = column + 1 < column_count(j) ? ',' : '\n';
    fwrite_unlocked(text, 1, (size_t)(end - text), stdout);
  }
  return WEFT_OK;
}

/* On rank 0. `status` is that of the solves. */
static weft_status print_table(job *j, weft_status status) {
  j->names = list_columns(j);
  WEFT_CHECK(json_array_size(j->names) == (size_t)column_count(j), WEFT_ERROR_MEMORY, "out of memory");
  int failures = 0, first_line = 0;
  if (!j->line->json) print_header(j);
  for (int i = 0; i < j->table->count; i++) {
    const double *values = row_in_all(j, i) + VALUES;
    bool failed = false;
    for (int column = 0; column < column_count(j); column++) failed |= !isfinite(values[column]);
    if (failed && failures++ == 0) first_line = j->table->lines[i];
    WEFT_TRY(print_row(j, failed ? NULL : values));
  }
  WEFT_CHECK(failures == 0, WEFT_ERROR_NUMERICAL, "%s:%d: this row failed, and %d more; they are left empty: %s",
             j->line->operands[1], first_line, failures - 1,
             *j->reason          ? j->reason
             : status == WEFT_OK ? "the state is far outside the mechanism's range"
                                 : weft_error_message());
  return status;
}

static weft_status process(job *j) {
  WEFT_TRY(read_input(j));
  WEFT_TRY(deal_rows(j));
  const weft_status status = j->rates ? find_rates(j) : advance(j);
  if (status != WEFT_OK && status != WEFT_ERROR_NUMERICAL) return status;
  exchange(j, false);
  return weft_agree(j->line->context, j->table ? print_table(j, status) : status);
}

static weft_status react(const command_line *line) {
  job j = {.line = line, .rates = option_text(line, "rates") != NULL, .options.form = WEFT_STATE_TEMPERATURE_PRESSURE};
  const weft_status status = process(&j);
  json_decref(j.names);
  weft_vector_destroy(j.results);
  weft_vector_destroy(j.states);
  weft_reactor_destroy(j.reactor);
  weft_layout_destroy(j.layout);
  free(j.own);
  weft_gas_table_destroy(j.table);
  weft_mechanism_destroy(j.mechanism);
  return status;
}

const command react_command = {
    .name = "react",
    .usage = "MECHANISM.yaml STATES.csv",
    .summary = "Advances each row of a table of gas states as a closed, adiabatic reactor.",
    .details = "The table has the columns T (K), P (Pa), and Y_NAME or X_NAME for mass or mole fractions.\n"
               "Columns dt and mode override the options, row by row; other columns are ignored.\n"
               "The result is CSV with T, P and Y_NAME, or a line of JSON for each row.",
    .least_operands = 2,
    .most_operands = 2,
    .options = (const command_option[]){{"phase", "NAME", "of the mechanism file; default: its first"},
                                        {"dt", "S", "the time to advance by, in seconds"},
                                        {"mode", "P|V", "hold the pressure (the default) or the volume"},
                                        {"rtol", "R", "relative tolerance; default 1e-6"},
                                        {"atol", "A", "absolute tolerance of a mass fraction; default 1e-10"},
                                        {"max-steps", "N", "for one row; default 100000"},
                                        {"rates", NULL, "give density, cp, h and wdot_NAME (kmol/m^3/s) instead"},
                                        {0}},
    .run = react};
