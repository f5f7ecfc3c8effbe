"""Batches: numbered folders of files to upload. The targets `dae`, `glb` and `sculpt` write these."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from farshore.common.workers import map_with_progress
from farshore.exporting.asset_names import lasting_name, place_in
from farshore.exporting.assumed_places import ask_for_place, assumed_among
from farshore.exporting.choosing import baked_miniatures, baked_region
from farshore.exporting.folder import ExportFolder, exporting_into
from farshore.exporting.manifest import ExportedObject
from farshore.exporting.miniatures import Miniature
from farshore.exporting.report import describe_export, describe_masks
from farshore.exporting.targets.interface import ExportOptions
from farshore.exporting.textures import texture_files
from farshore.exporting.uploads import uploaded
from farshore.formats.scenes import SceneTexture
from farshore.world.store import Store
from farshore.world.world import World

_BATCH_FILE = re.compile(r"batch(?P<batch>\d+)/(?P<name>[^/]+)")


class ShapeFiles(NamedTuple):
    """The files of one miniature, before they are given a batch."""

    files: dict[str, bytes]  # by name
    entry: ExportedObject  # for the manifest


class ShapeFormat(Protocol):
    """A form in which a grid takes a miniature's shape. It is sent to worker processes."""

    @property
    def is_sculpt(self) -> bool:
        """Whether it is a sculpt map, and not a mesh."""

    @property
    def advice(self) -> str:
        """How the files are uploaded."""

    def encode(
        self, store: Store, miniature: Miniature, textures: Mapping[str, SceneTexture], options: ExportOptions
    ) -> ShapeFiles:
        """Return the files of a miniature's shape. `textures` holds those that are still to be uploaded."""


class _Pending(NamedTuple):
    """A miniature, and those of its assets that have not been uploaded."""

    miniature: Miniature
    asset_names: dict[str, str]  # by prefix


def export_batches(world: World, folder: Path, options: ExportOptions, shape_format: ShapeFormat) -> list[str]:
    """Write the assets that have no recorded upload, and return the lines to show to the user.

    A whole world replaces all earlier batches, which could be uploaded by mistake. One region replaces only its own
    earlier files.
    """
    miniatures = [baked_region(world, options.region)] if options.region else baked_miniatures(world)
    if shape_format.is_sculpt:
        miniatures = [miniature.as_sculpt() for miniature in miniatures]
    region = miniatures[0] if options.region else None
    with exporting_into(folder) as export_folder:
        uuids = {} if options.everything else uploaded(world, options.grid, region).uuids
        if region:
            first_batch = _make_room_for_region(region, export_folder, options.batch)
        else:
            export_folder.superseded.update(filter(_BATCH_FILE.fullmatch, export_folder.earlier.files))
            first_batch = 1
        encode = partial(_encode, world.derived, shape_format, options)
        for number, encoded in enumerate(map_with_progress(encode, _pending(miniatures, uuids), "Exporting")):
            _put_in_batch(export_folder, encoded, first_batch + number // options.batch)
    if not export_folder.objects:
        return ["Nothing has changed since the last recorded upload. --everything exports it all."]
    lines = describe_export(export_folder, folder, options.land_impact)
    lines += [shape_format.advice, *describe_masks(export_folder)]
    if assumed := assumed_among(world, miniatures):
        lines.append(f"These can be rezzed, but not put in an index. {ask_for_place(assumed)}")
    return lines


def _make_room_for_region(region: Miniature, export_folder: ExportFolder, batch_size: int) -> int:
    """Mark a region's earlier files as superseded. Return the batch that held them, or else the last one with room."""
    own_places = {place_in(region.asset_names()[region.shape_prefix])}
    for entry in export_folder.earlier.objects:
        if entry.name == region.name and entry.lod == 0:  # The region may have moved since.
            own_places.update(map(place_in, entry.assets))

    places_by_batch = defaultdict(set)
    for file in filter(None, map(_BATCH_FILE.fullmatch, export_folder.earlier.files)):
        place = place_in(file["name"])
        places_by_batch[int(file["batch"])].add(place)
        if place in own_places:
            export_folder.superseded.add(file.string)

    own_batches = [batch for batch, places in places_by_batch.items() if places & own_places]
    if own_batches:
        return min(own_batches)
    last = max(places_by_batch, default=1)
    return last if len(places_by_batch[last]) < batch_size else last + 1


def _pending(miniatures: Sequence[Miniature], uuids: Mapping[str, str]) -> list[_Pending]:
    pending = []
    for miniature in miniatures:
        names = {prefix: name for prefix, name in miniature.asset_names().items() if lasting_name(name) not in uuids}
        if names:
            pending.append(_Pending(miniature, names))
    return pending


def _put_in_batch(export_folder: ExportFolder, encoded: ShapeFiles, batch_number: int) -> None:
    batch = f"batch{batch_number:03}"
    files = {f"{batch}/{name}": content for name, content in encoded.files.items()}
    for name, content in files.items():
        export_folder.put(name, content)
    export_folder.objects.append(replace(encoded.entry, batch=batch, files=list(files)))


def _encode(store: Store, shape_format: ShapeFormat, options: ExportOptions, pending: _Pending) -> ShapeFiles:
    """Make the files of a miniature's pending assets. This may run in a worker process."""
    miniature, names = pending
    every_texture = texture_files(store, miniature, options.texture_size)
    textures = {prefix: file for prefix, file in every_texture.items() if prefix in names}
    files = {texture.file_name: texture.content for texture in textures.values()}
    if miniature.shape_prefix not in names:
        return ShapeFiles(files, ExportedObject(name=miniature.name, lod=miniature.lod, assets=list(names.values())))
    shape = shape_format.encode(store, miniature, textures, options)
    every_name = miniature.asset_names()
    face_textures = [every_name[prefixes.colour] for prefixes in miniature.face_prefixes]
    return ShapeFiles(
        files | shape.files, replace(shape.entry, assets=list(names.values()), face_textures=face_textures)
    )
