"""The commands `export` and `uploads`. Each imports what it needs when it runs, so that `--help` stays quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import farshore
from farshore.api.cache import refuse_cached
from farshore.cli.options import FILE, FOLDER, Numbers, json_option
from farshore.cli.output import say, say_json
from farshore.cli.worlds import opened_to_change
from farshore.common.errors import FarshoreError
from farshore.common.wording import counted, listed
from farshore.exporting.targets.interface import MAX_PRIM_SIZE, MIN_LAND_IMPACT, TEXTURE_SIZES, ExportOptions
from farshore.exporting.targets.table import DEFAULT_TARGET, TARGETS, describe_targets

if TYPE_CHECKING:
    from farshore.exporting.miniatures import Miniature

_DEFAULTS = ExportOptions()
_MIN_SIZE = 0.1  # metres; a smaller miniature could not keep its proportions, since no side of a prim is under 0.01

_world_argument = click.argument("name", metavar="WORLD")
_grid_option = click.option(
    "--grid", metavar="NAME", help="The grid, such as agni. Needed once there are uploads to several."
)


@click.command()
@_world_argument
@click.option("-o", "--output", "folder", metavar="FOLDER", required=True, type=FOLDER, help="Where the files go.")
@click.option("--format", "target", type=click.Choice(list(TARGETS)), default=DEFAULT_TARGET, help=describe_targets())
@click.option("--region", metavar="NAME", help="Only this region; for a scene, its group.")
@click.option(
    "--size",
    type=Numbers("M", least=_MIN_SIZE, most=MAX_PRIM_SIZE),
    default=str(_DEFAULTS.size),
    help="A miniature's longer side.",
)
@click.option(
    "--land-impact",
    type=Numbers("N", least=MIN_LAND_IMPACT),
    help="Reduce each object until its estimate is at most this.",
)
@click.option(
    "--texture-size",
    type=click.Choice(TEXTURE_SIZES),
    default=_DEFAULTS.texture_size,
    help="The most pixels along a texture's side.",
)
@click.option("--on", "table_region", metavar="REGION", help="For an archive: the region that will hold its table.")
@click.option("--batch", type=click.IntRange(1), default=_DEFAULTS.batch, metavar="N", help="Objects in a folder.")
@click.option("--everything", is_flag=True, help="Also what has been uploaded already.")
@click.option("--replace", is_flag=True, help="Overwrite map tiles that Farshore did not write.")
@_grid_option
@click.option(
    "--cell",
    type=Numbers("COL,ROW", int, least=0),
    help="Where WORLD's south-west cell lies, if it is a file to import.",
)
def export(name: str, folder: Path, target: str, cell: tuple[int, int] | None, **options: Any) -> None:
    """Write miniatures of regions and pyramid tiles, ready to upload, or the tiles of a grid's map."""
    from farshore.world.world import is_world

    refuse_cached(folder)
    if cell and is_world(Path(name)):
        raise FarshoreError(
            f"{name}: an export does not move a world. Import its source again with --cell and --replace."
        )
    exporter = TARGETS[target].load()
    with farshore.open_world(name, cell=cell) if cell else farshore.open_world(name) as world:
        lines = exporter(world, folder, ExportOptions(**options))
    for line in lines:
        say(line)


@click.group()
def uploads() -> None:
    """Record what a grid has been given, and write Sharpview's index."""


@uploads.command()
@_world_argument
@click.argument(
    "paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--grid", metavar="NAME", help="The grid that has them, in place of the one that the reports name.")
def record(name: str, paths: tuple[Path, ...], grid: str | None) -> None:
    """Record the UUIDs in the JSON, or the chat, of scripts/report_uploads.lsl."""
    from farshore.exporting.choosing import baked_miniatures
    from farshore.exporting.uploads import (
        as_uploaded,
        describe_unknown_meshes,
        missing_assets,
        record_uploads,
        unknown_meshes,
        uploaded,
    )

    with opened_to_change(Path(name)) as world:
        miniatures = baked_miniatures(world)
        recorded = record_uploads(world, paths, grid)
        say(f"Recorded {counted(len(recorded.lasting_names), 'upload')}.")
        forms = [*miniatures, *(miniature.as_sculpt() for miniature in miniatures)]
        in_use = {lasting_name for miniature in forms for lasting_name in miniature.lasting_names().values()}
        if unused := recorded.lasting_names - in_use:
            say(f"The world as it is now has no use for {len(unused):,} of them. Are they of another, or out of date?")
        if skipped := recorded.skipped:
            say(f"Skipped {len(skipped):,} with a name that is not ours, or no fitting UUID: {listed(skipped)}.")
        for recorded_grid in recorded.grids:
            uuids = uploaded(world, recorded_grid).uuids
            indexed = as_uploaded(miniatures, uuids)
            assets = missing_assets(indexed, uuids)
            say(f"Still missing on {recorded_grid}: {listed(assets) or 'nothing'}.")
            _say_format(assets, uuids)
            if unknown := unknown_meshes(indexed, uuids):
                say(describe_unknown_meshes(unknown))


@uploads.command()
@_world_argument
@_grid_option
@json_option
def missing(name: str, grid: str | None, as_json: bool) -> None:
    """List the assets that have no recorded upload."""
    from farshore.exporting.choosing import miniatures_as_last_baked
    from farshore.exporting.uploads import (
        as_uploaded,
        describe_unknown_meshes,
        missing_assets,
        unknown_meshes,
        uploaded,
    )

    with farshore.open_world(name) as world:
        miniatures = miniatures_as_last_baked(world)
        uuids = uploaded(world, grid).uuids
    baked = as_uploaded((miniature for miniature in miniatures if miniature.impostors), uuids)
    assets = missing_assets(baked, uuids)
    unknown = unknown_meshes(baked, uuids)
    unbaked = _unbaked_regions(miniatures)
    if as_json:
        say_json({"missing": assets, "unknown_meshes": unknown, "unbaked_regions": unbaked})
        return
    lines = assets + [f"Every asset of {region}, which has not been baked for export yet" for region in unbaked]
    if unknown:
        lines.append(describe_unknown_meshes(unknown))
    for line in lines or ["Nothing is missing."]:
        say(line)
    _say_format(assets, uuids)


@uploads.command()
@_world_argument
@_grid_option
@click.option("--group", type=int, metavar="ID", help="Only this group. As in Sharpview's query, it overrides --at.")
@click.option("--at", type=Numbers("X,Y", int), help="Only what has its south-west corner here, in metres.")
@click.option("-o", "--output", "path", metavar="FILE.json", type=FILE, help="Replace this file, in place of printing.")
def index(name: str, grid: str | None, group: int | None, at: tuple[int, int] | None, path: Path | None) -> None:
    """Write the index as Sharpview's reply JSON. A half-uploaded set is refused."""
    from farshore.exporting.assumed_places import ask_for_place, assumed_among
    from farshore.exporting.choosing import miniatures_as_last_baked
    from farshore.exporting.sharpview import save_sharpview_index, sharpview_index
    from farshore.exporting.uploads import as_uploaded, missing_assets, uploaded

    if path:
        refuse_cached(path)
    with farshore.open_world(name) as world:
        miniatures = _matching_query(miniatures_as_last_baked(world), group, at)
        if assumed := assumed_among(world, miniatures):
            raise FarshoreError(f"An index needs true places. {ask_for_place(assumed)}")
        if unbaked := _unbaked_regions(miniatures):
            raise FarshoreError(f"An index must be whole. Export, upload and record {listed(unbaked)} first.")
        if not miniatures and (path or group is not None):
            raise FarshoreError("No impostor is in that group, or has its south-west corner exactly there.")
        on_grid = uploaded(world, grid)
    indexed = as_uploaded(miniatures, on_grid.uuids)
    _say_format(missing_assets(indexed, on_grid.uuids), on_grid.uuids)
    reply = sharpview_index(indexed, on_grid.grid, on_grid.uuids)
    if path is None:
        say_json(reply)
        return
    save_sharpview_index(reply, path)
    say(f"Saved {counted(len(miniatures), 'impostor')} in {path}.")


def _say_format(missing_names: list[str], uuids: dict[str, str]) -> None:
    from farshore.exporting.uploads import note_on_format

    if note := note_on_format(missing_names, uuids):
        say(note, err=True)  # This keeps it out of a list that a script reads.


def _matching_query(miniatures: list["Miniature"], group: int | None, at: tuple[int, int] | None) -> list["Miniature"]:
    """Return the miniatures of a group, or else those with their corner at a place, or else all."""
    if group is not None:
        return [miniature for miniature in miniatures if miniature.group == group]
    if at is not None:
        return [miniature for miniature in miniatures if miniature.corner == at]
    return miniatures


def _unbaked_regions(miniatures: list["Miniature"]) -> list[str]:
    return [miniature.name for miniature in miniatures if not miniature.impostors]
