"""What a camera can see."""

import math
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask
from farshore.geometry.pose import Pose


class Boxes(NamedTuple):
    middle: Floats  # (n, 3) metres
    half: Floats

    def seen_from(self, eye: tuple[float, float, float]) -> "Boxes":
        return Boxes(self.middle - eye, self.half)

    def only(self, index: Ints) -> "Boxes":
        return Boxes(self.middle[index], self.half[index])


class Frustum:
    """Positions are relative to the eye."""

    def __init__(self, pose: Pose, fov: float, aspect: float) -> None:
        """fov: horizontal, in degrees. aspect: width over height."""
        heading, pitch = math.radians(pose.heading), math.radians(pose.pitch)
        east, north, level, rise = math.sin(heading), math.cos(heading), math.cos(pitch), math.sin(pitch)
        self.forward = np.array([east * level, north * level, rise])
        self.right = np.array([north, -east, 0.0])
        self.up = np.array([-east * rise, -north * rise, level])
        self.half_width = math.tan(math.radians(fov) / 2)
        self.half_height = self.half_width / aspect
        ahead = level - abs(rise) * self.half_height
        self.half_span = math.atan2(self.half_width, ahead) if ahead > 0 else math.pi  # of compass bearing
        wide, tall = self.forward * self.half_width, self.forward * self.half_height
        self._inward = np.array([wide + self.right, wide - self.right, tall + self.up, tall - self.up])

    def sees(self, boxes: Boxes) -> Mask:
        reach = self._inward @ boxes.middle.T + np.abs(self._inward) @ boxes.half.T
        inside: Mask = reach.min(axis=0) >= 0
        return inside

    def depths(self, boxes: Boxes) -> tuple[Floats, Floats]:
        """The least and the greatest distance of each box along the line of sight."""
        middle, half = boxes.middle @ self.forward, boxes.half @ np.abs(self.forward)
        return middle - half, middle + half
