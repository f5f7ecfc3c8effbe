"""The materials that a grid keeps as assets, reduced to what Farshore draws of them.

A world stores overrides and inline materials with their prims, so these fields are part of its format.
"""

from enum import IntEnum

from msgspec import Struct
from msgspec.structs import asdict, replace

BLANK_MATERIAL = "968cbad0-4dad-d64e-71b5-72bf13ad051a"  # Every grid has it, and it has glTF's defaults.
NO_TEXTURE = ""

Pair = tuple[float, float]


class AlphaMode(IntEnum):
    """What a material makes of its texture's alpha. The numbers are those of a legacy material."""

    NONE = 0
    BLEND = 1
    MASK = 2
    EMISSIVE = 3  # Alpha says how much of the colour shines.


class LegacyMaterial(Struct, frozen=True, gc=False):
    """A material from before glTF. It adds an alpha mode to the texture and the tint that its face has."""

    alpha_mode: AlphaMode = AlphaMode.BLEND
    cutoff: int = 0  # the least alpha, of 255, that a mask keeps


class TextureTransform(Struct, frozen=True, gc=False):
    """A KHR_texture_transform: uvs, whose v runs down the picture, are scaled, then turned, then moved."""

    offset: Pair = (0.0, 0.0)
    scale: Pair = (1.0, 1.0)
    rotation: float = 0.0  # radians


class TransformOverride(Struct, frozen=True, omit_defaults=True, gc=False):
    """Changes to a TextureTransform. None leaves a field as it is."""

    offset: Pair | None = None
    scale: Pair | None = None
    rotation: float | None = None


class GltfOverride(Struct, frozen=True, omit_defaults=True, gc=False):
    """One face's changes to its GltfMaterial. None leaves a field as it is."""

    base_texture: str | None = None
    base_colour: tuple[float, ...] | None = None
    base_transform: TransformOverride = TransformOverride()
    emissive_texture: str | None = None
    emissive_colour: tuple[float, ...] | None = None
    emissive_transform: TransformOverride = TransformOverride()
    alpha_mode: AlphaMode | None = None
    cutoff: float | None = None
    double_sided: bool | None = None


class GltfMaterial(Struct, frozen=True, gc=False):
    """A glTF material, which grids also call PBR. It replaces its face's texture, tint and repeats."""

    base_texture: str = NO_TEXTURE  # a UUID
    base_colour: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)  # linear RGB and opacity, which multiply that texture
    base_transform: TextureTransform = TextureTransform()
    emissive_texture: str = NO_TEXTURE
    emissive_colour: tuple[float, ...] = (0.0, 0.0, 0.0)  # linear RGB, which multiplies that texture
    emissive_transform: TextureTransform = TextureTransform()
    alpha_mode: AlphaMode = AlphaMode.NONE
    cutoff: float = 0.5  # the least opacity that a mask keeps
    double_sided: bool = False

    def overridden(self, override: GltfOverride) -> "GltfMaterial":
        """Return the material as it is on a face that has this override."""
        changes = _stated_fields(override)
        changes["base_transform"] = replace(self.base_transform, **_stated_fields(override.base_transform))
        changes["emissive_transform"] = replace(self.emissive_transform, **_stated_fields(override.emissive_transform))
        return replace(self, **changes)


MaterialAsset = LegacyMaterial | GltfMaterial


def textures_in(material: GltfMaterial | GltfOverride) -> set[str]:
    """Return the UUIDs of the textures that are drawn of a material or an override."""
    return {uuid for uuid in (material.base_texture, material.emissive_texture) if uuid}


def _stated_fields(override: Struct) -> dict[str, object]:
    return {name: value for name, value in asdict(override).items() if value is not None}
