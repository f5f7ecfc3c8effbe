"""An item's textures as files, and its meshes with them on."""

import io
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from farshore.exporting.miniatures import Miniature
from farshore.formats.scenes import SceneMaterial, SceneObject, SceneTexture
from farshore.geometry.meshes import PrimMesh, face_mesh
from farshore.world.packing import unpack_texture
from farshore.world.store import AssetId, Store


def pictures_of(store: Store, item: Miniature) -> dict[str, SceneTexture]:
    """By the prefix of each one's name."""
    names, pictures = item.assets(), {}
    for number, material in enumerate(item.materials):
        for prefix, asset, clear in (
            (f"RT{number}", material.colour, material.clear),
            (f"RE{number}", material.emissive, False),
        ):
            if asset:
                pictures[prefix] = SceneTexture(
                    names[prefix] + (".png" if clear else ".jpg"), _file(store, asset, clear)
                )
    return pictures


def dressed(
    name: str,
    solid: PrimMesh,
    pictures: dict[str, SceneTexture],
    size: Sequence[float],
    middle: Sequence[float] = (0, 0, 0),
) -> SceneObject:
    faces = []
    for number, face in enumerate(solid):
        if face:
            positions, normals, uvs = np.split(face.vertices, (3, 6), axis=1)
            material = SceneMaterial(f"face{number}", pictures.get(f"RT{number}"), pictures.get(f"RE{number}"))
            faces.append((face_mesh(positions * size + middle, normals / size, uvs, face.triangles), material))
    return SceneObject(name, faces)


def _file(store: Store, asset: AssetId, clear: bool) -> bytes:
    content = store.get(asset)
    with Image.open(io.BytesIO(content)) as header:
        width, height = (2 ** math.ceil(math.log2(side)) for side in header.size)
        if header.mode == "RGB" and header.size == (width, height) and not clear:
            return content
    picture = Image.fromarray(unpack_texture(content)[::-1, :, : 3 + clear]).resize((width, height))
    picture.save(file := io.BytesIO(), "PNG" if clear else "JPEG", quality=93, subsampling=0)
    return file.getvalue()
