"""The shadows of nearby objects and trees. Nothing moves, so their map is drawn again only now and then."""

from __future__ import annotations

import math
from typing import Any

from panda3d.core import (
    Camera,
    ColorWriteAttrib,
    CullFaceAttrib,
    GraphicsEngine,
    GraphicsOutput,
    NodePath,
    OrthographicLens,
    RenderState,
    SamplerState,
    ShaderAttrib,
    Texture,
)

from farshore.geometry.pose import Pose
from farshore.lighting.daylight import Vector
from farshore.scene.cameras import SHADOW_PASS
from farshore.scene.display import make_buffer
from farshore.scene.shading import Uniforms, shader

_HALF_DEPTH = 1500.0  # metres along the light
_TRAVEL = 12.0


class Shadows:
    def __init__(self, root: NodePath[Any], host: GraphicsOutput, texels: int) -> None:
        self._host, self._texels, self._half_width = host, texels, 5.6 * math.sqrt(texels)
        self._buffer: GraphicsOutput | None = None
        self._map = Texture("shadows")
        self._map.setup_2d_texture(1, 1, Texture.T_float, Texture.F_depth_component)
        self._map.set_clear_color((1, 1, 1, 1))
        self._map.minfilter = self._map.magfilter = SamplerState.FT_shadow
        self._map.wrap_u = self._map.wrap_v = SamplerState.WM_clamp
        root.set_shader_input("shadow_map", self._map)
        self._uniforms = Uniforms(root)
        self._uniforms.set(shadow_box=(0, 0, 0, 1e-3), shadow_sizes=(2 * self._half_width / texels, _HALF_DEPTH))
        lens = OrthographicLens()
        lens.set_film_size(2 * self._half_width, 2 * self._half_width)
        lens.set_near_far(-_HALF_DEPTH, _HALF_DEPTH)
        camera = Camera("shadows", lens)
        camera.camera_mask, camera.initial_state, camera.tag_state_key = SHADOW_PASS, _casting("object", 1), "caster"
        camera.set_tag_state("tree", _casting("tree", 2))
        self._camera = root.attach_new_node(camera)
        self._drawn: object = None
        self._middle = 0.0, 0.0, 0.0

    def follow(self, pose: Pose, light: Vector, casters: object) -> None:
        """casters: changes whenever they do."""
        eye = pose.x, pose.y, pose.z
        if self._drawn != (light, casters) or math.dist(eye, self._middle) > _TRAVEL:
            self._drawn, self._middle = (light, casters), self._on_texels(eye, light)
            self._output().one_shot = True
            self._camera.set_pos(0, 0, 0)
            self._camera.look_at((-light[0], 0, -light[2]), (-light[2], 0, light[0]))
        east, north, up = (middle - own for middle, own in zip(self._middle, eye, strict=True))
        self._camera.set_pos(east, north, up)
        self._uniforms.set(shadow_box=(east, north, up, self._half_width))

    def close(self) -> None:
        if self._buffer:
            GraphicsEngine.get_global_ptr().remove_window(self._buffer)

    def _on_texels(self, eye: Vector, light: Vector) -> Vector:
        """So that no shadow's edge crawls as the camera moves."""
        texel, (x, y, z), (east, _, up) = 2 * self._half_width / self._texels, eye, light
        slip = (z * east - x * up) % texel
        return x + slip * up, y - y % texel, z - slip * east

    def _output(self) -> GraphicsOutput:
        if self._buffer is None:
            self._buffer = make_buffer((self._texels, self._texels), host=self._host.get_host())
            self._buffer.sort = -100
            self._buffer.add_render_texture(self._map, GraphicsOutput.RTM_bind_or_copy, GraphicsOutput.RTP_depth)
            self._buffer.make_display_region().camera = self._camera
        return self._buffer


def _casting(vertex: str, priority: int) -> RenderState:
    program = shader(vertex, "caster", features=("object", "cutout", "unlit"))
    both_sides, no_colour = (
        CullFaceAttrib.make(CullFaceAttrib.M_cull_none),
        ColorWriteAttrib.make(ColorWriteAttrib.C_off),
    )
    return RenderState.make(ShaderAttrib.make(program, priority), both_sides, no_colour)
