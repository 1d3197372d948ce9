"""The keys of a case file, on problems whose answers are known in closed form."""

import math
import statistics
import unittest
from xml.etree import ElementTree

from support.command import SOURCE, CommandTest

ZONES = SOURCE / "tests/apps/cases/zoned-aquifer/case.yaml"
FORWARD_ONLY = ("observations=null", "parameter=null")


def projection(expression):
    """Settings under which u equals the expression, if its space holds that."""
    return ("state.u.dirichlet=null", f"residual.0.domain=(u - ({expression})) * p")


class Keys(CommandTest):
    def probed(self, *sets, **options):
        return [probe["map"]["u"] for probe in self.solve("forward", *sets, **options)["probes"]]

    def test_forward_reports_costs_probes_and_residuals(self):
        summary = self.solve("forward", "mesh.refine=1")
        self.assertEqual(summary["dofs"], {"state": 17**2, "parameter": 9**2})
        self.assert_close(summary["initial"]["misfit"], (5**2 + 8**2 + 3**2) / 2, 1e-6)
        self.assert_close(summary["probes"][0]["map"]["u"], 0.3)
        self.assert_close(self.column("out/predicted-data.csv", "residual"), [-0.05, -0.08, -0.03])
        self.assertIn(b'Name="m"', (self.folder / "out/fields.vtu").read_bytes())

    def test_noise_has_a_column_and_a_relative_part(self):
        self.write("data.csv", "East;y;head (m);sigma\n0,5;0,5;0,6;0,04\n0,1;0,1;-99;1\n")
        summary = self.solve("forward", "observations.0.relative_noise=0.1",
                             "observations.0.columns={x: east, value: head, std: sigma}",
                             "observations.0.missing=-99")
        self.assert_close(summary["initial"]["misfit"], (0.1 / (0.04 + 0.1 * 0.5))**2 / 2)
        self.assertIn("skipped 1 of 2 rows", summary["warnings"][0])

    def test_columns_that_look_meant_get_a_warning(self):
        self.write("data.csv", "x,y,z,t,who,value\n.5,.5,1,0,a,1\n.5,.5,2,0,b,1\n")
        done = self.inverse("forward", "case.yaml", "--out", "out")
        self.assertIn("ignored columns: z, t, who", done.stdout)
        self.assertEqual(done.stderr.count("is ignored"), 2)

    def test_tables_and_fields(self):
        self.write("law.csv", "T,k\n2,5\n0,1\n")
        self.write("grid.csv", "x,y,phi\n0,0,0\n1,0,1\n0,1,2\n1,1,3\n")
        values = self.probed(*FORWARD_ONLY, *projection("law(x) + 10 * phi"),
                             "tables.law={file: law.csv, interpolation: linear, outside: error}",
                             "fields.phi={file: grid.csv, interpolation: linear}")
        self.assert_close(values, [1.6 + 15])

    def test_values_by_region(self):
        def zones(*sets):
            return self.solve("forward", *sets, case=ZONES)

        listed = zones("parameter.logK.value=[0.2, 0.7, 1.5, 0.5, 0, -0.5, 0, 0]")
        mapped = zones("parameter.logK.value={chalk: 3 / 2, 3: 0.7}")
        self.assertEqual(listed["parameters"], mapped["parameters"])
        known = zones("parameter.logK=null",
                      "fields.logK.regions=[0.2, 0.7, 1.5, 0.5, 0, -0.5, 0, 0]")
        self.assert_close(known["initial"]["misfit"], listed["initial"]["misfit"], 1e-6)

    def test_experiments_from_a_table_with_readings_of_several_points(self):
        self.write("runs.csv", "Name;GAIN;remark\nlow;0,5;first go\nhigh;4;\n")
        self.write("data.csv", "experiment,M_x,M_y,N_x,N_y,K,value\n"
                               "high,0.75,1.05,0.25,1,3,0\nlow,0.9,0.98,0.1,1,2,0\n")
        values = self.probed(
            "experiments={file: runs.csv}", "state.u.dirichlet.0.value=gain * x",
            "observations.0.of=K * (at(u, M) - at(u, N))", "observations.0.points=[M, N]",
            "observations.0.snap={to: [ymax], within: 0.1}", "output.experiments=all",
            "probes.1={point: [0.3, 0.6], experiment: high}", ranks=3)
        self.assert_close(values, [0.15, 1.2])
        self.assert_close(self.column("out/predicted-data.csv", "predicted"), [6, 0.8])
        self.assertTrue((self.folder / "out/state-2.vtu").exists())

    def test_time_with_growing_steps_a_break_and_a_schedule(self):
        self.write("rate.csv", "t,rate\n0,2\n8,-1\n")
        values = self.probed(
            *FORWARD_ONLY, "state.u.dirichlet=null", "state.u.initial=x",
            "residual.0.domain=((u - old(u)) / dt - rate(t)) * p",
            "tables.rate={file: rate.csv, interpolation: step}",
            "time={start: 1, end: 11, steps: 5, first_step: 1, breaks: [8]}",
            "probes.1={point: [0.3, 0.6], time: 3}")
        self.assert_close(values, [0.3 + 14 - 3, 0.3 + 4])
        series = ElementTree.parse(self.folder / "out/state.pvd")
        frames = [frame.attrib for frame in series.findall(".//DataSet")]
        self.assert_close([float(frame["timestep"]) for frame in frames], [1, 2, 4, 8, 9, 11])
        self.assertTrue(all((self.folder / "out" / one["file"]).exists() for one in frames))

    def test_readings_of_a_parameter_need_no_time(self):
        summary = self.solve("forward", "time={end: 1, steps: 2}", "observations.0.of=m",
                             "parameter.m.value=x")
        self.assert_close(summary["initial"]["misfit"], (5**2 + 8**2 + 3**2) / 2)

    def test_a_guess_chooses_the_root(self):
        for guess in (-1, 1):
            values = self.probed(*FORWARD_ONLY, "state.u.dirichlet=null", f"state.u.guess={guess}",
                                 "residual.0.domain=(u^2 - 4) * p")
            self.assert_close(values, [2 * guess])

    def test_a_zero_mean_fixes_the_constant(self):
        values = self.probed(*FORWARD_ONLY, "state.u.dirichlet=null", "state.u.zero_mean=true",
                             "residual.0.domain=dot(grad(u) - [1, 0], grad(p))")
        self.assert_close(values, [-0.2])

    def test_a_constant_has_the_posterior_mean_of_a_linear_model(self):
        summary = self.solve("run", *projection("m"),
                             "parameter.m={space: constant, prior: {type: gaussian, std: 0.01}}")
        self.assert_close(summary["parameters"]["m"]["map"], (0.25 + 0.58 + 0.83) / 4)

    def test_synthetic_data_lead_back_to_their_truth(self):
        points = [(i / 20, j / 20) for i in range(21) for j in range(21)]
        self.write("data.csv", "x,y\n" + "".join(f"{x},{y}\n" for x, y in points))
        sets = (*projection("m"), "parameter.m.truth=1 + x * y",
                "parameter.m.prior={type: bilaplacian, std: 1, correlation_length: 1}")
        self.inverse("synthesize", "case.yaml", "--out", "trial", "--seed", 5, sets=sets)
        values = self.column("trial/synthetic-data.csv", "value")
        noise = [value - 1 - x * y for value, (x, y) in zip(values, points)]
        self.assert_close(statistics.pstdev(noise, 0), 0.01, 4 * 0.01 / math.sqrt(2 * len(noise)))
        self.inverse("synthesize", "case.yaml", "--out", "again", "--seed", 5, sets=sets, ranks=3)
        self.assert_close(self.column("again/synthetic-data.csv", "value"), values)
        error = self.solve("run", case="trial/synthetic.yaml")["truth_error"]["m"]
        self.assert_close([error["initial"]["relative"], error["initial"]["max"]], [1, 2])
        self.assertLess(error["map"]["rms"], 0.01)

    def test_a_prior_sample_is_the_truth_where_none_is_given(self):
        self.inverse("synthesize", "case.yaml", "--out", "trial", "--seed", 2)
        self.assertIn("truth_seed: 2", self.read("trial/synthetic.yaml"))
        summary = self.solve("run", case="trial/synthetic.yaml")
        self.assertGreater(summary["truth_error"]["m"]["initial"]["rms"], 0)


if __name__ == "__main__":
    unittest.main()
