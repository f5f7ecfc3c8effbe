"""The stage of a bake that closes the steps in each impostor's meshes with walls."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from msgspec.structs import replace

from farshore.baking.baked_tile import BakedTile, Pyramids
from farshore.baking.grids import GroundMeshes
from farshore.baking.job import Job, Stores
from farshore.baking.runner import Runner
from farshore.baking.steps import Feet, Steps
from farshore.terrain.walls import with_walls
from farshore.world.cells import SIDES, Block, Tile
from farshore.world.ground_mesh import GroundMesh, pack_grades, unpack_grades
from farshore.world.records import DEFERRED
from farshore.world.store import AssetId

_FOOTING = 1.0  # metres that a wall reaches under the ground before it, so that rounding opens no crack


class Walls(NamedTuple):
    """Where one impostor needs walls."""

    feet: Feet
    inside: bool = False  # whether steps lie within it

    @property
    def sides(self) -> tuple[bool, ...]:
        """For each of SIDES, whether a wall stands there."""
        return tuple(foot is not None for foot in self.feet)

    @property
    def are_needed(self) -> bool:
        return self.inside or any(self.sides)


class WalledMeshes(Job[GroundMeshes], frozen=True):
    """Give ground meshes their walls, in a box that reaches down to the walls' feet."""

    version: ClassVar[int] = 1
    result_type: ClassVar[type] = GroundMeshes
    meshes: GroundMeshes
    walls: Walls

    def run(self, stores: Stores) -> GroundMeshes:
        meshes = self.meshes
        inside_foot = meshes.low if self.walls.inside else None
        bottoms = [math.inf if foot is None else foot - _FOOTING for foot in (*self.walls.feet, inside_foot)]
        low = min(meshes.low, *bottoms)
        if meshes.tile == DEFERRED:
            return replace(meshes, low=low)

        def walled(asset: AssetId) -> AssetId:
            grades = [self._with_walls(mesh, low, bottoms) for mesh in unpack_grades(stores.derived.get(asset))]
            return stores.derived.put(pack_grades(grades))

        return replace(
            meshes,
            low=low,
            tile=walled(meshes.tile),
            medium=walled(meshes.medium) if meshes.medium else None,
            sloped=walled(meshes.sloped) if meshes.sloped else None,
        )

    def _with_walls(self, mesh: GroundMesh, low: float, bottoms: Sequence[float]) -> GroundMesh:
        """Fit a unit mesh into the box that starts at `low` metres, and add walls down to `bottoms` metres."""
        old_height = self.meshes.high - self.meshes.low
        height = self.meshes.high - low or 1.0
        metres = self.meshes.low + (mesh.vertices[:, 2] + 0.5).astype(float) * old_height
        vertices = np.column_stack([mesh.vertices[:, :2], (metres - low) / height - 0.5])
        unit_bottoms = [(bottom - low) / height - 0.5 for bottom in bottoms]
        return with_walls(GroundMesh(vertices, mesh.triangles), unit_bottoms)


def add_walls(runner: Runner, pyramids: Pyramids, steps: Steps) -> None:
    """Give walls to the meshes of each newly planned tile that has steps, inside it or along its sides."""
    if not steps.heights:
        return
    all_walls = ((tile, _walls_of(tile, pyramids.tiles, steps)) for tile in pyramids.planned)
    walls_by_tile = {tile: walls for tile, walls in all_walls if walls.are_needed}
    needed = [(pyramids.planned[tile], walls) for tile, walls in walls_by_tile.items()]
    job_sets = (
        (WalledMeshes(baked.meshes, walls), WalledMeshes(baked.medium.ground, walls) if baked.medium else None)
        for baked, walls in needed
    )
    results = runner.run_sets(job_sets, "Closing steps", walls_by_tile)
    for (baked, walls), (meshes, medium_ground) in zip(needed, results, strict=True):
        baked.meshes = meshes
        baked.steps = walls.sides
        baked.feet = walls.feet if meshes.tile == DEFERRED else ()
        if baked.medium:
            baked.medium.ground = medium_ground


def _walls_of(tile: Tile, tiles: Mapping[Tile, BakedTile], steps: Steps) -> Walls:
    lows_beside = {side: beside.meshes.low for side in SIDES if (beside := tiles.get(tile.beside(side)))}
    block = Block(tile.col, tile.row, tile.span, tile.span)
    return Walls(steps.feet_around(tile.group, block, lows_beside), tiles[tile].has_steps_inside)
