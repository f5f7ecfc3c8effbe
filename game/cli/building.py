"""`import` and `bake`."""

from pathlib import Path
from typing import Any

import click

from game.cli.options import FOLDER, import_options, json_option
from game.cli.output import counted, say, say_json


@click.command("import")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("-o", "--output", "folder", metavar="WORLD", required=True, type=FOLDER, help="The world's folder.")
@import_options
@click.option("--replace", is_flag=True, help="Overwrite regions and heights that exist.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@click.option("--no-bake", is_flag=True, help="Leave the bake for later.")
def import_(sources: tuple[Path, ...], folder: Path, dry_run: bool, no_bake: bool, **given: Any) -> None:
    """Create a world from terrain files, or add to one."""
    from game.bake.baker import bake
    from game.bake.importer import import_sheets, plan_import
    from game.bake.sheets import ImportOptions, read_sheet
    from game.world.world import World

    options = ImportOptions(**given)
    sheets = [read_sheet(source, options) for source in sources]
    for sheet, block, names in (plan_import if dry_run else import_sheets)(folder, sheets, options):
        say(
            f"{'Would import' if dry_run else 'Imported'} {sheet.origin}: {counted(len(names), 'region')} "
            f"({block.cols} x {block.rows}) from cell {block.col},{block.row}, {sheet.spacing:g} m a sample."
        )
        for note in sheet.notes:
            say(f"  Note: {note}.")
    if not (dry_run or no_bake):
        with World(folder) as world:
            bake(world)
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
