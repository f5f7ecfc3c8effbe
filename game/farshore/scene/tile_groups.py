"""The parent of all tiles. Those that need the same shader hang together under it."""

from __future__ import annotations

from typing import Any

from panda3d.core import CullBinManager, NodePath

from farshore.scene.fades import WHOLE
from farshore.scene.settings import View
from farshore.scene.shading import surface_shader
from farshore.scene.tile_node import TileNode
from farshore.world.records import Level

CullBinManager.get_global_ptr().add_bin("tiles", CullBinManager.BT_front_to_back, 15)


class TileGroups:
    def __init__(self, parent: NodePath[Any]) -> None:
        self.node = parent.attach_new_node("tiles")
        self.node.set_bin("tiles", 0)
        self.node.set_shader_input("fading", WHOLE)
        self._groups: dict[frozenset[str], NodePath[Any]] = {}  # by their features
        self._look = View.PLAIN, False, False

    def set_view(self, view: View, submerged: bool, shadows: bool) -> None:
        self._look = view, submerged, shadows
        for own, group in self._groups.items():
            features = dict.fromkeys(sorted(own), True) | {"shadows": shadows and "detail" in own}
            group.set_shader(surface_shader("tile", view, fades=True, submerged=submerged, **features))

    def take(self, tile: TileNode) -> None:
        # A tile has its lamplight in its town map, and only a tile has walls.
        features = {*tile.features} - {"lamps" if tile.drawn.level is Level.TILE else "built"}
        features |= {"detail"} if Level.FULL in tile.tile_info.grounds else set()
        key = frozenset(features | {"water"} if tile.wet else features)
        if key not in self._groups:
            self._groups[key] = self.node.attach_new_node(" ".join(key))
            self.set_view(*self._look)
        tile.node.reparent_to(self._groups[key])
