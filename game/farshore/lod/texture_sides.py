"""The size at which each of a model's textures is drawn, so that together they fit a budget."""

import math

import numpy as np

from farshore.common.arrays import Floats, Ints

_SIDES = np.array([16, 64, 128, 256, 512, 1024, 2048])  # texels; few, since each size costs draw calls
# A texture's side is a density times the root of the metres that it spans. They fall by quarters of an octave.
_DENSITIES = 2.0 ** np.arange(14, 0, -0.25)
_BYTES_PER_TEXEL = 4 * 4 / 3  # RGBA, and a third more for mipmaps


def sides_within(own_sides: Ints, repeats: Floats, budget: float) -> Ints:
    """Return the largest sides that fit `budget` bytes together. A texture that spans more metres gets more texels.

    `own_sides` is the (n,) texels that each texture has, and `repeats` the (n,) metres that one repeat of it spans.
    """
    largest_useful = np.searchsorted(_SIDES, own_sides).clip(0, len(_SIDES) - 1)
    if math.isinf(budget):
        return np.take(_SIDES, largest_useful)
    for density in _DENSITIES:
        wanted = np.searchsorted(_SIDES, density * np.sqrt(repeats))
        sides: Ints = _SIDES[np.minimum(wanted, largest_useful)]
        if stack_bytes(sides) <= budget:
            return sides
    while sides.max() > 1 and stack_bytes(sides) > budget:  # A far cell's share may be tiny.
        sides = np.maximum(sides // 2, 1)
    return sides


def stack_bytes(sides: Ints | int) -> float:
    """Return the memory that textures with these sides take."""
    return float(np.square(sides).sum() * _BYTES_PER_TEXEL)
