"""The height of the drawn arc under a walker who stands beside a step between two regions.

There the vertex shader moves vertices onto the step's wall, so the triangle underfoot may be any of those nearby.
"""

import itertools
from collections.abc import Callable

import numpy as np

from farshore.common.arrays import Floats
from farshore.terrain.lattice import BASIS, triangles_from
from farshore.world.cells import CELL

HeightAt = Callable[[float, float], float]  # the ground's height in metres at (x, y) samples

_REACH = 2  # edges; a step that is farther away moves no vertex of the triangle underfoot
_JUST_BEFORE = 1e-5  # samples before a border, at which the height on that side is read
_MIN_STEP_HEIGHT = 0.005  # metres; more than any slope rises over that distance, and less than shows
_MIN_AREA = 1e-5  # square samples, doubled; a triangle with less has been flattened onto the wall

# (n, 3, 2) lattice points: the triangles within reach of the origin's.
_NEARBY_TRIANGLES = np.array(
    [corners for i, j in itertools.product(range(-_REACH, _REACH + 1), repeat=2) for corners in triangles_from(i, j)]
)


def height_beside_step(
    place: tuple[float, float], on_lattice: tuple[float, float], edge: float, height_at: HeightAt
) -> float | None:
    """Return the drawn height in metres at a place, or None if no step is near it.

    `place` is in samples. `on_lattice` is the same place on the finest band's lattice, whose edge is `edge` samples.
    """
    x, y = place
    south_west, north_east = _unbroken_ground(x, y, _REACH * edge, height_at)
    if not np.isfinite([south_west, north_east]).any():
        return None
    triangles = (_NEARBY_TRIANGLES + np.floor(on_lattice)) @ BASIS * edge
    return _height_among(triangles.clip(south_west, north_east), x, y, height_at)


def _unbroken_ground(x: float, y: float, reach: float, height_at: HeightAt) -> tuple[Floats, Floats]:
    """Return the corners of the ground around (x, y) samples that no step breaks. They are infinite past the reach."""
    south_west = np.full(2, -np.inf)
    north_east = np.full(2, np.inf)
    for axis, position in enumerate((x, y)):
        border = round(position / CELL) * CELL
        if abs(position - border) >= reach:
            continue
        before, after = (height_at(x, side) if axis else height_at(side, y) for side in (border - _JUST_BEFORE, border))
        if abs(after - before) > _MIN_STEP_HEIGHT:
            if position < border:
                north_east[axis] = border - _JUST_BEFORE
            else:
                south_west[axis] = border
    return south_west, north_east


def _height_among(triangles: Floats, x: float, y: float, height_at: HeightAt) -> float:
    """Return the height at (x, y) of whichever of these (n, 3, 2) triangles of ground holds it."""
    # A corner's barycentric weight is the area between the place and the two other corners.
    second = np.roll(triangles, -1, axis=1) - (x, y)
    third = np.roll(triangles, -2, axis=1) - (x, y)
    areas = second[..., 0] * third[..., 1] - second[..., 1] * third[..., 0]
    has_area = areas.sum(axis=1) > _MIN_AREA
    weights = areas[has_area] / areas[has_area].sum(axis=1, keepdims=True)
    holder = weights.min(axis=1).argmax()
    corner_heights = [height_at(*corner) for corner in triangles[has_area][holder].tolist()]
    return float(weights[holder] @ corner_heights)
