# Two kernels of hydrogen flame grow and meet in a corner of a box. A million nodes: for many cores or a GPU.
mechanism: mechanisms/hydrogen.yaml

gas:
  fuel: H2
  equivalence-ratio: 1
  temperature: 300
  pressure: 101325

transport:
  diffusivity: 3.0e-5

hot-spots:
  - {centre: [0, 0, 0], radius: 0.25e-3, temperature: 1500}
  - {centre: [1.0e-3, 0.6e-3, 0], radius: 0.25e-3, temperature: 1500}

mesh:
  size: [1.6e-3, 1.2e-3, 1.0e-3]
  cells: [32, 24, 20]
  degree: 4

time:
  end: 0.2e-3
  step: 1.0e-6

output:
  field-interval: 0.2e-3
