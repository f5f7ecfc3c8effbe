"""A small scene whose picture is known: a red box on a flat strip of grass, with the sea beside it."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from farshore.baking.baker import bake
from farshore.common.arrays import Bytes, Floats
from farshore.geometry.pose import Pose
from farshore.geometry.prim_builders import plain, standing_prim
from farshore.importing.importer import import_sources
from farshore.importing.source import Contents, ImportOptions, Source, SourceRegion
from farshore.scene.settings import Settings
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import CELL, Block
from farshore.world.world import World

SIZE = 640, 360
POSE = Pose(x=200.0, y=10.0, z=70.0, heading=0.0, pitch=0.0)  # level and due north, which keeps `_pixel_of` simple

_FOV = 90.0
_GROUND, _WATER = 30.0, 20.0
_STRIP = Block(0, 0, 1, 4)  # long enough to reach past the arc, and too small for impostors
_BOX_FOOT, _BOX_SIZE = (180.0, 70.0, _GROUND), (20.0, 20.0, 50.0)
_TOLERANCE = 0.01  # of a distance
_RED, _GREEN, _BLUE = range(3)
_PATCH = 12  # pixels to each side that are averaged, since drivers filter textures differently
_LEAD = 5  # of 255, by which the expected channel must exceed the others


class _Probe(NamedTuple):
    name: str
    point: tuple[float, float, float]  # metres; it lies on a surface, or in the sky
    strongest: int  # the channel of its colour
    is_sky: bool = False


_PROBES = (
    _Probe("box", (180.0, 60.0, 60.0), _RED),
    _Probe("near ground", (220.0, 110.0, _GROUND), _GREEN),
    _Probe("far ground", (180.0, 850.0, _GROUND), _GREEN),
    _Probe("sea", (400.0, 260.0, _WATER), _BLUE),
    _Probe("sky", (200.0, 110.0, 120.0), _BLUE, is_sky=True),
)


def settings() -> Settings:
    """Whatever config.prc says, except for the quality."""
    return Settings.load(size=SIZE, fov=_FOV, hour=10.0, haze_distance=math.inf)


def make_world(folder: Path) -> World:
    def contents(asset_writer: AssetWriter) -> list[Contents]:
        box = standing_prim(_BOX_FOOT, _BOX_SIZE, plain((220, 30, 30)))
        flat = np.full((CELL, CELL), _GROUND, np.float32)
        return [Contents(lambda col, row: flat, _WATER, objects={(0, 0): asset_writer.put_objects([box])})]

    import_sources(folder, [Source("the known scene", [SourceRegion("Strip", _STRIP)], contents)], ImportOptions())
    world = World(folder)
    bake(world)
    return world


def faults_in(picture: Bytes, distances: Floats) -> list[str]:
    """How a picture, (h, w, 3) RGB, and its distances, (h, w) metres, differ from what they must be."""
    faults = []
    for probe in _PROBES:
        pixel, metres = _pixel_of(probe)
        row, column = pixel
        colour = picture[row, column - _PATCH : column + _PATCH].mean(axis=0).round().astype(int)
        if colour[probe.strongest] < np.delete(colour, probe.strongest).max() + _LEAD:
            expected = ("red", "green", "blue")[probe.strongest]
            faults.append(f"In the known scene the {probe.name} should be {expected}, but is {colour.tolist()}.")
        if not math.isclose(distances[pixel], metres, rel_tol=_TOLERANCE):
            faults.append(
                f"In the known scene the {probe.name} should be {metres:.1f} m away, but is {distances[pixel]:.1f}."
            )
    return faults


def _pixel_of(probe: _Probe) -> tuple[tuple[int, int], float]:
    """The row and column that show the probe, and the metres along that pixel's own ray to its surface."""
    width, height = SIZE
    focal = width / 2 / math.tan(math.radians(_FOV) / 2)
    east, north, up = np.subtract(probe.point, (POSE.x, POSE.y, POSE.z))
    row = int(height / 2 - focal * up / north)
    column = int(width / 2 + focal * east / north)
    ray = np.array([column + 0.5 - width / 2, focal, height / 2 - row - 0.5])
    if probe.is_sky:
        return (row, column), math.inf
    lies_flat = probe.point[2] in (_GROUND, _WATER)
    reach = up / ray[2] if lies_flat else north / ray[1]
    return (row, column), float(reach * np.linalg.norm(ray))
