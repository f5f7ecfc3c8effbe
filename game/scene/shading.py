"""Shaders, and uniforms that change every frame."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from panda3d.core import Filename, LVecBase4f, NodePath, PTA_LVecBase4f, Shader, get_model_path

from game.resources import DATA
from game.scene.settings import View

get_model_path().prepend_directory(Filename.from_os_specific(str(DATA / "shaders")))


@cache
def shader(vertex: str, fragment: str, geometry: str = "", features: tuple[str, ...] = ()) -> Shader:
    """Files in shaders/, by the first part of their names. Each feature is defined for their #ifdefs."""
    stages = {"vert": vertex, "frag": fragment, "geom": geometry}
    sources = [
        f'{header(stage, features)}#pragma include "{name}.{stage}.glsl"\n' for stage, name in stages.items() if name
    ]
    return Shader.make(Shader.SL_GLSL, *sources)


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
    chosen = tuple(name for name, wanted in features.items() if wanted)
    return shader(vertex, "shaded" if view is View.PLAIN else "debug", features=chosen)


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
