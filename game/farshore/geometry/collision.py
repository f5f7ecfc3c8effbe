"""The solid triangles around a walker: what can be stood on, and what is in the way."""

import math
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, cross, unit
from farshore.geometry.prims import Vector

_MIN_FLOOR_NORMAL_Z = 0.55  # a slope of 57 degrees; anything steeper is a wall
_MAX_WALLS = 2  # a move that is still blocked after sliding along so many is wedged in a corner
_NEGLIGIBLE = 1e-9  # a length or an area below this is not divided by
_DOWN = (0.0, 0.0, -1.0)


class _Hit(NamedTuple):
    distance: float  # metres along the ray
    normal: Floats  # (3,) the unit normal of the triangle


class Obstacles:
    """Triangles that a walker cannot pass through. Each is solid only from its front."""

    def __init__(self, corners: Floats) -> None:
        """`corners` is (n, 3, 3) metres: three for each triangle, counter-clockwise from its front."""
        self._corners = corners
        self._lows = corners.min(axis=1)
        self._highs = corners.max(axis=1)
        self._first_edges = corners[:, 1] - corners[:, 0]
        self._second_edges = corners[:, 2] - corners[:, 0]
        self._normals = cross(self._first_edges, self._second_edges)

    def near(self, x: float, y: float, reach: float) -> "Obstacles":
        """Return the triangles whose bounds come within `reach` metres of (x, y) along both axes."""
        if not len(self._corners):
            return self
        overlaps = (self._lows[:, :2] < (x + reach, y + reach)) & (self._highs[:, :2] > (x - reach, y - reach))
        return Obstacles(self._corners[overlaps[:, 0] & overlaps[:, 1]])

    def floor_under(self, x: float, y: float, z: float) -> float:
        """Return the height in metres of the first triangle below a point, or minus infinity."""
        hit = self._cast((x, y, z), _DOWN)
        return z - hit.distance if hit else -math.inf

    def slide(self, start: Vector, east: float, north: float, girth: float) -> tuple[float, float]:
        """Return what is left of a level move, in metres east and north, once it has slid along the walls in its way.

        The walker keeps `girth` metres from any wall.
        """
        for _ in range(_MAX_WALLS):
            length = math.hypot(east, north)
            hit = self._cast(start, (east / length, north / length, 0.0)) if length > _NEGLIGIBLE else None
            if hit is None or hit.normal[2] > _MIN_FLOOR_NORMAL_Z:
                return east, north
            normal_east, normal_north = unit(hit.normal[:2]).tolist()
            toward_wall = -(east * normal_east + north * normal_north)
            distance_from_wall = hit.distance * toward_wall / length
            if distance_from_wall > girth + toward_wall:
                return east, north
            east += normal_east * toward_wall
            north += normal_north * toward_wall
        return 0.0, 0.0

    def _cast(self, start: Vector, direction: Vector) -> _Hit | None:
        """Find the first triangle that faces a ray, by the method of Möller and Trumbore (1997)."""
        if not len(self._corners):
            return None
        # u, v and the distances are all left multiplied by `facing`, so that only hits need a division.
        facing = -(self._normals @ direction)
        offsets = start - self._corners[:, 0]
        moments = cross(offsets, np.array(direction))
        u = (self._second_edges * moments).sum(axis=1)
        v = -(self._first_edges * moments).sum(axis=1)
        ahead = (offsets * self._normals).sum(axis=1)
        hits = np.flatnonzero((facing > _NEGLIGIBLE) & (u >= 0) & (v >= 0) & (u + v <= facing) & (ahead >= 0))
        if not len(hits):
            return None
        distances = ahead[hits] / facing[hits]
        nearest = np.argmin(distances)
        return _Hit(float(distances[nearest]), unit(self._normals[hits[nearest]]))
