/* Every reader of files behind one interface, for the test of damaged files and for the fuzzer. */
#ifndef WEFT_TESTS_IO_READERS_H
#define WEFT_TESTS_IO_READERS_H

#include <weft/context.h>

typedef struct {
  const char *name;
  const char *samples[3]; /* sound files, in the folder that readers_prepare() fills; NULL ends them */
  /* Reads `reader_input`, and uses what it holds as a program would. */
  weft_status (*read)(weft_context *context);
  bool needs_context;
} file_reader;

extern const file_reader readers[];
extern const int reader_count;
extern const char reader_input[];

/* Puts the samples, and the files that they name, in the current folder. Without a context, there is no checkpoint.
 * For one rank. */
weft_status readers_prepare(weft_context *context, const char *source_tree);
void readers_release(void);

/* Writes the bytes to `reader_input` and reads that. Fails unless the reader took them, or refused them with a message.
 * `*taken` says which. */
weft_status reader_try(const file_reader *reader, weft_context *context, const void *bytes, size_t size, bool *taken);

#endif
