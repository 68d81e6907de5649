# A planar flame of stoichiometric hydrogen and air, which the inflow holds nearly still. Units are SI.
mechanism: mechanisms/hydrogen.yaml

gas:
  fuel: H2
  equivalence-ratio: 1
  temperature: 300
  pressure: 101325

mesh:
  size: [6.0e-3, 0.25e-3]
  cells: [24, 1]

boundaries:
  x_low: outflow
  x_high: {type: inflow, speed: 2.33}
  y_low: symmetry
  y_high: symmetry

hot-regions:
  - {centre: [0, any], radius: 4.0e-3, edge: 0.2e-3, burnt: true}

time:
  end: 0.5e-3
