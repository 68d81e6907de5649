# A spark lights a spherical hydrogen flame, of which this is an eighth. For many cores or a GPU. Units are SI.
mechanism: mechanisms/hydrogen.yaml

gas:
  fuel: H2
  equivalence-ratio: 1
  temperature: 300
  pressure: 101325

mesh:
  size: [8.0e-3, 8.0e-3, 8.0e-3]
  cells: [8, 8, 8]

boundaries:
  x_low: symmetry
  y_low: symmetry
  z_low: symmetry
  x_high: outflow
  y_high: outflow
  z_high: outflow

heat-sources:
  - {centre: [0, 0, 0], radius: 0.5e-3, energy: 0.55e-3, duration: 20.0e-6}

time:
  end: 0.25e-3

output:
  field-interval: 0.125e-3
