"""The tiles that are loaded, kept within a budget."""

from collections.abc import Collection

from farshore.scene.tile_node import TileNode
from farshore.world.catalog import TileInfo
from farshore.world.cells import Tile

_SPARE_TILES = 48  # kept after they are needed, for a camera that turns back
_STEP, _COARSEST = 1.15, 16.0


class TileMemory:
    def __init__(self, budget: float) -> None:
        self._budget, self.used = budget, 0
        self.coarseness = 1.0  # how many times the quality's errors are allowed
        self.nodes: dict[Tile, TileNode] = {}  # least recently needed first
        self.children: dict[Tile, list[TileInfo]] = {}
        self.damaged: set[Tile] = set()
        self._needed: set[Tile] = set()

    def add(self, node: TileNode, children: list[TileInfo], damaged: bool) -> None:
        self.nodes[node.tile_info.tile], self.children[node.tile_info.tile] = node, children
        self.used += node.bytes
        if damaged:
            self.damaged.add(node.tile_info.tile)

    def keep(self, needed: set[Tile], missing: Collection[TileInfo]) -> list[TileNode]:
        """Drops what it must of the rest, and returns that."""
        for tile in (self._needed - needed) & self.nodes.keys():
            self.nodes[tile] = self.nodes.pop(tile)
        self._needed, dropped = needed, []
        spare = [tile for tile in reversed(self.nodes) if tile not in needed]
        while spare and (self.used > self._budget or len(spare) > _SPARE_TILES):
            del self.children[spare[-1]]
            dropped.append(self.nodes.pop(spare.pop()))
            dropped[-1].is_resident = False
            self.used -= dropped[-1].bytes
        if self.used > self._budget:
            self.coarseness = min(self.coarseness * _STEP, _COARSEST)
        elif not missing and self.used - sum(self.nodes[tile].bytes for tile in spare) < self._budget / 2:
            self.coarseness = max(self.coarseness / _STEP, 1.0)
        return dropped
