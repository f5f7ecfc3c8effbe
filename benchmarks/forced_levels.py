"""Pictures of the built-up cell of `towns.sited` at any level from any distance. In the game only its ring decides."""

import math
from contextlib import contextmanager
from typing import NamedTuple
from unittest import mock

import numpy as np

from farshore.geometry.directions import direction_vector
from farshore.geometry.pose import Pose
from farshore.lod import levels
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.world.cells import Block
from farshore.world.records import Level
from farshore.world.summary import built_up_box
from tests.support.towns import SITE

SIZE = 1280, 720  # pixels
FOV = 70.0  # degrees across

_RING_OF_LEVEL = {Level.FULL: 0, Level.HIGH: 1, Level.MEDIUM: 2, Level.TILE: 3}
_MAX_AIM_HEIGHT = 15  # metres up the buildings, so that one tower does not lift the view off the streets
_MAX_HALF_SIZE = 500  # metres from the middle of what is built to its edge


class Picture(NamedTuple):
    colours: np.ndarray  # (height, width, 3) RGB bytes
    distances: np.ndarray  # (height, width) metres, with inf for the sky


def renderer_of(world, **settings):
    """Return a renderer with no haze, which would hide the differences between levels."""
    return OffscreenRenderer(
        world, Settings.load(size=SIZE, fov=FOV, quality="high", haze_distance=math.inf, **settings)
    )


def site_box(world):
    """Return the two corners, (2, 3) metres, of what is built on the cell."""
    return np.reshape(built_up_box(world, Block(*SITE, 1, 1)), (2, 3))


def pose_facing(box, distance, heading, elevation):
    """Return the pose that looks at a box's middle from this many metres outside it, and degrees above level."""
    low, high = box
    target = (low + high) / 2
    target[2] = min(target[2], low[2] + _MAX_AIM_HEIGHT)
    backward = -np.array(direction_vector(heading, -elevation))
    ranges = np.arange(distance, distance + _MAX_HALF_SIZE, dtype=float)
    eyes = target + ranges[:, None] * backward
    is_far_enough = np.linalg.norm(eyes - eyes.clip(low, high), axis=1) >= distance
    nearest = eyes[is_far_enough.argmax()]
    return Pose(*nearest.tolist(), heading, -elevation)


def picture_at(renderer, pose, level=Level.FULL):
    """Return the `Picture` from a pose, with the built-up cell at this level."""
    with _forcing(level):
        renderer.aim(pose)
    return Picture(renderer.picture(), renderer.distances())


@contextmanager
def _forcing(level):
    true_ring_of = levels.ring_of

    def ring_of(tile, centre):
        if tile.lod > 0:
            return 0  # Every larger tile splits, so that the cell is reached.
        return _RING_OF_LEVEL[level] if (tile.col, tile.row) == SITE else true_ring_of(tile, centre)

    col, row = SITE
    around_site = Block(col - 1, row - 1, 4, 4)  # The arc must have the cell's page, wherever the camera is.
    with (
        mock.patch.multiple("farshore.lod.levels", ring_of=ring_of),
        mock.patch.multiple("farshore.scene.ground", ring_of=ring_of, arc_block=lambda _: around_site),
    ):
        yield
