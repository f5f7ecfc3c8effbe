"""The objects of the cells that have no impostors and are not among the nearest, such as far islands.

There may be thousands. Each is measured once, and then holds only the triangles that its distance and its share of
the budget call for. So memory and the frame follow the budget, and not the number of cells.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from panda3d.core import PreparedGraphicsObjects

from farshore.common.arrays import Floats, Ints
from farshore.geometry.pose import Pose
from farshore.lod.grades import at_one_grade, share_fairly, triangles_needed
from farshore.scene.batches import Batched, batched
from farshore.scene.objects_node import ObjectsNode
from farshore.scene.settings import Quality, View
from farshore.scene.streaming import Streamer, Task
from farshore.scene.tile_node import TileNode
from farshore.world import catalog
from farshore.world.cells import CELL
from farshore.world.models import unpack_model
from farshore.world.records import Level
from farshore.world.world import World

TEXTURE_SHARE = 1 / 8  # of the quality's budgets, for all these cells together
_TRIANGLE_SHARE = 1 / 2  # what they leave of it goes to the nearest cells
_DISTANCES = 64 * 2 ** np.arange(0, 16, 0.5)  # metres, at which each cell is measured
_IN_FLIGHT = 4  # loads; more would keep the ground's waiting


class Allowance(NamedTuple):
    triangles: int
    texture_bytes: float


class _Shown(NamedTuple):
    allowance: Allowance
    objects: ObjectsNode


class FarObjects:
    def __init__(self, world: World, quality: Quality, streamer: Streamer, prepared: PreparedGraphicsObjects) -> None:
        self._world = world
        self._quality = quality
        self._prepared = prepared
        self._lane = streamer.lane(_IN_FLIGHT)
        self._cells: Sequence[TileNode] = ()
        self._needs: dict[TileNode, Ints] = {}  # triangles, at each of _DISTANCES
        self._allowances: dict[TileNode, Allowance] = {}
        self._shown: dict[TileNode, _Shown] = {}
        self._stale = False
        self._look = View.PLAIN, False
        self.triangles = 0  # no more than these are shown

    def set_view(self, view: View, submerged: bool) -> None:
        self._look = view, submerged
        for cell, shown in self._shown.items():
            shown.objects.set_view(view, submerged, "lamps" in cell.features)

    def want(self, cells: Sequence[TileNode], keep: Container[TileNode]) -> None:
        """`cells` come nearest first. Those in `keep` are no longer wanted, but go on showing what they have."""
        self._cells = cells
        self._stale = True
        for cell in self._shown.keys() - set(cells):
            if cell not in keep:
                self._hide(cell)

    def covers(self, cell: TileNode) -> bool:
        """Whether it shows the cell's objects, or has found that none of them shows from here."""
        return cell in self._shown or (cell in self._allowances and not self._allowances[cell].triangles)

    def _hide(self, cell: TileNode) -> None:
        if shown := self._shown.pop(cell, None):
            shown.objects.node.remove_node()
            self._stale = True

    def forget(self, cell: TileNode) -> None:
        self._hide(cell)
        self._needs.pop(cell, None)

    def follow(self, pose: Pose) -> None:
        if not self._stale:
            return
        self._allowances = self._share_out([cell for cell in self._cells if cell in self._needs], pose)
        tasks = [
            Task(cell, partial(self._measure, cell), partial(self._note_needs, cell))
            for cell in self._cells
            if cell not in self._needs
        ]
        most = {cell: shown.allowance.triangles for cell, shown in self._shown.items()}
        for cell, allowance in self._allowances.items():
            most[cell] = max(most.get(cell, 0), allowance.triangles) if allowance.triangles else 0
            if not allowance.triangles:
                self._hide(cell)
            elif cell not in self._shown or self._shown[cell].allowance != allowance:
                load = partial(self._load, cell, allowance)
                tasks.append(Task((cell, allowance), load, partial(self._install, cell, allowance)))
        self._lane.want(tasks)
        self.triangles = sum(most.values())
        self._stale = False

    def _share_out(self, cells: Sequence[TileNode], pose: Pose) -> dict[TileNode, Allowance]:
        if not cells:
            return {}
        bands = (np.searchsorted(_DISTANCES, _level_distances(cells, pose)) - 1).clip(0)
        needs = np.array([self._needs[cell][band] for cell, band in zip(cells, bands, strict=True)])
        nearness = 1 / _DISTANCES[bands]
        triangles = share_fairly(needs, nearness, self._quality.object_triangles * _TRIANGLE_SHARE)
        weights = np.where(triangles > 0, nearness, 1e-12)
        texture_bytes = (self._quality.texture_megabytes << 20) * TEXTURE_SHARE * weights / weights.sum()
        texture_bytes = 4 ** np.floor(np.emath.logn(4, texture_bytes))  # so that few changes need a new load
        return dict(zip(cells, map(Allowance, triangles.tolist(), texture_bytes.tolist()), strict=True))

    def _measure(self, cell: TileNode) -> Ints:
        meshed_objects = catalog.meshed_objects_at(self._world, (cell.tile_info.tile.col, cell.tile_info.tile.row))
        return triangles_needed(unpack_model(self._world.derived.get(meshed_objects.model)), _DISTANCES)

    def _note_needs(self, cell: TileNode, needs: Ints) -> None:
        if cell.is_resident:
            self._needs[cell] = needs
            self._stale = True

    def _load(self, cell: TileNode, allowance: Allowance) -> Batched:
        store = self._world.derived
        meshed_objects = catalog.meshed_objects_at(self._world, (cell.tile_info.tile.col, cell.tile_info.tile.row))
        model = at_one_grade(unpack_model(store.get(meshed_objects.model)), allowance.triangles)
        return batched(store, model, meshed_objects.textures, allowance.texture_bytes)

    def _install(self, cell: TileNode, allowance: Allowance, loaded: Batched) -> Iterator[None] | None:
        """Most are small enough to be done at once."""
        steps = self._upload(cell, allowance, loaded)
        return None if next(steps, True) else steps

    def _upload(self, cell: TileNode, allowance: Allowance, loaded: Batched) -> Iterator[None]:
        objects = ObjectsNode(loaded, cell.tile_info.water)
        yield from objects.upload(self._quality.anisotropy, self._prepared)
        self._stale = True
        if cell.is_resident and self._allowances.get(cell) == allowance:
            objects.draw_all()
            objects.set_view(*self._look, "lamps" in cell.features)
            self._hide(cell)
            cell.hold(Level.FULL, objects.node)
            self._shown[cell] = _Shown(allowance, objects)


def _level_distances(cells: Sequence[TileNode], pose: Pose) -> Floats:
    """Metres to each cell's nearest edge. Height is left out, since its objects may stand at any."""
    middles = (np.array([(cell.tile_info.tile.col, cell.tile_info.tile.row) for cell in cells]) + 0.5) * CELL
    gaps = (np.abs(middles - (pose.x, pose.y)) - CELL / 2).clip(0)
    distances: Floats = np.linalg.norm(gaps, axis=1)
    return distances
