"""The worlds that a Landscape is tried on, and what the tests of it do in a host's process."""

from typing import NamedTuple

import numpy as np

from tests.support.hosts import card, is_magenta, picture, pixel_rays
from tests.support.raycast import Terrain


class Site(NamedTuple):
    folder: object
    terrain: Terrain
    water: float
    origin: tuple


class Hiding(NamedTuple):
    """Shares of the picture, for a card that fills the view."""

    hidden: float  # Where the land should hide the card.
    wrong: float  # Where the wrong one shows, though they are not within 3% of each other.

    def check(self):
        assert 0.1 < self.hidden < 0.9, "the view does not test anything"
        assert self.wrong < 0.01


def landscape(base, site, **options):
    from farshore import open_world
    from farshore.api.landscape import Landscape

    return Landscape(open_world(site.folder), base, site.origin, **options)


def above(site, x, y, height):
    return x, y, max(float(site.terrain.height_at(np.array(x), np.array(y))), site.water) + height


def true_depths(base, site, size):
    """Return each pixel's depth to ground or water, in the camera's own units."""
    rays = pixel_rays(base, size).reshape(-1, 3)
    lengths = np.linalg.norm(rays, axis=1)
    eye = np.array(base.cam.get_pos(base.render))
    to_ground = site.terrain.cast(eye, rays / lengths[:, None]) / lengths
    to_water = (site.water - eye[2]) / rays[:, 2]
    return np.minimum(to_ground, np.where(to_water > 0, to_water, np.inf)).reshape(size[::-1])


def hiding(base, land, site, depth):
    screen = card(base.cam, depth * 5)
    screen.set_y(depth)
    land.wait_until_loaded()
    shown = is_magenta(picture(base))
    screen.remove_node()
    truth = true_depths(base, site, shown.shape[::-1])
    is_clear = np.abs(truth / depth - 1) > 0.03
    return Hiding((truth < depth).mean(), (is_clear & (shown != (truth > depth))).mean())


def look_and_hide(base, site, eye, hpr, depth, quality="auto"):
    base.camera.set_pos_hpr(eye, hpr)
    with landscape(base, site, quality=quality) as land:
        return hiding(base, land, site, depth)
