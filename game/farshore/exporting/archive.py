"""One archive for OpenSimulator: every asset, and a group's regions on a table."""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from farshore.baking.workers import each
from farshore.common.wording import plain_text
from farshore.exporting.folder import ExportFolder
from farshore.exporting.miniatures import Miniature, lasting_name
from farshore.exporting.pictures import pictures_of
from farshore.exporting.slots import ExportOptions, slots_of
from farshore.exporting.uploads import index_reply
from farshore.formats.oar_writing import grid_texture, writing_oar
from farshore.formats.objects.llmesh import write_mesh
from farshore.geometry.materials import Material, write_materials
from farshore.geometry.prim_builders import plain, standing_prim
from farshore.geometry.prims import MESH, Prim, Sculpt
from farshore.world.cells import Block
from farshore.world.store import Store

_TABLE_WIDTH, _TABLE_WATER = 240.0, 30.0  # metres, in the region that it is loaded into


class ArchiveFiles(NamedTuple):
    """The names of an archive and of its index."""

    archive: str = "miniatures.oar"
    sharpview_index: str = "miniatures.json"


def files_for_region(region: Miniature, export_folder: ExportFolder) -> ArchiveFiles:
    """Return the usual names, unless they hold other regions. Then the region's cell is added to them."""
    if export_folder.names_held_in(ArchiveFiles()) in (None, {region.name}):
        return ArchiveFiles()
    stem = f"miniatures-{region.block.col}-{region.block.row}"
    return ArchiveFiles(f"{stem}.oar", f"{stem}.json")


def export_archive(
    store: Store,
    items: Sequence[Miniature],
    group: int,
    grid: str,
    options: ExportOptions,
    export_folder: ExportFolder,
    files: ArchiveFiles,
) -> None:
    """Write the items' assets and a table-top model of `group` as an archive, and their index beside it."""
    uuids = {
        key: str(uuid.uuid5(uuid.NAMESPACE_OID, f"{key} {options.land_impact and options[:2]}"))
        for item in items
        for key in filter(None, map(lasting_name, item.assets().values()))
    }
    with export_folder.writing(files.archive) as file, writing_oar(file) as archive:
        made = each(partial(_assets, store, options), items, "Exporting")
        for item, (mesh, textures, impact) in zip(items, made, strict=True):
            own = _uuids_of(item, uuids)
            archive.add_mesh(own["RM"], mesh)
            for prefix, texture in textures.items():
                archive.add_texture(own[prefix], texture)
            facts = {"name": item.name, "lod": item.lod, "land_impact": round(impact, 1), "files": list(files)}
            export_folder.objects.append(facts)
        for name, prim in _table(
            [item for item in items if item.lod == 0 and item.group == group], options.size, uuids
        ):
            archive.add_object(name, prim)
    export_folder.put(files.sharpview_index, json.dumps(index_reply(items, grid, uuids), indent=1).encode())


def _assets(store: Store, options: ExportOptions, item: Miniature) -> tuple[bytes, dict[str, bytes], float]:
    slots, impact = slots_of(store, item, options)
    textures = {prefix: grid_texture(picture.content) for prefix, picture in pictures_of(store, item).items()}
    return write_mesh(slots), textures, impact


def _uuids_of(item: Miniature, uuids: Mapping[str, str]) -> dict[str, str]:
    return {prefix: uuids[lasting_name(name) or ""] for prefix, name in item.assets().items()}


def _table(regions: Sequence[Miniature], size: float, uuids: Mapping[str, str]) -> Iterator[tuple[str, Prim]]:
    block, water = Block.union(item.block for item in regions), regions[0].water
    scale = min(size, _TABLE_WIDTH / max(block[2:])) / regions[0].width
    width, depth = (count * regions[0].width * scale for count in block[2:])
    corner = np.array([128 - width / 2, 128 - depth / 2, _TABLE_WATER - water * scale])
    for item in regions:
        own, (sides, middle) = _uuids_of(item, uuids), item.placed(block)
        faces = write_materials([Material(own[f"RT{number}"]) for number in range(len(item.materials))])
        place, scaled = tuple((corner + middle * scale).tolist()), tuple((sides * scale).tolist())
        yield plain_text(item.name), Prim(place, scaled, faces=faces, sculpt=Sculpt(own["RM"], MESH), phantom=True)
    floor = _TABLE_WATER + min(min(item.span[0] for item in regions) - water, -1) * scale
    yield (
        "Miniature sea",
        standing_prim((128, 128, _TABLE_WATER - 0.01), (width, depth, 0.01), Material(tint=(30, 84, 120, 215))),
    )
    yield "Miniature table", standing_prim((128, 128, floor - 0.52), (width + 1, depth + 1, 0.5), plain((128, 90, 58)))
