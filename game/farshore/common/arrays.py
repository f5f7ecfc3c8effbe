"""The array types that the packages pass to each other, and what numpy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]


def ranges(starts: Ints, counts: Ints) -> Ints:
    """The runs of integers that begin at `starts`, one after another."""
    indices: Ints = np.repeat(starts - starts_of(counts), counts)
    indices += np.arange(len(indices), dtype=indices.dtype)
    return indices


def starts_of(counts: Ints) -> Ints:
    """Where each run begins, when runs of these lengths follow one another."""
    starts: Ints = np.cumsum(counts) - counts
    return starts


def unit(vectors: Floats) -> Floats:
    """Along the last axis. A zero vector stays zero."""
    scaled: Floats = vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-30)[..., None]
    return scaled


def cross(a: Floats, b: Floats) -> Floats:
    """np.cross takes ten times as long on small arrays."""
    product: Floats = a[..., (1, 2, 0)] * b[..., (2, 0, 1)] - a[..., (2, 0, 1)] * b[..., (1, 2, 0)]
    return product
