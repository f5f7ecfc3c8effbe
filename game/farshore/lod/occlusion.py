"""What the nearby hills hide. Every rounding errs toward showing, so that skipping what is hidden changes no pixel.

The view is cut into *sectors* of compass bearing. Rays fan out over the ground in each, and read its height at a
series of radii. The steepest slope from the eye to the ground so far is the skyline at that radius.
"""

import math
from functools import cache

import numpy as np

from farshore.common.arrays import Floats, Mask
from farshore.common.sampling import bilinear_at_many
from farshore.geometry.directions import bearing_vectors
from farshore.geometry.frustum import Boxes, Frustum
from farshore.terrain.arc import Arc

NO_GROUND = -1e6  # metres; a height too low to hide anything

_SECTORS = 32
_RAYS_PER_SECTOR = 3
_MAX_RADIUS = 800.0  # samples; about as far as the arc's pages reach
_MIN_RADII = 3  # a crest, and the two ends of the chord under it
_MIN_RADIUS_GROWTH = 0.09  # limits the work under a fine arc
# The skyline is lowered by a share of its slope and by a constant, for what the arc's fit and morph may take off it.
_RELATIVE_MARGIN = 0.04
_SLOPE_MARGIN = 0.005
_TINY_DISTANCE = 1e-9  # stands for 0 in a division
_CORNER_SIGNS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])[..., None]  # (x and y, corners, 1)
_SECTOR_NUMBERS = np.arange(_SECTORS)


class Skyline:
    """For each radius and each sector of the view, a slope below which nearer ground hides everything."""

    def __init__(
        self, points: Floats, eye: tuple[float, float, float], spacing: float, frustum: Frustum, arc: Arc, band: int
    ) -> None:
        """Trace the skyline over a grid of heights, for an arc whose finest band is `band`.

        The eye's x and y are in samples from the corner of `points`, and its z is in metres.
        """
        self._right = frustum.right[:2].tolist()
        self._half_span = frustum.half_span
        radii = _radii(arc.n, arc.edge * 2.0**band)
        rises = self._rises_along_rays(points, arc.endless, eye, radii)
        slopes = _steepest_so_far(rises, radii) / spacing
        lowest = self._lowest_in_each_sector(slopes, triangle_angle=1 / arc.n)
        self._slopes = lowest - _RELATIVE_MARGIN * np.abs(lowest) - _SLOPE_MARGIN
        self._radii = radii[2:] * spacing  # A slope holds beyond the far end of its chord.

    def hides(self, boxes: Boxes) -> Mask:
        """Return whether each box, in metres from the eye, is hidden. Outside the view the answer means nothing."""
        middle = boxes.middle.T
        half = boxes.half.T
        bearings = self._corner_bearings(middle[:2], half[:2])
        nearest = np.hypot(*np.maximum(np.abs(middle[:2]) - half[:2], _TINY_DISTANCE))
        farthest = np.hypot(*np.maximum(np.abs(middle[:2]) + half[:2], _TINY_DISTANCE))
        top = middle[2] + half[2]
        steepest = top / np.where(top > 0, nearest, farthest)
        radius_before = np.searchsorted(self._radii, nearest) - 1
        shows = (self._slopes[radius_before] <= steepest[:, None]) & self._sectors_spanned(bearings)
        in_front = (np.abs(bearings) < math.pi / 2).all(axis=0)
        hidden: Mask = (radius_before >= 0) & in_front & ~shows.any(axis=1)
        return hidden

    def _rises_along_rays(self, points: Floats, wraps: bool, eye: tuple[float, float, float], radii: Floats) -> Floats:
        """Return (radii, rays): the metres by which the ground is above the eye."""
        eye_x, eye_y, eye_z = eye
        right_east, right_north = self._right
        heading = math.atan2(-right_north, right_east)
        across_view = np.linspace(-1, 1, _SECTORS * _RAYS_PER_SECTOR + 1, dtype=np.float32)
        bearings = heading + across_view * self._half_span
        east, north = bearing_vectors(bearings)
        x = radii[:, None] * east + eye_x
        y = radii[:, None] * north + eye_y
        return bilinear_at_many(points, x, y, outside=NO_GROUND, wrap=wraps) - eye_z

    def _lowest_in_each_sector(self, slopes: Floats, triangle_angle: float) -> Floats:
        """Return (radii, sectors) from (radii, rays).

        The arc may cut the corner of a hill's flank, so a sector also takes the rays within a triangle to either side.
        """
        extra_rays = math.ceil(triangle_angle / (self._half_span / _SECTORS / _RAYS_PER_SECTOR))
        padded = np.pad(slopes, ((0, 0), (extra_rays, extra_rays)), "edge")
        rays = range(_RAYS_PER_SECTOR + 2 * extra_rays + 1)
        lowest: Floats = np.min([padded[:, ray::_RAYS_PER_SECTOR][:, :_SECTORS] for ray in rays], axis=0)
        return lowest

    def _corner_bearings(self, middle: Floats, half: Floats) -> Floats:
        """Return (4, boxes) radians to the right of the view's middle, for rectangles given as two (2, boxes)."""
        right_east, right_north = self._right
        x, y = middle[:, None] + _CORNER_SIGNS * half[:, None]
        bearings: Floats = np.arctan2(x * right_east + y * right_north, y * right_east - x * right_north)
        return bearings

    def _sectors_spanned(self, bearings: Floats) -> Mask:
        """Return (boxes, sectors): whether each sector holds any bearing between those of the box's corners."""
        first = (bearings.min(axis=0) / self._half_span + 1) * (_SECTORS / 2)
        last = (bearings.max(axis=0) / self._half_span + 1) * (_SECTORS / 2)
        spanned: Mask = (first[:, None] - 1 < _SECTOR_NUMBERS) & (last[:, None] >= _SECTOR_NUMBERS)
        return spanned


@cache
def _radii(band_radius: int, finest_edge: float) -> Floats:
    """Return radii in samples, about one and a half of the arc's triangles apart.

    A band is `band_radius` triangles from the eye to its rim, so at a radius r no triangle's edge exceeds
    2 r / band_radius.
    """
    growth = max(3 / band_radius, _MIN_RADIUS_GROWTH)
    radii = [finest_edge]
    while radii[-1] < _MAX_RADIUS or len(radii) < _MIN_RADII:
        radii.append(radii[-1] + max(2 * finest_edge, radii[-1] * growth))
    return np.array(radii, np.float32)


def _steepest_so_far(rises: Floats, radii: Floats) -> Floats:
    """Return (radii - 2, rays): the steepest slope, in metres a sample, up to each radius but the first and last.

    The arc may bridge a thin ridge, so a crest counts only as high as the chord between its two neighbours.
    """
    crests = rises[1:-1] / radii[1:-1, None]
    chords = (rises[:-2] + rises[2:]) / (radii[:-2] + radii[2:])[:, None]
    steepest: Floats = np.maximum.accumulate(np.minimum(crests, chords))
    return steepest
