"""Batches: numbered folders of meshes and textures for a grid's uploader. The targets `dae` and `glb` write these."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from farshore.common.workers import map_with_progress
from farshore.exporting.asset_names import MESH_PREFIX, lasting_name, place_in
from farshore.exporting.choosing import baked_miniatures, baked_region
from farshore.exporting.face_materials import MASK_CUTOFF
from farshore.exporting.folder import ExportFolder, exporting_into
from farshore.exporting.manifest import ExportedObject
from farshore.exporting.miniatures import Miniature
from farshore.exporting.report import describe_export, describe_masks
from farshore.exporting.slots import fill_slots, prim_size
from farshore.exporting.targets.interface import ExportOptions
from farshore.exporting.textures import scene_materials, texture_files, textured_object
from farshore.exporting.uploads import uploaded
from farshore.formats.scenes import SceneMaterial, SceneObject
from farshore.geometry.material_assets import AlphaMode
from farshore.geometry.meshes import PrimMesh, join_meshes, triangle_count
from farshore.geometry.prim_shapes import swept
from farshore.geometry.prims import PrimShape
from farshore.world.store import Store
from farshore.world.world import World

_SLOT_SUFFIXES = ("", "_LOD2", "_LOD1", "_LOD0")  # by which the uploader finds High, Medium, Low and Lowest
_PHYSICS_SUFFIX = "_PHYS"
_PHYSICS_MATERIAL = SceneMaterial("face0", colour=None)
_BATCH_FILE = re.compile(r"batch(?P<batch>\d+)/(?P<name>[^/]+)")


class MeshFormat(NamedTuple):
    """A file format that the uploader reads."""

    extension: str  # with its dot
    write: Callable[[SceneObject], bytes]  # It is sent to worker processes, so it cannot be a lambda.


class _Pending(NamedTuple):
    """A miniature, and those of its assets that have not been uploaded."""

    miniature: Miniature
    asset_names: dict[str, str]  # by prefix


class _Encoded(NamedTuple):
    """The files of one miniature, before they are given a batch."""

    files: dict[str, bytes]  # by name
    entry: ExportedObject  # for the manifest


def export_batches(world: World, folder: Path, options: ExportOptions, mesh_format: MeshFormat) -> list[str]:
    """Write the assets that have no recorded upload, and return the lines to show to the user.

    A whole world replaces all earlier batches, which could be uploaded by mistake. One region replaces only its own
    earlier files.
    """
    region = baked_region(world, options.region) if options.region else None
    miniatures = [region] if region else baked_miniatures(world)
    with exporting_into(folder) as export_folder:
        uuids = {} if options.everything else uploaded(world, options.grid, region).uuids
        if region:
            first_batch = _make_room_for_region(region, export_folder, options.batch)
        else:
            export_folder.superseded.update(filter(_BATCH_FILE.fullmatch, export_folder.earlier.files))
            first_batch = 1
        encode = partial(_encode, world.derived, mesh_format, options)
        for number, encoded in enumerate(map_with_progress(encode, _pending(miniatures, uuids), "Exporting")):
            _put_in_batch(export_folder, encoded, first_batch + number // options.batch)
    if not export_folder.objects:
        return ["Nothing has changed since the last recorded upload. --everything exports it all."]
    return describe_export(export_folder, folder, options.land_impact) + describe_masks(export_folder)


def _make_room_for_region(region: Miniature, export_folder: ExportFolder, batch_size: int) -> int:
    """Mark a region's earlier files as superseded. Return the batch that held them, or else the last one with room."""
    own_places = {place_in(region.asset_names()[MESH_PREFIX])}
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


def _put_in_batch(export_folder: ExportFolder, encoded: _Encoded, batch_number: int) -> None:
    batch = f"batch{batch_number:03}"
    files = {f"{batch}/{name}": content for name, content in encoded.files.items()}
    for name, content in files.items():
        export_folder.put(name, content)
    export_folder.objects.append(replace(encoded.entry, batch=batch, files=list(files)))


def _encode(store: Store, mesh_format: MeshFormat, options: ExportOptions, pending: _Pending) -> _Encoded:
    """Make the files of a miniature's pending assets. This may run in a worker process."""
    miniature, names = pending
    textures = {prefix: file for prefix, file in texture_files(store, miniature).items() if prefix in names}
    files = {texture.file_name: texture.content for texture in textures.values()}
    entry = ExportedObject(name=miniature.name, lod=miniature.lod, assets=list(names.values()))
    if MESH_PREFIX not in names:
        return _Encoded(files, entry)

    slots = fill_slots(store, miniature, options)
    size = prim_size(miniature, options.size)
    materials = scene_materials(miniature, textures)
    objects = [
        textured_object(names[MESH_PREFIX] + suffix, mesh, materials, size)
        for suffix, mesh in zip(_SLOT_SUFFIXES, slots.meshes, strict=True)
    ]
    objects.append(textured_object(names[MESH_PREFIX] + _PHYSICS_SUFFIX, _physics_box(), [_PHYSICS_MATERIAL], size))
    for scene_object in objects:
        files[scene_object.name + mesh_format.extension] = mesh_format.write(scene_object)
    masked_faces = [face for face, material in enumerate(materials) if material.alpha_mode is AlphaMode.MASK]
    entry = replace(
        entry,
        size=size,
        triangles=[triangle_count(mesh) for mesh in slots.meshes],
        land_impact=round(slots.land_impact, 1),
        masked_faces=masked_faces,
        mask_cutoff=MASK_CUTOFF if masked_faces else None,
    )
    return _Encoded(files, entry)


def _physics_box() -> PrimMesh:
    """Return the unit cube as one face. It is the cheapest shape for a grid to collide with."""
    return [join_meshes([face for face in swept(PrimShape(), 1) if face])]
