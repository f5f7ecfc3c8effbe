"""The sky and the open sea: whatever no ground covers."""

from __future__ import annotations

from typing import Any

import numpy as np
from panda3d.core import DepthTestAttrib, GeomNode, NodePath, OmniBoundingVolume

from farshore.geometry.frustum import Frustum
from farshore.geometry.pose import Pose
from farshore.scene.cameras import NEAR_PASS
from farshore.scene.geoms import float_columns, make_geom, vertex_format
from farshore.scene.settings import View
from farshore.scene.shading import Uniforms, shader

_CLOUD_REPEAT = 36_000.0  # metres, as in sky.frag.glsl
_WIND = 14.0  # metres a second


class Sky:
    def __init__(self, parent: NodePath[Any]) -> None:
        self.node = parent.attach_new_node("sky")
        self._halves = {"sky": self._band(0.0, 1.0), "sea": self._band(-1.0, 0.0)}
        self.node.node().set_bounds(OmniBoundingVolume())
        self.node.node().final = True
        self.node.hide(NEAR_PASS)
        self.node.set_bin("fixed", 0)  # last, so that only uncovered pixels are shaded
        self.node.set_attrib(DepthTestAttrib.make(DepthTestAttrib.M_less_equal))
        self.node.set_depth_write(False)
        self._uniforms = Uniforms(self.node)

    def set_view(self, view: View, night: bool, miniature: bool, submerged: bool) -> None:
        for name, half in self._halves.items():
            fragment = "sky_debug" if view is not View.PLAIN else "table" if miniature and name == "sea" else name
            features = ("night",) * (night and fragment == "sky") + ("submerged",) * submerged
            half.set_shader(shader("sky", fragment, features=features))

    def follow(self, pose: Pose, frustum: Frustum, cloud_base: float, seconds: float) -> None:
        self._uniforms.set(
            cloud_place=(
                (pose.x - _WIND * seconds) / _CLOUD_REPEAT % 1,
                pose.y / _CLOUD_REPEAT % 1,
                cloud_base - pose.z,
            ),
            to_middle=frustum.forward.tolist(),
            to_right=(frustum.right * frustum.half_width).tolist(),
            to_top=(frustum.up * frustum.half_height).tolist(),
        )

    def _band(self, bottom: float, top: float) -> NodePath[GeomNode]:
        corners = np.array([[-1, bottom], [1, bottom], [1, top], [-1, top]])
        geoms = GeomNode("band")
        geoms.add_geom(make_geom(vertex_format(float_columns(vertex=2)), corners, np.array([[0, 1, 2], [0, 2, 3]])))
        return self.node.attach_new_node(geoms)
