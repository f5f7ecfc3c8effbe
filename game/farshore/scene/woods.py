"""The trees of the forests near the camera. Farther out, the ground's colour stands for them."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from panda3d.core import Geom, NodePath

from farshore.geometry.meshes import join_meshes
from farshore.geometry.model import GRADES
from farshore.geometry.plants import plant_materials, plant_meshes
from farshore.geometry.pose import Pose
from farshore.scene.batch_node import OBJECTS_BIN
from farshore.scene.cameras import NEAR_PASS, SHADOW_PASS
from farshore.scene.geoms import Copies, float_columns, make_geom, vertex_format
from farshore.scene.page_loading import Pages
from farshore.scene.settings import Quality, View
from farshore.scene.shader_constants import TREE_HASH, TREE_REACH_SPREAD
from farshore.scene.shading import Uniforms, ViewState, surface_shader
from farshore.scene.shadows import CASTER_TAG
from farshore.scene.textures import Mipmapped, Stack, bundled_picture, stack_texture
from farshore.world.cells import CELL

# The attributes of tree.vert.glsl: four for each vertex of the mesh, and one for each tree.
_TREE_FORMAT = vertex_format(
    float_columns(vertex=3, facing=3, uv=2, tint=3), float_columns(per_instance=True, foot_and_height=4)
)
_PINE = 0  # a grid's number for the species
_GRADE_STARTS = (0.0, 0.12, 0.3, 0.7)  # the share of the woods' reach from which each grade is drawn
# Factors for a vertex's position, normal and uv. The crown is wider than a lone pine's, to close the canopy.
_VERTEX_SCALE = (*(1.2, 1.2, 1), *(1, 1, 1), *(3, 1.5))
_NEAR_PASS_REACH = 170.0  # metres; no tree farther off comes within that pass, even in a wide view
_RECHOOSE_DISTANCE = 10.0  # metres of travel, after which the trees are chosen again


class _ChosenFor(NamedTuple):
    pages: Pages
    eye: tuple[float, float, float]  # metres from the pages' corner


class Woods:
    """Draws the pages' trees as instances of one pine, with a draw call for each grade."""

    def __init__(self, arc_node: NodePath[Any], quality: Quality) -> None:
        """The woods hang under the arc's node, so that they share its maps."""
        self.in_view = False  # whether any tree is within reach
        self.changes = 0  # how often the drawn trees have changed
        self._reach = quality.woods
        self._chosen_for: _ChosenFor | None = None
        self._node = arc_node.attach_new_node("woods")
        self._node.set_bin(OBJECTS_BIN, 0)
        self._node.set_tag(CASTER_TAG, "tree")
        self._node.show_through(SHADOW_PASS)
        leaves = Stack([Mipmapped(bundled_picture("leaves.png"))])
        self._node.set_shader_input("object_textures", stack_texture(leaves, anisotropy=1))
        self._uniforms = Uniforms(self._node)
        self._grades = [Copies(self._node, _pine(grade)) for grade in range(GRADES)]
        for start, copies in zip(_GRADE_STARTS, self._grades, strict=True):
            if start * self._reach > _NEAR_PASS_REACH:
                copies.node.hide(NEAR_PASS)

    def set_view(self, view_state: ViewState) -> None:
        """Trees are left out under water, and in the debug views that are about the ground."""
        self._node.set_shader(surface_shader("tree", ViewState(view_state.view), {"object", "shadows"}))
        self._node.node().overall_hidden = view_state.submerged or view_state.view not in (View.PLAIN, View.DISTANCE)

    def follow(self, pose: Pose, pages: Pages | None, exactly: bool) -> None:
        """Place the trees, and choose them again if the camera has moved far enough, or at all with `exactly`."""
        if pages is None or not (self.in_view or len(pages.trees)):
            return
        east = pose.x - pages.block.col * CELL
        north = pose.y - pages.block.row * CELL
        self._uniforms.set(woods=(-east, -north, -pose.z, self._reach))
        eye = east, north, pose.z
        old = self._chosen_for
        tolerance = 0.0 if exactly else _RECHOOSE_DISTANCE
        if old is None or old.pages is not pages or math.dist(eye, old.eye) > tolerance:
            self._choose_trees(pages, eye)

    def _choose_trees(self, pages: Pages, eye: tuple[float, float, float]) -> None:
        """Draw the trees that may show before the next choice, the nearest first. Distances are shares of the reach."""
        feet = pages.trees[:, :3]
        heights = pages.trees[:, 3]
        distances = np.linalg.norm(feet - np.array(eye, np.float32), axis=1) / self._reach
        vanishing_distances = 1 - TREE_REACH_SPREAD * (heights * TREE_HASH % 1)  # as in tree.vert.glsl
        chosen = np.flatnonzero(distances < vanishing_distances + _RECHOOSE_DISTANCE / self._reach)
        chosen = chosen[np.argsort(distances[chosen])]
        by_grade = np.split(chosen, np.searchsorted(distances[chosen], _GRADE_STARTS[1:]))
        for copies, trees in zip(self._grades, by_grade, strict=True):
            copies.draw(pages.trees[trees])
        self._chosen_for = _ChosenFor(pages, eye)
        self.in_view = len(chosen) > 0
        self.changes += 1


def _pine(grade: int) -> Geom:
    """Return a pine of unit height. The coarsest goes without its trunk, which is the first face."""
    all_faces = zip(plant_meshes(_PINE)[grade], plant_materials(_PINE), strict=False)
    faces = [(mesh, material) for mesh, material in all_faces if mesh]
    if grade == GRADES - 1:
        del faces[0]
    vertices, triangles = join_meshes([mesh for mesh, _ in faces])
    tints = np.concatenate([np.tile(material.tint[:3], (len(mesh.vertices), 1)) for mesh, material in faces])
    return make_geom(_TREE_FORMAT, np.column_stack([vertices * _VERTEX_SCALE, tints / 255]), triangles)
