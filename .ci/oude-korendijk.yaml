# The pumping test at Oude Korendijk, in metres and minutes: a confined aquifer with a well of
# constant rate. The flow is radial, so the mesh is a strip. x is the distance from the well up to
# 100 m, and beyond that it is stretched, to 20 km at the far end.
mesh:
  box: {cells: [126, 1], element: quadrilateral, upper: [630, 1]}
time: {end: 845, steps: 400, first_step: 0.002}
state:
  s:
    order: 2
    test: v
    dirichlet:
      - {where: [xmax], value: 0}
parameter:
  T: {space: constant, prior: {type: lognormal, median: 200, std: 5}} # m^2/d
  S: {space: constant, prior: {type: lognormal, median: 1.0e-3, std: 5}}
define:
  stretch: exp(max(x - 100, 0) / 100)
  r: min(x, 100) * stretch
  flux: T / 1440 * dot(grad(s), grad(v)) / stretch
residual:
  - domain: 2 * pi * r * (S * (s - old(s)) / dt * v * stretch + flux)
  - {boundary: -788 / 1440 * v, where: [xmin]}
observations:
  - {of: s, file: drawdown.csv, noise_std: 0.0508}
output: {fields: false}
