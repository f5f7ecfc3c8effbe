"""A prim's path: the line or the circle along which its profile is swept, as a row of stations."""

import math
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.geometry.prim_curves import KeptPart, circle_sides, polygon_radius
from farshore.geometry.prims import CIRCLE, PrimShape

_KIND_BITS = 0xF0  # of `PrimShape.path_curve`
# No editor makes these two kinds any more, but old objects have them.
_ALTERNATING = 48  # a circle whose stations jump from side to side
_BENT = 64
_BENT_STATIONS = 5
_TURNS_PER_REVOLUTION_UNIT = 0.015


class SweepPath(NamedTuple):
    """The n stations at which a copy of the profile is put, within the cube from -0.5 to 0.5."""

    axes: Floats  # (n, 2, 3) where the profile's x and y point at each station, scaled to its size there
    origins: Floats  # (n, 3)
    t: Floats  # (n,) how far each lies along the uncut path, from 0 to 1
    is_open: bool  # whether its ends are apart, and so need caps


def is_curved(shape: PrimShape) -> bool:
    """Tell whether a shape's path turns or twists, so that its stations depend on the level of detail."""
    return _is_circular(shape) or shape.path_twist != shape.path_twist_begin


def path_of(shape: PrimShape, detail: float) -> SweepPath:
    """Return a shape's path at one level of detail."""
    if _is_circular(shape):
        return _circular_path(shape, detail)
    if shape.path_curve & _KIND_BITS == _BENT:
        return _bent_path(shape)
    return _straight_path(shape, detail)


def _is_circular(shape: PrimShape) -> bool:
    return shape.path_curve & _KIND_BITS in (CIRCLE, _ALTERNATING)


def _straight_path(shape: PrimShape, detail: float) -> SweepPath:
    """Return the path of a box, a cylinder or a prism, which runs up z."""
    kept = KeptPart.from_stored(shape.path_begin, shape.path_end)
    t = np.linspace(kept.begin, kept.end, 2 + _stations_for_twist(shape, detail))
    origins = np.column_stack([_signed(shape.path_shear_x) * t, _signed(shape.path_shear_y) * t, t - 0.5])

    # A size below 1 narrows the top, and a size above 1 the bottom.
    size = _profile_size(shape)
    bottom = np.minimum(1, 2 - size)
    top = np.minimum(1, size)
    axes = _profile_axes(bottom + (top - bottom) * t[:, None], about_z=math.pi * _twist_at(shape, t), about_x=0 * t)
    return SweepPath(axes, origins, t, is_open=True)


def _circular_path(shape: PrimShape, detail: float) -> SweepPath:
    """Return the path of a sphere, a torus, a tube or a ring, which runs around x."""
    kept = KeptPart.from_stored(shape.path_begin, shape.path_end)
    size = _profile_size(shape)
    taper = np.array([_signed(shape.path_taper_x), _signed(shape.path_taper_y)])
    radius_offset = _signed(shape.path_radius_offset)
    skew = _signed(shape.path_skew)
    turns = 1 + _TURNS_PER_REVOLUTION_UNIT * (shape.path_revolutions & 0xFF)

    sides = math.floor(turns * (circle_sides(detail) + _stations_for_twist(shape, detail)))
    t = kept.corners(sides)
    angle = math.tau * turns * t
    radius = polygon_radius(sides) * (1 - size[1]) * _narrowing(radius_offset, t)
    z = radius * np.sin(angle)
    y = radius * np.cos(angle) + _signed(shape.path_shear_y) * z
    if shape.path_curve & _KIND_BITS == _ALTERNATING:
        x = 0.5 - np.arange(len(t)) % 2
    else:
        x = _signed(shape.path_shear_x) * z + skew * (t - 0.5)

    sizes = size * (1 - abs(skew), 1) * _narrowing(taper, t[:, None])
    axes = _profile_axes(sizes, about_z=math.tau * _twist_at(shape, t) - math.pi, about_x=angle)
    ends_differ = taper.any() or radius_offset or skew or _total_twist(shape)
    return SweepPath(axes, np.column_stack([x, y, z]), t, is_open=bool(kept.end - kept.begin < 1 or ends_differ))


def _bent_path(shape: PrimShape) -> SweepPath:
    """Return a path that starts up z, and that its twist bends over."""
    t = np.linspace(0, 1, _BENT_STATIONS)
    bend = math.pi * _signed(shape.path_twist) * t
    origins = np.column_stack([0 * t, -0.5 * t * np.sin(bend), -0.5 + t * (0.5 * np.cos(bend) + 0.5)])
    sizes = 1 + (_profile_size(shape) - 1) * t[:, None]
    return SweepPath(_profile_axes(sizes, about_z=0 * t, about_x=bend), origins, t, is_open=True)


def _signed(byte: int) -> float:
    """Decode a signed byte of hundredths, which archives write either as -128 to 127 or as 0 to 255."""
    return ((byte + 128) % 256 - 128) / 100


def _profile_size(shape: PrimShape) -> Floats:
    """Return the profile's size along its x and y."""
    size: Floats = (200 - np.array([shape.path_scale_x & 0xFF, shape.path_scale_y & 0xFF])) / 100
    return size


def _total_twist(shape: PrimShape) -> float:
    return _signed(shape.path_twist) - _signed(shape.path_twist_begin)


def _twist_at(shape: PrimShape, t: Floats) -> Floats:
    """Return the twist along the path: in half turns if it is straight, and in whole turns if it is circular."""
    return _signed(shape.path_twist_begin) + _total_twist(shape) * t


def _stations_for_twist(shape: PrimShape, detail: float) -> int:
    """Return the stations that a grid's viewer adds to a path, so that its twist looks smooth."""
    return math.floor(3.5 * (detail - 0.5) * abs(_total_twist(shape)))


def _narrowing(amount: Floats | float, t: Floats) -> Floats:
    """Return a factor that falls from 1 to 1 - amount along the path, or for a negative amount rises to 1."""
    factor: Floats = 1 + np.minimum(amount, 0) - amount * t
    return factor


def _profile_axes(sizes: Floats, about_z: Floats, about_x: Floats) -> Floats:
    """Return (n, 2, 3) x and y axes of these (n, 2) sizes, turned about z and then about x by (n,) radians."""
    cos_z = np.cos(about_z)
    sin_z = np.sin(about_z)
    cos_x = np.cos(about_x)
    sin_x = np.sin(about_x)
    x_axis = [cos_z, sin_z * cos_x, sin_z * sin_x]
    y_axis = [-sin_z, cos_z * cos_x, cos_z * sin_x]
    axes: Floats = np.array([x_axis, y_axis]).transpose(2, 0, 1)
    return axes * sizes[..., None]
