"""The quick bounds on a grid's heights are checked against its true extremes."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from farshore.terrain.bounds import HeightBounds


@given(st.booleans(), st.integers(0, 200), st.integers(0, 200), st.integers(0, 300), st.integers(0, 300))
def test_height_bounds_hold(wrap, x, y, width, height):
    side = 256 if wrap else 257
    points = np.random.default_rng(1).random((side, side), np.float32).cumsum(0).cumsum(1) % 50
    (low,), (high,) = HeightBounds(points, wrap).within(np.array([[x], [y]]), np.array([[x + width], [y + height]]))
    ground = np.tile(points, (2, 2)) if wrap else points
    inside = ground[y : y + height + 1, x : x + width + 1]
    assert low <= inside.min() <= inside.max() <= high
