import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from farshore.geometry.rasterising import rasterise


@given(st.integers(0, 2**32 - 1), st.sampled_from([0.4, 3, 30]))
def test_it_finds_the_points_that_solving_for_each_one_does(seed, size):
    random = np.random.default_rng(seed)
    corners = random.uniform(-size, size, (2, 3, 6)) + random.uniform(-9, 9, (2, 1, 6))
    points = np.mgrid[-40:41, -40:41].reshape(2, -1)
    expected = set()
    for number in range(6):
        weights = np.linalg.solve(np.vstack([corners[..., number], np.ones(3)]), np.vstack([points, np.ones(81 * 81)]))
        expected |= {(number, *point) for point in points.T[(weights >= 0).all(axis=0)].tolist()}

    found = []
    for fragments in rasterise(*corners):
        found += np.column_stack([fragments.triangles, fragments.cols, fragments.rows]).tolist()
        assert np.allclose(fragments.interpolate(corners[0]), fragments.cols, atol=1e-3)
    assert sorted(map(tuple, found)) == sorted(expected)


def test_a_triangle_with_no_area_covers_nothing():
    line = np.array([[0.0], [5.0], [10.0]])
    assert not any(len(fragments.cols) for fragments in rasterise(line, line))
