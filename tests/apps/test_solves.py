"""Forward problems that are badly scaled, singular or unsolvable, against their exact answers."""

import unittest

from support.command import CommandTest

METHODS = ["solver.method=multigrid", "solver.method=amg", "solver.method=direct"]
LAPLACE = "dot(grad(u), grad(v))"
HELD = "dirichlet: [{where: [xmin, xmax], value: 0}]"


def case(*terms, state="", order=2, cells="[12, 12]", probe="[0.5, 0.5]", rest=""):
    element = "quadrilateral" if cells.count(",") == 1 else "hexahedron"
    residual = "".join(f"  - {term}\n" for term in terms)
    return (f"mesh: {{box: {{cells: {cells}, element: {element}}}}}\n"
            f"state:\n  u: {{order: {order}, test: v, {state}}}\n"
            f"residual:\n{residual}probes: [{probe}]\n{rest}")


class Solves(CommandTest):
    def value(self, text, *sets, **options):
        self.write("case.yaml", text)
        return self.solve("forward", *sets, **options)["probes"][0]["map"]["u"]

    def refusal(self, text, *sets, status, **options):
        self.write("case.yaml", text)
        return self.inverse("forward", "case.yaml", "--out", "out", status=status, sets=sets,
                            **options).stderr

    def test_a_penalty_does_not_hide_the_interior(self):
        for penalty in ("1", "1e18"):
            robin = f"{{boundary: {penalty} * (u - 100) * v, where: [xmin]}}"
            # Both have the solution 100 + x - x^2 / 2.
            for terms in (f"{LAPLACE} - v", f"{LAPLACE} + (grad(u)[0] - 2 + x) * v"):
                for method in METHODS:
                    text = case(f"domain: 1e-12 * ({terms})", robin)
                    self.assert_close(self.value(text, method), 100.375, 1e-6)
        self.assert_close(self.value(text, METHODS[0], ranks=2), 100.375, 1e-6)

    def test_a_large_field_does_not_hide_a_small_one(self):
        held = "dirichlet: [{where: [xmin], value: 0}]"
        text = case(f"domain: 1e-3 * {LAPLACE} - 1e-23 * v + (p - 1e6) * q", state=held)
        for method in ("solver.method=jacobi", *METHODS):
            value = self.value(text, method, "state.p={order: 1, test: q}")
            self.assert_close(1e20 * value, 0.375, 1e-8)

    def test_a_stiff_inclusion_is_not_singular(self):
        for contrast, method in (("1e11", METHODS[2]), ("1e10", METHODS[1]), ("1e14", METHODS[0])):
            text = case(f'domain: "where(abs(x - 0.5) < 0.25, {contrast}, 1) * {LAPLACE}"',
                        state="dirichlet: [{where: [xmin, xmax], value: x}]", cells="[32, 32]")
            self.assert_close(self.value(text, method), 0.5, 1e-7)

    def test_a_warm_start_is_judged_by_every_row(self):
        self.write("data.csv", "x,y,value\n1,0.5,100.25\n")
        self.write("case.yaml", case(
            f"domain: 1e-12 * (k * {LAPLACE} - v)", "{boundary: (u - 100) * v, where: [xmin]}",
            rest="parameter: {k: {space: constant, prior: {type: lognormal, median: 1, std: 1}}}\n"
                 "observations: [{of: u, file: data.csv, noise_std: 1.0e-4}]\n"))
        found = self.solve("run", METHODS[0])["probes"][0]["map"]
        self.assert_close([found["k"], found["u"]], [2, 100.1875], 1e-5)

    def test_a_solution_that_is_not_unique_is_refused(self):
        rollers = ("components: 2, dirichlet: [{where: [ymin], component: 0, value: 0}, "
                   "{where: [xmin], component: 1, value: 0}]")
        pressed = ("domain: inner(sym(grad(u)), grad(v))", '{boundary: "-dot(n, v)"}')
        stiffening = ("domain: (1 + div(u)^2) * inner(sym(grad(u)), grad(v))", pressed[1])
        cut_off = f'domain: "where(abs(x - 0.625) < 0.125, 0, 1) * {LAPLACE}"'
        for text in (case(*pressed, state=rollers), case(*stiffening, state=rollers),
                     case(cut_off, state="dirichlet: [{where: [xmin], value: 1}]", order=1,
                          cells="[4, 4]")):
            for method in METHODS:
                self.assertIn("singular", self.refusal(text, method, status=3))
        self.assertIn("singular", self.refusal(text, status=3, ranks=3))

    def test_a_weak_hold_is_not_singular(self):
        text = case(f"domain: {LAPLACE} - 1e-9 * v", "{boundary: 1e-9 * u * v, where: [xmin]}")
        for method in METHODS:
            self.assert_close(self.value(text, method), 1, 1e-3)

    def test_loads_must_balance_under_a_zero_mean(self):
        def fluxes(outflow):
            return case(f"domain: {LAPLACE}", "{boundary: -v, where: [xmax]}",
                        f"{{boundary: {outflow} * v, where: [xmin]}}", state="zero_mean: true",
                        probe="[1, 0.5]")

        for method in METHODS:
            self.assert_close(self.value(fluxes(1), method), 0.5)
            self.assertIn("must balance", self.refusal(fluxes(0.95), method, status=2))
        self.assertIn("must balance", self.refusal(fluxes(0), status=2, ranks=2))

    def test_an_enclosed_flow_must_let_out_what_enters(self):
        def channel(outflow):
            walls = ('{where: [ymin, ymax], value: "[0, 0]"}, '
                     '{where: [xmin], value: "[y * (1 - y), 0]"}, '
                     f'{{where: [xmax], value: "[{outflow} * y * (1 - y), 0]"}}')
            return case("domain: inner(grad(u), grad(v)) - p * div(v) - div(u) * q", cells="[4, 4]",
                        state=f"components: 2, dirichlet: [{walls}]")

        pressure = "state.p={order: 1, test: q, zero_mean: true}"
        self.assert_close(self.value(channel(1), pressure), [0.25, 0])
        self.assertIn("must balance", self.refusal(channel(0.5), pressure, status=2))

    def test_a_jacobian_may_be_singular_at_the_guess(self):
        river = '{boundary: "(max(u, 30) - 35) * v", where: [xmin]}'
        radiation = "{boundary: 1e-8 * u^4 * v, where: [xmin]}"
        for text, expected, tolerance in [
                (case(f"domain: {LAPLACE} - v", river), 36.375, 1e-8),
                (case(f"domain: {LAPLACE} - 81 * v", radiation), 300 + 81 * 0.375, 1e-7),
                (case(f"domain: u * {LAPLACE} - v", state=HELD), 0.5, 1e-2),
                (case(f"domain: dot(grad(u), grad(u)) * {LAPLACE} - v", state=HELD),
                 0.75 * 0.5 ** (4 / 3), 1e-3)]:
            for method in METHODS:
                self.assert_close(self.value(text, method), expected, tolerance)
        self.assert_close(self.value(case(f"domain: {LAPLACE} - v", river), ranks=2), 36.375, 1e-8)

    def test_a_large_last_level_keeps_amg_symmetric(self):
        text = case(f"domain: {LAPLACE} - v", state=HELD, order=1, cells="[60, 60]")
        sets = ("solver.method=amg", "solver.amg.max_levels=2", "solver.fallback=false")
        self.assert_close(self.value(text, *sets), 0.125)

    def test_a_fallback_without_memory_is_no_failure_to_converge(self):
        text = case(f"domain: {LAPLACE} + grad(u)[0] * v - v", state=HELD, cells="[20, 20]")
        sets = ("solver.method=amg", "solver.max_iterations=1", "solver.direct_memory=8e-4")
        self.assertIn("lacks memory", self.refusal(text, *sets, status=1))

    def test_sparse_factors_repeat_their_bits(self):
        text = case(f"domain: exp(x * y) * {LAPLACE} - v", state=HELD, cells="[8, 8, 8]",
                    probe="[0.3, 0.4, 0.6]")
        expected = self.value(text)
        values = set()
        for _ in range(3):
            self.inverse("forward", "case.yaml", "--out", "out", "--device-options",
                         "deterministic=true", sets=METHODS[2:], ranks=3)
            values.add(self.summary()["probes"][0]["map"]["u"])
        self.assert_close(list(values), [expected])


if __name__ == "__main__":
    unittest.main()
