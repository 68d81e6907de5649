/* Writers of the viewers' files. They print whole numbers only, so the locale does not matter. */
#ifndef WEFT_RUNTIME_TRACE_EXPORT_H
#define WEFT_RUNTIME_TRACE_EXPORT_H

#include "lib/runtime/trace/excerpt.h"

#include <stdio.h>

/* These two are several times faster than fprintf, which would be most of the cost of a trace. */
static inline void weft_put(FILE *out, const char *text) { (void)fputs_unlocked(text, out); }

/* `before`, and then `value` / 10^decimals. Negative values count as 0. */
void weft_put_number(FILE *out, const char *before, int64_t value, int decimals);

/* Has `write` fill a new file, which then takes the place of folder/name. */
weft_status weft_replace_file(const char *folder, const char *name, void (*write)(FILE *, const void *),
                              const void *what);

/* These take a weft_excerpt. */
void weft_write_perfetto(FILE *out, const void *excerpt);
void weft_write_paje(FILE *out, const void *excerpt);

#endif
