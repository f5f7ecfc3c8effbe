"""The depth of a scene's land and water in a host's window, where they and the host's models hide one another."""

from __future__ import annotations

import math
from typing import Any

from panda3d.core import DepthTestAttrib, NodePath, Shader, Texture

from farshore.common.errors import FarshoreError
from farshore.common.resources import DATA
from farshore.geometry.pose import Pose
from farshore.scene.cameras import FAR, NEAR, NEAR_DEPTH_SHARE, OVERLAP, SPLIT
from farshore.scene.scene import Scene
from farshore.scene.shading import Uniforms, header
from farshore.scene.textures import height_texture
from farshore.world.cells import CELL, Block
from farshore.world.water_levels import water_levels

_WATER_MAP_CELLS = 256  # Along the side of the map of water levels. It reaches about 30 km from the eye on a grid.
_WATER_MAP_STRIDE = 16  # Cells by which that map moves.


class HostDepth:
    """Makes a compositor's card write depth as well as colour. shaders/host_depth.glsl does the work."""

    def __init__(self, card: NodePath[Any], depth: Texture, scene: Scene) -> None:
        """`depth` is the texture in which the compositor's buffer keeps the scene's own depth."""
        self._card = card
        self._scene = scene
        self._mapped: tuple[Block, int, bool] | None = None  # The block and the groups of the map of water levels.
        self._shader = Shader.make(Shader.SL_GLSL, _source("vert", "screen.vert"), _source("frag", "host_depth"))
        card.set_shader(self._shader)
        card.set_shader_input("depth_map", depth)
        card.set_attrib(DepthTestAttrib.make(DepthTestAttrib.M_always))  # With no test at all, no depth is written.
        card.set_depth_write(True)
        self._uniforms = Uniforms(card)
        self._uniforms.set(near_pass=(1 / NEAR, 1 / (SPLIT * OVERLAP), NEAR_DEPTH_SHARE), far_pass=(1 / SPLIT, 1 / FAR))

    def follow(self, pose: Pose, near: float, far: float, gamma: float) -> None:
        """Get ready for the frame that the scene has just been aimed for.

        `near` and `far` are the metres to the host lens's planes. Colours are raised to the power `gamma`.
        """
        if self._shader.get_error_flag():
            raise FarshoreError("The graphics driver refused the shader host_depth.glsl. Update the driver.")
        scene = self._scene
        cell_width = CELL * scene.world.properties.spacing
        col = pose.x / cell_width
        row = pose.y / cell_width
        block = self._map_water_around(col, row)
        self._uniforms.set(
            host_lens=(1 / near, 1 / far, gamma),
            water_place=(col - block.col, row - block.row, 1 / cell_width),
            water_heights=(pose.z, scene.extent.water, scene.water_at(pose.x, pose.y), scene.submerged),
            **{name: ray.tolist() for name, ray in scene.rays._asdict().items()},
        )

    def _map_water_around(self, col: float, row: float) -> Block:
        """Renew the map of water levels if the eye has left its middle, and return the cells that it covers."""
        scene = self._scene
        west, south = (
            math.floor(place / _WATER_MAP_STRIDE) * _WATER_MAP_STRIDE - _WATER_MAP_CELLS // 2 for place in (col, row)
        )
        block = Block(west, south, _WATER_MAP_CELLS, _WATER_MAP_CELLS)
        if self._mapped != (block, scene.group, scene.all_groups):
            self._mapped = (block, scene.group, scene.all_groups)
            levels = water_levels(scene.world, block, None if scene.all_groups else scene.group, scene.extent.water)
            self._card.set_shader_input("water_map", height_texture(levels, repeat=False))
        return block


def _source(stage: str, name: str) -> str:
    return header(stage) + (DATA / "shaders" / f"{name}.glsl").read_text("utf-8")
