"""A prim's profile: the flat outline, with perhaps a hole and a cut, that is swept along its path."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.geometry.prim_curves import STORED_WHOLE, KeptPart, circle_sides, polygon_radius
from farshore.geometry.prims import HALF_ROUND, ROUND, SQUARE, PrimShape

# The two parts of `PrimShape.profile_curve`, and the values of the second.
_OUTLINE_BITS = 0x0F
_HOLE_BITS = 0x30
_ROUND_HOLE = 0x10
_SQUARE_HOLE = 0x20
_TRIANGULAR_HOLE = 0x30

_MAX_HOLLOW = 0.99


class Outline(NamedTuple):
    """The outside of a profile, or the edge of its hole."""

    points: Floats  # (n, 2), counter-clockwise
    t: Floats  # (n,) how far each lies around the uncut outline, from 0 to 1
    flat_sides: int  # of the uncut outline; 0 if it is round


class Side(NamedTuple):
    """A stretch of an outline that is shaded smoothly: all of a round outline, or one flat side of any other."""

    points: Floats  # (n, 2)
    u: Floats  # (n,) texture coordinates
    is_closed: bool  # whether its last point is its first

    def reversed(self) -> "Side":
        return Side(self.points[::-1], self.u[::-1], self.is_closed)


class Profile(NamedTuple):
    """A profile at one level of detail, within the square from -0.5 to 0.5."""

    outside: Outline
    hole: Outline | None
    is_open: bool  # whether the two faces of a cut show


class Cap(NamedTuple):
    """The triangles that fill a profile, and close an end of the path."""

    points: Floats  # (n, 2)
    triangles: Ints  # (m, 3), counter-clockwise


class _Polygon(NamedTuple):
    sides: int
    is_flat: bool  # False if it stands for a circle


class ProfileShape(NamedTuple):
    """The decoded fields of a PrimShape that decide its profile. Many shapes share them, so results are cached."""

    outline: int  # ROUND, SQUARE, HALF_ROUND, or any other for a triangle
    hole: int
    kept: KeptPart
    hollow: float  # the hole's size, for an outline of 1

    @classmethod
    def of(cls, shape: PrimShape) -> "ProfileShape":
        return cls(
            outline=shape.profile_curve & _OUTLINE_BITS,
            hole=shape.profile_curve & _HOLE_BITS,
            kept=KeptPart.from_stored(shape.profile_begin, shape.profile_end),
            hollow=min(shape.profile_hollow / STORED_WHOLE, _MAX_HOLLOW),
        )

    @property
    def is_curved(self) -> bool:
        """Whether any of it is round, so that its points depend on the level of detail."""
        return self.outline in (ROUND, HALF_ROUND) or (self.hollow != 0 and self.hole == _ROUND_HOLE)


@lru_cache(maxsize=1024)
def profile_of(shape: ProfileShape, detail: float) -> Profile:
    """Return a profile's outlines at one level of detail."""
    is_half = shape.outline == HALF_ROUND
    circle = _Polygon(circle_sides(detail, turns=0.5 if is_half else 1), is_flat=False)
    outside = _outside_polygon(shape, circle)
    hole = None
    if shape.hollow:
        holes = {
            _ROUND_HOLE: circle,
            _SQUARE_HOLE: _Polygon(2 if is_half else 4, is_flat=True),
            _TRIANGULAR_HOLE: _Polygon(3, is_flat=True),
        }
        # The circle inside a triangle is half the size of that around it, and the hole must fit.
        is_triangle = shape.outline not in (ROUND, HALF_ROUND, SQUARE)
        hole = _outline(shape, holes.get(shape.hole, outside), shape.hollow / 2 if is_triangle else shape.hollow)
    is_open = not shape.kept.is_whole or (is_half and shape.hollow > 0)
    return Profile(_outline(shape, outside, 1.0), hole, is_open)


def _outside_polygon(shape: ProfileShape, circle: _Polygon) -> _Polygon:
    if shape.outline == ROUND and shape.hollow and shape.hole == _SQUARE_HOLE:
        # The circle gets a point opposite each corner of the hole.
        return circle._replace(sides=math.ceil(circle.sides / 4) * 4)
    if shape.outline in (ROUND, HALF_ROUND):
        return circle
    return _Polygon(4 if shape.outline == SQUARE else 3, is_flat=True)


def _outline(shape: ProfileShape, polygon: _Polygon, scale: float) -> Outline:
    """Return the kept part of a polygon. Its ends lie on the polygon's sides, and not on the circle around it."""
    # A square starts at its south-west corner, a half circle in the west, and all else in the east.
    first_angle = {SQUARE: math.radians(-135), HALF_ROUND: math.pi}.get(shape.outline, 0.0)
    span = math.pi if shape.outline == HALF_ROUND else math.tau
    radius = polygon_radius(round(polygon.sides * math.tau / span)) * scale
    corners = np.arange(polygon.sides + 1)
    angles = first_angle + span * corners / polygon.sides

    t = shape.kept.corners(polygon.sides)
    x = np.interp(t, corners / polygon.sides, radius * np.cos(angles))
    y = np.interp(t, corners / polygon.sides, radius * np.sin(angles))
    return Outline(np.column_stack([x, y]), t, flat_sides=polygon.sides if polygon.is_flat else 0)


def sides_of(outline: Outline) -> list[Side]:
    """Divide an outline at its sharp corners. The texture starts anew on each flat side."""
    if not outline.flat_sides:
        is_closed = bool(np.abs(outline.points[0] - outline.points[-1]).max() < 1e-6)
        return [Side(outline.points, outline.t, is_closed)]
    sides = []
    for index, (start, end) in enumerate(pairwise(outline.t * outline.flat_sides)):
        side_number = math.floor((start + end) / 2)
        sides.append(Side(outline.points[index : index + 2], np.array([start, end]) - side_number, is_closed=False))
    return sides


def cut_sides(profile: Profile) -> list[Side]:
    """Return the two sides of an open profile's cut, which run between its outside and its hole or its middle."""
    inner_first, inner_last = profile.hole.points[[0, -1]] if profile.hole else np.zeros((2, 2))
    edges = [(inner_first, profile.outside.points[0]), (profile.outside.points[-1], inner_last)]
    return [Side(np.array(edge), np.array([0.0, 1.0]), is_closed=False) for edge in edges]


@lru_cache(maxsize=1024)
def cap_of(shape: ProfileShape, detail: float) -> Cap:
    """Return the triangles that fill a profile."""
    profile = profile_of(shape, detail)
    points = profile.outside.points
    if profile.hole:
        return Cap(np.concatenate([points, profile.hole.points]), _triangles_between(profile.outside, profile.hole))
    if shape.kept.is_whole:
        # It is convex, so a fan from its first point fills it.
        if shape.outline != HALF_ROUND:
            points = points[:-1]  # The last repeats the first.
        return Cap(points, np.array([(0, index, index + 1) for index in range(1, len(points) - 1)]))
    middle = len(points)
    return Cap(np.vstack([points, (0, 0)]), np.array([(middle, index, index + 1) for index in range(len(points) - 1)]))


def _triangles_between(outside: Outline, hole: Outline) -> Ints:
    """Fill the space between two outlines. The hole's points are numbered after those of the outside.

    It walks round both at once. Each triangle moves on by one point along one of them: the one that lags behind,
    unless that would turn a triangle inside out.
    """
    outer = [complex(x, y) for x, y in outside.points]
    inner = [complex(x, y) for x, y in hole.points]

    def moves_along_outside(i: int, j: int) -> bool:
        if i == len(outer) - 1 or j == len(inner) - 1:
            return j == len(inner) - 1
        area_by_hole = _signed_area(outer[i], inner[j + 1], inner[j])
        hole_folds = area_by_hole < -1e-9
        outside_crosses_hole = _signed_area(inner[j], outer[i + 1], inner[j + 1]) < 0 < area_by_hole
        if hole_folds or outside_crosses_hole:
            return hole_folds
        return bool(outside.t[i] + outside.t[i + 1] < hole.t[j] + hole.t[j + 1])

    triangles = []
    i = j = 0
    while i < len(outer) - 1 or j < len(inner) - 1:
        on_hole = len(outer) + j
        if moves_along_outside(i, j):
            triangles.append((i, i + 1, on_hole))
            i += 1
        else:
            triangles.append((i, on_hole + 1, on_hole))
            j += 1
    return np.array(triangles)


def _signed_area(a: complex, b: complex, c: complex) -> float:
    """Return twice the area of a triangle, which is negative if it runs clockwise."""
    return ((b - a).conjugate() * (c - a)).imag
