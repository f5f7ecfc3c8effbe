"""`import` and `bake`."""

from pathlib import Path
from typing import Any

import click

from game.cli.options import FOLDER, import_options, json_option
from game.cli.output import say, say_json
from game.wording import counted


@click.command("import")
@click.argument("names", metavar="SOURCE...", nargs=-1, required=True)
@click.option("-o", "--output", "folder", metavar="WORLD", required=True, type=FOLDER, help="The world's folder.")
@import_options
@click.option("--replace", is_flag=True, help="Overwrite regions and layers that exist.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@click.option("--no-bake", is_flag=True, help="Leave the bake for later.")
def import_(names: tuple[str, ...], folder: Path, dry_run: bool, no_bake: bool, **given: Any) -> None:
    """Create a world, or add to one, from archives, terrain files, layouts, map tiles, or folders of these."""
    from game.bake.baker import bake_if_stale
    from game.bake.importing.gathering import gathered
    from game.bake.importing.importer import import_sources, rehearse
    from game.bake.importing.source import ImportOptions
    from game.bake.importing.summary import summary
    from game.world.world import World

    options = ImportOptions(**given)
    with gathered(names, options, keep_fetched=dry_run) as (sources, notes):
        report = (rehearse if dry_run else import_sources)(folder, sources, options)
    for line in summary(report, notes, dry_run):
        say(line)
    if not (dry_run or no_bake):
        with World(folder) as world:
            bake_if_stale(world)
        say(f"Baked {folder}. It is ready for `farshore fly`.")


@click.command()
@click.argument("name", metavar="WORLD")
@click.option("--all", "small_groups", is_flag=True, help="Make impostors for groups of under five cells too.")
@click.option("--jobs", type=click.IntRange(1, 61), metavar="N", help="Worker processes. Default: one a core.")
@json_option
def bake(name: str, small_groups: bool, jobs: int | None, as_json: bool) -> None:
    """Bring a world's maps and impostors up to date."""
    from game.bake import baker
    from game.bake.library import open_world

    with open_world(name) as world:
        report = baker.bake(world, jobs, small_groups)
    if as_json:
        say_json(report._asdict())
    else:
        say(f"Built {counted(report.built, 'part')}, reused {report.reused:,}, removed {report.removed:,}.")
