"""Which textures lie on each region's ground."""

from collections.abc import Mapping
from itertools import zip_longest

from farshore.geometry.appearances import MaterialReader, TextureVariant, ground_variant
from farshore.geometry.material_assets import GltfMaterial
from farshore.geometry.stock_textures import STOCK
from farshore.world.records import GroundTextures
from farshore.world.store import AssetId


def ground_variants(
    ground: GroundTextures, grid_assets: Mapping[str, AssetId], read_material: MaterialReader
) -> tuple[TextureVariant, ...]:
    """Return the texture of each layer: that of its glTF material where the world has it, and else its own."""

    def variant_of(texture_uuid: str, material_uuid: str | None) -> TextureVariant:
        if material_uuid is None or material_uuid not in grid_assets:
            return TextureVariant.of(texture_uuid)
        material = read_material(material_uuid)
        if not isinstance(material, GltfMaterial):
            return TextureVariant.of(texture_uuid if material else material_uuid)  # A texture may take its place.
        variant = ground_variant(material)
        is_held = variant.base.texture in grid_assets or variant.base.texture in STOCK
        return variant if is_held else TextureVariant.of(texture_uuid)

    return tuple(variant_of(texture, material) for texture, material in zip_longest(ground.textures, ground.materials))
