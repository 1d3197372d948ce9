"""Assembly, products and solves, on one core."""

import json
import math
import re

from suite.bench import Bench

# The element, its order, the cells a side, and the least ratio to DOLFINx.
ASSEMBLIES = [("quad", 1, 600, 3), ("quad", 2, 300, 3), ("quad", 3, 200, 3), ("hex", 1, 70, 3),
              ("hex", 2, 34, 8), ("hex", 3, 23, 8), ("tri", 1, 600, 3), ("tri", 2, 300, 3),
              ("tet", 1, 70, 3), ("tet", 2, 34, 3)]
ENERGY = 2 * (math.e - 1) * (math.sqrt(math.e) - 1)
PEER_FLAGS = ["-O3 -march=native", "-O3 -march=native -ffast-math"]


def time_dolfinx(bench: Bench, element: str, order: int, cells: int, flags: str) -> float:
    run = json.loads(bench.peer("dolfinx_assembly.py", element, order, cells, "--repeats=3",
                                f"--cflags={flags}"))
    return float(min(run[kind]["us_per_element"] for kind in ("native", "petsc")))


def assembly(bench: Bench) -> None:
    """The two programs run in turn, and each one's best counts."""
    for element, order, side, least in ASSEMBLIES:
        cells, name = side // 2 if bench.quick else side, f"{element} {order}"
        runs, peers = [bench.program("bench_assembly", element, order, cells)], []
        for flags in PEER_FLAGS if bench.options.peers and not bench.quick else []:
            peers.append(time_dolfinx(bench, element, order, cells, flags))
            runs.append(bench.program("bench_assembly", element, order, cells))
        ours = min(runs, key=lambda run: run["us_per_element"])
        bench.check(f"the energy of {name}", ours["energy"], ENERGY, 1e-6)
        seconds = 1e-6 * ours["us_per_element"] * ours["elements"]
        bench.record(name, ours["us_per_element"], "us/element",
                     bandwidth_share=16 * ours["nnz"] / seconds / bench.limits["bytes_per_second"])
        if peers:
            bench.record(f"{name} against DOLFINx", min(peers) / ours["us_per_element"], "times",
                         least=least, peer_us_per_element=min(peers))


def product_flops(order: int) -> int:
    """Of sum factorization in even-odd form on a hexahedron, to the points and back."""
    nodes, points = order + 1, order + 2
    tables = 2 * nodes**2 + 3 * nodes * points + 3 * points**2
    folds = nodes**2 + 2 * nodes * points + 3 * points**2
    return 2 * nodes * (points * tables + folds) + 3 * points**2 * (points + nodes)


def products(bench: Bench) -> None:
    for order, cells, least in [(2, 32, 3), (3, 16, 10), (4, 16, 15)]:
        run = bench.program("bench_product", "hexahedron", order, cells)
        bench.check(f"hex {order} against the matrix", run["energy_difference"], 0, 1e-12)
        rate = 1e6 * run["double"] / run["dofs"] * cells**3 * product_flops(order)
        bench.record(f"hex {order}, double", run["double"], "Mdof/s",
                     peak_share=rate / bench.limits["flops_per_second"])
        bench.record(f"hex {order}, single", run["single"], "Mdof/s")
        bench.record(f"hex {order}, double, against hypre", run["ratio"], "times", least=least)


def solves(bench: Bench) -> None:
    for cells in (16, 32) if bench.quick else (16, 32, 64):
        output = bench.text("bench_solve", "diffusion", cells, "repeats=3")
        found = re.findall(r"to (\S+): (\d+) iterations in (\S+) s", output)
        bench.check(f"the solves at {cells}^3", len(found), 2, 0)
        for tolerance, steps, seconds in found:
            name = f"{cells}^3 to {tolerance}"
            bench.record(name, float(seconds), "s")
            bench.record(name, int(steps), "iterations")
