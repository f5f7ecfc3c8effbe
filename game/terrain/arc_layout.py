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
    origin = np.reshape(centre, (2, 1))
    places, instances, lows, highs = [], [], [], []
    for field in fields:
        least, most = np.reshape(field[:4], (2, 2, 1)) - origin
        # A skirt faces outward, so it is needed only on a side that the camera may be beyond.
        beyond_least, beyond_most = least > -margin, most < margin
        start, end = least - 2 * margin * beyond_least, most + 2 * margin * beyond_most
        index = np.flatnonzero(((high > start) & (low < end)).all(axis=0))
        own, first, last = table.take(index, axis=0), low.take(index, axis=1), high.take(index, axis=1)
        own[:, 3:8] = field.water, *least.flat, *most.flat
        hangs = ((first < least - margin) | (last > most + margin)).any(axis=0) & (beyond_least | beyond_most).any()
        first, last = first.clip(least, most), last.clip(least, most)
        bottom, top = bounds.within(first + origin, last + origin)
        slack = fit.slack(np.log2(np.abs(own[:, 2])))
        bottom = np.where(hangs, np.minimum(bottom - slack, field.water) - SEA_FLOOR, bottom - slack)
        places.append(index)
        instances.append(own)
        lows.append(np.vstack([first * spacing, bottom]))
        highs.append(np.vstack([last * spacing, top + slack]))
    order = np.argsort(np.concatenate(places), kind="stable")
    least, most = (np.hstack(corners).take(order, axis=1).T for corners in (lows, highs))
    return Layout(np.vstack(instances).take(order, axis=0), Boxes((least + most) / 2, (most - least) / 2))


@lru_cache(maxsize=16)
def _flat(arc: Arc, steps: range) -> tuple[Floats, Floats, Floats]:
    """Each patch's instance, without its field, and the (2, n) corners of its bounds in samples."""
    origin, turn, step = arc.whole(steps)
    scale = 2.0**step
    corners = origin[:, None] + turn[:, None, None] * arc.patch * np.array([[0, 0], [1, 0], [0, 1]])
    corners = (corners * scale[:, None, None]) @ BASIS * arc.edge
    bands = np.array([arc.morph_band(s, steps) for s in steps])[step - steps[0]]
    order = np.argsort(np.linalg.norm(corners.mean(axis=1), axis=1), kind="stable")
    table = np.column_stack([origin, turn * scale, np.zeros((len(step), 5)), bands]).astype(np.float32)
    # Where a patch's side is odd, its vertices may morph toward, or be welded to, parents just outside it.
    spread = scale[:, None] * arc.edge * (arc.patch % 2)
    low, high = corners.min(axis=1) - spread, corners.max(axis=1) + spread
    return table[order], low[order].T.copy(), high[order].T.copy()
