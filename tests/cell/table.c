/* Tables of gas states, as people save them. */
#include "tests/cell/support.h"

#include <stdio.h>
#include <weft/gas_table.h>

static weft_status read_text(const char *text, weft_gas_table **read) {
  const char *path = test_scratch("states.csv");
  FILE *file = fopen(path, "w");
  ck_assert_ptr_nonnull(file);
  ck_assert(fputs(text, file) >= 0 && fclose(file) == 0);
  weft_mechanism *global = read_zoo("global");
  const weft_status status = weft_gas_table_read(global, path, 0.5, WEFT_CONSTANT_VOLUME, read);
  weft_mechanism_destroy(global);
  return status;
}

static const char *const spellings[] = {
    "T,P,Y_H2,Y_N2\n1200.5,1e5,0.25,0.75\n",
    "\xef\xbb\xbfT,P,Y_H2,Y_N2\r\n1200.5,1e5,0.25,0.75\r\n\r\n,,,\r\n",
    "T,P,Y_H2,Y_N2\r1200.5,1E+05,.25,0.75",
    "# T,P,Y_H2,Y_N2\n1200.5,1e5,0.25,0.75\n",
    "# Y_H2,T,P,Y_N2,P (bar)\n0.25,1200.5,1e5,0.75,1\n",
    "# dt, T, and so on\nT,P,Y_H2,Y_N2\n1200.5,1e5,0.25,0.75\n",
    "sep=;\nT;P;Y_H2;Y_N2\n1200,5;100000;0,25;0,75\n",
    "My \"best\" states\n\nT\tP\tY_H2\tY_N2\t\n1200.5\t1e5\t0.25\t0.75\t\n",
    "\"T\", \"p\" ,y, Y_n2 , Y_H2,Y_O2,note,DT,Mode\n\"1200,5\", 1e5,a,\"0,75\",\"0,25\", ,\"two\nlines\",, v\n",
    "\"A\r\ntitle\";;\r\nT;P;Y_H2;Y_N2;x_cell;note\r\n1200,5;1e5;0,25;0,75;2\" in;\"a\r\n\r\n\"\"b\"\"\"\r\n",
};

START_TEST(every_spelling_gives_the_same_state)
{
  weft_gas_table *read = NULL;
  TEST_OK(read_text(spellings[_i], &read));
  ck_assert_int_eq(read->count, 1);
  const double expected[] = {1200.5, 1e5, 0.25, 0, 0, 0.75};
  ck_assert_mem_eq(read->states, expected, sizeof expected);
  ck_assert(read->time_steps[0] == 0.5 && read->modes[0] == WEFT_CONSTANT_VOLUME);
  weft_gas_table_destroy(read);
}
END_TEST

static const struct {
  const char *text, *words;
} faults[] = {
    {"", ":1: no header has a column `T`"},
    {"T,Y_H2\n", ":1: the column `P` is missing"},
    {"T (K),P,Y_H2\n", ":1: no header has a column `T`, spelt so and without a unit"},
    {"T,P [Pa],Y_H2\n", ":1: name the column `P [Pa]` just `P`"},
    {"T,P,Y_H2,dt (s)\n300,1,1,1\n", ":1: name the column `dt (s)` just `dt`"},
    {"T,P,H2\n", ":1: no column holds a species"},
    {"title\nT,P,Y_H20\n", ":2: column `Y_H20`: the phase has no species `H20`; did you mean"},
    {"T,P,Y_H2,Y_h2\n", ":1: the column `Y_h2` is there twice"},
    {"T,P,Y_H2,X_N2\n", "not both"},
    {"T,P,Y_H2\n300,1,1\n\n300,1,100\n", ":4: the fractions in row 2 sum to 100"},
    {"T,P,Y_H2,Y_N2\r\n300,1,-0.5,1.5\r\n", ":2: the fraction of `H2` is -0.5"},
    {"T,P,Y_H2\n300,1 atm,1\n", ":2: `P` must be a plain number, not `1 atm`"},
    {"T,P,Y_H2\n-20,1,1\n", ":2: `T` is -20"},
    {"T,P,Y_H2\nnan,1,1\n", ":2: `T` must be a plain number"},
    {"T,P,Y_H2,mode\n300,1,1,UV\n", ":2: `mode` must be P or V"},
    {"T,P,Y_H2,dt\n300,1,1,-1\n", ":2: `dt` is -1"},
    {"T,P,Y_H2\n300,5,1,1\n", ":2: the row has 4 fields, but the header has 3; write decimal points"},
    {"T,P,Y_H2,Y_N2\n300,1,1\n", ":2: the row has 3 fields"},
    {"T,P,Y_H2\n300,1,\"1\n", ":2: a quotation mark"},
    {"T,P,Y_H2,note\n300,1,1,\"a\n400,1,1,\"b\"\n500,1,1,c\n", ":2: a quotation mark"},
    {"T,P,X_N2,x_H2\n", ":1: the column `x_H2` names a species; write `X_`"},
    {"T;P;Y_H2;Y_N2\n300;101.325;0,5;0,5\n", "use one decimal mark"},
    {"T,P,Y_H2\n300,\"101,325\",1\n", ":2: the mark in `101,325` may be a decimal one or group digits"},
};

START_TEST(a_wrong_table_gets_its_line_and_cause)
{
  weft_gas_table *read = NULL;
  TEST_FAILS(read_text(faults[_i].text, &read), WEFT_ERROR_INPUT, faults[_i].words);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("table");
  TCase *tests = tcase_create("csv");
  tcase_add_loop_test(tests, every_spelling_gives_the_same_state, 0, sizeof spellings / sizeof *spellings);
  tcase_add_loop_test(tests, a_wrong_table_gets_its_line_and_cause, 0, sizeof faults / sizeof *faults);
  suite_add_tcase(suite, tests);
  return suite;
}
