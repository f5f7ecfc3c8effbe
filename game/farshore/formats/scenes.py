"""Textured meshes, and how they are written as binary glTF."""

import json
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from farshore.common.arrays import unit
from farshore.geometry.meshes import FaceMesh


class SceneTexture(NamedTuple):
    file_name: str  # .png if it has alpha, else .jpg
    content: bytes


class SceneMaterial(NamedTuple):
    name: str  # the uploader numbers faces in the order of these
    colour: SceneTexture | None
    emissive: SceneTexture | None = None
    tint: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)


class SceneObject(NamedTuple):
    name: str
    faces: Sequence[tuple[FaceMesh, SceneMaterial]]  # in metres, with Z up


def write_glb(pieces: Sequence[SceneObject]) -> bytes:
    glb = _Glb()
    for piece in pieces:
        mesh = glb.add("meshes", {"name": piece.name, "primitives": [glb.primitive(*face) for face in piece.faces]})
        glb.add("nodes", {"name": piece.name, "mesh": mesh})
    document = {
        "asset": {"version": "2.0", "generator": "Farshore"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(pieces)))}],
    }
    text = json.dumps(document | glb.tables | {"buffers": [{"byteLength": len(glb.binary)}]}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(glb.binary), b"BIN") + glb.binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def unit_normals(vertices: np.ndarray) -> np.ndarray:
    normals = unit(vertices[:, 3:6])
    return np.where(np.linalg.norm(normals, axis=1, keepdims=True) > 0.999, normals, np.array([0, 0, 1], np.float32))


class _Glb:
    """trimesh would make each face a mesh of its own, which the uploader takes for linked prims."""

    def __init__(self) -> None:
        self.tables: dict[str, list[dict[str, Any]]] = {}
        self.binary = bytearray()
        self._textures: dict[bytes, int] = {}

    def add(self, table: str, entry: dict[str, Any]) -> int:
        self.tables.setdefault(table, []).append(entry)
        return len(self.tables[table]) - 1

    def primitive(self, face: FaceMesh, material: SceneMaterial) -> dict[str, Any]:
        positions, normals = (
            values[:, (0, 2, 1)] * (1, 1, -1) for values in (face.vertices, unit_normals(face.vertices))
        )
        arrays = {"POSITION": positions, "NORMAL": normals, "TEXCOORD_0": face.vertices[:, 6:] * (1, -1) + (0, 1)}
        return {
            "attributes": {name: self._accessor(values.astype("<f4"), 5126, 34962) for name, values in arrays.items()},
            "indices": self._accessor(face.triangles.astype("<u4").reshape(-1, 1), 5125, 34963),
            "material": self._material(material),
        }

    def _material(self, material: SceneMaterial) -> int:
        colour: dict[str, Any] = {"baseColorFactor": material.tint, "metallicFactor": 0}
        entry: dict[str, Any] = {"name": material.name, "pbrMetallicRoughness": colour}
        if material.colour:
            colour["baseColorTexture"] = self._texture(material.colour)
        if material.tint[3] < 1 or (material.colour and material.colour.file_name.endswith(".png")):
            entry["alphaMode"] = "BLEND"
        if material.emissive:
            entry |= {"emissiveTexture": self._texture(material.emissive), "emissiveFactor": (1, 1, 1)}
        return self.add("materials", entry)

    def _texture(self, picture: SceneTexture) -> dict[str, int]:
        if picture.content not in self._textures:
            kind = "image/png" if picture.file_name.endswith(".png") else "image/jpeg"
            image = self.add(
                "images", {"bufferView": self._view(picture.content), "mimeType": kind, "name": picture.file_name[:-4]}
            )
            self.tables["samplers"] = [{"wrapS": 33071, "wrapT": 33071}]  # clamped, or a far edge would bleed in
            self._textures[picture.content] = self.add("textures", {"source": image, "sampler": 0})
        return {"index": self._textures[picture.content]}

    def _accessor(self, values: np.ndarray, component: int, target: int) -> int:
        shape = {
            "count": len(values),
            "type": ("SCALAR", "VEC2", "VEC3")[values.shape[1] - 1],
            "componentType": component,
        }
        bounds = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        return self.add("accessors", {"bufferView": self._view(values.tobytes(), target=target)} | shape | bounds)

    def _view(self, data: bytes, **more: int) -> int:
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **more})
        self.binary += data + bytes(-len(data) % 4)
        return view
