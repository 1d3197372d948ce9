"""Runs the `inverse` command in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
INVERSE = os.environ.get("INVERSE", str(SOURCE / "build/bin/inverse"))
MPIEXEC = os.environ.get("MPIEXEC", "mpiexec")

# -div(exp(m) grad u) = 0 with u = x at m = 0.
CASE = """\
mesh:
  box: {cells: [4, 4], element: quadrilateral}
state:
  u:
    order: 2
    test: p
    dirichlet:
      - {where: [xmin, xmax], value: x}
parameter:
  m:
    order: 1
    prior: {type: bilaplacian, gamma: 0.1, delta: 0.5}
residual:
  - domain: exp(m) * dot(grad(u), grad(p))
observations:
  - {of: u, file: data.csv, noise_std: 0.01}
probes: [[0.3, 0.6]]
"""
DATA = "x,y,value\n0.2,0.3,0.25\n0.5,0.6,0.58\n0.8,0.4,0.83\n"


def command_line(arguments, ranks=1, sets=()):
    launcher = [MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, INVERSE, *map(str, arguments), *(f"--set={one}" for one in sets)]


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


class CommandTest(unittest.TestCase):
    """Starts with case.yaml and data.csv in a folder of its own."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.write("case.yaml", CASE)
        self.write("data.csv", DATA)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def inverse(self, *arguments, status=0, ranks=1, sets=(), **options):
        done = subprocess.run(command_line(arguments, ranks, sets), cwd=self.folder, timeout=500,
                              capture_output=True, encoding="utf-8", check=False, **options)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def summary(self):
        return json.loads(self.read("out/summary.json"), parse_constant=refuse_constant)

    def solve(self, command, *sets, case="case.yaml", **options):
        self.inverse(command, case, "--out", "out", sets=sets, **options)
        return self.summary()

    def column(self, name, header):
        headers, *rows = (line.split(",") for line in self.read(name).splitlines())
        return [float(row[headers.index(header)]) for row in rows]

    def assert_close(self, actual, expected, tolerance=1e-9):
        if not isinstance(expected, list):
            actual, expected = [actual], [expected]
        self.assertEqual(len(actual), len(expected))
        for got, wanted in zip(actual, expected):
            self.assertLessEqual(abs(got - wanted), tolerance, f"{actual} is not {expected}")
