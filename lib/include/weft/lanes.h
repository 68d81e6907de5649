/* Lanes: what an application's cell problem is written with, once for CPUs and GPUs, in the C that both a C11 compiler
 * and nvcc take. A value is a weft_simd, which holds one number for each of the cells that are solved together.
 *
 * The results have the same bits everywhere if contraction is off (-ffp-contract=off, or nvcc's -fmad=false), and if
 * the problem uses no arithmetic but + - * / and the functions here. <weft.h> leaves this header out. */
#ifndef WEFT_LANES_H
#define WEFT_LANES_H

#include <weft/base.h>

#include "codelets/lanes/lu.h"    /* dense LU factors with partial pivoting */
#include "codelets/lanes/math.h"  /* weft_simd, masks, exp, log and pow */
#include "codelets/lanes/point.h" /* a right-hand side's unknowns and results */
#include "codelets/lanes/team.h"  /* for-each, sync, single, sum and arg-max */

#endif
