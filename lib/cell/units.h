/* Units in mechanism files: the defaults that `units` maps set, and values that carry their own. */
#ifndef WEFT_CELL_UNITS_H
#define WEFT_CELL_UNITS_H

#include "lib/io/yaml.h"

/* What a plain number counts, in SI with kmol. */
typedef struct {
  double length, time, quantity, pressure, energy;
  double activation; /* in K; 0 where it follows the energy and the quantity */
} weft_units;

#define WEFT_SI_UNITS ((weft_units){1, 1, 1, 1, 1, 0})

/* Applies the `units` key of `map`, if it has one. */
weft_status weft_units_enter(const weft_yaml *map, weft_units *units);

typedef enum { WEFT_TEMPERATURE, WEFT_PRESSURE, WEFT_MOLAR_ENERGY, WEFT_MOLAR_ENTROPY } weft_quantity;

/* These read a number, or one with units such as "1 atm". A NULL node leaves the value as it is. */

weft_status weft_units_read(const weft_units *units, const weft_yaml *node, weft_quantity quantity, double *value);

/* An activation energy, over the gas constant. */
weft_status weft_units_activation(const weft_units *units, const weft_yaml *node, double *kelvin);

/* The rate coefficient of a reaction of `order`. */
weft_status weft_units_rate(const weft_units *units, const weft_yaml *node, double order, double *value);

/* What a plain one counts. */
double weft_units_of_rate(const weft_units *units, double order);

#endif
