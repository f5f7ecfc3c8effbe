"""Writing a textured mesh as COLLADA, the way a grid's uploader wants it: one geometry, in metres, with Z up."""

import io
from datetime import datetime
from typing import Any

import msgspec
import numpy as np
from collada import Collada, asset, geometry, material, scene, source

from farshore.common.arrays import Floats
from farshore.formats.scenes import SceneMaterial, SceneObject, unit_normals
from farshore.geometry.material_assets import AlphaMode

_FIXED_DATE = datetime(2000, 1, 1)  # With this for its dates, the same mesh always gives the same file.
_DECIMALS = 6  # a micrometre
_UV_SET = "UV"  # the name by which a material refers to the mesh's texture coordinates


class _QuickFloatSource(source.FloatSource):  # type: ignore[misc]
    """An array of vectors. pycollada's own would format each number in Python, twice, which is most of an export."""

    def __init__(self, name: str, values: Floats, axes: str) -> None:
        super().__init__(name, values[0].copy(), tuple(axes))  # One vector is enough for it to build the elements.
        self.data = values
        array_element, (accessor_element,) = self.xmlnode
        as_json = msgspec.json.encode(values.astype(float).round(_DECIMALS).ravel().tolist())
        array_element.text = as_json.strip(b"[]").replace(b",", b" ").decode()
        array_element.set("count", str(values.size))
        accessor_element.set("count", str(len(values)))

    def save(self) -> None:
        """Do nothing, since the elements are up to date already."""


def write_dae(scene_object: SceneObject) -> bytes:
    """Return an object as a COLLADA file. It only names its textures, so their files belong beside it."""
    document = Collada()
    document.assetInfo = asset.Asset(
        created=_FIXED_DATE, modified=_FIXED_DATE, unitname="meter", unitmeter=1.0, upaxis=asset.UP_AXIS.Z_UP
    )
    mesh = _add_geometry(document, scene_object)
    bindings = [_add_material(document, face_material) for _, face_material in scene_object.faces]
    node = scene.Node("node", [scene.GeometryNode(mesh, bindings)], name=scene_object.name)
    document.scene = scene.Scene("scene", [node])
    document.scenes.append(document.scene)
    file = io.BytesIO()
    document.write(file)
    return file.getvalue()


def _add_geometry(document: Any, scene_object: SceneObject) -> Any:
    """Add and return one geometry, in which each face is a set of triangles over the same arrays of vertices."""
    vertices = np.concatenate([face.vertices for face, _ in scene_object.faces])
    positions, normals, uvs = np.split(vertices, (3, 6), axis=1)
    sources = [
        _QuickFloatSource("positions", positions, "XYZ"),
        _QuickFloatSource("normals", unit_normals(normals), "XYZ"),
        _QuickFloatSource("uvs", uvs, "ST"),
    ]
    mesh = geometry.Geometry(document, "mesh", scene_object.name, sources)
    inputs = source.InputList()
    inputs.addInput(0, "VERTEX", "#positions")
    inputs.addInput(0, "NORMAL", "#normals")
    inputs.addInput(0, "TEXCOORD", "#uvs", "0")
    first_vertex = 0
    for face, face_material in scene_object.faces:
        indices = (face.triangles + first_vertex).ravel()
        mesh.primitives.append(mesh.createTriangleSet(indices, inputs, face_material.name))
        first_vertex += len(face.vertices)
    document.geometries.append(mesh)
    return mesh


def _add_material(document: Any, face_material: SceneMaterial) -> Any:
    """Add a material with its effect and its image, and return the node that binds it to its triangles."""
    name = face_material.name
    diffuse: Any = face_material.tint
    parameters = []
    if face_material.colour:
        image = material.CImage(f"{name}-image", face_material.colour.file_name)
        document.images.append(image)
        surface = material.Surface(f"{name}-surface", image)
        sampler = material.Sampler2D(f"{name}-sampler", surface)
        parameters = [surface, sampler]
        diffuse = material.Map(sampler, _UV_SET)
    # COLLADA has no masks, so cutouts are marked as glass is. A grid's uploader goes by the texture's alpha alone.
    transparent = None if face_material.alpha_mode is AlphaMode.NONE else diffuse
    effect = material.Effect(f"{name}-effect", parameters, "lambert", diffuse=diffuse, transparent=transparent)
    document.effects.append(effect)
    added = material.Material(name, name, effect)
    document.materials.append(added)
    return scene.MaterialNode(name, added, inputs=[(_UV_SET, "TEXCOORD", "0")])
