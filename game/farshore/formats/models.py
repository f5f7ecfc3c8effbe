"""Reading a user's own model, in OBJ, glTF or COLLADA, as textured triangles in metres with Z up."""

import logging
import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from PIL import Image

from farshore.common.arrays import Floats, cross, unit
from farshore.formats.errors import FormatError
from farshore.formats.pictures import decoding
from farshore.geometry.meshes import FaceMesh, face_mesh, vertex_normals

Up = Literal["y", "z"]  # the axis of a model's file that points up

EXTENSIONS = (".obj", ".glb", ".gltf", ".dae")
MAX_BYTES = 2 << 30
MAX_TRIANGLES = 1_000_000
MAX_SIZE = 2_000.0  # metres along any axis, once it is scaled

_MAX_UNSCALED_SIZE = 1e7  # in the file's own units; more than this can only be damage
_MAX_TEXTURE_SIDE = 16384  # pixels
_MAX_KEPT_TEXTURE_SIDE = 4096  # pixels; all of a model's textures are in memory at once
_MAX_PLACEHOLDER_SIDE = 2  # pixels of the picture that trimesh makes up for a material that has none
_MIN_SMOOTH_COSINE = 0.85  # A triangle that leans over 32 degrees from a corner's normal is at a sharp edge.
_COLLADA_HEADER_BYTES = 1 << 16  # The unit and the up axis come first in the file.
_COLLADA_UNIT = re.compile(rb"""<unit[^>]*\bmeter=["'](\d*\.?\d+(?:e-?\d+)?)["']""")
_Y_UP_TO_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])

logging.getLogger("trimesh").addHandler(logging.NullHandler())


class ModelPart(NamedTuple):
    """Those triangles of a model that share one material."""

    face_mesh: FaceMesh
    picture: Image.Image  # RGBA: the material's texture, or one pixel of its colour

    def transformed(self, matrix: Floats) -> "ModelPart":
        """Return the part turned and scaled about the origin. The (3, 3) matrix must neither mirror nor shear."""
        return self._mapped(matrix, np.zeros(3))

    def shifted(self, offset: Floats) -> "ModelPart":
        """Return the part moved by a (3,) offset."""
        return self._mapped(np.eye(3), offset)

    def _mapped(self, matrix: Floats, offset: Floats) -> "ModelPart":
        positions, normals, uvs = np.split(self.face_mesh.vertices, (3, 6), axis=1)
        mesh = face_mesh(positions @ matrix.T + offset, normals @ matrix.T, uvs, self.face_mesh.triangles)
        return self._replace(face_mesh=mesh)


class LoadedModel(NamedTuple):
    """A model that has been read."""

    parts: list[ModelPart]
    notes: list[str]  # what was assumed or reduced


class _FileSpace(NamedTuple):
    """What a file says about its coordinates."""

    metres_per_unit: float
    up: Up | None


class _DecodedTexture(NamedTuple):
    picture: Image.Image
    was_shrunk: bool


def read_model(path: Path, up: Up | None, usual_up: Up | None = "y") -> LoadedModel:
    """Read a model. `up` overrules what its file says.

    An OBJ cannot say which axis is up. It gets `usual_up`, or if that is None, the shorter of its Y and Z.
    """
    if path.suffix.lower() not in EXTENSIONS:
        raise FormatError(f"it is not a kind of model that Farshore reads. It reads {', '.join(EXTENSIONS)}.")
    if path.stat().st_size > MAX_BYTES:
        raise FormatError(f"it is larger than the limit of {MAX_BYTES >> 30} GB. Reduce it first.")
    parts, notes = _read_parts(path)
    space = _space_of(path)
    up = up or space.up
    if up is None:
        _, size_y, size_z = np.ptp(bounds_of(parts), axis=0)
        up = usual_up or ("y" if size_y < size_z else "z")
        notes.append(f"{up.upper()} was taken to be up; --up changes that")
    untextured = sum(part.picture.size == (1, 1) for part in parts)
    if untextured:
        notes.append(
            f"{untextured} of its {len(parts)} parts have no texture, or one that was not found, and are plain"
        )
    turn = np.eye(3) if up == "z" else _Y_UP_TO_Z_UP
    return LoadedModel([part.transformed(turn * space.metres_per_unit) for part in parts], notes)


def bounds_of(parts: list[ModelPart]) -> Floats:
    """Return the lowest and the highest corner of the box around all parts, as (2, 3)."""
    points = np.concatenate([part.face_mesh.vertices[:, :3] for part in parts])
    return np.array([points.min(axis=0), points.max(axis=0)], float)


def check_size(parts: list[ModelPart], scale: float) -> None:
    """Refuse a model that would be larger than MAX_SIZE at this scale."""
    size = _longest_side(parts) * scale
    if size > MAX_SIZE:
        raise FormatError(f"it would be {size:,.0f} m across, and the limit is {MAX_SIZE:,.0f} m. Give --scale.")


def _longest_side(parts: list[ModelPart]) -> float:
    return float(np.ptp(bounds_of(parts), axis=0).max())


def _space_of(path: Path) -> _FileSpace:
    extension = path.suffix.lower()
    if extension == ".obj":
        return _FileSpace(1.0, None)
    if extension != ".dae":
        return _FileSpace(1.0, "y")  # glTF allows nothing else.
    with path.open("rb") as file:
        header = file.read(_COLLADA_HEADER_BYTES)
    stated_unit = _COLLADA_UNIT.search(header)
    return _FileSpace(float(stated_unit[1]) if stated_unit else 1.0, "z" if b"Z_UP" in header else "y")


def _read_parts(path: Path) -> LoadedModel:
    """Return a model in the file's own axes and units."""
    meshes = _load_meshes(path)
    triangle_count = sum(len(mesh.faces) for mesh in meshes)
    if triangle_count > MAX_TRIANGLES:
        raise FormatError(f"it has {triangle_count:,} triangles, and the limit is {MAX_TRIANGLES:,}. Reduce it first.")
    textures: dict[int, _DecodedTexture] = {}
    parts = [_part_of(mesh, textures) for mesh in meshes]
    if not parts or not 0 < _longest_side(parts) < _MAX_UNSCALED_SIZE:
        raise FormatError("it holds no usable triangles. If it is compressed with Draco, export it without.")
    notes = []
    shrunk = sum(texture.was_shrunk for texture in textures.values())
    if shrunk:
        notes.append(f"{shrunk} of its textures were reduced to the limit of {_MAX_KEPT_TEXTURE_SIDE} pixels")
    return LoadedModel(parts, notes)


def _load_meshes(path: Path) -> list[Any]:
    """Return the file's meshes that have triangles, as trimesh's objects, each moved to its place in the scene."""
    import trimesh  # It takes half a second to import.

    class AnySlashResolver(trimesh.resolvers.FilePathResolver):
        """Finds a texture beside the model even where the model names it by a path on a Windows machine."""

        def get(self, name: str) -> Any:
            return super().get(name.replace("\\", "/"))

    try:
        geometries = trimesh.load_scene(path, resolver=AnySlashResolver(str(path)), process=False).dump()
    except Exception as error:  # Its loaders raise whatever their parsers do.
        raise FormatError(f"it is not a whole model ({error}). Export it again.") from error
    return [mesh for mesh in geometries if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces)]


def _part_of(mesh: Any, textures: dict[int, _DecodedTexture]) -> ModelPart:
    """Convert one of trimesh's meshes. `textures` keeps each decoded image by its id, since meshes share them."""
    positions = np.asarray(mesh.vertices)
    triangles = np.asarray(mesh.faces, np.int32)
    if triangles.min() < 0 or triangles.max() >= len(positions):
        raise FormatError("its triangles name points that it lacks. Export it again.")

    material = getattr(mesh.visual, "material", None)
    uvs = getattr(mesh.visual, "uv", None)
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    if image is None or uvs is None or len(uvs) != len(positions) or max(image.size) <= _MAX_PLACEHOLDER_SIDE:
        colour = (material or mesh.visual).main_color
        picture = Image.new("RGBA", (1, 1), tuple(int(channel) for channel in colour))
        uvs = np.zeros(2)
    else:
        # A material's colour is ignored beside a texture, since OpenDroneMap writes black as often as white.
        if id(image) not in textures:
            textures[id(image)] = _decode_texture(image)
        picture = textures[id(image)].picture

    smooth = face_mesh(positions, vertex_normals(positions, triangles), np.nan_to_num(uvs), triangles)
    return ModelPart(_with_sharp_edges(smooth), picture)


def _with_sharp_edges(smooth: FaceMesh) -> FaceMesh:
    """Give each triangle at a sharp edge vertices of its own, with its own normal, so that a box looks like one."""
    corners = smooth.vertices[smooth.triangles]  # (n, 3, 8)
    positions = corners[..., :3]
    normals = corners[..., 3:6]
    flat_normals = unit(cross(positions[:, 1] - positions[:, 0], positions[:, 2] - positions[:, 0]))[:, None]
    cosines = (unit(normals) * flat_normals).sum(axis=2)
    is_sharp = (cosines < _MIN_SMOOTH_COSINE).any(axis=1)

    corners[..., 3:6] = flat_normals
    vertices = np.concatenate([smooth.vertices, corners[is_sharp].reshape(-1, corners.shape[-1])])
    triangles = smooth.triangles.copy()
    triangles[is_sharp] = np.arange(len(smooth.vertices), len(vertices)).reshape(-1, 3)
    used, renumbered = np.unique(triangles, return_inverse=True)
    return FaceMesh(vertices[used], renumbered.reshape(-1, 3).astype(np.int32))


def _decode_texture(image: Image.Image) -> _DecodedTexture:
    if max(image.size) > _MAX_TEXTURE_SIDE:
        raise FormatError(f"a texture is {max(image.size)} pixels a side, and the limit is {_MAX_TEXTURE_SIDE}.")
    with decoding("texture"):
        picture = image.convert("RGBA")
    picture.thumbnail((_MAX_KEPT_TEXTURE_SIDE, _MAX_KEPT_TEXTURE_SIDE))
    return _DecodedTexture(picture, was_shrunk=picture.size != image.size)
