"""Filling Mesa's cache of shaders while a demo is made, which leaves a core idle.

Software rendering takes a tenth of a second or more to compile each shader, and does so in the frame that first needs
it. So a worker draws a small shore beforehand, and the game then finds most of its shaders on the disk.
"""

import dataclasses
import sys
import tempfile
from pathlib import Path

import numpy as np

from farshore.baking.baker import bake
from farshore.baking.runner import WorkerOptions
from farshore.common import progress
from farshore.common.arrays import Floats
from farshore.geometry.pose import Pose
from farshore.geometry.prim_builders import plain, standing_prim, tree
from farshore.importing.importer import import_sources
from farshore.importing.source import Contents, ImportOptions, Source, SourceRegion
from farshore.scene.display import is_software, shared_host
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings, load_config
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import CELL, Block
from farshore.world.records import Draft, GroundCover
from farshore.world.world import World

_POSE = Pose(x=128.0, y=100.0, z=90.0, heading=0.0, pitch=-15.0)  # low enough for shadows
_SIZE = 160, 90  # pixels
_STRIP = Block(0, 0, 1, 6)  # long enough to reach the far tiles
_WATER = 20.0  # metres
_HEIGHTS_FROM_WEST = (-10.0, 10.0, 30.0, 30.0)  # metres; deep sea, a shore, and a plain


def warm_shader_cache(settings: Settings) -> None:
    """Draw the shore, if the renderer is Mesa's software. Call it in a worker."""
    if sys.platform != "linux":
        return
    load_config()
    if not is_software(shared_host()):
        return
    progress.listener = lambda label, share: None
    small = dataclasses.replace(settings, size=_SIZE, group=None)
    with tempfile.TemporaryDirectory() as folder, _shore(Path(folder)) as world:
        bake(world, WorkerOptions(processes=1), draft=Draft.NO_OVERFLIGHTS)
        with OffscreenRenderer(world, small) as renderer:
            renderer.aim(_POSE)
            renderer.picture()


def _shore(folder: Path) -> World:
    def heights(_col: int, _row: int) -> Floats:
        places = np.linspace(0, CELL, len(_HEIGHTS_FROM_WEST))
        return np.tile(np.interp(np.arange(CELL), places, _HEIGHTS_FROM_WEST), (CELL, 1)).astype(np.float32)

    def contents(asset_writer: AssetWriter) -> list[Contents]:
        # One of each stands in the water, and one on the land.
        feet = [(100.0, 200.0, 10.0), (175.0, 200.0, 30.0)]
        prims = [standing_prim(foot, (4.0, 4.0, 20.0), plain((200, 200, 200))) for foot in feet]
        prims += [tree((x + 8, y, z), species=0, size=20.0) for x, y, z in feet]
        return [Contents(heights, _WATER, GroundCover(woods=True), {(0, 0): asset_writer.put_objects(prims)})]

    import_sources(folder, [Source("a shore", [SourceRegion("Shore", _STRIP)], contents)], ImportOptions())
    return World(folder)
