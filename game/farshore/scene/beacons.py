"""The lights of lighthouses, which show from much farther than their towers."""

from __future__ import annotations

from typing import Any

import numpy as np
from panda3d.core import ColorBlendAttrib, GeomNode, NodePath, OmniBoundingVolume

from farshore.geometry.pose import Pose
from farshore.scene.cameras import NEAR_GLASS_PASS, NEAR_PASS
from farshore.scene.geoms import float_columns, make_geom, vertex_format
from farshore.scene.shading import shader
from farshore.world import catalog
from farshore.world.world import World

_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


class Beacons:
    def __init__(self, parent: NodePath[Any], world: World) -> None:
        self.node = parent.attach_new_node("beacons")
        self.node.set_shader(shader("beacon", "beacon"))
        self.node.set_bin("fixed", 2)
        self.node.set_depth_write(False)
        self.node.set_attrib(
            ColorBlendAttrib.make(ColorBlendAttrib.M_add, ColorBlendAttrib.O_one, ColorBlendAttrib.O_one)
        )
        self.node.hide(NEAR_PASS)
        self.node.show_through(NEAR_GLASS_PASS)
        lights = np.array(catalog.beacons(world)).reshape(-1, 4)
        self.groups = {int(group): self._glows(lights[lights[:, 0] == group, 1:]) for group in np.unique(lights[:, 0])}

    def follow(self, pose: Pose, only_group: int | None) -> None:
        for group, (node, (x, y, z)) in self.groups.items():
            node.node().overall_hidden = only_group not in (None, group)
            node.set_pos(x - pose.x, y - pose.y, z - pose.z)

    def _glows(self, places: np.ndarray) -> tuple[NodePath[GeomNode], list[float]]:
        vertices = np.column_stack([np.repeat(places - places[0], 4, axis=0), np.tile(_CORNERS, (len(places), 1))])
        triangles = (np.arange(len(places))[:, None] * 4 + [0, 1, 2, 0, 2, 3]).reshape(-1, 3).astype(np.int32)
        geoms = GeomNode("glows")
        geoms.add_geom(make_geom(vertex_format(float_columns(vertex=3, corner=2)), vertices, triangles))
        geoms.set_bounds(OmniBoundingVolume())
        geoms.final = True
        return self.node.attach_new_node(geoms), places[0].tolist()
