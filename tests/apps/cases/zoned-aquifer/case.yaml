# An aquifer of eight zones with one log-conductivity each, and an unknown recharge: nine numbers
# under Gaussian priors, from heads and from Darcy fluxes. The lists follow the zones' tags, and the
# search starts away from the mean.
# The rank sits at a gap: eigenvalue 6 is 2.56 times the next.
mesh:
  file: zones.msh
state:
  head:
    order: 2
    test: v
    dirichlet:
      - {where: [river], value: 0.1 * y}
parameter:
  logK:
    space: regions
    prior:
      type: gaussian
      mean: [0.2, 0, 0, 0.5, 0, -0.5, 0, 0]
      std: [1, 1, 0.8, 1, 1.2, 1, 0.7, 1]
    value: 0.1
  recharge:
    space: constant
    prior: {type: gaussian, mean: 0.5, std: 0.2}
define:
  resistance: [[1, 0.2], [0.2, 1.5]]
  flux: -exp(logK) * (inv(resistance) * grad(head))
residual:
  - domain: -dot(flux, grad(v)) - recharge * v
  - {boundary: -0.3 * v, where: [hills]}
  - {point: 0.25 * v, at: [1.27, 0.76]}
quadrature_degree: 12
observations:
  - {of: head, file: heads.csv, noise_std: 0.03}
  - {of: "flux[0]", file: flux.csv, noise_std: 0.05}
map: {rel_tolerance: 1.0e-9}
laplace: {rank: 6, tolerance: 1.0e-8, hessian: gauss-newton}
predict:
  discharge: [{boundary: "dot(flux, n)", where: [river]}]
  stored: [{domain: 0.2 * head, where: [sand, clay]}]
probes: [[0.22, 0.21], [0.77, 0.24], [1.26, 0.27], [1.78, 0.29],
         [0.24, 0.77], [0.79, 0.78], [1.33, 0.88], [1.76, 0.79]]
