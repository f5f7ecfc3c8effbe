"""Panda3D lights and fog that make the host's own models match the land.

The land is lit in linear colour, and then tone-mapped. Panda3D's fixed-function lights multiply screen colours
directly. The two cannot agree everywhere, so the lights are fitted to agree on a grey surface.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from panda3d.core import AmbientLight, DirectionalLight, Fog, FogAttrib, LColor, LVector3, NodePath, RenderAttrib

from farshore.common.arrays import Floats
from farshore.geometry.directions import heading_vector
from farshore.geometry.pose import Pose
from farshore.lighting.daylight import Daylight, daylight
from farshore.scene.scene import Scene
from farshore.scene.shader_constants import EXPOSURE, HAZE_HEIGHT, TONE_GAIN, TONE_SHOULDER

_GREY = 0.25  # The linear albedo that the lights are fitted to. It is 0.5 on screen.
_MIN_FIT_COSINE = 0.5  # The lights are fitted to level ground, or under a low sun to a slope that faces it this much.
# The view under water, averaged from `from_under_water` in water.glsl.
_MURK_ALBEDO = np.array([0.012, 0.1, 0.165])
_MURK_DENSITY = 0.045  # A metre.


class HostLighting:
    """The `sun` (which is the moon by night), the `ambient` light and the `fog`. All follow the hour and the camera."""

    def __init__(self, render: NodePath[Any]) -> None:
        self.sun = render.attach_new_node(DirectionalLight("farshore sun"))
        self.ambient = render.attach_new_node(AmbientLight("farshore ambient"))
        self.fog = Fog("farshore haze")
        self._fog_before: dict[NodePath[Any], RenderAttrib | None] = {}  # For each node that is lit.

    def apply_to(self, node: NodePath[Any]) -> None:
        """Light a node and all below it, and put it in the haze."""
        self._fog_before.setdefault(node, node.get_attrib(FogAttrib))
        node.set_light(self.sun)
        node.set_light(self.ambient)
        node.set_fog(self.fog)

    def follow(self, scene: Scene, pose: Pose, gamma: float) -> None:
        """Match a scene as it is seen from a pose. Screen colours are raised to the power `gamma`."""
        light, sky_colours = daylight(scene.hour)
        self._set_lights(light, gamma)
        if scene.submerged:
            colour = _MURK_ALBEDO * _light_on(light, cosine=light.light_direction[2])
            density = _MURK_DENSITY
        else:
            colour = _horizon_colour(sky_colours, pose.heading)
            altitude = max(pose.z - scene.extent.water, 0.0)
            density = math.exp(-altitude / HAZE_HEIGHT) / scene.haze_distance
        self.fog.set_color(*_on_screen(colour) ** gamma)
        self.fog.set_exp_density(density)

    def remove(self) -> None:
        """Take the lights and the fog off every node, and out of the host's scene graph."""
        for node, fog_before in self._fog_before.items():
            if node.is_empty():
                continue
            node.clear_light(self.sun)
            node.clear_light(self.ambient)
            if node.get_fog() == self.fog:
                node.clear_fog()
                if fog_before is not None:
                    node.set_attrib(fog_before)
        self.sun.remove_node()
        self.ambient.remove_node()

    def _set_lights(self, light: Daylight, gamma: float) -> None:
        def brightness(cosine: float) -> Floats:
            shown: Floats = (_on_screen(_GREY * _light_on(light, cosine)) / math.sqrt(_GREY)) ** gamma
            return shown

        cosine = max(light.light_direction[2], _MIN_FIT_COSINE)
        in_shade = brightness(0.0)
        direct = (brightness(cosine) - in_shade) / cosine
        self.ambient.node().color = LColor(LVector3(*in_shade), 1.0)
        self.sun.node().color = LColor(LVector3(*direct), 1.0)
        # The sun never stands in the north, so north is always a valid "up". A shadow-casting light needs one.
        self.sun.look_at(self.sun.get_pos() - LVector3(*light.light_direction), LVector3(0, 1, 0))


def _light_on(light: Daylight, cosine: float) -> Floats:
    """Return the linear light on an open surface whose normal has this cosine to the sun."""
    received: Floats = np.array(light.ambient_colour) + np.array(light.light_colour) * cosine
    return received


def _horizon_colour(sky_colours: Floats, heading: float) -> Floats:
    """Return the sky's linear colour at the horizon. The map's first row is the horizon, from west to east."""
    east, _ = heading_vector(heading)
    horizon = sky_colours[0]
    columns = np.linspace(-1, 1, len(horizon))
    return np.array([np.interp(east, columns, channel) for channel in horizon.T])


def _on_screen(linear: Floats) -> Floats:
    """Return the screen colour of a linear one, by the tone curve of `to_screen` in light.glsl."""
    mapped = linear * (1 + linear * TONE_GAIN) / (1 + linear * TONE_SHOULDER)
    shown: Floats = np.sqrt(np.minimum(mapped * EXPOSURE, 1.0))
    return shown
