"""The large things that the demo builds outside its towns: a harbour, an airport and a bridge.

Each is built around the origin. Lengths are in metres, and were chosen by eye.
"""

import math
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np
from msgspec.structs import replace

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

_CONCRETE = plain((190, 186, 178))
_WHITE = plain((244, 244, 242))
_RED_STEEL = plain((178, 62, 44))
_TARMAC = plain((112, 112, 114))
_TIMBER = plain((86, 68, 52))
_FLOODLIGHT = Light(colour=(1.0, 0.88, 0.7), radius=20.0)

_BOATS_AT_SEA = 6
_RUNWAY_SECTIONS = 20

_BRIDGE_SECTION = 30  # the length of deck from one hanger to the next
_MAX_MAIN_SPAN = 420.0
_PYLON_HEIGHT = 112.0
_CABLE_X = 7.3  # to either side of the deck's middle
_CABLE_CLEARANCE = 3  # above the deck, where it hangs lowest
_FOUNDATION_Z = -40  # as deep as the demo's sea


def harbour(rng: np.random.Generator) -> list[Prim]:
    """Return three piers that run north from a shore at the origin, and boats. The water is at height 0."""
    prims = [*_pier(rng, x=-42, length=62), *_pier(rng, x=0, length=86), *_pier(rng, x=40, length=56)]
    for _ in range(_BOATS_AT_SEA):
        boat = buildings.boat(rng)
        place = (rng.uniform(-110, 110), rng.uniform(100, 190), 0)
        prims += placed(boat, place, heading=rng.uniform(40, 110), scale=1.2)
    return prims


def _pier(rng: np.random.Generator, x: float, length: int) -> Iterator[Prim]:
    """Yield a deck that starts well inland, its piles, a lamp at its end, and the boats that are moored along it."""
    planks = textured("planks", (1, 1))._replace(rotation=math.pi / 2, repeats=(1, length / 3))
    yield beam((x, -30, 1.7), (x, length, 1.7), 4.5, 0.4, planks, _TIMBER)
    for y, side in product(range(0, length + 1, 9), (-2.3, 2.3)):
        yield standing_prim((x + side, y, -6), (0.4, 0.4, 8.6), _TIMBER)
    yield from placed(buildings.street_lamp(), (x + 1.8, length - 1, 1.9))
    for y in range(30, length, 17):
        boat = buildings.boat(rng)
        yield from placed(boat, (x + rng.choice((-5.5, 5.5)), y, 0))


def airport(rng: np.random.Generator, length: float) -> list[Prim]:
    """Return a lit runway along x through the origin, on level ground, with its buildings to the north."""
    return [
        *_runway(length),
        *_runway_end(length, side=-1),
        *_runway_end(length, side=1),
        *_airport_buildings(rng),
        *_parked_airliners(),
    ]


def _runway(length: float) -> Iterator[Prim]:
    lamp = plain((255, 244, 210), shines=True)
    light = replace(_FLOODLIGHT, radius=9.0)
    for west, east in pairwise(np.linspace(-length / 2, length / 2, _RUNWAY_SECTIONS + 1).tolist()):
        yield beam((west, 0, -0.3), (east, 0, -0.3), 42, 1, textured("runway", (1, 1)), _TARMAC)
        for x, y in product((west, (west + east) / 2), (-23, 23)):
            yield standing_prim((x, y, 0), (1.1, 1.1, 0.7), lamp, light=light)


def _runway_end(length: float, side: int) -> Iterator[Prim]:
    """Yield the stripes, the green lamps and the approach lamps of the west (-1) or the east (1) end."""
    green_lamp = plain((70, 255, 110), shines=True)
    approach_lamp = plain((255, 250, 235), shines=True)
    for y in range(-18, 19, 4):
        yield standing_prim((side * (length / 2 - 24), y, 0.2), (30, 1.8, 0.06), _WHITE, HIDDEN)
        yield standing_prim((side * (length / 2 + 2), y, 0), (1.4, 1.4, 0.8), green_lamp)
    for beyond in range(16, 81, 16):
        yield standing_prim((side * (length / 2 + beyond), 0, 0), (1.2, 9, 1), approach_lamp)


def _airport_buildings(rng: np.random.Generator) -> list[Prim]:
    apron = standing_prim((0, 84, -0.8), (220, 70, 1), plain((150, 148, 144)))
    taxiways = [standing_prim((x, 35, -0.84), (18, 28, 1), _TARMAC) for x in (-90, 90)]
    terminal = placed(buildings.tower(rng, width=110, depth=24, storeys=3), (-20, 134, 0))
    glass = plain((130, 220, 210), shines=True)
    control_tower = standing_prim((62, 132, 0), (6, 6, 28), _CONCRETE, shape=CYLINDER)
    control_room = standing_prim((62, 132, 28), (11, 11, 3.6), _CONCRETE, glass, _CONCRETE, shape=CYLINDER)
    hangar = standing_prim((100, 140, 0), (40, 36, 10), plain((168, 176, 184)))
    hangar_roof = standing_prim((100, 140, 10), (41, 38, 5), plain((120, 130, 140)), shape=GABLE)
    return [apron, *taxiways, *terminal, control_tower, control_room, hangar, hangar_roof]


def _parked_airliners() -> Iterator[Prim]:
    """Yield three airliners on the apron, each with a floodlight beside it."""
    for x in (-70, -20, 30):
        yield from placed(_airliner(), (x, 92, 0.2))
        yield standing_prim((x + 25, 112, 0), (0.5, 0.5, 9), _CONCRETE, light=_FLOODLIGHT)


def _airliner() -> list[Prim]:
    """Return an airliner with its nose to the north."""

    def swept_wing(side: int, y: float, z: float, span: float, width: float) -> Prim:
        return beam((0, y, z), (side * span, y - span * 0.45, z + 0.6), width, 0.35, _WHITE)

    blue = plain((36, 84, 160))
    fuselage = standing_prim((0, 0, 1), (4, 36, 4), _WHITE, shape=SPHERE)
    wings = []
    for side in (-1, 1):
        wings.append(swept_wing(side, y=2, z=2.2, span=16, width=4))
        wings.append(swept_wing(side, y=-13, z=3.6, span=6, width=2.2))
    engines = [standing_prim((side * 6, 2, 0.5), (1.8, 4.4, 1.8), blue, shape=SPHERE) for side in (-1, 1)]
    swept_back = replace(GABLE, path_scale_y=160, path_shear_y=206)
    fin = standing_prim((0, -14, 3.6), (0.35, 5.5, 6), blue, shape=swept_back)
    return [fuselage, *wings, *engines, fin]


def bridge(length: float) -> list[Prim]:
    """Return a suspension bridge that runs north from the origin, over water at height 0."""
    return list(_Bridge(length).prims())


class _Bridge:
    """An arched deck in sections, which hangs from two cables over two pylons."""

    def __init__(self, length: float) -> None:
        self._length = length
        self._joints: list[float] = np.linspace(0, length, round(length / _BRIDGE_SECTION) + 1).tolist()
        main_span = min(length * 0.3, _MAX_MAIN_SPAN)
        self._south_pylon = self._joint_nearest(-main_span / 2)
        self._north_pylon = self._joint_nearest(main_span / 2)

    def prims(self) -> Iterator[Prim]:
        for number, (south, north) in enumerate(pairwise(self._joints)):
            yield from self._section(number, south, north)
        yield from self._pylon(self._south_pylon)
        yield from self._pylon(self._north_pylon)

    def _joint_nearest(self, from_middle: float) -> float:
        return min(self._joints, key=lambda y: abs(y - self._length / 2 - from_middle))

    def _deck_z(self, y: float) -> float:
        return 3.6 + 30 * math.pow(math.sin(math.pi * y / self._length), 1.4)

    def _cable_z(self, y: float) -> float:
        """Return the cables' height. Beyond their ends it is under the deck."""
        deck = self._deck_z(y)
        # This is 0 in the middle, 1 at a pylon, and 2 where the cables end.
        outward = abs(2 * y - (self._south_pylon + self._north_pylon)) / (self._north_pylon - self._south_pylon)
        if outward >= 2:
            return deck - 1
        rise: float = outward**2 if outward <= 1 else (2 - outward) ** 1.5
        return deck + _CABLE_CLEARANCE + (_PYLON_HEIGHT - deck - _CABLE_CLEARANCE) * rise

    def _section(self, number: int, south: float, north: float) -> Iterator[Prim]:
        """Yield the deck between two joints, with its railings, its cables, a lamp, and a column if it needs one."""
        south_z = self._deck_z(south)
        north_z = self._deck_z(min(north, self._length - 1e-6))  # At the very end the sine may round to below 0.
        south_cable = self._cable_z(south)
        north_cable = self._cable_z(north)
        has_cables = south_cable > south_z or north_cable > north_z
        cable_lamp = plain((255, 226, 170), shines=True)

        # Sections overlap a little, so that no crack opens where the deck bends.
        road = textured("road", (2, 1))
        yield beam((0, south - 0.1, south_z - 1.2), (0, north + 0.1, north_z - 1.2), 15, 2.4, road, _RED_STEEL)
        for x in (-_CABLE_X, _CABLE_X):
            railing = beam((x, south, south_z + 0.5), (x, north, north_z + 0.5), 0.3, 1.0, _RED_STEEL)
            yield railing
            if has_cables:
                cable = beam((x, south, south_cable), (x, north, north_cable), 1.0, 1.0, _RED_STEEL)
                hanger = standing_prim((x, south, south_z), (0.3, 0.3, max(south_cable - south_z, 0.1)), _RED_STEEL)
                lamp = standing_prim((x, south, south_cable + 0.5), (1.1, 1.1, 0.9), cable_lamp)
                yield from (cable, hanger, lamp)

        is_odd = number % 2 == 1
        yield from placed(buildings.street_lamp(), (-6.6 if is_odd else 6.6, south, south_z))
        if is_odd and south_cable < south_z:
            yield standing_prim((0, south, _FOUNDATION_Z), (9, 3, south_z + 38), _CONCRETE)

    def _pylon(self, y: float) -> list[Prim]:
        foundation = standing_prim((0, y, _FOUNDATION_Z), (30, 13, 45), _CONCRETE)
        legs = [standing_prim((x, y, 5), (3.6, 5.5, _PYLON_HEIGHT - 3), _RED_STEEL) for x in (-9, 9)]
        crossbar_heights = (self._deck_z(y) - 8, 60, 84, _PYLON_HEIGHT - 5)
        crossbars = [standing_prim((0, y, z), (15, 4, 5), _RED_STEEL) for z in crossbar_heights]
        return [foundation, *legs, *crossbars]
