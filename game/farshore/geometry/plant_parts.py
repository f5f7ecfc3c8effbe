"""The meshes of each form of plant. They are 1 m tall and stand on the origin, and their proportions are by eye.

A builder takes a source of random numbers and a grade, and returns two faces: the trunk, if any, and the leaves. A
tuple of four numbers here has one for each grade, from fine to coarse.
"""

import math
from collections.abc import Callable

import numpy as np

from farshore.common.arrays import Floats, unit
from farshore.geometry.meshes import FaceMesh, PrimMesh, face_mesh, grid_normals, grid_triangles, grid_uvs, join_meshes

Builder = Callable[[np.random.Generator, int], PrimMesh]

_TRUNK_SIDES = (5, 5, 3, 3)
_CONE_SIDES = (9, 7, 5, 4)
_CONIFER_TIERS = (6, 4, 3, 1)
_BALL_SIDES = (8, 6, 5, 4)
_BALL_ROWS = (5, 4, 4, 4)
_SIDE_BALLS = (7, 4, 0, 0)  # around the main one of a crown
_PALM_FRONDS = (16, 11, 7, 5)
_FROND_SEGMENTS = (4, 3, 2, 2)

_GOLDEN_ANGLE = 2.4  # radians from one leaf or bough to the next, so that none lies over another
_UP = np.array([0, 0, 1])
_UPWARD_SHADING = 0.45  # foliage scatters light, so it is shaded as if it all faced somewhat upward


def conifer(rng: np.random.Generator, grade: int) -> PrimMesh:
    """Build a stack of overlapping cones."""
    count = _CONIFER_TIERS[grade]
    sides = _CONE_SIDES[grade]
    tiers = []
    for bottom in np.linspace(0.14, 1, count, endpoint=False):
        radius = 0.03 + 0.2 * (1 - bottom)
        top = min(bottom + 1.7 * 0.86 / count, 1.0)  # the tiers share 0.86 m, and each is 1.7 times its share
        cone = [(radius, bottom), (0, top)]
        underside = [(0, bottom + 0.04)] if grade <= 1 else []
        outline = np.array(underside + cone)
        tiers.append(_lathe(outline, sides, lumps=_lumps(rng, len(outline), sides, size=0.15)))
    return [_trunk(radius=0.016, top=0.4, grade=grade), join_meshes(tiers)]


def broadleaf(width: float, bottom: float) -> Builder:
    """Return the builder of a crown of lumpy balls, `width` metres across, whose leaves begin at `bottom` metres."""
    half_height = (1 - bottom) / 2
    has_trunk = bottom > 0.05

    def build(rng: np.random.Generator, grade: int) -> PrimMesh:
        count = _SIDE_BALLS[grade]
        size = 0.8 if count else 1.0  # The main ball fills the crown if it is alone.
        middle = np.array([0, 0, 1 - half_height * size])
        balls = [_ball(rng, middle, width / 2 * size * 0.9, half_height * size, grade)]
        for angle in np.arange(count) * _GOLDEN_ANGLE:
            height = bottom + half_height + half_height * rng.uniform(-0.5, 0.1)
            middle = np.array([math.cos(angle) * width / 4, math.sin(angle) * width / 4, height])
            radius = width / 4 * rng.uniform(0.9, 1.15)
            balls.append(_ball(rng, middle, radius, half_height * 0.5, grade))
        trunk = _trunk(radius=0.03, top=bottom + half_height, grade=grade) if has_trunk else None
        return [trunk, join_meshes(balls)]

    return build


def palm(rng: np.random.Generator, grade: int) -> PrimMesh:
    """Build a bare trunk with fronds at its top. A coarse grade has fewer and wider ones."""
    bases = np.tile([0, 0, 0.84], (_PALM_FRONDS[grade], 1))
    fronds = _blades(rng, bases, length=0.42, width=0.09 + 0.02 * grade, droop=0.62, segments=_FROND_SEGMENTS[grade])
    return [_trunk(radius=0.022, top=0.85, grade=grade), fronds]


def tuft(spread: float, width: float, droop: float, count: int) -> Builder:
    """Return the builder of `count` blades that grow within `spread` metres of the origin along each axis.

    Each coarser grade has half as many blades, and wider ones. A blade's tip falls by `droop` times its length.
    """
    segments = 3 if droop > 0.2 else 1

    def build(rng: np.random.Generator, grade: int) -> PrimMesh:
        bases = rng.uniform(-spread, spread, (count >> grade, 3)) * (1, 1, 0)
        return [None, _blades(rng, bases, length=1 + droop, width=width * 1.3**grade, droop=droop, segments=segments)]

    return build


def _trunk(radius: float, top: float, grade: int) -> FaceMesh:
    """Return a tapering trunk, which starts a little under the ground."""
    outline = np.array([(radius * 1.3, -0.05), (radius * 0.6, top)])
    return _lathe(outline, _TRUNK_SIDES[grade])


def _ball(rng: np.random.Generator, middle: Floats, radius: float, half_height: float, grade: int) -> FaceMesh:
    rows = _BALL_ROWS[grade]
    sides = _BALL_SIDES[grade]
    angles = np.linspace(0, math.pi, rows)
    widening = 1 + 0.05 * grade  # Fewer sides would otherwise look thinner.
    outline = np.column_stack([np.sin(angles) * radius * widening, -np.cos(angles) * half_height])
    return _lathe(outline, sides, middle, _lumps(rng, rows, sides, size=0.16))


def _lumps(rng: np.random.Generator, rows: int, sides: int, size: float) -> Floats:
    """Return (rows, sides + 1) random factors within `size` of 1. The last column repeats the first."""
    lumps = 1 + size * rng.uniform(-1, 1, (rows, sides))
    return np.column_stack([lumps, lumps[:, 0]])


def _lathe(outline: Floats, sides: int, middle: Floats | float = 0.0, lumps: Floats | float = 1.0) -> FaceMesh:
    """Turn an outline of (n, 2) radii and heights, from the bottom up, about the upright through `middle`.

    The radius of each point is multiplied by its one of `lumps`.
    """
    angles = np.linspace(0, math.tau, sides + 1)
    radii = outline[:, :1] * lumps
    heights = outline[:, 1:]
    points = np.stack(np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights), axis=-1)
    normals = unit(grid_normals(points, closed_rows=False, closed_cols=True)) + _UP * _UPWARD_SHADING

    triangles = grid_triangles(len(outline), sides + 1)
    is_off_axis = np.repeat(outline[:, 0] > 1e-6, sides + 1)
    has_area = is_off_axis[triangles].sum(axis=1) >= 2
    return face_mesh(points + middle, normals, grid_uvs(len(outline), sides + 1), triangles[has_area])


def _blades(
    rng: np.random.Generator, bases: Floats, length: float, width: float, droop: float, segments: int
) -> FaceMesh:
    """Return leaves that arch outward from each of (n, 3) bases, and can be seen from both sides."""
    t = np.linspace(0, 1, segments + 1)[:, None]  # from the base to the tip
    widths = np.sin(0.5 + t * 2.55)  # half at the base, whole before the middle, and almost none at the tip
    uvs = grid_uvs(segments + 1, 2) * (0.2, 1)
    front = grid_triangles(segments + 1, 2)
    triangles = np.concatenate([front, front[:, ::-1]])

    blades = []
    for number, base in enumerate(bases):
        angle = number * _GOLDEN_ANGLE
        outward = np.array([math.cos(angle), math.sin(angle), 0])
        across = np.array([-math.sin(angle), math.cos(angle), 0])
        lean = rng.uniform(0.25, 1.3) * min(droop + 0.3, 1)  # radians from upright
        spine = base + length * (outward * math.sin(lean) * t + _UP * (math.cos(lean) - droop * t) * t)
        to_edge = across * width / 2 * widths
        points = np.stack([spine - to_edge, spine + to_edge], axis=1)
        blades.append(face_mesh(points, outward * 0.5 + _UP, uvs, triangles))
    return join_meshes(blades)
