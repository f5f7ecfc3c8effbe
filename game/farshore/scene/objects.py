"""The real objects and the impostors' structures of the tiles around the camera, within the quality's budgets."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from panda3d.core import PreparedGraphicsObjects

from farshore.geometry.collision import Obstacles
from farshore.geometry.pose import Pose
from farshore.scene.batches import BatchedModel
from farshore.scene.far_objects import FAR_TEXTURE_SHARE, FarObjects
from farshore.scene.object_loading import load_real_objects, load_structures
from farshore.scene.objects_node import ObjectsNode
from farshore.scene.passes import near_reach_of
from farshore.scene.selections import SeenModel, Selection, choose_triangles, solid_triangles
from farshore.scene.settings import Quality
from farshore.scene.shader_constants import level_number
from farshore.scene.shading import ViewState
from farshore.scene.streaming import Streamer, Task
from farshore.scene.tile_node import TileNode
from farshore.world.cells import CELL, Tile
from farshore.world.records import Level
from farshore.world.world import World

_NEAR_CELLS = 4  # those of ring 0; their real objects are held at every grade, and FarObjects shows any others
# One tile's textures may take the quality's budget divided by this.
_TEXTURE_DIVISORS = {
    Level.FULL: _NEAR_CELLS / (1 - FAR_TEXTURE_SHARE),
    Level.HIGH: 16,
    Level.MEDIUM: 64,
    Level.TILE: 64,
}
# How many tiles keep their objects after they are wanted, for a camera that turns back.
_MAX_SPARE = {Level.FULL: 2, Level.HIGH: 8, Level.MEDIUM: 12, Level.TILE: 12}
_REGRADE_DISTANCE = 6.0  # metres of travel, after which the prims' grades are chosen again
_SOLID_REACH = 24.0  # metres; enough for a runner while the next grading is under way


class TileObjects(NamedTuple):
    """Names the objects of one tile at one level: its real objects for `full`, or else an impostor's structures."""

    tile_node: TileNode
    level: Level


class _Grading(NamedTuple):
    """What the prims' grades are chosen for."""

    eye: tuple[float, float, float]  # the world's metres
    shown: list[TileObjects]
    budget: float  # triangles
    near_reach: float  # metres from the eye to the corners of the near pass

    def serves_for(self, other: _Grading, tolerance: float) -> bool:
        """Return whether the two differ only in their eye, and there by at most `tolerance` metres."""
        return self._replace(eye=other.eye) == other and math.dist(self.eye, other.eye) <= tolerance


class _Graded(NamedTuple):
    """The result of a grading."""

    selections: list[list[Selection]]  # for each batch of each of the shown objects
    obstacles: Obstacles


class ObjectStreamer:
    """Loads the objects that are wanted, and chooses their prims' grades again as the camera moves."""

    def __init__(
        self, world: World, quality: Quality, full_detail: bool, streamer: Streamer, prepared: PreparedGraphicsObjects
    ) -> None:
        self.ready: set[tuple[Tile, Level]] = set()  # the objects that have triangles to draw
        self.obstacles = _no_obstacles()  # the solid triangles around the camera
        self.changes = 0  # how often the drawn triangles have changed
        self._world = world
        self._quality = quality
        self._prepared = prepared
        self._max_near_cells = None if full_detail else _NEAR_CELLS
        self._budget = math.inf if full_detail else quality.object_triangles
        self._texture_bytes = math.inf if full_detail else quality.texture_megabytes << 20
        self._grading_lane = streamer.lane(1)
        self._loading_lane = streamer.lane(2)
        self._far = FarObjects(world, quality, streamer, prepared)
        self._resident: dict[TileObjects, ObjectsNode] = {}  # the least recently wanted first
        self._shown: list[TileObjects] = []  # the resident ones that share the budget, in a fixed order
        self._last_grading: _Grading | None = None
        self._near_reach = 0.0
        self._view_state = ViewState()

    @property
    def in_view(self) -> bool:
        """Whether any objects are shown at a level that casts shadows."""
        return any(objects.level in (Level.FULL, Level.HIGH) for objects in self._shown)

    def set_view(self, view_state: ViewState) -> None:
        self._view_state = view_state
        self._far.set_view(view_state)
        for node in self._resident.values():
            node.set_view(view_state)

    def want(self, wanted: Sequence[TileObjects]) -> None:
        """Load these objects, which come nearest first, and let go of most others."""
        structures = [objects for objects in wanted if objects.level is not Level.FULL]
        near_cells = self._share_with_far([objects.tile_node for objects in wanted if objects.level is Level.FULL])
        own = structures + [TileObjects(tile_node, Level.FULL) for tile_node in near_cells]
        self._drop_all_but_spares(own)

        # Structures that only stand by for their level take none of the budget.
        shown = [
            objects
            for objects in own
            if objects in self._resident and objects.level in (Level.FULL, objects.tile_node.drawn.level)
        ]
        self._shown = sorted(shown, key=lambda objects: (objects.tile_node.tile, objects.level))
        if not shown:
            self.obstacles = _no_obstacles()
            self._last_grading = None
        self._loading_lane.want(
            Task(objects, partial(self._load, objects), partial(self._install, objects))
            for objects in own
            if objects not in self._resident
        )

    def forget(self, tile_node: TileNode) -> None:
        """Let go of all objects of a tile that is no longer resident."""
        self._far.forget(tile_node)
        for level in Level:
            objects = TileObjects(tile_node, level)
            if objects in self._resident:
                self._drop(objects)

    def follow(self, pose: Pose, exactly: bool) -> None:
        """Have a worker choose the grades again if the camera has moved far enough, or at all with `exactly`."""
        self._far.follow(pose)
        if not self._shown:
            return
        self._follow_near_reach(near_reach_of(self._shown[0].tile_node.node))
        budget = max(self._budget - self._far.triangles, 0)
        grading = _Grading((pose.x, pose.y, pose.z), self._shown, budget, self._near_reach)
        if self._last_grading and self._last_grading.serves_for(grading, 0.0 if exactly else _REGRADE_DISTANCE):
            return
        if not self._grading_lane.busy:
            self._start_grading(grading)

    def _share_with_far(self, cells: list[TileNode]) -> list[TileNode]:
        """Give FarObjects all but the nearest cells, and return the rest. Neither lets go until the other shows."""
        # Cells with impostors come first, since they are drawn `full` only once they are ready here.
        cells = sorted(cells, key=lambda tile_node: Level.FULL in tile_node.tile_info.grounds)
        near = cells[: self._max_near_cells]
        far = cells[len(near) :]
        self._far.want(far, keep=[tile_node for tile_node in near if (tile_node.tile, Level.FULL) not in self.ready])
        for tile_node in far:
            objects = TileObjects(tile_node, Level.FULL)
            if objects not in self._resident:
                continue
            if self._far.covers(tile_node):
                self._drop(objects)
            else:
                near.append(tile_node)
        return near

    def _drop_all_but_spares(self, wanted: list[TileObjects]) -> None:
        for objects in wanted:
            if objects in self._resident:
                self._resident[objects] = self._resident.pop(objects)  # This moves it to the end.
        for level, max_spare in _MAX_SPARE.items():
            spare = [objects for objects in self._resident if objects.level is level and objects not in wanted]
            for objects in spare[:-max_spare]:
                self._drop(objects)

    def _drop(self, objects: TileObjects) -> None:
        self._resident.pop(objects).node.remove_node()
        self.ready.discard((objects.tile_node.tile, objects.level))
        self._last_grading = None

    def _load(self, objects: TileObjects) -> BatchedModel:
        texture_bytes = self._texture_bytes / _TEXTURE_DIVISORS[objects.level]
        if objects.level is Level.FULL:
            return load_real_objects(self._world, objects.tile_node.cell, texture_bytes)
        return load_structures(self._world, objects.tile_node.tile_info, objects.level, texture_bytes)

    def _install(self, objects: TileObjects, model: BatchedModel) -> Iterator[None]:
        """Upload a model and attach it. Structures show at once, and real objects after their first grading."""
        tile_node, level = objects
        node = ObjectsNode(
            model,
            water=tile_node.tile_info.water,
            has_lamps="lamps" in tile_node.features,
            level_number=level_number(level, tile_node.tile.lod),
            span=tile_node.tile.span,
        )
        yield from node.upload(self._quality.anisotropy, self._prepared)
        if not tile_node.is_resident:
            return
        node.set_view(self._view_state)
        tile_node.attach_objects(level, node.node)
        self._resident[objects] = node
        if level is not Level.FULL:
            node.draw_all()
            self.ready.add((tile_node.tile, level))

    def _follow_near_reach(self, near_reach: float) -> None:
        """In a wider view, the near pass needs triangles that were chosen for the far one alone."""
        if near_reach > self._near_reach:
            for node in self._resident.values():
                node.draw_in_both_passes()
        self._near_reach = near_reach

    def _start_grading(self, grading: _Grading) -> None:
        self._last_grading = grading
        nodes = [self._resident[objects] for objects in grading.shown]
        seen_models = []
        for objects, node in zip(grading.shown, nodes, strict=True):
            col, row = objects.tile_node.cell
            seen_models.append(SeenModel(node.model, eye=np.subtract(grading.eye, (col * CELL, row * CELL, 0))))
        grade = partial(_grade, grading, seen_models)
        draw = partial(self._draw_graded, grading, nodes, seen_models)
        self._grading_lane.want([Task(grading.eye, grade, draw)])

    def _draw_graded(
        self, grading: _Grading, nodes: list[ObjectsNode], seen_models: list[SeenModel], graded: _Graded
    ) -> Iterator[None]:
        self.obstacles = graded.obstacles
        for objects, node, seen, selections in zip(grading.shown, nodes, seen_models, graded.selections, strict=True):
            yield from node.draw(selections, seen.eye)
            if grading.near_reach < self._near_reach:  # The view has widened meanwhile.
                node.draw_in_both_passes()
            if self._resident.get(objects) is node:
                self.ready.add((objects.tile_node.tile, objects.level))
        self.changes += 1


def _grade(grading: _Grading, seen_models: list[SeenModel]) -> _Graded:
    """Choose the triangles to draw and to collide with. This runs on a worker."""
    solid = [solid_triangles(seen, _SOLID_REACH) + grading.eye for seen in seen_models]
    selections = choose_triangles(seen_models, grading.budget, grading.near_reach)
    return _Graded(selections, Obstacles(np.concatenate(solid)))


def _no_obstacles() -> Obstacles:
    return Obstacles(np.empty((0, 3, 3)))
