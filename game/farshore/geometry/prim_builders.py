"""Prims with less to write."""

import math
from collections.abc import Iterable, Sequence
from functools import cache

from msgspec.structs import replace

from farshore.geometry.materials import TRANSPARENT, WHITE, Material, write_materials
from farshore.geometry.prims import CIRCLE, HALF_ROUND, ROUND, Light, Prim, PrimShape, Vector, quaternion_product
from farshore.geometry.stock_textures import stock_uuid

Colour = tuple[int, int, int]

CYLINDER, SPHERE = PrimShape(ROUND), PrimShape(HALF_ROUND, CIRCLE)
GABLE = PrimShape(path_scale_y=200)  # its ridge runs along x; faces 1 and 3 slope
HIDDEN = Material(TRANSPARENT)


def plain(colour: Colour, shines: bool = False) -> Material:
    return Material(WHITE, (*colour, 255), fullbright=shines)


def textured(name: str, repeats: tuple[float, float], colour: Colour = (255, 255, 255), shift: float = 0.0) -> Material:
    """A texture in models/. Its corner lies on the face's own, `shift` repeats along."""
    offset = (repeats[0] / 2 - 0.5 + shift) % 1, (repeats[1] / 2 - 0.5) % 1
    return Material(stock_uuid(name), (*colour, 255), repeats, offset)


def tapered(shape: PrimShape, top: float) -> PrimShape:
    """top: the size of its upper end, for a lower end of 1."""
    return shape._replace(path_scale_x=round(200 - 100 * top), path_scale_y=round(200 - 100 * top))


_BOX = PrimShape()


def standing_prim(
    foot: Vector, size: Vector, *materials: Material, shape: PrimShape = _BOX, light: Light | None = None
) -> Prim:
    """foot: the middle of its base. materials: by face, the last for all the rest."""
    middle = float(foot[0]), float(foot[1]), float(foot[2] + size[2] / 2)
    return Prim(
        middle, (float(size[0]), float(size[1]), float(size[2])), faces=_entry(materials), shape=shape, light=light
    )


def beam(start: Vector, end: Vector, width: float, thickness: float, *materials: Material) -> Prim:
    """A box whose x runs from one point to another, and whose y is level."""
    east, north, up = (float(b - a) for a, b in zip(start, end, strict=True))
    yaw, pitch = math.atan2(north, east) / 2, -math.atan2(up, math.hypot(east, north)) / 2
    turn = quaternion_product((0.0, 0.0, math.sin(yaw), math.cos(yaw)), (0.0, math.sin(pitch), 0.0, math.cos(pitch)))
    middle = float(start[0] + east / 2), float(start[1] + north / 2), float(start[2] + up / 2)
    return Prim(middle, (math.hypot(east, north, up), float(width), float(thickness)), turn, _entry(materials))


def tree(foot: Vector, species: int, size: float) -> Prim:
    """size: 1 for the species' usual height."""
    side, spin = size * 20 / math.sqrt(3), foot[0] * 7.3 + foot[1]
    place = float(foot[0]), float(foot[1]), float(foot[2])
    return Prim(place, (side, side, side), (0.0, 0.0, math.sin(spin), math.cos(spin)), plant=species)


def placed(prims: Iterable[Prim], origin: Sequence[float], heading: float = 0.0, scale: float = 1.0) -> list[Prim]:
    """Scaled, turned clockwise about the upright through their origin, and moved."""
    angle = -math.radians(heading)
    cos, sin, turn = (
        math.cos(angle) * scale,
        math.sin(angle) * scale,
        (0.0, 0.0, math.sin(angle / 2), math.cos(angle / 2)),
    )
    east, north, up = map(float, origin)

    def moved(prim: Prim) -> Prim:
        (x, y, z), (a, b, c) = prim.position, prim.scale
        position = east + x * cos - y * sin, north + x * sin + y * cos, up + z * scale
        return replace(
            prim,
            position=position,
            scale=(a * scale, b * scale, c * scale),
            rotation=quaternion_product(turn, prim.rotation),
        )

    return list(map(moved, prims))


@cache
def _entry(materials: tuple[Material, ...]) -> bytes:
    return write_materials(materials)
