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

SIZE = 640, 360  # pixels
POSE = Pose(x=200.0, y=10.0, z=70.0, heading=0.0, pitch=0.0)  # level and due north, which keeps `_pixel_of` simple

_FOV = 90.0
_GROUND = 30.0  # Lengths are in metres.
_WATER = 20.0
_STRIP = Block(0, 0, 1, 4)  # long enough to reach past the arc, and too small for impostors
_BOX_FOOT = (180.0, 70.0, _GROUND)
_BOX_SIZE = (20.0, 20.0, 50.0)
_BOX_COLOUR = (220, 30, 30)
_TOLERANCE = 0.01  # of a distance
_CHANNELS = ("red", "green", "blue")
_AVERAGED_PIXELS = 12  # to each side of a probe, since drivers filter textures differently
_MIN_LEAD = 5  # of 255, by which the expected channel must exceed the others


class _Probe(NamedTuple):
    """A point on a surface, or in the sky, whose colour and distance are checked."""

    name: str
    point: tuple[float, float, float]
    colour: str  # the channel that must be the strongest
    is_sky: bool = False


class _Pixel(NamedTuple):
    """The pixel that shows a probe."""

    row: int
    column: int
    distance: float  # metres along the pixel's own ray to the probe's surface


_PROBES = (
    _Probe("box", (180.0, 60.0, 60.0), "red"),
    _Probe("near ground", (220.0, 110.0, _GROUND), "green"),
    _Probe("far ground", (180.0, 850.0, _GROUND), "green"),
    _Probe("sea", (400.0, 260.0, _WATER), "blue"),
    _Probe("sky", (200.0, 110.0, 120.0), "blue", is_sky=True),
)


def settings() -> Settings:
    """Return the settings that the probes assume. Of config.prc's, those for the quality still apply."""
    return Settings.load(size=SIZE, fov=_FOV, hour=10.0, haze_distance=math.inf)


def make_world(folder: Path) -> World:
    """Make and bake the scene's world in a new folder."""

    def contents(asset_writer: AssetWriter) -> list[Contents]:
        box = standing_prim(_BOX_FOOT, _BOX_SIZE, plain(_BOX_COLOUR))
        flat = np.full((CELL, CELL), _GROUND, np.float32)
        return [Contents(lambda col, row: flat, _WATER, objects={(0, 0): asset_writer.put_objects([box])})]

    source = Source("the known scene", [SourceRegion("Strip", _STRIP)], contents)
    import_sources(folder, [source], ImportOptions())
    world = World(folder)
    bake(world)
    return world


def faults_in(picture: Bytes, distances: Floats) -> list[str]:
    """Return a sentence for each way in which a picture, (h, w, 3) RGB, or its distances, (h, w) metres, are wrong."""
    faults = []
    for probe in _PROBES:
        pixel = _pixel_of(probe)
        subject = f"In the known scene the {probe.name}"
        colour = _colour_around(picture, pixel)
        if not _is_strongest(probe.colour, colour):
            faults.append(f"{subject} should be {probe.colour}, but is {colour}.")
        distance = distances[pixel.row, pixel.column]
        if not math.isclose(distance, pixel.distance, rel_tol=_TOLERANCE):
            faults.append(f"{subject} should be {pixel.distance:.1f} m away, but is {distance:.1f}.")
    return faults


def _colour_around(picture: Bytes, pixel: _Pixel) -> list[int]:
    strip = picture[pixel.row, pixel.column - _AVERAGED_PIXELS : pixel.column + _AVERAGED_PIXELS]
    return [round(channel) for channel in strip.mean(axis=0).tolist()]


def _is_strongest(channel: str, colour: list[int]) -> bool:
    others = dict(zip(_CHANNELS, colour, strict=True))
    strength = others.pop(channel)
    return strength >= max(others.values()) + _MIN_LEAD


def _pixel_of(probe: _Probe) -> _Pixel:
    width, height = SIZE
    focal_length = width / 2 / math.tan(math.radians(_FOV) / 2)  # pixels
    x, y, z = probe.point
    east = x - POSE.x
    north = y - POSE.y
    up = z - POSE.z
    row = int(height / 2 - focal_length * up / north)
    column = int(width / 2 + focal_length * east / north)
    if probe.is_sky:
        return _Pixel(row, column, math.inf)

    # The ray through the pixel's middle just misses the probe. It meets the same plane, which is level or faces south.
    ray_east = column + 0.5 - width / 2
    ray_up = height / 2 - row - 0.5
    is_level = z in (_GROUND, _WATER)
    ray_lengths = up / ray_up if is_level else north / focal_length
    return _Pixel(row, column, ray_lengths * math.hypot(ray_east, focal_length, ray_up))
