"""Hands the skyline of each frame to occlusion.glsl."""

from __future__ import annotations

import math
from typing import Any

from panda3d.core import NodePath, SamplerState, Texture

from farshore.lod.occlusion import Skyline
from farshore.scene.shading import Uniforms


class SkylineMap:
    """The texture and the uniforms with which all ground under a node skips its hidden triangles."""

    def __init__(self, node: NodePath[Any]) -> None:
        self._texture = Texture()
        self._texture.setup_2d_texture(1, 1, Texture.T_float, Texture.F_r32)
        self._texture.minfilter = SamplerState.FT_nearest
        self._texture.magfilter = SamplerState.FT_nearest
        node.set_shader_input("skyline_map", self._texture)
        self._uniforms = Uniforms(node)
        self._uniforms.set(skyline_view=(), skyline_depths=())

    def show(self, skyline: Skyline | None) -> None:
        """Skip what lies under this skyline, or with None skip nothing."""
        if skyline is None:
            self._uniforms.set(skyline_view=())  # With no heading, nothing has any depth.
            return
        windows, depths, rays = skyline.slopes.shape
        if self._texture.get_y_size() != windows * depths:
            self._texture.setup_2d_texture(rays, windows * depths, Texture.T_float, Texture.F_r32)
        self._texture.set_ram_image(skyline.slopes.data)
        self._uniforms.set(
            skyline_view=(*skyline.right, skyline.rays_per_tangent),
            skyline_depths=(1 / skyline.first_depth, 1 / math.log2(skyline.depth_growth), depths),
        )
