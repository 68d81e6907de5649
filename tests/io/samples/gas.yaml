phases: [{name: gas, thermo: ideal-gas}]
species:
- {name: H2, composition: {H: 2}, thermo: &thermo {model: constant-cp, cp0: 29e3},
   transport: &molecule {geometry: linear, diameter: 3, well-depth: 90}}
- {name: O2, composition: {O: 2}, thermo: *thermo, transport: *molecule}
- {name: N2, composition: {N: 2}, thermo: *thermo, transport: {<<: *molecule, diameter: 3.6}}
