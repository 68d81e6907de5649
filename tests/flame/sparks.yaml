# A spark that is too weak to ignite a fast stream. The mesh is refined around its hot gas until that has left.
mechanism: ../../cases/mechanisms/hydrogen.yaml
gas: {fuel: H2, equivalence-ratio: 1, temperature: 300, pressure: 101325}
mesh: {size: [2.4e-3, 0.4e-3], cells: [6, 1], degree: 3}
boundaries:
  x_low: {type: inflow, speed: 20}
  x_high: outflow
heat-sources:
  - {centre: [0.5e-3, 0], radius: 0.2e-3, energy: 0.06, duration: 5.0e-6}
time: {end: 140.0e-6}
