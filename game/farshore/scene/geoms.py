"""Arrays into geometry."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from panda3d.core import (
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    NodePath,
    OmniBoundingVolume,
)

from farshore.common.arrays import Floats, Ints


def float_columns(per_instance: bool = False, **sizes: int) -> GeomVertexArrayFormat:
    columns = GeomVertexArrayFormat()
    for name, size in sizes.items():
        columns.add_column(name, size, Geom.NT_float32, Geom.C_point if name == "vertex" else Geom.C_other)
    columns.divisor = int(per_instance)
    return columns


def vertex_format(*arrays: GeomVertexArrayFormat) -> GeomVertexFormat:
    layout = GeomVertexFormat()
    for array in arrays:
        layout.add_array(array)
    return GeomVertexFormat.register_format(layout)


def make_geom(layout: GeomVertexFormat, vertices: Floats, triangles: Ints) -> Geom:
    geom = Geom(vertex_data(layout, vertices.astype(np.float32, copy=False)))
    geom.add_primitive(primitive(triangles, len(vertices)))
    return geom


def vertex_data(layout: GeomVertexFormat, rows: NDArray[Any]) -> GeomVertexData:
    data = GeomVertexData("", layout, Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(raw(rows, rows.dtype))
    return data


def primitive(triangles: Ints, vertex_count: int) -> GeomTriangles:
    small = vertex_count < 0xFFFF
    faces = GeomTriangles(Geom.UH_static)
    faces.set_index_type(Geom.NT_uint16 if small else Geom.NT_uint32)
    faces.modify_vertices().modify_handle().copy_data_from(raw(triangles, np.uint16 if small else np.uint32))
    return faces


def raw(array: NDArray[Any], dtype: DTypeLike) -> memoryview:
    return np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8).data


class Copies:
    """Copies of one mesh, which its shader places, in one draw call. Its second array describes each."""

    def __init__(self, parent: "NodePath[Any]", geom: Geom) -> None:
        self._geoms = GeomNode("copies")
        self._geoms.add_geom(geom)
        self._geoms.set_bounds(OmniBoundingVolume())
        self._geoms.final = self._geoms.overall_hidden = True
        self.node = parent.attach_new_node(self._geoms)

    def draw(self, instances: Floats) -> None:
        self._geoms.overall_hidden = not len(instances)  # a count of 0 would draw one copy
        if len(instances):
            data = self._geoms.modify_geom(0).modify_vertex_data()
            data.modify_array_handle(1).copy_data_from(raw(instances, np.float32))
            self.node.set_instance_count(len(instances))
