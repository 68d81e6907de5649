# A small kernel in a corner, which ignites and starts to spread.
mechanism: ../../cases/mechanisms/hydrogen.yaml
gas:
  fuel: H2
  equivalence-ratio: 1
  temperature: 300
  pressure: 101325
transport:
  diffusivity: 3.0e-5
hot-spots:
  - centre: [0, 0]
    radius: 0.25e-3
    temperature: 1500
mesh:
  size: [0.4e-3, 0.35e-3]
  cells: [7, 6]
  degree: 4
time:
  end: 40.0e-6
  step: 2.0e-6
output:
  history-interval: 10.0e-6
  field-interval: 20.0e-6
