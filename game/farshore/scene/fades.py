"""Cross-fades between levels. The old and the new share out the pixels, so nothing is blended, sorted or missing."""

from __future__ import annotations

from typing import Any, NamedTuple

from panda3d.core import NodePath

from farshore.scene.tile_node import TileNode
from farshore.world.cells import Cell

SECONDS = 0.4
WHOLE = (0.0, 2.0)


class _Ghost(NamedTuple):
    """A copy of what a node showed."""

    copy: NodePath[Any]
    node: TileNode
    on_arc: bool
    came: float | None
    went: float


class Fades:
    def __init__(self) -> None:
        self.now: float | None = None  # None: every change is instant
        self._coming: dict[TileNode, float] = {}
        self._ghosts: list[_Ghost] = []

    @property
    def arc_cells(self) -> list[Cell]:
        """Those that the arc must go on drawing for now."""
        return [ghost.node.tile_info.tile[2:] for ghost in self._ghosts if ghost.on_arc]

    def leave(self, node: TileNode) -> None:
        """Call it before the node changes or is detached."""
        if self.now is not None:
            copy = node.node.copy_to(node.node.get_parent())
            self._ghosts.append(_Ghost(copy, node, node.drawn.grade is None, self._coming.pop(node, None), self.now))
            node.node.clear_shader_input("fading")

    def come(self, node: TileNode) -> None:
        if self.now is not None:
            self._coming[node] = self.now

    def place(self, origin: Cell) -> None:
        for ghost in self._ghosts:
            ghost.node.place(origin)
            ghost.copy.set_pos(ghost.node.node.get_pos())

    def advance(self, finish: bool = False) -> bool:
        """Returns whether the arc may give up any cell."""

        def progress(start: float | None) -> float:
            return 2.0 if finish or start is None or self.now is None else (self.now - start) / SECONDS

        for node, start in list(self._coming.items()):
            node.node.set_shader_input("fading", (0.0, progress(start)))
            if progress(start) >= 1:
                node.node.clear_shader_input("fading")
                del self._coming[node]
        gone = [ghost for ghost in self._ghosts if progress(ghost.went) >= 1]
        self._ghosts = [ghost for ghost in self._ghosts if progress(ghost.went) < 1]
        for ghost in self._ghosts:
            ghost.copy.set_shader_input("fading", (progress(ghost.went), progress(ghost.came)))
        for ghost in gone:
            ghost.copy.remove_node()
        return any(ghost.on_arc for ghost in gone)
