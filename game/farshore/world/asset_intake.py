"""The costly part of taking in a grid's assets and prims. It needs no knowledge of the import, so workers can do it."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from farshore.formats.errors import FormatError
from farshore.formats.objects.llmesh import read_mesh
from farshore.formats.objects.materials import read_material
from farshore.formats.objects.textures import decode_texture, is_cut_short, read_header
from farshore.geometry.material_assets import textures_in
from farshore.geometry.prim_measures import extents, materials_of
from farshore.geometry.prims import Prim
from farshore.world.store import AssetId, Store, asset_id
from farshore.world.stored_materials import material_textures
from farshore.world.stored_prims import pack_prims

Use = Literal["texture", "mesh", "sculpt map", "material"]

_MESH_STARTS = (b"{", b"<")  # of its header, or of the line that may come before that


class CheckedAsset(NamedTuple):
    """What is known of a grid's asset once it has been checked. Unless it is broken, its content is in the store."""

    uuid: str
    asset: AssetId
    why_broken: str | None = None
    is_cut_short: bool = False
    textures: set[str] | None = None  # the UUIDs of those that it names, if it is a material


class AssetIntake(NamedTuple):
    """Checks a grid's assets, and writes them. An AssetWriter then decides which of them the world keeps."""

    store: Store
    dry_run: bool

    def take(self, uuid: str, content: bytes, kind: str) -> CheckedAsset:
        """Check and store a "texture", a "mesh" or a "material". One that is in the store is not decoded again."""
        asset = asset_id(content)
        is_held = self.store.is_whole(asset)
        try:
            _check(content, kind, is_held)
        except FormatError as error:
            cause = str(error).partition(". ")[0].rstrip(".")  # Its remedy is for a file of the user's own.
            return CheckedAsset(uuid, asset, why_broken=cause)
        if not is_held and not self.dry_run:
            self.store.put(content, asset)
        textures = material_textures(content) if kind == "material" else None
        return CheckedAsset(uuid, asset, is_cut_short=is_cut_short(content), textures=textures)


def _check(content: bytes, kind: str, is_held: bool) -> None:
    """Raise a FormatError if an asset is unusable. One that is held has passed, so only its kind is checked."""
    if kind == "material":
        read_material(content)
    elif kind == "mesh":
        if not (is_held and content.startswith(_MESH_STARTS)):
            read_mesh(content)
    elif is_held:
        read_header(content)
    else:
        decode_texture(content, 1)  # Its smallest size costs a sixtieth of the whole.


class Uses(NamedTuple):
    """The grid's UUIDs of the assets that some prims name."""

    textures: set[str]
    shapes: dict[str, Use]  # meshes and sculpt maps
    legacy_materials: set[str]
    gltf_materials: set[str]


def uses_of(prims: Iterable[Prim]) -> Uses:
    """Return what these prims name. The textures that only their glTF materials name are not among it."""
    uses = Uses(textures=set(), shapes={}, legacy_materials=set(), gltf_materials=set())
    distinct_faces = set()
    for prim in prims:
        distinct_faces.add((materials_of(prim), prim.inline_materials))
        if prim.sculpt:
            uses.shapes[prim.sculpt.asset] = "mesh" if prim.sculpt.is_mesh else "sculpt map"
        for gltf_face in prim.gltf_faces:
            uses.gltf_materials.add(gltf_face.material)
            uses.textures.update(textures_in(gltf_face.override))
    for faces, inline_materials in distinct_faces:
        uses.textures.update(face.texture for face in faces)
        named = {face.legacy_material for face in faces if face.legacy_material}
        uses.legacy_materials.update(named.difference(dict(inline_materials)))
    return uses


class PackedObjects(NamedTuple):
    """One cell's prims, ready to be stored."""

    content: bytes
    uses: Uses
    reach: tuple[float, ...]  # as in StoredObjects


def pack_objects(prims: Sequence[Prim]) -> PackedObjects:
    """Pack one cell's prims, which are placed from its corner."""
    boxes = extents(prims)
    reach = np.concatenate([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]).round(2).tolist()
    return PackedObjects(pack_prims(prims), uses_of(prims), tuple(reach))
