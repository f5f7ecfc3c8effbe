"""The shadows of nearby objects and trees. Nothing moves, so their map is drawn again only now and then."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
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

from farshore.common.arrays import Floats
from farshore.geometry.pose import Pose
from farshore.geometry.prims import Vector
from farshore.scene.cameras import SHADOW_PASS
from farshore.scene.display import is_software, make_buffer
from farshore.scene.shading import Uniforms, shader

CASTER_TAG = "caster"  # It is "tree" or "cutout" on a node that needs another shader to cast its shadow.

# Metres of half the map's width, for each root of its texels. A larger map both reaches farther and is finer.
_HALF_WIDTH_SCALE = 5.6
_MAX_SOFTWARE_TEXELS = 2048  # Mesa takes over 400 MB to draw dense regions into a map of twice as many.
_HALF_DEPTH = 1500.0  # metres along the light, enough for the long shadows of a low sun
_MAX_OFFSET = 16.0  # metres from the eye to the box's middle, beyond which the map is drawn again
_LEAD = 0.9 * _MAX_OFFSET  # metres that the middle is put ahead of a moving eye
_CASTER_SECONDS = 1.0  # Grades change every few metres, and a town's map costs as much as a frame.
_UNDRAWN_HALF_WIDTH = 1e-3  # metres; until the map is drawn, it covers nothing
_BUFFER_SORT = -100_000  # before every output that reads the map, even the buffers of a host's filters


class _DrawnFor(NamedTuple):
    light: Vector
    casters: object
    seconds: float | None


class Shadows:
    """A depth map of a box around the camera, as seen from the sun or the moon. shaded.frag.glsl reads it."""

    def __init__(self, root: NodePath[Any], host: GraphicsOutput, texels: int) -> None:
        """The map is `texels` a side, at most. Its buffer shares the context of `host`, and is made on first use."""
        self._host = host
        self._texels = min(texels, _MAX_SOFTWARE_TEXELS) if is_software(host) else texels
        self._half_width = _half_width(texels)
        self._texel_width = 2 * self._half_width / self._texels
        self._buffer: GraphicsOutput | None = None
        self._map = _empty_depth_map()
        root.set_shader_input("shadow_map", self._map)
        self._uniforms = Uniforms(root)
        self._uniforms.set(
            shadow_box=(0, 0, 0, _UNDRAWN_HALF_WIDTH),
            shadow_sizes=(self._texel_width, _HALF_DEPTH, shadow_reach(texels)),
        )
        self._camera = root.attach_new_node(_shadow_camera(self._half_width))
        self._drawn_for: _DrawnFor | None = None
        self._middle: Floats = np.zeros(3)  # of the box, in the world's metres
        self._last_eye: Floats = np.zeros(3)

    def follow(self, pose: Pose, light: Vector, casters: object, seconds: float | None) -> None:
        """Keep the map around the camera. `light` points toward the light, and `casters` changes whenever they do.

        With a clock's `seconds`, the map is drawn ahead of a moving camera, and less often as the casters change.
        """
        eye = np.array([pose.x, pose.y, pose.z])
        if self._is_stale(eye, light, casters, seconds):
            lead = 0 if seconds is None else _lead(eye - self._last_eye)
            self._redraw(eye + lead, light)
            self._drawn_for = _DrawnFor(light, casters, seconds)
        self._last_eye = eye
        east, north, up = (self._middle - eye).tolist()
        self._camera.set_pos(east, north, up)
        self._uniforms.set(shadow_box=(east, north, up, self._half_width))

    def close(self) -> None:
        if self._buffer:
            GraphicsEngine.get_global_ptr().remove_window(self._buffer)

    def _is_stale(self, eye: Floats, light: Vector, casters: object, seconds: float | None) -> bool:
        drawn = self._drawn_for
        if drawn is None or drawn.light != light or math.dist(eye, self._middle) > _MAX_OFFSET:
            return True
        is_recent = seconds is not None and drawn.seconds is not None and 0 < seconds - drawn.seconds < _CASTER_SECONDS
        return drawn.casters != casters and not is_recent

    def _redraw(self, eye: Floats, light: Vector) -> None:
        """Have the next frame draw the map. The light always lies in the plane of east and up."""
        light_east, _, light_up = light
        self._middle = self._snapped_to_texels(eye, light)
        self._output().one_shot = True
        self._camera.set_pos(0, 0, 0)
        self._camera.look_at((-light_east, 0, -light_up), (-light_up, 0, light_east))

    def _snapped_to_texels(self, eye: Floats, light: Vector) -> Floats:
        """Return the eye, moved across the light onto a whole texel, so that no shadow's edge crawls."""
        x, y, z = eye
        light_east, _, light_up = light
        excess = (z * light_east - x * light_up) % self._texel_width
        return np.array([x + excess * light_up, y - y % self._texel_width, z - excess * light_east])

    def _output(self) -> GraphicsOutput:
        if self._buffer is None:
            self._buffer = make_buffer((self._texels, self._texels), host=self._host.get_host())
            self._buffer.sort = _BUFFER_SORT
            self._buffer.add_render_texture(self._map, GraphicsOutput.RTM_bind_or_copy, GraphicsOutput.RTP_depth)
            self._buffer.make_display_region().camera = self._camera
        return self._buffer


def shadow_reach(texels: int) -> float:
    """Return the metres from the camera beyond which a map of this side shades nothing."""
    return _half_width(texels) - _MAX_OFFSET


def _lead(step: Floats) -> Floats:
    """Return the metres from the eye to the middle of a new map, after a frame in which it moved by this step."""
    lead: Floats = step * (_LEAD / max(math.hypot(*step), 1e-9))
    return lead


def _half_width(texels: int) -> float:
    return _HALF_WIDTH_SCALE * math.sqrt(texels)


def _empty_depth_map() -> Texture:
    depth_map = Texture("shadows")
    depth_map.setup_2d_texture(1, 1, Texture.T_float, Texture.F_depth_component)
    depth_map.set_clear_color((1, 1, 1, 1))
    depth_map.minfilter = depth_map.magfilter = SamplerState.FT_shadow
    depth_map.wrap_u = depth_map.wrap_v = SamplerState.WM_clamp
    return depth_map


def _shadow_camera(half_width: float) -> Camera:
    lens = OrthographicLens()
    lens.set_film_size(2 * half_width, 2 * half_width)
    lens.set_near_far(-_HALF_DEPTH, _HALF_DEPTH)
    camera = Camera("shadows", lens)
    camera.camera_mask = SHADOW_PASS
    camera.initial_state = _casting_state("object", (), priority=1)
    camera.tag_state_key = CASTER_TAG
    camera.set_tag_state("cutout", _casting_state("object", ("cutout",), priority=2))
    camera.set_tag_state("tree", _casting_state("tree", (), priority=2))
    return camera


def _casting_state(vertex: str, features: tuple[str, ...], priority: int) -> RenderState:
    """Return a state that writes only depth. Its priority overrides the nodes' own shaders."""
    program = shader(vertex, "caster", features=("object", "unlit", *features))
    both_sides = CullFaceAttrib.make(CullFaceAttrib.M_cull_none)
    no_colour = ColorWriteAttrib.make(ColorWriteAttrib.C_off)
    return RenderState.make(ShaderAttrib.make(program, priority), both_sides, no_colour)
