"""A textured mesh as COLLADA, the way a grid's uploader wants it."""

import io
from datetime import datetime
from typing import Any

import msgspec
import numpy as np
from collada import Collada, asset, geometry, material, scene, source

from farshore.common.arrays import Floats
from farshore.formats.scenes import SceneObject, unit_normals


class _Floats(source.FloatSource):  # type: ignore[misc]
    """The library's own would format each number in Python, twice, which took most of an export's time."""

    def __init__(self, name: str, values: Floats, axes: str) -> None:
        super().__init__(name, values[0].copy(), tuple(axes))
        self.data, (array, (accessor,)) = values, self.xmlnode
        array.text = (
            msgspec.json.encode(values.astype(float).round(6).ravel().tolist())[1:-1].replace(b",", b" ").decode()
        )
        array.set("count", str(values.size))
        accessor.set("count", str(len(values)))

    def save(self) -> None:
        """It is never changed."""


def write_dae(piece: SceneObject) -> bytes:
    """It names its textures, which belong beside it."""
    document, undated = Collada(), datetime(2000, 1, 1)  # so that the same mesh is the same file
    document.assetInfo = asset.Asset(undated, undated, unitname="meter", unitmeter=1.0, upaxis=asset.UP_AXIS.Z_UP)
    vertices = np.concatenate([face.vertices for face, _ in piece.faces])
    columns = {
        "positions": (vertices[:, :3], "XYZ"),
        "normals": (unit_normals(vertices), "XYZ"),
        "uvs": (vertices[:, 6:], "ST"),
    }
    sources = [_Floats(name, values, axes) for name, (values, axes) in columns.items()]
    mesh, inputs = geometry.Geometry(document, "mesh", piece.name, sources), source.InputList()
    for semantic, name in zip(("VERTEX", "NORMAL", "TEXCOORD"), columns, strict=True):
        inputs.addInput(0, semantic, f"#{name}", "0" if semantic == "TEXCOORD" else None)
    start, bindings = 0, []
    for face, own in piece.faces:
        diffuse: Any = own.tint
        params = []
        if own.colour:
            document.images.append(image := material.CImage(f"{own.name}-image", own.colour.file_name))
            params = [
                surface := material.Surface(f"{own.name}-surface", image),
                material.Sampler2D(f"{own.name}-sampler", surface),
            ]
            diffuse = material.Map(params[1], "UV")
        document.effects.append(effect := material.Effect(f"{own.name}-effect", params, "lambert", diffuse=diffuse))
        document.materials.append(written := material.Material(own.name, own.name, effect))
        mesh.primitives.append(mesh.createTriangleSet((face.triangles + start).ravel(), inputs, own.name))
        bindings.append(scene.MaterialNode(own.name, written, inputs=[("UV", "TEXCOORD", "0")]))
        start += len(face.vertices)
    document.geometries.append(mesh)
    document.scene = scene.Scene("scene", [scene.Node("node", [scene.GeometryNode(mesh, bindings)], name=piece.name)])
    document.scenes.append(document.scene)
    document.write(file := io.BytesIO())
    return file.getvalue()
