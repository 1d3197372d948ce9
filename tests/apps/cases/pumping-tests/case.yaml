# Four pumping tests in one aquifer: each experiment has its own well (a point term) and rate, and
# all are read at the same piezometers. The last also carries five core samples of m itself.
# `robin` and `quadrature_degree` are left at their defaults.
# The rank sits at a gap: eigenvalue 14 is 1.92 times the next.
mesh:
  box: {cells: [18, 12], element: quadrilateral, upper: [1.5, 1]}
state:
  u:
    order: 2
    test: p
    dirichlet:
      - {where: [xmin], value: 1}
      - {where: [xmax], value: 0}
parameter:
  m:
    order: 1
    prior: {type: bilaplacian, gamma: 0.12, delta: 1.0}
define:
  k: exp(m)
residual:
  - domain: k * dot(grad(u), grad(p))
  - {point: rate * p, at: [xs, ys]}
experiments:
  - name: well-a
    define: {xs: 0.36, ys: 0.27, rate: 0.5}
    observations: [{of: u, file: well-a.csv, noise_std: 0.01}]
  - name: well-b
    define: {xs: 1.13, ys: 0.22, rate: 0.8}
    observations: [{of: u, file: well-b.csv, noise_std: 0.01}]
  - name: well-c
    define: {xs: 0.5, ys: 0.75, rate: -0.6}   # injects, at a vertex of the mesh
    observations: [{of: u, file: well-c.csv, noise_std: 0.01}]
  - name: well-d
    define: {xs: 1.04, ys: 0.71, rate: 1.0}
    observations:
      - {of: u, file: well-d.csv, noise_std: 0.015}
      - {of: m, file: cores.csv, noise_std: 0.1}
map: {rel_tolerance: 1.0e-9}
laplace: {rank: 14, tolerance: 1.0e-8, hessian: gauss-newton}
predict:
  outflow: [{boundary: "-k * dot(grad(u), n)", where: [xmax]}]
probes: [[0.7, 0.47], [0.2, 0.8], [1.31, 0.13]]
