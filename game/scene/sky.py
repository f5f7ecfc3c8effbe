"""The sky and the open sea: whatever no ground covers."""

from __future__ import annotations

from typing import Any

import numpy as np
from panda3d.core import DepthTestAttrib, GeomNode, NodePath, OmniBoundingVolume

from game.scene.cameras import NEAR_PASS
from game.scene.geoms import float_columns, make_geom, vertex_format
from game.scene.settings import View
from game.scene.shading import Uniforms, shader
from game.terrain.view import Frustum


class Sky:
    def __init__(self, parent: NodePath[Any]) -> None:
        geoms = GeomNode("sky")
        corners = np.array([[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]])
        geoms.add_geom(make_geom(vertex_format(float_columns(vertex=2)), corners, np.array([[0, 1, 2]])))
        geoms.set_bounds(OmniBoundingVolume())
        geoms.final = True
        self.node = parent.attach_new_node(geoms)
        self.node.hide(NEAR_PASS)
        self.node.set_bin("fixed", 0)  # last, so that only uncovered pixels are shaded
        self.node.set_attrib(DepthTestAttrib.make(DepthTestAttrib.M_less_equal))
        self.node.set_depth_write(False)
        self._uniforms = Uniforms(self.node)

    def set_view(self, view: View) -> None:
        self.node.set_shader(shader("sky", "sky" if view is View.PLAIN else "sky_debug"))

    def follow(self, frustum: Frustum) -> None:
        self._uniforms.set(
            to_middle=frustum.forward.tolist(),
            to_right=(frustum.right * frustum.half_width).tolist(),
            to_top=(frustum.up * frustum.half_height).tolist(),
        )
