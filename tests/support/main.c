/* Runs a Check suite on every rank.
 *
 * Check would go on to the next test after a failure and leave the other ranks waiting, so the linker sends its failure
 * call here, to end the job. The only failures that reach Check are skips, which use it to leave a test. */
#include "tests/support/test.h"

#include "lib/runtime/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif
#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__)
#include <dlfcn.h>
#include <sanitizer/lsan_interface.h>
#endif

static weft_context *context;
static bool wants_context = true;
static int rank;
static weft_pool paths;

_Noreturn void check_leave(const char *file, int line, const char *expression, const char *format,
                           ...) __asm__("__real__ck_assert_failed");
_Noreturn void test_abort(const char *file, int line, const char *expression, const char *format,
                          ...) __asm__("__wrap__ck_assert_failed") __attribute__((format(printf, 4, 5)));
void test_mark_point(const char *file, int line) __asm__("__wrap__mark_point");

void test_abort(const char *file, int line, const char *expression, const char *format, ...) {
  char message[4096] = "";
  va_list arguments;
  va_start(arguments, format);
  if (format) vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fflush(stdout);
  fprintf(stderr, "%s:%d: %s failed on rank %d: %s\n", file, line, tcase_name() ? tcase_name() : "the harness", rank,
          format ? message : expression);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  abort();
}

/* Check writes every assertion that holds to a file, which is slow in loops. */
void test_mark_point(const char *file, int line) {
  (void)file;
  (void)line;
}

void test_check_status(const char *file, int line, const char *call, weft_status status, weft_status expected,
                       const char *words) {
  const char *message = status == WEFT_OK ? "" : weft_error_message();
  if (status != expected)
    test_abort(file, line, call, "%s gave status %d, not %d: %s", call, status, expected, message);
  if (!strstr(message, words)) test_abort(file, line, call, "%s said \"%s\", without \"%s\"", call, message, words);
}

void test_skip(const char *reason) {
  if (rank == 0) printf("skipped %s: %s\n", tcase_name(), reason);
  check_leave(__FILE__, __LINE__, "skipped", NULL);
}

weft_context *test_context(void) { return context; }

void test_without_context(void) { wants_context = false; }

static const char *path_under(const char *variable, const char *fallback, const char *name) {
  const char *folder = getenv(variable);
  if (!folder) folder = fallback;
  const size_t size = strlen(folder) + strlen(name) + 2;
  char *path = weft_pool_allocate(&paths, size, 1);
  ck_assert_ptr_nonnull(path);
  snprintf(path, size, "%s/%s", folder, name);
  return path;
}

const char *test_source(const char *name) { return path_under("WEFT_SOURCE", ".", name); }

const char *test_scratch(const char *name) { return path_under("WEFT_SCRATCH", ".", name); }

const char *test_reference(const char *name) {
  const char *path = path_under("WEFT_SHARED", test_source("../shared"), name);
  if (access(path, R_OK) != 0) test_skip("no reference data");
  return path;
}

/* False if the run is meant for a GPU and there is none. */
static bool start_context(void) {
  const char *device = getenv("WEFT_DEVICE");
  const bool on_gpu = device && strcmp(device, "cuda") == 0;
  if (!wants_context && !on_gpu) return true;
  const weft_status status = weft_init(MPI_COMM_WORLD, NULL, &context);
  if (on_gpu && status == WEFT_ERROR_UNSUPPORTED) return false;
  TEST_OK(status);
  if (!wants_context) {
    TEST_OK(weft_finalize(context));
    context = NULL;
  }
  return true;
}

static void run_suite(SRunner *runner) {
  srunner_set_fork_status(runner, CK_NOFORK);
  srunner_run_all(runner, CK_SILENT);
  TEST_OK(weft_finalize(context));
  const int skipped = srunner_ntests_failed(runner);
  if (rank == 0) printf("tally %d %d\n", srunner_ntests_run(runner) - skipped, skipped);
}

/* Open MPI keeps memory from its start and its end. Telling that by whole stacks would double the tests' time. */
#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__)
static void watch_leaks(bool on) { on ? __lsan_enable() : __lsan_disable(); }

/* Its plug-ins stay loaded, or what they hold would seem lost. */
__attribute__((visibility("default"))) int dlclose(void *library) {
  (void)library;
  return 0;
}
#else
static void watch_leaks(bool on) { (void)on; }
#endif

int main(int argc, char **argv) {
  int provided = 0;
  watch_leaks(false);
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  watch_leaks(true);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  SRunner *runner = srunner_create(test_suite());
  const bool runs = start_context();
  if (runs) run_suite(runner);
  if (!runs && rank == 0) printf("skipped: %s\ntally 0 1\n", weft_error_message());
  srunner_free(runner);
  weft_pool_free(&paths);
  watch_leaks(false);
  MPI_Finalize();
  watch_leaks(true);
  return EXIT_SUCCESS;
}
