"""`export` and `uploads`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from game.cli.options import FILE, FOLDER, Numbers, json_option
from game.cli.output import say, say_json
from game.cli.worlds import opened
from game.errors import FarshoreError
from game.files import replacing
from game.wording import counted, listed

if TYPE_CHECKING:
    from game.bake.exporting.items import Item
    from game.world.world import World

_world = click.argument("name", metavar="WORLD")
_grid = click.option("--grid", metavar="NAME", help="The grid, such as agni. Needed once there are uploads to several.")


def _items(world: "World", region: str | None = None) -> list["Item"]:
    from game.bake.baker import bake, bake_if_stale
    from game.bake.exporting.items import items_of
    from game.world.groups import SMALLEST_WITH_IMPOSTORS
    from game.world.summary import groups_of, main_group

    if world.properties.wrap:
        raise FarshoreError(f"{world.folder}: a wrapping world has no impostors. Import it again without --wrap.")
    main_group(world)  # which refuses an empty world
    if not world.properties.bakes_small and groups_of(world)[-1].cells < SMALLEST_WITH_IMPOSTORS:
        bake(world, small_groups=True)
    bake_if_stale(world)
    return items_of(world, region)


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
    from game.bake.exporting.archive import ARCHIVE, export_archive
    from game.bake.exporting.batches import export_batches
    from game.bake.exporting.outbox import MANIFEST, Outbox
    from game.bake.exporting.slots import Wishes
    from game.bake.exporting.uploads import uploaded
    from game.bake.exporting.whole import export_whole
    from game.world.summary import main_group

    wishes = Wishes(**given)
    with opened(name) as world:
        items = _items(world, region)
        group = items[0].group if region else main_group(world)
        with Outbox(folder) as outbox:
            if kind == "scene":
                export_whole(world.derived, [item for item in _items(world) if item.group == group], outbox)
            elif kind == "oar":
                export_archive(world.derived, items, group, (grid or "opensim").lower(), wishes, outbox)
            else:
                uuids = {} if everything else uploaded(world, grid)[1]
                export_batches(world.derived, items, uuids, kind, wishes, outbox)
    if not outbox.objects:
        say("Nothing has changed since the last recorded upload. --everything exports it all.")
        return
    say(f"Exported {counted(len(outbox.objects), 'object')} to {folder}; {MANIFEST} lists them.")
    if outbox.removed:
        say(f"They replace the batches of the last export there, whose other {counted(outbox.removed, 'file')} went.")
    if impacts := [one["land_impact"] for one in outbox.objects if "land_impact" in one]:
        each = f", from {min(impacts):g} to {max(impacts):g} each" if min(impacts) < max(impacts) else ""
        say(f"Estimated land impact: {round(sum(impacts), 1):,g} in all{each}.")
        if over := sum(impact > (wishes.land_impact or impact) for impact in impacts):
            say(f"Over the budget even at their coarsest: {counted(over, 'object')}. A smaller --size helps.")
    if kind == "oar":
        say("In OpenSimulator's console, run the line below. Without --merge, it would wipe the region.")
        say(f'  load oar --merge "{(folder / ARCHIVE).absolute()}"')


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
    from game.bake.exporting import uploads
    from game.bake.exporting.items import lasting_name

    with opened(name) as world:
        items = _items(world)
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
    from game.bake.exporting import uploads

    with opened(name) as world:
        absent = uploads.missing(_items(world), uploads.uploaded(world, grid)[1])
    if as_json:
        say_json({"missing": absent})
        return
    for line in absent or ["Nothing is missing."]:
        say(line)


@uploads.command()
@_world
@_grid
@click.option("--group", type=int, metavar="ID", help="Only this group. As in Sharpview's query, it overrides --at.")
@click.option("--at", type=Numbers("X,Y", int), help="Only what has its south-west corner here, in metres.")
@click.option("-o", "--output", "path", metavar="FILE.json", type=FILE, help="Replace this file, in place of printing.")
def index(name: str, grid: str | None, group: int | None, at: tuple[int, int] | None, path: Path | None) -> None:
    """Write the index as Sharpview's reply JSON. A half-uploaded set is refused."""
    from game.bake.exporting import uploads

    with opened(name) as world:
        items = [i for i in _items(world) if (at in (None, i.corner) if group is None else i.group == group)]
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
