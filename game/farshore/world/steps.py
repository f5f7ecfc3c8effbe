"""Steps: borders at which the ground of two regions does not meet.

Each region of a grid was shaped alone, so most borders are steps. The cells of one elevation model are regions
too, and there every border is smooth. Only the heights can tell the two apart.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.world.cells import Cell

_LINES = 16  # on each side, that a border is compared with; enough for a model that was enlarged 16 times in blocks
_MIN_JUMP = 0.2  # of the spacing; a lower one makes a ramp too gentle to notice
_MIN_LENGTH = 8  # samples; a cliff that crosses a border may follow it for a few
_CONTRAST = 3.0  # a round cliff that grazes a border follows it up to 2.4 times as far as it does the next line


class Border(NamedTuple):
    """The edge that two cells share."""

    before: Cell  # the western or the southern one
    after: Cell

    @classmethod
    def between(cls, one: Cell, other: Cell) -> "Border":
        """Return the border of two neighbours, given in either order."""
        return cls(min(one, other), max(one, other))

    @property
    def runs_north(self) -> bool:
        """Whether the two cells lie west and east of it."""
        _, row_before = self.before
        _, row_after = self.after
        return row_before == row_after


def borders_after(cell: Cell) -> tuple[Border, Border]:
    """Return a cell's east and north borders."""
    col, row = cell
    return Border(cell, (col + 1, row)), Border(cell, (col, row + 1))


def step_height(before: Floats, after: Floats, runs_north: bool, spacing: float) -> float:
    """Return the metres of the step between two cells' (CELL, CELL) samples at its tallest, or 0 if there is none.

    A jump is the part of the rise between two lines of samples that the slopes beside it do not explain. A border is
    a step if it has far more jumps than the lines near it, where a cliff or rough ground would have as many.
    """
    if runs_north:
        before = before.T
        after = after.T
    # Most smooth borders are told by the four lines nearest to them.
    if np.count_nonzero(_jumps(before, after, lines=0) >= _MIN_JUMP * spacing) < _MIN_LENGTH:
        return 0.0
    totals = _jumps(before, after, _LINES).sum(axis=1)
    next_to_it = max(totals[_LINES - 1], totals[_LINES + 1])
    on_both_sides = min(totals[:_LINES].max(), totals[_LINES + 1 :].max())
    stands_out = totals[_LINES] > _CONTRAST * max(next_to_it, on_both_sides)
    return float(np.abs(after[0] - before[-1]).max()) if stands_out else 0.0


def _jumps(before: Floats, after: Floats, lines: int) -> Floats:
    """Return the (2 lines + 1, CELL) metres of the jumps at a border, and at so many lines on each side of it."""
    rises = np.diff(np.concatenate([before[-lines - 2 :], after[: lines + 2]]), axis=0)
    least_explained = np.minimum(rises[:-2], rises[2:])
    most_explained = np.maximum(rises[:-2], rises[2:])
    jumps: Floats = np.abs(rises[1:-1] - rises[1:-1].clip(least_explained, most_explained))
    return jumps


def is_joined(cell: Cell, other: Cell, is_smooth: Callable[[Border], bool]) -> bool:
    """Return whether the ground runs on from a cell into one of the eight around it.

    `is_smooth` says whether both cells at a border have heights, with no step between them.
    """
    if cell == other:
        return True
    col, row = cell
    other_col, other_row = other
    if col == other_col or row == other_row:
        return is_smooth(Border.between(cell, other))
    return any(
        is_smooth(Border.between(cell, between)) and is_smooth(Border.between(between, other))
        for between in ((col, other_row), (other_col, row))
    )
