"""What the nearby hills hide."""

import math
from functools import cache

import numpy as np

from farshore.common.arrays import Floats, Mask
from farshore.geometry.frustum import Boxes, Frustum
from farshore.terrain.arc import Arc

_RAYS_A_SECTOR, _SECTORS = 3, 32  # across the view
_FARTHEST = 800.0  # samples
_CORNERS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])[..., None]


class Skyline:
    """For each sector of the view and each distance, a slope below which nearer ground hides everything."""

    def __init__(
        self, points: Floats, eye: tuple[float, float, float], spacing: float, frustum: Frustum, arc: Arc, step: int
    ) -> None:
        """eye: samples from the corner of `points`, and metres up. step: the finest that the arc draws."""
        radii = _radii(arc.n, arc.edge * 2.0**step)
        self._radii = radii[2:] * spacing
        self._right, self._half_span = frustum.right[:2].tolist(), frustum.half_span
        heading = math.atan2(-self._right[1], self._right[0])
        bearings = heading + np.linspace(-1, 1, _SECTORS * _RAYS_A_SECTOR + 1, dtype=np.float32) * self._half_span
        x, y = radii[:, None] * np.sin(bearings) + eye[0], radii[:, None] * np.cos(bearings) + eye[1]
        rise = _heights_at(points, arc.endless, x, y) - eye[2]
        # The arc may bridge a thin ridge, so a crest counts only as high as the chord under it.
        chords = (rise[:-2] + rise[2:]) / (radii[:-2] + radii[2:])[:, None]
        slopes = np.maximum.accumulate(np.minimum(rise[1:-1] / radii[1:-1, None], chords)) / spacing
        # Likewise it may cut the corner of a hill's flank, by up to a triangle to either side.
        spill = math.ceil(1 / arc.n / (self._half_span / _SECTORS / _RAYS_A_SECTOR))
        slopes = np.pad(slopes, ((0, 0), (spill, spill)), "edge")
        rays = range(_RAYS_A_SECTOR + 2 * spill + 1)
        lowest = np.min([slopes[:, ray::_RAYS_A_SECTOR][:, :_SECTORS] for ray in rays], axis=0)
        self._slopes = lowest - 0.04 * np.abs(lowest) - 0.005

    def hides(self, boxes: Boxes) -> Mask:
        """Boxes are relative to the eye. The answer for one outside the view means nothing."""
        middle, half, (east, north) = boxes.middle.T, boxes.half.T, self._right
        x, y = middle[:2, None] + _CORNERS * half[:2, None]
        bearings = np.arctan2(x * east + y * north, y * east - x * north)
        first, last = ((b / self._half_span + 1) * (_SECTORS / 2) for b in (bearings.min(0), bearings.max(0)))
        sectors = np.arange(_SECTORS)
        spanned = (sectors > first[:, None] - 1) & (sectors <= last[:, None])
        near, far = (np.hypot(*np.maximum(np.abs(middle[:2]) + sign * half[:2], 1e-9)) for sign in (-1, 1))
        ring, top = np.searchsorted(self._radii, near) - 1, middle[2] + half[2]
        shows = (self._slopes[ring] <= (top / np.where(top > 0, near, far))[:, None]) & spanned
        in_front = (np.abs(bearings) < math.pi / 2).all(axis=0)
        hidden: Mask = (ring >= 0) & in_front & ~shows.any(axis=1)
        return hidden


@cache
def _radii(n: int, finest_edge: float) -> Floats:
    """About one and a half of the arc's triangles apart."""
    radii = [finest_edge]
    while radii[-1] < _FARTHEST or len(radii) < 3:
        radii.append(radii[-1] + max(2 * finest_edge, radii[-1] * max(3 / n, 0.09)))
    return np.array(radii, np.float32)


def _heights_at(points: Floats, wraps: bool, x: Floats, y: Floats) -> Floats:
    """Bilinear. Off the grid, too low to hide anything."""
    rows, cols = points.shape
    if wraps:
        x, y = x % cols, y % rows
    corner = y.astype(np.intp) * cols + x.astype(np.intp)
    sw, se, nw, ne = (points.take(corner + step, mode="clip") for step in (0, 1, cols, cols + 1))
    u, v = x - np.floor(x), y - np.floor(y)
    south, north = sw + (se - sw) * u, nw + (ne - nw) * u
    inside = (x >= 0) & (x < cols - 1) & (y >= 0) & (y < rows - 1)
    return np.where(inside, south + (north - south) * v, np.float32(-1e6))
