"""A miniature's textures as files, and its meshes with those textures on them."""

import io
import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from PIL import Image

from farshore.common.arrays import Bytes
from farshore.exporting.face_materials import MASK_CUTOFF
from farshore.exporting.miniatures import Miniature
from farshore.formats.scenes import SceneMaterial, SceneObject, SceneTexture
from farshore.geometry.meshes import PrimMesh, face_mesh
from farshore.geometry.model_editing import run_bounds
from farshore.world.export_queries import StoredImpostor
from farshore.world.models import unpack_model
from farshore.world.packing import MAX_ALPHA_NOISE, unpack_texture
from farshore.world.records import Alpha, Structures
from farshore.world.store import AssetId, Store

_JPEG_QUALITY = 93  # It is high, since a grid compresses each texture again.
_MIN_TRUSTED_ALPHA = 16  # of 255; resizing leaves little of the colour of a clearer pixel
_SOLID_MARGIN = 2  # texels round a solid face that filtering reads; the padding of its chart is wider


def texture_files(store: Store, miniature: Miniature, max_side: int) -> dict[str, SceneTexture]:
    """Return the file of each of a miniature's textures, by the prefix of its name. `max_side` is in pixels."""
    names = miniature.asset_names()
    files = {}
    for material, prefixes in zip(miniature.materials, miniature.face_prefixes, strict=True):
        if prefixes.colour not in files:
            name = names[prefixes.colour]
            if material.has_alpha:
                pixels = atlas_pixels(store, miniature.impostors.values(), material.colour)
                files[prefixes.colour] = png_file(pixels, name, max_side)
            else:
                files[prefixes.colour] = jpeg_file(store.get(material.colour), name, max_side)
        if material.emissive and prefixes.emissive and prefixes.emissive not in files:
            files[prefixes.emissive] = jpeg_file(store.get(material.emissive), names[prefixes.emissive], max_side)
    return files


def scene_materials(miniature: Miniature, textures: Mapping[str, SceneTexture]) -> list[SceneMaterial]:
    """Return the material of each face, with those of its textures that are given."""
    return [
        SceneMaterial(
            name=f"face{number}",
            colour=textures.get(prefixes.colour),
            emissive=textures.get(prefixes.emissive or ""),
            alpha_mode=material.alpha_mode,
            cutoff=MASK_CUTOFF / 255,
        )
        for number, (material, prefixes) in enumerate(zip(miniature.materials, miniature.face_prefixes, strict=True))
    ]


def textured_object(
    name: str,
    mesh: PrimMesh,
    materials: Sequence[SceneMaterial],
    size: Sequence[float],
    middle: Sequence[float] = (0, 0, 0),
) -> SceneObject:
    """Stretch a unit mesh to `size` around `middle`, both in metres, and give each face its material."""
    faces = []
    for face, material in zip(mesh, materials, strict=True):
        if face is None:
            continue
        positions, normals, uvs = np.split(face.vertices, (3, 6), axis=1)
        faces.append((face_mesh(positions * size + middle, normals / size, uvs, face.triangles), material))
    return SceneObject(name, faces)


def atlas_pixels(store: Store, impostors: Iterable[StoredImpostor], atlas: AssetId) -> Bytes:
    """Return an atlas as (height, width, 4), bottom row first, with an alpha that is opacity and nothing else."""
    pixels = unpack_texture(store.get(atlas)).copy()
    alpha = pixels[..., 3]
    alpha[alpha <= MAX_ALPHA_NOISE] = 0
    alpha[alpha >= 255 - MAX_ALPHA_NOISE] = 255
    for impostor in impostors:
        if structures := impostor.viewer_data.structures:
            _fill_solid_charts(store, structures, atlas, alpha)
    return pixels


def _fill_solid_charts(store: Store, structures: Structures, atlas: AssetId, alpha: Bytes) -> None:
    """Make an atlas opaque under the structures' solid faces. Their own alpha says what shines, or means nothing."""
    is_solid = [
        texture.asset == atlas and texture.alpha in (Alpha.OPAQUE, Alpha.SHINING) for texture in structures.textures
    ]
    if not any(is_solid):
        return
    model = unpack_model(store.get(structures.model))
    height, width = alpha.shape
    lows, highs = run_bounds(model.uvs * (width, height), model)
    boxes = np.hstack([np.floor(lows) - _SOLID_MARGIN, np.ceil(highs) + _SOLID_MARGIN]).clip(0).astype(int)
    for left, bottom, right, top in np.unique(boxes[np.array(is_solid)[model.run_texture]], axis=0):
        alpha[bottom:top, left:right] = 255


def png_file(pixels: Bytes, name: str, max_side: int, with_palette: bool = False) -> SceneTexture:
    """Return RGBA pixels, bottom row first, as a PNG whose sides are powers of two. A palette makes it far smaller."""
    filled = _with_clear_parts_filled(_grid_picture(pixels, max_side))
    file = io.BytesIO()
    (_with_palette(filled) if with_palette else Image.fromarray(filled)).save(file, "PNG")
    return SceneTexture(f"{name}.png", file.getvalue())


def _with_palette(pixels: Bytes) -> Image.Image:
    """Return RGBA pixels in 256 colours. None is given to Pillow quite clear, or it would give them all one colour."""
    faint = np.maximum(pixels, np.array([0, 0, 0, 1], np.uint8))
    picture = Image.fromarray(faint).quantize(method=Image.Quantize.FASTOCTREE)
    palette = np.array(picture.getpalette("RGBA"), np.uint8).reshape(-1, 4)
    palette[palette[:, 3] < _MIN_TRUSTED_ALPHA, 3] = 0
    picture.putpalette(palette.tobytes(), "RGBA")
    return picture


def _with_clear_parts_filled(picture: Image.Image) -> Bytes:
    """Return an RGBA picture's pixels, with the colours from nearby under the clear ones, since a grid filters them in.

    Each takes its colour from the least shrunken copy of the picture in which something covers it.
    """
    pixels = np.array(picture)
    is_clear = pixels[..., 3] < _MIN_TRUSTED_ALPHA
    if is_clear.all():
        return pixels
    # A sum holds the red, green and blue of the pixels that are not clear, and their number.
    sums = [np.dstack([pixels[..., :3], np.ones_like(is_clear)]).astype(np.float32) * ~is_clear[..., None]]
    while not sums[-1][..., 3].all():
        height, width, _ = sums[-1].shape
        squares = sums[-1].reshape(max(height // 2, 1), min(height, 2), max(width // 2, 1), min(width, 2), 4)
        sums.append(squares.sum(axis=1).sum(axis=2))
    rows, cols = np.nonzero(is_clear)
    for level, level_sums in enumerate(sums[1:], 1):
        found = level_sums[rows >> level, cols >> level]
        is_covered = found[:, 3] > 0
        pixels[rows[is_covered], cols[is_covered], :3] = found[is_covered, :3] / found[is_covered, 3:] + 0.5
        rows = rows[~is_covered]
        cols = cols[~is_covered]
    return pixels


def jpeg_file(stored: bytes, name: str, max_side: int) -> SceneTexture:
    """Return a stored texture as a JPEG without alpha, whose sides are powers of two."""
    with Image.open(io.BytesIO(stored)) as header:
        if header.mode == "RGB" and header.size == _grid_size(header, max_side):
            return SceneTexture(f"{name}.jpg", stored)  # The store holds such a texture as a JPEG already.
    file = io.BytesIO()
    _grid_picture(unpack_texture(stored)[..., :3], max_side).save(file, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    return SceneTexture(f"{name}.jpg", file.getvalue())


def _grid_picture(pixels: Bytes, max_side: int) -> Image.Image:
    """Return pixels, whose bottom row is first, as a picture of a size that a grid takes."""
    picture = Image.fromarray(pixels[::-1])
    # This filter does not ring, so what was opaque stays so. It reads no farther than _SOLID_MARGIN when it halves.
    return picture.resize(_grid_size(picture, max_side), Image.Resampling.HAMMING)


def _grid_size(picture: Image.Image, max_side: int) -> tuple[int, int]:
    return min(_next_power_of_two(picture.width), max_side), min(_next_power_of_two(picture.height), max_side)


def _next_power_of_two(pixels: int) -> int:
    return 1 << math.ceil(math.log2(pixels))
