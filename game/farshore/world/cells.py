"""Places on the grid."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

CELL = 256  # samples along a cell's side
GRID_CELLS = 1 << 24  # a region handle holds metres in 32 bits

Cell = tuple[int, int]  # column, row
SIDES: tuple[Cell, ...] = ((-1, 0), (0, -1), (1, 0), (0, 1))  # west, south, east, north
AROUND: tuple[Cell, ...] = tuple((dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1))


def z_order(cell: Cell) -> int:
    """Return a cell's place along a Z curve. Any run of cells in that order has few neighbours beyond its own."""
    col, row = cell
    # Reading the bits in base 4 puts a zero between each two.
    return int(f"{col % GRID_CELLS:b}", 4) | int(f"{row % GRID_CELLS:b}", 4) << 1


class Block(NamedTuple):
    """A rectangle of whole cells."""

    col: int
    row: int
    cols: int
    rows: int

    @classmethod
    def around(cls, cells: Collection[Cell]) -> "Block":
        """Return the smallest block that holds these cells."""
        cols, rows = zip(*cells, strict=True)
        return cls(min(cols), min(rows), max(cols) - min(cols) + 1, max(rows) - min(rows) + 1)

    @classmethod
    def union(cls, blocks: Iterable["Block"]) -> "Block":
        """Return the smallest block that holds these blocks."""
        return cls.around([cell for block in blocks for cell in (block.corner, block.far_corner)])

    @property
    def corner(self) -> Cell:
        """The south-west cell."""
        return self.col, self.row

    @property
    def far_corner(self) -> Cell:
        """The north-east cell."""
        return self.col + self.cols - 1, self.row + self.rows - 1

    def cells(self) -> Iterator[Cell]:
        """Yield the cells from south to north, each row from west to east."""
        for row in range(self.row, self.row + self.rows):
            for col in range(self.col, self.col + self.cols):
                yield col, row

    def holds(self, cell: Cell) -> bool:
        """Return whether the cell lies in this block."""
        col, row = cell
        return 0 <= col - self.col < self.cols and 0 <= row - self.row < self.rows

    def moved(self, by: Cell) -> "Block":
        """Return this block moved by so many cells east and north."""
        east, north = by
        return Block(self.col + east, self.row + north, self.cols, self.rows)

    def wrapped(self, cell: Cell) -> Cell:
        """Return which of this block's cells lies at `cell` when the block repeats without end."""
        col, row = cell
        return self.col + (col - self.col) % self.cols, self.row + (row - self.row) % self.rows


class Tile(NamedTuple):
    """A square of 2**lod cells a side in a group's pyramid, named by its south-west cell."""

    group: int
    lod: int
    col: int
    row: int

    @property
    def span(self) -> int:
        """The number of cells along a side."""
        return 1 << self.lod

    @property
    def corner(self) -> Cell:
        """The south-west cell."""
        return self.col, self.row

    def parent(self) -> "Tile":
        """Return the tile of twice the span that holds this one."""
        mask = -2 * self.span
        return Tile(self.group, self.lod + 1, self.col & mask, self.row & mask)

    def children(self) -> list["Tile"]:
        """Return the four quarters: south-west, south-east, north-west and north-east."""
        half = self.span // 2
        offsets = ((0, 0), (half, 0), (0, half), (half, half))
        return [Tile(self.group, self.lod - 1, self.col + dx, self.row + dy) for dx, dy in offsets]

    def beside(self, side: Cell) -> "Tile":
        """Return the neighbour of the same span on one of SIDES."""
        east, north = side
        return self._replace(col=self.col + east * self.span, row=self.row + north * self.span)
