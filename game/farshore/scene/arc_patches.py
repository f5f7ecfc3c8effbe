"""Gives each of the arc's patches the cheapest shader that draws it right."""

from __future__ import annotations

from collections.abc import Callable, Collection
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from panda3d.core import Geom, NodePath

from farshore.common.arrays import Floats, Mask
from farshore.geometry.frustum import Boxes
from farshore.scene.cameras import FAR_PASS, NEAR_PASS
from farshore.scene.geoms import Copies
from farshore.scene.shader_constants import DETAIL_DEPTH
from farshore.scene.shading import ViewState, surface_shader


class _Wetness(Enum):
    DRY = auto()
    SHORE = auto()  # It may have any ground, and a wall.
    WET = auto()  # It is too deep under water for detail to show.


class _Kind(NamedTuple):
    """What a set of patches has in common. Each set is one draw call."""

    is_near: bool  # whether it is drawn in the near pass
    wetness: _Wetness
    may_be_shaded: bool  # whether it is within the reach of objects' shadows


# The nearest come first, since they hide the others.
_KINDS = [_Kind(is_near, wetness, True) for is_near in (True, False) for wetness in _Wetness]
_KINDS += [_Kind(False, wetness, False) for wetness in _Wetness]


class ArcPatches:
    """The instances of the arc's patch, sorted into kinds."""

    def __init__(self, parent: NodePath[Any], make_patch: Callable[[], Geom]) -> None:
        self._view_state = ViewState()
        self._copies = {kind: Copies(parent, make_patch()) for kind in _KINDS}
        for sort, (kind, copies) in enumerate(self._copies.items()):
            copies.node.hide(FAR_PASS if kind.is_near else NEAR_PASS)
            copies.node.set_bin("background", sort)

    def set_view(self, view_state: ViewState, extra_maps: Collection[str]) -> None:
        """Choose the shaders, for pages that have the maps of these features."""
        self._view_state = view_state
        for kind, copies in self._copies.items():
            features = set(extra_maps)
            if kind.wetness is _Wetness.WET and not view_state.submerged:
                features.discard("layers")
            else:
                features |= {"detail", "fine"} if kind.is_near else {"detail"}
            if kind.wetness is not _Wetness.DRY:
                features |= {"water", "ripples"}
            if kind.may_be_shaded and view_state.shadow_reach:
                features.add("shadows")
            copies.node.set_shader(surface_shader("arc", view_state, features))

    def draw(self, instances: Floats, boxes: Boxes, waters: Floats, in_near: Mask, in_far: Mask) -> None:
        """Draw n patches, each in the passes that it is flagged for. Boxes and water levels are metres from the eye."""
        middle_depths = waters - boxes.middle[:, 2]
        is_dry = middle_depths + boxes.half[:, 2] < 0
        is_wet = middle_depths - boxes.half[:, 2] > DETAIL_DEPTH
        by_wetness = {_Wetness.DRY: is_dry, _Wetness.SHORE: ~(is_dry | is_wet), _Wetness.WET: is_wet}
        gaps = np.maximum(np.abs(boxes.middle) - boxes.half, 0)
        may_be_shaded = (gaps * gaps).sum(axis=1) < self._view_state.shadow_reach**2
        for kind, copies in self._copies.items():
            in_pass = in_near if kind.is_near else in_far & (may_be_shaded == kind.may_be_shaded)
            copies.draw(instances[in_pass & by_wetness[kind.wetness]])
