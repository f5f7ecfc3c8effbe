"""The real objects of the cells around the camera, within the quality's budgets."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from panda3d.core import CullBinManager, PreparedGraphicsObjects

from game.arrays import Ints
from game.scene.batches import Batched, choose_triangles, load_batches
from game.scene.objects_node import ObjectsNode
from game.scene.settings import Quality, View
from game.scene.streaming import Streamer, Task
from game.scene.tile_node import TileNode
from game.world import catalog
from game.world.cells import CELL
from game.world.records import Level, Pose
from game.world.world import World

CELLS = 4  # whose objects are shown at a time
_SPARE = 2  # kept for a camera that turns back
_RECHOOSE = 6.0  # metres of travel, after which the prims' grades are chosen again

# Before the ground, much of which they hide.
CullBinManager.get_global_ptr().add_bin("objects", CullBinManager.BT_state_sorted, 5)


class Objects:
    def __init__(
        self, world: World, quality: Quality, full_detail: bool, streamer: Streamer, prepared: PreparedGraphicsObjects
    ) -> None:
        self._world, self._quality, self._prepared = world, quality, prepared
        self._most_cells = None if full_detail else CELLS
        self._budget = math.inf if full_detail else quality.object_triangles
        self._grading, self._loading = streamer.lane(1), streamer.lane(1)
        self._resident: dict[TileNode, ObjectsNode] = {}  # least recently shown first
        self._shown: list[TileNode] = []
        self._graded: tuple[tuple[float, float, float], list[TileNode]] | None = None
        self._look = View.PLAIN, False

    def set_view(self, view: View, submerged: bool) -> None:
        self._look = view, submerged
        for objects in self._resident.values():
            objects.set_view(view, submerged)

    def show(self, cells: Sequence[TileNode]) -> None:
        """The nearest first."""
        cells = cells[: self._most_cells]
        self._shown = [cell for cell in cells if cell in self._resident]
        self._resident |= {cell: self._resident.pop(cell) for cell in self._shown}
        for cell, objects in self._resident.items():
            objects.node.node().overall_hidden = cell not in self._shown
        for cell in list(self._resident)[: -len(cells) - _SPARE]:
            self._resident.pop(cell).node.remove_node()
        missing = (cell for cell in cells if cell not in self._resident)
        self._loading.want(Task(cell, partial(self._load, cell), partial(self._install, cell)) for cell in missing)

    def follow(self, pose: Pose, exactly: bool) -> None:
        eye, cells = (pose.x, pose.y, pose.z), sorted(self._shown, key=lambda cell: cell.piece.tile)
        if self._graded and self._graded[1] == cells and math.dist(eye, self._graded[0]) <= _RECHOOSE * (not exactly):
            return
        if cells and not self._grading.busy:
            self._graded = eye, cells
            nodes = [self._resident[cell] for cell in cells]
            eyes = [np.subtract(eye, (cell.piece.tile.col * CELL, cell.piece.tile.row * CELL, 0)) for cell in cells]
            choose = partial(choose_triangles, list(zip((n.batched for n in nodes), eyes, strict=True)), self._budget)
            self._grading.want([Task(eye, choose, partial(_draw, nodes))])

    def _load(self, cell: TileNode) -> Batched:
        scenery = catalog.scenery_at(self._world, cell.piece.tile[2:])
        return load_batches(self._world.derived, scenery, (self._quality.texture_megabytes << 20) / CELLS)

    def _install(self, cell: TileNode, loaded: Batched) -> Iterator[None]:
        objects = ObjectsNode(loaded, cell.piece.water)
        yield from objects.upload(self._quality.anisotropy, self._prepared)
        objects.set_view(*self._look)
        cell.hold(Level.FULL, objects.node)
        self._resident[cell] = objects


def _draw(nodes: Sequence[ObjectsNode], triangles: Sequence[list[Ints]]) -> Iterator[None]:
    for node, own in zip(nodes, triangles, strict=True):
        yield from node.draw(own)
