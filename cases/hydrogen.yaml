# Two hot spots in stoichiometric hydrogen and air. The larger one ignites; the smaller one is quenched. Units are SI.
mechanism: mechanisms/hydrogen.yaml

gas:
  fuel: H2
  equivalence-ratio: 1
  temperature: 300
  pressure: 101325

mesh:
  size: [6.0e-3, 3.0e-3]
  cells: [12, 6]

boundaries:
  x_low: outflow
  x_high: outflow
  y_low: symmetry
  y_high: outflow

hot-regions:
  - {centre: [2.0e-3, 0], radius: 0.5e-3, temperature: 1500}
  - {centre: [5.0e-3, 0], radius: 0.15e-3, temperature: 1500}

probes:
  large: [2.0e-3, 0]
  small: [5.0e-3, 0]

time:
  end: 0.15e-3
