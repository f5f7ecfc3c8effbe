"""The heights layer: how it is stored, and how neighbouring cells join."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from game.arrays import Floats
from game.world.cells import CELL, Block, Cell
from game.world.packing import pack, unpack
from game.world.schema import Plot, Region
from game.world.steps import Border, is_joined, step_height
from game.world.store import AssetId, Store
from game.world.world import World

OUTLINE_STRIDE = 16
AFLOAT = 0.1  # metres above the water at which a cell with no heights is drawn


class HeightsLayer(NamedTuple):
    asset: AssetId
    outline: AssetId
    low: float
    high: float


def store_heights(put: Callable[[bytes], AssetId], samples: Floats) -> HeightsLayer:
    """samples: (CELL, CELL) float32, metres."""
    outline = samples[::OUTLINE_STRIDE, ::OUTLINE_STRIDE]
    low, high = float(samples.min()), float(samples.max())
    return HeightsLayer(put(pack([samples])), put(pack([outline])), low, high)


@lru_cache(maxsize=96)
def load_heights(store: Store, asset: AssetId) -> Floats:
    return _read_only(store, asset)


@lru_cache(maxsize=4096)
def load_outline(store: Store, asset: AssetId) -> Floats:
    return _read_only(store, asset)


def _read_only(store: Store, asset: AssetId) -> Floats:
    (samples,) = unpack(store.get(asset))
    samples.flags.writeable = False
    return samples


def with_shared_edges(quad: Sequence[Floats | None]) -> Floats:
    """A cell's (CELL + 1)² points, from its own samples and its east, north and north-east neighbours'.

    A neighbour is None where it is missing or beyond a step. There the cell's own edge repeats.
    """
    own, east, north, north_east = quad
    assert own is not None
    points = np.empty((CELL + 1, CELL + 1), np.float32)
    points[:-1, :-1] = own
    points[:-1, -1] = own[:, -1] if east is None else east[:, 0]
    points[-1, :-1] = own[-1] if north is None else north[0]
    if north_east is not None:
        points[-1, -1] = north_east[0, 0]
    else:
        points[-1, -1] = points[-2, -1] if north is None else points[-1, -2]
    return points


def quad_of(cell: Cell) -> list[Cell]:
    col, row = cell
    return [cell, (col + 1, row), (col, row + 1), (col + 1, row + 1)]


class Spot(NamedTuple):
    """What the index knows about one cell's land."""

    region: str
    water: float
    heights: AssetId | None
    group: int
    low: float | None  # metres; None with no heights


class Land:
    """Heights anywhere in a world, read on demand."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._spacing = world.properties.spacing
        self.spot = lru_cache(maxsize=4096)(self._spot)
        self.points = lru_cache(maxsize=48)(self._points)
        self.is_smooth = lru_cache(maxsize=4096)(self._is_smooth)

    def cell_at(self, x: float, y: float) -> Cell:
        width = CELL * self._spacing
        return math.floor(x / width), math.floor(y / width)

    def spot_at(self, x: float, y: float) -> Spot | None:
        return self.spot(self.cell_at(x, y))

    def height_at(self, x: float, y: float) -> float | None:
        """Bilinear between the four nearest points; None where there are no heights."""
        col, row = self.cell_at(x, y)
        points = self.points((col, row))
        if points is None:
            return None
        u, v = x / self._spacing - col * CELL, y / self._spacing - row * CELL
        i, j = min(int(u), CELL - 1), min(int(v), CELL - 1)
        (sw, se), (nw, ne) = points[j : j + 2, i : i + 2].tolist()
        u, v = u - i, v - j
        return float((sw + (se - sw) * u) * (1 - v) + (nw + (ne - nw) * u) * v)

    def lowest_around(self, block: Block) -> float:
        """Return the metres of the lowest ground in a block and the cells around it."""
        wider = Block(block.col - 1, block.row - 1, block.cols + 2, block.rows + 2)
        spots = filter(None, map(self.spot, wider.cells()))
        return min((spot.water if spot.low is None else spot.low for spot in spots), default=math.inf)

    def _spot(self, cell: Cell) -> Spot | None:
        wrap = self._world.properties.wrap
        col, row = wrap.wrapped(cell) if wrap else cell
        query = Plot.select(Region.name, Region.water, Plot.heights, Region.estate, Plot.low).join(Region)
        found = self._world.rows(query.where(Plot.col == col, Plot.row == row))
        return Spot(*found[0]) if found else None

    def _is_smooth(self, border: Border) -> bool:
        """Tell whether both cells have heights, with no step between them. A wrapping world has no steps."""
        before, after = map(self.spot, border)
        if not (before and before.heights and after and after.heights):
            return False
        if before.region == after.region or self._world.properties.wrap:
            return True
        samples = load_heights(self._world.sources, before.heights)
        beyond = load_heights(self._world.sources, after.heights)
        return not step_height(samples, beyond, border.runs_north, self._spacing)

    def _points(self, cell: Cell) -> Floats | None:
        spots = [self.spot(other) if is_joined(cell, other, self.is_smooth) else None for other in quad_of(cell)]
        quad = [spot and spot.heights for spot in spots]
        if not quad[0]:
            return None
        return with_shared_edges([load_heights(self._world.sources, asset) if asset else None for asset in quad])
