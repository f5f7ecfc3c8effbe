"""Where a camera or a landmark stands, and which way it faces."""

from msgspec import Struct


class Pose(Struct, frozen=True):
    """A position in metres from the origin of the grid, and a direction in degrees."""

    x: float
    y: float
    z: float
    heading: float = 0.0  # clockwise from north
    pitch: float = 0.0  # above level
