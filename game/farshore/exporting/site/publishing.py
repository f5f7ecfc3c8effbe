"""Bringing a site's folder up to date with a world."""

import re
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from farshore.common.allocator import collecting_seldom
from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.common.workers import default_processes, map_in_order, worker_pool
from farshore.exporting.choosing import refuse_empty, refuse_wrapping
from farshore.exporting.folder import ExportFolder, exporting_into
from farshore.exporting.maps.tiles import put_map_tiles
from farshore.exporting.site.contents import Content, glb_files
from farshore.exporting.site.options import SiteOptions
from farshore.exporting.site.page import PAGE_FOLDER, Page
from farshore.exporting.site.plan import REGION_LIST, SitePlan, excluded_cells, lists_only
from farshore.exporting.site.tilesets import TILES_FOLDER
from farshore.world.world import World

INDEX = "index.html"
TILESET = "tileset.json"
MAP_FOLDER = "map/"
LASTING_FOLDERS = (TILES_FOLDER, PAGE_FOLDER)  # A name in these always means the same content.
SITE_FILE = re.compile(r"index\.html|tileset\.json|(?:tiles/[0-9a-f]{2}|page|map)/[a-z0-9-]{1,80}\.[a-z]{2,4}")

_OUTDATED = "outdated.txt"
_BATCH_WEIGHT = 24  # bare tiles that a worker makes at a time
_BUILT_WEIGHT = 12  # bare tiles that are as much work as one with structures
_MIN_BATCHES_FOR_A_POOL = 4
_BATCHES_AHEAD_PER_PROCESS = 2


class SiteReport(NamedTuple):
    """What a site holds, and what had to change."""

    regions: int
    files: int
    written: int
    removed: int


def check_publishable(world: World, options: SiteOptions) -> None:
    """Refuse a world or an option that can give no site. This is quick, and so comes before any bake."""
    options.teleport_prefix()
    options.library_prefix()
    refuse_wrapping(world)
    refuse_empty(world)
    excluded_cells(world, options.exclude)


def refuse_shared_folder(world: World, folder: Path) -> None:
    """Refuse a site's folder that holds the world, or lies in it. A web host would give out the originals."""
    world_folder = world.folder.resolve()
    site_folder = folder.resolve()
    if world_folder.is_relative_to(site_folder) or site_folder.is_relative_to(world_folder):
        raise FarshoreError(
            f"{folder}: a site must lie apart from its world, whose original assets are private. Choose another folder."
        )


@collecting_seldom()
def publish(world: World, folder: Path, options: SiteOptions) -> SiteReport:
    """Write those of the site's files that the folder lacks. The two that lead to all the others change last.

    The world must have been baked for the need EVERY_IMPOSTOR.
    """
    page = Page()
    plan = SitePlan(world, options, page)
    index = page.index_html(plan.facts, options)
    lasting = plan.tilesets.files | page.files
    in_use = lasting.keys() | plan.tilesets.contents.keys()

    with exporting_into(folder) as site:
        site.trusts_files = True  # No server draws its own map into a site.
        present = site.earlier.files
        _put_contents(world, site, {name: own for name, own in plan.tilesets.contents.items() if name not in present})
        for name in lasting.keys() - present.keys():
            site.put(name, lasting[name])
        map_tiles = put_map_tiles(world, site, plan.cells, MAP_FOLDER)
        for name, content in ((TILESET, plan.tileset), (INDEX, index)):
            if name not in present or (folder / name).read_bytes() != content:
                site.put(name, content)
        _withdraw_outdated(site, in_use, plan.region_names)
    files = len(in_use) + map_tiles.total + 2
    return SiteReport(len(plan.region_names), files, site.written_count, site.removed_count)


def _put_contents(world: World, site: ExportFolder, contents: Mapping[str, Content]) -> None:
    batches = _in_batches(contents)
    processes = default_processes()
    work = partial(glb_files, world.folder)
    with worker_pool(processes) if len(batches) >= _MIN_BATCHES_FOR_A_POOL else nullcontext() as pool:
        made = map_in_order(
            work, (list(batch.values()) for batch in batches), pool, _BATCHES_AHEAD_PER_PROCESS * processes
        )
        for batch, files in zip(batches, track(made, "Writing tiles", len(batches)), strict=True):
            for name, content in zip(batch, files, strict=True):
                site.put(name, content)


def _in_batches(contents: Mapping[str, Content]) -> list[dict[str, Content]]:
    batches: list[dict[str, Content]] = []
    room = 0
    for name, content in contents.items():
        if room <= 0:
            batches.append({})
            room = _BATCH_WEIGHT
        batches[-1][name] = content
        room -= _BUILT_WEIGHT if content.built else 1
    return batches


def _withdraw_outdated(site: ExportFolder, in_use: Collection[str], region_names: Collection[str]) -> None:
    """Keep the last version's files for one more, since a visitor may be in it. A region that has left goes at once."""
    has_lost_cells = bool(site.withdrawn)  # Those are its map tiles.
    if not (site.written_count or has_lost_cells):
        return
    present = site.earlier.files
    unused = {name for name in present if name.startswith(LASTING_FOLDERS) and name not in in_use}
    old_lists = [site.path_of(name).read_bytes() for name in unused if name.startswith(PAGE_FOLDER + REGION_LIST)]
    has_lost_regions = has_lost_cells or not all(lists_only(old, region_names) for old in old_lists)
    site.withdrawn |= unused if has_lost_regions else unused.intersection(_outdated_before(site))
    if kept := unused - site.withdrawn:
        site.put(_OUTDATED, "\n".join(sorted(kept)).encode())
    elif _OUTDATED in present:
        site.withdrawn.add(_OUTDATED)


def _outdated_before(site: ExportFolder) -> list[str]:
    return site.path_of(_OUTDATED).read_text("ascii", "replace").split() if _OUTDATED in site.earlier.files else []
