/* The C locale, for files whose numbers have a decimal point whatever the application's locale.
 * StarPU's performance models are among them: it reads and writes them as it starts, takes a task and stops, in the
 * calling thread's locale, and aborts on a file from another. */
#ifndef WEFT_RUNTIME_PLAIN_H
#define WEFT_RUNTIME_PLAIN_H

#include <locale.h>

/* For the calling thread. Returns its locale so far, which uselocale() brings back. */
locale_t weft_use_plain_locale(void);

#endif
