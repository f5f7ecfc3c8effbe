"""The heights layer: how it is stored, and how neighbouring cells join."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.common.errors import FarshoreError
from farshore.common.sampling import bilinear_at
from farshore.world.cells import CELL, Block, Cell
from farshore.world.packing import pack, unpack
from farshore.world.steps import Border, is_joined, step_height
from farshore.world.store import AssetId, Store

if TYPE_CHECKING:  # A World answers `ground_at` with a Land.
    from farshore.world.world import World

OUTLINE_STRIDE = 16  # samples between the points of an outline, a small copy of the heights for distant cells
AFLOAT = 0.1  # metres above the water at which a cell with no heights is drawn


class HeightsLayer(NamedTuple):
    """A cell's stored heights, with their lowest and highest metres."""

    asset: AssetId
    outline: AssetId
    low: float
    high: float


def store_heights(put: Callable[[bytes], AssetId], samples: Floats) -> HeightsLayer:
    """Store a cell's heights, (CELL, CELL) float32 metres, and their outline, with the function `put`."""
    low = float(samples.min())
    high = float(samples.max())
    is_level = low == high != 0  # Zero has two signs, which are stored differently.
    content, outline = _packed_level(low) if is_level else _packed(samples)
    return HeightsLayer(put(content), put(outline), low, high)


def _packed(samples: Floats) -> tuple[bytes, bytes]:
    return pack([samples]), pack([samples[::OUTLINE_STRIDE, ::OUTLINE_STRIDE]])


@lru_cache(maxsize=4)  # Much of a world may be one level sea floor.
def _packed_level(height: float) -> tuple[bytes, bytes]:
    return _packed(np.full((CELL, CELL), height, np.float32))


@lru_cache(maxsize=96)  # 24 MB
def load_heights(store: Store, asset: AssetId) -> Floats:
    """Return a cell's heights, (CELL, CELL) metres. The array is shared, and so read-only."""
    return _read_only(store, asset)


@lru_cache(maxsize=4096)  # 4 MB
def load_outline(store: Store, asset: AssetId) -> Floats:
    """Return a cell's outline, (16, 16) metres. The array is shared, and so read-only."""
    return _read_only(store, asset)


def _read_only(store: Store, asset: AssetId) -> Floats:
    (samples,) = unpack(store.get(asset))
    samples.flags.writeable = False
    return samples


def with_shared_edges(quad: Sequence[Floats | None]) -> Floats:
    """Return a cell's (CELL + 1)² points, from its own samples and its east, north and north-east neighbours'.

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
    """Return a cell and its east, north and north-east neighbours."""
    col, row = cell
    return [cell, (col + 1, row), (col, row + 1), (col + 1, row + 1)]


# peewee would take a millisecond to write this out for each cell.
_CELL_INFO_QUERY = (
    'SELECT "name", "water", "heights", "group_id", "low", "outline" FROM "cell" '
    'JOIN "region" ON "region"."id" = "cell"."region_id" WHERE "cell"."col" = ? AND "cell"."row" = ?'
)


class CellInfo(NamedTuple):
    """What the index knows about one cell's land."""

    region: str
    water: float
    heights: AssetId | None
    group: int
    low: float | None  # metres; None with no heights
    outline: AssetId | None


class Land:
    """Heights anywhere in a world, read on demand."""

    def __init__(self, world: "World") -> None:
        self._world = world
        self.spacing = world.properties.spacing
        self.cell_info = lru_cache(maxsize=4096)(self._cell_info)
        self.points = lru_cache(maxsize=48)(self._points)
        self.is_smooth = lru_cache(maxsize=4096)(self._is_smooth)

    def cell_at(self, x: float, y: float) -> Cell:
        """Return the cell that holds a point, which is given in metres."""
        width = CELL * self.spacing
        return math.floor(x / width), math.floor(y / width)

    def cell_info_at(self, x: float, y: float) -> CellInfo | None:
        """Return what is known of the cell that holds a point, or None off the map."""
        return self.cell_info(self.cell_at(x, y))

    def height_at(self, x: float, y: float) -> float | None:
        """Return the ground's metres, bilinear between the four nearest points, or None where there are no heights."""
        col, row = self.cell_at(x, y)
        points = self.points((col, row))
        if points is None:
            return None
        return bilinear_at(points, x / self.spacing - col * CELL, y / self.spacing - row * CELL)

    def lowest_around(self, block: Block) -> float:
        """Return the metres of the lowest ground in a block and the cells around it."""
        wider = Block(block.col - 1, block.row - 1, block.cols + 2, block.rows + 2)
        infos = filter(None, map(self.cell_info, wider.cells()))
        return min((info.water if info.low is None else info.low for info in infos), default=math.inf)

    def _cell_info(self, cell: Cell) -> CellInfo | None:
        wrap = self._world.properties.wrap
        col, row = wrap.wrapped(cell) if wrap else cell
        found = self._world.sql(_CELL_INFO_QUERY, int(col), int(row))
        return CellInfo(*found[0]) if found else None

    def _is_smooth(self, border: Border) -> bool:
        """Return whether both cells have heights, with no step between them. A wrapping world has no steps."""
        before, after = map(self.cell_info, border)
        if not (before and before.heights and after and after.heights):
            return False
        if before.region == after.region or self._world.properties.wrap:
            return True
        samples = self._samples(border.before)
        beyond = self._samples(border.after)
        return not step_height(samples, beyond, border.runs_north, self.spacing)

    def _points(self, cell: Cell) -> Floats | None:
        """Return a cell's (CELL + 1)² heights with its shared edges, or None if it has none."""
        if not self._has_heights(cell):
            return None
        joined = [self._has_heights(other) and is_joined(cell, other, self.is_smooth) for other in quad_of(cell)]
        quad = [self._samples(other) if is_used else None for other, is_used in zip(quad_of(cell), joined, strict=True)]
        return with_shared_edges(quad)

    def _has_heights(self, cell: Cell) -> bool:
        cell_info = self.cell_info(cell)
        return cell_info is not None and cell_info.heights is not None

    def _samples(self, cell: Cell) -> Floats:
        """Return the (CELL, CELL) heights of a cell that has some."""
        cell_info = self.cell_info(cell)
        assert cell_info is not None and cell_info.heights is not None
        return load_heights(self._world.sources, cell_info.heights)


class ViewerLand(Land):
    """Heights for a viewer, which must go on while its world is replaced or damaged under it."""

    def __init__(self, world: "World", report: Callable[[FarshoreError], None]) -> None:
        """`report` is told of each fault, on whichever thread met it."""
        super().__init__(world)
        self._report = report

    def _cell_info(self, cell: Cell) -> CellInfo | None:
        try:
            return super()._cell_info(cell)
        except FarshoreError as error:
            self._report(error)
            return None

    def _samples(self, cell: Cell) -> Floats:
        remembered = self.cell_info(cell)
        with suppress(FarshoreError):
            if remembered and remembered.heights:
                return load_heights(self._world.sources, remembered.heights)
        # An import may have replaced them since the index was last asked.
        cell_info = self._cell_info(cell) or remembered
        try:
            if cell_info and cell_info.heights:
                return load_heights(self._world.sources, cell_info.heights)
        except FarshoreError as error:
            self._report(error)
        return self._stand_in(cell_info)

    def _stand_in(self, cell_info: CellInfo | None) -> Floats:
        """Return the cell's outline enlarged, or failing that level ground."""
        with suppress(FarshoreError):
            if cell_info and cell_info.outline:
                outline = load_outline(self._world.sources, cell_info.outline)
                known = np.arange(0, CELL, OUTLINE_STRIDE)
                weights = np.array([np.interp(np.arange(CELL), known, row) for row in np.eye(len(known))])
                enlarged: Floats = (weights.T @ outline @ weights).astype(np.float32)
                return enlarged
        return np.full((CELL, CELL), (cell_info and cell_info.low) or 0.0, np.float32)
