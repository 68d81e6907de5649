/* Numbers as text, with a decimal point in any locale. */
#ifndef WEFT_NUMBER_H
#define WEFT_NUMBER_H

#include <weft/base.h>

WEFT_BEGIN_API

/** Reads a finite decimal number from the start of `text`, rounded as by strtod. Returns what follows it, or NULL. */
const char *weft_number_read(const char *text, double *value);

enum { WEFT_NUMBER_SIZE = 32 };

/** Writes what printf's "%.17g" does, which reads back to the same bits, and a zero. Returns the place of the zero. */
char *weft_number_write(double value, char text[WEFT_NUMBER_SIZE]);

WEFT_END_API
#endif
