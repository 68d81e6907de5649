/* A plan: a mechanism compiled into tables for the kernels. One block of memory, which starts with weft_plan.
 *
 * The unknowns are each species' moles in a kilogram, n_k, then their sum N, then T. With N among them, the density,
 * the pressure and the default third body depend on no single n_k, so the Jacobian is sparse but for two rows and
 * columns. Logarithms are to base 2. */
#ifndef WEFT_CHEMISTRY_PLAN_H
#define WEFT_CHEMISTRY_PLAN_H

#include "codelets/lanes/job.h"

#define WEFT_GAS_CONSTANT 8314.46261815324 /* J/(kmol K) */
#define WEFT_ATMOSPHERE 101325.0           /* Pa: the standard state */

/* Tables are read in loads of 16 bytes. */
#define WEFT_TABLE_ENTRY __attribute__((aligned(16)))

/* All linear algebra is programs of one operation on slots:
 *   target = (target + a0 b0 + a1 b1 + a2 b2) scale.
 * The operations of one round are independent, and a program lists them round by round. How they are spread over rounds
 * changes no bit, so each kind of device has its own schedule. */
typedef struct WEFT_TABLE_ENTRY {
  uint32_t target; /* like the others, 8 times a slot, which an address then takes as it is */
  uint32_t scale;  /* with flags below it, and the lowest bits of the round above it */
  uint32_t a[3], b[3];
} weft_operation;

enum {
  WEFT_FRESH = 1,   /* the target's old value is left out */
  WEFT_DIVIDES = 2, /* the sum is replaced by its reciprocal */
  WEFT_SLOT_SHIFT = 3,
  WEFT_ROUND_SHIFT = 22,
  WEFT_SLOT_MASK = (1 << WEFT_ROUND_SHIFT) - (1 << WEFT_SLOT_SHIFT),
  WEFT_MAX_SLOTS = 1 << (WEFT_ROUND_SHIFT - WEFT_SLOT_SHIFT)
};

/* The first slots hold constants. An operation with fewer products is padded with ZERO times ZERO. */
enum { WEFT_SLOT_ZERO, WEFT_SLOT_ONE, WEFT_SLOT_MINUS_ONE, WEFT_SLOT_UNUSED, WEFT_FIXED_SLOTS };

/* In a GPU's group of this many cells, a thread runs an operation for two of them, which share its fetching and
 * decoding. A team then has twice the lanes. In smaller groups that would leave most of a round empty. */
enum { WEFT_PAIRED_FROM = 4 };

typedef struct {
  int32_t first, count, rounds;
} weft_program;

/* Reactions give their derivatives a chunk at a time, which bounds the scratch. A schedule lists these programs and
 * then one for each chunk, which adds its derivatives to the matrix. */
enum { WEFT_PROGRAM_SLOPE, WEFT_PROGRAM_FACTOR, WEFT_PROGRAM_SOLVE, WEFT_PROGRAM_CHUNKS };
enum { WEFT_SCHEDULE_SERIAL, WEFT_SCHEDULE_TEAM, WEFT_SCHEDULES };

/* NASA's nine coefficients, for temperatures above `above`:
 * cp/R = a0 T^-2 + a1 T^-1 + a2 + ... + a6 T^4, with a7 and a8 the constants of h/R and s/R. */
typedef struct WEFT_TABLE_ENTRY {
  double above;
  double a[9];
} weft_thermo_range;

/* log k = log_a + b log T + e / T. */
typedef struct {
  double log_a, b, e;
} weft_arrhenius;

/* A reaction's derivatives go to slots from its `output` on: by T, by N, and then one for each of its factors and
 * colliders, in order. The species after the last one pads lists: its concentration is 1 and its potential 0. */
enum { WEFT_BY_TEMPERATURE, WEFT_BY_MOLES, WEFT_BY_SPECIES };

/* Mass action with an Arrhenius rate and at most two factors each way: most reactions. */
typedef struct WEFT_TABLE_ENTRY {
  weft_arrhenius rate;
  int32_t output;
  int16_t forward_order, reverse_order; /* the latter is 0 if it is irreversible */
  int32_t forward[2], reverse[2];
} weft_simple_reaction;

typedef enum {
  WEFT_LAW_ARRHENIUS,
  WEFT_LAW_THREE_BODY,
  WEFT_LAW_FALLOFF,
  WEFT_LAW_ACTIVATED,
  WEFT_LAW_PLOG,
  WEFT_LAW_CHEBYSHEV
} weft_law;

typedef enum { WEFT_BLEND_LINDEMANN, WEFT_BLEND_TROE, WEFT_BLEND_SRI } weft_blend;

typedef struct WEFT_TABLE_ENTRY {
  double value;
  int32_t species;
} weft_term;

/* One expression of a PLOG rate. Those at one pressure follow each other, and pressures rise. */
typedef struct {
  double log_pressure, sign;
  weft_arrhenius rate;
} weft_plog_term;

/* Any other reaction. Its terms are the colliders (efficiency less the default) and, if it has `powers`, the forward
 * and reverse factors (order) and the species that it changes (coefficient). */
typedef struct WEFT_TABLE_ENTRY {
  int32_t law, blend, reversible, powers;
  int32_t forward[3], output;
  int32_t reverse[3], first_term;
  int32_t collider_count, forward_count, reverse_count, change_count;
  int32_t first_number; /* of PLOG's terms or Chebyshev's coefficients, among the plan's numbers */
  int32_t rows, columns;
  weft_arrhenius rate; /* the limit at low pressure, if there are two */
  weft_arrhenius high;
  double sign, default_efficiency;
  double forward_order, reverse_order;
  /* Troe: F_cent = s0 2^(s1 T) + s2 2^(s3 T) + s4 2^(s5 / T).
   * SRI: F = (s0 2^(s1 / T) + s2 2^(s3 T))^X 2^s4 T^s5.
   * Chebyshev: the reduced temperature is s0 / T + s1, and the reduced pressure s2 log P + s3. */
  double shape[6];
} weft_general_reaction;

/* The values of the public weft_state_form. */
enum { WEFT_FORM_ENTHALPY, WEFT_FORM_TEMPERATURE_PRESSURE, WEFT_FORM_DENSITY_ENERGY };

/* The first slot of each array in a cell's scratch. */
typedef struct {
  int32_t forcing;       /* of each unknown, if the plan is forced; for T, of the energy over R */
  int32_t concentration; /* kmol/m^3 */
  int32_t potential;     /* g/RT + ln(RT/P0), over ln 2: its change in a reaction is -log Kc */
  int32_t heat;          /* -h/R, or -u/R at constant volume */
  int32_t capacity;      /* cp/R, or cv/R */
  int32_t progress;      /* of each reaction, in kmol/(kg s): first the general ones, then the simple ones */
  int32_t shift;
  int32_t pivots;          /* the matrix's diagonal, and then its pivots' reciprocals */
  int32_t vectors;         /* the integrator's */
  int32_t potential_slope; /* by ln T, times ln 2; like the next and the derivatives, it lies over the integrator's
                              stages */
  int32_t capacity_slope;
  int32_t count;
} weft_plan_slots;

typedef struct WEFT_TABLE_ENTRY {
  double pressure; /* of WEFT_FORM_ENTHALPY */
  int32_t form, constant_volume, forced;
  int32_t species_count, range_count, inverse_powers; /* whether any range has an a0 or a1 */
  int32_t pressure_laws;                              /* whether any reaction has a PLOG or Chebyshev rate */
  int32_t general_count, reaction_count, chunk_count, constant_count;
  weft_plan_slots slots;
  /* Where the tables start, in bytes from the plan. */
  uint32_t constants;      /* double */
  uint32_t molar_masses;   /* double */
  uint32_t inverse_masses; /* double */
  uint32_t ranges;         /* weft_thermo_range [species][range] */
  uint32_t general, simple, terms, numbers;
  uint32_t chunk_starts; /* int32_t [chunk_count + 1], in reactions */
  uint32_t programs[WEFT_SCHEDULES], operations[WEFT_SCHEDULES];
  int32_t program_lanes;                           /* that the team's schedule is made for */
  weft_program team_programs[WEFT_PROGRAM_CHUNKS]; /* copies of its first programs */
} weft_plan;

#ifdef __CUDACC__
static_assert(sizeof(weft_plan) <= sizeof(weft_table_head), "a GPU reads the plan's head in its job");
#define WEFT_JOB_PLAN(job) ((const weft_plan *)&(job)->head)
#define WEFT_PLAN_START(plan) ((const weft_job *)((const char *)(plan)-offsetof(weft_job, head)))->tables
#else
#define WEFT_JOB_PLAN(job) ((const weft_plan *)(job)->tables)
#define WEFT_PLAN_START(plan) (plan)
#endif

#define WEFT_PLAN_TABLE(type, plan, name) ((const type *)((const char *)WEFT_PLAN_START(plan) + (plan)->name))

#endif
