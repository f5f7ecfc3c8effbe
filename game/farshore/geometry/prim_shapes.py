"""The seven prim shapes: a flat profile, swept along a path."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, cross
from farshore.geometry.meshes import FaceMesh, PrimMesh, face_mesh, grid_normals, grid_triangles, join_meshes
from farshore.geometry.prims import CIRCLE, HALF_ROUND, ROUND, SQUARE, PrimShape

DETAILS = (4.0, 2.5, 1.5, 1.0)  # the viewer's four levels
_RADII = {4: math.sqrt(0.5), 5: 0.53, 6: 0.525}  # by the sides of a full turn; any other is 0.5
_ALTERNATING, _BENT = 48, 64  # paths that no editor makes any more


class _Ring(NamedTuple):
    points: Floats  # (n, 2), counter-clockwise
    t: Floats  # 0 to 1 around the uncut profile
    flat_sides: int  # of the uncut profile; 0 if it is round


class _Path(NamedTuple):
    axes: Floats  # (n, 2, 3): where a profile's x and y point at each station, scaled
    origins: Floats  # (n, 3)
    t: Floats
    open: bool


def grades_of(shape: PrimShape) -> list[PrimMesh]:
    """At each of DETAILS. Grades that would be the same are one object."""
    curved = shape.profile_curve & 0xF in (ROUND, HALF_ROUND) or (
        shape.profile_hollow and shape.profile_curve & 0x30 == 0x10
    )
    if curved or shape.path_curve & 0xF0 in (CIRCLE, _ALTERNATING) or shape.path_twist != shape.path_twist_begin:
        return [swept(shape, detail) for detail in DETAILS]
    return [swept(shape, DETAILS[0])] * len(DETAILS)


def swept(shape: PrimShape, detail: float) -> PrimMesh:
    """Faces in the viewer's order: end cap, outer sides, inner wall, start cap, and the two sides of a cut."""
    path = _path(shape, detail)
    outer, inner, is_open = _profile(shape.profile_curve, *shape[2:5], detail)
    sides = [_wall(path, points, u, smooth) for points, u, smooth in _sides(outer)]
    faces: PrimMesh = list(sides)
    if inner:
        parts = [_wall(path, points[::-1], u[::-1], smooth) for points, u, smooth in _sides(inner)]
        faces.append(join_meshes(parts))
    if path.open:
        points, triangles = _cap(shape.profile_curve, *shape[2:5], detail)
        faces = [_lid(path, -1, points, triangles), *faces, _lid(path, 0, points, triangles)]
    if is_open:
        first, last = inner.points[[0, -1]] if inner else np.zeros((2, 2))
        for edge in ((first, outer.points[0]), (outer.points[-1], last)):
            faces.append(_wall(path, np.array(edge), np.array([0.0, 1.0]), False))
    return faces


def _cut(begin: int, end: int) -> tuple[float, float]:
    stop = min(max(1 - end / 50000, 0.01), 1.0)
    return min(begin / 50000, stop - 0.01), stop


def _stations(steps: int, begin: float, end: float) -> Floats:
    """Both ends, and the whole steps between them."""
    between = range(math.floor(begin * steps + 1e-3) + 1, math.ceil(end * steps - 1e-3))
    return np.array([begin, *(step / steps for step in between), end])


@lru_cache(maxsize=1024)
def _profile(curve: int, begin: int, end: int, hollow: int, detail: float) -> tuple[_Ring, _Ring | None, bool]:
    """The outside, the hole, and whether it is open, so that the sides of a cut show."""
    kind, hole, cut = curve & 0xF, curve & 0x30, _cut(begin, end)
    half, share = kind == HALF_ROUND, min(hollow / 50000, 0.99)
    start, span = (math.pi, math.pi) if half else (math.radians(-135) if kind == SQUARE else 0.0, math.tau)
    round_sides = math.floor((3 if half else 6) * detail)
    if half or kind == ROUND:
        quarters = share and hole == 0x20 and not half
        sides, flat = (math.ceil(round_sides / 4) * 4 if quarters else round_sides), False
    else:
        sides, flat, share = (4, True, share) if kind == SQUARE else (3, True, share / 2)

    def ring(sides: int, flat: bool, scale: float) -> _Ring:
        t = _stations(sides, *cut)
        angles = start + span * np.arange(sides + 1) / sides
        radius = _RADII.get(round(sides * math.tau / span), 0.5) * scale
        corners = np.arange(sides + 1) / sides
        points = np.column_stack([np.interp(t, corners, radius * wave(angles)) for wave in (np.cos, np.sin)])
        return _Ring(points, t, sides if flat else 0)

    holes = {0x00: (sides, flat), 0x10: (round_sides, False), 0x20: (2 if half else 4, True), 0x30: (3, True)}
    is_open = cut != (0, 1) or (half and share > 0)
    return ring(sides, flat, 1.0), ring(*holes[hole], share) if share else None, is_open


def _sides(ring: _Ring) -> list[tuple[Floats, Floats, bool]]:
    """Each one's points and u, and whether it closes on itself."""
    if not ring.flat_sides:
        return [(ring.points, ring.t, bool(np.abs(ring.points[0] - ring.points[-1]).max() < 1e-6))]
    along = ring.t * ring.flat_sides
    return [
        (ring.points[i : i + 2], np.array([a, b]) - math.floor((a + b) / 2), False)
        for i, (a, b) in enumerate(pairwise(along))
    ]


@lru_cache(maxsize=1024)
def _cap(curve: int, begin: int, end: int, hollow: int, detail: float) -> tuple[Floats, Ints]:
    outer, inner, _ = _profile(curve, begin, end, hollow, detail)
    count = len(outer.points)
    if inner:
        return np.concatenate([outer.points, inner.points]), _between(outer, inner)
    if _cut(begin, end) == (0, 1):  # convex, so it needs no middle
        count -= curve & 0xF != HALF_ROUND
        return outer.points[:count], np.array([(0, i, i + 1) for i in range(1, count - 1)])
    return np.vstack([outer.points, (0, 0)]), np.array([(count, i, i + 1) for i in range(count - 1)])


def _between(outer: _Ring, inner: _Ring) -> Ints:
    """Walks round both rings, at each step taking the shorter new edge that leaves no triangle inside out."""
    outs, ins = ([complex(*point) for point in ring.points] for ring in (outer, inner))
    i = j = 0
    triangles = []
    while i < len(outs) - 1 or j < len(ins) - 1:
        steps = []
        if i < len(outs) - 1:
            crosses = j < len(ins) - 1 and _area(ins[j], outs[i + 1], ins[j + 1]) < 0 < _area(
                outs[i], ins[j + 1], ins[j]
            )
            steps.append((crosses, outer.t[i] + outer.t[i + 1], True))
        if j < len(ins) - 1:
            steps.append((_area(outs[i], ins[j + 1], ins[j]) < -1e-9, inner.t[j] + inner.t[j + 1], False))
        on_outer = min(steps)[2]
        triangles.append((i, i + 1 if on_outer else len(outs) + j + 1, len(outs) + j))
        i, j = i + on_outer, j + (not on_outer)
    return np.array(triangles)


def _area(a: complex, b: complex, c: complex) -> float:
    return ((b - a).conjugate() * (c - a)).imag


def _signed(byte: int) -> float:
    return ((byte + 128) % 256 - 128) / 100


def _path(shape: PrimShape, detail: float) -> _Path:
    begin, end = _cut(shape.path_begin, shape.path_end)
    size = (200 - np.array([shape.path_scale_x & 0xFF, shape.path_scale_y & 0xFF])) / 100
    shear_x, shear_y, twist_begin, twist_end, *rest = map(_signed, shape[9:17])
    twisting = math.floor(3.5 * (detail - 0.5) * abs(twist_end - twist_begin))
    kind = shape.path_curve & 0xF0
    if kind == _BENT:
        t: Floats = np.linspace(0, 1, 5)
        bend = math.pi * twist_end * t
        origins = np.column_stack([0 * t, -0.5 * t * np.sin(bend), -0.5 + t * (0.5 * np.cos(bend) + 0.5)])
        return _Path(_axes(1 + (size - 1) * t[:, None], 0 * t, bend), origins, t, True)
    if kind not in (CIRCLE, _ALTERNATING):
        t = np.linspace(begin, end, 2 + twisting)
        first, last = np.minimum(1, 2 - size), np.minimum(1, size)
        twist = math.pi * (twist_begin + (twist_end - twist_begin) * t)
        origins = np.column_stack([shear_x * t, shear_y * t, t - 0.5])
        return _Path(_axes(first + (last - first) * t[:, None], twist, 0 * t), origins, t, True)
    taper, (offset, skew) = np.array(rest[:2]), rest[2:]
    turns = 1 + 0.015 * (shape.path_revolutions & 0xFF)
    steps = math.floor(turns * (math.floor(6 * detail) + twisting))
    t = _stations(steps, begin, end)
    angle = math.tau * turns * t
    radius = _RADII.get(steps, 0.5) * (1 - size[1]) * _narrowing(offset, t)
    rise = radius * np.sin(angle)
    origins = np.column_stack([shear_x * rise + skew * (t - 0.5), radius * np.cos(angle) + shear_y * rise, rise])
    if kind == _ALTERNATING:
        origins[:, 0] = 0.5 - np.arange(len(t)) % 2
    twist = math.tau * (twist_begin + (twist_end - twist_begin) * t) - math.pi
    axes = _axes(size * (1 - abs(skew), 1) * _narrowing(taper, t[:, None]), twist, angle)
    return _Path(axes, origins, t, bool(end - begin < 1 or any(rest) or twist_begin != twist_end))


def _narrowing(amount: Floats | float, t: Floats) -> Floats:
    """From 1 down to 1 - amount, or if that is negative from 1 + amount up to 1."""
    factor: Floats = 1 + np.minimum(amount, 0) - amount * t
    return factor


def _axes(sizes: Floats, about_z: Floats, about_x: Floats) -> Floats:
    cos, sin, level, rise = np.cos(about_z), np.sin(about_z), np.cos(about_x), np.sin(about_x)
    axes: Floats = np.array([[cos, sin * level, sin * rise], [-sin, cos * level, cos * rise]]).transpose(2, 0, 1)
    return axes * sizes[..., None]


def _wall(path: _Path, points: Floats, u: Floats, closed: bool) -> FaceMesh:
    positions = points @ path.axes + path.origins[:, None]
    uvs = np.empty((*positions.shape[:2], 2))
    uvs[..., 0], uvs[..., 1] = u, path.t[:, None]
    return face_mesh(positions, grid_normals(positions, not path.open, closed), uvs, grid_triangles(*uvs.shape[:2]))


def _lid(path: _Path, station: int, points: Floats, triangles: Ints) -> FaceMesh:
    axes, outward = path.axes[station], 1 if station else -1
    positions = points @ axes + path.origins[station]
    return face_mesh(positions, cross(*axes) * outward, points * (1, outward) + 0.5, triangles[:, ::outward])
