"""The ground, the water and the solid objects, in the coordinates of the host's `render`."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from farshore.common.arrays import Floats, unit
from farshore.scene.scene import Scene
from farshore.world.solids import Solids


class LandQueries:
    """Answers for arrays of points. Everything is in metres from the origin, as float64."""

    def __init__(self, scene: Scene, origin: tuple[float, float]) -> None:
        self.spacing = scene.world.properties.spacing
        self.origin = np.array([*origin, 0.0])  # In the world's own metres.
        self._scene = scene
        self._world = scene.world
        self._solids = Solids(scene.world)

    def ground(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Return the height of the ground, with NaN off the map."""
        return self._world.ground_at(*self._in_world(x, y))

    def water(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Return the water level. Off the map it is the open sea's."""
        levels = self._world.water_at(*self._in_world(x, y))
        return np.where(np.isnan(levels), self._scene.extent.water, levels)

    def normals(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Return the ground's unit normals, with a last axis of 3, and NaN off the map."""
        x, y = np.broadcast_arrays(np.asarray(x, np.float64), np.asarray(y, np.float64))
        half = self.spacing / 2
        middle = self.ground(x, y)
        eastward = _slope(self.ground(x - half, y), middle, self.ground(x + half, y), half)
        northward = _slope(self.ground(x, y - half), middle, self.ground(x, y + half), half)
        return unit(np.stack([-eastward, -northward, np.ones_like(middle)], axis=-1))

    def region(self, x: float, y: float) -> str | None:
        """Return the name of the region at one point, or None off the map."""
        east, north = self._in_world(x, y)
        return self._world.region_at(float(east), float(north))

    def solid_triangles(self, low: Floats, high: Floats) -> Floats:
        """Return the (n, 3, 3) corners of the solid objects' triangles that reach into a box."""
        corners: Floats = self._solids.within(low + self.origin, high + self.origin) - self.origin
        return corners

    def _in_world(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        # Float32 would lose centimetres at a grid's coordinates.
        east = np.asarray(x, np.float64) + self.origin[0]
        north = np.asarray(y, np.float64) + self.origin[1]
        return np.asarray(east), np.asarray(north)


def _slope(before: Floats, middle: Floats, after: Floats, stride: float) -> Floats:
    """Return the slope through three heights that lie a stride apart. At the map's edge, one side is NaN."""
    rise_before = middle - before
    rise_after = after - middle
    rise = (rise_before + rise_after) / 2
    return np.where(np.isnan(rise), np.fmax(rise_before, rise_after), rise) / stride
