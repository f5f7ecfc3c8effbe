"""The drawn surface stays still while the arc snaps, turns, and gains or loses bands."""

import numpy as np
import pytest

from farshore.terrain.arc import Lift
from tests.scene.views import distances_from, over, renderer_of


def largest_jump(renderer, before, after):
    """Return the relative change of distance that all but a few silhouette pixels stay within."""
    first, second = distances_from(renderer, before), distances_from(renderer, after)
    ground = np.isfinite(first) & np.isfinite(second)
    return np.percentile(np.abs(second[ground] / first[ground] - 1), 99.8)


def boundary(changes, low, high):
    """Return the two sides of a place between low and high where changes(value) changes."""
    assert changes(low) != changes(high)
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if changes(middle) == changes(low) else (low, middle)
    return low, high


@pytest.mark.parametrize("triangles", [5_000, 48_000])
@pytest.mark.parametrize("height", [1.7, 30])
def test_the_surface_does_not_jump_when_the_arc_snaps(hill_world, terrain, triangles, height):
    with renderer_of(hill_world, triangles=triangles, fov=100) as renderer:
        arc = renderer.scene.ground.arc_node.arc
        sides = boundary(lambda x: arc.centre_near(x, 1530.0, 3), 1500.0, 1560.0)
        for heading in (20, 140, 260):
            assert largest_jump(renderer, *(over(terrain, x, 1530.0, height, heading, -10) for x in sides)) < 1e-3


def test_the_surface_does_not_jump_when_height_drops_a_band(hill_world, terrain):
    with renderer_of(hill_world, fov=100) as renderer:
        renderer.aim(over(terrain, 1530.0, 1530.0, 2))
        node = renderer.scene.ground.arc_node

        def finest_band(height):
            pose = over(terrain, 1530.0, 1530.0, height)
            block = node.pages.block
            clearance = node.pages.bounds.clearance(pose.x - block.col * 256, pose.y - block.row * 256, pose.z, 1)
            return node.arc.bands(Lift.of(clearance, height))[0]

        for band in range(node.arc.ground_bands[0], 3):
            sides = boundary(lambda height, band=band: finest_band(height) > band, 1.7, 3000)
            assert largest_jump(renderer, *(over(terrain, 1530.0, 1530.0, h, 70, -40) for h in sides)) < 1e-3


def test_turning_leaves_the_surface_where_it_was(hill_world, terrain):
    """Straight down, a quarter turn of the camera must give the same picture, turned."""
    with renderer_of(hill_world, (300, 300), fov=120) as renderer:
        first, turned = (distances_from(renderer, over(terrain, 1510.0, 1490.0, 40, h, -90)) for h in (10, 100))
    np.testing.assert_allclose(np.rot90(first), turned, rtol=1e-3)
