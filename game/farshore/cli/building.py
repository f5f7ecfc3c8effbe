"""`import`, `generate`, `bake` and `check`."""

from pathlib import Path
from typing import Any

import click

from farshore.cli.options import FOLDER, import_options, json_option, world_argument
from farshore.cli.output import say, say_json
from farshore.common.errors import FarshoreError
from farshore.common.wording import counted


@click.command("import")
@click.argument("names", metavar="SOURCE...", nargs=-1, required=True)
@click.option("-o", "--output", "folder", metavar="WORLD", required=True, type=FOLDER, help="The world's folder.")
@import_options
@click.option("--replace", is_flag=True, help="Overwrite regions and layers that exist.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@click.option("--no-bake", is_flag=True, help="Leave the bake for later.")
def import_(names: tuple[str, ...], folder: Path, dry_run: bool, no_bake: bool, **given: Any) -> None:
    """Create a world, or add to one, from archives, terrain files, layouts, map tiles, or folders of these."""
    from farshore.api.cache import refuse_cached
    from farshore.importing.gathering import gathered
    from farshore.importing.importer import dry_run_import, import_sources
    from farshore.importing.source import ImportOptions
    from farshore.importing.summary import summary

    refuse_cached(folder)
    options = ImportOptions(**given)
    with gathered(names, options, keep_fetched=dry_run) as (sources, notes):
        report = (dry_run_import if dry_run else import_sources)(folder, sources, options)
    for line in summary(report, notes, dry_run):
        say(line)
    if not dry_run:
        _finish(folder, no_bake)


@click.command()
@click.option("-o", "--output", "folder", metavar="WORLD", required=True, type=FOLDER, help="A new world's folder.")
@click.option("--regions", type=click.IntRange(1, 100_000), required=True, metavar="N", help="Exactly this many.")
@click.option("--seed", type=click.IntRange(0), default=1, metavar="S", help="The same one gives the same world.")
@click.option("--no-bake", is_flag=True, help="Leave the bake for later.")
def generate(folder: Path, regions: int, seed: int, no_bake: bool) -> None:
    """Make a world of continents, islands and small estates."""
    from farshore.api.cache import refuse_cached
    from farshore.procedural.generating import generate_world

    refuse_cached(folder)
    generate_world(folder, regions, seed)
    say(f"Generated {counted(regions, 'region')}.")
    _finish(folder, no_bake)


def _finish(folder: Path, no_bake: bool) -> None:
    from farshore.baking.baker import bake_if_stale
    from farshore.importing.summary import groups_note
    from farshore.world.world import World

    with World(folder) as world:
        if note := groups_note(world):
            say(note)
        if not no_bake:
            bake_if_stale(world)
            say(f"Baked {folder}. It is ready for `farshore fly`.")


@click.command()
@world_argument
def check(folder: Path) -> None:
    """Verify a world's index and assets, and say how to repair them."""
    from farshore.world.checking import faults_of
    from farshore.world.world import World

    with World(folder) as world:
        faults = list(faults_of(world))
        for fault in faults:
            say(fault)
        if faults:
            raise FarshoreError(f"{folder} is damaged.")
        say(f"{folder} is whole." + ("" if world.properties.baked else " It needs a bake."))


@click.command()
@click.argument("name", metavar="WORLD")
@click.option("--all", "small_groups", is_flag=True, help="Make impostors for groups of under five cells too.")
@click.option("--jobs", type=click.IntRange(1, 61), metavar="N", help="Worker processes. Default: one a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Bake on this Dask cluster, which must share the world's folder.")
@click.option("--verify", is_flag=True, help="Read every derived asset, to find damage that left no trace.")
@json_option
def bake(name: str, small_groups: bool, jobs: int | None, scheduler: str | None, verify: bool, as_json: bool) -> None:
    """Bring a world's maps and impostors up to date."""
    from farshore.api.opening import open_world
    from farshore.baking import baker
    from farshore.baking.runner import WorkerOptions

    with open_world(name) as world:
        report = baker.bake(world, WorkerOptions(jobs, scheduler), small_groups, verify)
    if as_json:
        say_json(report._asdict())
    else:
        say(f"Built {counted(report.built, 'part')}, reused {report.reused:,}, removed {report.removed:,}.")
