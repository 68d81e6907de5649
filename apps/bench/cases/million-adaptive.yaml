# For `weft bench step`: an eighth of a spherical hydrogen flame, on a mesh of about a million nodes that follows it.
mechanism: ../../../cases/mechanisms/hydrogen.yaml
gas: {fuel: H2, equivalence-ratio: 1, temperature: 300, pressure: 101325}
mesh: {size: [8.0e-3, 8.0e-3, 8.0e-3], cells: [16, 16, 16]}
boundaries: {x_high: outflow, y_high: outflow, z_high: outflow}
hot-regions:
  - {centre: [0, 0, 0], radius: 3.6e-3, edge: 0.12e-3, burnt: true}
time: {end: 20.0e-6}
