"""Writing textured meshes as binary glTF 2.0.

trimesh would make each face a mesh of its own, which a grid's uploader takes for linked prims. So this writes the file
itself, with one mesh for each object and one primitive for each face.
"""

import json
import struct
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from farshore.common.arrays import Floats
from farshore.formats.scenes import SceneMaterial, SceneObject, SceneTexture, unit_normals
from farshore.geometry.material_assets import AlphaMode
from farshore.geometry.meshes import FaceMesh

_VERSION = 2
_FILE_HEADER = struct.Struct("<4sII")  # magic, version, length of the whole file
_CHUNK_HEADER = struct.Struct("<I4s")  # length, kind
_ALIGNMENT = 4  # bytes
_MAX_VERTICES_FOR_SHORTS = 65535  # The last value of an index is reserved.
_ACCESSOR_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}  # by the number of components
_LEVEL_TANGENT = np.array([1, 0, 0, 1], np.float32)  # It points east, with its bitangent to the north.

# glTF borrows these numbers from OpenGL.
_UNSIGNED_SHORT = 5123
_UNSIGNED_INT = 5125
_FLOAT = 5126
_CLAMP_TO_EDGE = 33071
_ARRAY_BUFFER = 34962
_ELEMENT_ARRAY_BUFFER = 34963


def write_glb(objects: Sequence[SceneObject]) -> bytes:
    """Return one scene of these objects as a GLB file, with their textures inside it."""
    builder = _GlbBuilder()
    nodes = [builder.add_object(scene_object) for scene_object in objects]
    document = {
        "asset": {"version": "2.0", "generator": "Farshore"},
        "scene": 0,
        "scenes": [{"nodes": nodes}],
        **builder.tables,
        "buffers": [{"byteLength": len(builder.buffer)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % _ALIGNMENT)
    chunks = _chunk(b"JSON", text) + _chunk(b"BIN\0", builder.buffer)
    return _FILE_HEADER.pack(b"glTF", _VERSION, _FILE_HEADER.size + len(chunks)) + chunks


def _chunk(kind: bytes, data: bytes | bytearray) -> bytes:
    return _CHUNK_HEADER.pack(len(data), kind) + data


def _with_y_up(vectors: Floats) -> Floats:
    """Turn (n, 3) vectors from our axes to glTF's, which are east, up and south."""
    turned: Floats = vectors[:, (0, 2, 1)] * (1, 1, -1)
    return turned


class _GlbBuilder:
    """Collects a glTF document's arrays of entries, and its one buffer. Entries refer to one another by index."""

    def __init__(self) -> None:
        self.tables: dict[str, list[dict[str, Any]]] = {}
        self.buffer = bytearray()
        self._texture_by_content: dict[bytes, int] = {}

    def add_object(self, scene_object: SceneObject) -> int:
        """Add an object, and return the index of its node."""
        primitives = [self._primitive(face, material) for face, material in scene_object.faces]
        mesh = self._add("meshes", {"name": scene_object.name, "primitives": primitives})
        node: dict[str, Any] = {"name": scene_object.name, "mesh": mesh}
        if scene_object.origin:
            east, north = scene_object.origin
            node["translation"] = (east, 0, -north)
        return self._add("nodes", node)

    def _add(self, table: str, entry: dict[str, Any]) -> int:
        entries = self.tables.setdefault(table, [])
        entries.append(entry)
        return len(entries) - 1

    def _primitive(self, face: FaceMesh, material: SceneMaterial) -> dict[str, Any]:
        positions, normals, uvs = np.split(face.vertices, (3, 6), axis=1)
        arrays = {
            "POSITION": _with_y_up(positions),
            "NORMAL": _with_y_up(unit_normals(normals)),
            "TEXCOORD_0": uvs * (1, -1) + (0, 1),  # glTF's v runs down from the top.
        }
        if material.normal_map:
            arrays["TANGENT"] = np.tile(_LEVEL_TANGENT, (len(positions), 1))
        attributes = {
            name: self._add_accessor(values.astype("<f4"), _FLOAT, _ARRAY_BUFFER, with_bounds=name == "POSITION")
            for name, values in arrays.items()
        }
        is_small = len(positions) <= _MAX_VERTICES_FOR_SHORTS
        indices = face.triangles.astype("<u2" if is_small else "<u4").reshape(-1, 1)
        index_type = _UNSIGNED_SHORT if is_small else _UNSIGNED_INT
        return {
            "attributes": attributes,
            "indices": self._add_accessor(indices, index_type, _ELEMENT_ARRAY_BUFFER),
            "material": self._add_material(material),
        }

    def _add_material(self, material: SceneMaterial) -> int:
        shading: dict[str, Any] = {"baseColorFactor": material.tint, "metallicFactor": 0}
        entry: dict[str, Any] = {"name": material.name, "pbrMetallicRoughness": shading}
        if material.colour:
            shading["baseColorTexture"] = {"index": self._add_texture(material.colour)}
        if material.roughness != 1:
            shading["roughnessFactor"] = material.roughness
        if material.roughness_map:
            shading["metallicRoughnessTexture"] = {"index": self._add_texture(material.roughness_map)}
        if material.normal_map:
            entry["normalTexture"] = {"index": self._add_texture(material.normal_map)}
        if material.alpha_mode is AlphaMode.BLEND:
            entry["alphaMode"] = "BLEND"
        elif material.alpha_mode is AlphaMode.MASK:
            entry["alphaMode"] = "MASK"
            entry["alphaCutoff"] = material.cutoff
        if material.emissive:
            entry["emissiveTexture"] = {"index": self._add_texture(material.emissive)}
            entry["emissiveFactor"] = (1, 1, 1)
        return self._add("materials", entry)

    def _add_texture(self, texture: SceneTexture) -> int:
        """Add a texture unless the same one is there already, and return its index."""
        if texture.content not in self._texture_by_content:
            image = {
                "bufferView": self._add_buffer_view(texture.content),
                "mimeType": "image/png" if texture.has_alpha else "image/jpeg",
                "name": PurePath(texture.file_name).stem,
            }
            source = self._add("images", image)
            # All textures share one sampler. It clamps, or a picture's far edge would bleed in.
            self.tables["samplers"] = [{"wrapS": _CLAMP_TO_EDGE, "wrapT": _CLAMP_TO_EDGE}]
            self._texture_by_content[texture.content] = self._add("textures", {"source": source, "sampler": 0})
        return self._texture_by_content[texture.content]

    def _add_accessor(self, values: np.ndarray, component_type: int, target: int, with_bounds: bool = False) -> int:
        count, components = values.shape
        accessor: dict[str, Any] = {
            "bufferView": self._add_buffer_view(values.tobytes(), target),
            "count": count,
            "type": _ACCESSOR_TYPES[components],
            "componentType": component_type,
        }
        if with_bounds:
            accessor["min"] = [float(column.min()) for column in values.T]
            accessor["max"] = [float(column.max()) for column in values.T]
        return self._add("accessors", accessor)

    def _add_buffer_view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)}
        if target is not None:
            view["target"] = target
        self.buffer += data + bytes(-len(data) % _ALIGNMENT)
        return self._add("bufferViews", view)
