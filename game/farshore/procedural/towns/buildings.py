"""Single buildings and boats, each built around the origin. Lengths are in metres, and were chosen by eye.

A building's footing goes on down into the ground, so that it can stand on a slope.
"""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from farshore.geometry.materials import Material
from farshore.geometry.prim_builders import (
    BOX,
    CYLINDER,
    GABLE,
    HIDDEN,
    Colour,
    plain,
    standing_prim,
    tapered,
    textured,
)
from farshore.geometry.prims import Light, Prim

_STOREY = 3.1
_WINDOW_SPACING = 3
_WINDOWS_PER_TEXTURE = 8  # across a facade's texture, which also has as many storeys
_MAX_STRAIGHT_STOREYS = 24  # a taller tower has three tiers, each narrower than the one below
_TIER_SHARES = (0.62, 0.26, 0.12)  # of its storeys
_TIER_NARROWING = 0.76
_MAX_STOREYS_WITHOUT_MAST = 36

# White is listed twice, so that it is picked twice as often.
_PLASTER_COLOURS: tuple[Colour, ...] = (
    (255, 252, 244), (255, 252, 244), (255, 236, 196), (252, 214, 170), (244, 196, 176), (206, 222, 232),
    (250, 226, 150),
)  # fmt: skip
_ROOF_COLOURS: tuple[Colour, ...] = ((206, 108, 70), (190, 96, 66), (214, 128, 84), (168, 84, 62), (104, 108, 120))
_TOWER_COLOURS: tuple[Colour, ...] = ((255, 255, 255), (255, 238, 214), (214, 232, 240), (236, 222, 208))
_HULL_COLOURS: tuple[Colour, ...] = ((240, 240, 236), (32, 58, 104), (150, 44, 38), (30, 92, 84))
_TOWER_FACADES = ("glass", "office")
_GREY_STONE = plain((128, 122, 114))
_LAMP_LIGHT = Light(colour=(1.0, 0.8, 0.5), radius=15.0)

_HULL = replace(CYLINDER, path_scale_x=65, path_scale_y=80)  # narrower at its bottom
# A sail is a flat wedge whose tip is sheared over to the mast.
_MAINSAIL = replace(GABLE, path_shear_y=50)
_JIB = replace(GABLE, path_shear_y=206)


class House(NamedTuple):
    """The prims of a house, whose ridge runs along x."""

    footing: Prim
    walls: Prim
    roof: Prim
    chimney: Prim


def house(rng: np.random.Generator, width: float, depth: float, storeys: int) -> House:
    """Return a plastered house with a tiled roof."""
    height = storeys * _STOREY
    plaster = _pick(rng, _PLASTER_COLOURS)
    roof_height = depth * rng.uniform(0.26, 0.4)
    tiles = textured("roof", (round(width / 4), 2), _pick(rng, _ROOF_COLOURS))
    gable = plain(_darker(plaster))
    chimney_foot = (width * rng.uniform(-0.35, 0.35), depth * 0.12, height + roof_height * 0.5)
    facades = _facades(rng, "house", width, depth, storeys, plaster)

    roof_size = (width + 0.3, depth + 1.1, roof_height)
    return House(
        footing=standing_prim((0, 0, -5), (width + 0.2, depth + 0.2, 5), *_sides_only(_GREY_STONE)),
        walls=standing_prim((0, 0, 0), (width, depth, height), HIDDEN, *facades, HIDDEN),
        roof=standing_prim((0, 0, height), roof_size, HIDDEN, tiles, gable, tiles, gable, shape=GABLE),
        chimney=standing_prim(chimney_foot, (0.8, 0.8, roof_height * 0.5 + 0.9), *[_GREY_STONE] * 5, HIDDEN),
    )


def tower(rng: np.random.Generator, width: float, depth: float, storeys: int) -> list[Prim]:
    """Return an office building. A tall one narrows toward its top, and the tallest have a mast with a red light."""
    facade = _TOWER_FACADES[rng.integers(len(_TOWER_FACADES))]
    colour = _pick(rng, _TOWER_COLOURS)
    roofing = plain((132, 132, 134))
    cornice = plain((206, 202, 194))

    prims = [standing_prim((0, 0, -6), (width + 1, depth + 1, 6.2), _GREY_STONE)]
    z = 0.2
    for share in _TIER_SHARES if storeys > _MAX_STRAIGHT_STOREYS else (1.0,):
        tier_storeys = round(storeys * share)
        facades = _facades(rng, facade, width, depth, tier_storeys, colour)
        prims.append(standing_prim((0, 0, z), (width, depth, tier_storeys * _STOREY), HIDDEN, *facades, HIDDEN))
        z += tier_storeys * _STOREY
        prims.append(standing_prim((0, 0, z), (width + 0.5, depth + 0.5, 0.7), roofing, cornice))
        width *= _TIER_NARROWING
        depth *= _TIER_NARROWING

    machine_room = standing_prim((width * 0.15, 0, z), (width * 0.6, depth * 0.5, 3.5), plain((168, 168, 170)))
    prims.append(machine_room)
    if storeys > _MAX_STOREYS_WITHOUT_MAST:
        mast = standing_prim((0, 0, z), (2, 2, 26), plain((214, 214, 218)), shape=tapered(BOX, 0.3))
        beacon = standing_prim((0, 0, z + 26), (1.2, 1.2, 1.2), plain((255, 50, 40), shines=True))
        prims += [mast, beacon]
    return prims


def church(rng: np.random.Generator) -> list[Prim]:
    """Return a nave with a steeple at its west end."""
    nave = house(rng, width=18, depth=10, storeys=3)
    stone = plain((228, 220, 202))
    copper = plain((96, 150, 132))
    lit = plain((255, 222, 150), shines=True)
    steeple = standing_prim((-11, 0, -5), (6, 6, 27), stone)
    # Two bars that poke through the steeple make a window on each of its sides.
    windows = [standing_prim((-11, 0, 16.5), size, lit) for size in ((6.2, 2, 3.4), (2, 6.2, 3.4))]
    spire = standing_prim((-11, 0, 22), (6.8, 6.8, 13), copper, shape=tapered(BOX, 0.0))
    return [nave.footing, nave.walls, nave.roof, steeple, *windows, spire]


def street_lamp() -> list[Prim]:
    """Return a post with a lantern that sheds light."""
    iron = plain((48, 50, 54))
    glass = plain((255, 232, 170), shines=True)
    post = standing_prim((0, 0, -1), (0.14, 0.14, 5.6), *_sides_only(iron))
    lantern = standing_prim((0, 0, 4.6), (0.45, 0.45, 0.5), iron, glass, light=_LAMP_LIGHT)
    return [post, lantern]


def boat(rng: np.random.Generator) -> list[Prim]:
    """Return a sloop that floats on water at height 0, with its bow to the north."""
    length = rng.uniform(8, 14)
    width = length * 0.3
    mast_height = length * 1.2
    mast_y = length * 0.08
    deck_z = 0.9
    hull_sides = plain(_pick(rng, _HULL_COLOURS))
    deck = plain((190, 156, 112))
    white = plain((246, 244, 238))

    hull = standing_prim((0, 0, -0.4), (width, length, 1.3), deck, hull_sides, shape=_HULL)
    cabin = standing_prim(
        (0, -length * 0.1, deck_z), (width * 0.55, length * 0.3, 0.6), white, shape=tapered(BOX, 0.85)
    )
    mast = standing_prim((0, mast_y, deck_z), (0.14, 0.14, mast_height), white)
    mainsail = standing_prim((0, -length * 0.15, 2.1), (0.05, length * 0.46, mast_height - 1.4), white, shape=_MAINSAIL)
    jib = standing_prim((0, length * 0.29, 1.3), (0.05, length * 0.38, mast_height - 2), white, shape=_JIB)
    lamp = standing_prim((0, mast_y, mast_height + deck_z), (0.25, 0.25, 0.25), plain((255, 250, 220), shines=True))
    return [hull, cabin, mast, mainsail, jib, lamp]


def _facades(
    rng: np.random.Generator, texture: str, width: float, depth: float, storeys: int, colour: Colour
) -> list[Material]:
    """Return the materials of a box's four sides. Each has a whole number of windows, and starts at a random one."""
    facades = []
    for length in (width, depth, width, depth):
        windows = max(round(length / _WINDOW_SPACING), 1)
        repeats = (windows / _WINDOWS_PER_TEXTURE, storeys / _WINDOWS_PER_TEXTURE)
        first_window = int(rng.integers(_WINDOWS_PER_TEXTURE))
        facades.append(textured(texture, repeats, colour, shift=first_window / _WINDOWS_PER_TEXTURE))
    return facades


def _sides_only(material: Material) -> list[Material]:
    """Return the materials of a box whose top and bottom cannot be seen."""
    return [HIDDEN, *[material] * 4, HIDDEN]


def _pick(rng: np.random.Generator, colours: tuple[Colour, ...]) -> Colour:
    return colours[rng.integers(len(colours))]


def _darker(colour: Colour) -> Colour:
    """Return a plain colour that matches a facade of this tint, whose texture is not quite white."""
    red, green, blue = (part * 7 // 8 for part in colour)
    return red, green, blue
