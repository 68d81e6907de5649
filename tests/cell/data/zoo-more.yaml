description: More of the made-up gas of zoo.yaml, in other units.

species:
- units: {energy: J, quantity: mol}
- name: AR
  composition: {Ar: 1}
  thermo: {model: constant-cp, s0: 155, cp0: 20.786}
- name: H2O2(1,2)
  composition: {H: 2, O: 2}
  thermo: {model: constant-cp, h0: -136000, s0: 234, cp0: 62}
- name: QH[a]
  composition: {Q: 1, H: 1}
  thermo: {model: constant-cp, h0: 90000, s0: 170, cp0: 32}
- name: Q
  composition: {Q: 1}
  thermo: {model: constant-cp, h0: 150000, s0: 139, cp0: 21}
- name: CO
  composition: {C: 1, O: 1}
  thermo: {model: constant-cp, h0: -110000, s0: 198, cp0: 33}

reactions:
- units: {activation-energy: kJ/mol}
- equation: QH[a] + H <=> Q + H2
  rate-constant: {A: 1.0e+10, b: 0, Ea: 10}
- equation: QH[a] + 0.25 O2 => Q + 0.5 H2O
  rate-constant: {A: 1.0e+4, b: 0.5, Ea: 60}
  orders: {"QH[a]": 0.7, O2: 1.3, H2O: -0.2}
  negative-orders: true
  nonreactant-orders: true
- equation: H2O2(1,2) + H => 0.3 H2 + 0.3 HO2 + 0.7 H2O + 0.7 OH
  rate-constant: {A: 2.0e+10, b: 0, Ea: 20}
- equation: CO + OH <=> CO2 + H
  type: Blowers-Masel
  rate-constant: {A: 1.0, b: 0, Ea0: 0, w: 1.0e+9}
