/* The steps of the Krylov solvers, on all columns at once.
 *
 * A solve is a series of cycles. Each starts from the true residual r = scale (b - A e), iterates on it, and adds its
 * correction to the solution e. The scale brings each column near 1, so that no square overflows or vanishes. A column
 * that has stopped gets zero coefficients and rests, so an iteration too many changes nothing.
 *
 * Vector steps take weft_pointwise_arguments, and krylov_decide turns their sums into the state's coefficients. */
#ifndef WEFT_CODELETS_KRYLOV_H
#define WEFT_CODELETS_KRYLOV_H

#include "codelets/common/codelet.h"
#include "codelets/common/pointwise.h"

/* Bits of `variant`. Above them is the length of a GMRES cycle. */
enum {
  WEFT_KRYLOV_JACOBI = 1,  /* the preconditioner multiplies by d */
  WEFT_KRYLOV_GIVEN = 2,   /* it is an operator */
  WEFT_KRYLOV_MASKED = 4,  /* `free` is 0 in the operator's fixed rows, and else 1 */
  WEFT_KRYLOV_APPLIED = 8, /* q holds A e; else e is zero */
  WEFT_KRYLOV_RESTART_SHIFT = 4
};

/* The state is the counters, then these rows, each a wrapped array of columns, and then what gmres.h keeps. */
enum {
  WEFT_KRYLOV_ITERATIONS,
  WEFT_KRYLOV_STEP /* iterations of this cycle */,
  WEFT_KRYLOV_ITERATING,
  WEFT_KRYLOV_COUNTERS
};
enum {
  WEFT_KRYLOV_SCALE,
  WEFT_KRYLOV_UNSCALE,
  WEFT_KRYLOV_ALPHA,
  WEFT_KRYLOV_BETA,
  WEFT_KRYLOV_OMEGA,
  WEFT_KRYLOV_RHO,
  WEFT_KRYLOV_CURVATURE,
  WEFT_KRYLOV_BB,     /* |b|^2 */
  WEFT_KRYLOV_RR,     /* |r|^2 at the start of the cycle */
  WEFT_KRYLOV_TARGET, /* the |r|^2 that ends the cycle */
  WEFT_KRYLOV_END,    /* a weft_krylov_end */
  WEFT_KRYLOV_ROWS
};

static inline size_t weft_krylov_state_size(size_t block, size_t restart) {
  return WEFT_KRYLOV_COUNTERS + (WEFT_KRYLOV_ROWS + 4 * restart) * (block + WEFT_COLUMN_WRAP) +
         restart * restart * block;
}

/* From one basis vector of `size` doubles to the next: an odd number of 128-byte lines, to spread them over a cache. */
#define WEFT_GMRES_PITCH(size) (((size) / 32 + 1) * 32 + 16)

/* From better to worse. */
typedef enum {
  WEFT_KRYLOV_GOING,
  WEFT_KRYLOV_CONVERGED,
  WEFT_KRYLOV_ACCEPTED,
  WEFT_KRYLOV_TOO_LONG,
  WEFT_KRYLOV_STALLED,
  WEFT_KRYLOV_BREAKDOWN,
  WEFT_KRYLOV_NOT_FINITE
} weft_krylov_end;

typedef struct {
  weft_krylov_end end;
  int iterations;
  int column;      /* the one to blame, or else the one with the largest residual */
  double residual; /* its |b - A x| / |b| */
} weft_krylov_outcome;

/* In pinned host memory, outside StarPU. The state's handle orders the tasks that write it. */
typedef struct {
  volatile int iterating, cycling;
  weft_krylov_outcome last;
  weft_krylov_outcome first_failure; /* since the host last zeroed it */
} weft_krylov_progress;

typedef enum { WEFT_KRYLOV_CG, WEFT_KRYLOV_GMRES, WEFT_KRYLOV_BICGSTAB } weft_krylov_method;

/* Each is named for the step whose sums it reads. */
typedef enum {
  WEFT_AFTER_LOAD,
  WEFT_AFTER_FIRST_RESIDUAL,
  WEFT_AFTER_RESIDUAL,
  WEFT_AFTER_CG_INVERSE,
  WEFT_AFTER_CG_PRODUCT,
  WEFT_AFTER_BICGSTAB_FIRST_PRODUCT,
  WEFT_AFTER_BICGSTAB_SECOND_PRODUCT,
  WEFT_AFTER_GMRES_PROJECT,
  WEFT_AFTER_GMRES_CYCLE, /* which has none */
  WEFT_AFTER_UPDATE       /* the end of any method's iteration */
} weft_krylov_stage;

typedef struct {
  weft_krylov_stage stage;
  weft_krylov_method method;
  int block; /* real numbers in an entry */
  int restart, max_iterations;
  double relative_tolerance, absolute_tolerance, acceptable_tolerance;
  weft_krylov_progress *progress;
  volatile int *alarm;
  bool is_complex;
  bool coupled;    /* the columns are one system, so each goes by the sums over all */
  bool has_ticket; /* a third buffer, which gets `iterating` */
} weft_krylov_arguments;

WEFT_DECLARE_CODELET(krylov_decide); /* sums, state, with weft_krylov_arguments */

/* The state follows the vectors, where a step reads it. Then come GMRES's basis, and the sums. */

WEFT_DECLARE_CODELET(krylov_invert);   /* q, d: d = 1 / q, or 1 where q is 0 */
WEFT_DECLARE_CODELET(krylov_mask);     /* free, x, e: e = x in the free rows, and else 0 */
WEFT_DECLARE_CODELET(krylov_load);     /* free, b, q, own b, e: masks b, and zeroes e without a guess; sum |b| + |q| */
WEFT_DECLARE_CODELET(krylov_residual); /* d, r, own b, q, state: r = scale (b - q); r.r, r.(d r), b.b */
WEFT_DECLARE_CODELET(krylov_dots);     /* a, b, c: a.b, a.c */
WEFT_DECLARE_CODELET(krylov_unload);   /* free, b, e, x: x = e in the free rows, and else b */

WEFT_DECLARE_CODELET(cg_direction); /* d or M r, r, p, e, state: e += alpha p; p = M r + beta p */
WEFT_DECLARE_CODELET(cg_residual);  /* d, r, q, state: r -= alpha q; r.r, r.(d r) */
WEFT_DECLARE_CODELET(cg_close);     /* p, e, state: e += alpha p */

WEFT_DECLARE_CODELET(bicgstab_direction); /* d, r, p, v, y, shadow, state: p = r + beta (p - omega v); y = d p */
WEFT_DECLARE_CODELET(bicgstab_half);      /* d, r, v, z, state: r -= alpha v; z = d r */
WEFT_DECLARE_CODELET(
    bicgstab_update); /* y, z, t, r, e, shadow, state: e += alpha y + omega z; r -= omega t; r.r, shadow.r */

WEFT_DECLARE_CODELET(gmres_extend);  /* d, r, z, state, basis: appends v = r / |r|; z = d v */
WEFT_DECLARE_CODELET(gmres_project); /* r, state, basis: v.r and v.(the last v), for each v */
WEFT_DECLARE_CODELET(gmres_update);  /* r, z, state, basis: r -= V h; keeps z if M is given; r.r */
WEFT_DECLARE_CODELET(gmres_close);   /* d, e, state, basis: e += M V y */

#endif
