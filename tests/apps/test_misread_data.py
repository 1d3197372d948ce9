"""Data that could be misread give the right value, or a refusal that names the cause."""

import unittest

from support.command import CommandTest

CASE = """\
mesh: {box: {cells: [2, 2], element: triangle, upper: [100, 100]}}
state:
  u: {order: 1, test: p}
define: {f: 0}
residual:
  - domain: (u - f) * p
probes: [[50, 50]]
"""
READINGS = "observations=[{of: u, file: d.csv, noise_std: 1}]"
RUN = ("time={end: 800, steps: 8}", "residual.0.domain=((u - old(u)) / dt - f) * p")
CURVE = "tables.g={file: d.csv}"
STEPS = "tables.g={file: d.csv, interpolation: step}"
GRID = ("fields.g={file: d.csv}", "define.f=g")
EXPERIMENTS = ("experiments={file: d.csv}", "define.f=q")

# The unit square's lower right half, as one of two partitions.
PART_2 = """$MeshFormat\n2.2 0 8\n$EndMeshFormat
$Nodes\n3\n1 0 0 0\n2 1 0 0\n4 1 1 0\n$EndNodes
$Elements\n1\n1 2 4 7 1 1 1 1 2 4\n$EndElements
"""
PART_4 = """$MeshFormat\n4.1 0 8\n$EndMeshFormat
$Entities\n0 0 1 0\n1 0 0 0 1 1 0 1 7 0\n$EndEntities
$PartitionedEntities\n2\n0\n0 0 2 0
2 2 1 1 1 0 0 0 1 1 0 1 7 0\n3 2 1 1 2 0 0 0 1 1 0 1 7 0\n$EndPartitionedEntities
$Nodes\n1 3 1 3\n2 2 0 3\n1\n2\n3\n0 0 0\n1 0 0\n1 1 0\n$EndNodes
$Elements\n1 1 1 1\n2 2 2 1\n1 1 2 3\n$EndElements
"""


def grid(lines, hole=None, mark=-9999):
    """10 + x / 10, on the same lines along both axes."""
    return "x,y,g\n" + "".join(f"{x},{y},{mark if (x, y) == hole else 10 + x / 10}\n"
                               for x in lines for y in lines)


class MisreadData(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("case.yaml", CASE)

    def gives(self, value, table, *sets, **options):
        with self.subTest(table=table[:60], sets=sets):
            self.write("d.csv", table)
            summary = self.solve("forward", *sets, **options)
            found = (summary["initial"]["misfit"] if READINGS in sets
                     else summary["probes"][0]["map"]["u"])
            self.assert_close(found, value, 1e-5)

    def refuses(self, cause, table, *sets, **options):
        with self.subTest(table=table[:60], sets=sets):
            self.write("d.csv", table)
            done = self.inverse("forward", "case.yaml", "--out", "out", status=2, sets=sets,
                                **options)
            self.assertRegex(done.stderr, cause)

    def test_marked_rows(self):
        self.gives(7, "name,q\n#1,7\n#2,8\n", *EXPERIMENTS)
        self.gives(7, "#\tname\tq\n1\ta\t7\n", *EXPERIMENTS)
        self.gives(2, "t,g\n0,1\n#1,99\n2,3\n", CURVE, "define.f=g(1)")
        self.refuses("may be a comment", "name,q\n#north,7\nsouth,8\n", *EXPERIMENTS)

    def test_experiments(self):
        self.gives(7, "name,q\n,m3/d\nnorth,7\n", *EXPERIMENTS)
        self.gives(1.5, "name,q\nnorth,3/2\nsouth,8\n", *EXPERIMENTS)
        self.refuses("not a finite number", "name,q\nnorth,7\nsouth,(0.75)\n", *EXPERIMENTS)
        self.refuses("d.csv:3: the row names", "experiment,x,y,value\na,1,1,1\nb,1,1,1\n", READINGS,
                     "experiments=[{name: a}, {name: b}]", "observations.0.experiment=a")

    def test_temperature_is_not_time(self):
        self.gives(13, "depth,T\n0,10\n100,13\n500,25\n", CURVE, "define.f=g(100)")
        self.gives(13, "depth,t (degC)\n0,10\n100,13\n500,25\n", CURVE, "define.f=g(100)")
        self.gives(2, "T,g,c\n0,1,5\n2,3,5\n", CURVE, "define.f=g(1)")
        timed = (READINGS, *RUN, "define.f=1")
        for header in ("x,y,T,value", "X,Y,T (K),VALUE"):
            self.refuses("no column 't'", header + "\n1,1,100,102\n", *timed)
        for header in ("x,y,T (s),value", "X,Y,T,VALUE"):
            self.gives(2, header + "\n1,1,100,102\n", *timed)
        self.gives(2, "x,y,T,t\n1,1,102,100\n", *timed, "observations.0.columns={value: T}")

    def test_noise(self):
        def table(name):
            return f"x,y,value (m),{name}\n1,1,2,0.5\n"

        for name in ("Std. Dev.", "standard_deviation", "value_std"):
            self.gives(8, table(name), READINGS)
        for name in ("x_error", "error_code", "weight (kg)"):
            self.gives(2, table(name), READINGS)
        for name in ("sigma", "Uncertainty", "2std"):
            self.refuses("looks like the noise", table(name), READINGS)
        self.gives(2, table("sigma"), READINGS, "observations.0.columns={unused: sigma}")
        self.refuses("no standard deviation", table("weight"), READINGS)
        self.refuses("square root", table("variance"), READINGS,
                     "observations.0.columns={std: variance}")
        for name in ("std (%)", "std (cm)"):
            self.refuses("unit of the values", table(name), READINGS)

    def test_dates(self):
        self.refuses("d.csv:2: '3/5/2024' .* is a date", "name,q\na,3/5/2024\n", *EXPERIMENTS)
        self.refuses("is a date", "", "define.f=2024-03-05")
        self.gives(0.6, "name,q\na,3/5\n", *EXPERIMENTS)

    def test_schedules_cover_the_run(self):
        read = (*RUN, "define.f=g(t)")
        late, hours = "t,g\n1700000000,1\n1700000250,0\n", "t,g\n0,1\n0.1,2\n0.2,0\n"
        self.refuses("covers", late, STEPS, *read, ranks=2)
        self.gives(800, late, STEPS, *read, "tables.g.outside=hold")
        self.gives(275, late, STEPS, *RUN, "time.steps=16", "define={s: t - 25, f: g(s + 17e8)}")
        self.gives(100, "t,g\n0,1\n100,0\n", STEPS, *read)
        self.refuses("covers", hours, STEPS, *read)
        self.refuses("covers", "t,g\n0,1\n300,2\n", CURVE, *read)
        self.gives(800, "t,g\n0,1\n500,1\n", CURVE, *read)
        self.refuses("the mesh reads", "depth,g\n0,1\n100,2\n", CURVE, "define.f=g(-y)")

    def test_grids_cover_the_mesh(self):
        self.refuses("covers 0%", grid([5000, 5100]), *GRID)
        self.refuses("covers 30%", grid([0, 50]), *GRID, ranks=3)
        self.gives(510, grid([5000, 5100]), *GRID, "fields.g.outside=hold")
        self.gives(15, grid([10, 30, 50, 70, 90]), *GRID)
        self.refuses("covers", grid([0, 80]), *GRID, "fields.g.outside=error")

    def test_sentinels(self):
        lines = [0, 50, 100, 150]
        self.refuses("d.csv:12: -9999 .* missing", grid(lines, (100, 100)), *GRID, ranks=3)
        self.refuses("missing", grid(lines, (0, 0), 1.70141e38), *GRID)
        self.refuses("value is missing", grid(lines, (50, 50)), *GRID, "fields.g.missing=-9999")
        self.gives(15, grid(lines, (150, 100)), *GRID)
        self.gives(15, grid(lines, (150, 100)), *GRID, "fields.g.missing=-9999")
        curve = "t,g\n0,1\n800,1\n900,-999\n"
        self.gives(800, curve, CURVE, *RUN, "define.f=g(t)")
        self.refuses("d.csv:4: -999", curve, CURVE, *RUN, "define.f=g(t + 50)")
        self.refuses("missing", "name,q\na,1\nb,-9999\n", *EXPERIMENTS)
        readings = "x,y,value\n1,1,1\n2,2,-999\n"
        self.refuses("d.csv:3: -999", readings, READINGS)
        self.gives((1 + 999**2) / 2, readings, READINGS, "observations.0.missing=[]")
        self.gives(1001, "t,g\n0,-1500\n1,-999\n2,-400\n", CURVE, "define.f=g(1) + 2000")

    def test_one_file_of_a_partitioned_mesh(self):
        for text in (PART_2, PART_4):
            self.refuses("only partition 1", text, "mesh={file: d.csv}")

    def test_names_do_not_run_as_formulas(self):
        self.write("e.csv", "name,q\n=1+1,1\n@A1,2\n-5,3\n")
        self.write("d.csv", "experiment,x,y\n=1+1,1,1\n@A1,1,1\n-5,1,1\n")
        self.inverse("synthesize", "case.yaml", "--out", "trial",
                     sets=(READINGS, "experiments={file: e.csv}", "define.f=q"))
        self.solve("forward", case="trial/synthetic.yaml")
        rows = self.read("out/predicted-synthetic-d.csv").splitlines()[1:]
        self.assertEqual([row.split(",")[0].strip('"') for row in rows], ["'=1+1", "'@A1", "-5"])
        predicted = self.column("out/predicted-synthetic-d.csv", "predicted")
        self.assert_close(predicted, [1, 2, 3], 1e-6)


if __name__ == "__main__":
    unittest.main()
