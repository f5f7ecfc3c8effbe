"""Towns and cities: a grid of streets, laid over whatever ground there is."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from farshore.geometry.prim_builders import HIDDEN, beam, placed, textured, tree
from farshore.geometry.prims import Prim, Vector
from farshore.procedural.towns import buildings

Ground = Callable[[float, float], float]

_DRY = 1.6  # metres above the water
_STEEPEST = 0.28
_SHADE_TREES = (1, 1, 10, 8, 3)


class Town(NamedTuple):
    x: float
    y: float
    radius: float
    heading: float
    storeys: int = 0  # of its tallest tower; 0 for a town of houses

    @property
    def block(self) -> float:
        """Metres from one street to the next."""
        return 72.0 if self.storeys else 48.0


def lay_out(town: Town, ground: Ground, water: float, seed: int) -> list[Prim]:
    rng, reach = np.random.default_rng(seed), math.ceil(town.radius / town.block)
    cos, sin = math.cos(math.radians(town.heading)), math.sin(math.radians(town.heading))

    def point(across: float, along: float) -> Vector:
        """From blocks to metres."""
        x, y = town.x + (across * cos + along * sin) * town.block, town.y + (along * cos - across * sin) * town.block
        return x, y, ground(x, y)

    def fit(i: int, j: int) -> bool:
        heights = [point(i + a, j + b)[2] for a, b in product((0, 0.5, 1), repeat=2)]
        near = math.hypot(i + 0.5, j + 0.5) * town.block < town.radius * rng.uniform(0.85, 1.05)
        return near and min(heights) > water + _DRY and max(heights) - min(heights) < _STEEPEST * town.block * 1.4

    blocks = [(i, j) for i, j in product(range(-reach, reach), repeat=2) if fit(i, j)]
    streets = sorted(
        {(i + a, j + b, east) for i, j in blocks for a, b, east in ((0, 0, 1), (0, 1, 1), (0, 0, 0), (1, 0, 0))}
    )
    prims = [prim for street in streets for prim in _street(town, point, *street)]
    for number, (i, j) in enumerate(sorted(blocks, key=lambda block: math.hypot(block[0] + 0.5, block[1] + 0.5))):
        prims += _block(town, rng, lambda a, b, i=i, j=j: point(i + a, j + b), math.hypot(i + 0.5, j + 0.5), number)  # type: ignore[misc]
    for across, along in rng.uniform(-1.5 * reach, 1.5 * reach, (160, 2)).tolist():
        near_street = any(
            (math.floor(across + a), math.floor(along + b)) in blocks for a, b in product((-0.15, 0.15), repeat=2)
        )
        if (
            not near_street
            and math.hypot(across, along) < 1.3 * reach
            and (foot := point(across, along))[2] > water + 2.5
        ):
            prims.append(tree(foot, _SHADE_TREES[rng.integers(len(_SHADE_TREES))], rng.uniform(0.7, 1.0)))
    return prims


def _street(town: Town, point: Callable[[float, float], Vector], i: int, j: int, east: int) -> Iterator[Prim]:
    width, name = (12.0, "road") if town.storeys else (7.0, "cobbles")
    overshoot = width / 2 / town.block * east
    stations = [point(i + t * east, j + t * (1 - east)) for t in np.linspace(-overshoot, 1 + overshoot, 5).tolist()]
    top, side = textured(name, (1, 1) if town.storeys else (3, 2)), textured("cobbles", (3, 0.5))
    for (ax, ay, az), (bx, by, bz) in pairwise(stations):
        # Streets that cross must not share a plane.
        sunk = 0.75 - 0.06 * east
        yield beam((ax, ay, az - sunk), (bx, by, bz - sunk), width, 2, top, *[side] * 4, HIDDEN)
    aside = (width / 2 + 0.4) / town.block
    for along, hand in ((0.25, aside), (0.75, -aside)):
        yield from placed(buildings.street_lamp(), point(*((i + along, j + hand) if east else (i + hand, j + along))))


def _block(
    town: Town, rng: np.random.Generator, point: Callable[[float, float], Vector], out: float, number: int
) -> Iterator[Prim]:
    """out: blocks from the middle of the town."""
    central = max(1 - out * town.block / town.radius, 0.0)
    if town.storeys and central > 0.12 and number % 9 != 4:
        for a, b in product((0.3, 0.7), repeat=2) if central < 0.6 else [(0.5, 0.5)]:
            width, depth = rng.uniform(*((19, 25) if central < 0.6 else (32, 44)), 2).tolist()
            storeys = 4 + int(town.storeys * central**2 * rng.uniform(0.55, 1.3))
            yield from placed(buildings.tower(rng, width, depth, storeys), point(a, b), town.heading)
        return
    lots = 4 if town.storeys else 3
    for a, b in product(np.linspace(0.23, 0.77, lots).tolist(), repeat=2):
        on_street = max(abs(a - 0.5), abs(b - 0.5)) > 0.2
        if number == 0 and b > 0.3:
            yield from placed(buildings.church(rng), point(0.52, 0.62), town.heading) if a == b == 0.5 else ()
        elif on_street and rng.random() < 0.55 + central and not (town.storeys and central > 0.12):
            house = buildings.house(
                rng, rng.uniform(9, 12), rng.uniform(7, 9), 1 + int(rng.uniform(0.4, 1.6) + 2 * central)
            )
            x, y, z = point(a, b)
            yield from placed(house, (x, y, z + 0.5), town.heading + 90 * (abs(a - 0.5) > abs(b - 0.5)))
        else:
            species = _SHADE_TREES[rng.integers(len(_SHADE_TREES))]
            yield tree(point(a, b), species, rng.uniform(0.6, 0.9) if species != 1 else rng.uniform(0.8, 1.2))
