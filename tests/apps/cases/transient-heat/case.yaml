# Transient heat conduction with a conductivity that grows with the temperature, by Crank-Nicolson:
# old(u) enters nonlinearly, so the full Hessian couples neighbouring steps. The temperature on xmin
# and the flux through ymax vary in time.
# The rank sits at a gap: eigenvalue 11 is 2.17 times the next.
mesh:
  box: {cells: [10, 8], element: quadrilateral, upper: [1, 0.8]}
time: {end: 0.5, steps: 10}
state:
  u:
    order: 2
    test: p
    initial: 0.3 * x * (2 - x)
    dirichlet:
      - {where: [xmin], value: sin(3 * t) * (1 + 0.5 * y)}
parameter:
  m:
    order: 1
    prior: {type: bilaplacian, gamma: 0.15, delta: 1.5, mean: -0.5}
define:
  flux: -exp(m) * (1 + 0.8 * u^2) * grad(u)
  old_flux: -exp(m) * (1 + 0.8 * old(u)^2) * grad(old(u))
residual:
  - domain: (u - old(u)) / dt * p - 0.5 * dot(flux + old_flux, grad(p))
  - {boundary: -3 * (t - dt / 2) * x * p, where: [ymax]}
quadrature_degree: 7
observations:
  - {of: u, file: temperature.csv, noise_std: 0.005}
map: {rel_tolerance: 1.0e-9}
laplace: {rank: 11, tolerance: 1.0e-8, hessian: full}
predict:
  heat: [{domain: u}]
  inflow: [{boundary: "-dot(flux, n)", where: [xmin]}]
probes: [[0.52, 0.43], [0.14, 0.66], [0.87, 0.15]]
