# results.h5 is this case's, in format 1. Every release must resume from it: never write it anew.
mesh:
  box: {cells: [2, 1], element: triangle}
  refine: 1
state:
  u:
    order: 2
    test: p
    dirichlet:
      - {where: [xmin], value: 0}
parameter:
  m:
    order: 2
    prior: {type: bilaplacian, gamma: 0.2, delta: 1}
  rate: {space: constant, prior: {type: lognormal, mean: 0, std: 0.3}}
residual:
  - domain: exp(m) * dot(grad(u), grad(p)) - rate * p
observations:
  - {of: u, file: data.csv, noise_std: 0.05}
probes: [[0.3, 0.6]]
laplace: {rank: 2, samples: 10}
predict:
  volume: [{domain: u}]
mcmc: {samples: 8, burn_in: 4}
output: {samples: 0}
