# Two gases like argon, which differ only in name.
phases:
  - {name: twins, thermo: ideal-gas, elements: [Ar], species: [A, B]}
species:
  - name: A
    composition: {Ar: 1}
    thermo: {model: constant-cp, cp0: 20786.0}
    transport: {model: gas, geometry: atom, diameter: 3.33, well-depth: 136.5}
  - name: B
    composition: {Ar: 1}
    thermo: {model: constant-cp, cp0: 20786.0}
    transport: {model: gas, geometry: atom, diameter: 3.33, well-depth: 136.5}
