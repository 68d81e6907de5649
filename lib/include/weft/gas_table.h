/* Tables of gas states, from CSV files. */
#ifndef WEFT_GAS_TABLE_H
#define WEFT_GAS_TABLE_H

#include <weft/reactor.h>

WEFT_BEGIN_API

/** Each array has an item for each row. */
typedef struct {
  int count;
  double *states; /**< T, P and the mass fractions, which sum to one: entries of WEFT_STATE_TEMPERATURE_PRESSURE. */
  double *time_steps;
  weft_reactor_mode *modes;
  int *lines; /**< In the file. */
} weft_gas_table;

/** Reads the columns `T`, `P`, and either `Y_NAME` or `X_NAME` for any of the species; also `dt` and `mode` (P or V),
 *  for which `dt` and `mode` stand in where a row has none. A negative `dt` cannot. Other columns are ignored.
 *  Not collective. */
weft_status weft_gas_table_read(const weft_mechanism *mechanism, const char *path, double dt, weft_reactor_mode mode,
                                weft_gas_table **table);

void weft_gas_table_destroy(weft_gas_table *table);

WEFT_END_API
#endif
