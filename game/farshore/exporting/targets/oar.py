"""The target `oar`: one archive for OpenSimulator, with Sharpview's index beside it.

The archive holds the meshes and textures of all the miniatures, and the prims of a table-top model of one group.
"""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from farshore.common.wording import plain_text
from farshore.common.workers import map_with_progress
from farshore.exporting.asset_names import MESH_PREFIX
from farshore.exporting.choosing import baked_miniatures, baked_region
from farshore.exporting.face_materials import MASK_CUTOFF
from farshore.exporting.folder import ExportFolder, exporting_into
from farshore.exporting.manifest import ExportedObject
from farshore.exporting.miniatures import Miniature
from farshore.exporting.report import describe_export
from farshore.exporting.sharpview import sharpview_index
from farshore.exporting.slots import fill_slots
from farshore.exporting.targets.interface import ExportOptions
from farshore.exporting.textures import texture_files
from farshore.formats.oar_writing import OarWriter, grid_texture, writing_oar
from farshore.formats.objects.llmesh import write_mesh
from farshore.geometry.material_assets import AlphaMode, LegacyMaterial
from farshore.geometry.materials import Material, write_materials
from farshore.geometry.prim_builders import plain, standing_prim
from farshore.geometry.prims import MESH, Prim, Sculpt
from farshore.world.cells import Block
from farshore.world.store import Store
from farshore.world.summary import main_group
from farshore.world.world import World

_DEFAULT_GRID = "opensim"
# All faces with cutouts share this material. Glass needs none, since a grid blends any other texture that has alpha.
_MASK = LegacyMaterial(AlphaMode.MASK, MASK_CUTOFF)
_MASK_UUID = str(uuid.uuid5(uuid.NAMESPACE_OID, f"mask {MASK_CUTOFF}"))

# The table-top model, in metres within the region that the archive is loaded into.
_REGION_MIDDLE = 128
_MAX_MODEL_WIDTH = 240.0  # This leaves room to walk round it.
_SEA_LEVEL = 30.0  # This is clear of a new region's ground and water.
_SEA_THICKNESS = 0.01  # the thinnest that a prim can be
_TABLE_THICKNESS = 0.5
_TABLE_DROP = 0.52  # from the lowest ground to the table's underside, which leaves a gap so that they do not flicker
_TABLE_MARGIN = 1  # by how much the table is wider than the model
_SEA_TINT = (30, 84, 120, 215)
_TABLE_COLOUR = (128, 90, 58)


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
    if options.region:
        miniatures = [baked_region(world, options.region)]
        on_table = miniatures
    else:
        group = main_group(world)
        miniatures = baked_miniatures(world)
        on_table = [miniature for miniature in miniatures if miniature.lod == 0 and miniature.group == group]
    uuids = _new_uuids(miniatures, options)

    with exporting_into(folder) as export_folder:
        files = _files_sparing_other_regions(miniatures[0], export_folder) if options.region else _FileNames()
        with export_folder.writing(files.archive) as file, writing_oar(file) as archive:
            export_folder.objects += _add_assets(archive, world.derived, miniatures, uuids, options, files)
            archive.add_material(_MASK_UUID, _MASK)
            for name, prim in _table_top_model(on_table, options.size, uuids):
                archive.add_object(name, prim)
        index = sharpview_index(miniatures, (options.grid or _DEFAULT_GRID).lower(), uuids)
        export_folder.put(files.sharpview_index, json.dumps(index, indent=1).encode())

    path = folder / files.archive
    return [
        *describe_export(export_folder, path, options.land_impact),
        "In OpenSimulator's console, run the line below. Without --merge, it would wipe the region.",
        f'  load oar --merge "{path.absolute()}"',
    ]


def _files_sparing_other_regions(region: Miniature, export_folder: ExportFolder) -> _FileNames:
    """Return the usual file names, unless those files hold other regions. Then the region's cell is added to them."""
    if export_folder.names_held_in(_FileNames()) in (None, {region.name}):
        return _FileNames()
    stem = f"miniatures-{region.block.col}-{region.block.row}"
    return _FileNames(f"{stem}.oar", f"{stem}.json")


def _new_uuids(miniatures: Sequence[Miniature], options: ExportOptions) -> dict[str, str]:
    """Return a UUID for each asset, by its lasting name. The same asset gets the same UUID in every export."""
    # Under a budget, a mesh depends on these options too, and a grid never replaces an asset that it already has.
    budget = (options.size, options.land_impact) if options.land_impact else None
    return {
        name: str(uuid.uuid5(uuid.NAMESPACE_OID, f"{name} {budget}"))
        for miniature in miniatures
        for name in miniature.lasting_names().values()
    }


def _add_assets(
    archive: OarWriter,
    store: Store,
    miniatures: Sequence[Miniature],
    uuids: Mapping[str, str],
    options: ExportOptions,
    files: _FileNames,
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
        entries.append(ExportedObject(name=miniature.name, lod=miniature.lod, land_impact=impact, files=list(files)))
    return entries


def _encode_assets(store: Store, options: ExportOptions, miniature: Miniature) -> _GridAssets:
    slots = fill_slots(store, miniature, options)
    textures = {prefix: grid_texture(file.content) for prefix, file in texture_files(store, miniature).items()}
    return _GridAssets(write_mesh(slots.meshes), textures, slots.land_impact)


def _table_top_model(regions: Sequence[Miniature], size: float, uuids: Mapping[str, str]) -> Iterator[tuple[str, Prim]]:
    """Yield the name and prim of each region, of their sea and of the table. A cell is at most `size` metres wide."""
    block = Block.union(region.block for region in regions)
    water = regions[0].water
    cell_width = regions[0].cell_width
    scale = min(size, _MAX_MODEL_WIDTH / max(block.cols, block.rows)) / cell_width
    width = block.cols * cell_width * scale
    depth = block.rows * cell_width * scale
    origin = np.array([_REGION_MIDDLE - width / 2, _REGION_MIDDLE - depth / 2, _SEA_LEVEL - water * scale])

    for region in regions:
        box = region.box_from(block)
        position = tuple((origin + box.middle * scale).tolist())
        sides = tuple((box.size * scale).tolist())
        mesh = Sculpt(uuids[region.lasting_names()[MESH_PREFIX]], MESH)
        faces = _texture_entry(region, uuids)
        yield plain_text(region.name), Prim(position, sides, faces=faces, sculpt=mesh, phantom=True)

    sea_foot = (_REGION_MIDDLE, _REGION_MIDDLE, _SEA_LEVEL - _SEA_THICKNESS)
    yield "Miniature sea", standing_prim(sea_foot, (width, depth, _SEA_THICKNESS), Material(tint=_SEA_TINT))

    lowest_ground = min(region.span.base for region in regions)
    sea_depth = max(water - lowest_ground, 1)  # The table stays under the sea even where all the land is dry.
    table_foot = (_REGION_MIDDLE, _REGION_MIDDLE, _SEA_LEVEL - sea_depth * scale - _TABLE_DROP)
    table_size = (width + _TABLE_MARGIN, depth + _TABLE_MARGIN, _TABLE_THICKNESS)
    yield "Miniature table", standing_prim(table_foot, table_size, plain(_TABLE_COLOUR))


def _texture_entry(region: Miniature, uuids: Mapping[str, str]) -> bytes:
    names = region.lasting_names()
    faces = []
    for material, prefixes in zip(region.materials, region.face_prefixes, strict=True):
        mask = _MASK_UUID if material.alpha_mode is AlphaMode.MASK else None
        faces.append(Material(uuids[names[prefixes.colour]], legacy_material=mask))
    return write_materials(faces)
