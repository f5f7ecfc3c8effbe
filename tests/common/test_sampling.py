"""Interpolation is checked against functions that it must reproduce exactly, and against numpy's own."""

import numpy as np
import pytest

from farshore.common.sampling import between_rows, bilinear_at, bilinear_at_many, catmull_rom, resample

GRID = np.random.default_rng(1).uniform(0, 100, (5, 7)).astype(np.float32)


def interpolated_by_numpy(grid, x, y):
    column = [np.interp(x, np.arange(grid.shape[1]), row) for row in grid]
    return np.interp(y, np.arange(grid.shape[0]), column)


def test_bilinear_sampling_agrees_with_numpy():
    xs, ys = np.random.default_rng(2).uniform(0, (6, 4), (50, 2)).T
    expected = [interpolated_by_numpy(GRID, x, y) for x, y in zip(xs, ys, strict=True)]
    assert [bilinear_at(GRID, x, y) for x, y in zip(xs, ys, strict=True)] == pytest.approx(expected)
    assert bilinear_at_many(GRID, xs, ys, np.nan) == pytest.approx(expected, abs=1e-4)
    assert bilinear_at_many(GRID, xs - 14, ys + 5, np.nan, wrap=True) == pytest.approx(expected, abs=1e-4)


def test_one_position_may_lie_on_the_last_point_or_across_the_seam():
    assert bilinear_at(GRID, 6, 4) == GRID[4, 6]
    assert bilinear_at(GRID, -0.5, 0, wrap=True) == pytest.approx((GRID[0, 6] + GRID[0, 0]) / 2)


def test_positions_outside_the_grid_get_the_given_value():
    xs = np.array([-0.1, 6.5, 3, 3])
    ys = np.array([2, 2, -9, 40])
    assert bilinear_at_many(GRID, xs, ys, -1).tolist() == [-1] * 4


def test_rows_are_interpolated_and_those_outside_are_void():
    rows = between_rows(GRID, np.array([-0.5, 2.25, 4.5]))
    assert rows[1] == pytest.approx([interpolated_by_numpy(GRID, x, 2.25) for x in range(7)])
    assert np.isnan(rows[[0, 2]]).all()


@pytest.mark.parametrize("t", [0, 0.3, 0.8, 1])
def test_catmull_rom_is_the_hermite_curve_with_central_differences_for_tangents(t):
    keys = GRID[:4].astype(float)
    conditions = [[1, 0, 0, 0], [1, 1, 1, 1], [0, 1, 0, 0], [0, 1, 2, 3]]
    values = [keys[1], keys[2], (keys[2] - keys[0]) / 2, (keys[3] - keys[1]) / 2]
    expected = np.polynomial.polynomial.polyval(t, np.linalg.solve(conditions, values))
    assert catmull_rom(keys, t) == pytest.approx(expected)


def test_resampling_follows_a_parabola_and_does_not_ring_at_a_cliff():
    xs = np.linspace(1, 5, 17)
    parabola = np.tile(np.arange(8, dtype=np.float32) ** 2, (4, 1))
    assert resample(parabola, xs, np.array([1.5]))[0] == pytest.approx(xs**2)
    cliff = resample(np.where(parabola > 9, 100, 0).astype(np.float32), xs, np.array([1.5]))
    assert (cliff.min(), cliff.max()) == (0, 100)
