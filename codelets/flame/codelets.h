/* The codelets of a flame's time step, and the arrays that they work on. doc/flame.md gives the equations. */
#ifndef WEFT_FLAME_CODELETS_H
#define WEFT_FLAME_CODELETS_H

#include "codelets/form/codelets.h"

enum { WEFT_FLAME_LEAST_DEGREE = 2, WEFT_FLAME_MOST_DEGREE = 6 };

/* A wide array has a row for each node: these columns, one for each species, and zeros up to a multiple of 8. */
enum { WEFT_ENERGY, WEFT_THERMAL, WEFT_POTENTIAL, WEFT_SPECIES, WEFT_ROW_MULTIPLE = 8 };

/* What a node is on its mesh. Those before WEFT_SITE_STIFFNESS are sums over its cells, and the others maxima. */
enum {
  WEFT_SITE_VOLUME,      /* the integral of its basis function */
  WEFT_SITE_CELLS,       /* that gather it */
  WEFT_SITE_INFLOW,      /* m^3/s */
  WEFT_SITE_HEATING,     /* W */
  WEFT_SITE_STIFFNESS,   /* 1/m^2: bounds the eigenvalues of the Laplacian in its cells */
  WEFT_SITE_BOUNDARY,    /* the number of its inflow among the case's boundaries */
  WEFT_SITE_TEMPERATURE, /* that a boundary holds it at, or 0 */
  WEFT_SITE_OUTFLOW,     /* 1 or 0 */
  WEFT_SITE_COUNT
};

/* The gas as a whole in the middle of a step. */
enum {
  WEFT_BULK_TEMPERATURE,
  WEFT_BULK_DENSITY, /* of the equation of state */
  WEFT_BULK_MOLAR_MASS,
  WEFT_BULK_CAPACITY,
  WEFT_BULK_CONDUCTIVITY,
  WEFT_BULK_SLOWEST, /* diffusivity */
  WEFT_BULK_FASTEST,
  WEFT_BULK_FLOW, /* m^3/s: what the node makes and takes in; once the potential is known, what it lets out */
  WEFT_BULK_COUNT
};

/* In 1/s: the spectral radius of transport; the inverse of the longest step at which advection is stable; and the heat
 * release over rho cp T. Then T, and the heat release over what conduction could carry off at the finest scale. */
enum {
  WEFT_GAUGE_RADIUS,
  WEFT_GAUGE_ADVECTION,
  WEFT_GAUGE_REACTION,
  WEFT_GAUGE_TEMPERATURE,
  WEFT_GAUGE_DAMKOHLER,
  WEFT_GAUGE_COUNT
};

/* What changes between replays. */
enum { WEFT_NUMBER_STEP, WEFT_NUMBER_LAST_STEP, WEFT_NUMBER_INFLOW_FACTOR, WEFT_NUMBER_COUNT };

/* Each wide array is given with its columns: energy, thermal, potential; species. */
typedef enum {
  WEFT_FLAME_STATE,    /* rho h, T, the potential in the middle of the last step; rho Y_k */
  WEFT_FLAME_TREND,    /* over the last step, the rates of: the expansion, T, the potential; Y_k */
  WEFT_FLAME_REACTION, /* means over the last step: heat release, expansion, 0; production in kg/(m^3 s) */
  WEFT_KEPT_COUNT,     /* only those above last from one step to the next */

  WEFT_FLAME_X = WEFT_KEPT_COUNT, /* what cells gather. For transport: h, ln W, the potential; Y_k */
  WEFT_FLAME_Y,                   /* what cells give each node */
  WEFT_FLAME_NEXT,                /* in the stages a change of the state, and then the next state */
  WEFT_FLAME_SPARE,               /* another stage's change, and then the step's errors */
  WEFT_FLAME_SLOPE,               /* the stages' K, and then the next reaction */
  WEFT_FLAME_ENTHALPIES,          /* -1, 0, 0; h_k */
  WEFT_FLAME_GAINS,               /* from boundaries and heat sources during the step: J, 0, 0; kg */
  WEFT_WIDE_COUNT,

  WEFT_FLAME_FROZEN = WEFT_WIDE_COUNT, /* two wide rows: the factors of grad X in the mass flux, and in the heat flux */
  WEFT_FLAME_GAS,                      /* the reactor's: h, Y_k */
  WEFT_FLAME_FORCING,                  /* likewise */
  WEFT_FLAME_SITES,
  WEFT_FLAME_BULK,
  WEFT_FLAME_GAUGES,
  WEFT_FLAME_POTENTIAL, /* from here on, one column */
  WEFT_FLAME_LOAD,      /* of the potential's equation; then the Laplacian times the potential; the reactor's times */
  WEFT_FLAME_ADVECTED,  /* the expansion that advection alone would cause */
  WEFT_FLAME_TEMPERATURE,
  WEFT_VECTOR_COUNT,

  WEFT_FLAME_TABLES = WEFT_VECTOR_COUNT, /* see weft_flame_tables */
  WEFT_FLAME_SCRATCH,                    /* two numbers a species for each of WEFT_FLAME_TEAM lanes or threads */
  WEFT_FLAME_NUMBERS,
  WEFT_FLAME_TOTALS, /* a wide row: what the limiter is to keep */
  WEFT_FLAME_FOUND,  /* another: sensible energy, mass, 0; the positive part of each species */
  WEFT_ARRAY_COUNT
} weft_flame_array;

/* A step's errors are: of the coupling in T, of the extrapolation, and the change itself; of each Y_k. */
enum { WEFT_MISS_COUPLING = WEFT_ENERGY, WEFT_MISS_TREND = WEFT_THERMAL, WEFT_MISS_CHANGE = WEFT_POTENTIAL };

enum { WEFT_FLAME_CPU_TEAM = 8, WEFT_FLAME_GPU_TEAM = 1 << 16 };

/* The gas. Its tables begin with that of codelets/transport; the others are at these offsets, in doubles. */
typedef struct {
  int species, block, range_count;
  bool unity_lewis;
  double pressure;
  size_t ranges;         /* weft_thermo_range [species][range] */
  size_t inverse_masses; /* a wide row */
  size_t formation;      /* a wide row: each h_k at the fresh gas's temperature */
  size_t progress;       /* a wide row: times the mass fractions, the progress variable */
  size_t inflows;        /* a wide row for each boundary: the state that enters */
} weft_flame_tables;

WEFT_ANYWHERE int weft_flame_block(const weft_flame_tables *gas, int array) {
  if (array <= WEFT_FLAME_FROZEN) return array == WEFT_FLAME_FROZEN ? 2 * gas->block : gas->block;
  if (array <= WEFT_FLAME_FORCING) return 1 + gas->species;
  if (array == WEFT_FLAME_SITES) return WEFT_SITE_COUNT;
  if (array == WEFT_FLAME_BULK) return WEFT_BULK_COUNT;
  return array == WEFT_FLAME_GAUGES ? WEFT_GAUGE_COUNT : 1;
}

/* Stage j changes the state by d_j = last d_(j-1) + earlier d_(j-2) + slope dt F(d_(j-1)) + kept K. */
typedef struct {
  int number;      /* from 1 */
  bool keeps_last; /* K is dt F(0), and from this stage on d_(j-1) */
  double last, earlier, slope, kept;
  double weight; /* of its F in the whole step */
} weft_flame_stage;

typedef struct {
  weft_flame_tables gas;
  int count; /* of nodes */
  int degree;
  weft_flame_stage stage;
  int places[WEFT_ARRAY_COUNT]; /* among the task's buffers, or -1 */
} weft_flame_arguments;

/* Codelets on a part's own nodes, in the order of a step. The headers named have their bodies. */
WEFT_DECLARE_CODELET(flame_predict); /* predict.h, properties.h */
WEFT_DECLARE_CODELET(flame_flow);
WEFT_DECLARE_CODELET(flame_gauge); /* stages.h */
WEFT_DECLARE_CODELET(flame_stage);
WEFT_DECLARE_CODELET(flame_couple); /* coupling.h */
WEFT_DECLARE_CODELET(flame_absorb);
WEFT_DECLARE_CODELET(flame_offer); /* limiter.h */
WEFT_DECLARE_CODELET(flame_weigh);
WEFT_DECLARE_CODELET(flame_rescale);
WEFT_DECLARE_CODELET(flame_assess); /* coupling.h */
WEFT_DECLARE_CODELET(flame_commit);
WEFT_DECLARE_CODELET(flame_expose);

typedef enum {
  WEFT_SWEEP_TRANSPORT, /* Y is the integral of the flux times the gradient of each basis function */
  WEFT_SWEEP_ADVECTION, /* that of advection alone; the thermal column has rho^2 u^2, and the potential's rho |u.grad
                           xi| */
  WEFT_SWEEP_LIMITER    /* X has a cell's share of the node's volume, 0, 0; rho Y_k. Y is the mass that moves to it */
} weft_flame_sweep;

typedef struct {
  weft_flame_sweep sweep;
  int columns;                     /* that are in use */
  double top_mode[WEFT_MAX_NODES]; /* times a line's values: the factor of the highest Legendre polynomial */
} weft_flame_cell_settings;

typedef struct {
  weft_form_arguments form;
  weft_flame_cell_settings settings;
  int frozen, frozen_ghosts; /* among the task's buffers, or -1 */
} weft_flame_cell_arguments;

/* From X to Y, in the phases of form_cells. */
WEFT_DECLARE_CODELET(flame_cells);

#endif
