"""The node of one cell's objects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from panda3d.core import (
    BoundingBox,
    Geom,
    GeomNode,
    GeomVertexArrayFormat,
    LODNode,
    LPoint3,
    NodePath,
    PreparedGraphicsObjects,
    TransparencyAttrib,
)

from farshore.common.arrays import Floats, Ints
from farshore.scene.batches import VERTEX, Batched, Selection
from farshore.scene.cameras import FAR_PASS, NEAR_GLASS_PASS, NEAR_PASS, SHADOW_PASS
from farshore.scene.geoms import primitive, vertex_data, vertex_format
from farshore.scene.passes import LEEWAY
from farshore.scene.settings import View
from farshore.scene.shading import surface_shader
from farshore.scene.textures import stack_texture
from farshore.world.cells import CELL
from farshore.world.records import Alpha

_UPLOAD = 4 << 20  # bytes a frame


def _layout() -> GeomVertexArrayFormat:
    columns = GeomVertexArrayFormat()
    for name in VERTEX.names or ():
        kind: Any = Geom.NT_float32 if VERTEX[name].base.kind == "f" else Geom.NT_uint8
        columns.add_column(name, VERTEX[name].shape[0], kind, Geom.C_point if name == "vertex" else Geom.C_other)
    return columns


_LAYOUT = vertex_format(_layout())


class _Geoms(NamedTuple):
    """Those of a `Selection`. None stands for no triangles."""

    whole: Geom | None
    near: Geom | None = None
    far: Geom | None = None


class _Part:
    """One batch. Near the place that its triangles were chosen for, each pass draws its own; elsewhere, all."""

    _WHOLE = 1  # among the children of its LODNode

    def __init__(self, parent: NodePath[Any], vertices: Geom, wet: bool) -> None:
        self.wet = wet
        self._vertices = vertices
        self._switch = LODNode("batch")
        self._switch.add_switch(LEEWAY, 0)
        self._switch.add_switch(1e15, LEEWAY)  # farther than any camera, and its square fits a float32
        self.node = parent.attach_new_node(self._switch)
        by_pass = self.node.attach_new_node("by pass")
        self._near = by_pass.attach_new_node(GeomNode("near"))
        self._near.hide(FAR_PASS)
        self._far = by_pass.attach_new_node(GeomNode("far"))
        self._far.hide(NEAR_PASS | NEAR_GLASS_PASS)
        self._whole = self.node.attach_new_node(GeomNode("whole"))

    def geom_of(self, triangles: Ints) -> Geom | None:
        if not len(triangles):
            return None
        geom = self._vertices.make_copy()
        geom.add_primitive(primitive(triangles, geom.get_vertex_data().get_num_rows()))
        return geom

    def geoms_of(self, selection: Selection) -> _Geoms:
        whole = self.geom_of(selection.whole)
        far = whole if selection.far is selection.whole else self.geom_of(selection.far)
        return _Geoms(whole, self.geom_of(selection.near), far)

    def show(self, geoms: _Geoms, eye: Floats | None) -> None:
        """`eye` is the place that the passes were chosen for, if they were."""
        for holder, geom in ((self._whole, geoms.whole), (self._near, geoms.near), (self._far, geoms.far)):
            holder.node().remove_all_geoms()
            if geom is not None:
                holder.node().add_geom(geom)
        if eye is None:
            self.draw_in_both_passes()
        else:
            self._switch.set_center(LPoint3(*eye))
            self._switch.clear_force_switch()

    def draw_in_both_passes(self) -> None:
        self._switch.force_switch(self._WHOLE)


class ObjectsNode:
    def __init__(self, loaded: Batched, water: float, level: int = 0, cells: int = 1) -> None:
        self.batched = loaded
        self.node: NodePath[Any] = NodePath("objects")
        self.node.set_shader_input("site", (1 / (CELL * cells), water, level))
        self._water = water
        self._parts: list[_Part] = []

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
            part = _Part(self.node, geom, wet=batch.bounds[0, 2] < self._water)
            part.node.set_shader_input("object_textures", textures[batch.stack])
            self._parts.append(part)
            if (queued := queued + batch.vertices.nbytes) > _UPLOAD:
                queued = 0
                yield
        # The engine has its own copies now.
        batches = [batch._replace(vertices=batch.vertices[:0].copy()) for batch in self.batched.batches]
        self.batched = self.batched._replace(stacks=[], batches=batches)

    def draw(self, selections: list[Selection], eye: Floats) -> Iterator[None]:
        """Show a selection of each batch, chosen for an eye at these metres in the cell. Yields as `upload` does."""
        chosen = []
        queued = 0
        for part, selection in zip(self._parts, selections, strict=True):
            chosen.append(part.geoms_of(selection))
            if (queued := queued + selection.whole.nbytes + selection.near.nbytes + selection.far.nbytes) > _UPLOAD:
                queued = 0
                yield
        for part, geoms in zip(self._parts, chosen, strict=True):
            part.show(geoms, eye)

    def draw_all(self) -> None:
        """Show all of a model that has one grade."""
        for part, batch in zip(self._parts, self.batched.batches, strict=True):
            part.show(_Geoms(part.geom_of(batch.triangles)), None)

    def draw_in_both_passes(self) -> None:
        """Send every chosen triangle to both passes, until the next `draw`."""
        for part in self._parts:
            part.draw_in_both_passes()

    def set_view(self, view: View, submerged: bool, lamps: bool) -> None:
        for part, batch in zip(self._parts, self.batched.batches, strict=True):
            glass = batch.alpha is Alpha.BLENDED and view is View.PLAIN
            cutout = batch.alpha in (Alpha.CUTOUT, Alpha.BLENDED) and not glass
            features = {"cutout": cutout, "water": part.wet, "submerged": submerged, "lamps": lamps, "shadows": True}
            part.node.set_shader(surface_shader("object", view, object=True, fades=True, **features))
            part.node.set_transparency(TransparencyAttrib.M_alpha if glass else TransparencyAttrib.M_none)
            part.node.set_depth_write(not glass)
            part.node.set_bin(*(("fixed", 1) if glass else ("objects", 0)))  # glass comes after the sky
            part.node.show(NEAR_PASS | NEAR_GLASS_PASS)
            if glass:
                part.node.hide(NEAR_PASS)
                part.node.show_through(NEAR_GLASS_PASS)
            elif batch.alpha is not Alpha.BLENDED:
                part.node.show_through(SHADOW_PASS)
