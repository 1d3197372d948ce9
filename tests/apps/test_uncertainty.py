"""What the approximation and the chains must not miss."""

import math
import shutil
import unittest

from support.command import SOURCE, CommandTest

RUN = ("run", "case.yaml", "--out", "out")

# Readings of a function of b. The state plays no part.
NUMBER = """\
mesh:
  box: {cells: [1, 1], element: quadrilateral}
state:
  u: {order: 1, test: v}
parameter:
  b: {space: constant, prior: {type: gaussian, mean: 0.05, std: 1}}
residual:
  - domain: (u - b) * v
observations:
  - {of: b^2, file: data.csv, noise_std: 0.05}
laplace: {}
"""
# A number in each cell, which is read at the cell's centre.
CELLS = ["parameter={m: {order: 0, prior: {type: gaussian, std: 1}}}",
         "residual=[{domain: (u - m) * v}]", "probes=[[0.01, 0.01], [0.99, 0.99]]",
         "output.fields=false"]


class Uncertainty(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("case.yaml", NUMBER)
        self.write("data.csv", "x,y,value\n0.5,0.5,1\n")

    def cells(self, side, of, value, *sets, **options):
        centres = [(i + 0.5) / side for i in range(side)]
        self.write("data.csv", "x,y,value\n" + "".join(f"{x},{y},{value}\n" for x in centres
                                                       for y in centres))
        return self.solve("run", *CELLS, f"mesh.box.cells=[{side}, {side}]",
                          f"observations.0.of={of}", "observations.0.noise_std=1", *sets, **options)

    # At m = 0 a reading of 0.4 of c m^2 has the eigenvalue -0.8 c, and one of 2 m + 0.4 has 4.
    def test_negative_eigenvalues_widen_the_posterior(self):
        of = "where(x < 0.5, where(y < 0.5, m^2, 0.1 * m^2), 2 * m + 0.4)"
        for ranks in (1, 3):
            summary = self.cells(6, of, 0.4, ranks=ranks)
            self.assert_close(summary["laplace"]["eigenvalues"], [4] * 18 + [-0.8] * 9, 1e-4)
            self.assert_close([probe["posterior_std"]["m"] for probe in summary["probes"]],
                              [math.sqrt(5), math.sqrt(1 / 5)], 1e-3)
            self.assertNotIn("too small", "".join(summary["warnings"]))
        summary = self.cells(6, of, 0.4, "laplace.rank=18")
        self.assert_close(summary["laplace"]["std_shortfall"], 1 - math.sqrt(0.2), 1e-4)
        self.assertIn("55% too small", summary["warnings"][-1])

    def test_a_low_rank_says_what_it_leaves_out(self):
        for settings in ("{rank: 5}", "{rank: 5, oversampling: 3}", "{max_rank: 5}"):
            summary = self.cells(4, "0.9 * m", 0, f"laplace={settings}")
            self.assert_close(summary["laplace"]["std_excess"], math.sqrt(1.81) - 1, 1e-4)
            self.assertIn("35% too large", summary["warnings"][0])

    def test_an_automatic_rank_goes_beyond_500(self):
        summary = self.cells(23, "m", 0)
        self.assert_close(summary["laplace"]["eigenvalues"], [1] * 529, 1e-4)

    def test_a_saddle_has_no_approximation(self):
        # At 0.5 the misfit is concave, and its slope of -300 cancels the prior's.
        done = self.inverse(*RUN, status=3,
                            sets=["parameter.b.prior.mean=-299.5", "parameter.b.value=0.5"])
        self.assertIn("no minimum", done.stderr)

    def test_chains_start_in_both_modes(self):
        for sets, ranks in [([], 1), (["laplace=null"], 1), (["parameter.b.prior.mean=0"], 1),
                            (["parameter.b.prior.mean=0.8", "mcmc.kernel=mala"], 1), ([], 2)]:
            with self.subTest(sets=sets, ranks=ranks):
                self.inverse(*RUN, "--ensemble", ranks, ranks=ranks,
                             sets=["mcmc={samples: 600}", *sets])
                summary = self.summary()
                self.assertEqual((summary["mcmc"]["modes"], summary["mcmc"]["mixed"]), (2, False))
                self.assert_close(summary["parameters"]["b"]["mcmc"]["std"], 1, 0.05)

    def test_modes_show_where_nothing_watched_differs(self):
        field = ["parameter={b: {order: 0, prior: {type: gaussian, std: 1}, value: 0.5}}"]
        for chains in (1, 2):
            summary = self.solve("run", *field, f"mcmc={{samples: 1500, chains: {chains}}}")
            self.assertIs(summary["mcmc"]["mixed"], False)
            self.assertIn("2 modes", summary["warnings"][0])

    def test_a_mode_without_weight_gets_no_chain(self):
        mcmc = self.solve("run", "parameter.b.prior={type: gaussian, mean: 1, std: 0.4}",
                          "mcmc={samples: 600}")["mcmc"]
        self.assertEqual((mcmc["modes"], mcmc["mixed"]), (1, True))

    def test_results_of_0_1_resume_with_what_they_missed(self):
        stored = SOURCE / "tests/apps/stored/two-modes-0.1"
        for name in ("case.yaml", "data.csv"):
            shutil.copy(stored / name, self.folder)
        (self.folder / "out").mkdir()
        for ranks in (1, 2):
            shutil.copy(stored / "results.h5", self.folder / "out")
            for samples in (30, 40):
                self.inverse(*RUN, "--resume", "--ensemble", ranks, ranks=ranks,
                             sets=[f"mcmc.samples={samples}"])
                summary = self.summary()
                self.assertIn("chains", summary["resumed"])
                self.assert_close(summary["parameters"]["a"]["posterior_std"], math.sqrt(5), 1e-6)
                self.assertIn("2 modes, and they started in 1", summary["warnings"][-1])

    def test_samples_report_their_fit(self):
        sets = ["predict.q=[{domain: u}]", "laplace.samples=400", "parameter.b.prior.mean=0"]
        self.write("data.csv", "x,y,value\n0.5,0.5,0\n")
        # Both are multiples of the square of a standard normal number, whose median is 0.455.
        for of, median, fits in [("b", 0.455, True), ("b^2", 400 * 0.455**2, False)]:
            summary = self.solve("run", *sets, f"observations.0.of={of}")
            self.assert_close(math.log(summary["predict"]["q"]["chi_squared"] / median), 0, 0.7)
            self.assertIs(summary["predict"]["q"]["fit_data"], fits)
            self.assertEqual("do not fit the data" in "".join(summary["warnings"]), not fits)


if __name__ == "__main__":
    unittest.main()
