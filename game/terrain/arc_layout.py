"""The arc's patches, laid over the cells that it owns."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from game.arrays import Floats
from game.terrain.arc import BASIS, Arc
from game.terrain.arc_fit import Fit
from game.terrain.bounds import HeightBounds
from game.terrain.skirts import SEA_FLOOR
from game.terrain.view import Boxes


class Field(NamedTuple):
    """A rectangle of ground under one water level. The vertex shader clips the arc to it."""

    west: float  # samples from the pages' corner
    south: float
    east: float
    north: float
    water: float  # metres


class Layout(NamedTuple):
    instances: Floats  # (n, 10) float32: the three attributes of arc.vert.glsl, nearest patch first
    boxes: Boxes  # x and y from the arc's centre


def skirt_margin(arc: Arc, steps: range) -> float:
    """Samples. Vertices this far outside a field belong to no triangle inside it, and become its skirt."""
    return float(arc.edge * 2 ** steps[-1] * 1.001)


def lay_out(
    arc: Arc,
    steps: range,
    centre: tuple[float, float],
    fields: Sequence[Field],
    bounds: HeightBounds,
    fit: Fit,
    spacing: float,
) -> Layout:
    """centre: where the arc stands, in samples from the pages' corner."""
    table, low, high = _flat(arc, steps)
    margin = skirt_margin(arc, steps)
    parts = []
    for field in fields:
        least, most = np.subtract(field[:2], centre), np.subtract(field[2:4], centre)
        # A skirt faces outward, so it is needed only on a side that the camera may be beyond.
        start, end = least - 2 * margin * (least > -margin), most + 2 * margin * (most < margin)
        touching = np.flatnonzero(((high > start) & (low < end)).all(axis=1))
        parts.append((touching, np.tile([field.water, *least, *most], (len(touching), 1))))
    index, own = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.argsort(index, kind="stable")
    index, own = index[order], own[order]
    water, least, most = own[:, 0], own[:, 1:3], own[:, 3:]
    first, last = np.clip(low[index], least, most), np.clip(high[index], least, most)
    bottom, top = bounds.within(first + centre, last + centre)
    slack = fit.slack(np.log2(np.abs(table[index, 2])))
    bottom, top = bottom - slack, top + slack
    hangs = ((low[index] < least - margin) | (high[index] > most + margin)).any(axis=1)
    hangs &= ((least > -margin) | (most < margin)).any(axis=1)
    bottom = np.where(hangs, np.minimum(bottom, water) - SEA_FLOOR, bottom)
    corners = np.column_stack([first * spacing, bottom]), np.column_stack([last * spacing, top])
    instances = np.column_stack([table[index, :3], own, table[index, 3:]]).astype(np.float32)
    return Layout(instances, Boxes((corners[0] + corners[1]) / 2, (corners[1] - corners[0]) / 2))


@lru_cache(maxsize=16)
def _flat(arc: Arc, steps: range) -> tuple[Floats, Floats, Floats]:
    """Each patch's origin, signed scale and morph band, and the corners of its bounds in samples."""
    origin, turn, step = arc.whole(steps)
    scale = 2.0**step
    corners = origin[:, None] + turn[:, None, None] * arc.patch * np.array([[0, 0], [1, 0], [0, 1]])
    corners = (corners * scale[:, None, None]) @ BASIS * arc.edge
    bands = np.array([arc.morph_band(s, steps) for s in steps])[step - steps[0]]
    order = np.argsort(np.linalg.norm(corners.mean(axis=1), axis=1), kind="stable")
    table = np.column_stack([origin, turn * scale, bands])
    # Where a patch's side is odd, its vertices may morph toward, or be welded to, parents just outside it.
    spread = scale[:, None] * arc.edge * (arc.patch % 2)
    return table[order], (corners.min(axis=1) - spread)[order], (corners.max(axis=1) + spread)[order]
