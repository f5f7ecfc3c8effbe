"""A fly-through of any world: round each of its sights in turn, and on to the next."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from farshore.geometry.pose import Pose
from farshore.world import catalog
from farshore.world.cells import CELL
from farshore.world.summary import Extent, built_cells
from farshore.world.world import World

_TOWNS, _TOWNS_APART = 4, 1200.0
_CLEARANCE = 30.0


class Sight(NamedTuple):
    x: float
    y: float
    z: float
    radius: float  # from which it looks well


def sights_of(world: World, extent: Extent) -> list[Sight]:
    """The tallest things that are built, well apart; a lighthouse; the summit; and the whole."""
    width, (col, row, cols, rows) = CELL * world.properties.spacing, extent.block
    sights: list[Sight] = []
    for low, high in sorted(built_cells(world, extent.block), key=lambda box: box[0][2] - box[1][2]):
        x, y, z = ((low + high) / 2).tolist()
        sight = Sight(x, y, z, 90 + 1.6 * float(high[2] - low[2]) + math.dist(low[:2], high[:2]) / 3)
        if len(sights) < _TOWNS and all(math.dist(sight[:2], other[:2]) > _TOWNS_APART for other in sights):
            sights.append(sight)
    lights = [
        Sight(x, y, z, 140)
        for _, x, y, z in catalog.beacons(world)
        if extent.block.holds((int(x // CELL), int(y // CELL)))
    ]
    top, across = max(extent.high, extent.water), math.hypot(cols, rows) * width
    summit = Sight((extent.summit[0] + 0.5) * width, (extent.summit[1] + 0.5) * width, top, min(across / 2, 3 * width))
    return [
        *sights,
        *lights[:1],
        summit,
        Sight((col + cols / 2) * width, (row + rows / 2) * width, extent.water, across * 0.45),
    ]


class Tour:
    def __init__(self, sights: list[Sight], start: Pose, floor_at: Callable[[float, float], float]) -> None:
        heading, pitch = math.radians(start.heading), math.radians(start.pitch)
        ahead = 300 * np.array(
            [math.sin(heading) * math.cos(pitch), math.cos(heading) * math.cos(pitch), math.sin(pitch)]
        )
        eye, left = np.array([start.x, start.y, start.z]), list(sights)
        keys = [np.concatenate([eye, eye + ahead])]
        while left:
            x, y, z, radius = left.pop(
                int(np.argmin([math.dist(sight[:2], keys[-1][:2]) + 2 * sight.radius for sight in left]))
            )
            arrival = math.atan2(keys[-1][1] - y, keys[-1][0] - x)
            for angle in arrival + np.array([0.5, 1.3, 2.1]):
                keys.append(
                    np.array([x + radius * math.cos(angle), y + radius * math.sin(angle), z + radius * 0.24, x, y, z])
                )
        self._keys = np.array([keys[0], *keys, keys[-1]])
        legs = np.linalg.norm(np.diff(np.array(keys)[:, :3], axis=0), axis=1)
        self._times = np.concatenate([[0], np.cumsum(3 + 0.36 * np.sqrt(legs))])
        self._floor_at, self._seconds, self._lift = floor_at, 0.0, 0.0

    def advance(self, seconds: float) -> Pose | None:
        """None once it is over."""
        self._seconds += seconds
        if self._seconds >= self._times[-1]:
            return None
        x, y, z, *target = self._at(self._seconds)
        # It starts to climb well before a hill, and comes down gently.
        places = [self._at(self._seconds + ahead) for ahead in (0.7, 1.5, 3)]
        needed = max(self._floor_at(*place[:2]) + _CLEARANCE - place[2] for place in places)
        self._lift += (max(needed, 0) - self._lift) * -math.expm1(-seconds * (1.2 if needed > self._lift else 0.3))
        z = max(z + self._lift, self._floor_at(x, y) + 1.7)
        east, north, up = target[0] - x, target[1] - y, target[2] - z
        return Pose(
            x, y, z, math.degrees(math.atan2(east, north)) % 360, math.degrees(math.atan2(up, math.hypot(east, north)))
        )

    def _at(self, seconds: float) -> list[float]:
        """Catmull-Rom."""
        leg, t = divmod(
            min(float(np.interp(seconds, self._times, range(len(self._times)))), len(self._times) - 1.001), 1
        )
        weights = np.array([-t * (1 - t) ** 2, 2 - 5 * t * t + 3 * t**3, t + 4 * t * t - 3 * t**3, t * t * (t - 1)]) / 2
        place: list[float] = (weights @ self._keys[int(leg) : int(leg) + 4]).tolist()
        return place
