"""Sources into a world. The index changes in one transaction, and a failure takes back every new file."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from farshore.common.allocator import collecting_seldom, reuse_freed_blocks
from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.importing.changes import Change, rearrange
from farshore.importing.map_fitting import move_onto_map
from farshore.importing.naming import follow_new_names, restore_garbled_names
from farshore.importing.overwriting import decide
from farshore.importing.placement import place
from farshore.importing.reading_ahead import Opener, WorkerLostError, opening_in_order
from farshore.importing.retiring import regions_to_retire
from farshore.importing.source import Gives, ImportOptions, Source
from farshore.importing.storing import StoredRegion, store_regions
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import Block
from farshore.world.checking import damaged_sources
from farshore.world.records import Properties
from farshore.world.snapshot import Snapshot
from farshore.world.world import World, check_free, is_world, source_store, writing_or_creating

_MAX_WRAP_CELLS = 32  # a side; the arc holds a wrapping world in one texture


class ImportReport(NamedTuple):
    """What an import did, or in a dry run would do."""

    changes: list[Change]
    retired: list[str]
    notes: list[str]


class _Result(NamedTuple):
    """The world as it will be after an import."""

    snapshot: Snapshot
    properties: Properties
    report: ImportReport


def dry_run_import(
    folder: Path, sources: Sequence[Source], options: ImportOptions, processes: int | None = None
) -> ImportReport:
    """Read everything and write nothing."""
    if not is_world(folder):
        check_free(folder)
        asset_writer = AssetWriter(source_store(folder), {}, dry_run=True)
        return _Import(Snapshot(), Properties(), asset_writer, options, processes).run(sources).report
    with World(folder) as world:
        asset_writer = AssetWriter(
            world.sources, world.grid_assets(), world.used_uuids(), options.replace, dry_run=True
        )
        return _Import(Snapshot.of(world), world.properties, asset_writer, options, processes).run(sources).report


def import_sources(
    folder: Path, sources: Sequence[Source], options: ImportOptions, processes: int | None = None
) -> ImportReport:
    """Import into the world in this folder, which is made if there is none. At most `processes` read archives."""
    with writing_or_creating(folder) as world, collecting_seldom():
        reuse_freed_blocks()
        before = Snapshot.of(world)
        asset_writer = AssetWriter(world.sources, world.grid_assets(), world.used_uuids(), options.replace)
        try:
            planned = _Import(before, world.properties, asset_writer, options, processes)
            result = planned.run(sources, is_damaged=cache(lambda: bool(damaged_sources(world))))
            _commit(world, before, result, asset_writer)
        except BaseException:
            # Ctrl-C may come just after the commit, and then the index names the new assets.
            asset_writer.take_back(keep=world.source_assets())
            raise
        world.sweep()
    return result.report


def _commit(world: World, before: Snapshot, result: _Result, asset_writer: AssetWriter) -> None:
    asset_writer.flush()
    new_assets = asset_writer.filed.items() - asset_writer.earlier.items()
    if result.snapshot == before and result.properties == world.properties and not new_assets:
        return
    with world.index.atomic():
        properties = result.properties
        rules_changed = properties.rules != world.properties.rules
        world.set_properties(spacing=properties.spacing, rules=properties.rules, wrap=properties.wrap)
        world.add_grid_assets(dict(new_assets))
        result.snapshot.save(world, before, rules_changed)


class _Import:
    """Works out the world as it will be, and stores the assets for that. It leaves the index alone."""

    def __init__(
        self,
        snapshot: Snapshot,
        properties: Properties,
        asset_writer: AssetWriter,
        options: ImportOptions,
        processes: int | None,
    ) -> None:
        self._snapshot = snapshot.copy()
        self._properties = properties
        self._asset_writer = asset_writer
        self._options = options
        self._processes = processes
        self._is_empty = not snapshot.regions
        self._stored: dict[tuple[Source, int], StoredRegion] = {}
        self._failures: dict[Source, FarshoreError] = {}

    def run(self, sources: Sequence[Source], is_damaged: Callable[[], bool] = bool) -> _Result:
        """Import the sources. With --replace, none is skipped as unchanged if the world `is_damaged`."""
        first_notes = follow_new_names(self._snapshot, sources)
        if self._options.cell is None:
            first_notes += move_onto_map(self._snapshot, sources)
        retired = regions_to_retire(self._snapshot, [source.listing for source in sources if source.listing])
        for name in retired:
            self._snapshot.retire(name)

        # A file's damage may show only once it is read. An older one then takes its place, and the plan is made anew.
        while True:
            changes, notes, after = self._plan(sources)
            if self._options.replace and not all(change.reads for change in changes) and is_damaged():
                self._forget_fingerprints()
                changes, notes, after = self._plan(sources)
            self._read(changes)
            if self._failures.keys().isdisjoint(sources):
                break
            sources = self._with_fallbacks(sources)

        for supply in filter(None, (source.supply for source in sources)):
            self._asset_writer.add_supplier(None, partial(supply, self._asset_writer))
        self._asset_writer.ask_suppliers()
        for change in changes:
            if change.reads:
                self._stored[change.source, change.number].apply_to(after, change)
        report = ImportReport(changes, retired, self._asset_writer.notes() + first_notes + notes)
        return _Result(after, self._properties_after(sources, after), report)

    def _plan(self, sources: Sequence[Source]) -> tuple[list[Change], list[str], Snapshot]:
        """Return the changes, notes on them, and the world with its regions in their new places."""
        options = self._options
        _check_spacing(sources, self._spacing(sources), options)
        restore_garbled_names(self._snapshot, sources)
        changes, notes = decide(place(sources, self._snapshot, options), self._snapshot, options.replace)
        after = self._snapshot.copy()
        rearrange(after, changes, options)
        if options.wrap or self._properties.wrap:
            _check_wraps(sources, after)
        return changes, notes, after

    def _forget_fingerprints(self) -> None:
        regions = self._snapshot.regions
        regions.update({name: replace(region, fingerprint="") for name, region in regions.items()})

    def _read(self, changes: Sequence[Change]) -> None:
        by_source: dict[Source, list[Change]] = defaultdict(list)
        for change in changes:
            if change.reads and (change.source, change.number) not in self._stored:
                by_source[change.source].append(change)
        with opening_in_order(list(by_source), self._asset_writer, self._processes) as opener:
            steps = (step for source, own in by_source.items() for step in self._read_source(source, own, opener))
            for _ in track(steps, "Storing", sum(map(len, by_source.values()))):
                pass

    def _read_source(self, source: Source, changes: Sequence[Change], opener: Opener) -> Iterator[None]:
        """Yield after each region."""
        try:
            contents = opener(source)
            regions = store_regions(source, contents, changes, self._snapshot, self._asset_writer, self._options)
            for change, stored in regions:
                self._stored[source, change.number] = stored
                yield
        except FarshoreError as error:
            if source.fallback is None or isinstance(error, WorkerLostError):
                raise
            self._failures[source] = error

    def _with_fallbacks(self, sources: Sequence[Source]) -> list[Source]:
        remaining: list[Source] = []
        for source in sources:
            if source.fallback and source in self._failures:
                remaining += source.fallback(self._failures[source])
            else:
                remaining.append(source)
        if not remaining:
            raise next(iter(self._failures.values()))
        return remaining

    def _spacing(self, sources: Sequence[Source]) -> float:
        return sources[0].spacing if self._is_empty else self._properties.spacing

    def _properties_after(self, sources: Sequence[Source], after: Snapshot) -> Properties:
        stated_rules = [source.rules for source in sources if source.rules and self._is_empty]
        wraps = self._options.wrap or self._properties.wrap
        return replace(
            self._properties,
            spacing=self._spacing(sources),
            rules=self._options.rules or next(iter(stated_rules), self._properties.rules),
            wrap=Block.around(after.cell_rows) if wraps else None,
        )


def _check_spacing(sources: Sequence[Source], spacing: float, options: ImportOptions) -> None:
    for source in sources:
        is_from_a_grid = source.named or source.gives is not Gives.HEIGHTS
        if is_from_a_grid and not spacing == (options.resample or 1) == 1:
            raise FarshoreError(
                f"{source.origin}: a grid's regions need a world of 1 m a sample. Import them into a world of their "
                "own, or the rest with --resample 1."
            )
        if not math.isclose(source.spacing, spacing, rel_tol=1e-6):
            raise FarshoreError(
                f"{source.origin}: its samples are {source.spacing:g} m apart, and the world's {spacing:g} m. "
                f"Add --resample {spacing}."
            )


def _check_wraps(sources: Sequence[Source], snapshot: Snapshot) -> None:
    block = Block.around(snapshot.cell_rows)
    origin = sources[0].origin
    bare = all(not source.named and source.gives is Gives.HEIGHTS for source in sources)
    has_more = any(cell.objects or (cell.picture and not cell.heights) for cell in snapshot.cell_rows.values())
    if has_more or not bare:
        raise FarshoreError(f"{origin}: only terrain files can make a wrapping world. Use another world for the rest.")
    if len(snapshot.cell_rows) != block.cols * block.rows:
        raise FarshoreError(f"{origin}: a wrapping world must be a full rectangle. Choose --cell to complete it.")
    if max(block.cols, block.rows) > _MAX_WRAP_CELLS:
        raise FarshoreError(
            f"{origin}: a wrapping world has at most {_MAX_WRAP_CELLS} cells a side, and this would have "
            f"{block.cols} x {block.rows}. Choose a coarser --resample."
        )
