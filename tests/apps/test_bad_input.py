"""Bad input gets status 2 and one message, and leaves earlier results as they were."""

import unittest

from support.command import CASE, CommandTest

TIME = "time={end: 1, steps: 2}"
SETTINGS = [
    (["state.u.oder=2"], "unknown key 'oder' in u; did you mean 'order'?"),
    (["obsevations=[]"], "did you mean 'observations'?"),
    (["map.rel_tolerence=1"], "rel_tolerance"),
    (["solver.precision=quad"], "solver.precision"),
    (["format=2"], "format 1"),
    (["mesh.file=a.msh"], "not both"),
    (["mesh={file: absent.msh}"], "absent.msh"),
    (["mesh.box={cells: [100000, 100000, 100000], element: hexahedron}"], "too many"),
    (["mesh.refine=20"], "mesh.refine: 1.76e+13 cells are too many"),
    (["mesh.box.cells=[4, 4, 4]"], "takes 2 counts"),
    (["state.u.dirichlet.0.where=[left]"], "xmin"),
    (["state.u.dirichlet.0.value=log(x - 5)"], "not finite"),  # found only by the solve
    (["state.u.initial=1"], "no `time`"),
    (["residual.0.domain=exp(k) * p"], "residual.0.domain"),
    (["residual.0.at=[0, 0]"], "unknown key 'at'"),
    (["parameter.m.prior=null"], "case.yaml:10: parameter.m: the key 'prior' is missing"),
    (["parameter.m.prior.gamma=-1"], "gamma"),
    (["parameter.idle={space: constant, prior: {type: gaussian, std: 1}}"], "idle"),
    (["observations.0.noise_std=0"], "a positive number"),
    (["observations.0.noise_std=null"], "give `noise_std`"),
    (["observations.0.file=absent.csv"], "cannot read absent.csv"),
    (["observations.0.experiment=a"], "unknown experiment 'a'"),
    (["probes.1=[2, 2]"], "probes.1"),
    ([TIME], "data.csv:1: no column 't'"),
    (["residual.1={point: p, at: [2, 0]}"], "outside the mesh"),
    (["time={end: 1, steps: 4, first_step: 0.5}"], "cannot grow"),
    (["time={end: 1, steps: 4, breaks: [2]}"], "within the run"),
    ([TIME, "observations=null", "probes.0={point: [0, 0], time: 3}"], "outside the run"),
]
TABLES = [
    ("x,y,value\n0.5,0.5,1\n\n1.5,0.5,1\n", [], "data.csv:4"),
    ("x,y,value,std\n0.5,0.5,1,1\n0.5,0.5,1,-1\n", [], "data.csv:3"),
    ("x,y,t,value\n0.5,0.5,1.5,1\n", [TIME], "data.csv:2"),
    ("x,y,value\n0.5,0.5,one\n", [], "data.csv:2: 'one' in column 'value'"),
]
CASES = [
    (CASE + "probes: []\n", "case.yaml:18: duplicate key 'probes'"),
    (CASE.replace("- domain: exp(m) * dot(grad(u), grad(p))", "- {domain: dot(grad(u), grad(p))}"),
     "case.yaml:14: `dot(grad(u)` ends before its parenthesis closes; inside {...} or [...], put"),
    ("", "case.yaml: the file is empty"),
]


class BadInput(CommandTest):
    def setUp(self):
        super().setUp()
        (self.folder / "out").mkdir()
        self.write("out/summary.json", "earlier")

    def refused(self, message, *arguments, **options):
        with self.subTest(message):
            done = self.inverse(*(arguments or ("run", "case.yaml", "--out", "out")), status=2,
                                **options)
            errors = [line for line in done.stderr.splitlines() if line.startswith("error: ")]
            self.assertEqual(len(errors), 1, done.stderr)
            self.assertIn(message, errors[0])
            files = [path.name for path in self.folder.glob("out/[!.]*")]
            self.assertEqual(files, ["summary.json"])
            self.assertEqual(self.read("out/summary.json"), "earlier")

    def test_settings(self):
        for sets, message in SETTINGS:
            self.refused(message, sets=sets)

    def test_tables(self):
        for text, sets, message in TABLES:
            self.write("data.csv", text)
            self.refused(message, sets=sets)

    def test_case_files(self):
        for text, message in CASES:
            self.write("case.yaml", text)
            self.refused(message)

    def test_command_lines(self):
        self.refused("did you mean 'forward'?", "foward")
        self.refused("did you mean '--out'?", "run", "case.yaml", "--ou", "out")
        self.refused("usage: inverse run CASE --out DIR", "run", "case.yaml")
        self.refused("--device", "run", "case.yaml", "--out", "out", "--device", "abacus")
        options = ("run", "case.yaml", "--out", "out", "--device-options")
        self.refused("NAME=VALUE", *options, "deterministic=true,host_rows")
        self.refused("host_rows", *options, "deterministic=true,host_row=5")
        self.refused("cannot read absent.yaml", "run", "absent.yaml", "--out", "out")
        self.refused("cannot write to the folder", "run", "case.yaml", "--out", "data.csv/out")
        self.refused("data.csv", "mesh", "data.csv")

    def test_three_ranks_give_one_message(self):
        self.refused("cannot read absent.csv", sets=["observations.0.file=absent.csv"], ranks=3)
        self.refused("cannot write", "run", "case.yaml", "--out", "data.csv/out", ranks=3)
        self.write("data.csv", TABLES[0][0])
        self.refused("data.csv:4", ranks=3)


if __name__ == "__main__":
    unittest.main()
