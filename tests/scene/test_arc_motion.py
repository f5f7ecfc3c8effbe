"""The drawn surface stays still while the arc snaps, turns, and gains or loses bands."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.scene.views import distances_from, over, renderer_of


def largest_change(first, second):
    """Return the relative change of distance that all but a few silhouette pixels stay within."""
    ground = np.isfinite(first) & np.isfinite(second)
    return np.percentile(np.abs(second[ground] / first[ground] - 1), 99.8)


def arc_distances(renderer, pose):
    """Return the distances to the arc alone, since a tile's change of grade is no matter of the arc's."""
    renderer.scene.ground.tiles.node.hide()
    return distances_from(renderer, pose)


@pytest.mark.parametrize("triangles", [2_000, 48_000])
@pytest.mark.parametrize("height", [1.7, 30, 400])
def test_the_surface_does_not_jump_when_its_patches_are_chosen_again(hill_world, terrain, triangles, height):
    """The picture is the same from patches that were chosen here, and from those chosen two metres away."""
    far_above = over(terrain, 1530.0, 1530.0, 2000)
    with renderer_of(hill_world, triangles=triangles, fov=100) as renderer:
        for heading, aside in ((20, 2), (140, -2), (260, 2)):
            pose = over(terrain, 1530.0, 1530.0, height, heading, -20)
            pictures = []
            for chosen_at in (pose, replace(pose, x=pose.x + aside)):
                renderer.aim(far_above)
                renderer.aim(chosen_at)
                pictures.append(arc_distances(renderer, pose))
            assert largest_change(*pictures) < 1e-4


@pytest.mark.parametrize(("axis", "height"), [("x", 30), ("z", 30), ("z", 330)])
def test_no_step_of_a_slow_flight_changes_the_picture_more_than_the_others(hill_world, terrain, axis, height):
    """Bands morph, weld and are added along the way. A pop would stand out from the camera's own steady motion."""
    start = over(terrain, 1530.0, 1530.0, height, 70, -60)
    step = height / 600
    with renderer_of(hill_world, (160, 120), triangles=5_000) as renderer:
        poses = [replace(start, **{axis: getattr(start, axis) + step * number}) for number in range(150)]
        logs = np.log([arc_distances(renderer, pose) for pose in poses])
    jerks = np.percentile(np.abs(np.diff(logs, n=2, axis=0)).reshape(len(logs) - 2, -1), 99, axis=1)
    assert jerks.max() < 3 * np.median(jerks)


def test_turning_leaves_the_surface_where_it_was(hill_world, terrain):
    """Straight down, a quarter turn of the camera must give the same picture, turned."""
    with renderer_of(hill_world, (300, 300), fov=120) as renderer:
        first, turned = (distances_from(renderer, over(terrain, 1510.0, 1490.0, 40, h, -90)) for h in (10, 100))
    np.testing.assert_allclose(np.rot90(first), turned, rtol=1e-3)
