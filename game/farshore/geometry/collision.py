"""The solid triangles around a walker."""

import math

import numpy as np

from farshore.common.arrays import Floats, cross, unit

_STEEPEST_FLOOR = 0.55  # a normal's z


class Obstacles:
    def __init__(self, corners: Floats) -> None:
        """corners: (n, 3, 3) metres."""
        self._corners = corners
        self._lows, self._highs = corners.min(axis=1), corners.max(axis=1)
        self._first, self._second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
        self._normals = cross(self._first, self._second)

    def near(self, x: float, y: float, reach: float) -> "Obstacles":
        if not len(self._corners):
            return self
        close = (self._lows[:, :2] < (x + reach, y + reach)) & (self._highs[:, :2] > (x - reach, y - reach))
        return Obstacles(self._corners[close[:, 0] & close[:, 1]])

    def floor_under(self, x: float, y: float, z: float) -> float:
        hit = self._cast((x, y, z), (0.0, 0.0, -1.0))
        return z - hit[0] if hit else -math.inf

    def slide(self, start: tuple[float, float, float], east: float, north: float, girth: float) -> tuple[float, float]:
        """What is left of a step that runs into walls."""
        for _ in range(2):
            length = math.hypot(east, north)
            hit = self._cast(start, (east / length, north / length, 0.0)) if length > 1e-9 else None
            if hit is None or hit[1][2] > _STEEPEST_FLOOR:
                return east, north
            x, y = unit(hit[1][:2]).tolist()
            into = -(east * x + north * y)
            if hit[0] * into / length > girth + into:
                return east, north
            east, north = east + x * into, north + y * into
        return 0.0, 0.0

    def _cast(self, start: tuple[float, float, float], way: tuple[float, float, float]) -> tuple[float, Floats] | None:
        """The distance to the first triangle that faces the ray, and its normal. Möller and Trumbore (1997)."""
        if not len(self._corners):
            return None
        facing, offsets = -(self._normals @ way), start - self._corners[:, 0]
        around = cross(offsets, np.array(way))
        u, v = (self._second * around).sum(axis=1), -(self._first * around).sum(axis=1)
        ahead = (offsets * self._normals).sum(axis=1)
        hits = np.flatnonzero((facing > 1e-9) & (u >= 0) & (v >= 0) & (u + v <= facing) & (ahead >= 0))
        if not len(hits):
            return None
        first = hits[np.argmin(ahead[hits] / facing[hits])]
        return float(ahead[first] / facing[first]), unit(self._normals[first])
