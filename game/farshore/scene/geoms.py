"""Arrays into the engine's geometry."""

from __future__ import annotations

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

_RESTART_INDEX = 0xFFFF  # the engine reserves the largest 16-bit index to end a strip


def float_columns(per_instance: bool = False, **sizes: int) -> GeomVertexArrayFormat:
    """Describe an array of float32 attributes, each given by its name in the shader and its number of components."""
    columns = GeomVertexArrayFormat()
    for name, size in sizes.items():
        _add_column(columns, name, size, is_float=True)
    columns.divisor = int(per_instance)
    return columns


def record_columns(record: np.dtype[Any]) -> GeomVertexArrayFormat:
    """Describe an array of numpy records, whose fields are vectors of float32 or of bytes."""
    columns = GeomVertexArrayFormat()
    for name in record.names or ():
        field = record[name]
        _add_column(columns, name, field.shape[0], is_float=field.base.kind == "f")
    return columns


def vertex_format(*arrays: GeomVertexArrayFormat) -> GeomVertexFormat:
    """Return the registered format of vertices that have these arrays."""
    layout = GeomVertexFormat()
    for array in arrays:
        layout.add_array(array)
    return GeomVertexFormat.register_format(layout)


def make_geom(layout: GeomVertexFormat, vertices: Floats, triangles: Ints) -> Geom:
    """Return a mesh from (vertices, columns) floats, which fill the layout's first array, and (n, 3) indices."""
    geom = Geom(vertex_data(layout, vertices.astype(np.float32, copy=False)))
    geom.add_primitive(primitive(triangles, len(vertices)))
    return geom


def vertex_data(layout: GeomVertexFormat, rows: NDArray[Any]) -> GeomVertexData:
    """Return vertices whose first array is a copy of these rows, which must have its layout byte for byte."""
    data = GeomVertexData("", layout, Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(_bytes_of(rows, rows.dtype))
    return data


def index_type(vertex_count: int) -> type[np.unsignedinteger[Any]]:
    """Return the smallest type that can index this many vertices."""
    return np.uint16 if vertex_count < _RESTART_INDEX else np.uint32


def primitive(triangles: Ints, vertex_count: int) -> GeomTriangles:
    """Return the engine's copy of (n, 3) indices into this many vertices."""
    dtype = index_type(vertex_count)
    faces = GeomTriangles(Geom.UH_static)
    faces.set_index_type(Geom.NT_uint16 if dtype is np.uint16 else Geom.NT_uint32)
    faces.modify_vertices().modify_handle().copy_data_from(_bytes_of(triangles, dtype))
    return faces


def unculled_node(name: str, geom: Geom) -> GeomNode:
    """Return a node that the engine never culls, for a mesh whose shader decides where it is."""
    node = GeomNode(name)
    node.add_geom(geom)
    node.set_bounds(OmniBoundingVolume())
    node.final = True
    return node


class Copies:
    """Instances of one mesh, which its shader places, in one draw call. The mesh's second array describes each."""

    def __init__(self, parent: NodePath[Any], geom: Geom) -> None:
        self._geom_node = unculled_node("copies", geom)
        self._geom_node.overall_hidden = True
        self.node = parent.attach_new_node(self._geom_node)

    def draw(self, instances: Floats) -> None:
        """Show one copy for each row of (n, columns)."""
        self._geom_node.overall_hidden = not len(instances)  # A count of 0 would draw one copy.
        if len(instances):
            data = self._geom_node.modify_geom(0).modify_vertex_data()
            data.modify_array_handle(1).copy_data_from(_bytes_of(instances, np.float32))
            self.node.set_instance_count(len(instances))


def _add_column(columns: GeomVertexArrayFormat, name: str, size: int, is_float: bool) -> None:
    numeric_type: Any = Geom.NT_float32 if is_float else Geom.NT_uint8
    columns.add_column(name, size, numeric_type, Geom.C_point if name == "vertex" else Geom.C_other)


def _bytes_of(array: NDArray[Any], dtype: DTypeLike) -> memoryview:
    return np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8).data
