"""Ways to pose a camera over a world, draw it, and find holes in the picture."""

import numpy as np

from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from tests.support.raycast import Camera

SMALL = (400, 300)
HD = (1280, 720)


def over(terrain, x, y, height, heading=0.0, pitch=0.0):
    """Return a pose that is `height` metres above the true ground."""
    return Pose(x, y, float(terrain.height_at(np.array(x), np.array(y))) + height, heading, pitch)


def renderer_of(world, size=SMALL, **settings):
    return OffscreenRenderer(world, Settings.load(size=size, **{"quality": "low", "fov": 75} | settings))


def distances_from(renderer, pose):
    renderer.aim(pose)
    return renderer.distances()


def holes(distances, pose, fov, terrain):
    """Count the pixels that show sky or the sea far below, though their ray must meet the ground."""
    camera = Camera(pose, distances.shape[::-1], fov)
    rays = camera.rays(*camera.pixels(1))
    with np.errstate(divide="ignore", invalid="ignore"):
        missed = ~(pose.z + rays[:, 2] * distances.ravel() > -100) | np.isinf(distances.ravel())
        under = camera.eye[:2] + rays[:, :2] * ((-30 - pose.z) / rays[:, 2:])
    certain = (rays[:, 2] < 0) & ((under > 0) & (under < terrain.extent)).all(axis=1)
    if pose.pitch == 0:  # then a column is a vertical slice, and ground has no overhang
        certain |= np.maximum.accumulate(~missed.reshape(distances.shape)).ravel()
    return int((missed & certain).sum())
