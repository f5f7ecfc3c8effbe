"""The stages of a bake, from a world's sources to the rows of its index."""

from collections import Counter
from typing import NamedTuple

from farshore.baking.cells import CellJobs
from farshore.baking.impostor_rows import impostor_rows
from farshore.baking.pyramids import bake_pyramids
from farshore.baking.runner import Runner, WorkerOptions
from farshore.baking.sources import BakeSources
from farshore.baking.varregions import bake_varregions
from farshore.baking.versions import bake_version
from farshore.baking.walls import add_walls
from farshore.world.bake_rows import BakedCellRow, BakedImpostorRow, replace_bake
from farshore.world.checking import without_damage
from farshore.world.groups import SMALLEST_WITH_IMPOSTORS
from farshore.world.world import World

_NEEDS_A_BAKE = 0  # as the value of Properties.baked


class BakeReport(NamedTuple):
    """How many jobs a bake ran, how many results it found from earlier bakes, and how many of those it dropped."""

    built: int
    reused: int
    removed: int


class _NewRows(NamedTuple):
    cells: list[BakedCellRow]
    impostors: list[BakedImpostorRow]
    is_complete: bool  # False if some overflights were left for the next bake


def bake(
    world: World,
    worker_options: WorkerOptions | None = None,
    small_groups: bool = False,
    verify: bool = False,
    opening_view_only: bool = False,
    all_meshes: bool = False,
) -> BakeReport:
    """Bring everything derived up to date. Until the new rows are written, readers see the previous bake whole.

    With `small_groups`, groups of a few cells get impostors too, in this bake and in all later ones. With
    `all_meshes`, likewise, no cell's meshes are deferred. With `verify`, every asset is first checked for damage. With
    `opening_view_only`, only the built-up cells that look largest from the world's start get an overflight, and the
    world stays stale if that leaves any out.
    """
    with world.writing(), without_damage(world, verify), Runner(world, worker_options or WorkerOptions()) as runner:
        small_groups |= world.properties.bakes_small
        if all_meshes and world.properties.defers_meshes:
            world.set_properties(defers_meshes=False)
        rows = _run_jobs(world, runner, small_groups, opening_view_only)
        _write_rows(world, rows, small_groups, ran_jobs=runner.built > 0)
        world.sweep()
        removed = runner.remove_unused_results() if rows.is_complete else 0
        return BakeReport(runner.built, runner.reused, removed)


def _run_jobs(world: World, runner: Runner, small_groups: bool, opening_view_only: bool) -> _NewRows:
    cell_jobs = CellJobs(world)
    sources = cell_jobs.sources
    steps = cell_jobs.steps
    groups = _groups_with_impostors(sources, small_groups)

    cells = cell_jobs.bake(runner, groups, opening_view_only)
    pyramids = bake_pyramids(runner, cells.tiles, groups, sources.spacing, steps)
    add_walls(runner, pyramids.tiles, steps)
    varregion_rows = bake_varregions(runner, sources, pyramids.tiles, groups, steps)
    return _NewRows(cells.rows, impostor_rows(pyramids) + varregion_rows, cells.is_complete)


def _groups_with_impostors(sources: BakeSources, small_groups: bool) -> set[int]:
    if sources.wrap:  # A world without end is drawn by the arc alone.
        return set()
    min_cells = 1 if small_groups else SMALLEST_WITH_IMPOSTORS
    cell_counts = Counter(sources.group_at(cell) for cell in sources.cell_rows)
    return {group for group, count in cell_counts.items() if count >= min_cells}


def _write_rows(world: World, rows: _NewRows, small_groups: bool, ran_jobs: bool) -> None:
    # A running viewer loads the world again when the count of bakes rises.
    has_changed = ran_jobs or world.properties.baked != bake_version()
    replace_bake(
        world,
        rows.cells,
        rows.impostors,
        baked=bake_version() if rows.is_complete else _NEEDS_A_BAKE,
        bakes_small=small_groups,
        bakes=world.properties.bakes + int(has_changed),
    )
