"""`export` and `uploads`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from farshore.api.cache import refuse_cached
from farshore.cli.options import FILE, FOLDER, Numbers, json_option
from farshore.cli.output import say, say_json
from farshore.cli.worlds import opened, opened_to_change
from farshore.common.errors import FarshoreError
from farshore.common.files import replacing
from farshore.common.wording import counted, listed

if TYPE_CHECKING:
    from farshore.exporting.folder import ExportFolder

_world = click.argument("name", metavar="WORLD")
_grid = click.option("--grid", metavar="NAME", help="The grid, such as agni. Needed once there are uploads to several.")


@click.command()
@_world
@click.option("-o", "--output", "folder", metavar="FOLDER", required=True, type=FOLDER, help="Where the files go.")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["dae", "glb", "oar", "scene"]),
    default="dae",
    help="dae or glb for the uploader, oar for OpenSimulator, or scene for one GLB of a whole group.",
)
@click.option("--region", metavar="NAME", help="Only this region; for a scene, its group.")
@click.option("--size", type=Numbers("M", least=0.1, most=63.9), default="16", help="A miniature's longer side.")
@click.option(
    "--land-impact", type=Numbers("N", least=0.5), help="Reduce each object until its estimate is at most this."
)
@click.option("--batch", type=click.IntRange(1), default=50, metavar="N", help="Objects in a folder.")
@click.option("--everything", is_flag=True, help="Also what has been uploaded already.")
@_grid
def export(
    name: str, folder: Path, kind: str, region: str | None, everything: bool, grid: str | None, **given: Any
) -> None:
    """Write miniatures of regions and pyramid tiles, ready to upload."""
    from farshore.exporting.archive import ArchiveFiles, export_archive, files_for_region
    from farshore.exporting.batches import export_batches, export_region_batch
    from farshore.exporting.choosing import baked_items, baked_region
    from farshore.exporting.folder import exporting_into
    from farshore.exporting.slots import ExportOptions
    from farshore.exporting.uploads import uploaded
    from farshore.exporting.whole_group import SCENE, export_whole, file_for_group
    from farshore.world.summary import main_group

    refuse_cached(folder)
    options = ExportOptions(**given)
    with opened(name) as world:
        only = baked_region(world, region) if region else None
        group = only.group if only else main_group(world)
        items = baked_items(world, group) if kind == "scene" else [only] if only else baked_items(world)
        with exporting_into(folder) as export_folder:
            if kind == "scene":
                export_whole(
                    world.derived, items, export_folder, file_for_group(items, export_folder) if only else SCENE
                )
            elif kind == "oar":
                files = files_for_region(only, export_folder) if only else ArchiveFiles()
                export_archive(world.derived, items, group, (grid or "opensim").lower(), options, export_folder, files)
            else:
                uuids = {} if everything else uploaded(world, grid, only)[1]
                if only:
                    export_region_batch(world.derived, only, uuids, kind, options, export_folder)
                else:
                    export_batches(world.derived, items, uuids, kind, options, export_folder)
    _say_exported(export_folder, folder, kind, options.land_impact)


def _say_exported(export_folder: "ExportFolder", folder: Path, kind: str, budget: float | None) -> None:
    from farshore.exporting.manifest import MANIFEST

    if not export_folder.objects:
        say("Nothing has changed since the last recorded upload. --everything exports it all.")
        return
    first_file = folder / export_folder.objects[0]["files"][0]
    place = first_file if kind in ("oar", "scene") else folder
    say(f"Exported {counted(len(export_folder.objects), 'object')} to {place}; {MANIFEST} lists them.")
    if export_folder.removed:
        say(f"Removed {counted(export_folder.removed, 'file')} of an earlier export, which these replace.")
    if impacts := [one["land_impact"] for one in export_folder.objects if "land_impact" in one]:
        each = f", from {min(impacts):g} to {max(impacts):g} each" if min(impacts) < max(impacts) else ""
        say(f"Estimated land impact: {round(sum(impacts), 1):,g} in all{each}.")
        if over := sum(impact > (budget or impact) for impact in impacts):
            say(f"Over the budget even at their coarsest: {counted(over, 'object')}. A smaller --size helps.")
    if kind == "oar":
        say("In OpenSimulator's console, run the line below. Without --merge, it would wipe the region.")
        say(f'  load oar --merge "{first_file.absolute()}"')


@click.group()
def uploads() -> None:
    """Record what a grid has been given, and write Sharpview's index."""


@uploads.command()
@_world
@click.argument(
    "paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
def record(name: str, paths: tuple[Path, ...]) -> None:
    """Record the UUIDs in the JSON, or the chat, of scripts/report_uploads.lsl."""
    from farshore.exporting import uploads
    from farshore.exporting.choosing import baked_items
    from farshore.exporting.miniatures import lasting_name

    with opened_to_change(Path(name)) as world:
        items = baked_items(world)
        grids, recorded, skipped = uploads.record_uploads(world, paths)
        say(f"Recorded {counted(len(recorded), 'upload')}.")
        if strange := recorded - {lasting_name(name) for item in items for name in item.assets().values()}:
            say(f"The world as it is now has no use for {len(strange):,} of them. Are they of another, or out of date?")
        if skipped:
            say(f"Skipped {len(skipped):,} with a name that is not ours, or no UUID: {listed(skipped)}.")
        for grid in grids:
            absent = uploads.missing(items, uploads.uploaded(world, grid)[1])
            say(f"Still missing on {grid}: {listed(absent) or 'nothing'}.")


@uploads.command()
@_world
@_grid
@json_option
def missing(name: str, grid: str | None, as_json: bool) -> None:
    """List the assets that have no recorded upload."""
    from farshore.exporting import uploads
    from farshore.exporting.choosing import items_as_last_baked

    with opened(name) as world:
        items = items_as_last_baked(world)
        absent = uploads.missing([item for item in items if item.rows], uploads.uploaded(world, grid)[1])
    unbaked = [item.name for item in items if not item.rows]
    if as_json:
        say_json({"missing": absent, "unbaked_regions": unbaked})
        return
    lines = absent + [f"Every asset of {region}, which has not been baked for export yet" for region in unbaked]
    for line in lines or ["Nothing is missing."]:
        say(line)


@uploads.command()
@_world
@_grid
@click.option("--group", type=int, metavar="ID", help="Only this group. As in Sharpview's query, it overrides --at.")
@click.option("--at", type=Numbers("X,Y", int), help="Only what has its south-west corner here, in metres.")
@click.option("-o", "--output", "path", metavar="FILE.json", type=FILE, help="Replace this file, in place of printing.")
def index(name: str, grid: str | None, group: int | None, at: tuple[int, int] | None, path: Path | None) -> None:
    """Write the index as Sharpview's reply JSON. A half-uploaded set is refused."""
    from farshore.exporting import uploads
    from farshore.exporting.choosing import items_as_last_baked

    if path:
        refuse_cached(path)
    with opened(name) as world:
        items = items_as_last_baked(world)
        items = [i for i in items if (at in (None, i.corner) if group is None else i.group == group)]
        if unbaked := [item.name for item in items if not item.rows]:
            raise FarshoreError(f"An index must be whole. Export, upload and record {listed(unbaked)} first.")
        if not items and (path or group is not None):
            raise FarshoreError("No impostor is in that group, or has its south-west corner exactly there.")
        reply = uploads.index_reply(items, *uploads.uploaded(world, grid))
    if path is None:
        say_json(reply)
        return
    if path.exists() and b'"impostors"' not in path.read_bytes()[:64]:
        raise FarshoreError(f"{path}: exists and is no index. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        partial.write_text(json.dumps(reply), "ascii")
    say(f"Saved {counted(len(items), 'impostor')} in {path}.")
