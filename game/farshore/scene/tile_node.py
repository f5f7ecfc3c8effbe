"""The node of one cell or pyramid tile."""

from __future__ import annotations

from typing import Any

from panda3d.core import BoundingBox, Geom, GeomNode, LODNode, LPoint3, NodePath, PreparedGraphicsObjects

from farshore.lod.levels import Drawn
from farshore.scene.extra_maps import texture_makers
from farshore.scene.geoms import float_columns, make_geom, vertex_format
from farshore.scene.loading import LoadedTile
from farshore.scene.textures import picture_texture
from farshore.world.cells import CELL, Cell
from farshore.world.records import Level

_LAYOUT = vertex_format(float_columns(vertex=3, wall=3))
_ORDER = list(Level)


class TileNode:
    """An LODNode with a child for each level. It is told which to show: its own test is round, the rings square."""

    def __init__(self, loaded: LoadedTile, spacing: float, anisotropy: int, prepared: PreparedGraphicsObjects) -> None:
        self.tile_info = tile_info = loaded.tile_info
        # A coast's walls stand in the sea, and a step's in the neighbour's water. The margin covers mixed levels.
        error = max(shape.errors[0] for shape in tile_info.grounds.values())
        water = tile_info.water + max(meshes[0].highest_water_rise for meshes in loaded.grades.values())
        self.wet = loaded.low < water + error or any(tile_info.coast)
        self._low, self._cell_width = loaded.low, CELL * spacing
        width = self._cell_width * tile_info.tile.span
        self._switch = LODNode(str(tuple(tile_info.tile)))
        self.node: NodePath[Any] = NodePath(self._switch)
        self._children = {level: GeomNode(level.value) for level in Level}
        for number, (level, child) in enumerate(self._children.items()):
            self._switch.add_switch(number + 1, number)
            shown_as = number + tile_info.tile.lod if level is Level.TILE else number
            self.node.attach_new_node(child).set_shader_input(
                "tile", (1 / width, tile_info.water - loaded.low, shown_as)
            )
        owners = [(NodePath(self._children[level]), maps) for level, maps in loaded.own_maps.items()]
        for owner, maps in [(self.node, (loaded.colour, loaded.relief)), *owners]:
            for name, picture in zip(("colour_map", "relief_map"), maps, strict=True):
                texture = picture_texture(picture, anisotropy)
                texture.prepare(prepared)
                owner.set_shader_input(name, texture)
        self.features = tuple(loaded.extra_maps)
        for name, make in texture_makers(loaded.extra_maps, anisotropy).items():
            self.node.set_shader_input(name, make())
        self._meshes, self._geoms = loaded.grades, dict[tuple[Level, int], Geom]()
        bottom = min(float(meshes[0].vertices[:, 2].min()) for meshes in loaded.grades.values())
        self._bounds = BoundingBox(LPoint3(0, 0, bottom), LPoint3(width, width, loaded.high - loaded.low))
        self._switch.set_bounds(self._bounds)
        self._switch.set_bounds_type(BoundingBox.BT_box)
        self._switch.final = True
        self.bare = True
        half = width / 2, width / 2, (loaded.high - loaded.low) / 2
        corner = tile_info.tile.col * self._cell_width, tile_info.tile.row * self._cell_width, loaded.low
        self.box = (*(low + extent for low, extent in zip(corner, half, strict=True)), *half)  # middle and half size
        self.drawn = Drawn(Level.TILE, -1)  # which is none that it can be told
        self.is_resident = True
        pictures = 2 + 2 * len(loaded.own_maps) + 3 * bool(tile_info.facades)
        meshes_bytes = sum(array.nbytes for own in loaded.grades.values() for mesh in own for array in mesh)
        # The engine and the driver each copy the grades that are drawn.
        self.bytes = len(loaded.relief.levels[0]) * pictures * 4 // 3 + 2 * meshes_bytes

    def place(self, origin: Cell) -> None:
        """Relative to a cell near the camera, so that float32 holds it anywhere on the grid."""
        tile, width = self.tile_info.tile, self._cell_width
        self.node.set_pos((tile.col - origin[0]) * width, (tile.row - origin[1]) * width, self._low)

    def hold(self, level: Level, objects: NodePath[Any]) -> None:
        """Objects, in metres from the cell's corner and above zero. They may reach far beyond its ground."""
        objects.reparent_to(NodePath(self._children[level]))
        objects.set_z(-self._low)
        self._switch.clear_bounds()
        self._switch.final = self.bare = False

    def draw(self, drawn: Drawn) -> None:
        if drawn != self.drawn:
            self.drawn = drawn
            child = self._children[drawn.level]
            child.remove_all_geoms()
            if drawn.grade is not None:
                child.add_geom(self.geom(drawn.level, drawn.grade))
            self._switch.force_switch(_ORDER.index(drawn.level))

    def geom(self, level: Level, grade: int) -> Geom:
        """Most grades are never drawn."""
        if (level, grade) not in self._geoms:
            self._geoms[level, grade] = make_geom(_LAYOUT, *self._meshes[level][grade])
            self._geoms[level, grade].set_bounds(self._bounds)
        return self._geoms[level, grade]
