"""Shaders, and uniforms that change every frame."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from panda3d.core import Filename, LVecBase4f, NodePath, PTA_LVecBase4f, Shader, get_model_path

from farshore.common.errors import FarshoreError
from farshore.common.resources import DATA
from farshore.scene.engine_log import EngineLog
from farshore.scene.settings import View
from farshore.scene.variants import VARIANTS, Variant

get_model_path().prepend_directory(Filename.from_os_specific(str(DATA / "shaders")))

_DEBUG_FEATURES = {"object", "cutout", "built"}  # the others change only how a surface is lit and coloured
_CATEGORY = re.compile(r"^:[\w:]+\(\w+\): ", re.MULTILINE)  # with which the engine starts a message
_LOG_LINES = 8  # of a driver's log in an error; later lines mostly follow from the first

_made: dict[Variant, Shader] = {}
_failed: dict[Variant, str] = {}


class ShaderError(FarshoreError):
    """A shader did not compile or link. The engine would draw with its default shader instead."""

    def __init__(self, variant: Variant, driver_log: str) -> None:
        super().__init__(variant, driver_log)  # so that it can be sent from a bake's worker
        self.variant = variant
        self.driver_log = driver_log

    def __str__(self) -> str:
        lines = " | ".join(self.driver_log.splitlines()[:_LOG_LINES])
        return (
            f"The graphics driver refused the shader {self.variant.name}. Update the driver, or report this with "
            f"what `farshore doctor` prints. The driver's log: {lines}"
        )


def shader(vertex: str, fragment: str, geometry: str = "", features: Iterable[str] = ()) -> Shader:
    """The shader of the `Variant` that has these fields."""
    return shader_of(Variant(vertex, fragment, geometry, frozenset(features)))


def shader_of(variant: Variant) -> Shader:
    """The driver compiles it in the first frame that needs it."""
    if variant not in _made:
        if variant not in VARIANTS:
            raise ValueError(f"The shader {variant.name} is not listed in variants.py")
        features = sorted(variant.features)
        sources = [f'{header(stage, features)}#pragma include "{file}.glsl"\n' for stage, file in variant.files.items()]
        with EngineLog() as log:
            made = Shader.make(Shader.SL_GLSL, *sources)
        if made is None:
            raise FarshoreError(f"{DATA / 'shaders'}: {' '.join(_plain_log(log.text).split())} Install Farshore again.")
        made.set_filename(Shader.ST_none, Filename(variant.name))  # which names it in the log
        _made[variant] = made
    return _made[variant]


def failed_shaders(frame_log: str) -> dict[Variant, str]:
    """Each shader that has failed so far, with the log of the frame in which it did. It is never compiled again."""
    for variant, made in _made.items():
        if made.get_error_flag() and variant not in _failed:
            _failed[variant] = _plain_log(frame_log, about=variant.name)
    return dict(_failed)


def _plain_log(text: str, about: str = "") -> str:
    """The engine's messages without their categories: those whose first line names a shader, if any does."""
    messages = [message.strip() for message in _CATEGORY.split(text) if message.strip()]
    own = [message for message in messages if message.splitlines()[0].removesuffix(":").endswith(about)]
    return "\n".join(own or messages)


def header(stage: str, features: Sequence[str] = ()) -> str:
    """The lines that come before the file of a stage, which is `vert`, `geom` or `frag`."""
    direction = "out" if stage == "vert" else "in"
    lines = ["#version 330", f"#define IN_OR_OUT {direction}"]
    lines += [f"#define {feature.upper()}" for feature in features]
    return "\n".join(lines) + "\n"


def surface_shader(vertex: str, view: View, **features: bool) -> Shader:
    """For ground and objects. surface.glsl lists the features."""
    if view is View.WIREFRAME:
        return shader(vertex, "wire", "wire")
    features["water"] = features.get("water", False) or features.get("submerged", False)
    chosen = {name for name, wanted in features.items() if wanted}
    if view is View.PLAIN:
        return shader(vertex, "shaded", features=chosen)
    return shader(vertex, "debug", features=chosen & _DEBUG_FEATURES)


class Uniforms:
    """Vectors that are changed in place. set_shader_input would rebuild the state of every node below."""

    def __init__(self, node: NodePath[Any]) -> None:
        self._node = node
        self._arrays: dict[str, PTA_LVecBase4f] = {}

    def set(self, **vectors: Sequence[float]) -> None:
        for name, vector in vectors.items():
            if name not in self._arrays:
                self._arrays[name] = PTA_LVecBase4f.empty_array(1)
                self._node.set_shader_input(name, self._arrays[name])
            self._arrays[name][0] = LVecBase4f(*vector, *(0.0,) * (4 - len(vector)))
