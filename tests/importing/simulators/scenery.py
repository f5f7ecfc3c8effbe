"""Objects of every kind, their assets, and what a world holds of them."""

from pathlib import Path

import numpy as np

from farshore.world.snapshot import Snapshot
from farshore.world.stored_prims import unpack_prims
from farshore.world.world import World
from tests.support.archives import block, jpeg2000, linked, llmesh, new_uuid, part
from tests.support.materials import gltf_material, wall

RED, SCULPT_MAP, MESH, MATERIAL, BLUE, UNUSED = map(new_uuid, range(6))
TRIANGLE = (np.array([[-0.5, 0, -0.5], [0.5, 0, -0.5], [0, 0, 0.5]]), np.array([[0, 1, 2]]))
ASSETS = {
    RED: jpeg2000(np.full((8, 8, 3), (255, 0, 0))),
    SCULPT_MAP: jpeg2000(np.random.default_rng(1).integers(0, 255, (8, 8, 3))),
    MESH: llmesh([TRIANGLE]),
    MATERIAL: gltf_material(base=BLUE),
    BLUE: jpeg2000(np.full((8, 8, 3), (0, 0, 255))),
    UNUSED: jpeg2000(np.zeros((8, 8, 3))),
}
USED = ASSETS.keys() - {UNUSED}
RED_BLOCK = block((50, 60, 35), (20, 20, 10), texture=RED)
# All their numbers are exact in single precision, and some need more than six digits.
OBJECTS = [
    RED_BLOCK,
    linked(
        part((200.015625, 30, 40), (2, 3, 4), turn=(0, 0, 0.5, 0.75), shape="torus", PathTwist=-40, PathShearX=206),
        part((5, 1, 2), (1, 1, 8), turn=(0.5, 0, 0, 0.5), shape="cylinder", light=(255, 200, 0), ProfileHollow=25000),
    ),
    linked(part((20, 200, 40), (4, 4, 4), sculpt=(SCULPT_MAP, 1))),
    linked(part((40, 200, 40), (4, 4, 4), sculpt=(MESH, 5))),
    linked(part((90, 200, 34), (5, 5, 8), PCode=255, State=3)),
    wall(gltf=MATERIAL, override="{'ac':r0.25}"),
]


def held_prims(folder="w"):
    """Return the prims of each cell that has any, in the order of their positions."""
    with World(Path(folder)) as world:
        rows = Snapshot.of(world).cell_rows.items()
        stored = {cell: world.sources.get(row.objects.asset) for cell, row in rows if row.objects}
    return {cell: sorted(unpack_prims(content), key=lambda prim: prim.position) for cell, content in stored.items()}


def held_assets(folder="w"):
    """Return the grid's UUIDs of a world's assets."""
    with World(Path(folder)) as world:
        return set(world.grid_assets())
