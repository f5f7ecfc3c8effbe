"""What the nearby hills hide. Every rounding errs toward showing, so that skipping what is hidden changes no pixel.

Rays fan out over the ground in view, and read its height at a series of depths. The steepest slope from the eye to the
ground so far is the skyline at that depth. occlusion.glsl then drops each triangle that lies wholly under it.

Depths and slopes are measured along the camera's heading, so a straight edge stays straight as it does on screen.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Mask
from farshore.common.sampling import bilinear_at_many
from farshore.geometry.frustum import Boxes, Frustum
from farshore.terrain.arc import Arc

NO_GROUND = -1e6  # metres; a height too low to hide anything
MAX_HALF_SPAN = math.radians(70)  # in a wider view, the rays in the middle would be too far apart

_RAYS = 96
_FIRST_DEPTH = 1.5  # samples
_LAST_DEPTH = 640.0  # samples; about as far as the arc's pages reach
_MIN_DEPTH_GROWTH = 1.07  # limits the work under a fine arc
_WINDOWS = _RAYS.bit_length() - 1
_FAN = np.linspace(-1, 1, _RAYS, dtype=np.float32)


class Skyline(NamedTuple):
    """For each depth and each ray, the slope below which nearer ground hides everything."""

    # (windows, depths, rays) metres of rise to a metre of depth: the lowest among 2, 4, 8, ... rays from this one on.
    slopes: Floats
    right: tuple[float, float]  # a level unit vector, square to the heading
    first_depth: float  # metres beyond which the first row holds
    depth_growth: float  # the factor from one row to the next
    rays_per_tangent: float  # of the angle from the heading

    def hides(self, boxes: Boxes) -> Mask:
        """Return whether each box, in metres from the eye, is hidden. Outside the view the answer means nothing."""
        east, north = self.right
        to_view = np.array([[east, north, 0], [-north, east, 0], [0, 0, 1]])
        middle = to_view @ boxes.middle.T
        half = np.abs(to_view) @ boxes.half.T
        left, nearest, _ = middle - half
        right, farthest, top = middle + half
        is_beyond_first_row = nearest > self.first_depth
        per_depth = 1 / np.maximum([nearest, farthest], self.first_depth)
        minus_leftmost, rightmost, steepest = (np.array([-left, right, top]) * per_depth[:, None]).max(axis=0)

        _, depths, rays = self.slopes.shape
        row = (np.log(per_depth[0] * self.first_depth) / -math.log(self.depth_growth)).astype(np.intp)
        sides = np.array([-minus_leftmost, rightmost]) * self.rays_per_tangent + (rays - 1) / 2
        first, before_last = np.minimum(np.maximum(sides, 0), rays - 2).astype(np.intp)
        # Two overlapping windows cover the rays from before the box to after it.
        window = np.log2(before_last - first + 2).astype(np.intp) - 1
        row_start = (window * depths + np.minimum(row, depths - 1)) * rays
        lowest = self.slopes.take([row_start + first, row_start + before_last + 2 - (2 << window)]).min(axis=0)
        hidden: Mask = is_beyond_first_row & (steepest < lowest)
        return hidden


def trace_skyline(
    points: Floats, eye: tuple[float, float, float], spacing: float, frustum: Frustum, arc: Arc
) -> Skyline:
    """Trace the skyline over a grid of heights that the arc draws, in a view no wider than MAX_HALF_SPAN.

    The eye's x and y are in samples from the corner of `points`, and its z is in metres.
    """
    eye_x, eye_y, eye_z = eye
    right_east, right_north, _ = frustum.right.tolist()
    widest_tangent = math.tan(frustum.half_span)
    # At the rim of a band that has its whole budget, this is one and a half of the next band's edges.
    growth = max(1 + 3 / arc.n, _MIN_DEPTH_GROWTH)
    depths = _depths(growth)
    x = depths * (_FAN * (widest_tangent * right_east) - right_north) + eye_x
    y = depths * (_FAN * (widest_tangent * right_north) + right_east) + eye_y
    rises = bilinear_at_many(points, x, y, outside=NO_GROUND, wrap=arc.endless) - eye_z
    slopes = _steepest_so_far(rises, depths * spacing) - _slope_margin(arc)
    return Skyline(
        slopes=_lowest_in_windows(slopes),
        right=(right_east, right_north),
        first_depth=float(depths[2, 0]) * spacing,  # A slope holds beyond the far end of its chord.
        depth_growth=growth,
        rays_per_tangent=(_RAYS - 1) / (2 * widest_tangent),
    )


def _slope_margin(arc: Arc) -> float:
    """Return the radians by which the arc may lie under the ground, whether its error or its budget limits it."""
    return max(arc.error_angle, 0.3 / arc.n)


@cache
def _depths(growth: float) -> Floats:
    """Return (depths, 1) samples."""
    count = math.ceil(math.log(_LAST_DEPTH / _FIRST_DEPTH, growth)) + 1
    return (_FIRST_DEPTH * growth ** np.arange(count)).astype(np.float32)[:, None]


def _steepest_so_far(rises: Floats, depths: Floats) -> Floats:
    """Return (depths - 2, rays): the steepest slope up to each depth but the first and the last.

    The arc may bridge a thin ridge, so a crest counts only as high as the chord between its two neighbours.
    """
    crests = rises[1:-1] / depths[1:-1]
    chords = (rises[:-2] + rises[2:]) / (depths[:-2] + depths[2:])
    steepest: Floats = np.maximum.accumulate(np.minimum(crests, chords))
    return steepest


def _lowest_in_windows(slopes: Floats) -> Floats:
    """Return `Skyline.slopes` from (depths, rays). A window that would pass the end of its row is never read."""
    windows = np.zeros((_WINDOWS, slopes.size), np.float32)
    narrower = slopes.ravel()
    for number, window in enumerate(windows):
        half = 2**number
        np.minimum(narrower[:-half], narrower[half:], out=window[:-half])
        narrower = window
    return windows.reshape(_WINDOWS, *slopes.shape)
