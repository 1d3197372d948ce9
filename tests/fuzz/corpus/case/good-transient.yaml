time: {start: 0, end: 2, steps: 4, first_step: 0.1, breaks: [1]}
state:
  u: {order: 1, test: p, initial: c * x}
parameter:
  c: {space: constant, prior: {type: gaussian, mean: 1, std: 0.3}}
tables:
  rate: {file: rate.csv, interpolation: step, outside: hold}
experiments:
  - name: a
    define: {xs: 0.2}
    observations:
      - {of: "at(u, M)", points: [M], columns: {M_x: x, M_y: y}, file: a.csv, noise_std: 1}
  - {name: b, define: {xs: 0.4}}
residual:
  - domain: (u - old(u)) / dt * p + dot(grad(u), grad(p))
  - {point: rate(t) * p, at: [xs, 0.5]}
probes: [{point: [0.5, 0.5], time: 1, experiment: b}]
