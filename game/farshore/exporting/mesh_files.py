"""A miniature's mesh as the files that a grid's uploader takes: one for each slot, and one for physics."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from farshore.exporting.asset_names import MESH_PREFIX
from farshore.exporting.batches import ShapeFiles
from farshore.exporting.face_materials import MASK_CUTOFF
from farshore.exporting.manifest import ExportedObject
from farshore.exporting.miniatures import Miniature
from farshore.exporting.slots import fill_slots, prim_size
from farshore.exporting.targets.interface import ExportOptions
from farshore.exporting.textures import scene_materials, textured_object
from farshore.formats.scenes import SceneMaterial, SceneObject, SceneTexture
from farshore.geometry.material_assets import AlphaMode
from farshore.geometry.meshes import PrimMesh, join_meshes, triangle_count
from farshore.geometry.prim_shapes import swept
from farshore.geometry.prims import PrimShape
from farshore.world.store import Store

_SLOT_SUFFIXES = ("", "_LOD2", "_LOD1", "_LOD0")  # by which the uploader finds High, Medium, Low and Lowest
_PHYSICS_SUFFIX = "_PHYS"
_PHYSICS_MATERIAL = SceneMaterial("face0", colour=None)


class MeshFormat(NamedTuple):
    """A file format that the uploader reads."""

    extension: str  # with its dot
    write: Callable[[SceneObject], bytes]  # It is sent to worker processes, so it cannot be a lambda.

    @property
    def is_sculpt(self) -> bool:
        return False

    @property
    def advice(self) -> str:
        """How the files are uploaded."""
        return (
            'Upload the textures by themselves, and each model without "Include textures", which would lose their '
            "names. In Second Life, an index needs --format sculpt."
        )

    def encode(
        self, store: Store, miniature: Miniature, textures: Mapping[str, SceneTexture], options: ExportOptions
    ) -> ShapeFiles:
        """Return the files of a miniature's mesh, with those of its textures that are given."""
        name = miniature.asset_names()[MESH_PREFIX]
        slots = fill_slots(store, miniature, options)
        size = prim_size(miniature, options.size)
        materials = scene_materials(miniature, textures)
        objects = [
            textured_object(name + suffix, mesh, materials, size)
            for suffix, mesh in zip(_SLOT_SUFFIXES, slots.meshes, strict=True)
        ]
        objects.append(textured_object(name + _PHYSICS_SUFFIX, _physics_box(), [_PHYSICS_MATERIAL], size))
        masked_faces = [face for face, material in enumerate(materials) if material.alpha_mode is AlphaMode.MASK]
        entry = ExportedObject(
            name=miniature.name,
            lod=miniature.lod,
            size=size,
            triangles=[triangle_count(mesh) for mesh in slots.meshes],
            land_impact=round(slots.land_impact, 1),
            masked_faces=masked_faces,
            mask_cutoff=MASK_CUTOFF if masked_faces else None,
        )
        return ShapeFiles({each.name + self.extension: self.write(each) for each in objects}, entry)


def _physics_box() -> PrimMesh:
    """Return the unit cube as one face. It is the cheapest shape for a grid to collide with."""
    return [join_meshes([face for face in swept(PrimShape(), 1) if face])]
