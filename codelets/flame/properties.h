/* The gas's properties in the middle of a step. Here the lanes are nodes, and each goes through all species. */
#ifndef WEFT_FLAME_PROPERTIES_H
#define WEFT_FLAME_PROPERTIES_H

#include "codelets/chemistry/thermo.h"
#include "codelets/flame/node.h"
#include "codelets/lanes/rows.h"
#include "codelets/transport/mixture.h"

typedef struct {
  const flame_task *task;
  weft_simd nodes; /* the last one is repeated in lanes that have none */
  weft_mask all;
} node_lanes;

WEFT_INLINE weft_rows lanes_rows(node_lanes lanes, weft_flame_array array) {
  const weft_rows rows = {lanes.task->arrays[array], (size_t)weft_flame_block(&lanes.task->gas, array)};
  return rows;
}

WEFT_INLINE weft_simd lanes_get(node_lanes lanes, weft_flame_array array, int column) {
  return weft_read_column(lanes_rows(lanes, array), column, lanes.all, lanes.nodes, weft_splat(0));
}

WEFT_INLINE void lanes_put(node_lanes lanes, weft_flame_array array, int column, weft_simd value) {
  weft_write_column(lanes_rows(lanes, array), column, lanes.all, lanes.nodes, value);
}

/* Writes each h_k, and returns cp. */
WEFT_INLINE weft_simd put_enthalpies(node_lanes lanes, weft_simd temperature, const weft_simd *moles, int stride) {
  const weft_flame_tables *gas = &lanes.task->gas;
  const weft_thermo_range *ranges = (const weft_thermo_range *)(lanes.task->arrays[WEFT_FLAME_TABLES] + gas->ranges);
  const double *inverse_masses = node_inverse_masses(lanes.task) + WEFT_SPECIES;
  const gas_temperature t = temperature_of(temperature);
  weft_simd capacity = weft_splat(0);
  for (int k = 0; k < gas->species; k++) {
    const species_thermo s = thermo_of(ranges + k * gas->range_count, gas->range_count, true, t);
    capacity = weft_fma(moles[k * stride], s.capacity, capacity);
    lanes_put(lanes, WEFT_FLAME_ENTHALPIES, WEFT_SPECIES + k,
              WEFT_GAS_CONSTANT * inverse_masses[k] * temperature * s.enthalpy);
  }
  return WEFT_GAS_CONSTANT * capacity;
}

/* From X's mass fractions and the bulk's temperature and density. Each rho D_k goes to the first frozen row. */
WEFT_INLINE void flame_properties(const flame_task *task, int first_node, weft_simd *scratch, int stride) {
  const int count = task->gas.species;
  const double *table = task->arrays[WEFT_FLAME_TABLES];
  node_lanes lanes = {task, weft_splat(0), weft_splat(0) == 0};
  for (int lane = 0; lane < WEFT_WIDTH; lane++)
    weft_cells(&lanes.nodes)[lane] = first_node + lane < task->count ? first_node + lane : task->count - 1;
  weft_simd *moles = scratch, *diffusion = scratch + count * stride;
  for (int k = 0; k < count; k++) moles[k * stride] = lanes_get(lanes, WEFT_FLAME_X, WEFT_SPECIES + k);
  transport_moles(table, count, moles, moles, stride);

  const weft_simd temperature = lanes_get(lanes, WEFT_FLAME_BULK, WEFT_BULK_TEMPERATURE);
  const transport_temperature t = transport_temperature_of(temperature);
  const weft_simd capacity = put_enthalpies(lanes, temperature, moles, stride);
  const weft_simd conductivity = transport_conductivity(table, count, t, moles, stride), heat = conductivity / capacity;
  if (!task->gas.unity_lewis) transport_diffusion(table, count, t, moles, diffusion, stride);
  weft_simd slowest = heat, fastest = heat;
  for (int k = 0; k < count; k++) {
    const weft_simd own = task->gas.unity_lewis || count == 1 ? heat : diffusion[k * stride];
    slowest = weft_min(slowest, own);
    fastest = weft_max(fastest, own);
    lanes_put(lanes, WEFT_FLAME_FROZEN, WEFT_SPECIES + k, own);
  }
  const weft_simd volume = 1 / lanes_get(lanes, WEFT_FLAME_BULK, WEFT_BULK_DENSITY);
  lanes_put(lanes, WEFT_FLAME_BULK, WEFT_BULK_CAPACITY, capacity);
  lanes_put(lanes, WEFT_FLAME_BULK, WEFT_BULK_CONDUCTIVITY, conductivity);
  lanes_put(lanes, WEFT_FLAME_BULK, WEFT_BULK_SLOWEST, slowest * volume);
  lanes_put(lanes, WEFT_FLAME_BULK, WEFT_BULK_FASTEST, fastest * volume);
}

#endif
