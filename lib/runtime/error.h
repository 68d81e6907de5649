/* Helpers for wording errors. */
#ifndef WEFT_RUNTIME_ERROR_H
#define WEFT_RUNTIME_ERROR_H

#include <weft/base.h>

enum { WEFT_MESSAGE_SIZE = 2048 };

/* Refuses a NULL argument of a public call by name. */
#define WEFT_REQUIRE(pointer) WEFT_CHECK(pointer, WEFT_ERROR_ARGUMENT, "%s: `%s` is NULL", __func__, #pointer)

#endif
