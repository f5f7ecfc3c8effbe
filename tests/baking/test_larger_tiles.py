"""The structures of tiles of several cells, compared with what was built."""

import numpy as np
import pytest

from benchmarks.demo_impostors import pictures_at
from benchmarks.likeness import LUMA, silhouette
from farshore.baking.baker import bake
from farshore.geometry.pose import Pose
from farshore.importing.cutting import cutter
from farshore.importing.importer import import_sources
from farshore.importing.source import Contents, ImportOptions, Source, SourceRegion
from farshore.procedural.towns.streets import Town, lay_out
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.world.cells import Block
from farshore.world.world import World
from tests.support import terrains

CITY = Block(0, 0, 1, 1)


def city_source():
    towers = lay_out(Town(x=128, y=128, radius=115, heading=8, storeys=60), lambda x, y: 30, water=20, seed=2)
    prims = [prim for prim in towers if max(np.abs(np.subtract(prim.position[:2], 128))) < 120]
    heights = cutter(np.full((256, 256), 30, np.float32), 1, 1, wrap=False)
    return Source(
        "city",
        [SourceRegion("City", CITY)],
        lambda asset_writer: [Contents(heights, objects={(0, 0): asset_writer.put_objects(prims)})],
    )


def test_a_far_citys_windows_are_as_bright_at_night_as_the_real_ones(tmp_path):
    terrains.imported_world(tmp_path, np.full((256, 16 * 256), 30, np.float32), water=20).index.close()
    import_sources(tmp_path, [city_source()], ImportOptions(cell=(0, 0), replace=True))
    pose = Pose(3000, 128, 200, 270, -2)

    def brightness(world, full_detail):
        settings = Settings.load(size=(640, 360), fov=60, quality="high", hour=23, full_detail=full_detail)
        with OffscreenRenderer(world, settings) as renderer:
            built, bare = pictures_at(renderer, pose, CITY)
            lods = [tile.lod for tile in renderer.scene.ground.tiles.drawn if (tile.col, tile.row) == (0, 0)]
        return (built.colours[silhouette(built, bare)] @ LUMA).mean(), max(lods)

    with World(tmp_path) as world:
        bake(world)
        real, _ = brightness(world, full_detail=True)
        impostor, lod = brightness(world, full_detail=False)
    assert lod >= 2
    assert impostor == pytest.approx(real, rel=0.1)
