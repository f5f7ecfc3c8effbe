"""Cameras at the scene's origin, which share one depth buffer between 0.1 m and the horizon.

A 24-bit buffer with its near plane at 0.1 m resolves 500 m at 30 km. So the first SPLIT metres get their own
pass and a small share of the depth range, and the rest resolves 1 m at 30 km. Near is drawn first, which
lets it hide far ground before that is shaded. Near glass must wait for what is behind it, so it comes last.
"""

from __future__ import annotations

from typing import Any

from panda3d.core import (
    BitMask32,
    Camera,
    DepthOffsetAttrib,
    DisplayRegion,
    GraphicsOutput,
    NodePath,
    PerspectiveLens,
    RenderState,
)

from farshore.geometry.pose import Pose

NEAR, SPLIT, FAR = 0.1, 64.0, 1e7
OVERLAP = 1.002  # so that rounding opens no seam between the passes
NEAR_PASS, FAR_PASS, NEAR_GLASS_PASS, SHADOW_PASS = map(BitMask32.bit, range(4))
_NEAR_SHARE = 1 / 8


class Cameras:
    def __init__(self, root: NodePath[Any]) -> None:
        self._head = root.attach_new_node("head")
        self._cameras = [
            self._camera(NEAR_PASS, NEAR, SPLIT * OVERLAP, 0.0, _NEAR_SHARE),
            self._camera(FAR_PASS, SPLIT, FAR, _NEAR_SHARE, 1.0),
            self._camera(NEAR_GLASS_PASS, NEAR, SPLIT * OVERLAP, 0.0, _NEAR_SHARE),
        ]
        root.hide(NEAR_GLASS_PASS | SHADOW_PASS)

    def show_in(self, output: GraphicsOutput) -> list[DisplayRegion]:
        regions = []
        for sort, camera in enumerate(self._cameras, -len(self._cameras)):
            region = output.make_display_region()
            region.sort, region.camera = sort, camera
            regions.append(region)
        return regions

    def aim(self, pose: Pose, half_width: float, half_height: float, origin: Pose) -> None:
        """The halves are the tangents of the half angles of view. origin: the scene's, which is normally the pose."""
        self._head.set_pos(pose.x - origin.x, pose.y - origin.y, pose.z - origin.z)
        self._head.set_hpr(-pose.heading, pose.pitch, 0)
        for camera in self._cameras:
            lens = camera.node().get_lens()
            lens.set_film_size(2 * half_width, 2 * half_height)
            lens.set_focal_length(1)

    def _camera(self, mask: BitMask32, near: float, far: float, front: float, back: float) -> NodePath[Camera]:
        lens = PerspectiveLens()
        lens.set_near_far(near, far)
        camera = Camera("camera", lens)
        camera.camera_mask = mask
        camera.initial_state = RenderState.make(DepthOffsetAttrib.make(0, front, back))
        return self._head.attach_new_node(camera)
