/* A mechanism as the library sees it. */
#ifndef WEFT_CELL_MECHANISM_H
#define WEFT_CELL_MECHANISM_H

#include "codelets/chemistry/plan.h"
#include "lib/runtime/pool.h"

#include <weft/mechanism.h>

enum {
  WEFT_MAX_SPECIES = 4000,
  WEFT_MAX_NAME = 255, /* bytes, of a species */
  WEFT_MAX_ELEMENTS = 128,
  WEFT_MAX_REACTIONS = 100000,
  WEFT_MAX_RANGES = 16,       /* of a species' temperatures */
  WEFT_MAX_PARTICIPANTS = 64, /* on one side of a reaction */
  WEFT_MAX_RATE_TERMS = 1024  /* of a PLOG or Chebyshev rate */
};

#define WEFT_BOLTZMANN 1.380649e-23 /* J/K */

/* What the kinetic theory needs to know of a species. */
typedef struct {
  double diameter, well_depth;  /* sigma in m, and epsilon / k in K */
  double polarity;              /* mu^2 / (8 pi eps0 epsilon sigma^3), for the dipole moment mu */
  double polarizability;        /* over sigma^3 */
  double rotational_relaxation; /* in collisions, at 298 K */
  int rotations;                /* degrees of freedom */
} weft_molecule;

typedef struct {
  const char *name;
  double molar_mass;
  weft_molecule molecule;
  double *atoms; /* of each element */
  weft_thermo_range *ranges;
  int range_count;
} weft_species;

typedef struct {
  weft_term *items;
  int count;
} weft_term_list;

typedef struct {
  weft_general_reaction kernel; /* its rate law; a plan adds the species and the offsets */
  weft_term_list reactants, products;
  weft_term_list orders;    /* of the forward direction */
  weft_term_list colliders; /* each with its efficiency less the default */
  double *numbers;          /* PLOG's terms or Chebyshev's coefficients */
  int number_count;
} weft_reaction;

struct weft_mechanism {
  weft_pool pool;
  int element_count, species_count, reaction_count;
  const char *element_names[WEFT_MAX_ELEMENTS];
  double atomic_weights[WEFT_MAX_ELEMENTS];
  weft_species *species;
  const weft_species **by_name; /* sorted without regard to case */
  weft_reaction *reactions;
  const char *transport_problem; /* the error for whoever needs transport data, or NULL if they are sound */
};

/* Fills `by_name`. */
weft_status weft_mechanism_sort_names(weft_mechanism *mechanism);

/* Like weft_mechanism_find_species(), but gives -1 and no message. */
int weft_mechanism_lookup(const weft_mechanism *mechanism, const char *name);

/* The standard atomic weight of an element, of D, Tr or the electron E, in any letter case; 0 for another symbol. */
double weft_atomic_weight(const char *symbol);

/* The value of `species` in the list, or 0. */
double weft_term_value(weft_term_list list, int species);

/* Adds to the value of `species`. The list must have room for another item. */
void weft_term_add(weft_term_list *list, int species, double value);

/* The sum of the values. */
double weft_term_total(weft_term_list list);

#endif
