"""Where a search ends, and with what noise, against minima that are known by other means."""

import itertools
import math
import shutil
import unittest

from support.command import SOURCE, CommandTest

STORED = SOURCE / "tests/apps/stored"
METHODS = [f"map.method={name}" for name in ("newton", "trust-region", "lbfgs")]
QUIET = "output={fields: false, report: false}"

TWO_CONSTANTS = """\
mesh:
  box: {cells: [2, 2], element: quadrilateral}
state:
  u: {order: 1, test: v, dirichlet: [{where: [xmin], value: 0}]}
parameter:
  a: {space: constant, prior: {type: gaussian, mean: 1, std: 1}}
  b: {space: constant, prior: {type: gaussian, mean: 0, std: 2}}
define: {flux: abs(a - b)}
residual:
  - domain: dot(grad(u), grad(v))
  - {boundary: -flux * v, where: [xmax]}
observations:
  - {of: u, file: data.csv, noise_std: 0.5}
"""


def find_root(function, low, high):
    for _ in range(100):
        middle = (low + high) / 2
        low, high = (middle, high) if function(middle) * function(low) > 0 else (low, middle)
    return low


def best_conductivity(values, median, noise):
    """For readings of 1 / K under a lognormal prior of std 4; `noise` is of the prediction."""
    def slope(log):
        u = math.exp(-log)
        return (log - math.log(median)) / 16 - sum((u - one) * u for one in values) / noise(u)**2
    return math.exp(find_root(slope, -6, -3))


SHORT_SEARCH = best_conductivity([100], 1e-6, lambda _: 0.1)
RELATIVE_NOISE = best_conductivity([70, 100, 130], 0.01, lambda u: 0.2 * u)


class Stopping(CommandTest):
    def take(self, name):
        for file in ("case.yaml", "data.csv"):
            shutil.copy(STORED / name / file, self.folder)
        (self.folder / "out").mkdir(exist_ok=True)
        shutil.copy(STORED / name / "results.h5", self.folder / "out")

    def test_a_start_where_the_misfit_is_flat(self):
        """The misfit, 2 (a^2 - value)^2, has a maximum or a minimum at 0, and never sees b."""
        self.write("case.yaml", TWO_CONSTANTS)
        for (value, best), method, ranks in itertools.product(
                ((2.125, math.sqrt(2)), (-1, 0)), METHODS, (1, 2)):
            self.write("data.csv", f"x,y,value\n1,0.5,{value}\n")
            found = self.solve("run", "define.flux=a^2 + max(b - 9, 0)", method, QUIET,
                               "parameter.a.prior.mean=0", ranks=ranks)
            self.assert_close(found["initial"]["cost"], 2 * value**2, 1e-9)
            self.assert_close(found["map"]["cost"], 2 * (best**2 - value)**2 + best**2 / 2, 1e-4)

    def resume(self, *sets, extra=(), **options):
        self.inverse("run", "case.yaml", "--out", "out", "--resume", *extra, sets=sets, **options)
        return self.summary()

    def assert_descends(self, summary):
        costs = summary["map"]["history"]["cost"]
        self.assertEqual(costs, sorted(costs, reverse=True))

    def test_a_huge_first_gradient_ends_no_search(self):
        self.take("short-search-0.1")
        for method in METHODS:
            with self.subTest(method):
                self.assert_close(self.solve("run", method)["parameters"]["K"]["map"],
                                  SHORT_SEARCH, 1e-7)
                self.solve("run", method, "map.max_iterations=8", status=3)
                self.assert_close(self.resume(method)["parameters"]["K"]["map"], SHORT_SEARCH, 1e-7)

    def test_the_accuracy_holds_for_a_field_under_any_rel_tolerance(self):
        sets = (QUIET, "observations.0.noise_std=1e-4")
        least = self.solve("run", *sets, "map.rel_tolerance=1e-12")["map"]["cost"]
        for method, accuracy in itertools.product(METHODS, (0.01, 0.3)):
            with self.subTest(method=method, accuracy=accuracy):
                found = self.solve("run", *sets, method, "map.rel_tolerance=0.5",
                                   f"map.accuracy={accuracy}")
                self.assert_close(found["map"]["cost"], least, accuracy**2)

    def test_a_resumed_search_keeps_its_unitless_norm(self):
        self.write("case.yaml", TWO_CONSTANTS)
        sets = ("define.flux=exp(a) + b", QUIET)
        first = self.solve("run", *sets, "map.max_iterations=1", status=3)["map"]
        slope = sum(x * (math.e * x - value) / 0.25
                    for x, value in ((0.2, 0.25), (0.5, 0.58), (0.8, 0.83)))
        self.assert_close(first["first_unitless_norm"], slope * math.hypot(math.e, 2), 1e-6)
        self.assertEqual(self.resume(*sets)["map"]["first_unitless_norm"],
                         first["first_unitless_norm"])

    def test_rounding_under_a_large_offset(self):
        sets = (QUIET, "observations.0.noise_std=0.002", "solver.direct=false")
        least = self.solve("run", *sets)["map"]["cost"]
        self.write("data.csv", "x,y,value\n0.2,0.3,1000000.25\n0.5,0.6,1000000.58\n"
                               "0.8,0.4,1000000.83\n")
        for method in METHODS:
            with self.subTest(method):
                found = self.solve("run", *sets, method, "state.u.dirichlet.0.value=1e6 + x",
                                   "map.rel_tolerance=1e-12")
                self.assert_close(found["map"]["cost"], least, 1e-3)
                self.assert_descends(found)

    def test_a_minimum_on_a_kink(self):
        """The reading wants a negative |a - b|, so a = b, at their priors' weighted mean."""
        self.write("case.yaml", TWO_CONSTANTS)
        self.write("data.csv", "x,y,value\n1,0.5,-1\n")
        for method, ranks in zip(METHODS, (3, 1, 1)):
            with self.subTest(method):
                found = self.solve("run", QUIET, method, ranks=ranks)
                self.assert_close([found["parameters"][name]["map"] for name in "ab"], [0.8, 0.8],
                                  0.01)
                self.assert_descends(found)

    def test_a_jump_short_of_the_minimum_is_no_success(self):
        self.write("case.yaml", TWO_CONSTANTS)
        self.write("data.csv", "x,y,value\n1,0.5,5\n")
        done = self.inverse("run", "case.yaml", "--out", "out", status=3,
                            sets=[QUIET, "define.flux=where(a < 2, a, a - 100)",
                                  "parameter.b=null"])
        self.assertIn("standard deviations to go", done.stderr)

    def test_relative_noise_is_of_the_prediction(self):
        self.take("relative-noise-0.1")
        for method, ranks in zip(METHODS, (1, 2, 3)):
            with self.subTest(method):
                found = self.solve("run", method, "parameter.K.value=0.1", ranks=ranks)
                self.assert_close(found["parameters"]["K"]["map"], RELATIVE_NOISE, 1e-6)
                self.assert_close(found["parameters"]["K"]["posterior_std"],
                                  RELATIVE_NOISE * (3 / 0.2**2 + 1 / 16)**-0.5, 1e-5)
                self.assert_close(self.column("out/predicted-data.csv", "std"),
                                  [0.2 / found["parameters"]["K"]["map"]] * 3, 1e-6)
                self.assert_close(found["observations"][0]["chi_squared"],
                                  2 * found["map"]["misfit"])

    def test_relative_noise_resumes_from_any_step(self):
        self.take("relative-noise-0.1")
        steps = self.solve("run", "parameter.K.value=0.1")["map"]["newton_iterations"]
        shutil.rmtree(self.folder / "out")
        for step in range(steps - 1):
            self.resume("parameter.K.value=0.1", f"map.max_iterations={step}", status=3)
        found = self.resume("parameter.K.value=0.1")
        self.assert_close(found["parameters"]["K"]["map"], RELATIVE_NOISE, 1e-6)
        again = self.resume("parameter.K.value=0.1")
        self.assertIn("eigenpairs", again["resumed"])
        self.assert_close(again["observations"][0]["chi_squared"], 2 * found["map"]["misfit"])

    def test_noise_that_swings_the_point_settles(self):
        """With a reading of 30, a near 0 has little noise and is pulled far, and the reverse."""
        self.write("case.yaml", TWO_CONSTANTS)
        self.write("data.csv", "x,y,value\n1,0.5,30\n")
        wanted = find_root(lambda a: (a - 30) / (0.01 + a)**2 + a - 1, 1, 30)
        for method in METHODS:
            with self.subTest(method):
                found = self.solve("run", QUIET, method, "define.flux=a", "parameter.b=null",
                                   "observations.0.noise_std=0.01",
                                   "observations.0.relative_noise=1")
                self.assert_close(found["parameters"]["a"]["map"], wanted, 0.01)

    def test_a_prediction_of_zero_needs_absolute_noise(self):
        self.take("relative-noise-0.1")
        self.write("data.csv", "x,y,value\n1,0.5,100\n0,0.5,1\n")
        done = self.inverse("run", "case.yaml", "--out", "out", status=2, ranks=2)
        self.assertRegex(done.stderr, r"data.csv:3: .* give noise_std")

    def test_synthetic_data_keep_their_relative_noise(self):
        self.take("relative-noise-0.1")
        self.write("data.csv", "x,y,std\n1,0.5,3\n")
        self.inverse("synthesize", "case.yaml", "--out", "trial", sets=["parameter.K.truth=0.01"])
        self.assertIn("relative_noise", self.read("trial/synthetic.yaml"))
        self.assertEqual(self.column("trial/synthetic-data.csv", "std"), [3])

    def test_files_of_0_1_go_on_to_the_right_point(self):
        for name, said, wanted in (("short-search-0.1", "short of the minimum", SHORT_SEARCH),
                                   ("relative-noise-0.1", "has been corrected", RELATIVE_NOISE)):
            for ranks, groups in ((1, 1), (2, 2)):
                with self.subTest(name=name, ranks=ranks):
                    self.take(name)
                    found = self.resume(extra=["--ensemble", groups], ranks=ranks)
                    self.assertEqual(found["resumed"], [])
                    self.assertIn(said, found["warnings"][0])
                    self.assertIn("results.previous.h5", found["warnings"][1])
                    self.assert_close(found["parameters"]["K"]["map"], wanted, 1e-7)
                    self.assertIn("eigenpairs", self.resume()["resumed"])


if __name__ == "__main__":
    unittest.main()
