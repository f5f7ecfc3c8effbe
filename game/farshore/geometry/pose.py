"""Where a camera or a landmark stands, and which way it faces."""

from msgspec import Struct


class Pose(Struct, frozen=True):
    """Metres on the grid; compass degrees; pitch positive upward."""

    x: float
    y: float
    z: float
    heading: float = 0.0
    pitch: float = 0.0
