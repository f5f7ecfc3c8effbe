"""Ground as a grid shows it: in four textures that are layered by height, or as the picture of a map tile."""

from functools import cache

import numpy as np

from farshore.common.arrays import Bytes, Floats
from farshore.common.sampling import between_corners
from farshore.terrain.filters import centres, ramp, smoothed
from farshore.terrain.noise import cell_of_noise, noise
from farshore.world.cells import CELL, Cell
from farshore.world.records import GroundLayers

LAYERS = 4
NOISE_PERIOD = 2  # cells after which the noise that roughens the layers' edges repeats

# The mean colours of a grid's default textures: dirt, grass, mountain and rock.
_DEFAULT_COLOURS = ((164, 136, 117), (65, 87, 47), (157, 145, 131), (125, 128, 130))

# A map tile's water has the colours on the line between these two.
_DEEP_WATER = np.array([29, 72, 96], np.float32)
_WATER_OVER_SAND = np.array([62, 95, 110], np.float32)
_MAX_DARKER = 0.3  # the share of that line's length by which water may be darker than its deep end
# A colour is surely water, or surely land, at these distances in sRGB from the line. JPEG blurs those between.
_WATER_DISTANCE = 12
_LAND_DISTANCE = 26
_SHORE_RISE = 4  # metres from the water's edge of a map tile's shore to its land
_SEA_DEPTH = 60.0  # metres that a map tile's open water is taken to have


def layer_map(points: Floats, cell: Cell, ground_layers: GroundLayers) -> Floats:
    """Return which texture lies on each square of a cell, as (CELL, CELL) from 0 to 3. A fraction blends two.

    `points` is (CELL + 1, CELL + 1) metres. The noise that is added to them is like that of a grid's viewer.
    """
    shares = (np.arange(CELL, dtype=np.float32) + 0.5) / CELL
    start = between_corners(ground_layers.starts, shares, shares[:, None])
    span = between_corners(ground_layers.ranges, shares, shares[:, None])
    rise = centres(points) + cell_of_noise(_height_noise(), cell) - start
    layers: Floats = np.divide(LAYERS * rise, span, out=np.zeros_like(rise), where=span != 0).clip(0, LAYERS - 1)
    return layers


def layered_colour(layers: Floats, ground_layers: GroundLayers) -> Bytes:
    """Return (CELL, CELL, 3) sRGB from a layer map and each texture's mean. The arc adds their detail from close by."""
    pairs = zip(ground_layers.textures, _DEFAULT_COLOURS, strict=True)
    means = np.array([texture.mean if texture else default for texture, default in pairs])
    channels = [np.interp(layers, range(LAYERS), channel) + 0.5 for channel in means.T]
    return np.stack(channels, axis=-1).astype(np.uint8)


def depth_in_picture(tile: Bytes) -> Floats:
    """Return the metres of water that each pixel of a (rows, columns, 3) map tile seems to show. Land is negative."""
    colours = tile - _DEEP_WATER
    line = _WATER_OVER_SAND - _DEEP_WATER
    along_line = (colours @ line / (line @ line)).clip(-_MAX_DARKER, 1)
    from_line = np.linalg.norm(colours - along_line[..., None] * line, axis=-1)
    # Smoothing drops specks, and gives the shore a shallow rim.
    wet = smoothed(smoothed(ramp(from_line, _LAND_DISTANCE, _WATER_DISTANCE)))
    offshore = ramp(smoothed(smoothed(wet)), 0.7, 1.0)
    depth: Floats = _SHORE_RISE * (wet - 0.5) + _SEA_DEPTH * offshore**3
    return depth


@cache
def _height_noise() -> Floats:
    """Return metres of noise in two octaves."""
    size = NOISE_PERIOD * CELL
    broad = noise(seed=3, size=size, longest=50, shortest=22)
    fine = noise(seed=4, size=size, longest=11, shortest=3)
    return 3.2 * broad + 1.25 * fine
