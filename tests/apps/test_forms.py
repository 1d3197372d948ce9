"""Normals inside the mesh, schedules in other units, and long chains of definitions."""

import itertools
import unittest

from support.command import CommandTest

FENCE = """\
mesh: {file: fence.msh}
state:
  u: {order: 1, test: v}
parameter:
  k: {space: constant, prior: {type: gaussian, std: 1}}
residual:
  - domain: (u - k) * v
observations:
  - {of: k, file: data.csv, noise_std: 1}
predict:
  a: [{boundary: "n[0]", where: [1]}]
  b: [{boundary: "n[0]", where: [2]}]
"""
PULSE = """\
mesh:
  box: {cells: [1, 1], element: quadrilateral}
time: {end: 36000, steps: 10}
state:
  u: {order: 1, test: v}
tables: {rate: {file: rate.csv, interpolation: step, outside: hold}}
residual:
  - domain: ((u - old(u)) / dt - source) * v
probes: [[1, 1]]
"""


def write_fence(dimension, simplices):
    """A Gmsh 4.1 file of [0, 2] x [0, 2], or that times [0, 1], whose cells come in a mixed order
    and orientation. The facets at x = 1 face +x in group 1, and group 2 has them reversed."""
    points = list(itertools.product(range(3), range(3), range(dimension - 1)))

    def nodes(corners):
        return [points.index(corner) + 1 for corner in corners]

    cells = []
    for i, j in [(0, 0), (1, 1), (1, 0), (0, 1)]:
        ring = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)][::1 if j else -1]
        if dimension == 3 and simplices:
            for axes in itertools.permutations(range(3)):
                cells.append(nodes(tuple(c + (d in axes[:k]) for d, c in enumerate((i, j, 0)))
                                   for k in range(4)))
        else:
            cell = nodes((x, y, z) for z in range(dimension - 1) for x, y in ring)
            cells += [cell[:3], [cell[0], *cell[2:]]] if simplices else [cell]
    facets = [nodes([(1, j, 0), (1, j + 1, 0), (1, j + 1, 1), (1, j, 1)][:2 * dimension - 2])
              for j in range(2)]
    if dimension == 3 and simplices:
        facets = [half for facet in facets for half in (facet[:3], [facet[0], *facet[2:]])]
    types = {(2, True): (1, 2), (2, False): (1, 3), (3, True): (2, 4), (3, False): (3, 5)}
    total, label = len(facets) + len(cells), itertools.count(1)
    lines = ["$MeshFormat", "4.1 0 8", "$EndMeshFormat", "$Entities",
             "0 1 1 0" if dimension == 2 else "0 0 1 1", "1 0 0 0 2 2 1 2 1 -2 0",
             "1 0 0 0 2 2 1 1 3 0", "$EndEntities", "$Nodes", f"1 {len(points)} 1 {len(points)}",
             f"{dimension} 1 0 {len(points)}", *map(str, range(1, len(points) + 1)),
             *(" ".join(map(str, point)) for point in points), "$EndNodes", "$Elements",
             f"2 {total} 1 {total}"]
    for k, elements in enumerate((facets, cells)):
        lines.append(f"{dimension - 1 + k} 1 {types[dimension, simplices][k]} {len(elements)}")
        lines += [" ".join(map(str, [next(label), *element])) for element in elements]
    return "\n".join([*lines, "$EndElements", ""])


class Forms(CommandTest):
    def test_an_embedded_normal_is_the_files(self):
        self.write("case.yaml", FENCE)
        for dimension, simplices in itertools.product((2, 3), (False, True)):
            self.write("fence.msh", write_fence(dimension, simplices))
            self.write("data.csv", "x,y,value\n1,1,0\n" if dimension == 2
                       else "x,y,z,value\n1,1,1,0\n")
            for refine, ranks in [(0, 1), (1, 3)]:
                found = self.solve("run", f"mesh.refine={refine}", ranks=ranks)["predict"]
                self.assert_close([found["a"]["map"], found["b"]["map"]], [2, -2])
        done = self.inverse("run", "case.yaml", "--out", "out", status=2,
                            sets=["predict.a.0.where=[1, 2]"])
        self.assertIn("opposite orientations", done.stderr)

    def test_a_schedule_is_averaged_at_any_affine_argument(self):
        self.write("case.yaml", PULSE)
        self.write("rate.csv", "t,value\n0,0\n2.1,3\n2.3,0\n10,0\n")
        for source, total in [("rate(t / 3600)", 2160), ("rate((t - 900) / 60 / 60)", 2160),
                              ("rate(10 - t / 3600)", 2160), ("rate(t / 1800)", 1080),
                              ("rate(t / 3600 - x / 10)", 2160), ("old(rate(t / 3600))", 2160),
                              # These name instants.
                              ("rate((t - 0.8 * dt) / 3600)", 10800),
                              ("rate(where(t < 4000, 2.2, t))", 10800)]:
            with self.subTest(source):
                summary = self.solve("forward", f"define.source={source}")
                self.assert_close(summary["probes"][0]["map"]["u"], total, 1e-4)

    def test_a_long_chain_of_definitions(self):
        chain = "".join(f"  a{i + 1}: a{i} + x\n" for i in range(15000))
        self.write("case.yaml", PULSE + f"define:\n  a0: x\n{chain}  source: a15000 / 36000\n")
        self.write("rate.csv", "t,value\n0,0\n")
        self.assert_close(self.solve("forward")["probes"][0]["map"]["u"], 15001, 1e-3)


if __name__ == "__main__":
    unittest.main()
