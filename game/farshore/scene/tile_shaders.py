"""Gives each tile the cheapest shader that draws it right. Tiles that need the same one hang under one node."""

from __future__ import annotations

from typing import Any

from panda3d.core import NodePath

from farshore.scene.shading import ViewState, surface_shader
from farshore.scene.tile_node import TileNode
from farshore.world.records import Level


class TileShaders:
    """Keeps one node for each set of features, so that a change of view has only a few shaders to set."""

    def __init__(self, parent: NodePath[Any]) -> None:
        self._parent = parent
        self._nodes: dict[frozenset[str], NodePath[Any]] = {}  # by the features that their tiles need
        self._view_state = ViewState()

    def set_view(self, view_state: ViewState) -> None:
        self._view_state = view_state
        for features in self._nodes:
            self._set_shader(features)

    def attach(self, tile_node: TileNode) -> None:
        """Hang a tile under the shader for the level at which it is now drawn."""
        features = _features_of(tile_node)
        if features not in self._nodes:
            self._nodes[features] = self._parent.attach_new_node(" ".join(features))
            self._set_shader(features)
        tile_node.node.reparent_to(self._nodes[features])

    def _set_shader(self, features: frozenset[str]) -> None:
        needed = {*features, "fades"}
        if self._view_state.shadows and "detail" in features:
            needed.add("shadows")
        self._nodes[features].set_shader(surface_shader("tile", self._view_state, needed))


def _features_of(tile_node: TileNode) -> frozenset[str]:
    """Return the features of surface.glsl that a tile needs in any view."""
    features = set(tile_node.features)
    # A facade map serves only the level `tile`, and has the lamplight in it.
    uses_facades = "built" in features and tile_node.drawn.level is Level.TILE
    features.discard("lamps" if uses_facades else "built")
    if Level.FULL in tile_node.tile_info.grounds:
        features.add("detail")
    if tile_node.has_water:
        features.add("water")
    return frozenset(features)
