# version-1.h5 is this case's last checkpoint, in version 1 of the format. Every later Weft must go on from it, so it is
# never written anew.
mechanism: ../../cases/mechanisms/hydrogen.yaml
gas: {fuel: H2, equivalence-ratio: 1, temperature: 1100, pressure: 101325}
mesh: {size: [2.0e-3, 1.0e-3], cells: [2, 1], degree: 3, refinements: 1}
boundaries: {x_high: outflow}
hot-regions: [{centre: [0, any], radius: 0.8e-3, temperature: 1300}]
time: {end: 4.0e-6}
output: {field-interval: never}
