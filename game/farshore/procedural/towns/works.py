"""Harbours, an airport and a bridge."""

import math
from itertools import pairwise

import numpy as np

from farshore.geometry.prim_builders import (
    CYLINDER,
    GABLE,
    HIDDEN,
    SPHERE,
    beam,
    placed,
    plain,
    standing_prim,
    textured,
)
from farshore.geometry.prims import Light, Prim
from farshore.procedural.towns import buildings

_CONCRETE, _WHITE, _STEEL = plain((190, 186, 178)), plain((244, 244, 242)), plain((178, 62, 44))
_FLOOD = Light((1.0, 0.88, 0.7), 20.0)


def harbour(rng: np.random.Generator) -> list[Prim]:
    """Piers that run north from a shore at the origin, on water at height 0, and boats."""
    prims, pile = [], plain((86, 68, 52))
    for x, length in ((-42, 62), (0, 86), (40, 56)):
        prims.append(
            beam(
                (x, -30, 1.7),
                (x, length, 1.7),
                4.5,
                0.4,
                textured("planks", (1, 1))._replace(rotation=math.pi / 2, repeats=(1, length / 3)),
                pile,
            )
        )
        prims += (
            standing_prim((x + side, y, -6), (0.4, 0.4, 8.6), pile)
            for y in range(0, length + 1, 9)
            for side in (-2.3, 2.3)
        )
        prims += placed(buildings.street_lamp(), (x + 1.8, length - 1, 1.9))
        for y in range(30, length, 17):
            prims += placed(buildings.boat(rng), (x + rng.choice((-5.5, 5.5)), y, 0))
    for _ in range(6):
        prims += placed(
            buildings.boat(rng), (rng.uniform(-110, 110), rng.uniform(100, 190), 0), rng.uniform(40, 110), 1.2
        )
    return prims


def airport(rng: np.random.Generator, length: float) -> list[Prim]:
    """A lit runway along x through the origin, on level ground, with its buildings to the north."""
    prims, tarmac = [], plain((112, 112, 114))
    for west, east in pairwise(np.linspace(-length / 2, length / 2, 21).tolist()):
        prims.append(beam((west, 0, -0.3), (east, 0, -0.3), 42, 1, textured("runway", (1, 1)), tarmac))
        for x, y in ((x, y) for x in (west, (west + east) / 2) for y in (-23, 23)):
            prims.append(
                standing_prim(
                    (x, y, 0), (1.1, 1.1, 0.7), plain((255, 244, 210), shines=True), light=_FLOOD._replace(radius=9.0)
                )
            )
    for end in (-1, 1):
        for y in np.arange(-18.0, 19, 4).tolist():
            prims.append(standing_prim((end * (length / 2 - 24), y, 0.2), (30, 1.8, 0.06), _WHITE, HIDDEN))
            prims.append(
                standing_prim((end * (length / 2 + 2), y, 0), (1.4, 1.4, 0.8), plain((70, 255, 110), shines=True))
            )
        for step in range(1, 6):
            prims.append(
                standing_prim((end * (length / 2 + step * 16), 0, 0), (1.2, 9, 1), plain((255, 250, 235), shines=True))
            )
    prims.append(standing_prim((0, 84, -0.8), (220, 70, 1), plain((150, 148, 144))))
    prims += (standing_prim((x, 35, -0.84), (18, 28, 1), tarmac) for x in (-90, 90))
    prims += placed(buildings.tower(rng, 110, 24, 3), (-20, 134, 0))
    prims += [
        standing_prim((62, 132, 0), (6, 6, 28), _CONCRETE, shape=CYLINDER),
        standing_prim(
            (62, 132, 28), (11, 11, 3.6), _CONCRETE, plain((130, 220, 210), shines=True), _CONCRETE, shape=CYLINDER
        ),
        standing_prim((100, 140, 0), (40, 36, 10), plain((168, 176, 184))),
        standing_prim((100, 140, 10), (41, 38, 5), plain((120, 130, 140)), shape=GABLE),
    ]
    for x in (-70, -20, 30):
        prims += placed(_airliner(), (x, 92, 0.2))
        prims.append(standing_prim((x + 25, 112, 0), (0.5, 0.5, 9), _CONCRETE, light=_FLOOD))
    return prims


def _airliner() -> list[Prim]:
    """With its nose to the north."""
    blue = plain((36, 84, 160))
    wings = [
        beam((0, y, z), (side * span, y - span * 0.45, z + 0.6), width, 0.35, _WHITE)
        for side in (-1, 1)
        for y, z, span, width in ((2, 2.2, 16, 4), (-13, 3.6, 6, 2.2))
    ]
    engines = [standing_prim((side * 6, 2, 0.5), (1.8, 4.4, 1.8), blue, shape=SPHERE) for side in (-1, 1)]
    fin = standing_prim((0, -14, 3.6), (0.35, 5.5, 6), blue, shape=GABLE._replace(path_scale_y=160, path_shear_y=206))
    return [standing_prim((0, 0, 1), (4, 36, 4), _WHITE, shape=SPHERE), *wings, *engines, fin]


def bridge(length: float) -> list[Prim]:
    """A suspension bridge that runs north from the origin, over water at height 0."""

    def deck(y: float) -> float:
        return 3.6 + 30 * math.pow(math.sin(math.pi * y / length), 1.4)

    prims, span = [], min(length * 0.3, 420.0)
    stations = np.linspace(0, length, round(length / 30) + 1).tolist()
    towers = [min(stations, key=lambda y, side=side: abs(y - length / 2 - side * span / 2)) for side in (-1, 1)]  # type: ignore[misc]
    span, top = towers[1] - towers[0], 112.0

    def cable(y: float) -> float:
        """Its height, which is under the deck where there is none."""
        out = abs(2 * y - sum(towers)) / span
        return (
            deck(y) + 3 + (top - deck(y) - 3) * (out**2 if out <= 1 else (2 - out) ** 1.5) if out < 2 else deck(y) - 1
        )

    for number, (south, north) in enumerate(pairwise(stations)):
        low, high = deck(south), deck(min(north, length - 1e-6))
        prims.append(
            beam((0, south - 0.1, low - 1.2), (0, north + 0.1, high - 1.2), 15, 2.4, textured("road", (2, 1)), _STEEL)
        )
        for x in (-7.3, 7.3):
            prims.append(beam((x, south, low + 0.5), (x, north, high + 0.5), 0.3, 1.0, _STEEL))
            if max(cable(south) - low, cable(north) - high) > 0:
                prims.append(beam((x, south, cable(south)), (x, north, cable(north)), 1.0, 1.0, _STEEL))
                prims.append(standing_prim((x, south, low), (0.3, 0.3, max(cable(south) - low, 0.1)), _STEEL))
                prims.append(
                    standing_prim((x, south, cable(south) + 0.5), (1.1, 1.1, 0.9), plain((255, 226, 170), shines=True))
                )
        prims += placed(buildings.street_lamp(), (6.6 * (-1) ** number, south, low))
        if cable(south) < low and number % 2:
            prims.append(standing_prim((0, south, -40), (9, 3, low + 38), _CONCRETE))
    for y in towers:
        prims.append(standing_prim((0, y, -40), (30, 13, 45), _CONCRETE))
        prims += (standing_prim((x, y, 5), (3.6, 5.5, top - 3), _STEEL) for x in (-9, 9))
        prims += (standing_prim((0, y, z), (15, 4, 5), _STEEL) for z in (deck(y) - 8, 60, 84, top - 5))
    return prims
