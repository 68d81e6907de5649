# For `weft bench step`: an eighth of a spherical hydrogen flame, on a mesh that follows it. After 50 steps the flame has
# its own profile, and the mesh about ten million nodes.
mechanism: ../../../cases/mechanisms/hydrogen.yaml
gas: {fuel: H2, equivalence-ratio: 1, temperature: 300, pressure: 101325}
mesh: {size: [19.8e-3, 19.8e-3, 19.8e-3], cells: [22, 22, 22]}
boundaries: {x_high: outflow, y_high: outflow, z_high: outflow}
hot-regions:
  - {centre: [0, 0, 0], radius: 10.0e-3, edge: 0.12e-3, burnt: true}
time: {end: 100.0e-6}
