"""Sources into a world. The index changes in one transaction, and a failure takes back every new file."""

import math
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, groupby
from pathlib import Path
from typing import Any, NamedTuple

from game.bake.checking import damaged_sources
from game.bake.importing.depot import Depot
from game.bake.importing.placement import Change, left_behind, place
from game.bake.importing.source import Contents, Gives, ImportOptions, Source
from game.errors import FarshoreError
from game.progress import track
from game.world.cells import Block, Cell
from game.world.heights import store_heights
from game.world.ledger import Deed, Layers, Ledger
from game.world.records import Properties
from game.world.schema import GridAsset
from game.world.world import World, check_free, is_world

_MAX_WRAP_CELLS = 32  # a side; the arc holds a wrapping world in one texture
_NEARLY_ALL = 0.98


class Report(NamedTuple):
    changes: list[Change]
    notes: list[str]


def rehearse(folder: Path, sources: Sequence[Source], options: ImportOptions) -> Report:
    """Read everything and write nothing."""
    if not is_world(folder):
        check_free(folder)
        return _apply(Ledger(), Properties(), Depot(None, {}), sources, options)
    with World(folder) as world:
        return _apply(Ledger.of(world), world.properties, Depot(None, _filed(world)), sources, options)


def import_sources(folder: Path, sources: Sequence[Source], options: ImportOptions) -> Report:
    if is_world(folder):
        return _import(World(folder), sources, options)
    existed, world = folder.exists(), World.create(folder, Properties())
    try:
        return _import(world, sources, options)
    except BaseException:
        shutil.rmtree(folder)  # World.create takes only an empty one
        if existed:
            folder.mkdir(exist_ok=True)
        raise


def _import(world: World, sources: Sequence[Source], options: ImportOptions) -> Report:
    with world, world.writing():
        before, depot = Ledger.of(world), Depot(world.sources, _filed(world))
        ledger = before.copy()
        if options.replace:
            _distrust_damaged(world, ledger)
        try:
            report = _apply(ledger, world.properties, depot, sources, options)
            stated = {source.rules for source in sources} - {None}
            rules = options.rules or (stated.pop() if stated and not before.regions else world.properties.rules)
            if ledger == before and rules == world.properties.rules and depot.filed.items() <= depot.earlier.items():
                world.sweep()
                return report
            wrap = Block.around(ledger.plots) if options.wrap or world.properties.wrap else None
            with world.index.atomic():
                spacing = world.properties.spacing if before.regions else sources[0].spacing
                world.set_properties(spacing=spacing, rules=rules, wrap=wrap)
                world.put_rows([GridAsset.uuid, GridAsset.asset], list(depot.filed.items()))
                ledger.save(world, before)
        except BaseException:
            if Ledger.of(world) == before:  # Ctrl-C may come just after the commit
                depot.take_back()
            raise
        world.sweep()
    return report


def _distrust_damaged(world: World, ledger: Ledger) -> None:
    """So that a source whose assets are damaged is not skipped as unchanged."""
    damaged = damaged_sources(world)
    for name, deed in ledger.regions.items() if damaged else ():
        ledger.regions[name] = deed._replace(fingerprint="")


def _filed(world: World) -> dict[str, str]:
    return dict(world.rows(GridAsset.select(GridAsset.uuid, GridAsset.asset)))


def _apply(ledger: Ledger, old: Properties, depot: Depot, sources: Sequence[Source], options: ImportOptions) -> Report:
    _check_spacing(sources, old.spacing if ledger.regions else sources[0].spacing, options)
    changes = place(sources, ledger, options)
    todo = [change for change in changes if change.action != "unchanged"]
    wet = {change.name for change in todo if ledger.has_heights(change.name)}
    _rearrange(ledger, todo, options)
    if options.wrap or old.wrap:
        _check_wraps(sources, ledger)
    pool = ThreadPoolExecutor(2)
    try:
        stored = _stored(ledger, todo, wet, depot, pool, options)
        for cell, layers in track(stored, "Storing", sum(math.prod(change.block[2:]) for change in todo)):
            ledger.plots[cell] = ledger.plots[cell]._replace(**layers)
    finally:
        pool.shutdown(cancel_futures=True)
    return Report(changes, depot.notes() + left_behind(changes, ledger))


def _rearrange(ledger: Ledger, changes: Sequence[Change], options: ImportOptions) -> None:
    """Make, move and resize regions. One that moves takes its layers along, and map tiles stay where none come."""
    whole = [change for change in changes if change.whole]
    numbers = count(max((deed.id for deed in ledger.regions.values()), default=0) + 1)
    lifted = {
        change.name: {cell: ledger.plots.pop(cell) for cell in deed.block.cells()}
        for change in whole
        if (deed := ledger.regions.get(change.name))
    }
    for change in whole:
        displaced = [ledger.regions.pop(name) for name in change.displaced]
        water = change.source.water if options.water is None else options.water
        inherited = Deed(next(numbers), change.block, water, estate=displaced[0].estate if displaced else None)
        old = ledger.regions.get(change.name, inherited)
        ledger.regions[change.name] = old._replace(block=change.block)
        dx, dy = old.block.col - change.block.col, old.block.row - change.block.row
        for col, row in change.block.cells():
            layers = lifted.get(change.name, {}).get((col + dx, row + dy), Layers(old.id))
            lying = ledger.plots.get((col, row), layers)
            ledger.plots[col, row] = layers._replace(picture=layers.picture or lying.picture)


def _stored(
    ledger: Ledger, changes: list[Change], wet: set[str], depot: Depot, pool: ThreadPoolExecutor, options: ImportOptions
) -> Iterator[tuple[Cell, dict[str, Any]]]:
    """Each cell's new layers. wet: the regions whose water level was settled by an earlier import."""
    for _, group in groupby(changes, lambda change: id(change.source)):
        own = list(group)
        source, jobs, sunk = own[0].source, [], Counter[bool]()
        contents = source.open(depot)
        for change in own:
            content, deed = contents[change.tract], ledger.regions[change.name]
            if content.heights:
                levels = options.water, content.water, deed.water if change.name in wet else source.water
                ledger.regions[change.name] = deed = deed._replace(
                    water=next(level for level in levels if level is not None),
                    cover=content.cover or deed.cover,
                    fingerprint=source.fingerprint if change.whole else "",
                    saved=source.saved,
                )
            jobs += [partial(_store, depot, content, change.block, cell, deed.water) for cell in change.block.cells()]
        for cell, layers, under in pool.map(lambda job: job(), jobs):
            sunk.update({True: under, False: 1 - under})
            yield cell, layers
        if sunk[True] > _NEARLY_ALL * sunk.total():
            source.notes.append(f"nearly all of it lies under the water at {deed.water:g} m; --water changes the level")


def _store(depot: Depot, content: Contents, block: Block, cell: Cell, water: float) -> tuple[Cell, dict[str, Any], Any]:
    """Also returns the share of it that is under water."""
    layers: dict[str, Any] = {}
    within, under = (cell[0] - block.col, cell[1] - block.row), 0.0
    if content.heights:
        samples = content.heights(*within)
        layers["heights"], layers["outline"], layers["low"], layers["high"] = store_heights(depot.put, samples)
        under = float((samples[::4, ::4] < water).mean())
    if content.objects is not None:
        layers["objects"] = content.objects.get(within)
    if content.picture:
        layers["picture"] = depot.put(content.picture())
    return cell, layers, under


def _check_spacing(sources: Sequence[Source], spacing: float, options: ImportOptions) -> None:
    for source in sources:
        fixed = source.named or source.gives is not Gives.HEIGHTS
        if fixed and not spacing == (options.resample or 1) == 1:
            raise FarshoreError(
                f"{source.origin}: a grid's regions need a world of 1 m a sample. Import them into a world of their "
                "own, or the rest with --resample 1."
            )
        if not math.isclose(source.spacing, spacing, rel_tol=1e-6):
            raise FarshoreError(
                f"{source.origin}: its samples are {source.spacing:g} m apart, and the world's {spacing:g} m. "
                f"Add --resample {spacing}."
            )


def _check_wraps(sources: Sequence[Source], ledger: Ledger) -> None:
    block, origin = Block.around(ledger.plots), sources[0].origin
    bare = all(not source.named and source.gives is Gives.HEIGHTS for source in sources)
    if not bare or any(plot.objects or (plot.picture and not plot.heights) for plot in ledger.plots.values()):
        raise FarshoreError(f"{origin}: only terrain files can make a wrapping world. Use another world for the rest.")
    if len(ledger.plots) != block.cols * block.rows:
        raise FarshoreError(f"{origin}: a wrapping world must be a full rectangle. Choose --cell to complete it.")
    if max(block.cols, block.rows) > _MAX_WRAP_CELLS:
        raise FarshoreError(
            f"{origin}: a wrapping world has at most {_MAX_WRAP_CELLS} cells a side, and this would have "
            f"{block.cols} x {block.rows}. Choose a coarser --resample."
        )
