"""The lights of lighthouses, which show from much farther than their towers."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from panda3d.core import ColorBlendAttrib, GeomNode, NodePath

from farshore.common.arrays import Floats
from farshore.geometry.pose import Pose
from farshore.scene.cameras import NEAR_GLASS_PASS, NEAR_PASS
from farshore.scene.geoms import float_columns, make_geom, unculled_node, vertex_format
from farshore.scene.shading import shader
from farshore.world import catalog
from farshore.world.world import World

_GLOW_FORMAT = vertex_format(float_columns(vertex=3, corner=2))  # as beacon.vert.glsl reads it
_SQUARE_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_SQUARE_TRIANGLES = np.array([0, 1, 2, 0, 2, 3])


class _Glows(NamedTuple):
    """The lights of one group, as one mesh."""

    node: NodePath[GeomNode]
    origin: list[float]  # in the world's metres; the vertices are relative to it, so that float32 holds them


class Beacons:
    """Draws each light as a square that faces the camera, and adds its glow to what is behind it."""

    def __init__(self, parent: NodePath[Any], world: World) -> None:
        self.node = parent.attach_new_node("beacons")
        self.node.set_shader(shader("beacon", "beacon"))
        self.node.set_bin("fixed", 2)  # after the sky and glass
        self.node.set_depth_write(False)
        additive = ColorBlendAttrib.make(ColorBlendAttrib.M_add, ColorBlendAttrib.O_one, ColorBlendAttrib.O_one)
        self.node.set_attrib(additive)
        self.node.hide(NEAR_PASS)
        self.node.show_through(NEAR_GLASS_PASS)
        positions_by_group: dict[int, list[tuple[float, float, float]]] = {}
        for group, x, y, z in catalog.beacons(world):
            positions_by_group.setdefault(group, []).append((x, y, z))
        self.groups = {group: self._make_glows(np.array(own)) for group, own in sorted(positions_by_group.items())}

    def follow(self, pose: Pose, only_group: int | None) -> None:
        """Place the lights of one group, or of all groups for None, relative to the camera."""
        for group, glows in self.groups.items():
            x, y, z = glows.origin
            glows.node.node().overall_hidden = only_group not in (None, group)
            glows.node.set_pos(x - pose.x, y - pose.y, z - pose.z)

    def _make_glows(self, positions: Floats) -> _Glows:
        origin = positions[0]
        corner_count = len(_SQUARE_CORNERS)
        middles = np.repeat(positions - origin, corner_count, axis=0)
        corners = np.tile(_SQUARE_CORNERS, (len(positions), 1))
        first_vertices = np.arange(len(positions)) * corner_count
        triangles = (first_vertices[:, None] + _SQUARE_TRIANGLES).reshape(-1, 3)
        geom = make_geom(_GLOW_FORMAT, np.column_stack([middles, corners]), triangles)
        return _Glows(self.node.attach_new_node(unculled_node("glows", geom)), origin.tolist())
