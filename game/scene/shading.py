"""Shaders, and uniforms that change every frame."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from panda3d.core import Filename, LVecBase4f, NodePath, PTA_LVecBase4f, Shader

from game.resources import DATA
from game.scene.settings import View


@cache
def shader(vertex: str, fragment: str, geometry: str = "") -> Shader:
    def path(name: str, stage: str) -> Filename:
        return Filename.from_os_specific(str(DATA / "shaders" / f"{name}.{stage}.glsl")) if name else Filename()

    return Shader.load(Shader.SL_GLSL, path(vertex, "vert"), path(fragment, "frag"), path(geometry, "geom"))


def ground_shader(vertex: str, near: bool, wet: bool, view: View) -> Shader:
    plain = ("near" if near else "far") + ("_wet" if wet else "")
    if view is View.WIREFRAME:
        return shader(vertex, "wire", "wire")
    return shader(vertex, plain if view is View.PLAIN else "debug")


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
