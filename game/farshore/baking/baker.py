"""The stages of a bake, from a world's sources to the rows of its index."""

from contextlib import nullcontext
from typing import NamedTuple

import msgspec

from farshore.baking.cells import CellJobs
from farshore.baking.coarse_land import bake_coarse_tiles
from farshore.baking.impostor_rows import impostor_rows
from farshore.baking.notes import BakeNote, Notes, checksum_of, settings_of, valid_bake_note
from farshore.baking.pyramids import bake_pyramids
from farshore.baking.runner import Runner, Usage, WorkerOptions
from farshore.baking.sources import BakeSources
from farshore.baking.varregions import bake_varregions
from farshore.baking.versions import bake_version
from farshore.baking.walls import add_walls
from farshore.common.allocator import collecting_seldom
from farshore.world.bake_rows import BakedCellRow, BakedImpostorRow, delete_bake, put_bake
from farshore.world.checking import without_damage
from farshore.world.groups import SMALLEST_WITH_IMPOSTORS
from farshore.world.job_results import delete_job_results, delete_notes, job_keys, save_notes
from farshore.world.records import Draft
from farshore.world.world import World

_NEEDS_A_BAKE = 0  # as the value of Properties.baked
_MAX_WATCHED_ASSETS = 20_000  # Asking for the times of so many files takes a tenth of a second.


class BakeReport(NamedTuple):
    """How many jobs a bake ran, how many results it found from earlier bakes, and how many of those it dropped."""

    built: int
    reused: int
    removed: int


class _NewRows(NamedTuple):
    cells: list[BakedCellRow]
    impostors: list[BakedImpostorRow]
    draft: Draft


def bake(
    world: World,
    worker_options: WorkerOptions | None = None,
    small_groups: bool = False,
    verify: bool = False,
    draft: Draft = Draft.NONE,
    all_meshes: bool = False,
) -> BakeReport:
    """Bring everything derived up to date. Until the new rows are written, readers see the previous bake whole.

    With `small_groups`, groups of a few cells get impostors too, in this bake and in all later ones. With
    `all_meshes`, likewise, no cell's meshes are deferred. With `verify`, every asset is first checked for damage. A
    `draft` leaves the world stale, unless there is nothing for it to leave out.
    """
    with world.writing(), collecting_seldom():
        if all_meshes and world.properties.defers_meshes:
            world.set_properties(defers_meshes=False)
        present = world.derived.names()
        last = valid_bake_note(world)
        is_as_left = last is not None and last.assets == checksum_of(present)
        # In a large store from which nothing has gone, only `verify` looks for damage.
        is_trusted = is_as_left and len(present) > _MAX_WATCHED_ASSETS and not verify
        with nullcontext(set[str]()) if is_trusted else without_damage(world, verify) as damaged:
            if not is_trusted:
                world.sweep()
            is_current = world.properties.baked == bake_version() and world.properties.bakes_small >= small_groups
            if last and is_as_left and is_current and not damaged:
                return BakeReport(built=0, reused=last.jobs, removed=0)
            with Runner(world, worker_options or WorkerOptions(), present - damaged) as runner:
                return _bake_changes(world, runner, small_groups or world.properties.bakes_small, draft)


def _bake_changes(world: World, runner: Runner, small_groups: bool, draft: Draft) -> BakeReport:
    if len(runner.present_assets) > _MAX_WATCHED_ASSETS:  # Planning then takes as long as the workers do to start.
        runner.start_workers()
    notes = Notes() if draft else Notes.of_last_bake(world, runner.present_assets)
    rows = _run_jobs(world, runner, notes, small_groups, draft)
    used = runner.usage()
    notes.add_kept_usage(used)
    with world.index.atomic():
        runner.save()
        _write_rows(world, rows, notes, small_groups, ran_jobs=runner.built > 0)
        _write_notes(world, runner, notes, used, is_complete=not rows.draft)
    removed = 0 if rows.draft else remove_unused(world, runner, used)
    return BakeReport(runner.built, len(used.jobs) - runner.built, removed)


def _run_jobs(world: World, runner: Runner, notes: Notes, small_groups: bool, draft: Draft) -> _NewRows:
    cell_jobs = CellJobs(world)
    sources = cell_jobs.sources
    steps = cell_jobs.steps
    groups = _groups_with_impostors(sources, small_groups)

    cells = cell_jobs.bake(runner, notes, groups, draft)
    if cells.coarse:
        return _NewRows(cells.rows, impostor_rows(bake_coarse_tiles(runner, sources, cells.coarse)), cells.draft)
    pyramids = bake_pyramids(runner, cells, notes, groups, sources.spacing, steps)
    notes.record(pyramids.planned)
    add_walls(runner, pyramids, steps)
    varregion_rows = [] if cells.draft else bake_varregions(runner, sources, pyramids, groups, steps)
    return _NewRows(cells.rows, impostor_rows(pyramids) + varregion_rows, cells.draft)


def _groups_with_impostors(sources: BakeSources, small_groups: bool) -> set[int]:
    if sources.wrap:  # A world without end is drawn by the arc alone.
        return set()
    min_cells = 1 if small_groups else SMALLEST_WITH_IMPOSTORS
    return {group for group, count in sources.group_sizes.items() if count >= min_cells}


def _write_rows(world: World, rows: _NewRows, notes: Notes, small_groups: bool, ran_jobs: bool) -> None:
    delete_bake(world, None if notes.starts_afresh else notes.dropped)
    put_bake(world, rows.cells, rows.impostors)
    # A running viewer loads the world again when the count of bakes rises.
    has_changed = ran_jobs or world.properties.baked != bake_version()
    world.set_properties(
        baked=_NEEDS_A_BAKE if rows.draft else bake_version(),
        draft=rows.draft,
        bakes_small=small_groups,
        bakes=world.properties.bakes + int(has_changed),
    )


def _write_notes(world: World, runner: Runner, notes: Notes, used: Usage, is_complete: bool) -> None:
    if notes.starts_afresh or not is_complete:
        delete_notes(world)
    if not is_complete:
        return
    encoded = {}
    for tile, note in notes.new.items():
        own = runner.usage(tile)
        note.jobs = tuple(sorted(own.jobs))
        note.assets = tuple(sorted(own.assets))
        encoded[tile] = msgspec.msgpack.encode(note)
    bake_note = BakeNote(settings_of(world), len(used.jobs), checksum_of(used.assets))
    save_notes(world, msgspec.msgpack.encode(bake_note), encoded, outdated=notes.dropped.keys() - encoded.keys())


def remove_unused(world: World, runner: Runner, used: Usage) -> int:
    """Drop every result and derived asset that this bake does not use, and return the number of results."""
    unused_keys = job_keys(world) - used.jobs
    delete_job_results(world, unused_keys)
    world.derived.remove(runner.present_assets - used.assets)
    return len(unused_keys)
