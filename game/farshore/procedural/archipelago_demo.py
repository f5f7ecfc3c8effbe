"""What is built on the archipelago, and the other kinds of region that lie beside it."""

import io
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec.structs import replace
from PIL import Image

from farshore.common.arrays import Floats
from farshore.formats.maptiles import WATER as MAP_WATER
from farshore.geometry.pose import Pose
from farshore.geometry.prim_builders import placed
from farshore.geometry.prims import Prim
from farshore.importing.source import GRID, Contents, Gives, Source, SourceRegion, cell_name
from farshore.importing.terrain import cutter, rounded
from farshore.procedural.archipelago import AIRFIELD, CELLS, COVER, WATER, Archipelago
from farshore.procedural.generating import region_names
from farshore.procedural.towns import works
from farshore.procedural.towns.streets import Town, lay_out
from farshore.terrain import colour
from farshore.terrain.noise import noise
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import CELL, Block, Cell

_RUNWAY = 900.0  # metres
# The sea beside each, and the island that it lies on, as shares of the world; its radius; its tallest tower.
_TOWNS = (
    ((0.415, 0.20), (0.44, 0.30), 150, 0),
    ((0.50, 0.38), (0.53, 0.66), 300, 64),
    ((0.58, 0.33), (0.74, 0.27), 130, 0),
)
_LIGHTS = (((0.33, 0.22), (0.30, 0.29)), ((0.56, 0.05), (0.56, 0.15)), ((0.99, 0.53), (0.88, 0.53)))
_OUTLIERS = {"Corner Isle": Block(CELLS, CELLS, 3, 2), "Hermitage": Block(CELLS + 3, CELLS // 2, 2, 1)}
_MAPPED = Block(CELLS, 5, 3, 3)


class Settled:
    def __init__(self) -> None:
        self.land = Archipelago()
        self._shores = [self.land.shore(sea, inland) for sea, inland, _, _ in _TOWNS]
        self.towns = []
        for (x, y, heading), (_, _, radius, storeys) in zip(self._shores, _TOWNS, strict=True):
            east, north = _step(heading, radius * 0.8)
            self.towns.append(Town(x + east, y + north, radius, heading, storeys))
            self.land.make_room(x + east, y + north, radius, heading, 0.012 if storeys else 0.075)
        self.lights = [self.land.shore(*light, height=5) for light in _LIGHTS]
        self.start = Pose(self.towns[0].x + 95, self.towns[0].y - 440, WATER + 112, 1.0, -5.0)

    def sources(self) -> list[Source]:
        blocks = [
            AIRFIELD,
            *(Block(*cell, 1, 1) for cell in Block(0, 0, CELLS, CELLS).cells() if not AIRFIELD.holds(cell)),
        ]
        names = ["Farshore Airport", *region_names(len(blocks) - 1, seed=3)]
        for town, name in zip(self.towns, ("Gullhaven", "Port Meridian", "Eastwater"), strict=True):
            names[blocks.index(Block(int(town.x // CELL), int(town.y // CELL), 1, 1))] = name
        regions = list(map(SourceRegion, names, blocks))
        outliers = [SourceRegion(name, block) for name, block in _OUTLIERS.items()]
        islets = [Contents(cutter(_islet(block), 1, 1, wrap=False), cover=COVER) for block in _OUTLIERS.values()]
        mapped = [SourceRegion(cell_name(cell), Block(*cell, 1, 1)) for cell in _MAPPED.cells()]
        return [
            Source("the archipelago", regions, partial(self._contents, blocks), GRID),
            Source("its outliers", outliers, lambda _: islets, GRID),
            Source("its map tiles", mapped, lambda _: list(_map_tiles()), GRID, Gives.PICTURES, named=False),
        ]

    def _contents(self, blocks: list[Block], asset_writer: AssetWriter) -> list[Contents]:
        by_cell: dict[Cell, list[Prim]] = defaultdict(list)
        for prim in self._prims():
            x, y, z = prim.position
            by_cell[int(x // CELL), int(y // CELL)].append(replace(prim, position=(x % CELL, y % CELL, z)))
        return [
            Contents(
                partial(self._heights, block),
                cover=COVER,
                objects={
                    (c - block.col, r - block.row): asset_writer.put_objects(by_cell[c, r])
                    for c, r in block.cells()
                    if (c, r) in by_cell
                },
            )
            for block in blocks
        ]

    def _heights(self, block: Block, col: int, row: int) -> Floats:
        return rounded(self.land.samples(block.col + col, block.row + row))

    def _prims(self) -> Iterator[Prim]:
        rng = np.random.default_rng(4)
        for seed, (town, (x, y, heading)) in enumerate(zip(self.towns, self._shores, strict=True)):
            yield from lay_out(town, self.land.height_at, WATER, seed)
            aside = _step(heading + 90, 130 if town.storeys else 0)
            x, y, _ = self.land.shore_from(x + aside[0], y + aside[1], heading)
            yield from placed(works.harbour(rng), (x, y, WATER), heading + 180)
        x, y = ((start + size / 2) * CELL for start, size in zip(AIRFIELD[:2], AIRFIELD[2:], strict=True))
        yield from placed(works.airport(rng, _RUNWAY), (x, y - 50, self.land.height_at(x, y)))
        south, north = self.land.shore((0.465, 0.36), (0.45, 0.30), 2), self.land.shore((0.48, 0.42), (0.505, 0.52), 2)
        bearing = math.degrees(math.atan2(north[0] - south[0], north[1] - south[1]))
        yield from placed(works.bridge(math.dist(south[:2], north[:2])), (*south[:2], WATER), bearing)


def _step(heading: float, metres: float) -> tuple[float, float]:
    return math.sin(math.radians(heading)) * metres, math.cos(math.radians(heading)) * metres


def _islet(block: Block) -> Floats:
    y, x = np.mgrid[-1 : 1 : block.rows * CELL * 1j, -1 : 1 : block.cols * CELL * 1j]
    bumps = noise(block.row, 4 * CELL, 400, 6, 2.1)[: len(y), : y.shape[1]]
    dome = 1 - np.hypot(x, y) / 0.72
    return rounded(WATER + (dome + 0.11 * bumps).clip(-0.5) * 26 * min(block[2:])).astype(np.float32)


def _map_tiles() -> Iterator[Contents]:
    heights = np.pad(_islet(_MAPPED), colour.MARGIN, "edge")
    for col, row in Block(0, 0, *_MAPPED[2:]).cells():
        near = heights[row * CELL :, col * CELL :][: CELL + 2 * colour.MARGIN, : CELL + 2 * colour.MARGIN]
        wet = near[colour.MARGIN : -colour.MARGIN, colour.MARGIN : -colour.MARGIN, None] < WATER
        pixels = np.where(wet, MAP_WATER, colour.ground_colour(near, (col, row), 1.0, WATER, COVER)).astype(np.uint8)
        Image.fromarray(pixels[::-1]).save(file := io.BytesIO(), "JPEG", quality=90)
        yield Contents(picture=file.getvalue)
