"""The trees of the forests near the camera. Farther out, the ground's colour stands for them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from panda3d.core import Geom, NodePath
from PIL import Image

from farshore.common.resources import DATA
from farshore.geometry.meshes import join_meshes
from farshore.geometry.plants import plant_materials, plant_meshes
from farshore.geometry.pose import Pose
from farshore.scene.cameras import NEAR_PASS, SHADOW_PASS
from farshore.scene.geoms import Copies, float_columns, make_geom, vertex_format
from farshore.scene.loading import Pages
from farshore.scene.settings import Quality, View
from farshore.scene.shading import Uniforms, surface_shader
from farshore.scene.textures import Mipmapped, Stack, stack_texture
from farshore.world.cells import CELL

_LAYOUT = vertex_format(float_columns(vertex=3, facing=3, uv=2, tint=3), float_columns(True, stand=4))
_PINE = 0
_BANDS = ((0.0, 0), (0.12, 1), (0.3, 2), (0.7, 3))  # from this share of the reach on, this grade
_NEAR_PASS_REACH = 170.0  # metres; no tree farther off comes within that pass, even in a wide view
_TRAVEL = 10.0  # metres, after which the trees are chosen again


class Woods:
    def __init__(self, arc: NodePath[Any], quality: Quality) -> None:
        """They lie under the arc's node, and share its pages."""
        self._node, self._reach = arc.attach_new_node("woods"), quality.woods
        self._node.set_bin("objects", 0)
        self._node.set_tag("caster", "tree")
        self._node.show_through(SHADOW_PASS)
        with Image.open(DATA / "models" / "leaves.png") as leaves:
            picture = Mipmapped(np.asarray(leaves.convert("RGBA")))
        self._node.set_shader_input("object_textures", stack_texture(Stack([picture]), 1))
        self._bands = [Copies(self._node, _tree(grade)) for _, grade in _BANDS]
        for (start, _), band in zip(_BANDS, self._bands, strict=True):
            if start * self._reach > _NEAR_PASS_REACH:
                band.node.hide(NEAR_PASS)
        self._uniforms = Uniforms(self._node)
        self._chosen: tuple[Pages, tuple[float, float, float]] | None = None
        self.in_view, self.changes = False, 0

    def set_view(self, view: View, submerged: bool) -> None:
        self._node.set_shader(surface_shader("tree", view, object=True, shadows=True))
        self._node.node().overall_hidden = submerged or view not in (View.PLAIN, View.DISTANCE)

    def follow(self, pose: Pose, pages: Pages | None, exactly: bool) -> None:
        if pages is None or not (self.in_view or len(pages.trees)):
            return
        eye = pose.x - pages.block.col * CELL, pose.y - pages.block.row * CELL, pose.z
        self._uniforms.set(woods=(-eye[0], -eye[1], -eye[2], self._reach))
        if self._chosen and self._chosen[0] is pages and math.dist(eye, self._chosen[1]) <= _TRAVEL * (not exactly):
            return
        shares = np.linalg.norm(pages.trees[:, :3] - np.array(eye, np.float32), axis=1) / self._reach
        near = np.flatnonzero(shares < 1 - 0.25 * (pages.trees[:, 3] * 917 % 1) + _TRAVEL / self._reach)
        near = near[np.argsort(shares[near])]
        parts = np.split(near, np.searchsorted(shares[near], [start for start, _ in _BANDS[1:]]))
        for band, part in zip(self._bands, parts, strict=True):
            band.draw(pages.trees[part])
        self._chosen, self.in_view, self.changes = (pages, eye), bool(len(near)), self.changes + 1


def _tree(grade: int) -> Geom:
    faces = [
        (face, material)
        for face, material in zip(plant_meshes(_PINE)[grade], plant_materials(_PINE), strict=False)
        if face
    ]
    vertices, triangles = join_meshes([face for face, _ in faces[grade == 3 :]])
    tints = np.concatenate(
        [np.tile(material.tint[:3], (len(face.vertices), 1)) for face, material in faces[grade == 3 :]]
    )
    return make_geom(_LAYOUT, np.column_stack([vertices * (1.2, 1.2, 1, 1, 1, 1, 3, 1.5), tints / 255]), triangles)
