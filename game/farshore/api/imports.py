"""Importing sources into a world's folder, as `farshore import` does."""

import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack
from urllib.parse import quote

from farshore.api.cache import refuse_cached
from farshore.api.keywords import ImportKeywords, checked_jobs, checked_keywords
from farshore.baking.runner import WorkerOptions
from farshore.baking.staleness import ensure_baked
from farshore.common.errors import FarshoreError
from farshore.importing.finding import is_address
from farshore.importing.gathering import gathered
from farshore.importing.importer import dry_run_import, import_sources
from farshore.importing.source import ImportOptions
from farshore.importing.summary import groups_note, summary
from farshore.world.world import World

Name = str | os.PathLike[str]

log = logging.getLogger(__name__)


@dataclass
class ImportSummary:
    """What an import did, or in a dry run would do. Printing it gives the text that the command prints."""

    regions: dict[str, str]  # for each region's name: "new", "updated", "restored" or "unchanged"
    retired: list[str]  # the names of regions that have left their layout
    lines: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join(self.lines)


def import_world(
    sources: Name | Iterable[Name],
    world: Name,
    *,
    replace: bool = False,
    dry_run: bool = False,
    no_bake: bool = False,
    jobs: int | None = None,
    report: Callable[[str], None] = log.info,
    **options: Unpack[ImportKeywords],
) -> ImportSummary:
    """Create a world in a folder, or add to the one that is there, and then bake it.

    Sources are files, folders, or the address of a map server or a database. The keywords are the options of
    `farshore import`. `report` is given each line of the summary as soon as it is known, since the bake may take long.
    """
    folder = Path(world)
    import_options = ImportOptions(replace=replace, **checked_keywords(options))
    names = _names_of(sources, import_options.database)
    processes = checked_jobs(jobs)
    refuse_cached(folder)

    run_import = dry_run_import if dry_run else import_sources
    with gathered(names, import_options, dry_run) as (found, notes):
        outcome = run_import(folder, found, import_options, processes)
    result = ImportSummary({change.name: change.action for change in outcome.changes}, outcome.retired)

    def say(line: str) -> None:
        result.lines.append(line)
        report(line)

    for line in summary(outcome, notes, dry_run):
        say(line)
    if not dry_run:
        finish_import(folder, no_bake, say, processes)
    return result


def finish_import(folder: Path, no_bake: bool, report: Callable[[str], None], processes: int | None = None) -> None:
    """Report the groups that cannot be seen from a world's largest one, and bake the world unless told not to."""
    with World(folder) as world:
        note = groups_note(world)
        if note:
            report(note)
        if not no_bake:
            ensure_baked(world, worker_options=WorkerOptions(processes))
            report(f"Baked {folder}. It is ready for `farshore fly`.")


def _names_of(sources: Name | Iterable[Name], database: str | None) -> list[str]:
    if isinstance(sources, str | os.PathLike):
        return [os.fspath(sources)]
    names = [os.fspath(source) for source in sources]
    if database and not names:
        return [database if is_address(database) else f"sqlite:///{quote(database)}"]
    if not names:
        raise FarshoreError("There is nothing to import. Name at least one file or folder.")
    return names
