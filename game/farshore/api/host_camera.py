"""What the host's camera sees, in Farshore's terms. The host is the program that owns the ShowBase."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import CS_zup_right, DisplayRegion, Lens, PerspectiveLens, get_default_coordinate_system

from farshore.common.arrays import Floats
from farshore.common.errors import FarshoreError
from farshore.geometry.directions import heading_of, heading_vector, pitch_of
from farshore.geometry.pose import Pose
from farshore.scene.display import has_opengl_33

# Float32 matrices jitter in their last digits. Rounding keeps that from passing for a zoom or a roll in every frame.
_DIGITS = 4
_MAX_SKEW = 1e-3  # The cosine between two of the camera's axes, beyond which it is sheared and not just rounded.
_SRGB_GAMMA = 2.2  # The usual approximation of the sRGB curve.


class HostView(NamedTuple):
    """The host's camera and lens at one moment."""

    pose: Pose  # In the world's own metres.
    roll: float  # Degrees clockwise.
    fov: float  # Horizontal, in degrees.
    aspect: float  # Width over height.
    near: float  # Metres to the near plane.
    far: float  # Metres to the far plane, which may be infinite.


def host_region(base: ShowBase) -> DisplayRegion:
    """Return the display region that the host's camera draws in. A post-processing filter moves it to a buffer."""
    regions = base.camNode.display_regions if base.camNode is not None else ()
    for region in regions:
        if region.window is not None and region.window.is_valid():  # A removed buffer's region may linger.
            return region
    raise FarshoreError("A Landscape needs a ShowBase with an open window, on screen or off, that base.cam draws in.")


def check_host(base: ShowBase) -> None:
    """Raise an error unless the land can be drawn in the host's window."""
    region = host_region(base)
    if not has_opengl_33(region.window):
        raise FarshoreError(
            "A Landscape needs OpenGL 3.3, which this window lacks. Before ShowBase starts, set the PRC variables "
            "`load-display pandagl` and, on macOS, `gl-version 3 3`."
        )
    if region.is_stereo():
        raise FarshoreError("A Landscape cannot draw in a stereo display region. Open the window without stereo.")
    if get_default_coordinate_system() != CS_zup_right:
        raise FarshoreError("A Landscape needs Panda3D's default axes. Remove the PRC variable `coordinate-system`.")


def host_gamma(region: DisplayRegion) -> float:
    """Return the power to raise screen colours to before they are written. An sRGB window wants them linear."""
    return _SRGB_GAMMA if region.window.get_fb_properties().srgb_color else 1.0


def host_view(base: ShowBase, origin: tuple[float, float]) -> HostView:
    """Read the host's camera and lens. `origin` is the place in the world of the 0,0 of `base.render`."""
    lens = base.camNode.get_lens()
    _check_lens(lens)
    matrix = np.array(lens.get_view_mat() * base.cam.get_mat(base.render), np.float64)
    axes = matrix[:3, :3]
    lengths = np.linalg.norm(axes, axis=1)
    _check_transform(matrix, lengths)
    right, forward, _ = axes / lengths[:, None]

    x, y, z = matrix[3, :3].tolist()
    origin_x, origin_y = origin
    pose = Pose(x + origin_x, y + origin_y, z, heading_of(forward[0], forward[1]), pitch_of(*forward))

    # A camera under a scaled node sees a frustum that is scaled with it.
    width_scale, depth_scale, height_scale = lengths.tolist()
    film_width, film_height = lens.film_size
    half_width = film_width / 2 / lens.focal_length * round(width_scale / depth_scale, _DIGITS)
    half_height = film_height / 2 / lens.focal_length * round(height_scale / depth_scale, _DIGITS)
    return HostView(
        pose=pose,
        roll=round(_roll_of(right, forward, pose.heading), _DIGITS),
        fov=2 * math.degrees(math.atan(half_width)),
        aspect=half_width / half_height,
        near=lens.near * depth_scale,
        far=lens.far * depth_scale,
    )


def _roll_of(right: Floats, forward: Floats, heading: float) -> float:
    """Return the degrees by which a camera's right axis is turned from level."""
    level_right = np.array([*heading_vector(heading + 90), 0.0])
    level_up = np.cross(level_right, forward)
    return math.degrees(math.atan2(-right @ level_up, right @ level_right))


def _check_lens(lens: Lens) -> None:
    if not isinstance(lens, PerspectiveLens):
        raise FarshoreError(f"A Landscape needs a PerspectiveLens, but base.cam has this lens: {type(lens).__name__}.")
    if lens.film_offset.length() or lens.keystone.length() or min(lens.film_size) <= 0:
        raise FarshoreError("A Landscape needs a centred lens, with no film offset, keystone or mirrored film.")
    if not 0 < lens.near < lens.far:
        raise FarshoreError(
            f"A Landscape needs a lens with 0 < near < far, but near is {lens.near:g} and far is {lens.far:g}."
        )


def _check_transform(matrix: Floats, lengths: Floats) -> None:
    axes = matrix[:3, :3]
    if not np.isfinite(matrix).all() or np.linalg.det(axes) <= 0:
        raise FarshoreError("A Landscape cannot follow a camera that is mirrored, scaled to nothing, or at NaN.")
    cosines = axes @ axes.T / np.outer(lengths, lengths)
    if np.abs(cosines - np.eye(3)).max() > _MAX_SKEW:
        raise FarshoreError(
            "A Landscape cannot follow a sheared camera. Do not turn it under a node that is scaled unevenly."
        )
