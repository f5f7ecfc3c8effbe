"""A fly-through of any world: part of the way round each sight in turn, and on to the next. Lengths are in metres."""

import math
from typing import NamedTuple

import numpy as np

from farshore.common.sampling import catmull_rom
from farshore.geometry.directions import direction_vector, heading_of, pitch_of
from farshore.geometry.pose import Pose
from farshore.play.player import EYE_HEIGHT, HeightAt
from farshore.play.sights import Sight

_FIRST_TARGET_DISTANCE = 300.0  # The tour starts by looking this far ahead, so that the view does not jump.
_ORBIT_ANGLES = (0.5, 1.3, 2.1)  # radians round a sight from the side of arrival; the first makes the path curve in
_ORBIT_RISE = 0.24  # of the radius, which looks down by 13 degrees
_WIDE_SIGHT_PENALTY = 2  # times its radius, added to a sight's distance, so that the wide views come last

# A leg's time grows with the root of its length, so long legs are flown faster.
_MIN_LEG_SECONDS = 3.0
_SECONDS_PER_ROOT_METRE = 0.36

# The camera starts to climb well before a hill, and comes down gently.
_CLEARANCE = 30.0
_LOOK_AHEAD_SECONDS = (0.7, 1.5, 3.0)
_CLIMB_RATE = 1.2  # e-foldings a second
_DESCENT_RATE = 0.3

_END_MARGIN = 0.001  # of a leg; the very end of the last leg would be the start of one that does not exist


class _Waypoint(NamedTuple):
    """Where the camera is, and the point that it looks at."""

    x: float
    y: float
    z: float
    target_x: float
    target_y: float
    target_z: float


class Tour:
    """A camera on a smooth path through waypoints, which is lifted over any hills in its way."""

    def __init__(self, sights: list[Sight], start: Pose, floor_at: HeightAt) -> None:
        waypoints = _plan_route(sights, start)
        eyes = np.array([(point.x, point.y, point.z) for point in waypoints])
        leg_lengths = np.linalg.norm(np.diff(eyes, axis=0), axis=1)
        leg_seconds = _MIN_LEG_SECONDS + _SECONDS_PER_ROOT_METRE * np.sqrt(leg_lengths)
        self._arrival_times = np.concatenate([[0], np.cumsum(leg_seconds)])
        self._curve_keys = np.array([waypoints[0], *waypoints, waypoints[-1]])  # The curve needs one beyond each end.
        self._floor_at = floor_at
        self._elapsed = 0.0
        self._lift = 0.0  # how far the camera is above the planned path

    def advance(self, seconds: float) -> Pose | None:
        """Return the camera's pose after this much more time, or None once the tour is over."""
        self._elapsed += seconds
        if self._elapsed >= self._arrival_times[-1]:
            return None
        self._adjust_lift(seconds)
        point = self._point_at(self._elapsed)
        z = max(point.z + self._lift, self._floor_at(point.x, point.y) + EYE_HEIGHT)
        east = point.target_x - point.x
        north = point.target_y - point.y
        up = point.target_z - z
        return Pose(point.x, point.y, z, heading_of(east, north), pitch_of(east, north, up))

    def _adjust_lift(self, seconds: float) -> None:
        coming = [self._point_at(self._elapsed + ahead) for ahead in _LOOK_AHEAD_SECONDS]
        needed = max(self._floor_at(point.x, point.y) + _CLEARANCE - point.z for point in coming)
        rate = _CLIMB_RATE if needed > self._lift else _DESCENT_RATE
        share = -math.expm1(-seconds * rate)
        self._lift += (max(needed, 0) - self._lift) * share

    def _point_at(self, elapsed: float) -> _Waypoint:
        leg_count = len(self._arrival_times) - 1
        legs_flown = float(np.interp(elapsed, self._arrival_times, range(leg_count + 1)))
        legs_flown = min(legs_flown, leg_count - _END_MARGIN)
        leg = int(legs_flown)
        point = catmull_rom(self._curve_keys[leg : leg + 4], legs_flown - leg)
        return _Waypoint(*point.tolist())


def _plan_route(sights: list[Sight], start: Pose) -> list[_Waypoint]:
    """Return waypoints that go from the start round every sight, always to the nearest one next."""
    east, north, up = (part * _FIRST_TARGET_DISTANCE for part in direction_vector(start.heading, start.pitch))
    waypoints = [_Waypoint(start.x, start.y, start.z, start.x + east, start.y + north, start.z + up)]
    unvisited = list(sights)
    while unvisited:
        sight = _next_sight(unvisited, waypoints[-1])
        unvisited.remove(sight)
        waypoints += _orbit(sight, waypoints[-1])
    return waypoints


def _next_sight(sights: list[Sight], here: _Waypoint) -> Sight:
    def cost(sight: Sight) -> float:
        return math.hypot(sight.x - here.x, sight.y - here.y) + _WIDE_SIGHT_PENALTY * sight.radius

    return min(sights, key=cost)


def _orbit(sight: Sight, coming_from: _Waypoint) -> list[_Waypoint]:
    """Return waypoints that go anticlockwise round a sight, and look at it."""
    arrival_angle = math.atan2(coming_from.y - sight.y, coming_from.x - sight.x)
    return [
        _Waypoint(
            x=sight.x + sight.radius * math.cos(arrival_angle + angle),
            y=sight.y + sight.radius * math.sin(arrival_angle + angle),
            z=sight.z + sight.radius * _ORBIT_RISE,
            target_x=sight.x,
            target_y=sight.y,
            target_z=sight.z,
        )
        for angle in _ORBIT_ANGLES
    ]
