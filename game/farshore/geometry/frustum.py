"""What a camera can see."""

import math
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask
from farshore.geometry.directions import heading_vector
from farshore.geometry.pose import Pose


class Boxes(NamedTuple):
    """Bounding boxes whose sides run along the axes."""

    middle: Floats  # (n, 3) metres
    half: Floats  # (n, 3) metres from the middle to the sides

    def seen_from(self, eye: tuple[float, float, float]) -> "Boxes":
        """Return the same boxes, measured from this point."""
        return Boxes(self.middle - eye, self.half)

    def only(self, index: Ints) -> "Boxes":
        """Return the boxes with these indices."""
        return Boxes(self.middle[index], self.half[index])


class Frustum:
    """The pyramid that a camera sees, with no near or far plane. All positions are relative to the eye.

    `forward`, `right` and `up` are the camera's (3,) unit axes. `half_width` and `half_height` are the tangents of
    half its angles of view. `half_span` is the radians to either side of its heading within which all that it sees
    lies, which is pi if it sees straight up or down.
    """

    def __init__(self, pose: Pose, fov: float, aspect: float) -> None:
        """`fov` is the horizontal angle of view in degrees, and `aspect` is the picture's width over its height."""
        east, north = heading_vector(pose.heading)
        pitch = math.radians(pose.pitch)
        level = math.cos(pitch)
        rise = math.sin(pitch)
        self.forward = np.array([east * level, north * level, rise])
        self.right = np.array([north, -east, 0.0])
        self.up = np.array([-east * rise, -north * rise, level])

        self.half_width = math.tan(math.radians(fov) / 2)
        self.half_height = self.half_width / aspect
        # The corners on the picture's steeper edge are the farthest round the compass.
        steeper_edge_ahead = level - abs(rise) * self.half_height
        self.half_span = math.atan2(self.half_width, steeper_edge_ahead) if steeper_edge_ahead > 0 else math.pi

        wide = self.forward * self.half_width
        tall = self.forward * self.half_height
        self._inward_normals = np.array([wide + self.right, wide - self.right, tall + self.up, tall - self.up])

    def sees(self, boxes: Boxes) -> Mask:
        """Tell for each box whether it may be in view, which it is not if it lies wholly outside one of the sides."""
        farthest_inward = self._inward_normals @ boxes.middle.T + np.abs(self._inward_normals) @ boxes.half.T
        inside: Mask = farthest_inward.min(axis=0) >= 0
        return inside

    def depths(self, boxes: Boxes) -> tuple[Floats, Floats]:
        """Return the least and the greatest distance of each box along the line of sight, in metres."""
        middle = boxes.middle @ self.forward
        half = boxes.half @ np.abs(self.forward)
        return middle - half, middle + half
