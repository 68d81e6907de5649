/* libFuzzer's entry points, for the reader that WEFT_READER names. build-aux/fuzz builds and runs them. */
#include "tests/io/readers.h"

#include <sanitizer/lsan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const file_reader *reader;
static weft_context *context;

/* HDF5 loses the header of an object that it finds damaged. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
  return "leak:libhdf5";
} // NOLINT(bugprone-reserved-identifier)

static void stop_unless(weft_status status) {
  if (status == WEFT_OK) return;
  fprintf(stderr, "%s\n", weft_error_message());
  abort();
}

static weft_status start(const char *name, const char *source_tree) {
  WEFT_CHECK(name && source_tree, WEFT_ERROR_ARGUMENT, "WEFT_READER and WEFT_SOURCE must be set");
  for (int i = 0; i < reader_count; i++)
    if (strcmp(readers[i].name, name) == 0) reader = &readers[i];
  WEFT_CHECK(reader, WEFT_ERROR_ARGUMENT, "there is no reader '%s'", name);
  if (reader->needs_context) {
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    WEFT_TRY(weft_init(MPI_COMM_WORLD, &(weft_options){.device = WEFT_DEVICE_CPU, .threads = 1}, &context));
  }
  WEFT_TRY(readers_prepare(context, source_tree));
  for (const char *const *sample = reader->samples; *sample; sample++) {
    char target[64], link[64];
    snprintf(target, sizeof target, "../%s", *sample);
    snprintf(link, sizeof link, "corpus/%s", *sample);
    remove(link);
    WEFT_CHECK(symlink(target, link) == 0, WEFT_ERROR_OUTPUT, "cannot make %s: %m", link);
  }
  return WEFT_OK;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) { // NOLINT(readability-non-const-parameter)
  (void)argc, (void)argv;
  __lsan_disable(); /* MPI loses some of what it starts with */
  stop_unless(start(getenv("WEFT_READER"), getenv("WEFT_SOURCE")));
  __lsan_enable();
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  stop_unless(reader_try(reader, context, bytes, size, &(bool){false}));
  return 0;
}
