"""Cross-fades between levels. The old and the new share out the pixels, so nothing is blended, sorted or missing.

Each pixel has a fixed random number from 0 to 1. A node draws those whose number is within its uniform `fading`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from panda3d.core import NodePath

from farshore.scene.tile_node import TileNode
from farshore.world.cells import Cell

_FADE_SECONDS = 0.4
_FINISHED = 2.0  # a progress that is past every pixel's number
NOT_FADING = (0.0, _FINISHED)


class _FadingCopy(NamedTuple):
    """A copy of what a tile's node showed, which fades out while the node itself moves on."""

    copy: NodePath[Any]
    original: TileNode
    on_arc: bool
    fade_in_start: float | None  # seconds, if it was still fading in
    fade_out_start: float


class Fades:
    """The fades that are under way. Each frame sets `now`, and later calls `advance`."""

    def __init__(self) -> None:
        self.now: float | None = None  # seconds; with None, every change is instant
        self._fade_in_starts: dict[TileNode, float] = {}
        self._copies: list[_FadingCopy] = []

    @property
    def arc_cells(self) -> list[Cell]:
        """The cells that the arc must go on drawing until they have faded out."""
        return [fading.original.cell for fading in self._copies if fading.on_arc]

    def fade_out(self, tile_node: TileNode) -> None:
        """Start to fade out what a node shows. Call this before the node changes or is detached."""
        if self.now is None:
            return
        fading = _FadingCopy(
            copy=tile_node.node.copy_to(tile_node.node.get_parent()),
            original=tile_node,
            on_arc=tile_node.drawn.on_arc,
            fade_in_start=self._fade_in_starts.pop(tile_node, None),
            fade_out_start=self.now,
        )
        self._copies.append(fading)
        tile_node.node.clear_shader_input("fading")

    def fade_in(self, tile_node: TileNode) -> None:
        if self.now is not None:
            self._fade_in_starts[tile_node] = self.now

    def place(self, origin: Cell) -> None:
        """Place the copies from the tiles' new origin."""
        for fading in self._copies:
            fading.original.place(origin)
            fading.copy.set_pos(fading.original.node.get_pos())

    def advance(self) -> bool:
        """Bring every fade up to the present, and return whether the arc may now give up any cell."""
        return self._advance_to(self.now)

    def wait_for_arc_cells(self) -> Iterator[None]:
        """Yield until no cell is fading off the arc. After the time of one fade, all fades are ended by force."""
        if self.now is not None:
            deadline = self.now + _FADE_SECONDS
            while self.arc_cells and (self.now or math.inf) < deadline:
                yield
        if self.arc_cells:
            self._advance_to(None)

    def _advance_to(self, now: float | None) -> bool:
        for tile_node, start in list(self._fade_in_starts.items()):
            progress = _progress(start, now)
            if progress < 1:
                tile_node.node.set_shader_input("fading", (0.0, progress))
            else:
                tile_node.node.clear_shader_input("fading")
                del self._fade_in_starts[tile_node]

        frees_arc_cell = False
        remaining = []
        for fading in self._copies:
            progress = _progress(fading.fade_out_start, now)
            if progress < 1:
                fading.copy.set_shader_input("fading", (progress, _progress(fading.fade_in_start, now)))
                remaining.append(fading)
            else:
                fading.copy.remove_node()
                frees_arc_cell |= fading.on_arc
        self._copies = remaining
        return frees_arc_cell


def _progress(start: float | None, now: float | None) -> float:
    """Return the share of a fade that has passed. Without a start or a clock, it is over."""
    return _FINISHED if start is None or now is None else (now - start) / _FADE_SECONDS
