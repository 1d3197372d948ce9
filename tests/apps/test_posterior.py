"""The stages after the search, as a user sees them."""

import math
import unittest

from support.command import CommandTest

RUN = ("run", "case.yaml", "--out", "out")

# u = a + b x is a straight line through readings of unit noise, under standard normal priors.
LINE = """\
mesh:
  box: {cells: [2, 2], element: triangle}
state:
  u: {order: 1, test: p}
parameter:
  a: {space: constant, prior: {type: gaussian, std: 1}}
  b: {space: regions, prior: {type: gaussian, std: 1}}
residual:
  - domain: (u - a - b * x) * p
observations:
  - {of: u, file: line.csv, noise_std: 1}
probes: [[0.5, 0.5]]
laplace: {}
predict:
  end: [{point: u, at: [1, 0.5]}]
"""
READINGS = "x,y,value\n0,0.5,1\n1,0.5,3\n"
# The precision is [[3, 1], [1, 2]], so the covariance is [[2, -1], [-1, 3]] / 5.
STD_A, STD_B, STD_END = math.sqrt(2 / 5), math.sqrt(3 / 5), math.sqrt(3 / 5)


class Posterior(CommandTest):
    def line(self, *sets, **options):
        self.write("line.yaml", LINE)
        self.write("line.csv", READINGS)
        return self.solve("run", *sets, case="line.yaml", **options)

    def test_a_line_has_its_closed_form(self):
        for ranks in (1, 3):
            summary = self.line(ranks=ranks)
            self.assert_close(summary["parameters"]["a"]["posterior_std"], STD_A)
            self.assert_close(summary["parameters"]["b"]["posterior_std"], [STD_B])
            self.assert_close(summary["probes"][0]["posterior_std"]["b"], STD_B)
            self.assertEqual(summary["correlation"]["names"], ["a", "b[0]"])
            self.assert_close(summary["correlation"]["matrix"][1], [-1 / math.sqrt(6), 1])
            self.assert_close(summary["laplace"]["traces"]["a"]["posterior_trace"], STD_A**2)
            self.assert_close(summary["laplace"]["information_gain"], (math.log(5) + 1) / 2, 1e-5)
            end = summary["predict"]["end"]
            self.assert_close(end["map"], 2, 1e-5)
            self.assert_close(end["linearized_std"], STD_END)
            self.assert_close(end["quantiles"]["0.5"], 2, 0.5 * STD_END)
            self.assertEqual(summary["warnings"], [])

    def test_chains_follow_probes_numbers_and_predictions(self):
        summary = self.line("mcmc={samples: 1500}")
        self.assertIs(summary["mcmc"]["mixed"], True)
        for found, mean, std in [(summary["parameters"]["a"]["mcmc"], 1, STD_A),
                                 (summary["probes"][0]["mcmc"]["b"], 1, STD_B),
                                 (summary["predict"]["end"]["mcmc"], 2, STD_END)]:
            self.assert_close(found["mean"], mean, 4 * found["mcse"])
            self.assert_close(found["std"], std, 4 * std / math.sqrt(found["ess"]))
            self.assert_close(found["rhat"], 1, 0.01)
        a, b, end = (self.column("out/chains.csv", f'"{name}"') for name in ("a", "b[0]", "end"))
        self.assertEqual(len(end), 1500)
        self.assert_close(end, [x + y for x, y in zip(a, b, strict=True)], 1e-8)

    def test_a_lognormal_parameter_has_both_deviations(self):
        a = self.line("parameter.a.prior={type: lognormal, median: 2, std: 0.5}")["parameters"]["a"]
        self.assert_close(a["prior_log_std"], 0.5)
        self.assert_close(a["posterior_std"], a["map"] * a["posterior_log_std"])

    def test_a_prediction_needs_no_approximation(self):
        self.assertEqual(set(self.line("laplace=null")["predict"]["end"]), {"map"})

    def test_ranks_and_groups_change_nothing(self):
        sets = ["laplace={rank: 3, hessian: gauss-newton, tolerance: 1e-9, variance: monte-carlo}",
                "predict.mean=[{domain: u}]", "mcmc={samples: 10, chains: 3}",
                "map.rel_tolerance=1e-9"]
        findings = []
        for ranks, groups in [(1, 1), (2, 1), (2, 2), (4, 2)]:
            self.inverse(*RUN, "--ensemble", groups, ranks=ranks, sets=sets)
            summary = self.summary()
            findings.append([summary["laplace"]["traces"]["m"]["posterior_trace"],
                             summary["predict"]["mean"]["std"],
                             summary["probes"][0]["mcmc"]["m"]["mean"]])
            self.assert_close(findings[-1], findings[0], 1e-5)
        fields = (self.folder / "out/fields.vtu").read_bytes()
        for name in ("prior_std", "posterior_std", "posterior_std_error", "posterior_sample_2",
                     "prior_sample_1", "eigenvector_3", "mcmc_mean", "mcmc_std"):
            self.assertIn(f'"m_{name}"'.encode(), fields)

    def test_a_stopped_chain_is_reported(self):
        self.inverse(*RUN, "--max-time", 2, status=3, sets=["mcmc={samples: 1e9, burn_in: 5}"])
        self.assertIn("stopped", self.summary()["error"])

    def test_bad_settings_are_refused_before_the_search(self):
        for setting, message in [("laplace.rnak=3", "did you mean 'rank'"),
                                 ("laplace.hessian=exact", "gauss-newton"),
                                 ("laplace.oversampling=5", "needs a number for `rank`"),
                                 ("predict.q=[{domain: u * p}]", "test function"),
                                 ("predict.q=[]", "the list is empty"),
                                 ("predict.q=[{boundary: u, where: river}]", "river"),
                                 ("predict.q=[{point: u, at: [3, 0]}]", "outside"),
                                 ("predict.q={terms: [{domain: u}], time: 1}", "steady"),
                                 ("mcmc.kernel=gpcn", "needs a Laplace approximation"),
                                 ("mcmc.step=2", "at most 1")]:
            with self.subTest(setting):
                self.assertIn(message, self.inverse(*RUN, status=2, sets=[setting]).stderr)
        self.assertIn("2 equal groups", self.inverse(*RUN, "--ensemble=2", status=2).stderr)
        self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
