"""The colour of bare ground, from its height, slope and shape. It is unlit."""

from functools import cache
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Bytes, Floats
from farshore.common.sampling import resample
from farshore.terrain.filters import centres, ramp
from farshore.terrain.noise import noise
from farshore.terrain.relief import normals
from farshore.world.cells import CELL, Cell
from farshore.world.records import GroundCover

MARGIN = 16
NOISE_PERIOD = 8  # cells; level land and sea floor that far apart share one picture

_Rgb = tuple[int, int, int]
_Layers = list[tuple[_Rgb, Floats]]  # painted in order, each with its opacity


class _Ground(NamedTuple):
    height: Floats  # metres above the water
    steep: Floats  # 0 level, 0.13 at 30 degrees, 0.5 at 60
    hollow: Floats  # positive in gullies, negative on ridges, within -1..1
    patches: Floats  # broad noise
    grain: Floats  # fine noise


def ground_colour(near: Floats, phase: Cell, spacing: float, water: float, cover: GroundCover) -> Bytes:
    """(CELL, CELL, 3) sRGB. near: the cell with MARGIN samples around it. phase: its place in the noise."""
    ground = _describe(near, phase, spacing, water)
    base, layers = _desert(ground) if cover.climate == "desert" else _temperate(ground, cover)
    rgb = np.empty((3, CELL, CELL), np.float32)
    rgb[:] = np.array(base)[:, None, None]
    for colour, opacity in layers:
        if opacity.any():
            rgb += (np.array(colour, np.float32)[:, None, None] - rgb) * opacity
    # Seen from the side, a cliff stretches whatever is painted on it from above into streaks.
    rgb *= 1 + (0.022 * ground.grain - 0.07 * ground.hollow) * ramp(ground.steep, 0.6, 0.25)
    return np.stack(list(np.clip(rgb, 0, 255).astype(np.uint8)), axis=-1)


def _describe(near: Floats, phase: Cell, spacing: float, water: float) -> _Ground:
    def shifted(dx: int, dy: int) -> Floats:
        return near[MARGIN + dy : MARGIN + dy + CELL, MARGIN + dx : MARGIN + dx + CELL]

    points = near[MARGIN - 1 : MARGIN + CELL + 2, MARGIN - 1 : MARGIN + CELL + 2]
    ring = sum(shifted(dx, dy) for dx, dy in ((12, 0), (-12, 0), (0, 12), (0, -12), (5, 5), (-5, 5), (5, -5), (-5, -5)))
    bend = (ring / 8 - shifted(0, 0)) * np.float32(1.2 / spacing)
    height = centres(points[1:-1, 1:-1]) - np.float32(water)
    return _Ground(height, 1 - normals(points, spacing)[2], bend / (1 + np.abs(bend)), _patches(phase), _grain(phase))


def _temperate(ground: _Ground, cover: GroundCover) -> tuple[_Rgb, _Layers]:
    height, steep, hollow, patches, grain = ground
    trees, snow = cover.tree_line, cover.snow_line
    uneven = height * (1 + 0.045 * patches + 0.008 * grain)
    wooded = ramp(patches * 0.6 + 0.3 * grain + 1.5 * hollow + 7 * np.minimum(steep, 0.1), 0.0, 0.7)
    wooded *= ramp(height, 6, 30) * ramp(uneven * (1 - 0.1 * hollow), trees, trees * 0.85)
    return (104, 124, 62), [
        ((134, 138, 76), ramp(-patches - hollow + 0.15 * grain, -0.2, 2.0)),  # dry grass
        ((128, 122, 88), ramp(uneven, trees * 0.8, trees * 1.05)),  # moor
        ((52, 80, 46), wooded * np.clip(0.85 + 0.16 * grain, 0, 1)),  # forest
        ((128, 124, 116), ramp(uneven * (1 - 0.08 * hollow), trees * 1.02, trees * 1.25)),  # scree
        ((212, 196, 154), ramp(height + 0.35 * patches + 0.12 * grain, 2.4, 1.2)),  # beach
        ((108, 104, 98), ramp(steep - 0.05 * hollow + 0.012 * grain, 0.22, 0.36)),  # rock
        ((220, 225, 234), ramp(uneven * (1 + 0.2 * hollow), snow, snow * 1.04) * ramp(steep, 0.46, 0.32)),
    ]


def _desert(ground: _Ground) -> tuple[_Rgb, _Layers]:
    height, steep, hollow, patches, grain = ground
    bare = ramp(steep - 0.05 * hollow + 0.008 * grain, 0.13, 0.24)
    beds = height + 0.8 * patches
    return (216, 174, 120), [
        ((198, 144, 96), ramp(patches + 0.2 * grain - hollow, -0.3, 2.0)),
        ((158, 94, 64), bare),
        ((186, 134, 98), bare * ramp(np.sin(beds * 0.21) + 0.6 * np.sin(beds * 0.43), 0.0, 1.7)),
        ((126, 72, 52), bare * ramp(np.sin(beds * 0.13 + 2) + 0.6 * np.sin(beds * 0.37), 0.3, 1.7)),
    ]


@cache
def _patches(phase: Cell) -> Floats:
    xs, ys = ((place * CELL + np.arange(CELL)) / 4 for place in phase)
    return resample(_broad_noise(), xs, ys, wrap=True)


@cache
def _broad_noise() -> Floats:
    return noise(1, NOISE_PERIOD * CELL // 4, longest=150, shortest=3, falloff=1.45)


def _grain(phase: Cell) -> Floats:
    x, y = (place % 2 * CELL for place in phase)
    return _fine_noise()[y : y + CELL, x : x + CELL]


@cache
def _fine_noise() -> Floats:
    return noise(2, 2 * CELL, longest=14, shortest=3)
