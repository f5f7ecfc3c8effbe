"""One grade of a tile's ground as the engine's geometry, in parts that can be left out while they are not seen."""

import numpy as np
from panda3d.core import BoundingBox, Geom

from farshore.common.arrays import Floats, Ints, Mask
from farshore.geometry.frustum import Boxes
from farshore.scene.geoms import float_columns, primitive, vertex_data, vertex_format
from farshore.terrain.skirts import wall_directions
from farshore.terrain.triangle_kinds import SortedMesh
from farshore.world.cells import SIDES

_PARTS_ALONG_SIDE = 4
_GROUND_PARTS = _PARTS_ALONG_SIDE**2
PARTS = _GROUND_PARTS + len(SIDES)  # The walls that face each way are a part too.
FACINGS = np.vstack([np.zeros((_GROUND_PARTS, 2)), SIDES])  # (PARTS, 2) unit vectors for those, and 0 for ground
ALL_PARTS = np.ones(PARTS, bool)

_VERTEX_FORMAT = vertex_format(float_columns(vertex=3, wall=3, reach=1))  # as tile.vert.glsl reads it
_NOWHERE = -1e9  # metres; the box of a part with no triangles is turned inside out by this much, and is never seen


class TileMesh:
    """A tile is about as wide as it is far away, so most of its triangles are out of view or hidden.

    A draw call for each part would cost more than it saves. So the parts that show are gathered into one.
    """

    def __init__(self, mesh: SortedMesh, width: float, bounds: BoundingBox) -> None:
        """The mesh is `width` metres wide, and lies within the bounds."""
        self._vertices = vertex_data(_VERTEX_FORMAT, mesh.vertices)
        self._triangles = mesh.triangles
        self._bounds = bounds
        triangles = np.concatenate(mesh.triangles)
        corners = mesh.vertices[:, :3].T.take(triangles.T, axis=1)  # (axis, corner, triangle)
        parts = _parts_of(corners[:2].mean(axis=1) / width, wall_directions(mesh.vertices, triangles))
        self._parts = np.split(parts, np.cumsum([len(own) for own in mesh.triangles])[:-1])  # for each kind
        self.sizes = np.bincount(parts, minlength=PARTS)  # the triangles of each part
        self.boxes = _boxes_of(corners, parts)  # of the parts, in metres from the mesh's origin

    def geoms(self, shown: Mask) -> list[Geom | None]:
        """Return the geometry of each kind of triangle in the parts that are flagged, or None if it has none there."""
        kinds = zip(self._triangles, self._parts, strict=True)
        return [self._geom_of(triangles.compress(shown.take(parts), axis=0)) for triangles, parts in kinds]

    def _geom_of(self, triangles: Ints) -> Geom | None:
        if not len(triangles):
            return None
        geom = Geom(self._vertices)
        geom.set_bounds(self._bounds)
        geom.add_primitive(primitive(triangles, self._vertices.get_num_rows()))
        return geom


def _parts_of(middles: Floats, directions: Floats) -> Ints:
    """Return the part of each triangle, from its (2, n) middle in shares of the width, and the way its wall faces."""
    col, row = (middles * _PARTS_ALONG_SIDE).clip(0, _PARTS_ALONG_SIDE - 1).astype(np.uint8)
    parts: Ints = row * _PARTS_ALONG_SIDE + col
    walls = np.flatnonzero(directions.any(axis=0))
    parts[walls] = (FACINGS @ directions[:, walls]).argmax(axis=0)
    return parts


def _boxes_of(corners: Floats, parts: Ints) -> Boxes:
    """Return the box of each part, from the (3, 3, n) corners of n triangles and the part that each belongs to."""
    extremes = np.full((6, PARTS), _NOWHERE, np.float32)
    for highest, values in zip(extremes, [*-corners.min(axis=1), *corners.max(axis=1)], strict=True):
        np.maximum.at(highest, parts, values)
    lows = -extremes[:3].T
    highs = extremes[3:].T
    return Boxes(middle=(lows + highs) / 2, half=(highs - lows) / 2)
