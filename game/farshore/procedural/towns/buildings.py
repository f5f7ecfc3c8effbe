"""Single buildings. Each stands on the origin, with walls that go on down into a slope."""

import numpy as np

from farshore.geometry.materials import Material
from farshore.geometry.prim_builders import CYLINDER, GABLE, HIDDEN, Colour, plain, standing_prim, tapered, textured
from farshore.geometry.prims import Light, Prim, PrimShape

STOREY = 3.1  # metres
_BAYS = 8  # windows across a facade's texture, and storeys up it
_FOOTING = plain((128, 122, 114))
_PLASTER: tuple[Colour, ...] = (
    (255, 252, 244), (255, 252, 244), (255, 236, 196), (252, 214, 170), (244, 196, 176), (206, 222, 232),
    (250, 226, 150),
)  # fmt: skip
_TILES: tuple[Colour, ...] = ((206, 108, 70), (190, 96, 66), (214, 128, 84), (168, 84, 62), (104, 108, 120))
_LAMP = Light((1.0, 0.8, 0.5), 15.0)


def _pick(rng: np.random.Generator, colours: tuple[Colour, ...]) -> Colour:
    return colours[rng.integers(len(colours))]


def _walls(
    rng: np.random.Generator, name: str, size: tuple[float, float], storeys: int, colour: Colour
) -> list[Material]:
    """For faces 1 to 4 of a box, with a whole number of windows across each."""
    bays = [max(round(length / 3), 1) / _BAYS for length in size] * 2
    return [textured(name, (across, storeys / _BAYS), colour, int(rng.integers(_BAYS)) / _BAYS) for across in bays]


def house(rng: np.random.Generator, width: float, depth: float, storeys: int) -> list[Prim]:
    height, plaster, rise = storeys * STOREY, _pick(rng, _PLASTER), depth * rng.uniform(0.26, 0.4)
    tiles = textured("roof", (round(width / 4), 2), _pick(rng, _TILES))
    gable = plain((plaster[0] * 7 // 8, plaster[1] * 7 // 8, plaster[2] * 7 // 8))
    chimney = width * rng.uniform(-0.35, 0.35), depth * 0.12, height + rise * 0.5
    return [
        standing_prim((0, 0, -5), (width + 0.2, depth + 0.2, 5), HIDDEN, *[_FOOTING] * 4, HIDDEN),
        standing_prim(
            (0, 0, 0), (width, depth, height), HIDDEN, *_walls(rng, "house", (width, depth), storeys, plaster), HIDDEN
        ),
        standing_prim(
            (0, 0, height), (width + 0.3, depth + 1.1, rise), HIDDEN, tiles, gable, tiles, gable, shape=GABLE
        ),
        standing_prim(chimney, (0.8, 0.8, rise * 0.5 + 0.9), *[_FOOTING] * 5, HIDDEN),
    ]


def tower(rng: np.random.Generator, width: float, depth: float, storeys: int) -> list[Prim]:
    """An office block, which steps back if it is tall."""
    name, roof = ("glass", "office")[rng.integers(2)], plain((132, 132, 134))
    colour = _pick(rng, ((255, 255, 255), (255, 238, 214), (214, 232, 240), (236, 222, 208)))
    prims, z = [standing_prim((0, 0, -6), (width + 1, depth + 1, 6.2), _FOOTING)], 0.2
    for share in (0.62, 0.26, 0.12) if storeys > 24 else (1.0,):
        floors = round(storeys * share)
        walls = _walls(rng, name, (width, depth), floors, colour)
        prims.append(standing_prim((0, 0, z), (width, depth, floors * STOREY), HIDDEN, *walls, HIDDEN))
        z += floors * STOREY
        prims.append(standing_prim((0, 0, z), (width + 0.5, depth + 0.5, 0.7), roof, plain((206, 202, 194))))
        width, depth = width * 0.76, depth * 0.76
    prims.append(standing_prim((width * 0.15, 0, z), (width * 0.6, depth * 0.5, 3.5), plain((168, 168, 170))))
    if storeys > 36:
        prims.append(standing_prim((0, 0, z), (2, 2, 26), plain((214, 214, 218)), shape=tapered(PrimShape(), 0.3)))
        prims.append(standing_prim((0, 0, z + 26), (1.2, 1.2, 1.2), plain((255, 50, 40), shines=True)))
    return prims


def church(rng: np.random.Generator) -> list[Prim]:
    stone, copper = plain((228, 220, 202)), plain((96, 150, 132))
    return [
        *house(rng, 18, 10, 3)[:3],
        standing_prim((-11, 0, -5), (6, 6, 27), stone),
        standing_prim((-11, 0, 16.5), (6.2, 2, 3.4), plain((255, 222, 150), shines=True)),
        standing_prim((-11, 0, 16.5), (2, 6.2, 3.4), plain((255, 222, 150), shines=True)),
        standing_prim((-11, 0, 22), (6.8, 6.8, 13), copper, shape=tapered(PrimShape(), 0.0)),
    ]


def street_lamp() -> list[Prim]:
    iron = plain((48, 50, 54))
    return [
        standing_prim((0, 0, -1), (0.14, 0.14, 5.6), HIDDEN, *[iron] * 4, HIDDEN),
        standing_prim((0, 0, 4.6), (0.45, 0.45, 0.5), iron, plain((255, 232, 170), shines=True), light=_LAMP),
    ]


def boat(rng: np.random.Generator) -> list[Prim]:
    """A sloop on the water, with her bow to the north."""
    length, white = rng.uniform(8, 14), plain((246, 244, 238))
    hull = plain(_pick(rng, ((240, 240, 236), (32, 58, 104), (150, 44, 38), (30, 92, 84))))
    sail, jib = (PrimShape(path_scale_y=200, path_shear_y=shear) for shear in (50, 206))
    beam, mast = length * 0.3, length * 1.2
    return [
        standing_prim(
            (0, 0, -0.4),
            (beam, length, 1.3),
            plain((190, 156, 112)),
            hull,
            shape=CYLINDER._replace(path_scale_x=65, path_scale_y=80),
        ),
        standing_prim(
            (0, -length * 0.1, 0.9), (beam * 0.55, length * 0.3, 0.6), white, shape=tapered(PrimShape(), 0.85)
        ),
        standing_prim((0, length * 0.08, 0.9), (0.14, 0.14, mast), white),
        standing_prim((0, -length * 0.15, 2.1), (0.05, length * 0.46, mast - 1.4), white, shape=sail),
        standing_prim((0, length * 0.29, 1.3), (0.05, length * 0.38, mast - 2), white, shape=jib),
        standing_prim((0, length * 0.08, mast + 0.9), (0.25, 0.25, 0.25), plain((255, 250, 220), shines=True)),
    ]
