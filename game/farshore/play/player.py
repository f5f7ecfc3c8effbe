"""How the player moves. There are no modes: walking is flying at the height of one's eyes."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from farshore.geometry.collision import Obstacles
from farshore.geometry.pose import Pose

EYE_HEIGHT = 1.7
WALK_SPEED = 5.0  # metres a second
RUN_FACTOR = 3.0
GRAVITY = 14.0  # a true 9.8 feels floaty on a screen
JUMP_SPEED = 6.0
CRUISE_HEIGHT = 40.0  # from here up, altitude is held over ridges and valleys
MOST_HEIGHT = 100_000.0

_SPEED_PER_HEIGHT = 0.55  # a second; the ground then seems to pass at one rate from any height
_CLIMB_RATE = 1.3  # e-foldings of height a second
_DIVE_SPEED = 3.0
_CRUISE_CLEARANCE = 12.0
_STEEPEST_DESCENT = 1.2  # off anything steeper, a walker falls
_FLYING = 3.0  # metres up; from there, walls let one through
_STEP_UP, _GIRTH = 0.6, 0.35
_TICK = 1 / 120

HeightAt = Callable[[float, float], float]


@dataclass(frozen=True)
class Intent:
    forward: float = 0.0  # each within -1..1
    right: float = 0.0
    up: float = 0.0
    run: bool = False
    jump: bool = False
    zoom: bool = False
    wind: float = 0.0  # the clock


class Player:
    def __init__(self, start: Pose, ground_at: HeightAt, water_at: HeightAt) -> None:
        self._ground_at, self._water_at = ground_at, water_at
        self.obstacles = Obstacles(np.empty((0, 3, 3)))
        self.speed = 1.0  # a factor
        self._near = self.obstacles
        self.x, self.y, self.heading, self.pitch = start.x, start.y, start.heading % 360, start.pitch
        ground, water = self._levels()
        # How far the floor is under the water's surface.
        self._dive = water - start.z + EYE_HEIGHT if ground < start.z < water else 0.0
        self._floor = self._floor_here()
        self.height = max(start.z - self._floor, EYE_HEIGHT)  # what R and F set
        self.z = self._floor + self.height
        self._rise = 0.0  # metres a second, while in the air
        self._airborne = False
        self._spare = 0.0
        self._before = self.x, self.y, self.z

    @property
    def pose(self) -> Pose:
        """Between the last two ticks, so that motion is smooth at any frame rate."""
        share, (x, y, z) = self._spare / _TICK, self._before
        x, y, z = x + (self.x - x) * share, y + (self.y - y) * share, z + (self.z - z) * share
        return Pose(x, y, z, self.heading, self.pitch)

    def turn(self, right: float, up: float) -> None:
        self.heading = (self.heading + right) % 360
        self.pitch = min(max(self.pitch + up, -90.0), 90.0)

    def advance(self, intent: Intent, seconds: float) -> None:
        """In fixed ticks, so that the path does not depend on the frame rate."""
        self._spare += seconds
        self._near = self.obstacles.near(self.x, self.y, 2 + WALK_SPEED * RUN_FACTOR * self.speed * seconds)
        while self._spare >= _TICK:
            self._spare -= _TICK
            self._before = self.x, self.y, self.z
            pace = RUN_FACTOR if intent.run else 1.0
            self._climb(intent.up * math.sqrt(pace))
            self._settle(self._travel(intent, pace), intent.jump)

    def _levels(self) -> tuple[float, float]:
        return self._ground_at(self.x, self.y), self._water_at(self.x, self.y)

    def _floor_here(self) -> float:
        ground, water = self._levels()
        self._dive = min(self._dive, max(water - ground, 0.0))
        return max(ground, water - self._dive)

    def _climb(self, rate: float) -> None:
        if not rate:
            return
        if self.height >= CRUISE_HEIGHT or (rate > 0 and not self._airborne):
            self.height = max(self.z - self._floor, EYE_HEIGHT)
        if self.height <= EYE_HEIGHT and (rate < 0 or self._dive > 0):
            self._dive = max(self._dive - rate * _DIVE_SPEED * _TICK, 0.0)
            floor = self._floor_here()
            self.z, self._floor = self.z + floor - self._floor, floor
        else:
            height = min(max(self.height * math.exp(rate * _CLIMB_RATE * _TICK), EYE_HEIGHT), MOST_HEIGHT)
            self.z, self.height = self.z + height - self.height, height
            if rate < 0 and self.z < (solid := self._solid_below(self._before[2])):
                self.z, self.height = solid, EYE_HEIGHT  # landed on a roof

    def _solid_below(self, eye: float) -> float:
        """Where the eye is when standing on the highest object under it."""
        return self._near.floor_under(self.x, self.y, eye - EYE_HEIGHT + _STEP_UP) + EYE_HEIGHT

    def _travel(self, intent: Intent, pace: float) -> float:
        """Returns the metres moved."""
        push = math.hypot(intent.forward, intent.right)
        if not push:
            return 0.0
        stride = (WALK_SPEED + (self.height - EYE_HEIGHT) * _SPEED_PER_HEIGHT) * pace * self.speed * _TICK
        bearing = math.radians(self.heading) + math.atan2(intent.right, intent.forward)
        east, north = math.sin(bearing) * stride, math.cos(bearing) * stride
        if self.height < _FLYING:
            for height in (self.z - EYE_HEIGHT + _STEP_UP, self.z):
                east, north = self._near.slide((self.x, self.y, height), east, north, _GIRTH)
        self.x, self.y = self.x + east, self.y + north
        self._floor = self._floor_here()
        return stride

    def _settle(self, stride: float, jump: bool) -> None:
        if self.height >= CRUISE_HEIGHT:
            self.z, self._airborne = max(self.z, self._floor + _CRUISE_CLEARANCE), False
            return
        rest = max(self._floor + self.height, self._solid_below(max(self.z, self._before[2])))
        if not self._airborne and (jump or self.z - rest > stride * _STEEPEST_DESCENT + 1e-6):
            self._airborne, self._rise = True, JUMP_SPEED if jump else 0.0
            self.z = max(self.z, rest) if jump else self.z
        if self._airborne:
            self.z += (self._rise - GRAVITY * _TICK / 2) * _TICK
            self._rise -= GRAVITY * _TICK
            self._airborne = self.z > rest
        if not self._airborne:
            self.z = rest
