/* Includes the arithmetic, and the loops that SPARSE_LOOPS names, for each pair of types. */
#include "codelets/sparse/body.h"

#define VALUE double
#define REAL double
#define SPARSE(name) sparse_##name##_double
#include "codelets/sparse/body_template.h"
#include SPARSE_LOOPS
#undef VALUE
#undef SPARSE

#define VALUE float
#define SPARSE(name) sparse_##name##_widened
#include "codelets/sparse/body_template.h"
#include SPARSE_LOOPS
#undef REAL
#undef SPARSE

#define REAL float
#define SPARSE(name) sparse_##name##_float
#include "codelets/sparse/body_template.h"
#include SPARSE_LOOPS
