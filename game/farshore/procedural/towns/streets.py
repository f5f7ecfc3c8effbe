"""Lays out a town: straight streets over whatever ground there is, with buildings and trees between them.

A square is the ground between four streets. Places in a town are (across, along), counted in squares from its
middle, where `along` follows the town's heading. Numbers without a stated reason were chosen by eye.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from farshore.geometry.directions import heading_vector
from farshore.geometry.prim_builders import HIDDEN, beam, placed, textured, tree
from farshore.geometry.prims import Prim, Vector
from farshore.procedural.towns import buildings

GroundHeight = Callable[[float, float], float]  # metres at (x, y) metres

_MIN_BUILDING_HEIGHT = 1.6  # metres above the water
_MIN_TREE_HEIGHT = 2.5
_MAX_SLOPE = 0.28  # of a square, along its diagonal
_DIAGONAL = 1.4  # of a square, in sides
_BEAMS_PER_STREET = 4  # so that it follows the ground
_ROADBED = 2  # metres thick, most of them under the ground
_OUTSKIRT_TREE_TRIES = 160
_STREET_CLEARANCE = 0.15  # squares from the town's edge, within which no tree of the outskirts stands

# Centrality is 1 in the middle of a town, and 0 at its radius.
_DOWNTOWN = 0.12  # above this a city has towers
_INNER_DOWNTOWN = 0.6  # from this on, one large tower takes the place of four
_PARK_INTERVAL = 9  # one square in so many of downtown is a park
_FIRST_PARK = 4

_OAK = 1
_SHADE_TREES = (_OAK, _OAK, 10, 8, 3)  # the others are a plumeria, a cypress and a palm


class Town(NamedTuple):
    """Where a town lies, and how large it is."""

    x: float  # metres
    y: float
    radius: float
    heading: float
    storeys: int = 0  # of its tallest tower; 0 for a town of houses

    @property
    def is_city(self) -> bool:
        return self.storeys > 0

    @property
    def street_spacing(self) -> float:
        """The metres from one street to the next, which is the side of a square."""
        return 72.0 if self.is_city else 48.0


class _Square(NamedTuple):
    """The ground between four streets, named by its first corner."""

    across: int
    along: int

    @property
    def distance(self) -> float:
        """The squares from the middle of the town to its own middle."""
        return math.hypot(self.across + 0.5, self.along + 0.5)


class _Street(NamedTuple):
    """One side of a square, which starts at a crossing."""

    across: int
    along: int
    runs_across: bool


def lay_out(town: Town, ground: GroundHeight, water: float, seed: int) -> list[Prim]:
    """Return the prims of a town, placed in the same metres as its middle. It is built where it is dry and gentle."""
    return list(_TownBuilder(town, ground, water, seed).prims())


class _TownBuilder:
    def __init__(self, town: Town, ground: GroundHeight, water: float, seed: int) -> None:
        self._town = town
        self._ground = ground
        self._water = water
        self._rng = np.random.default_rng(seed)
        self._reach = math.ceil(town.radius / town.street_spacing)  # squares from the middle

    def prims(self) -> Iterator[Prim]:
        candidates = [_Square(*place) for place in product(range(-self._reach, self._reach), repeat=2)]
        squares = [square for square in candidates if self._is_built_on(square)]
        for street in _streets_around(squares):
            yield from self._roadway(street)
            yield from self._street_lamps(street)
        for rank, square in enumerate(sorted(squares, key=lambda square: square.distance)):
            yield from self._square(square, rank)
        yield from self._outskirt_trees(squares)

    def _point(self, across: float, along: float) -> Vector:
        """Return the point of the ground, in metres, at a place in the town."""
        town = self._town
        east, north = heading_vector(town.heading)
        x = town.x + (across * north + along * east) * town.street_spacing
        y = town.y + (along * north - across * east) * town.street_spacing
        return x, y, self._ground(x, y)

    def _point_in(self, square: _Square, across: float, along: float) -> Vector:
        """Return the point of the ground at these shares of the way through a square."""
        return self._point(square.across + across, square.along + along)

    def _point_on(self, street: _Street, ahead: float, aside: float = 0.0) -> Vector:
        """Return the point of the ground so many squares from a street's start, and from its middle line."""
        if street.runs_across:
            return self._point(street.across + ahead, street.along + aside)
        return self._point(street.across + aside, street.along + ahead)

    def _is_built_on(self, square: _Square) -> bool:
        town = self._town
        ragged_radius = town.radius * self._rng.uniform(0.85, 1.05)
        points = [self._point_in(square, across, along) for across, along in product((0, 0.5, 1), repeat=2)]
        heights = [z for _, _, z in points]
        is_inside = square.distance * town.street_spacing < ragged_radius
        is_dry = min(heights) > self._water + _MIN_BUILDING_HEIGHT
        is_gentle = max(heights) - min(heights) < _MAX_SLOPE * town.street_spacing * _DIAGONAL
        return is_inside and is_dry and is_gentle

    @property
    def _street_width(self) -> float:
        return 12.0 if self._town.is_city else 7.0

    def _roadway(self, street: _Street) -> Iterator[Prim]:
        paving = textured("road", (1, 1)) if self._town.is_city else textured("cobbles", (3, 2))
        kerb = textured("cobbles", (3, 0.5))
        # The streets that run across also cover the crossings, and lie a little higher so as not to share a plane.
        overshoot = self._street_width / 2 / self._town.street_spacing if street.runs_across else 0.0
        sunk = 0.75 - 0.06 * street.runs_across

        shares = np.linspace(-overshoot, 1 + overshoot, _BEAMS_PER_STREET + 1).tolist()
        on_ground = [self._point_on(street, share) for share in shares]
        for start, end in pairwise((x, y, z - sunk) for x, y, z in on_ground):
            yield beam(start, end, self._street_width, _ROADBED, paving, *[kerb] * 4, HIDDEN)

    def _street_lamps(self, street: _Street) -> Iterator[Prim]:
        roadside = (self._street_width / 2 + 0.4) / self._town.street_spacing
        yield from placed(buildings.street_lamp(), self._point_on(street, 0.25, roadside))
        yield from placed(buildings.street_lamp(), self._point_on(street, 0.75, -roadside))

    def _square(self, square: _Square, rank: int) -> Iterator[Prim]:
        """Fill a square. Its `rank` is 0 if it is the nearest to the middle of the town, and counts outward."""
        town = self._town
        centrality = max(1 - square.distance * town.street_spacing / town.radius, 0.0)
        is_downtown = town.is_city and centrality > _DOWNTOWN
        is_park = is_downtown and rank % _PARK_INTERVAL == _FIRST_PARK
        if is_downtown and not is_park:
            return self._towers(square, centrality)
        return self._lots(square, centrality, has_church=rank == 0, is_park=is_park)

    def _towers(self, square: _Square, centrality: float) -> Iterator[Prim]:
        is_inner = centrality >= _INNER_DOWNTOWN
        shares = (0.5,) if is_inner else (0.3, 0.7)
        smallest, largest = (32, 44) if is_inner else (19, 25)
        for across, along in product(shares, repeat=2):
            width, depth = self._rng.uniform(smallest, largest, 2).tolist()
            storeys = 4 + int(self._town.storeys * centrality**2 * self._rng.uniform(0.55, 1.3))
            tower = buildings.tower(self._rng, width, depth, storeys)
            yield from placed(tower, self._point_in(square, across, along), self._town.heading)

    def _lots(self, square: _Square, centrality: float, has_church: bool, is_park: bool) -> Iterator[Prim]:
        """Divide a square into lots. Most of those beside a street get a house, and all others a tree."""
        lots_across = 4 if self._town.is_city else 3
        for across, along in product(np.linspace(0.23, 0.77, lots_across).tolist(), repeat=2):
            is_churchyard = has_church and along > 0.3  # all but the first row
            is_beside_street = max(abs(across - 0.5), abs(along - 0.5)) > 0.2
            if is_churchyard:
                if across == along == 0.5:
                    church = buildings.church(self._rng)
                    yield from placed(church, self._point_in(square, 0.52, 0.62), self._town.heading)
            elif is_beside_street and self._rng.random() < 0.55 + centrality and not is_park:
                yield from self._house(square, across, along, centrality)
            else:
                species = self._tree_species()
                size = self._rng.uniform(0.8, 1.2) if species == _OAK else self._rng.uniform(0.6, 0.9)
                yield tree(self._point_in(square, across, along), species, size)

    def _house(self, square: _Square, across: float, along: float, centrality: float) -> list[Prim]:
        """Return a house whose ridge follows the nearest street. Houses are taller toward the middle of the town."""
        width = self._rng.uniform(9, 12)
        depth = self._rng.uniform(7, 9)
        storeys = 1 + int(self._rng.uniform(0.4, 1.6) + 2 * centrality)
        house = buildings.house(self._rng, width, depth, storeys)
        turn = 90 if abs(across - 0.5) > abs(along - 0.5) else 0
        x, y, z = self._point_in(square, across, along)
        return placed(house, (x, y, z + 0.5), self._town.heading + turn)

    def _outskirt_trees(self, squares: list[_Square]) -> Iterator[Prim]:
        """Scatter trees on the dry ground around the squares that are built on."""
        tries = self._rng.uniform(-1.5 * self._reach, 1.5 * self._reach, (_OUTSKIRT_TREE_TRIES, 2))
        for across, along in tries.tolist():
            is_in_town = any(
                _Square(math.floor(across + shift_across), math.floor(along + shift_along)) in squares
                for shift_across, shift_along in product((-_STREET_CLEARANCE, _STREET_CLEARANCE), repeat=2)
            )
            if is_in_town or math.hypot(across, along) >= 1.3 * self._reach:
                continue
            x, y, z = self._point(across, along)
            if z > self._water + _MIN_TREE_HEIGHT:
                yield tree((x, y, z), self._tree_species(), size=self._rng.uniform(0.7, 1.0))

    def _tree_species(self) -> int:
        return _SHADE_TREES[self._rng.integers(len(_SHADE_TREES))]


def _streets_around(squares: list[_Square]) -> list[_Street]:
    """Return the four sides of each square. A side that two of them share is listed once."""
    streets = set()
    for across, along in squares:
        streets.add(_Street(across, along, runs_across=True))
        streets.add(_Street(across, along + 1, runs_across=True))
        streets.add(_Street(across, along, runs_across=False))
        streets.add(_Street(across + 1, along, runs_across=False))
    return sorted(streets)
