"""The stage of a bake that gives each built-up cell its impostors."""

import math
from collections.abc import Mapping

from farshore.baking.baked_tile import BakedTile, BuiltMedium
from farshore.baking.objects.placement import ObjectPlacement
from farshore.baking.objects.planning import ground_of
from farshore.baking.overflight.jobs import Overflight
from farshore.baking.overflight.results import CellImpostors
from farshore.baking.overflight.supplied import SuppliedHigh, SuppliedObjects
from farshore.baking.runner import Runner
from farshore.world.cells import CELL, Cell
from farshore.world.records import BakedTexture, MeshedObjects

_MAX_OPENING_OVERFLIGHTS = 6  # Each takes seconds, while the player waits for the first picture.
_HEIGHT_ALLOWANCE = 20  # metres that are added to a cell's height, so that low buildings nearby still count


class BuiltUpCells:
    """The planner of the jobs for cells that have objects or a supplied model.

    It is given the tiles of the cells' bare ground, and puts the results into them.
    """

    def __init__(
        self, placement: ObjectPlacement, textures: Mapping[str, BakedTexture], tiles: Mapping[Cell, BakedTile]
    ) -> None:
        self._sources = placement.sources
        self._supplied = {cell: model for cell, model in placement.supplied.items() if cell in tiles}
        self._textures = textures
        self._tiles = tiles

    def bake_impostors(self, runner: Runner, objects: Mapping[Cell, MeshedObjects], opening_view_only: bool) -> bool:
        """Bake the impostors, and return whether all were. With `opening_view_only`, only a few cells get theirs."""
        subjects = {**objects, **self._bake_supplied_objects(runner, objects)}
        all_overflights = self._overflight_jobs(subjects)
        overflights = self._for_opening_view(all_overflights) if opening_view_only else all_overflights
        supplied_highs = (
            self._supplied_high_jobs()
        )  # These read the bare tiles, so they are planned before any changes.

        impostors = runner.run_named(overflights, "Flying over buildings")
        for cell, made in impostors.items():
            _put_into_tile(self._tiles[cell], made)
        for cell, high in runner.run_named(supplied_highs, "Fitting models").items():
            self._tiles[cell].high = high
        return len(overflights) == len(all_overflights)

    def _bake_supplied_objects(
        self, runner: Runner, objects: Mapping[Cell, MeshedObjects]
    ) -> dict[Cell, MeshedObjects]:
        """Return the supplied models of the cells that have no objects, ready to be photographed in their place."""
        cells = sorted(self._supplied.keys() - objects.keys())
        jobs = {cell: SuppliedObjects(self._supplied[cell].model, ground_of(self._sources, cell)) for cell in cells}
        stored = runner.run_named(jobs, "Reading models")
        return {cell: stored[cell].with_textures(self._supplied_textures(cell)) for cell in cells}

    def _overflight_jobs(self, subjects: Mapping[Cell, MeshedObjects]) -> dict[Cell, Overflight]:
        """Return a job for each cell that gets impostors, and has something public on it."""
        jobs = {}
        for cell, objects in subjects.items():
            if cell in self._tiles and (objects.box or objects.lamps):
                bare = self._tiles[cell]
                jobs[cell] = Overflight(objects, bare.grid, bare.colour, self._sources.region_at(cell).water)
        return jobs

    def _supplied_high_jobs(self) -> dict[Cell, SuppliedHigh]:
        jobs = {}
        for cell, model in self._supplied.items():
            bare = self._tiles[cell]
            jobs[cell] = SuppliedHigh(model, self._supplied_textures(cell), bare.grid, bare.colour)
        return jobs

    def _supplied_textures(self, cell: Cell) -> tuple[BakedTexture, ...]:
        return tuple(self._textures[asset] for asset in self._supplied[cell].textures)

    def _for_opening_view(self, jobs: Mapping[Cell, Overflight]) -> dict[Cell, Overflight]:
        """Keep the jobs of the few cells whose objects look largest from where the player starts."""
        start = self._sources.start
        # This is in cells, less half a cell, so that distances to a cell's name are distances to its middle.
        eye = (start.x / CELL - 0.5, start.y / CELL - 0.5) if start else (0, 0)

        def distance_over_height(cell: Cell) -> float:
            box = jobs[cell].objects.box
            if box is None:
                return math.inf
            _, _, bottom, _, _, top = box
            return math.dist(cell, eye) / (top - bottom + _HEIGHT_ALLOWANCE)

        largest_first = sorted(jobs, key=distance_over_height)
        return {cell: jobs[cell] for cell in largest_first[:_MAX_OPENING_OVERFLIGHTS]}


def _put_into_tile(baked: BakedTile, impostors: CellImpostors) -> None:
    """Make a bare cell's results those of a built-up one. Its `medium` and its parent keep the bare ground."""
    tile = impostors.tile
    if baked.meshes.medium:  # A cell with no heights has none, and stays flat.
        baked.medium = BuiltMedium(impostors.medium, baked.meshes)
        baked.meshes = tile.meshes
        baked.grid_with_buildings = tile.meshes.grid
    baked.high = impostors.high
    baked.colour = tile.colour
    baked.facades = tile.facades
    baked.structures = tile.structures
