"""Photographs of a model in which each pixel holds a fact about the surface, and no light."""

from __future__ import annotations

from enum import IntEnum
from typing import Any

import numpy as np
from panda3d.core import Camera, GraphicsEngine, GraphicsOutput, Lens, NodePath, OrthographicLens, PerspectiveLens

from farshore.common.arrays import Bytes
from farshore.geometry.pose import Pose
from farshore.scene.batches import Batched
from farshore.scene.display import make_buffer
from farshore.scene.objects_node import ObjectsNode
from farshore.scene.offscreen import capture
from farshore.scene.shading import shader
from farshore.scene.textures import Mipmapped, picture_texture


class Attribute(IntEnum):
    """As in survey.frag.glsl. A pixel of nothing is all zeros."""

    RUN = 0  # its number, in three bytes
    COLOUR = 1
    EMISSION = 2
    SHAPE = 3  # normal x and y; the height within the span, in two bytes
    WALL = 4  # x and y in metres; normal x and y. Only on a wall within the cell


class ModelCamera:
    def __init__(self, batched: Batched, lamps: Bytes | None, span: tuple[float, float]) -> None:
        """span: the lowest and highest metres of the model."""
        self._buffers: dict[int, GraphicsOutput] = {}
        self._root: NodePath[Any] = NodePath("survey")
        # The default bin sorts by addresses in memory, and the order decides between faces that lie in one plane.
        self._root.set_bin("unsorted", 0)
        self._camera = self._root.attach_new_node(Camera("camera"))
        self._objects = ObjectsNode(batched, water=0.0)
        for _ in self._objects.upload(1, None):
            pass
        self._objects.draw_all()
        self._objects.node.reparent_to(self._root)
        self._span = span
        dark = np.zeros((1, 1, 4), np.uint8)
        self._root.set_shader_input("lamp_map", picture_texture(Mipmapped(dark if lamps is None else lamps), 1))

    def __enter__(self) -> ModelCamera:
        return self

    def __exit__(self, *_: object) -> None:
        for buffer in self._buffers.values():
            GraphicsEngine.get_global_ptr().remove_window(buffer)

    def stand(self, pose: Pose, fov: float, side: int) -> None:
        lens = PerspectiveLens()
        lens.set_fov(fov, fov)
        self._aim(lens, pose, 5.0, side)

    def hover(self, width: float, side: int) -> None:
        """Straight down on the square that starts at the origin, without perspective."""
        lens = OrthographicLens()
        lens.set_film_size(width, width)
        self._aim(lens, Pose(width / 2, width / 2, self._span[1] + 2, 0.0, -90.0), 1.0, side)

    def photograph(self, fact: Attribute) -> Bytes:
        """(side, side, 4) in the engine's BGRA order, bottom row first."""
        features = "object", "lamps", "unlit", f"fact_{fact.name.lower()}"
        self._root.set_shader(shader("object", "survey", features=features))
        return np.ascontiguousarray(capture(self._buffer)[::-1])

    def _aim(self, lens: Lens, pose: Pose, near: float, side: int) -> None:
        if side not in self._buffers:
            self._buffers[side] = buffer = make_buffer((side, side))
            buffer.active = False
            buffer.set_clear_color_active(True)
            buffer.set_clear_color((0, 0, 0, 0))
            buffer.make_display_region().camera = self._camera
        self._buffer = self._buffers[side]
        low, high = self._span
        lens.set_near_far(near, 4000 + 4 * (high - low))
        self._camera.node().set_lens(lens)
        self._camera.set_hpr(-pose.heading, pose.pitch, 0)
        self._objects.node.set_pos(-pose.x, -pose.y, -pose.z)
        self._root.set_shader_inputs(pattern=(0, 0, pose.z % 256, 0), span=(low - pose.z, 1 / (high - low + 1e-3)))
