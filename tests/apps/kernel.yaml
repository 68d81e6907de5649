# A small kernel in a corner, which ignites. Its mesh is refined at the start, and again as it spreads.
mechanism: ../../cases/mechanisms/hydrogen.yaml
gas:
  fuel: H2
  equivalence-ratio: 1
  temperature: 300
  pressure: 101325
hot-regions:
  - centre: [0, 0]
    radius: 0.3e-3
    temperature: 2500
mesh:
  size: [1.0e-3, 0.8e-3]
  cells: [4, 3]
boundaries: {x_high: outflow, y_high: outflow}
probes: {middle: [0.3e-3, 0.2e-3]}
time:
  end: 10.0e-6
output:
  history-interval: 2.5e-6
  field-interval: 5.0e-6
tolerances: {space: 0.004}
