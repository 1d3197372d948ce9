"""The command against answers that another finite element code computed."""

import json
import unittest

from support.command import SOURCE, CommandTest

CASES = SOURCE / "tests/apps/cases"


class Answers(CommandTest):
    def check(self, name, ranks):
        expected = json.loads((CASES / name / "expected.json").read_text())
        tolerance = expected["tolerance"]
        summary = self.solve("run", "laplace.samples=0", case=CASES / name / "case.yaml",
                             ranks=ranks)
        self.assertEqual(summary["dofs"], expected["dofs"])
        self.assertIs(summary["map"]["converged"], True)
        for section, key, bound in [("initial", "cost", "initial"), ("map", "cost", "map_cost"),
                                    ("initial", "gradient_norm", "initial"),
                                    ("map", "regularization", "map_terms")]:
            wanted = expected[section][key]
            self.assert_close(summary[section][key], wanted, tolerance[bound] * wanted)
        for field in expected["probes"][0]["map"]:
            got, wanted = ([probe["map"][field] for probe in one["probes"]]
                           for one in (summary, expected))
            self.assert_close(got, wanted, tolerance["probe_map"] * max(map(abs, wanted)))
        chi_squared = sum(table["chi_squared"] for table in summary["observations"])
        self.assert_close(chi_squared / 2, summary["map"]["misfit"], 1e-8 * chi_squared)
        self.check_posterior(summary, expected)

    def check_posterior(self, summary, expected):
        tolerance = expected["tolerance"]
        values, wanted_values = (one["laplace"]["eigenvalues"] for one in (summary, expected))
        for value, wanted in zip(values, wanted_values, strict=True):
            self.assert_close(value, wanted, tolerance["eigenvalues"] * (1 + abs(wanted)))
        for probe, wanted_probe in zip(summary["probes"], expected["probes"], strict=True):
            for key in ("prior_std", "posterior_std"):
                for field, wanted in wanted_probe[key].items():
                    self.assert_close(probe[key][field], wanted, tolerance[key] * wanted)
        for name, prediction in expected.get("predict", {}).items():
            for key, bound in [("map", "predict_map"), ("linearized_std", "predict_std")]:
                self.assert_close(summary["predict"][name][key] / prediction[key], 1,
                                  tolerance[bound])

    def test_an_anisotropic_prior(self):
        self.check("subsurface-quad-p3", ranks=1)

    def test_zones_on_a_mesh_file(self):
        self.check("zoned-aquifer", ranks=1)
        self.check("zoned-aquifer", ranks=3)

    def test_experiments(self):
        self.check("pumping-tests", ranks=1)

    def test_time(self):
        self.check("transient-heat", ranks=1)

    def test_verify_passes(self):
        done = self.inverse("verify", CASES / "zoned-aquifer/case.yaml", "--out", "out")
        self.assertIn("passed", done.stdout)
        self.assert_close(self.summary()["verify"]["gradient_slope"], 1, 0.1)

    def test_mesh_describes_a_file(self):
        for ranks in (1, 3):
            done = self.inverse("mesh", CASES / "zoned-aquifer/zones.msh", "--json", ranks=ranks)
            mesh = json.loads(done.stdout)
            regions = [group for group in mesh["groups"] if group["dimension"] == 2]
            self.assertEqual((mesh["dimension"], len(regions)), (2, 8))
            self.assertEqual(mesh["cells"], {"triangle": sum(one["elements"] for one in regions)})
            self.assert_close(mesh["measure"], 2.13375)


if __name__ == "__main__":
    unittest.main()
