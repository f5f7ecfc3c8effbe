"""A user's own model: OBJ, GLB or COLLADA, as textured triangles in metres with Z up."""

import io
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

Up = Literal["y", "z"]

EXTENSIONS = (".obj", ".glb", ".gltf", ".dae")
MAX_BYTES = 2 << 30
MAX_TRIANGLES = 1_000_000
MAX_SIZE = 2_000.0  # metres along any axis, once it is scaled
_MAX_TEXTURE = 16384  # pixels a side
_KEPT_TEXTURE = 4096  # pixels a side; reading keeps all of a model's textures in memory
_SHARP = 0.85  # the cosine of the most that a face may lean from its corners

logging.getLogger("trimesh").addHandler(logging.NullHandler())


class ModelPart(NamedTuple):
    face_mesh: FaceMesh
    picture: Image.Image  # RGBA, with its material's colour

    def moved(self, matrix: Floats, offset: Floats) -> "ModelPart":
        """matrix: a turn, times a positive scale."""
        vertices = self.face_mesh.vertices
        positions, normals = vertices[:, :3] @ matrix.T + offset, vertices[:, 3:6] @ matrix.T
        return self._replace(face_mesh=face_mesh(positions, normals, vertices[:, 6:], self.face_mesh.triangles))

    def png(self) -> bytes:
        file = io.BytesIO()
        self.picture.save(file, "PNG", compress_level=1)
        return file.getvalue()


class _Texture(NamedTuple):
    picture: Image.Image
    shrunk: bool  # whether it was larger in the file


def read_model(path: Path, up: Up | None, usual_up: Up | None = "y") -> tuple[list[ModelPart], list[str]]:
    """Its parts, and what was assumed. usual_up is for an OBJ, which cannot say; None takes its shorter axis."""
    kind = path.suffix.lower()
    if kind not in EXTENSIONS:
        raise FormatError(f"it is not a kind of model that Farshore reads. It reads {', '.join(EXTENSIONS)}.")
    if path.stat().st_size > MAX_BYTES:
        raise FormatError(f"it is larger than the limit of {MAX_BYTES >> 30} GB. Reduce it first.")
    parts, notes = _parts(path)
    metres, stated = _collada_space(path) if kind == ".dae" else (1.0, None if kind == ".obj" else "y")
    if not (up or stated):
        _, depth, height = np.ptp(bounds_of(parts), axis=0)
        stated = usual_up or ("y" if depth < height else "z")
        notes.append(f"{stated.upper()} was taken to be up; --up changes that")
    if bare := sum(part.picture.size == (1, 1) for part in parts):
        notes.append(f"{bare} of its {len(parts)} parts have no texture, or one that was not found, and are plain")
    matrix = np.eye(3) if (up or stated) == "z" else np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    return [part.moved(matrix * metres, np.zeros(3)) for part in parts], notes


def bounds_of(parts: list[ModelPart]) -> Floats:
    """(2, 3)."""
    points = np.concatenate([part.face_mesh.vertices[:, :3] for part in parts])
    return np.array([points.min(axis=0), points.max(axis=0)], float)


def check_size(parts: list[ModelPart], scale: float) -> None:
    """Refuse a model that would be larger than MAX_SIZE at this scale."""
    size = np.ptp(bounds_of(parts), axis=0).max() * scale
    if size > MAX_SIZE:
        raise FormatError(f"it would be {size:,.0f} m across, and the limit is {MAX_SIZE:,.0f} m. Give --scale.")


def _parts(path: Path) -> tuple[list[ModelPart], list[str]]:
    """Return its parts as the file has them, and a note of what was reduced."""
    import trimesh  # half a second

    class Beside(trimesh.resolvers.FilePathResolver):
        def get(self, name: str) -> Any:
            """Modellers write the paths of their own machines, and the texture then comes beside the model."""
            return super().get(name.replace("\\", "/"))

    try:
        shapes = trimesh.load_scene(path, resolver=Beside(str(path)), process=False).dump()
    except Exception as error:  # its loaders raise whatever their parsers do
        raise FormatError(f"it is not a whole model ({error}). Export it again.") from error
    meshes = [mesh for mesh in shapes if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces)]
    if (count := sum(len(mesh.faces) for mesh in meshes)) > MAX_TRIANGLES:
        raise FormatError(f"it has {count:,} triangles, and the limit is {MAX_TRIANGLES:,}. Reduce it first.")
    pictures: dict[object, _Texture] = {}
    parts = [_part(mesh, pictures) for mesh in meshes]
    if not parts or not 0 < np.ptp(bounds_of(parts), axis=0).max() < 1e7:
        raise FormatError("it holds no usable triangles. If it is compressed with Draco, export it without.")
    shrunk = sum(texture.shrunk for texture in pictures.values())
    return parts, [f"{shrunk} of its textures were reduced to the limit of {_KEPT_TEXTURE} pixels"] if shrunk else []


def _part(mesh: Any, pictures: dict[object, _Texture]) -> ModelPart:
    positions, triangles = np.asarray(mesh.vertices), np.asarray(mesh.faces, np.int32)
    if triangles.min() < 0 or triangles.max() >= len(positions):
        raise FormatError("its triangles name points that it lacks. Export it again.")
    material, uvs = getattr(mesh.visual, "material", None), getattr(mesh.visual, "uv", None)
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    if image is None or uvs is None or len(uvs) != len(positions) or max(image.size) <= 2:
        colour = (material or mesh.visual).main_color
        picture, uvs = Image.new("RGBA", (1, 1), tuple(int(part) for part in colour)), np.zeros(2)
    else:  # an OBJ's colour is ignored beside a texture: OpenDroneMap writes black as often as white
        if id(image) not in pictures:
            pictures[id(image)] = _decoded(image)
        picture = pictures[id(image)].picture
    return ModelPart(
        _creased(face_mesh(positions, vertex_normals(positions, triangles), np.nan_to_num(uvs), triangles)), picture
    )


def _creased(smooth: FaceMesh) -> FaceMesh:
    """Triangles at a sharp edge get corners of their own, so that a box looks like one."""
    corners = smooth.vertices[smooth.triangles]
    facing = unit(cross(corners[:, 1, :3] - corners[:, 0, :3], corners[:, 2, :3] - corners[:, 0, :3]))[:, None]
    sharp = ((unit(corners[..., 3:6].reshape(-1, 3)).reshape(-1, 3, 3) * facing).sum(axis=2) < _SHARP).any(axis=1)
    corners[..., 3:6] = facing
    triangles = smooth.triangles.copy()
    triangles[sharp] = len(smooth.vertices) + np.arange(3 * sharp.sum()).reshape(-1, 3)
    used, numbers = np.unique(triangles, return_inverse=True)
    vertices = np.concatenate([smooth.vertices, corners[sharp].reshape(-1, 8)])[used]
    return FaceMesh(vertices, numbers.reshape(-1, 3).astype(np.int32))


def _decoded(image: Image.Image) -> _Texture:
    if max(image.size) > _MAX_TEXTURE:
        raise FormatError(f"a texture is {max(image.size)} pixels a side, and the limit is {_MAX_TEXTURE}.")
    with decoding("texture"):
        picture = image.convert("RGBA")
    picture.thumbnail((_KEPT_TEXTURE, _KEPT_TEXTURE))
    return _Texture(picture, picture.size != image.size)


def _collada_space(path: Path) -> tuple[float, Up]:
    with path.open("rb") as file:
        start = file.read(1 << 16)
    found = re.search(rb"""<unit[^>]*\bmeter=["'](\d*\.?\d+(?:e-?\d+)?)["']""", start)
    return float(found[1]) if found else 1.0, "z" if b"Z_UP" in start else "y"
