"""Ground painted as a grid's viewer paints it, or from a map tile."""

from functools import cache

import numpy as np

from farshore.common.arrays import Bytes, Floats
from farshore.terrain.filters import centres, ramp, smoothed
from farshore.terrain.noise import noise
from farshore.world.cells import CELL, Cell
from farshore.world.records import GroundLayers

LAYERS = 4
NOISE_PERIOD = 2  # cells
_DEFAULT_COLOURS = ((164, 136, 117), (65, 87, 47), (157, 145, 131), (125, 128, 130))  # dirt, grass, mountain, rock
# A map's water, over the deep and over sand.
_DEEP, _SHALLOW = np.array([29, 72, 96], np.float32), np.array([62, 95, 110], np.float32)
_SEA_DEPTH = 60.0


def between_corners(corners: tuple[float, ...], east: Floats, north: Floats) -> Floats:
    """Bilinear, for fractions of the way east and north."""
    sw, se, nw, ne = corners
    values: Floats = (sw + (se - sw) * east) * (1 - north) + (nw + (ne - nw) * east) * north
    return values


def layer_map(points: Floats, cell: Cell, ground_layers: GroundLayers) -> Floats:
    """(CELL, CELL) from 0 to 3: which texture lies there. The noise has the character of the viewer's."""
    share = (np.arange(CELL, dtype=np.float32) + 0.5) / CELL
    start, span = (
        between_corners(values, share, share[:, None]) for values in (ground_layers.starts, ground_layers.ranges)
    )
    x, y = (place % NOISE_PERIOD * CELL for place in cell)
    rise = centres(points) + _noise()[y : y + CELL, x : x + CELL] - start
    layers: Floats = np.divide(LAYERS * rise, span, out=np.zeros_like(rise), where=span != 0).clip(0, LAYERS - 1)
    return layers


def layered_colour(layers: Floats, ground_layers: GroundLayers) -> Bytes:
    """Each texture's mean. The arc adds the rest of it from close by."""
    means = np.array(
        [
            texture.mean if texture else usual
            for texture, usual in zip(ground_layers.textures, _DEFAULT_COLOURS, strict=True)
        ]
    )
    return np.stack([np.interp(layers, range(LAYERS), channel) + 0.5 for channel in means.T], axis=-1).astype(np.uint8)


def depth_in_picture(tile: Bytes) -> Floats:
    """Metres of water that a map tile seems to show; negative on its land."""
    pixels, line = tile - _DEEP, _SHALLOW - _DEEP
    along = (pixels @ line / (line @ line)).clip(-0.3, 1)
    wet = ramp(np.linalg.norm(pixels - along[..., None] * line, axis=-1), 26, 12)
    # Smoothing drops specks, and gives the shore a shallow rim.
    wet = smoothed(smoothed(wet))
    depth: Floats = 4 * (wet - 0.5) + _SEA_DEPTH * ramp(smoothed(smoothed(wet)), 0.7, 1.0) ** 3
    return depth


@cache
def _noise() -> Floats:
    side = NOISE_PERIOD * CELL
    return 3.2 * noise(3, side, longest=50, shortest=22) + 1.25 * noise(4, side, longest=11, shortest=3)
