"""How many of the window's pixels the landscape is drawn with. Fewer keep the game playable on a slow machine."""

import statistics

from panda3d.core import GraphicsWindow

from farshore.scene.display import is_software
from farshore.scene.settings import Settings

_SMOOTH_SECONDS = 1 / 21  # Slower frames than this lower the resolution, but only as far as it stays sharp.
_PLAYABLE_SECONDS = 1 / 12  # Slower frames than this lower it further.
_SHARP_WIDTH = 896  # pixels; a software renderer starts with these, since it pays for each
_MIN_SCALE = 0.35  # A smaller picture is too blurred to fly by.
_TIMED_FRAMES = 12  # before each change; their median ignores the odd stall

# "Headroom" is how many times longer a frame could take. Between these two, the scale is left alone.
_MIN_HEADROOM = 0.99
_MAX_HEADROOM = 1.18
_SAFETY_MARGIN = 0.95  # A change aims inside that range, and not at its edge.
_MAX_GROWTH = 1.25  # of the frame time in one change, so that a look at the sky does not overshoot
_SCALE_EXPONENT = 0.6  # It would be 0.5 if all of a frame's time went with the number of pixels.


class Resolution:
    """Chooses `scale`, the share of the window's width and height that is drawn and then stretched over all of it."""

    def __init__(self, window: GraphicsWindow, settings: Settings) -> None:
        self.scale = 1.0
        self._window = window
        self._frame_seconds: list[float] = []
        self.reset(settings)

    def reset(self, settings: Settings) -> None:
        """Go back to the scale with which these settings start."""
        self.scale = self._sharp_scale if settings.quality == "auto" and is_software(self._window) else 1.0

    def adapt(self, frame_seconds: float) -> None:
        """Take note of how long the last frame took, and change the scale if frames are too slow or quick."""
        if frame_seconds:
            self._frame_seconds.append(frame_seconds)
        if len(self._frame_seconds) < _TIMED_FRAMES:
            return
        seconds = statistics.median(self._frame_seconds)
        self._frame_seconds.clear()
        smooth = self._scale_for(_SMOOTH_SECONDS / seconds)
        playable = self._scale_for(_PLAYABLE_SECONDS / seconds)
        wanted = max(smooth, min(playable, self._sharp_scale))
        self.scale = min(max(wanted, _MIN_SCALE), 1.0)

    @property
    def _sharp_scale(self) -> float:
        return min(_SHARP_WIDTH / max(self._window.get_x_size(), 1), 1.0)

    def _scale_for(self, headroom: float) -> float:
        """Return the scale that takes up this headroom."""
        if _MIN_HEADROOM < headroom < _MAX_HEADROOM:
            return self.scale
        growth = min(headroom * _SAFETY_MARGIN, _MAX_GROWTH)
        scale: float = round(self.scale * growth**_SCALE_EXPONENT, 2)
        return scale
