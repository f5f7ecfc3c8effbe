"""Places on the grid."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

CELL = 256  # samples along a cell's side
GRID_CELLS = 1 << 24  # a region handle holds metres in 32 bits

Cell = tuple[int, int]  # column, row
SIDES: tuple[Cell, ...] = ((-1, 0), (0, -1), (1, 0), (0, 1))  # west, south, east, north
AROUND: tuple[Cell, ...] = tuple((dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1))


class Block(NamedTuple):
    """A rectangle of whole cells."""

    col: int
    row: int
    cols: int
    rows: int

    @classmethod
    def around(cls, cells: Collection[Cell]) -> "Block":
        cols, rows = zip(*cells, strict=True)
        return cls(min(cols), min(rows), max(cols) - min(cols) + 1, max(rows) - min(rows) + 1)

    @classmethod
    def union(cls, blocks: Iterable["Block"]) -> "Block":
        return cls.around([cell for b in blocks for cell in (b[:2], (b.col + b.cols - 1, b.row + b.rows - 1))])

    def cells(self) -> Iterator[Cell]:
        """South to north, each row west to east."""
        for row in range(self.row, self.row + self.rows):
            for col in range(self.col, self.col + self.cols):
                yield col, row

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] - self.col < self.cols and 0 <= cell[1] - self.row < self.rows

    def moved(self, by: Cell) -> "Block":
        return Block(self.col + by[0], self.row + by[1], self.cols, self.rows)

    def wrapped(self, cell: Cell) -> Cell:
        """The cell that lies at `cell` when this block repeats without end."""
        return self.col + (cell[0] - self.col) % self.cols, self.row + (cell[1] - self.row) % self.rows


class Tile(NamedTuple):
    """A square of 2**lod cells a side in a group's pyramid, named by its south-west cell."""

    group: int
    lod: int
    col: int
    row: int

    @property
    def span(self) -> int:
        return 1 << self.lod

    def parent(self) -> "Tile":
        mask = -2 * self.span
        return Tile(self.group, self.lod + 1, self.col & mask, self.row & mask)

    def children(self) -> list["Tile"]:
        """South-west, south-east, north-west, north-east."""
        half = self.span // 2
        offsets = ((0, 0), (half, 0), (0, half), (half, half))
        return [Tile(self.group, self.lod - 1, self.col + dx, self.row + dy) for dx, dy in offsets]

    def beside(self, side: Cell) -> "Tile":
        return self._replace(col=self.col + side[0] * self.span, row=self.row + side[1] * self.span)
