"""A miniature's textures as files, and its meshes with those textures on them."""

import io
import math
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image

from farshore.exporting.asset_names import colour_prefix, emissive_prefix
from farshore.exporting.miniatures import Miniature
from farshore.formats.scenes import SceneMaterial, SceneObject, SceneTexture
from farshore.geometry.meshes import PrimMesh, face_mesh
from farshore.world.packing import unpack_texture
from farshore.world.store import AssetId, Store

_JPEG_QUALITY = 93  # It is high, since a grid compresses each texture again.


def texture_files(store: Store, miniature: Miniature) -> dict[str, SceneTexture]:
    """Return the file of each of a miniature's textures, by the prefix of its name."""
    names = miniature.asset_names()
    files = {}
    for face, material in enumerate(miniature.materials):
        prefix = colour_prefix(face)
        files[prefix] = _texture_file(store, material.colour, names[prefix], material.has_alpha)
        if material.emissive:
            prefix = emissive_prefix(face)
            files[prefix] = _texture_file(store, material.emissive, names[prefix], has_alpha=False)
    return files


def textured_object(
    name: str,
    mesh: PrimMesh,
    textures: Mapping[str, SceneTexture],
    size: Sequence[float],
    middle: Sequence[float] = (0, 0, 0),
) -> SceneObject:
    """Stretch a unit mesh to `size` around `middle`, both in metres, and give each face its textures, if any."""
    faces = []
    for number, face in enumerate(mesh):
        if face is None:
            continue
        positions, normals, uvs = np.split(face.vertices, (3, 6), axis=1)
        stretched = face_mesh(positions * size + middle, normals / size, uvs, face.triangles)
        colour = textures.get(colour_prefix(number))
        emissive = textures.get(emissive_prefix(number))
        faces.append((stretched, SceneMaterial(f"face{number}", colour, emissive)))
    return SceneObject(name, faces)


def _texture_file(store: Store, asset: AssetId, name: str, has_alpha: bool) -> SceneTexture:
    """Return a texture as a PNG if it has alpha, or else as a JPEG. Its sides are powers of two, as a grid needs."""
    file_name = name + (".png" if has_alpha else ".jpg")
    stored = store.get(asset)
    with Image.open(io.BytesIO(stored)) as header:
        size = (_next_power_of_two(header.width), _next_power_of_two(header.height))
        if header.mode == "RGB" and header.size == size and not has_alpha:
            return SceneTexture(file_name, stored)  # The store holds such a texture as a JPEG already.
    channels = 4 if has_alpha else 3
    picture = Image.fromarray(unpack_texture(stored)[::-1, :, :channels]).resize(size)
    file = io.BytesIO()
    picture.save(file, "PNG" if has_alpha else "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    return SceneTexture(file_name, file.getvalue())


def _next_power_of_two(pixels: int) -> int:
    return 1 << math.ceil(math.log2(pixels))
