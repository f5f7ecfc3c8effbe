"""The node of one cell's objects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from panda3d.core import (
    BoundingBox,
    Geom,
    GeomNode,
    GeomVertexArrayFormat,
    LPoint3,
    NodePath,
    PreparedGraphicsObjects,
    TransparencyAttrib,
)

from game.arrays import Ints
from game.scene.batches import VERTEX, Batched
from game.scene.cameras import NEAR_GLASS_PASS, NEAR_PASS, SHADOW_PASS
from game.scene.geoms import primitive, vertex_data, vertex_format
from game.scene.settings import View
from game.scene.shading import surface_shader
from game.scene.textures import stack_texture
from game.world.cells import CELL
from game.world.records import Alpha

_UPLOAD = 4 << 20  # bytes a frame


def _layout() -> GeomVertexArrayFormat:
    columns = GeomVertexArrayFormat()
    for name in VERTEX.names or ():
        kind: Any = Geom.NT_float32 if VERTEX[name].base.kind == "f" else Geom.NT_uint8
        columns.add_column(name, VERTEX[name].shape[0], kind, Geom.C_point if name == "vertex" else Geom.C_other)
    return columns


_LAYOUT = vertex_format(_layout())


class ObjectsNode:
    def __init__(self, loaded: Batched, water: float, level: int = 0, cells: int = 1) -> None:
        self.batched = loaded
        self.node: NodePath[Any] = NodePath("objects")
        self.node.set_shader_input("site", (1 / (CELL * cells), water, level))
        self._water = water
        self._parts: list[tuple[NodePath[GeomNode], Geom, bool]] = []

    def upload(self, anisotropy: int, prepared: PreparedGraphicsObjects | None) -> Iterator[None]:
        """Yields whenever a frame's worth has been queued."""
        textures, queued = [], 0
        for stack in self.batched.stacks:
            textures.append(stack_texture(stack, anisotropy))
            if prepared:
                textures[-1].prepare(prepared)
            if (queued := queued + len(stack.levels[0])) > _UPLOAD:
                queued = 0
                yield
        for batch in self.batched.batches:
            data = vertex_data(_LAYOUT, batch.vertices)
            if prepared:
                data.modify_array(0).prepare(prepared)
            geom = Geom(data)
            geom.set_bounds(BoundingBox(LPoint3(*batch.bounds[0]), LPoint3(*batch.bounds[1])))
            part = self.node.attach_new_node(GeomNode(batch.alpha.name.lower()))
            part.set_shader_input("skin_map", textures[batch.stack])
            self._parts.append((part, geom, batch.bounds[0, 2] < self._water))
            if (queued := queued + batch.vertices.nbytes) > _UPLOAD:
                queued = 0
                yield
        # The engine has its own copies now.
        batches = [batch._replace(vertices=batch.vertices[:0].copy()) for batch in self.batched.batches]
        self.batched = self.batched._replace(stacks=[], batches=batches)

    def draw(self, triangles: list[Ints]) -> Iterator[None]:
        """Of each batch. Yields as `upload` does."""
        chosen, queued = [], 0
        for (_, geom, _), own in zip(self._parts, triangles, strict=True):
            chosen.append(geom.make_copy())
            chosen[-1].add_primitive(primitive(own, geom.get_vertex_data().get_num_rows()))
            if (queued := queued + own.nbytes) > _UPLOAD:
                queued = 0
                yield
        for (part, _, _), geom, own in zip(self._parts, chosen, triangles, strict=True):
            part.node().remove_all_geoms()
            if len(own):
                part.node().add_geom(geom)

    def draw_all(self) -> None:
        """Of a model that has one grade."""
        for _ in self.draw([batch.triangles for batch in self.batched.batches]):
            pass

    def set_view(self, view: View, submerged: bool, lamps: bool) -> None:
        for (part, _, wet), batch in zip(self._parts, self.batched.batches, strict=True):
            glass = batch.alpha is Alpha.BLENDED and view is View.PLAIN
            cutout = batch.alpha in (Alpha.CUTOUT, Alpha.BLENDED) and not glass
            features = {"cutout": cutout, "water": wet, "submerged": submerged, "lamps": lamps, "shadows": True}
            part.set_shader(surface_shader("object", view, object=True, fades=True, **features))
            part.set_transparency(TransparencyAttrib.M_alpha if glass else TransparencyAttrib.M_none)
            part.set_depth_write(not glass)
            part.set_bin(*(("fixed", 1) if glass else ("objects", 0)))  # glass comes after the sky
            part.show(NEAR_PASS | NEAR_GLASS_PASS)
            if glass:
                part.hide(NEAR_PASS)
                part.show_through(NEAR_GLASS_PASS)
            elif batch.alpha is not Alpha.BLENDED:
                part.show_through(SHADOW_PASS)
