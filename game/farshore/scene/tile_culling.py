"""Leaves out the parts of the tiles' ground that are out of view, hidden or turned away."""

from collections.abc import Iterable

import numpy as np

from farshore.geometry.frustum import Boxes, Frustum
from farshore.geometry.pose import Pose
from farshore.lod.occlusion import Skyline
from farshore.scene.tile_mesh import FACINGS, PARTS
from farshore.scene.tile_node import TileNode

_MAX_SPARE_TRIANGLES = 1000  # that a tile goes on drawing unseen, since renewing its geometry takes as long


class TileCulling:
    """Culls one set of tiles, for as long as each is drawn with the same mesh."""

    def __init__(self, nodes: Iterable[TileNode]) -> None:
        self._nodes = [node for node in nodes if not node.drawn.on_arc]
        parts = [node.parts() for node in self._nodes]
        self._sizes = np.reshape([sizes for _, sizes in parts], (-1, PARTS))
        self._boxes = Boxes(
            middle=np.reshape([boxes.middle for boxes, _ in parts], (-1, 3)),
            half=np.reshape([boxes.half for boxes, _ in parts], (-1, 3)),
        )
        facings = np.tile(FACINGS, (len(self._nodes), 1))
        # How far along its facing the hindmost wall of each part stands. Walls show only from further on.
        hindmost = (self._boxes.middle[:, :2] * facings - self._boxes.half[:, :2] * np.abs(facings)).sum(axis=1)
        self._hindmost = hindmost.reshape(-1, PARTS)
        self._shown = np.array([node.shown_parts for node in self._nodes], bool).reshape(-1, PARTS)

    def cull(self, pose: Pose, frustum: Frustum, skyline: Skyline | None) -> None:
        """Have each tile draw all its parts that can be seen from this pose, and few others."""
        boxes = self._boxes.seen_from((pose.x, pose.y, pose.z))
        is_seen = frustum.sees(boxes)
        if skyline:
            in_view = np.flatnonzero(is_seen)
            is_seen[in_view] = ~skyline.hides(boxes.only(in_view))
        faces_eye = FACINGS @ (pose.x, pose.y) >= self._hindmost
        seen = is_seen.reshape(-1, PARTS) & faces_eye
        lacks_part = (seen > self._shown).any(axis=1)
        spare = ((seen < self._shown) * self._sizes).sum(axis=1)
        is_unseen = self._shown.any(axis=1) > seen.any(axis=1)  # Then its draw calls are saved too.
        for index in np.flatnonzero(lacks_part | is_unseen | (spare > _MAX_SPARE_TRIANGLES)).tolist():
            shows_whole = seen[index].any() and self._sizes[index].sum() < _MAX_SPARE_TRIANGLES
            self._shown[index] = faces_eye[index] if shows_whole else seen[index]
            self._nodes[index].show_parts(self._shown[index].copy())
