"""The arc in the scene graph: one small patch, instanced wherever the camera can see ground."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
from panda3d.core import NodePath, PreparedGraphicsObjects, Texture

from farshore.common.arrays import Floats, Mask
from farshore.common.sampling import bilinear_at
from farshore.geometry.frustum import Frustum
from farshore.geometry.pose import Pose
from farshore.lod.occlusion import Skyline
from farshore.scene.cameras import FAR_PASS, NEAR_PASS, OVERLAP, SPLIT
from farshore.scene.extra_maps import texture_makers
from farshore.scene.geoms import Copies, float_columns, make_geom, vertex_format
from farshore.scene.loading import Pages
from farshore.scene.shading import Uniforms
from farshore.scene.textures import height_texture, picture_texture, table_texture
from farshore.terrain.arc import Arc, Lift
from farshore.terrain.arc_layout import INSTANCE_COLUMNS, ArcLayout, Field, lay_out, skirt_margin
from farshore.terrain.walls import Cuts, blocks_between
from farshore.world.cells import CELL, Cell

PATCH_FORMAT = vertex_format(
    float_columns(vertex=2), float_columns(True, placement=4, field=4, morph_band=2, waters_beside=4)
)
_UNBOUNDED = 1e9
_HIDES_LITTLE_ABOVE = 80.0  # samples over the ground


class _Stance(NamedTuple):
    eye: tuple[float, float, float]  # metres from the lattice point that the arc stands on
    paged: tuple[float, float, float]  # samples from the pages' corner
    first_step: int
    is_low: bool  # whether hills may hide much
    layout: ArcLayout


class ArcNode:
    def __init__(self, parent: NodePath[Any], arc: Arc, spacing: float, anisotropy: int) -> None:
        self.arc = arc
        self.node = parent.attach_new_node("arc")
        self.node.set_bin("background", 0)
        self.pages: Pages | None = None
        self.reach = 0.0  # metres to which an endless arc surely extends
        self._spacing, self._anisotropy = spacing, anisotropy
        self._uniforms = Uniforms(self.node)
        points, triangles = arc.patch_mesh()
        self._near, self._far = (
            Copies(self.node, make_geom(PATCH_FORMAT, points.astype(np.float32), triangles)) for _ in range(2)
        )
        self._near.node.hide(FAR_PASS)
        self._far.node.hide(NEAR_PASS)
        self._fields: list[Field] = []
        self._owned: set[Cell] | None = None
        self._seen: Floats = np.empty((0, INSTANCE_COLUMNS))
        self._stance: _Stance | None = None
        self._laid: tuple[object, ArcLayout] | None = None

    def install(self, pages: Pages, prepared: PreparedGraphicsObjects, pause: Iterator[None]) -> Iterator[None]:
        """Upload one texture at each step, wait out the pause, then swap them all at once."""
        wraps = self.arc.endless
        makers: dict[str, Callable[[], Texture]] = {
            "height_map": lambda: height_texture(pages.heights, wraps),
            "fit_map": lambda: table_texture(pages.fit.corrections),
            "colour_map": lambda: picture_texture(pages.colour, self._anisotropy, wraps),
            "relief_map": lambda: picture_texture(pages.relief, self._anisotropy, wraps),
        }
        makers |= texture_makers(pages.extra_maps, self._anisotropy)
        textures = {}
        for name, make in makers.items():
            textures[name] = make()
            textures[name].prepare(prepared)
            yield
        yield from pause
        self.node.set_shader_inputs(**textures)
        self.pages, owned, self._owned = pages, self._owned or (), None
        self.own(pages.waters if wraps else owned)

    def own(self, cells: Collection[Cell]) -> None:
        """Draw those of these cells that are in the pages."""
        if self.pages is None or self._owned == (owned := self.pages.waters.keys() & cells):
            return
        self._laid = None
        self._owned = owned
        self._fields = _fields_of(self.pages, owned)
        if self.arc.endless:
            self._fields = [
                self._fields[0]._replace(west=-_UNBOUNDED, south=-_UNBOUNDED, east=_UNBOUNDED, north=_UNBOUNDED)
            ]

    def place(self, pose: Pose) -> None:
        """Stand the arc under the camera."""
        self.node.node().overall_hidden = not self._fields
        if self.pages is None or not self._fields:
            return
        arc, block, spacing = self.arc, self.pages.block, self._spacing
        x, y = pose.x / spacing, pose.y / spacing
        paged = x - block.col * CELL, y - block.row * CELL, pose.z
        ground = self._ground_at(self.pages, paged[0], paged[1])
        height = 0.0 if ground is None else (pose.z - ground) / spacing
        lift = Lift.of(self.pages.bounds.clearance(*paged, spacing), height)
        steps = arc.steps(lift)
        stand = arc.stand(x, y, steps[-1])
        stand_x, stand_y = arc.to_samples(*stand)
        self.reach = arc.sure_reach(lift.main) * spacing if arc.endless else 0.0
        self._uniforms.set(arc_eye=(x - stand_x, y - stand_y, pose.z), arc_lift=[part / arc.edge for part in lift])
        eye = (x - stand_x) * spacing, (y - stand_y) * spacing, pose.z
        is_low = 0 <= height < _HIDES_LITTLE_ABOVE
        self._stance = _Stance(eye, paged, steps[0], is_low, self._layout(self.pages, steps, stand))

    def cull(self, frustum: Frustum, skip_hidden: bool) -> Skyline | None:
        """Draw the patches in view. Returns what the arc's hills hide, if that was worked out."""
        if self.pages is None or self._stance is None or not self._fields:
            return None
        eye, paged, first_step, is_low, (instances, boxes) = self._stance
        boxes = boxes.seen_from(eye)
        seen, skyline = np.flatnonzero(frustum.sees(boxes)), None
        if skip_hidden and is_low and frustum.half_span < math.pi:
            skyline = Skyline(self.pages.points, paged, self._spacing, frustum, self.arc, first_step)
            seen = seen[~skyline.hides(boxes.only(seen))]
        nearest, farthest = frustum.depths(boxes.only(seen))
        self._seen = instances[seen]
        self._near.draw(instances[seen[nearest < SPLIT * OVERLAP]])
        self._far.draw(instances[seen[farthest > SPLIT]])
        return skyline

    def freeze(self) -> None:
        """For a camera that moves away, any patch may be near or far."""
        self._near.draw(self._seen)
        self._far.draw(self._seen)

    def _ground_at(self, pages: Pages, x: float, y: float) -> float | None:
        """Return the height at these samples from the pages' corner, if they have ground there."""
        cell = pages.block.col + math.floor(x / CELL), pages.block.row + math.floor(y / CELL)
        if self.arc.endless or cell in pages.waters:
            return bilinear_at(pages.points, x, y, wrap=self.arc.endless)
        return None

    def _layout(self, pages: Pages, steps: range, stand: tuple[int, int]) -> ArcLayout:
        """Kept until the arc snaps, gains or loses a step, or owns other cells."""
        if self._laid is None or self._laid[0] != (steps, stand):
            arc, block, fit = self.arc, pages.block, pages.fit
            width, height = block.cols * CELL, block.rows * CELL
            x, y = arc.to_samples(*stand)
            x, y = x - block.col * CELL, y - block.row * CELL
            centre = (x % width, y % height) if arc.endless else (x, y)
            layout = lay_out(arc, steps, centre, self._fields, pages.bounds, fit, self._spacing, pages.floor)
            self._laid = ((steps, stand), layout)
            self._uniforms.set(
                arc_shape=(arc.n, arc.edge, self._spacing, skirt_margin(arc, steps)),
                arc_fit=(stand[0] - fit.origin[0], stand[1] - fit.origin[1], fit.first_step),
                arc_pages=(*centre, 1 / width, 1 / height),
                arc_heights=(1 / pages.heights.shape[1], 1 / pages.heights.shape[0], not arc.endless, pages.floor),
            )
        return self._laid[1]


def _fields_of(pages: Pages, owned: Collection[Cell]) -> list[Field]:
    """Cover these cells with a few rectangles, none of which has a step inside or two water levels along a side."""
    block = pages.block
    shape = block.rows, block.cols
    by_waters: dict[tuple[float, tuple[float, ...]], Mask] = defaultdict(lambda: np.zeros(shape, bool))
    for col, row in sorted(owned):
        by_waters[pages.waters[col, row], pages.waters_beside[col, row]][row - block.row, col - block.col] = True
    cuts = Cuts.along(pages.steps, shape, 1)
    return [
        Field(col * CELL, row * CELL, (col + cols) * CELL, (row + rows) * CELL, water, beside)
        for (water, beside), cells in by_waters.items()
        for col, row, cols, rows in blocks_between(cells, cuts)
    ]
