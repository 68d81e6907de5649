# For `weft bench step`: an eighth of a spherical hydrogen flame, on a fixed mesh of a million nodes.
mechanism: ../../../cases/mechanisms/hydrogen.yaml
gas: {fuel: H2, equivalence-ratio: 1, temperature: 300, pressure: 101325}
mesh: {size: [3.125e-3, 3.125e-3, 3.125e-3], cells: [25, 25, 25], refinements: 0}
boundaries: {x_high: outflow, y_high: outflow, z_high: outflow}
hot-regions:
  - {centre: [0, 0, 0], radius: 1.5e-3, edge: 0.12e-3, burnt: true}
time: {end: 20.0e-6}
