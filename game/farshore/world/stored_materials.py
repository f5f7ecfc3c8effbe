"""Reading the material assets that a world holds."""

from collections.abc import Mapping
from functools import cache

from farshore.formats.errors import FormatError
from farshore.formats.objects.materials import read_material
from farshore.geometry.appearances import MaterialReader
from farshore.geometry.material_assets import GltfMaterial, MaterialAsset, textures_in
from farshore.world.store import AssetId, Store


def material_reader(store: Store, assets: Mapping[str, AssetId]) -> MaterialReader:
    """Return a reader of these assets, which are given by the grid's UUID. It reads each once."""

    @cache
    def read(uuid: str) -> MaterialAsset | None:
        return material_in(store.get(assets[uuid])) if uuid in assets else None

    return read


def material_in(content: bytes) -> MaterialAsset | None:
    """Return the material in an asset, or None if it is of another kind: the ground may name a texture as one."""
    try:
        return read_material(content)
    except FormatError:
        return None


def material_textures(content: bytes) -> set[str]:
    """Return the grid's UUIDs of the textures that are drawn of an asset. Only a glTF material has any."""
    material = material_in(content)
    return textures_in(material) if isinstance(material, GltfMaterial) else set()
