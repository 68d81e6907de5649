/* Options from the caller and from the environment. */
#ifndef WEFT_RUNTIME_OPTIONS_H
#define WEFT_RUNTIME_OPTIONS_H

#include "codelets/common/codelet.h"

#include <weft/context.h>

/* Checks `options` and fills those left at zero from the environment. */
weft_status weft_options_complete(weft_options *options);

/* The widest instruction set that this CPU has, or the one that WEFT_ISA names. */
weft_status weft_options_isa(weft_isa *isa);

const char *weft_isa_name(weft_isa isa);

#endif
