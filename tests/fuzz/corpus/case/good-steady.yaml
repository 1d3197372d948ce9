format: 1
state:
  u: {order: 2, components: 2, test: v, dirichlet: [{where: [xmin], value: [0, y]}]}
  q: {order: 1, test: w, dirichlet: [{where: [1, ymax], value: 0}]}
parameter:
  m: {order: 1, prior: &smooth {type: bilaplacian, gamma: 0.1, delta: 0.5, robin: true}}
  s: {order: 1, prior: {<<: *smooth, anisotropy: [[2, 0], [0, 1]], mean: x}}
  zone: {space: regions, value: [1], prior: {type: gaussian, mean: {1: 0}, std: 2}}
fields:
  porosity: {file: grid.csv, interpolation: nearest}
  heat: {regions: {1: 3.0e-6}}
define:
  k: >
    exp(m + s + zone)
    * porosity
residual:
  - domain: k * inner(grad(u), grad(v)) + dot(grad(q), grad(w))
  - {boundary: -heat * w, where: [xmax]}
  - {point: w, at: [0.3, 0.9], snap: {to: [ymax], within: 0.5}}
quadrature_degree: 4
observations:
  - {of: "u[0]", file: data.csv, noise_std: 0.01, missing: [-999]}
solver: {precision: double, direct: true}
probes: [[0.5, 0.5]]
