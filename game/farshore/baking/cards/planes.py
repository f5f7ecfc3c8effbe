"""Fitting planes to many sets of points at once, from the sums of their products."""

from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints

_MAX_SLOPE = 1.5  # A steeper surface is sampled better along another axis.
_TRUSTED_SHARE = 0.8  # of the variance of the depths; a slope that explains this much is taken in full
_RIDGE = 0.25  # square texels that are added to a set's spread, so that a line of points gets a level plane
_FACTORS = (1, 1), (1, 2), (2, 2), (1, 3), (2, 3), (3, 3)  # The first four products are 1, column, row and depth.


class Planes(NamedTuple):
    """For each set of points, the plane `depth = col_slope * col + row_slope * row + offset`. Lengths are texels."""

    counts: Floats
    mean_cols: Floats
    mean_rows: Floats
    col_slopes: Floats
    row_slopes: Floats
    offsets: Floats
    errors: Floats  # the sum of the squares of the points' depths from it
    col_spreads: Floats  # the variances of their columns and rows
    row_spreads: Floats


def products_of(cols: Ints, rows: Ints, depths: Floats) -> Floats:
    """Return the (10, n) products of n points' coordinates, whose sums are all that a fit needs."""
    products = np.ones((4 + len(_FACTORS), len(cols)))
    for product, values in zip(products[1:4], (cols, rows, depths), strict=True):
        product[:] = values
    for product, (first, second) in zip(products[4:], _FACTORS, strict=True):
        np.multiply(products[first], products[second], out=product)
    return products


def sums_by_set(products: Floats, sets: Ints, set_count: int) -> Floats:
    """Return the (10, set_count) sums of the products of each set's points."""
    return np.array([np.bincount(sets, values, set_count) for values in products])


def fit_planes(sums: Floats) -> Planes:
    """Return the least-squares plane of each set, from its `sums_by_set`."""
    counts = sums[0]
    _, col, row, depth, col_col, col_row, row_row, col_depth, row_depth, depth_depth = sums / np.maximum(counts, 1e-9)
    col_spread = np.maximum(col_col - col * col, 0)
    row_spread = np.maximum(row_row - row * row, 0)
    shear = col_row - col * row
    col_rise = col_depth - col * depth
    row_rise = row_depth - row * depth

    determinant = (col_spread + _RIDGE) * (row_spread + _RIDGE) - shear * shear
    col_slopes = ((col_rise * (row_spread + _RIDGE) - row_rise * shear) / determinant).clip(-_MAX_SLOPE, _MAX_SLOPE)
    row_slopes = ((row_rise * (col_spread + _RIDGE) - col_rise * shear) / determinant).clip(-_MAX_SLOPE, _MAX_SLOPE)

    def explained_by(col_slopes: Floats, row_slopes: Floats) -> Floats:
        own_spread = col_slopes**2 * col_spread + 2 * col_slopes * row_slopes * shear + row_slopes**2 * row_spread
        explained: Floats = 2 * (col_slopes * col_rise + row_slopes * row_rise) - own_spread
        return explained

    # A slope that explains little of the depths is chance, and would lean the trunks of a wood.
    depth_spread = np.maximum(depth_depth - depth * depth, 1e-6)
    trust = (explained_by(col_slopes, row_slopes) / depth_spread / _TRUSTED_SHARE).clip(0, 1) ** 2
    col_slopes *= trust
    row_slopes *= trust
    variances = np.maximum(depth_spread - explained_by(col_slopes, row_slopes), 0)
    offsets = depth - col_slopes * col - row_slopes * row
    return Planes(counts, col, row, col_slopes, row_slopes, offsets, variances * counts, col_spread, row_spread)
