# A spark in a channel, with an inflow of leaner gas, a cold wall and a plane of symmetry.
mechanism: ../../cases/mechanisms/hydrogen.yaml
gas: {fuel: H2, equivalence-ratio: 1, temperature: 300, pressure: 101325}
mesh: {size: [2.0e-3, 0.8e-3], cells: [5, 2]}
boundaries:
  x_low: {type: inflow, speed: 5, temperature: 320, composition: {H2: 1, O2: 1, N2: 3.76}}
  x_high: outflow
  y_low: symmetry
  y_high: {type: wall, temperature: 300}
heat-sources:
  - {centre: [0.8e-3, 0], radius: 0.3e-3, energy: 0.3, duration: 10.0e-6}
time: {end: 50.0e-6}
