"""Our own simple trees and grasses. An archive holds only their species."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, unit
from farshore.geometry.materials import MOST_FACES, Material
from farshore.geometry.meshes import FaceMesh, PrimMesh, face_mesh, grid_normals, grid_triangles, join_meshes
from farshore.geometry.prims import GRASS

LEAVES = "leaves"  # in place of a UUID: a texture of ours
WIDEST_GRASS = 8.0  # metres; a patch has few blades, which would be far apart in a wider one
_ROUND = (9, 7, 5, 4)  # sides, at each grade
_BARK = Material(LEAVES, (128, 102, 80, 255), repeats=(2, 1))

_Builder = Callable[[np.random.Generator, int], PrimMesh]


def _lathe(outline: Floats, sides: int, middle: Floats | float = 0.0, lumps: Floats | float = 1.0) -> FaceMesh:
    """outline: (n, 2) radii and heights, upward. lumps: what each point's radius is multiplied by."""
    angles = np.linspace(0, math.tau, sides + 1)
    radii = outline[:, :1] * lumps
    points = np.stack(np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), outline[:, 1:]), axis=-1)
    uvs = np.stack(np.meshgrid(np.linspace(0, 1, sides + 1), np.linspace(0, 1, len(outline))), axis=-1)
    triangles = grid_triangles(len(outline), sides + 1)
    solid = np.repeat(outline[:, 0] > 1e-6, sides + 1)[triangles].sum(axis=1) >= 2  # not collapsed at a tip
    # Foliage scatters light, so it is shaded as if it all faced somewhat upward.
    normals = unit(grid_normals(points, False, True)) + np.array([0, 0, 0.45])
    return face_mesh(points + middle, normals, uvs, triangles[solid])


def _lumps(rng: np.random.Generator, rows: int, sides: int, size: float) -> Floats:
    lumps = 1 + size * rng.uniform(-1, 1, (rows, sides))
    return np.column_stack([lumps, lumps[:, 0]])


def _trunk(radius: float, top: float, grade: int) -> FaceMesh:
    return _lathe(np.array([[radius * 1.3, -0.05], [radius * 0.6, top]]), 5 if grade < 2 else 3)


def _ball(rng: np.random.Generator, middle: Floats, radius: float, half_height: float, grade: int) -> FaceMesh:
    rows, sides = (5, 4, 4, 4)[grade], _ROUND[grade] - (grade < 2)
    angles = np.linspace(0, math.pi, rows)
    outline = np.column_stack([np.sin(angles) * radius * (1 + 0.05 * grade), -np.cos(angles) * half_height])
    return _lathe(outline, sides, middle, _lumps(rng, rows, sides, 0.16))


def _conifer(rng: np.random.Generator, grade: int) -> PrimMesh:
    count, sides, tiers = (6, 4, 3, 1)[grade], _ROUND[grade], []
    for low in np.linspace(0.14, 1, count, endpoint=False):
        radius, top = 0.03 + 0.2 * (1 - low), min(low + 1.7 * 0.86 / count, 1.0)
        outline = np.array([[0, low + 0.04], [radius, low], [0, top]])[grade > 1 :]
        tiers.append(_lathe(outline, sides, lumps=_lumps(rng, len(outline), sides, 0.15)))
    return [_trunk(0.016, 0.4, grade), join_meshes(tiers)]


def _crown(width: float, bottom: float) -> _Builder:
    """width: of the crown, for a height of 1. bottom: where its leaves begin."""

    def build(rng: np.random.Generator, grade: int) -> PrimMesh:
        half, count = (1 - bottom) / 2, (7, 4, 0, 0)[grade]
        size = 0.8 if count else 1.0
        balls = [_ball(rng, np.array([0, 0, 1 - half * size]), width / 2 * size * 0.9, half * size, grade)]
        for angle in np.arange(count) * 2.4:
            middle = np.array([math.cos(angle) * width / 4, math.sin(angle) * width / 4, bottom + half])
            middle[2] += half * rng.uniform(-0.5, 0.1)
            balls.append(_ball(rng, middle, width / 4 * rng.uniform(0.9, 1.15), half * 0.5, grade))
        return [_trunk(0.03, bottom + half, grade) if bottom > 0.05 else None, join_meshes(balls)]

    return build


def _blades(rng: np.random.Generator, bases: Floats, length: float, width: float, droop: float, steps: int) -> FaceMesh:
    """Leaves that arch outward from each base, seen from both sides."""
    t, parts = np.linspace(0, 1, steps + 1)[:, None], []
    for number, base in enumerate(bases):
        angle, lean = number * 2.4, rng.uniform(0.25, 1.3) * min(droop + 0.3, 1)
        out, across = np.array([math.cos(angle), math.sin(angle), 0]), np.array([-math.sin(angle), math.cos(angle), 0])
        spine = base + length * (out * math.sin(lean) * t + np.array([0, 0, 1]) * (math.cos(lean) - droop * t) * t)
        half = across * width / 2 * np.sin(0.5 + t * 2.55)
        points, triangles = np.stack([spine - half, spine + half], axis=1), grid_triangles(steps + 1, 2)
        uvs = np.stack(np.meshgrid([0, 0.2], t), axis=-1)
        parts.append(face_mesh(points, out * 0.5 + (0, 0, 1), uvs, np.concatenate([triangles, triangles[:, ::-1]])))
    return join_meshes(parts)


def _palm(rng: np.random.Generator, grade: int) -> PrimMesh:
    bases = np.tile([0, 0, 0.84], ((16, 11, 7, 5)[grade], 1))
    return [_trunk(0.022, 0.85, grade), _blades(rng, bases, 0.42, 0.09 + 0.02 * grade, 0.62, (4, 3, 2, 2)[grade])]


def _tuft(spread: float, width: float, droop: float, count: int) -> _Builder:
    def build(rng: np.random.Generator, grade: int) -> PrimMesh:
        bases = rng.uniform(-spread, spread, (count >> grade, 3)) * (1, 1, 0)
        return [None, _blades(rng, bases, 1 + droop, width * 1.3**grade, droop, 3 if droop > 0.2 else 1)]

    return build


class Species(NamedTuple):
    build: _Builder
    height: float  # metres for each 20 of the length of its prim's size
    leaves: tuple[int, int, int]


_BUSH, _FERN, _WEED = _crown(1.3, 0.0), _tuft(0.05, 0.25, 0.6, 16), _tuft(0.25, 0.06, 0.1, 24)
_TREES = (
    Species(_conifer, 43, (62, 100, 60)),
    Species(_crown(0.9, 0.25), 10, (92, 130, 58)),  # oak
    Species(_BUSH, 6, (86, 126, 60)),
    Species(_palm, 13, (98, 140, 58)),
    Species(_crown(0.85, 0.3), 10, (214, 196, 190)),  # dogwood
    Species(_BUSH, 4, (104, 136, 62)),
    Species(_palm, 14, (86, 132, 62)),
    Species(_crown(0.6, 0.35), 23, (70, 106, 62)),  # cypress
    Species(_crown(0.3, 0.08), 20, (60, 96, 58)),
    Species(_conifer, 45, (72, 108, 58)),
    Species(_crown(0.9, 0.35), 14, (116, 148, 76)),  # plumeria
    Species(_conifer, 8, (176, 196, 190)),  # under snow
    Species(_crown(0.5, 0.3), 8, (196, 192, 178)),  # aspen
    Species(_conifer, 4, (160, 186, 176)),
    Species(_crown(0.5, 0.45), 31, (104, 132, 96)),  # eucalyptus
    Species(_FERN, 3, (82, 134, 62)),
    Species(_WEED, 3, (76, 120, 64)),
    Species(_FERN, 2, (70, 116, 72)),
    Species(_WEED, 5, (104, 104, 50)),  # kelp
    Species(_WEED, 3, (164, 164, 98)),  # beach grass
    Species(_WEED, 5, (92, 100, 52)),
)
_GRASS = Species(_tuft(0.5, 0.035, 0.1, 64), 0.7, (112, 146, 68))


def _species(number: int) -> Species:
    return _GRASS if number >= GRASS else _TREES[number % len(_TREES)]


@cache
def plant_meshes(number: int) -> list[PrimMesh]:
    """At each grade; 1 m tall, and standing on the origin."""
    return [_species(number).build(np.random.default_rng(number), grade) for grade in range(len(_ROUND))]


@cache
def plant_materials(number: int) -> tuple[Material, ...]:
    return (_BARK,) + (Material(LEAVES, (*_species(number).leaves, 255), repeats=(3, 1.5)),) * (MOST_FACES - 1)


def plant_size(number: int, scale: tuple[float, float, float]) -> tuple[float, float, float]:
    if number >= GRASS:
        return min(scale[0], WIDEST_GRASS), min(scale[1], WIDEST_GRASS), _GRASS.height
    height = 0.05 * math.hypot(*scale) * _species(number).height
    return height, height, height
