# A hot spot on a wall lights stoichiometric hydrogen and air. Units are SI.
mechanism: mechanisms/hydrogen.yaml

gas:
  fuel: H2
  equivalence-ratio: 1
  temperature: 300
  pressure: 101325

transport:
  diffusivity: 3.0e-5

hot-spots:
  - {centre: [1.0e-3, 0], radius: 0.25e-3, temperature: 1500}

mesh:
  size: [2.0e-3, 1.0e-3]
  cells: [40, 20]
  degree: 4

time:
  end: 0.4e-3
  step: 1.0e-6
