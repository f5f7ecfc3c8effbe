"""The real objects and the impostors' structures of the cells around the camera, within the quality's budgets."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from panda3d.core import CullBinManager, PreparedGraphicsObjects

from farshore.common.arrays import Floats
from farshore.geometry.collision import Obstacles
from farshore.geometry.model_editing import only_runs
from farshore.geometry.pose import Pose
from farshore.scene.batches import Batched, Selection, batched, choose_triangles, solid_triangles
from farshore.scene.far_objects import TEXTURE_SHARE, FarObjects
from farshore.scene.objects_node import ObjectsNode
from farshore.scene.passes import near_reach_of
from farshore.scene.settings import Quality, View
from farshore.scene.streaming import Streamer, Task
from farshore.scene.tile_node import TileNode
from farshore.world import catalog
from farshore.world.cells import CELL, Tile
from farshore.world.models import in_metres, unpack_model
from farshore.world.records import Level
from farshore.world.world import World

CELLS = 4  # whose real objects are held at every grade; FarObjects shows those of any others
_SHARES = {
    Level.FULL: CELLS / (1 - TEXTURE_SHARE),
    Level.HIGH: 16,
    Level.MEDIUM: 64,
    Level.TILE: 64,
}  # a cell may take the texture budget over this
_SPARE = {Level.FULL: 2, Level.HIGH: 8, Level.MEDIUM: 12, Level.TILE: 12}  # kept for a camera that turns back
_SOLID_WITHIN = 24.0  # metres
_RECHOOSE = 6.0  # metres of travel, after which the prims' grades are chosen again

# Before the ground, much of which they hide.
CullBinManager.get_global_ptr().add_bin("objects", CullBinManager.BT_state_sorted, 5)


Chosen = tuple[list[list[Selection]], Obstacles]
Showing = tuple[TileNode, Level]


class _Grading(NamedTuple):
    """What the prims' grades were chosen for."""

    eye: tuple[float, float, float]
    shown: list[Showing]
    budget: float
    near_reach: float  # metres


class ObjectStreamer:
    def __init__(
        self, world: World, quality: Quality, full_detail: bool, streamer: Streamer, prepared: PreparedGraphicsObjects
    ) -> None:
        self._world, self._quality, self._prepared = world, quality, prepared
        self._most_cells = None if full_detail else CELLS
        self._budget = math.inf if full_detail else quality.object_triangles
        self._grading, self._loading = streamer.lane(1), streamer.lane(2)
        self._far = FarObjects(world, quality, streamer, prepared)
        self._resident: dict[Showing, ObjectsNode] = {}  # least recently wanted first
        self._shown: list[Showing] = []
        self._graded: _Grading | None = None
        self._near_reach = 0.0
        self._look = View.PLAIN, False
        self.obstacles = Obstacles(np.empty((0, 3, 3)))
        self.changes = 0  # how often the triangles have changed
        self.ready: set[tuple[Tile, Level]] = set()

    def set_view(self, view: View, submerged: bool) -> None:
        self._look = view, submerged
        self._far.set_view(view, submerged)
        for (cell, _), objects in self._resident.items():
            objects.set_view(view, submerged, "lamps" in cell.features)

    def want(self, wanted: Sequence[Showing]) -> None:
        """The nearest first."""
        near = self._hand_over([cell for cell, level in wanted if level is Level.FULL])
        wanted = [showing for showing in wanted if showing[1] is not Level.FULL] + [(cell, Level.FULL) for cell in near]
        self._resident |= {showing: self._resident.pop(showing) for showing in wanted if showing in self._resident}
        for level, spare in _SPARE.items():
            idle = [showing for showing in self._resident if showing[1] is level and showing not in wanted]
            for cell, _ in idle[:-spare]:
                self._drop(cell, level)
        # A level that only stands by takes none of the budget.
        self._shown = [
            (cell, level)
            for cell, level in wanted
            if (cell, level) in self._resident and (level is Level.FULL or cell.drawn.level is level)
        ]
        if not self._shown:
            self.obstacles, self._graded = Obstacles(np.empty((0, 3, 3))), None
        missing = (showing for showing in wanted if showing not in self._resident)
        self._loading.want(Task(s, partial(self._load, *s), partial(self._install, *s)) for s in missing)

    def _hand_over(self, real: list[TileNode]) -> list[TileNode]:
        """Give FarObjects all but the nearest cells, and return those. Neither lets go until the other shows."""
        # Ring 0 comes first, since its cells are drawn `full` only once they are ready here.
        real = sorted(real, key=lambda cell: Level.FULL in cell.tile_info.grounds)
        near = real[: self._most_cells]
        far = real[len(near) :]
        self._far.want(far, keep=[cell for cell in near if (cell.tile_info.tile, Level.FULL) not in self.ready])
        for cell in far:
            if (cell, Level.FULL) in self._resident:
                if self._far.covers(cell):
                    self._drop(cell, Level.FULL)
                else:
                    near.append(cell)
        return near

    @property
    def in_view(self) -> bool:
        return any(level in (Level.FULL, Level.HIGH) for _, level in self._shown)

    def forget(self, cell: TileNode) -> None:
        self._far.forget(cell)
        for level in _SPARE:
            if (cell, level) in self._resident:
                self._drop(cell, level)

    def follow(self, pose: Pose, exactly: bool) -> None:
        self._far.follow(pose)
        eye = pose.x, pose.y, pose.z
        shown = sorted(self._shown, key=lambda showing: (showing[0].tile_info.tile, showing[1]))
        if not shown:
            return
        self._follow_near_reach(near_reach_of(shown[0][0].node))
        grading = _Grading(eye, shown, max(self._budget - self._far.triangles, 0), self._near_reach)
        old = self._graded
        if old and old._replace(eye=eye) == grading and math.dist(eye, old.eye) <= _RECHOOSE * (not exactly):
            return
        if not self._grading.busy:
            self._graded = grading
            nodes = [self._resident[showing] for showing in shown]
            eyes = [
                np.subtract(eye, (cell.tile_info.tile.col * CELL, cell.tile_info.tile.row * CELL, 0))
                for cell, _ in shown
            ]
            choose = partial(self._choose, list(zip((n.batched for n in nodes), eyes, strict=True)), grading)
            self._grading.want([Task(eye, choose, partial(self._draw, grading, nodes, eyes))])

    def _follow_near_reach(self, near_reach: float) -> None:
        """In a wider view, the near pass needs triangles that were chosen for the far one alone."""
        if near_reach > self._near_reach:
            for objects in self._resident.values():
                objects.draw_in_both_passes()
        self._near_reach = near_reach

    def _choose(self, cells: list[tuple[Batched, Floats]], grading: _Grading) -> Chosen:
        solid = [solid_triangles(cell, place, _SOLID_WITHIN) + grading.eye for cell, place in cells]
        return choose_triangles(cells, grading.budget, grading.near_reach), Obstacles(np.concatenate(solid))

    def _load(self, cell: TileNode, level: Level) -> Batched:
        store, texture_bytes = self._world.derived, (self._quality.texture_megabytes << 20) / _SHARES[level]
        if level is Level.FULL:
            meshed_objects = catalog.meshed_objects_at(self._world, cell.tile_info.tile[2:])
            return batched(store, unpack_model(store.get(meshed_objects.model)), meshed_objects.textures, texture_bytes)
        own = cell.tile_info.structures[level]
        model = in_metres(unpack_model(store.get(own.model)), own.low, own.high, cell.tile_info.tile.span)
        # Its ground is drawn with all the rest.
        return batched(store, only_runs(model, np.flatnonzero(model.run_texture)), own.textures, texture_bytes)

    def _install(self, cell: TileNode, level: Level, loaded: Batched) -> Iterator[None]:
        objects = ObjectsNode(
            loaded, cell.tile_info.water, list(Level).index(level) + cell.tile_info.tile.lod, cell.tile_info.tile.span
        )
        yield from objects.upload(self._quality.anisotropy, self._prepared)
        objects.set_view(*self._look, "lamps" in cell.features)
        if cell.is_resident:
            cell.hold(level, objects.node)
            self._resident[cell, level] = objects
            if level is not Level.FULL:
                objects.draw_all()
                self.ready.add((cell.tile_info.tile, level))

    def _draw(
        self, grading: _Grading, nodes: Sequence[ObjectsNode], eyes: Sequence[Floats], chosen: Chosen
    ) -> Iterator[None]:
        selections, self.obstacles = chosen
        for (cell, level), node, own, eye in zip(grading.shown, nodes, selections, eyes, strict=True):
            yield from node.draw(own, eye)
            if grading.near_reach < self._near_reach:
                node.draw_in_both_passes()
            if self._resident.get((cell, level)) is node:
                self.ready.add((cell.tile_info.tile, level))
        self.changes += 1

    def _drop(self, cell: TileNode, level: Level) -> None:
        self._resident.pop((cell, level)).node.remove_node()
        self.ready.discard((cell.tile_info.tile, level))
        self._graded = None
