/* The message that goes with a status. */
#include "lib/runtime/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[WEFT_MESSAGE_SIZE];

const char *weft_error_message(void) { return message; }

void weft_error_set(const char *format, ...) {
  char text[WEFT_MESSAGE_SIZE] = ""; /* an argument may point into `message` */
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  memcpy(message, text, sizeof text);
}
