# A flat flame that runs along a channel, and takes its mesh with it.
mechanism: ../../cases/mechanisms/hydrogen.yaml
gas: {fuel: H2, equivalence-ratio: 1, temperature: 300, pressure: 101325}
mesh: {size: [4.0e-3, 0.5e-3], cells: [8, 1]}
boundaries: {x_high: outflow}
hot-regions: [{centre: [0, any], radius: 0.8e-3, edge: 0.12e-3, burnt: true}]
time: {end: 30.0e-6}
