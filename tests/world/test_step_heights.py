"""The heights at a border tell a step from ground that runs on."""

import numpy as np
import pytest

from farshore.world.steps import step_height
from tests.support import terrains


def continuous_grounds():
    y, x = np.mgrid[:256, :512]
    rough = terrains.rough(512, seed=3)[:256]
    yield "rough", rough
    yield "noise", np.random.default_rng(0).normal(0, 3, x.shape)
    yield "whole metres", np.rint(rough / 8)
    yield "enlarged in blocks", rough[::8, ::8].repeat(8, axis=0).repeat(8, axis=1)
    yield "furrows, of which one is a little deeper", 0.08 * (x % 2) - 0.06 * (x >= 256)
    for lean in (0.02, 0.1, 1, 30):
        yield f"a sheer cliff that leans by {lean}", rough + 40 * (x - 255.5 > lean * (y - 128))
    for middle in (155.2, 155.6, 155.99, 355.1):
        yield f"a round mesa at {middle}", rough + 40 * (np.hypot(x - middle, y - 128) < 100)


CONTINUOUS = dict(continuous_grounds())


@pytest.mark.parametrize("name", CONTINUOUS)
def test_ground_that_runs_on_has_no_step(name):
    heights = CONTINUOUS[name]
    assert step_height(heights[:, :256], heights[:, 256:], True, 1.0) == 0
    assert step_height(heights.T[:256], heights.T[256:], False, 1.0) == 0


@pytest.mark.parametrize(
    "rise", [np.full(256, 1.0), np.full(256, -30.0), np.linspace(-3, 4, 256), 12.0 * (np.arange(256) < 20)]
)
def test_a_step_is_found_in_rough_ground(rise):
    rough = terrains.rough(512, seed=3)[:256]
    found = step_height(rough[:, :256], rough[:, 256:] + rise[:, None], True, 1.0)
    assert found == pytest.approx(np.abs(rough[:, 256] + rise - rough[:, 255]).max(), abs=1e-3)
