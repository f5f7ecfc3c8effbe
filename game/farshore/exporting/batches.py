"""Numbered folders of files for a grid's uploader."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from farshore.baking.workers import each
from farshore.exporting.folder import ExportFolder
from farshore.exporting.miniatures import Miniature, lasting_name, place_in
from farshore.exporting.pictures import dressed, pictures_of
from farshore.exporting.slots import ExportOptions, prim_size, slots_of
from farshore.formats.dae_writing import write_dae
from farshore.formats.scenes import write_glb
from farshore.geometry.meshes import join_meshes, triangle_count
from farshore.geometry.prim_shapes import swept
from farshore.geometry.prims import PrimShape
from farshore.world.store import Store

_SUFFIXES = ("", "_LOD2", "_LOD1", "_LOD0")
_BATCH_FILE = re.compile(r"batch(?P<batch>\d+)/(?P<name>[^/]+)")

_Wanted = tuple[Miniature, dict[str, str]]  # with the names of its assets to write, by their prefixes


def export_batches(
    store: Store,
    items: Sequence[Miniature],
    uuids: Mapping[str, str],
    kind: str,
    options: ExportOptions,
    export_folder: ExportFolder,
) -> None:
    """Write the assets that have no UUID yet. They replace all earlier batches, which could be uploaded by mistake."""
    export_folder.superseded.update(filter(_BATCH_FILE.fullmatch, export_folder.earlier.files))
    _write(store, _wanted(items, uuids), kind, options, export_folder, first_batch=1)


def export_region_batch(
    store: Store,
    region: Miniature,
    uuids: Mapping[str, str],
    kind: str,
    options: ExportOptions,
    export_folder: ExportFolder,
) -> None:
    """Write one region's assets that have no UUID yet, in place of its own earlier files and of no others."""
    places = {place_in(region.assets()["RM"])}
    for one in export_folder.earlier.objects:  # It may have moved since.
        if one["name"] == region.name and one["lod"] == 0:
            places.update(map(place_in, one.get("assets", ())))

    places_by_batch = defaultdict(set)
    for file in filter(None, map(_BATCH_FILE.fullmatch, export_folder.earlier.files)):
        place = place_in(file["name"])
        places_by_batch[int(file["batch"])].add(place)
        if place in places:
            export_folder.superseded.add(file.string)

    own_batches = [batch for batch, held in places_by_batch.items() if held & places]
    last = max(places_by_batch, default=1)
    with_room = last if len(places_by_batch[last]) < options.batch else last + 1
    _write(store, _wanted([region], uuids), kind, options, export_folder, min(own_batches, default=with_room))


def _wanted(items: Sequence[Miniature], uuids: Mapping[str, str]) -> list[_Wanted]:
    return [
        (item, names)
        for item in items
        if (names := {prefix: name for prefix, name in item.assets().items() if lasting_name(name) not in uuids})
    ]


def _write(
    store: Store,
    wanted: list[_Wanted],
    kind: str,
    options: ExportOptions,
    export_folder: ExportFolder,
    first_batch: int,
) -> None:
    for number, (files, facts) in enumerate(each(partial(_files, store, kind, options), wanted, "Exporting")):
        batch = f"batch{first_batch + number // options.batch:03}"
        for name, content in files.items():
            export_folder.put(f"{batch}/{name}", content)
        export_folder.objects.append(facts | {"batch": batch, "files": [f"{batch}/{name}" for name in files]})


def _files(store: Store, kind: str, options: ExportOptions, wanted: _Wanted) -> tuple[dict[str, bytes], dict[str, Any]]:
    """And what the manifest says of them."""
    item, names = wanted
    pictures = {prefix: picture for prefix, picture in pictures_of(store, item).items() if prefix in names}
    files, facts = dict(pictures.values()), {"name": item.name, "lod": item.lod, "assets": list(names.values())}
    if name := names.get("RM"):
        (slots, impact), size = slots_of(store, item, options), prim_size(item, options.size)
        pieces = [dressed(name + suffix, own, pictures, size) for suffix, own in zip(_SUFFIXES, slots, strict=True)]
        pieces.append(
            dressed(name + "_PHYS", [join_meshes([face for face in swept(PrimShape(), 1) if face])], {}, size)
        )
        files |= {f"{piece.name}.{kind}": write_dae(piece) if kind == "dae" else write_glb([piece]) for piece in pieces}
        facts |= {"size": size, "triangles": list(map(triangle_count, slots)), "land_impact": round(impact, 1)}
    return files, facts
