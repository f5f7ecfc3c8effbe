"""The least value in many rectangles at a time."""

import numpy as np

from farshore.baking.objects.minima import lowest_within


def test_the_lowest_in_rectangles_is_that_of_slices():
    rng = np.random.default_rng(0)
    grid = rng.random((40, 70))
    first, last = np.sort(rng.integers((70, 40), size=(2, 500, 2)), axis=0)
    expected = [
        grid[south : north + 1, west : east + 1].min() for (west, south), (east, north) in zip(first, last, strict=True)
    ]
    assert lowest_within(grid, first, last).tolist() == expected
