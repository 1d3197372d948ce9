mesh:
  file: aquifer.msh
state:
  head:
    order: 2
    test: p
    dirichlet:
      - {where: river, value: 100}
parameter:
  logT:
    order: 1
    prior: {type: bilaplacian, mean: 5.5, std: 0.7, correlation_length: 900}
  recharge:
    space: constant
    prior: {type: lognormal, median: 5.0e-4, std: 0.5}
residual:
  - domain: exp(logT) * dot(grad(head), grad(p)) - recharge * p
  - {point: 400 * p, at: [1100, 450]}
observations:
  - of: head
    file: wells.csv
    columns: {x: Easting, y: Northing, value: Head}
    noise_std: 0.03
probes: [[900, 600], [1850, 600]]
laplace: {rank: auto}
predict:
  head_at_village: [{point: head, at: [1850, 600]}]
