"""The target `oar`: one archive for OpenSimulator, with Sharpview's index beside it.

The archive holds the meshes and textures of all the miniatures, and the prims of a table-top model of one group.
"""

import json
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from farshore.common.wording import plain_text
from farshore.common.workers import map_with_progress
from farshore.exporting.asset_names import MESH_PREFIX
from farshore.exporting.assumed_places import ask_for_place, assumed_among
from farshore.exporting.choosing import baked_miniatures, baked_region
from farshore.exporting.face_materials import MASK_CUTOFF
from farshore.exporting.folder import ExportFolder, exporting_into
from farshore.exporting.manifest import ExportedObject, read_manifest
from farshore.exporting.miniatures import Miniature
from farshore.exporting.report import describe_export
from farshore.exporting.sharpview import sharpview_index
from farshore.exporting.slots import fill_slots
from farshore.exporting.table_top import describe_site, table_site, table_top_model
from farshore.exporting.targets.interface import ExportOptions
from farshore.exporting.textures import texture_files
from farshore.exporting.uploads import index_key
from farshore.formats.oar_writing import OarWriter, grid_texture, writing_oar
from farshore.formats.objects.llmesh import write_mesh
from farshore.geometry.material_assets import AlphaMode, LegacyMaterial
from farshore.geometry.materials import Material, write_materials
from farshore.geometry.prims import MESH, Prim, Sculpt
from farshore.world.store import Store
from farshore.world.summary import main_group
from farshore.world.uploads import put_archived
from farshore.world.world import UnwritableError, World

_DEFAULT_GRID = "opensim"
_OBJECT_NAME = "Farshore miniature"  # All have it, so that one command removes them.
# All faces with cutouts share this material. Glass needs none, since a grid blends any other texture that has alpha.
_MASK = LegacyMaterial(AlphaMode.MASK, MASK_CUTOFF)
_MASK_UUID = str(uuid.uuid5(uuid.NAMESPACE_OID, f"mask {MASK_CUTOFF}"))


class _FileNames(NamedTuple):
    """The names of an archive and of its index."""

    archive: str = "miniatures.oar"
    sharpview_index: str = "miniatures.json"


class _GridAssets(NamedTuple):
    """A miniature's assets, in a grid's own formats."""

    mesh: bytes
    textures: dict[str, bytes]  # by the prefix of each one's name
    land_impact: float


def export(world: World, folder: Path, options: ExportOptions) -> list[str]:
    """Write the chosen region, or else all miniatures and a model of the largest group."""
    site = table_site(world, options.table_region, read_manifest(folder))
    if options.region:
        miniatures = [baked_region(world, options.region)]
        on_table = miniatures
    else:
        group = main_group(world)
        miniatures = baked_miniatures(world)
        on_table = [miniature for miniature in miniatures if miniature.lod == 0 and miniature.group == group]
    assumed = assumed_among(world, miniatures)
    uuids = _new_uuids(miniatures, options)
    grid = (options.grid or _DEFAULT_GRID).lower()
    table = table_top_model(world, site, on_table, [_mesh_prim(region, uuids) for region in on_table], options.size)

    with exporting_into(folder) as export_folder:
        files = _files_sparing_other_regions(miniatures[0], export_folder) if options.region else _FileNames()
        written = [files.archive] if assumed else list(files)
        with export_folder.writing(files.archive) as file, writing_oar(file) as archive:
            export_folder.objects += _add_assets(archive, world.derived, miniatures, uuids, options, written)
            archive.add_material(_MASK_UUID, _MASK)
            for description, prim in table.prims:
                archive.add_object(_OBJECT_NAME, description, prim)
        for entry in export_folder.objects:
            entry.table_region = site.name if site else None
        if assumed:  # An earlier index would name assets that the new archive lacks.
            export_folder.superseded |= export_folder.earlier.files.keys() & {files.sharpview_index}
        else:
            index = sharpview_index(miniatures, grid, uuids)
            export_folder.put(files.sharpview_index, json.dumps(index, indent=1).encode())
    with suppress(UnwritableError):  # Only `serve` needs the record.
        put_archived(world, grid, uuids)

    path = folder / files.archive
    return [
        *describe_export(export_folder, path, options.land_impact),
        *([f"No index was written. {ask_for_place(assumed)}"] if assumed else []),
        describe_site(site, table),
        "In OpenSimulator's console, run these lines one at a time. The second removes an earlier table, once you "
        "answer y. Without --merge, the third would wipe the region.",
        f"  change region {plain_text(site.name_on_server) if site else 'NAME'}",
        f'  delete object name "{_OBJECT_NAME}"',
        f'  load oar --merge "{path.absolute()}"',
    ]


def _files_sparing_other_regions(region: Miniature, export_folder: ExportFolder) -> _FileNames:
    """Return the usual file names, unless those files hold other regions. Then the region's cell is added to them."""
    if export_folder.names_held_in(_FileNames()) in (None, {region.name}):
        return _FileNames()
    stem = f"miniatures-{region.block.col}-{region.block.row}"
    return _FileNames(f"{stem}.oar", f"{stem}.json")


def _new_uuids(miniatures: Sequence[Miniature], options: ExportOptions) -> dict[str, str]:
    """Return each asset's UUID, as GridUploads holds it. The same asset gets the same UUID in every export."""
    # An asset depends on these options too, and a grid never replaces one that it already has.
    budget = (options.size, options.land_impact) if options.land_impact else None
    uuids = {}
    for miniature in miniatures:
        for prefix, name in miniature.lasting_names().items():
            settings = budget if prefix == MESH_PREFIX else options.texture_size
            uuids[name] = uuids[index_key(name)] = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{name} {settings}"))
    return uuids


def _add_assets(
    archive: OarWriter,
    store: Store,
    miniatures: Sequence[Miniature],
    uuids: Mapping[str, str],
    options: ExportOptions,
    files: list[str],
) -> list[ExportedObject]:
    """Add each miniature's mesh and textures to the archive, and return their entries for the manifest."""
    entries = []
    encoded = map_with_progress(partial(_encode_assets, store, options), miniatures, "Exporting")
    for miniature, assets in zip(miniatures, encoded, strict=True):
        names = miniature.lasting_names()
        archive.add_mesh(uuids[names[MESH_PREFIX]], assets.mesh)
        for prefix, texture in assets.textures.items():
            archive.add_texture(uuids[names[prefix]], texture)
        impact = round(assets.land_impact, 1)
        entries.append(ExportedObject(name=miniature.name, lod=miniature.lod, land_impact=impact, files=files))
    return entries


def _encode_assets(store: Store, options: ExportOptions, miniature: Miniature) -> _GridAssets:
    slots = fill_slots(store, miniature, options)
    textures = {
        prefix: grid_texture(file.content)
        for prefix, file in texture_files(store, miniature, options.texture_size).items()
    }
    return _GridAssets(write_mesh(slots.meshes), textures, slots.land_impact)


def _mesh_prim(region: Miniature, uuids: Mapping[str, str]) -> Prim:
    """Return a region's miniature as a prim, which has yet to be given its place and size."""
    mesh = Sculpt(uuids[region.lasting_names()[MESH_PREFIX]], MESH)
    return Prim((0, 0, 0), (1, 1, 1), faces=_texture_entry(region, uuids), sculpt=mesh, phantom=True)


def _texture_entry(region: Miniature, uuids: Mapping[str, str]) -> bytes:
    names = region.lasting_names()
    faces = []
    for material, prefixes in zip(region.materials, region.face_prefixes, strict=True):
        mask = _MASK_UUID if material.alpha_mode is AlphaMode.MASK else None
        faces.append(Material(uuids[names[prefixes.colour]], legacy_material=mask))
    return write_materials(faces)
