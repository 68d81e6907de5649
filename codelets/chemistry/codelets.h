/* The codelets of gas chemistry. Their arguments and buffers are those of a job, whose tables are a weft_plan. */
#ifndef WEFT_CHEMISTRY_CODELETS_H
#define WEFT_CHEMISTRY_CODELETS_H

#include "codelets/batch/arguments.h"

WEFT_DECLARE_CODELET(chemistry_advance);

/* Writes what the job's variant names to the rows of its outcomes. */
WEFT_DECLARE_CODELET(chemistry_observe);

enum { WEFT_OBSERVE_TEMPERATURE, WEFT_OBSERVE_HEAT_RELEASE, WEFT_OBSERVE_RATES };
enum { WEFT_FIRST_RATE = 3 }; /* after the density, cp and enthalpy */

#endif
