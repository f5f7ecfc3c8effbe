"""Turns the camera of each frame into the eye that levels are chosen for, which changes only now and then."""

import math

from farshore.geometry.directions import heading_vector
from farshore.geometry.frustum import Frustum
from farshore.geometry.pose import Pose
from farshore.lod.eye import Eye
from farshore.lod.gaze import Gaze
from farshore.lod.rings import ring_centre
from farshore.scene.settings import Quality, Settings
from farshore.world.cells import Cell

_EARLY_HYSTERESIS = 6  # samples; less than the rings' own, so that a choice has a few frames before they must move
UNZOOMED_HALF_WIDTH = math.tan(math.radians(70) / 2)  # any view narrower than 70 degrees is a zoom
_MIN_GAZE_ZOOM = 1.5  # A view of 50 degrees or more is only a preference, and keeps the levels of its rings.
_LEAD_SECONDS = 2.0  # of flight that are loaded ahead
_ARC_ERROR_SHARE = 0.5  # of the tiles' height error, which is judged at a tile's nearest corner and so seldom reached
_MIN_ARC_PIXELS = 1280  # across; a window may grow after the arc has been made


def arc_error_angle(quality: Quality, settings: Settings) -> float:
    """Return the radians that the arc's error may span. The ground would pop if this followed the window or a zoom."""
    half_width = max(math.tan(math.radians(settings.fov) / 2), UNZOOMED_HALF_WIDTH)
    return _ARC_ERROR_SHARE * quality.height_error * 2 * half_width / max(settings.size[0], _MIN_ARC_PIXELS)


class EyeTracker:
    """Holds the last eye, and works out its lead from how fast it came from the one before."""

    def __init__(self, quality: Quality, spacing: float) -> None:
        self._quality = quality
        self._spacing = spacing
        self._eye: Eye | None = None
        self._eye_time = 0.0

    @property
    def eye(self) -> Eye:
        """The latest eye. There is one once `track` has been called."""
        assert self._eye is not None
        return self._eye

    def track(
        self,
        pose: Pose,
        frustum: Frustum,
        pixel_angle: float,
        drawn_centre: Cell | None,
        seconds: float | None,
        exactly: bool,
    ) -> bool:
        """Take this camera as the new eye if it differs enough, or always with `exactly`. Return whether it did."""
        old = self._eye
        new = self._eye_at(pose, frustum, pixel_angle, drawn_centre)
        if old is not None and not exactly and not new.differs_from(old):
            return False
        now = seconds or 0.0
        elapsed = now - self._eye_time
        if old is not None and not exactly and elapsed > 0:
            scale = _LEAD_SECONDS / elapsed
            new = new._replace(lead=((new.x - old.x) * scale, (new.y - old.y) * scale))
        self._eye = new
        self._eye_time = now
        return True

    def _eye_at(self, pose: Pose, frustum: Frustum, pixel_angle: float, drawn_centre: Cell | None) -> Eye:
        zoom = max(UNZOOMED_HALF_WIDTH / frustum.half_width, 1.0)
        half_angle = math.atan(math.hypot(frustum.half_width, frustum.half_height))
        return Eye(
            x=pose.x,
            y=pose.y,
            z=pose.z,
            centre=ring_centre(pose.x / self._spacing, pose.y / self._spacing, drawn_centre, _EARLY_HYSTERESIS),
            spacing=self._spacing,
            error_angle=self._quality.height_error * pixel_angle,
            texel_angle=self._quality.texel * pixel_angle,
            zoom=zoom,
            half_span=frustum.half_span,
            facing=heading_vector(pose.heading),
            gaze=Gaze(tuple(frustum.forward.tolist()), half_angle, zoom) if zoom > _MIN_GAZE_ZOOM else None,
        )
