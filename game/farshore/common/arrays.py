"""The array types that the packages pass to each other, and what numpy lacks."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Return the integers of several ranges, one after another: starts (5, 20) and counts (2, 1) give (5, 6, 20)."""
    indices: Ints = np.repeat(starts - starts_of(counts), counts)
    indices += np.arange(len(indices), dtype=indices.dtype)
    return indices


def starts_of(counts: Ints) -> Ints:
    """Return where each part begins, when parts of these lengths follow one another from 0."""
    starts: Ints = np.cumsum(counts) - counts
    return starts


def connected_labels(links: Iterable[tuple[Ints, Ints]], count: int) -> Ints:
    """Label each of `count` things with the lowest number among those that it is joined to by a chain of links.

    The links come in any number of lots, each as the numbers at their one end and those at their other.
    """
    labels = np.arange(count)
    for first, second in links:
        # This is union-find on whole arrays: each higher label points to a lower one, until every pair agrees.
        while (differs := labels[first] != labels[second]).any():
            first = first[differs]
            second = second[differs]
            ends = np.stack([labels[first], labels[second]])
            np.minimum.at(labels, ends.max(axis=0), ends.min(axis=0))
            while (labels[labels] != labels).any():
                labels = labels[labels]
    return labels


def unit(vectors: Floats) -> Floats:
    """Scale vectors along the last axis to a length of 1. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-30)  # never quite zero, even in float32
    scaled: Floats = vectors / lengths[..., None]
    return scaled


def cross(a: Floats, b: Floats) -> Floats:
    """Return the cross products of (..., 3) vectors. np.cross takes ten times as long on small arrays."""
    product: Floats = a[..., (1, 2, 0)] * b[..., (2, 0, 1)] - a[..., (2, 0, 1)] * b[..., (1, 2, 0)]
    return product


def corners_of_fours(grid: NDArray[Any]) -> list[NDArray[Any]]:
    """Return four views of a grid with even sides, each of which holds one sample of every 2 x 2."""
    return [grid[::2, ::2], grid[1::2, ::2], grid[::2, 1::2], grid[1::2, 1::2]]
