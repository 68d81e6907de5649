/* The harness of the C tests. A test file defines test_suite(); the harness has main(), starts MPI and Weft, and runs
 * the suite on every rank, without forking. The first assertion that fails, on any rank, ends them all. */
#ifndef WEFT_TESTS_TEST_H
#define WEFT_TESTS_TEST_H

#include <check.h>
#include <weft/context.h>

Suite *test_suite(void);

/* Weft, started on MPI_COMM_WORLD with default options. */
weft_context *test_context(void);

/* Called from test_suite() by tests that start Weft themselves, or need no context. MPI is started all the same. */
void test_without_context(void);

/* Leaves the current test, which counts as skipped. All ranks must call it, or none. */
_Noreturn void test_skip(const char *reason);

/* The path of a file of reference data, such as "chemistry/ignition.csv", under $WEFT_SHARED or else ../shared.
 * Skips the current test if the file is absent. These paths last until the program ends. */
const char *test_reference(const char *name);

/* The path of a file of the source tree. */
const char *test_source(const char *name);

/* The path for a file in a folder that starts empty and that all ranks share. */
const char *test_scratch(const char *name);

/* A random generator: `test_random random = {seed};`. A seed gives the same numbers everywhere. */
typedef struct {
  uint64_t state;
} test_random;

uint64_t test_random_bits(test_random *random);

/* In [low, high). */
double test_random_real(test_random *random, double low, double high);

/* In [low, high]. */
int64_t test_random_integer(test_random *random, int64_t low, int64_t high);

void test_check_status(const char *file, int line, const char *call, weft_status status, weft_status expected,
                       const char *words);

/* Asserts that a call succeeds, and shows Weft's message if it does not. */
#define TEST_OK(call) test_check_status(__FILE__, __LINE__, #call, (call), WEFT_OK, "")

/* Asserts that a call fails with `status` and a message that holds `words`. */
#define TEST_FAILS(call, status, words) test_check_status(__FILE__, __LINE__, #call, (call), status, words)

#endif
