"""Keeps the pyramid's tiles within a budget."""

from collections.abc import Container, Mapping

from game.scene.tile_node import TileNode
from game.world.cells import Tile

_SPARE_TILES = 48  # kept after they are needed, for a camera that turns back
_STEP, _COARSEST = 1.15, 16.0


class TileMemory:
    def __init__(self, budget: float) -> None:
        self._budget = budget
        self.coarseness = 1.0  # how many times the quality's errors are allowed
        self.used = 0

    def excess(self, nodes: Mapping[Tile, TileNode], needed: Container[Tile], complete: bool) -> list[Tile]:
        """The tiles to drop. nodes: the least recently needed first. complete: whether none is missing."""
        spare, dropped = [tile for tile in nodes if tile not in needed], list[Tile]()
        self.used = sum(node.bytes for node in nodes.values())
        for tile in spare:
            if self.used > self._budget or len(spare) - len(dropped) > _SPARE_TILES:
                self.used -= nodes[tile].bytes
                dropped.append(tile)
        if self.used > self._budget:
            self.coarseness = min(self.coarseness * _STEP, _COARSEST)
        elif complete and self.used - sum(nodes[tile].bytes for tile in spare[len(dropped) :]) < self._budget / 2:
            self.coarseness = max(self.coarseness / _STEP, 1.0)
        return dropped
