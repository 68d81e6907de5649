mechanism: gas.yaml
phase: gas
transport: unity-Lewis-number
gas: {temperature: 300, pressure: 1e5, fuel: H2, oxidiser: {O2: 1, N2: 3.76}, equivalence-ratio: 0.8}
mesh: {size: [2e-3, 1e-3], cells: [4, 2], degree: 3, refinements: 4}
boundaries:
  x_low: {type: inflow, speed: 2, temperature: 400, composition: "H2:1, O2:2"}
  x_high: outflow
  y_low: periodic
  y_high: periodic
hot-regions:
- {centre: [1e-3, any], radius: 2e-4, edge: 5e-5, temperature: 1500}
- {centre: [0, 0], radius: 1e-4, burnt: true}
heat-sources:
- {centre: [5e-4, 5e-4], radius: 1e-4, energy: 1, start: 1e-6, duration: 1e-5}
probes: {middle: [1e-3, 5e-4]}
time: {end: 1e-4, longest-step: 1e-6}
output: {history-interval: 1e-5, field-interval: never, checkpoint-interval: 60}
tolerances: {time: 1e-3, space: 1e-3, solver: 1e-6, chemistry-relative: 1e-6, chemistry-absolute: 1e-10}
