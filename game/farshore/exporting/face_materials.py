"""The materials of a miniature's faces. They follow from the index alone, since the names of its assets do."""

from collections.abc import Mapping
from typing import NamedTuple

from farshore.formats.objects.llmesh import MAX_MESH_FACES
from farshore.geometry.material_assets import AlphaMode
from farshore.world.export_queries import StoredImpostor, with_bare_ground
from farshore.world.records import Alpha, BakedTexture, Level
from farshore.world.store import AssetId

# The least alpha, of 255, that a mask keeps. It is under a half, or leaves would thin out as their mipmaps blur.
MASK_CUTOFF = 90

_COARSEST_FIRST = (Level.TILE, Level.MEDIUM, Level.HIGH)


class MiniatureMaterial(NamedTuple):
    """The textures of one face of a miniature, as derived assets, and what the alpha of its colour means."""

    colour: AssetId
    emissive: AssetId | None
    alpha_mode: AlphaMode = AlphaMode.NONE

    @property
    def has_alpha(self) -> bool:
        """Whether its colour is exported with a fourth channel."""
        return self.alpha_mode is not AlphaMode.NONE


def face_materials(impostors: Mapping[Level, StoredImpostor]) -> list[MiniatureMaterial]:
    """Return the material of each face: the picture from above, the ground under any structures, and their atlases.

    Each level has one face for its glass, and one for all else. A `high` has two of those, as it can overfill one.
    """
    levels = [impostors[level] for level in _COARSEST_FIRST if level in impostors]
    ground = with_bare_ground(impostors)
    materials = [ground_material(levels[0]), ground_material(ground)]
    for impostor in levels:
        materials += structure_materials(impostor)
    materials = list(dict.fromkeys(materials))
    if Level.HIGH in impostors:
        materials += [material for material in structure_materials(impostors[Level.HIGH]) if not _is_glass(material)][
            :1
        ]
    if len(materials) > MAX_MESH_FACES:
        # Only glass at all three levels comes to nine. That of the `tile` shows least, and joins its other face.
        materials.remove(next(filter(_is_glass, materials)))
    return materials


def ground_material(impostor: StoredImpostor) -> MiniatureMaterial:
    """Return the material of an impostor's ground."""
    ground = impostor.faces[0]
    return MiniatureMaterial(ground.colour, ground.emissive)


def structure_materials(impostor: StoredImpostor) -> list[MiniatureMaterial]:
    """Return the material of each texture of an impostor's structures, from 1 on. Texture 0 is the ground's."""
    structures = impostor.viewer_data.structures
    if structures is None:
        return []
    _, *atlas = structures.textures
    has_cutouts = any(texture.alpha is Alpha.CUTOUT for texture in atlas)
    emissive = impostor.faces[-1].emissive

    def alpha_mode(texture: BakedTexture) -> AlphaMode:
        if texture.alpha is Alpha.BLENDED:
            return AlphaMode.BLEND
        return AlphaMode.MASK if has_cutouts else AlphaMode.NONE

    return [MiniatureMaterial(texture.asset, emissive, alpha_mode(texture)) for texture in atlas]


def _is_glass(material: MiniatureMaterial) -> bool:
    return material.alpha_mode is AlphaMode.BLEND
