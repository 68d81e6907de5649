/* Reads gas states from a CSV table. */
#include <weft/gas_table.h>

#include "lib/cell/mechanism.h"
#include "lib/io/csv.h"
#include "lib/runtime/error.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define SUM_TOLERANCE 0.01 /* fractions rounded for a page pass; percentages and a forgotten species do not */
#define MOST_NEGATIVE (-1e-3)

enum { MOST_VALUES = 1 << 28 }; /* a row takes room for every species, however few the file names */

/* What a column holds: one of these, or a species after them. */
enum { TEMPERATURE, PRESSURE, TIME_STEP, MODE, FIRST_SPECIES };
static const char *const names[] = {"T", "P", "dt", "mode"};

typedef struct {
  weft_gas_table table; /* first, so that it converts back */
  weft_pool pool;
  const weft_mechanism *mechanism;
  double dt;
  weft_reactor_mode mode;
  int *columns; /* of each quantity, or -1 */
  char basis;   /* 'Y' or 'X' */
} reading;

static weft_status find_quantity(reading *r, const weft_csv *row, const char *name, int *quantity) {
  for (*quantity = 0; *quantity < FIRST_SPECIES; ++*quantity) /* `t` is a time, not the temperature */
    if ((*quantity == TEMPERATURE ? strcmp : strcasecmp)(name, names[*quantity]) == 0) return WEFT_OK;
  *quantity = -1;
  if (!*name || !strchr("YXyx", *name) || name[1] != '_') return WEFT_OK;
  if (*name == 'y' || *name == 'x') { /* `x_c` may be carbon or a coordinate, so neither is guessed */
    WEFT_CSV_CHECK(weft_mechanism_lookup(r->mechanism, name + 2) < 0, row,
                   "the column `%.80s` names a species; write `%c_` for a fraction, or rename it", name,
                   *name == 'y' ? 'Y' : 'X');
    return WEFT_OK;
  }
  WEFT_CSV_CHECK(!r->basis || r->basis == *name, row,
                 "the column `%.80s` follows some of `%c_`; give mass or mole fractions, not both", name, r->basis);
  r->basis = *name;
  WEFT_CSV_CHECK(weft_mechanism_find_species(r->mechanism, name + 2, quantity) == WEFT_OK, row, "column `%.80s`: %s",
                 name, weft_error_message());
  *quantity += FIRST_SPECIES;
  return WEFT_OK;
}

/* A column `dt (ms)` must not be passed over in favour of the step for all rows. */
static weft_status check_no_unit(const weft_csv *row, const char *name) {
  for (int column = 0; column < row->count; column++) {
    if (strncasecmp(row->fields[column], name, strlen(name)) != 0) continue;
    const char *rest = row->fields[column] + strlen(name);
    rest += strspn(rest, " ");
    WEFT_CSV_CHECK(!*rest || !strchr("([/", *rest), row, "name the column `%.80s` just `%s`; all units are SI",
                   row->fields[column], name);
  }
  return WEFT_OK;
}

static weft_status read_header(void *data, weft_csv *row) {
  reading *r = data;
  const int species = r->mechanism->species_count;
  WEFT_NEW(&r->pool, r->columns, FIRST_SPECIES + species);
  for (int q = 0; q < FIRST_SPECIES + species; q++) r->columns[q] = -1;
  for (int column = 0, quantity = -1; column < row->count; column++) {
    WEFT_TRY(find_quantity(r, row, row->fields[column], &quantity));
    if (quantity < 0) continue;
    WEFT_CSV_CHECK(r->columns[quantity] < 0, row, "the column `%.80s` is there twice", row->fields[column]);
    r->columns[quantity] = column;
  }
  for (int q = PRESSURE; q < FIRST_SPECIES; q++)
    if (r->columns[q] < 0) WEFT_TRY(check_no_unit(row, names[q]));
  WEFT_CSV_CHECK(r->columns[PRESSURE] >= 0, row, "%s", "the column `P` is missing");
  WEFT_CSV_CHECK(r->basis, row, "no column holds a species, as `Y_%s` or `X_%s` would", r->mechanism->species->name,
                 r->mechanism->species->name);
  WEFT_CSV_CHECK(row->most_rows * (size_t)(species + 2) <= MOST_VALUES, row,
                 "%zu lines of states with %d species are over the limit of %d numbers; split the file", row->most_rows,
                 species, MOST_VALUES);
  WEFT_NEW(&r->pool, r->table.states, row->most_rows * (size_t)(species + 2));
  WEFT_NEW(&r->pool, r->table.time_steps, row->most_rows);
  WEFT_NEW(&r->pool, r->table.modes, row->most_rows);
  WEFT_NEW(&r->pool, r->table.lines, row->most_rows);
  return WEFT_OK;
}

static bool given(const reading *r, const weft_csv *row, int quantity) {
  return r->columns[quantity] >= 0 && *row->fields[r->columns[quantity]];
}

/* An empty field is zero. */
static weft_status read_fractions(const reading *r, weft_csv *row, double *fractions) {
  const weft_mechanism *mechanism = r->mechanism;
  double sum = 0;
  for (int k = 0; k < mechanism->species_count; k++) {
    if (!given(r, row, FIRST_SPECIES + k)) continue;
    const char *name = mechanism->species[k].name;
    WEFT_TRY(weft_csv_number(row, r->columns[FIRST_SPECIES + k], name, &fractions[k]));
    WEFT_CSV_CHECK(fractions[k] >= MOST_NEGATIVE, row, "the fraction of `%s` is %g", name, fractions[k]);
    sum += fractions[k];
  }
  WEFT_CSV_CHECK(fabs(sum - 1) <= SUM_TOLERANCE * (1 + 1e-9), row, "the fractions in row %d sum to %g, not to 1",
                 r->table.count + 1, sum);
  if (r->basis == 'X') return weft_mechanism_mass_fractions(mechanism, fractions, fractions);
  if (fabs(sum - 1) <= 1e-12) return WEFT_OK; /* a result that is read back keeps its bits */
  for (int k = 0; k < mechanism->species_count; k++) fractions[k] /= sum;
  return WEFT_OK;
}

static weft_status read_row(void *data, weft_csv *row) {
  reading *r = data;
  weft_gas_table *table = &r->table;
  double *state = table->states + (size_t)table->count * (size_t)(r->mechanism->species_count + 2), dt = r->dt;
  for (int q = TEMPERATURE; q <= PRESSURE; q++) {
    WEFT_TRY(weft_csv_number(row, r->columns[q], names[q], &state[q]));
    WEFT_CSV_CHECK(state[q] > 0, row, "`%s` is %g; it must be positive, in %s", names[q], state[q],
                   q == PRESSURE ? "Pa" : "K");
  }
  WEFT_CSV_CHECK(dt >= 0 || given(r, row, TIME_STEP), row, "%s",
                 "the row has no `dt`, and none was given for all rows");
  if (given(r, row, TIME_STEP)) WEFT_TRY(weft_csv_number(row, r->columns[TIME_STEP], "dt", &dt));
  WEFT_CSV_CHECK(dt >= 0, row, "`dt` is %g; it must not be negative", dt);
  const char *mode = given(r, row, MODE) ? row->fields[r->columns[MODE]] : r->mode == WEFT_CONSTANT_VOLUME ? "V" : "P";
  WEFT_CSV_CHECK(strchr("PpVv", *mode) && !mode[1], row, "`mode` must be P or V, not `%.80s`", mode);
  WEFT_TRY(read_fractions(r, row, state + 2));
  table->time_steps[table->count] = dt;
  table->modes[table->count] = strchr("Vv", *mode) ? WEFT_CONSTANT_VOLUME : WEFT_CONSTANT_PRESSURE;
  table->lines[table->count++] = row->line;
  return WEFT_OK;
}

weft_status weft_gas_table_read(const weft_mechanism *mechanism, const char *path, double dt, weft_reactor_mode mode,
                                weft_gas_table **table) {
  WEFT_REQUIRE(mechanism);
  WEFT_REQUIRE(path);
  WEFT_REQUIRE(table);
  weft_pool pool = {0};
  reading *r = NULL;
  WEFT_NEW(&pool, r, 1);
  *r = (reading){.pool = pool, .mechanism = mechanism, .dt = dt, .mode = mode};
  const weft_status status = weft_csv_read(path, "T", read_header, read_row, r);
  if (status != WEFT_OK) weft_pool_free(&r->pool);
  *table = status == WEFT_OK ? &r->table : NULL;
  return status;
}

void weft_gas_table_destroy(weft_gas_table *table) {
  if (table) weft_pool_free(&((reading *)table)->pool);
}
