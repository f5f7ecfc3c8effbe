"""The `archipelago` demo's regions, and where its towns, airport, bridge and lighthouses stand."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from farshore.common.arrays import Floats
from farshore.geometry.directions import heading_vector, signed_heading_of
from farshore.geometry.pose import Pose
from farshore.geometry.prim_builders import placed
from farshore.geometry.prims import Prim
from farshore.importing.cutting import rounded
from farshore.importing.source import GRID, Contents, Source, SourceRegion
from farshore.procedural.archipelago import AIRFIELD, AIRFIELD_MIDDLE, CELLS, COVER, WATER, Archipelago, Shares, Shore
from farshore.procedural.archipelago_outliers import map_tiles_source, varregions_source
from farshore.procedural.names import region_names
from farshore.procedural.towns import works
from farshore.procedural.towns.streets import Town, lay_out
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import CELL, Block, Cell

HOME_TOWN = "Gullhaven"  # which the demo starts in sight of

_RUNWAY_LENGTH = 900.0  # metres
_RUNWAY_SOUTH = 50  # metres from the airfield's middle, which leaves room for the buildings
_CITY_SLOPE = 0.012  # of the ground under a town with towers
_VILLAGE_SLOPE = 0.075
_CITY_HARBOUR_ASIDE = 130  # metres along the shore from a city's middle
_LIGHTHOUSE_FOOT = 5  # metres above the water
_BRIDGE_FOOT = 2


class _Approach(NamedTuple):
    """A way from the sea to an island. Something is built where it meets the shore."""

    sea: Shares
    inland: Shares


class _TownPlan(NamedTuple):
    name: str
    approach: _Approach
    radius: float  # metres
    storeys: int = 0  # of its tallest tower; 0 for a town of houses


_TOWN_PLANS = (
    _TownPlan(HOME_TOWN, _Approach(sea=(0.415, 0.20), inland=(0.44, 0.30)), radius=150),
    _TownPlan("Port Meridian", _Approach(sea=(0.50, 0.38), inland=(0.53, 0.66)), radius=300, storeys=64),
    _TownPlan("Eastwater", _Approach(sea=(0.58, 0.33), inland=(0.74, 0.27)), radius=130),
)
_LIGHTHOUSES = (
    _Approach(sea=(0.33, 0.22), inland=(0.30, 0.29)),
    _Approach(sea=(0.56, 0.05), inland=(0.56, 0.15)),
    _Approach(sea=(0.99, 0.53), inland=(0.88, 0.53)),
)
_BRIDGE_SOUTH_END = _Approach(sea=(0.465, 0.36), inland=(0.45, 0.30))
_BRIDGE_NORTH_END = _Approach(sea=(0.48, 0.42), inland=(0.505, 0.52))


class SettledArchipelago:
    """The archipelago with its ground levelled for towns, ready to be imported.

    `lighthouses` are the places for its landmarks, and `start` is the view that the demo opens with.
    """

    def __init__(self) -> None:
        self.land = Archipelago()
        # All the shores are found before any ground is levelled.
        self._town_shores = [self.land.shore(*plan.approach) for plan in _TOWN_PLANS]
        self.towns = [self._found_town(plan, shore) for plan, shore in zip(_TOWN_PLANS, self._town_shores, strict=True)]
        self.lighthouses = [self.land.shore(*approach, height=_LIGHTHOUSE_FOOT) for approach in _LIGHTHOUSES]
        home = self.towns[0]
        self.start = Pose(x=home.x + 95, y=home.y - 440, z=WATER + 112, heading=1.0, pitch=-5.0)

    def sources(self) -> list[Source]:
        """Return all that the demo imports. The airfield is one varregion, and every other cell a region."""
        cells = [cell for cell in Block(0, 0, CELLS, CELLS).cells() if not AIRFIELD.holds(cell)]
        names = dict(zip(cells, region_names(len(cells), seed=3), strict=True))
        for town, plan in zip(self.towns, _TOWN_PLANS, strict=True):
            names[_cell_at(town.x, town.y)] = plan.name
        blocks = {"Farshore Airport": AIRFIELD} | {name: Block(*cell, cols=1, rows=1) for cell, name in names.items()}

        regions = [SourceRegion(name, block) for name, block in blocks.items()]
        main_islands = Source("the archipelago", regions, partial(self._contents, list(blocks.values())), GRID)
        return [main_islands, varregions_source(), map_tiles_source()]

    def _found_town(self, plan: _TownPlan, shore: Shore) -> Town:
        """Put a town a little less than its radius inland from a shore, and level the ground for it."""
        east, north = heading_vector(shore.heading, plan.radius * 0.8)
        town = Town(shore.x + east, shore.y + north, plan.radius, shore.heading, plan.storeys)
        slope = _CITY_SLOPE if town.is_city else _VILLAGE_SLOPE
        self.land.level_for_town(town.x, town.y, town.radius, town.heading, slope)
        return town

    def _contents(self, blocks: list[Block], asset_writer: AssetWriter) -> list[Contents]:
        prims_by_cell: dict[Cell, list[Prim]] = defaultdict(list)
        for prim in self._prims():
            x, y, z = prim.position
            prims_by_cell[_cell_at(x, y)].append(replace(prim, position=(x % CELL, y % CELL, z)))

        contents = []
        for block in blocks:
            objects = {
                (col - block.col, row - block.row): asset_writer.put_objects(prims_by_cell[col, row])
                for col, row in block.cells()
                if (col, row) in prims_by_cell
            }
            contents.append(Contents(heights=partial(self._heights, block), cover=COVER, objects=objects))
        return contents

    def _heights(self, block: Block, col: int, row: int) -> Floats:
        return rounded(self.land.samples(block.col + col, block.row + row))

    def _prims(self) -> Iterator[Prim]:
        """Yield all that is built, placed in metres from the world's corner."""
        rng = np.random.default_rng(4)
        for seed, (town, shore) in enumerate(zip(self.towns, self._town_shores, strict=True)):
            yield from lay_out(town, self.land.height_at, WATER, seed)
            yield from self._harbour(town, shore, rng)
        yield from self._airport(rng)
        yield from self._bridge()

    def _harbour(self, town: Town, shore: Shore, rng: np.random.Generator) -> list[Prim]:
        east, north = heading_vector(shore.heading + 90, _CITY_HARBOUR_ASIDE if town.is_city else 0)
        # Levelling has moved the shore, so it is looked for again.
        quay = self.land.shore_from(shore.x + east, shore.y + north, shore.heading)
        return placed(works.harbour(rng), (quay.x, quay.y, WATER), heading=shore.heading + 180)

    def _airport(self, rng: np.random.Generator) -> list[Prim]:
        x, y = AIRFIELD_MIDDLE
        return placed(works.airport(rng, _RUNWAY_LENGTH), (x, y - _RUNWAY_SOUTH, self.land.height_at(x, y)))

    def _bridge(self) -> list[Prim]:
        south = self.land.shore(*_BRIDGE_SOUTH_END, height=_BRIDGE_FOOT)
        north = self.land.shore(*_BRIDGE_NORTH_END, height=_BRIDGE_FOOT)
        length = math.dist((south.x, south.y), (north.x, north.y))
        heading = signed_heading_of(north.x - south.x, north.y - south.y)
        return placed(works.bridge(length), (south.x, south.y, WATER), heading)


def _cell_at(x: float, y: float) -> Cell:
    return int(x // CELL), int(y // CELL)
