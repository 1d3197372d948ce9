# Cubic quadrilaterals, an anisotropic prior and a mean that varies. The Gauss-Newton Hessian has
# the rank of the 40 observations, so its low-rank form is exact.
mesh:
  box: {cells: [16, 12], element: quadrilateral}
state:
  u:
    order: 3
    test: p
    dirichlet:
      - {where: [ymin], value: 0}
      - {where: [ymax], value: 1 + 0.25 * x}
parameter:
  m:
    order: 1
    prior:
      type: bilaplacian
      gamma: 0.1
      delta: 0.8
      robin: true
      anisotropy: [[1.25, 0.75], [0.75, 1.25]]
      mean: 0.5 * x - 0.3 * sin(pi * y)
residual:
  - domain: exp(m) * dot(grad(u), grad(p))
quadrature_degree: 8
observations:
  - {of: u, file: pressure.csv, noise_std: 0.01}
map: {rel_tolerance: 1.0e-9}
laplace: {rank: 40, oversampling: 10, power_iterations: 1, hessian: gauss-newton}
probes: [[0.5, 0.5], [0.13, 0.82], [0.91, 0.27], [1.0, 0.4]]
