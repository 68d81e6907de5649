# Two hot spots in stoichiometric hydrogen and air. The larger one ignites; the smaller one is quenched. Units are SI.
mechanism: mechanisms/hydrogen.yaml

gas:
  fuel: H2
  equivalence-ratio: 1
  temperature: 300
  pressure: 101325

mesh:
  size: [12.0e-3, 8.0e-3]
  cells: [12, 8]

boundaries:
  x_low: outflow
  x_high: outflow
  y_low: outflow
  y_high: outflow

hot-regions:
  - {centre: [4.5e-3, 4.0e-3], radius: 0.5e-3, temperature: 1500}
  - {centre: [8.5e-3, 4.0e-3], radius: 0.3e-3, temperature: 1500}

probes:
  large: [4.5e-3, 4.0e-3]
  small: [8.5e-3, 4.0e-3]

time:
  end: 0.16e-3
