"""Write the Gmsh files of this folder, and print the measures that Gmsh finds for them."""

import math
from pathlib import Path

import gmsh

FOLDER = Path(__file__).parent


def start(**options: float) -> None:
    gmsh.clear()
    defaults = {"ElementOrder": 1, "SecondOrderIncomplete": 0, "SaveParametric": 0}
    for name, value in (defaults | options).items():
        gmsh.option.setNumber(f"Mesh.{name}", value)


def group(dimension: int, entities: list[int], tag: int, name: str = "") -> None:
    gmsh.model.addPhysicalGroup(dimension, entities, tag)
    if name:
        gmsh.model.setPhysicalName(dimension, tag, name)


def save(name: str, version: float = 4.1, binary: bool = True) -> None:
    gmsh.option.setNumber("Mesh.MshFileVersion", version)
    gmsh.option.setNumber("Mesh.Binary", binary)
    gmsh.write(str(FOLDER / name))
    measure = 0.0
    for kind in gmsh.model.mesh.getElementTypes(gmsh.model.getDimension()):
        points, weights = gmsh.model.mesh.getIntegrationPoints(kind, "Gauss8")
        jacobians = gmsh.model.mesh.getJacobians(kind, points)[1]
        measure += sum(abs(j) * weights[i % len(weights)] for i, j in enumerate(jacobians))
    print(name, repr(measure))


def plate() -> None:
    """A 2 x 1 plate in map coordinates: triangles, quadrilaterals, overlapping groups and data."""
    start()
    geo = gmsh.model.geo
    for x, y in (0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1):
        geo.addPoint(500000 + x, 6000000 + y, 12, 0.6)
    for ends in (1, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 1), (2, 5):
        geo.addLine(*ends)
    geo.addPlaneSurface([geo.addCurveLoop([1, 7, 5, 6])])
    geo.addPlaneSurface([geo.addCurveLoop([7, -4, -3, -2])])
    geo.mesh.setRecombine(2, 2)
    geo.synchronize()
    group(2, [1], 1, "west half")
    group(2, [1, 2], 2, "all")
    group(1, [6], 1, "river")
    group(1, [6, 1, 2], 5)
    group(1, [7], 6, "fault, sealed")
    group(0, [4], 7, "corner")
    gmsh.model.mesh.generate(2)
    nodes, positions, _ = gmsh.model.mesh.getNodes()
    cells = [int(cell) for tags in gmsh.model.mesh.getElements(2)[1] for cell in tags]
    west = set(gmsh.model.mesh.getElements(2, 1)[1][0])
    view = gmsh.view.add("northing")
    gmsh.view.addModelData(view, 0, "", "NodeData", nodes, [[y - 6e6] for y in positions[1::3]])
    gmsh.view.addModelData(gmsh.view.add("west"), 0, "", "ElementData", cells,
                           [[float(cell in west)] for cell in cells])
    gmsh.option.setNumber("PostProcessing.SaveMesh", 0)
    gmsh.option.setNumber("PostProcessing.SaveInterpolationMatrices", 0)
    for version in 2.2, 4.1:
        for binary in False, True:
            name = f"plate-{version}-{'binary' if binary else 'text'}.msh"
            save(name, version, binary)
            for tag in gmsh.view.getTags()[:1 if version < 4 else 2]:  # 2.2 renumbers the cells
                gmsh.view.write(tag, str(FOLDER / name), append=True)
    gmsh.model.mesh.partition(2)
    save("plate-partitioned.msh")


def ring(name: str, solid: bool, tensor: bool, **options: float) -> None:
    """A quarter of the ring between the radii 1 and 2, in second-order cells."""
    start(ElementOrder=2, **options)
    geo = gmsh.model.geo
    geo.addLine(geo.addPoint(1, 0, 0), geo.addPoint(2, 0, 0))
    geo.mesh.setTransfiniteCurve(1, 2)
    made = geo.revolve([(1, 1)], 0, 0, 0, 0, 0, 1, math.pi / 2, [3], recombine=tensor)[1]
    if solid:
        made = geo.extrude([made], 0, 0, 1, [1], recombine=tensor)[1]
    geo.synchronize()
    group(made[0], [made[1]], 1)
    gmsh.model.mesh.generate(made[0])
    save(f"ring-{name}.msh")


def solid_ring() -> None:
    """The same in tetrahedra, which Gmsh tangles if it extrudes them."""
    start(ElementOrder=2)
    outer, inner = (gmsh.model.occ.addCylinder(0, 0, 0, 0, 0, 1, radius, angle=math.pi / 2)
                    for radius in (2, 1))
    made = gmsh.model.occ.cut([(3, outer)], [(3, inner)])[0][0]
    gmsh.model.occ.synchronize()
    gmsh.model.mesh.setSize(gmsh.model.getEntities(0), 1.1)
    group(3, [made[1]], 1)
    gmsh.model.mesh.generate(3)
    save("ring-tetrahedron10.msh")


gmsh.initialize()
gmsh.option.setNumber("General.Terminal", 0)
plate()
ring("triangle6", False, False, SaveParametric=1)
ring("quadrilateral8", False, True, SecondOrderIncomplete=1)
ring("quadrilateral9", False, True)
solid_ring()
ring("hexahedron20", True, True, SecondOrderIncomplete=1)
ring("hexahedron27", True, True)
gmsh.finalize()
