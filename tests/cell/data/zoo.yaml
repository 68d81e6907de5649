description: |-
  A made-up gas that uses every supported part of the format. Its data describe no real substance.

units: {length: cm, quantity: mol, activation-energy: cal/mol, pressure: bar}

phases:
- name: liquid
  thermo: ideal-condensed
  species: [{other-species: all}]
- name: zoo
  thermo: ideal-gas
  elements:
  - default: [H, O, N, Ar]
  - isotopes: [Q]
  species:
  - species: [H2, H, O, O2, OH, H2O, HO2, NO, N2]
  - zoo-more.yaml/species: all
  skip-undeclared-elements: true
  skip-undeclared-third-bodies: true
  kinetics: gas
  reactions:
  - reactions: all
  - zoo-more.yaml/reactions: declared-species
  - unsupported: none
  state: {T: 300, P: 1 atm}
- name: global
  thermo: ideal-gas
  species: [H2, O2, H2O, N2]
  kinetics: gas
  reactions: [one-step]

isotopes:
- {symbol: Q, atomic-weight: 7.25}

other-species:
- name: X
  composition: {H: 1}
  thermo: {model: Shomate}

species:
- name: H2
  composition: {H: 2}
  thermo: &diatomic
    model: NASA7
    temperature-ranges: [200, 1000, 6000]
    data:
    - [3.3, 4.0e-4, 0, 0, 0, -1000, -3.2]
    - [3.1, 7.0e-4, -1.1e-7, 1.0e-11, 0, -915.83333333, -2.06677]
- name: H
  composition: {H: 1}
  thermo: {model: constant-cp, T0: 298.15 K, h0: 218 kJ/mol, s0: 114.7 J/mol/K, cp0: 20.8}
- name: O
  composition: {O: 1}
  units: {energy: kcal}
  thermo: {model: constant-cp, h0: 59.6, s0: 0.0385, cp0: 0.005, T-min: 200, T-max: 6000}
- name: O2
  composition: {O: 2}
  thermo:
    model: NASA9
    temperature-ranges: [200, 1000, 2500, 6000]
    data:
    - [-2.0e+4, 100, 3.0, 1.0e-3, 1.0e-7, -1.0e-10, 1.0e-14, -1600, 7.5]
    - [0, 0, 3.69, 4.0e-4, 0, 0, 0, -1268.0, 3.26]
    - [1.0e+5, 0, 4.424, 1.0e-4, 0, 0, 0, -2126.4, -1.72]
- name: OH
  composition: {O: 1, H: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 6000]
    data:
    - [3.4, 3.0e-4, 2.0e-8, -1.0e-11, 1.0e-15, 3600, 2.6]
- name: H2O
  composition: {H: 2, O: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 1400, 6000]
    data:
    - [3.6, 1.4e-3, 0, 0, 0, -30200, 1.8]
    - [4.72, 6.0e-4, 0, 0, 0, -30984, -5.1935]
- name: HO2
  composition: {H: 1, O: 2}
  thermo: {model: constant-cp, h0: 12 kJ/mol, s0: 229, cp0: 45}
- name: NO
  composition: {N: 1, O: 1}
  thermo: {model: constant-cp, h0: 91 kJ/mol, s0: 211, cp0: 33}
- name: N2
  composition: {N: 2}
  thermo: *diatomic

reactions:
- equation: H + O2 <=> O + OH
  rate-constant: {A: 1.0e+14, b: 0, Ea: 15000}
- equation: O + H2 = H + OH
  rate-constant: [5.0e+4, 2.7, 26.3 kJ/mol]
- equation: OH + H2 <=> H2O + H
  rate-constant: {A: 3.6e-16 cm^3/molec/s, b: 1.5, Ea: 1730 K}
  duplicate: true
- equation: H2 + OH <=> H + H2O
  rate-constant: {A: -1.0e+7, b: 1.5, Ea: 0.2 eV}
  negative-A: true
  duplicate: true
- equation: 2 H + M <=> H2 + M
  type: three-body
  rate-constant: {A: 1.0e+18, b: -1, Ea: 0}
  efficiencies: {H2O: 6, N2: 0, XE: 0.5}
- equation: H + OH + M <=> H2O + M
  rate-constant: {A: 2.0e+22, b: -2, Ea: 0}
  default-efficiency: 0.4
  efficiencies: {H2O: 4}
- equation: O + O + N2 <=> O2 + N2
  rate-constant: {A: 1.0e+17, b: -1, Ea: 0}
- equation: O + H + H2O <=> OH + H2O
  type: three-body
  rate-constant: {A: 5.0e+17, b: -1, Ea: 0}
  efficiencies: {H2O: 2.5}
- equation: H + O2 (+M) <=> HO2 (+M)
  type: falloff
  low-P-rate-constant: {A: 6.0e+20, b: -1.7, Ea: 500}
  high-P-rate-constant: {A: 4.0e+12, b: 0.4, Ea: 0}
  Troe: {A: 0.6, T3: 90, T1: 2500, T2: 6000}
  efficiencies: {H2O: 12, AR: 0}
  duplicate: true
- equation: H + O2 (+ AR) <=> HO2 (+ AR)
  type: falloff
  low-P-rate-constant: {A: 3.0e+20, b: -1.7, Ea: 500}
  high-P-rate-constant: {A: 4.0e+12, b: 0.4, Ea: 0}
  Troe: {A: 0.5, T3: 1.0e-30, T1: 1.0e+30}
- equation: H + O2 (+M) <=> HO2 (+M)
  type: falloff
  low-P-rate-constant: {A: 1.0e+15, b: 0, Ea: 0}
  high-P-rate-constant: {A: 1.0e+11, b: 0, Ea: 100}
  duplicate: true
- equation: 2 OH (+M) <=> H2O2(1,2) (+M)
  type: falloff
  low-P-rate-constant: {A: 2.0e+18, b: -0.9, Ea: -1700}
  high-P-rate-constant: {A: 7.0e+13, b: -0.4, Ea: 0}
  SRI: {A: 0.45, B: 800, C: 980, D: 1.1, E: 0.02}
- equation: H + HO2 (+M) <=> 2 OH (+M)
  type: chemically-activated
  low-P-rate-constant: {A: 7.0e+13, b: 0, Ea: 300}
  high-P-rate-constant: {A: 2.0e+9, b: 0.2, Ea: 600}
  Troe: {A: 0.7, T3: 200, T1: 1500, T2: 0}
- equation: H + HO2 <=> H2 + O2
  type: pressure-dependent-Arrhenius
  rate-constants:
  - {P: 10, A: 3.0e+13, b: 0, Ea: 900}
  - {P: 0.1 atm, A: 1.0e+13, b: 0.1, Ea: 600}
  - {P: 1, A: 2.5e+13, b: 0, Ea: 700}
  - {P: 1, A: -1.0e+12, b: 0.1, Ea: 1500}
- equation: H2O2(1,2) + N2 <=> H + HO2 + N2
  type: pressure-dependent-Arrhenius
  rate-constants:
  - {P: 1, A: 1.0e+16, b: 0, Ea: 80000}
  - {P: 50, A: 1.0e+15, b: 0, Ea: 82000}
  efficiencies: {N2: 1.5}
- equation: O + 2 OH => HO2 + OH
  rate-constant: {A: 1.0e+12, b: 0, Ea: 0}
  orders: {OH: 0.5}
- equation: O + HO2 <=> OH + O2
  type: Chebyshev
  temperature-range: [250, 3500 K]
  pressure-range: [0.005, 20 MPa]
  data:
  - [13.1, 0.2, -0.03]
  - [0.15, 0.05, 0.01]
  - [-0.04, 0.02, -0.005]
- equation: 2 NO <=> N2 + O2
  units: {length: m, quantity: kmol, activation-energy: K, time: ms}
  rate-constant: {A: 1.0e+7, b: 0, Ea: 36000}
  duplicate: true
- equation: NO <=> 0.5 N2 + 0.5 O2
  rate-constant: {A: 1.0e+8, b: 0, Ea: 60000}
  duplicate: true

one-step:
- equation: H2 + 0.5 O2 => H2O
  rate-constant: {A: 2.0e+8, b: 0, Ea: 17000}
  orders: {H2: 0.25, O2: 1}

unsupported:
- equation: H + O2 <=> HO2
  type: Blowers-Masel
