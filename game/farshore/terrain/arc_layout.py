"""The arc's patches, laid over the cells that it owns."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.geometry.frustum import Boxes
from farshore.terrain.arc import BASIS, Arc
from farshore.terrain.arc_fit import Fit
from farshore.terrain.bounds import HeightBounds
from farshore.terrain.skirts import SEA_FLOOR

INSTANCE_COLUMNS = 14


class Field(NamedTuple):
    """A rectangle of ground under one water level, with no step inside. The vertex shader clips the arc to it."""

    west: float  # samples from the pages' corner
    south: float
    east: float
    north: float
    water: float  # metres
    waters_beside: tuple[float, ...]  # metres, on each of SIDES; its walls stand in these


class ArcLayout(NamedTuple):
    instances: Floats  # (n, INSTANCE_COLUMNS) float32: the four attributes of arc.vert.glsl, nearest patch first
    boxes: Boxes  # x and y from the arc's centre


def skirt_margin(arc: Arc, steps: range) -> float:
    """Samples. Vertices this far outside a field belong to no triangle inside it. Twice as far, they drop."""
    return float(arc.edge * 2 ** steps[-1] * 1.001)


def lay_out(
    arc: Arc,
    steps: range,
    centre: tuple[float, float],
    fields: Sequence[Field],
    bounds: HeightBounds,
    fit: Fit,
    spacing: float,
    floor: float,
) -> ArcLayout:
    """centre: where the arc stands, in samples from the pages' corner. floor: metres that skirts must reach."""
    table, low, high = _flat(arc, steps)
    margin = skirt_margin(arc, steps)
    origin = np.reshape(centre, (2, 1))
    places, instances, lows, highs = [], [], [], []
    for field in fields:
        least, most = np.reshape(field[:4], (2, 2, 1)) - origin
        # A skirt faces outward, so it is needed only on a side that the camera may be beyond.
        beyond_least, beyond_most = least > -margin, most < margin
        start, end = least - 3 * margin * beyond_least, most + 3 * margin * beyond_most
        index = np.flatnonzero(((high > start) & (low < end)).all(axis=0))
        own, first, last = table.take(index, axis=0), low.take(index, axis=1), high.take(index, axis=1)
        own[:, 3:8] = field.water, *least.flat, *most.flat
        own[:, 10:] = field.waters_beside
        hangs = ((first < least - 2 * margin) | (last > most + 2 * margin)).any(axis=0) & (
            beyond_least | beyond_most
        ).any()
        first, last = first.clip(least, most), last.clip(least, most)
        # On a step, the points along the east and north sides are those of the ground beyond.
        bottom, top = bounds.within(np.minimum(first, most - 1) + origin, last + origin)
        slack = fit.slack(np.log2(np.abs(own[:, 2])))
        foot = np.minimum(np.minimum(bottom - slack, field.water) - SEA_FLOOR, floor)
        bottom = np.where(hangs, foot, bottom - slack)
        places.append(index)
        instances.append(own)
        lows.append(np.vstack([first * spacing, bottom]))
        highs.append(np.vstack([last * spacing, top + slack]))
    order = np.argsort(np.concatenate(places), kind="stable")
    least, most = (np.hstack(corners).take(order, axis=1).T for corners in (lows, highs))
    return ArcLayout(np.vstack(instances).take(order, axis=0), Boxes((least + most) / 2, (most - least) / 2))


@lru_cache(maxsize=16)
def _flat(arc: Arc, steps: range) -> tuple[Floats, Floats, Floats]:
    """Each patch's instance, without its field, and the (2, n) corners of its bounds in samples."""
    origin, turn, step = arc.whole(steps)
    scale = 2.0**step
    corners = origin[:, None] + turn[:, None, None] * arc.patch * np.array([[0, 0], [1, 0], [0, 1]])
    corners = (corners * scale[:, None, None]) @ BASIS * arc.edge
    bands = np.array([arc.morph_band(s, steps) for s in steps])[step - steps[0]]
    order = np.argsort(np.linalg.norm(corners.mean(axis=1), axis=1), kind="stable")
    table = np.zeros((len(step), INSTANCE_COLUMNS), np.float32)
    table[:, :3] = np.column_stack([origin, turn * scale])
    table[:, 8:10] = bands
    # Where a patch's side is odd, its vertices may morph toward, or be welded to, parents just outside it.
    spread = scale[:, None] * arc.edge * (arc.patch % 2)
    low, high = corners.min(axis=1) - spread, corners.max(axis=1) + spread
    return table[order], low[order].T.copy(), high[order].T.copy()
