"""Leaves out the parts of the tiles' ground that are out of view or hidden."""

from collections.abc import Iterable

import numpy as np

from farshore.geometry.frustum import Boxes, Frustum
from farshore.geometry.pose import Pose
from farshore.lod.occlusion import Skyline
from farshore.scene.tile_mesh import PARTS
from farshore.scene.tile_node import TileNode

_MAX_SPARE_PARTS = 1  # that a tile goes on drawing unseen, so that one which comes and goes does not renew it each time


class TileCulling:
    """Culls one set of tiles, for as long as each is drawn with the same mesh."""

    def __init__(self, nodes: Iterable[TileNode]) -> None:
        self._nodes = [node for node in nodes if not node.drawn.on_arc]
        boxes = [node.part_boxes() for node in self._nodes]
        self._boxes = Boxes(
            middle=np.reshape([own.middle for own in boxes], (-1, 3)),
            half=np.reshape([own.half for own in boxes], (-1, 3)),
        )
        self._shown = np.array([node.shown_parts for node in self._nodes], bool).reshape(-1, PARTS)

    def cull(self, pose: Pose, frustum: Frustum, skyline: Skyline | None) -> None:
        """Have each tile draw all its parts that can be seen from this pose, and few others."""
        boxes = self._boxes.seen_from((pose.x, pose.y, pose.z))
        is_seen = frustum.sees(boxes)
        if skyline:
            in_view = np.flatnonzero(is_seen)
            is_seen[in_view] = ~skyline.hides(boxes.only(in_view))
        seen = is_seen.reshape(-1, PARTS)
        lacks_part = (seen > self._shown).any(axis=1)
        spare_parts = (seen < self._shown).sum(axis=1)
        for index in np.flatnonzero(lacks_part | (spare_parts > _MAX_SPARE_PARTS)).tolist():
            self._shown[index] = seen[index]
            self._nodes[index].show_parts(seen[index])
