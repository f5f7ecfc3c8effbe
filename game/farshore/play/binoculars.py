"""The zoom that lasts while its key is held."""

import math

_MAX_ZOOM = 6.0  # times, like a small pair of real binoculars
_RATE = 10.0  # e-foldings a second, so that it is nearly there in a third of one

# The zoom only approaches its ends. It jumps to them from here, so that the levels stop being chosen again.
_NEARLY_OUT = 1.002
_NEARLY_IN = _MAX_ZOOM - 0.01


class Binoculars:
    """A magnification that glides between none and full."""

    def __init__(self) -> None:
        self.zoom = 1.0

    def advance(self, is_raised: bool, seconds: float) -> None:
        wanted = _MAX_ZOOM if is_raised else 1.0
        share = -math.expm1(-seconds * _RATE)
        self.zoom *= (wanted / self.zoom) ** share
        if self.zoom < _NEARLY_OUT and not is_raised:
            self.zoom = 1.0
        elif self.zoom > _NEARLY_IN:
            self.zoom = _MAX_ZOOM

    def narrowed(self, fov: float) -> float:
        """Return what is left of a field of view at the present zoom. Both are in degrees."""
        half_width = math.tan(math.radians(fov) / 2) / self.zoom
        return 2 * math.degrees(math.atan(half_width))
