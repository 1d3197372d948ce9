"""Features of a case in unusual combinations, against closed forms and finite differences."""

import json
import math
import unittest

from support.command import SOURCE, CommandTest

MESHES = SOURCE / "tests/fem/meshes"
# 2 x 1 in map coordinates: triangles west of a fault, and quadrilaterals east of it.
PLATE = str(MESHES / "plate-4.1-text.msh")
EAST, NORTH = 500000, 6000000
LOCAL = {"X": f"x - {EAST}", "Y": f"y - {NORTH}"}
FAULT = 6
SMOOTH = {"type": "bilaplacian", "gamma": 0.5, "delta": 2}
NORMAL = {"type": "gaussian", "mean": 0.5, "std": 0.3}
LAPLACE = "dot(grad(u), grad(p))"


def box(element, *cells, **more):
    return {"box": {"element": element, "cells": cells, **more}}


def state(order, value=None, where=None, **more):
    conditions = [{"value": value, "where": where}] if value is not None else None
    return {"u": {"order": order, "test": "p", "dirichlet": conditions, **more}}


def readings(of, noise=0.1):
    return [{"of": of, "file": "data.csv", "noise_std": noise}]


def number(**prior):
    return {"space": "constant", "prior": {"type": "gaussian", **prior}}


class Combinations(CommandTest):
    def table(self, header, *rows, name="data.csv"):
        self.write(name, "\n".join([header, *(",".join(map(repr, row)) for row in rows)]))

    def state_case(self, **case):
        self.write("case.yaml", json.dumps(case))

    def probed(self, field="u", command="forward", **options):
        return [probe["map"][field] for probe in self.solve(command, **options)["probes"]]

    def check_derivatives(self, ranks=1):
        self.inverse("verify", "case.yaml", ranks=ranks)

    def test_a_cubic_on_a_refined_mixed_mesh_with_overlapping_groups(self):
        places = [(0.3, 0.4), (1, 0.7), (1.6, 0.2)]
        self.state_case(
            mesh={"file": PLATE, "refine": 1}, define=LOCAL,
            state=state(3, "X^2 * Y + X", ["river", 5]),
            residual=[{"domain": f"{LAPLACE} + 2 * Y * p", "where": ["west half", "all"]},
                      {"boundary": "-dot([2 * X * Y + 1, X^2], n) * p"}],
            probes=[(EAST + x, NORTH + y) for x, y in places])
        for ranks in (1, 3):
            self.assert_close(self.probed(ranks=ranks), [x * x * y + x for x, y in places], 1e-7)

    def test_a_source_and_a_fixed_value_on_interior_facets(self):
        case = {"mesh": {"file": PLATE, "refine": 1},
                "probes": [(EAST + 0.5, NORTH + 0.3), (EAST + 1.5, NORTH + 0.6)]}
        self.state_case(**case, state=state(2, 0, ["river"]),
                        residual=[{"domain": LAPLACE}, {"boundary": "-3 * p", "where": [FAULT]}])
        self.assert_close(self.probed(ranks=3), [1.5, 3], 1e-7)
        self.state_case(**case, state=state(2, 1, [FAULT]),
                        residual=[{"domain": f"{LAPLACE} - 2 * p"}])
        self.assert_close(self.probed(ranks=3), [1.75, 1.75], 1e-7)

    def test_curved_cells_hold_a_linear_field(self):
        for name in ("triangle6", "quadrilateral8", "tetrahedron10", "hexahedron27"):
            solid = "hedron" in name
            self.state_case(
                mesh={"file": str(MESHES / f"ring-{name}.msh"), "refine": int(not solid)},
                state=state(3),
                residual=[{"domain": LAPLACE},
                          {"boundary": "(u - 2 * x + y - 2 * n[0] + n[1]) * p"}],
                probes=[[1.4, 1.41, 0.3][:2 + solid], [0.2, 1.1, 0.9][:2 + solid]])
            self.assert_close(self.probed(), [1.39, -0.7], 1e-8)

    def test_two_cells_with_a_value_each_on_three_ranks(self):
        # Each cell's mean of u is its m, so the readings and the prior weigh in directly.
        self.table("x,y,value,std", (0.2, 0.5, 1, 0.3), (0.9, 0.5, 2, 0.1))
        self.state_case(
            mesh=box("quadrilateral", 2, 1), state=state(1),
            parameter={"m": {"order": 0, "prior": NORMAL}},
            residual=[{"domain": "(u - m) * p"}], laplace={"rank": 2},
            observations=[{"of": "m + 0 * u", "file": "data.csv"}],
            predict={"total": [{"domain": "u"}]}, probes=[(0.1, 0.1), (0.6, 0.9)])
        summary = self.solve("run", ranks=3)
        self.assert_close([probe["map"]["m"] for probe in summary["probes"]], [0.75, 1.85], 1e-6)
        self.assert_close([probe["posterior_std"]["m"] for probe in summary["probes"]],
                          [math.sqrt(0.045), math.sqrt(0.009)], 1e-6)
        self.assert_close(summary["predict"]["total"]["linearized_std"], math.sqrt(0.054) / 2, 1e-6)

    def test_a_rotating_vector_with_an_unknown_start(self):
        # Backward Euler divides u[0] + i u[1] by 1 + i dt at each step.
        levels = [1 / (1 + 0.5j) ** step for step in range(5)]
        seen = (0.6 * levels[2] + 0.4 * levels[3]).imag
        self.table("x,y,z,t,value", (0.3, 0.3, 0.6, 2.2, -1))
        self.state_case(
            mesh=box("tetrahedron", 1, 1, 1), time={"start": 1, "end": 3, "steps": 4},
            state=state(2, components=2, initial=["c", 0]), parameter={"c": number(std=2)},
            residual=[{"domain": "dot((u - old(u)) / dt + [[0, -1], [1, 0]] * u, p)"}],
            observations=readings("u[1]"), probes=[(0.5, 0.2, 0.1)])
        start = -seen * 100 / (seen**2 * 100 + 0.25)
        self.assert_close(self.probed(command="run", ranks=3)[0],
                          [start * levels[4].real, start * levels[4].imag], 1e-6)

    def test_a_dirichlet_value_in_si_units(self):
        # u = 1e7 + c (1 - x / 2000) whatever the mobility.
        self.table("x,y,value", (500, 40, 1.15e7))
        self.state_case(
            mesh=box("quadrilateral", 4, 2, upper=[2000, 100]),
            state={"u": {"order": 2, "test": "p", "dirichlet": [
                {"where": ["xmin", "xmax"], "value": 1e7}, {"where": "xmin", "value": "1e7 + c"}]}},
            parameter={"c": number(std=1e6), "k": number(mean=1e-13, std=1e-14)},
            residual=[{"domain": f"k / 1e-3 * {LAPLACE}"}],
            observations=readings("u", 1e5), laplace={"rank": 2})
        found = self.solve("run")["parameters"]
        precision = 0.75**2 / 1e10 + 1e-12
        self.assert_close(found["c"]["map"], 0.75 * 1.5e6 / 1e10 / precision, 2)
        self.assert_close(found["c"]["posterior_std"], precision**-0.5, 1)
        self.assert_close(found["k"]["posterior_std"], 1e-14, 1e-19)

    def test_parameters_of_very_different_sizes_both_converge(self):
        # u = 2e-6 x / k, and the gradient's norm sees k alone. The residuals are those of the
        # conditions for a minimum.
        self.table("x,y,value", (1, 0.5, 4e7))
        self.table("x,y,value", (1, 0.5, 2.0), name="rate.csv")
        self.state_case(
            mesh=box("triangle", 2, 2), state=state(1, 0, "xmin"),
            parameter={"k": number(mean=1e-13, std=1e-13), "q": number(mean=1e6, std=1e6),
                       "b": number(std=1)},
            map={"rel_tolerance": 1e-7},
            residual=[{"domain": f"k * {LAPLACE}"}, {"boundary": "-2e-6 * p", "where": "xmax"}],
            observations=[*readings("u", 1e6),
                          {"of": "exp(q / 2e6) + 0 * b * u", "file": "rate.csv", "noise_std": 0.5},
                          {"of": "b", "file": "rate.csv", "noise_std": 1}])
        found = self.solve("run")["parameters"]
        scaled = found["q"]["map"] / 1e6
        grown = math.exp(scaled / 2)
        k = found["k"]["map"] / 1e-13
        self.assert_close(k - 1 - (20 / k - 40) * 20 / k**2, 0, 1e-3)
        self.assert_close(2 * (grown - 2) * grown + scaled - 1, 0, 1e-3)
        self.assert_close(found["b"]["map"], 1, 1e-3)

    def test_a_water_table_needs_no_guess(self):
        # The transmissivity vanishes at the default guess, and u^2 is linear.
        self.state_case(
            mesh=box("triangle", 4, 3), state=state(4, "sqrt(100 + 44 * x)", ["xmin", "xmax"]),
            residual=[{"domain": f"u * {LAPLACE}"}], probes=[(0.4, 0.5)])
        for ranks in (1, 3):
            self.assert_close(self.probed(ranks=ranks), [math.sqrt(117.6)], 1e-7)

    def test_a_slender_beam_bends_far(self):
        # An inextensible rod's tip falls by 0.30172 of its length where P L^2 = E I.
        self.state_case(
            mesh=box("quadrilateral", 8, 1, lower=[0, -0.01], upper=[1, 0.01]),
            state=state(4, 0, "xmin", components=2), define={"F": "I + grad(u)"},
            residual=[{"domain": "inner(F * (transpose(F) * F - I) / 2, grad(p))"},
                      {"boundary": "0.02^2 / 12 * p[1]", "where": "xmax"}], probes=[(1, 0)])
        self.assert_close(self.probed()[0][1], -0.30172, 2e-4)

    def test_cell_size_and_branches(self):
        for element, cells, size in (("triangle", (2, 4), 5**0.5 / 8),
                                     ("hexahedron", (1, 1, 2), 0.75)):
            self.state_case(
                mesh={**box(element, *cells), "refine": 1}, state=state(1),
                residual=[{"domain": "(u - where(x < 2, h, log(x - 2))) * p"}],
                probes=[[0.3] * len(cells)])
            self.assert_close(self.probed(), [size])

    def test_derivatives_on_a_mixed_mesh_with_parameters_everywhere(self):
        self.table("x,y,t,value",
                   *((EAST + 0.3 * i, NORTH + 0.15 * i, 0.15 * i, 1) for i in range(6)))
        self.state_case(
            mesh={"file": PLATE}, define=LOCAL, time={"end": 1, "steps": 3, "first_step": 0.1},
            state=state(2, "exp(m) * t + c^2", ["river", FAULT], initial="sin(m) * c + X"),
            parameter={"m": {"order": 3, "prior": SMOOTH}, "c": number(mean=1, std=0.2),
                       "k": {"order": 0, "prior": NORMAL}},
            residual=[{"domain": f"(u - old(u)) / dt * p + (exp(k) + h * u^2) * {LAPLACE}"},
                      {"domain": "dot(grad(m), grad(old(u))) * p / 9", "where": ["west half"]},
                      {"boundary": "exp(k + m) * u * p", "where": [5]},
                      {"point": "-c * k * p", "at": [EAST + 1.4, NORTH + 0.6]}],
            observations=readings("exp(k) * grad(u)[0] + m * u"))
        self.check_derivatives(ranks=3)

    def test_derivatives_of_a_curved_solid_in_large_strain(self):
        self.table("x,y,z,value", (1.2, 0.5, 0.5, 0.1), (0.3, 1.7, 0.9, 0))
        self.state_case(
            mesh={"file": str(MESHES / "ring-hexahedron20.msh")}, state=state(2, components=3),
            parameter={"m": {"order": 2, "prior": SMOOTH}}, define={"F": "I + grad(u)"},
            residual=[{"domain": "inner(exp(m) * F + (log(det(F)) - exp(m)) * transpose(inv(F)), "
                                 "grad(p))"},
                      {"boundary": "dot(u + 0.1 * z * n, p)"}],
            observations=readings("det(F) + u[2]"))
        self.check_derivatives()


if __name__ == "__main__":
    unittest.main()
