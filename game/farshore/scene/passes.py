"""Which of the two depth passes an object can show in. One that is sent to both counts twice against the budget."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from panda3d.core import NodePath

from farshore.common.arrays import Floats, Mask
from farshore.scene.cameras import NEAR_PASS, OVERLAP, SPLIT

LEEWAY = 12.0  # metres that the eye may move before a choice of passes no longer holds
_REACH_FACTOR = 1.1  # a reach is rounded up to a power of this, so that a slight change of view needs no new choice
_MIN_REACH = 85.0  # metres; that of the default view, which returns after the binoculars


class Passes(NamedTuple):
    """For each of the two passes, a (prims,) mask of the prims that can show in it."""

    near: Mask
    far: Mask


def passes_of(boxes: Floats, eye: Floats, near_reach: float) -> Passes:
    """Return the passes of each prim, for any direction of view from within LEEWAY of the eye.

    `boxes` is (prims, 2, 3): the lowest and the highest metres of each. `near_reach` is from `near_reach_of`.
    """
    below = boxes[:, 0] - eye
    above = eye - boxes[:, 1]
    nearest = np.linalg.norm(np.maximum(below, above).clip(0), axis=1)
    farthest = np.linalg.norm(np.minimum(below, above), axis=1)
    return Passes(near=nearest < near_reach + LEEWAY, far=farthest > SPLIT - LEEWAY)


def near_reach_of(node: NodePath[Any]) -> float:
    """Return the metres from the eye to the corners of the near pass, in the scene that holds this node."""
    camera: Any
    for camera in node.get_top().find_all_matches("*/+Camera"):
        if camera.node().camera_mask == NEAR_PASS:
            lens = camera.node().get_lens()
            half_diagonal = lens.film_size.length() / 2 / lens.focal_length
            reach = max(SPLIT * OVERLAP * math.hypot(1, half_diagonal), _MIN_REACH)
            return _REACH_FACTOR ** math.ceil(math.log(reach, _REACH_FACTOR))
    return math.inf
