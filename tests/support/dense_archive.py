"""Collects a dense region's assets and objects, and writes them as an archive. It uses none of our code."""

import struct
import uuid
import zlib
from typing import NamedTuple

import numpy as np

from tests.support.archives import linked, llsd, oar_files, part, texture_entry, write_tar
from tests.support.dense_shapes import Shape, unit

_MESH = 5  # as a sculpt type
_MASK_MATERIAL = (
    "<llsd><map><key>DiffuseAlphaMode</key><integer>2</integer>"
    "<key>AlphaMaskCutoff</key><integer>128</integer></map></llsd>"
)
_NO_MATERIAL = str(uuid.UUID(int=0))
_MIN_SIDE = 0.01  # metres, of a prim
_MAX_SHARE = 65535


class Look(NamedTuple):
    """How a face is drawn."""

    texture: str
    tint: tuple = (255, 255, 255, 255)
    material: str = _NO_MATERIAL


class Face(NamedTuple):
    """One face of a mesh."""

    shape: Shape
    look: Look


class Upload(NamedTuple):
    """A mesh or a sculpt that can be placed. Its centre and size are metres, about the point on which it stands."""

    asset: str
    sculpt_type: int
    centre: np.ndarray
    size: np.ndarray
    entry: bytes
    triangles: int


class DenseArchive:
    """A region under construction. Its `heights` are (256, 256) metres."""

    def __init__(self, rng, heights):
        self.heights = heights
        self.triangles = 0
        self.assets = {}
        self.objects = []
        self._rng = rng
        self.mask_material = self._add_asset("material.xml", _MASK_MATERIAL)

    def add_texture(self, content):
        """Add a JPEG 2000, and return its UUID."""
        return self._add_asset("texture.jp2", content)

    def add_mesh(self, faces):
        """Add a mesh of up to eight faces. Its lower slots hold one triangle a face, as makers leave them."""
        positions = np.concatenate([face.shape.positions for face in faces])
        centre = (positions.min(axis=0) + positions.max(axis=0)) / 2
        size = np.maximum(np.ptp(positions, axis=0), _MIN_SIDE)
        finest = [_submesh(face.shape, centre, size) for face in faces]
        useless = [_submesh(_first_triangle(face.shape), centre, size) for face in faces]
        asset = self._add_asset("mesh.llmesh", _mesh_asset(finest, useless))
        triangles = sum(len(face.shape.triangles) for face in faces)
        return Upload(asset, _MESH, centre, size, entry_of([face.look for face in faces]), triangles)

    def ground(self, x, y):
        """Return the height of the sample nearest a point."""
        return float(self.heights[int(np.clip(round(y), 0, 255)), int(np.clip(round(x), 0, 255))])

    def place(self, upload, at, turn=0.0, scale=1.0):
        """Stand an upload on the point `at`, turned anticlockwise by `turn` radians."""
        position = np.asarray(at) + turned(upload.centre * scale, turn)
        quaternion = (0, 0, float(np.sin(turn / 2)), float(np.cos(turn / 2)))
        sculpt = (upload.asset, upload.sculpt_type)
        size = (upload.size * scale).tolist()
        self.objects.append(linked(part(position.tolist(), size, quaternion, entry=upload.entry, sculpt=sculpt)))
        self.triangles += upload.triangles

    def write(self, path, name, **settings):
        """Write the archive, and return its path. Any other keyword is passed to `oar_files`."""
        files = oar_files(name, self.heights, objects=self.objects, **settings)
        return write_tar(path, files | self.assets)

    def _add_asset(self, ending, content):
        asset = str(uuid.UUID(bytes=self._rng.bytes(16), version=4))
        self.assets[f"assets/{asset}_{ending}"] = content
        return asset


def turned(point, turn):
    """Return a point turned anticlockwise about the Z axis, by radians."""
    x, y, z = point
    return np.array([x * np.cos(turn) - y * np.sin(turn), x * np.sin(turn) + y * np.cos(turn), z])


def entry_of(looks, repeats=(1, 1)):
    """Return the binary look of a prim, from that of each of up to seven faces."""
    textures = _section([uuid.UUID(look.texture).bytes for look in looks])
    tints = _section([bytes(255 - channel for channel in look.tint) for look in looks])
    materials = _section([uuid.UUID(look.material).bytes for look in looks])
    from_repeats_to_glow = texture_entry(repeats=repeats)[struct.calcsize("16sx4sx") :]
    return b"\0".join([textures, tints, from_repeats_to_glow, materials])


def _section(values):
    """Return the first face's value as the default, and then each other face's bit and value."""
    return values[0] + b"".join(bytes([1 << face]) + value for face, value in enumerate(values) if face)


def _first_triangle(shape):
    corners = shape.triangles[0]
    return Shape(shape.positions[corners], shape.normals[corners], shape.uvs[corners], np.array([[0, 1, 2]]))


def _submesh(shape, centre, size):
    if len(shape.positions) > _MAX_SHARE:
        raise ValueError(f"A face may have {_MAX_SHARE} vertices, not {len(shape.positions)}.")
    return {
        "Position": _shares((shape.positions - centre) / size + 0.5),
        "PositionDomain": {"Min": [-0.5] * 3, "Max": [0.5] * 3},
        "Normal": _shares(unit(shape.normals * size) / 2 + 0.5),
        "TexCoord0": _shares(shape.uvs),
        "TexCoord0Domain": {"Min": [0.0] * 2, "Max": [1.0] * 2},
        "TriangleList": shape.triangles.astype("<u2").tobytes(),
    }


def _shares(values):
    return np.rint(np.clip(values, 0, 1) * _MAX_SHARE).astype("<u2").tobytes()


def _mesh_asset(finest, lower):
    header = {}
    body = b""
    for name, submeshes in {"high_lod": finest, "medium_lod": lower, "low_lod": lower, "lowest_lod": lower}.items():
        packed = zlib.compress(llsd(submeshes), 1)
        header[name] = {"offset": len(body), "size": len(packed)}
        body += packed
    return llsd(header) + body
