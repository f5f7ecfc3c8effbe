"""The cubes of space that a model's prims pass through, and which prims touch."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask, connected_labels, ranges
from farshore.geometry.model import Model
from farshore.geometry.model_editing import triangle_runs

_MIN_VOXEL_SIZE = 2.0  # metres; prims that come this close are sure to touch, and those twice as far apart never do
_MAX_SAMPLES = 30_000_000  # This is some seconds' work. A model with more surface gets larger voxels.
_SAMPLES_AT_A_TIME = 1_000_000  # This bounds the memory.

# A voxel's key packs its three indices into one integer: east in the highest bits, then north, then up.
_AXIS_BITS = 16  # This covers 65 km either way.
_AXIS_VOXELS = 1 << _AXIS_BITS
_ORIGIN_INDEX = _AXIS_VOXELS // 2
_KEY_SHIFTS = np.array([2 * _AXIS_BITS, _AXIS_BITS, 0])
_KEY_STRIDES = 1 << _KEY_SHIFTS
_KEY_OFFSETS_AROUND = np.array(list(product((-1, 0, 1), repeat=3))) @ _KEY_STRIDES  # to itself and its 26 neighbours


class Voxels(NamedTuple):
    """Pairs of a voxel and a prim that passes through it, in the order of the keys."""

    keys: Ints  # (n,) int64. Those of one column of space lie together, from the bottom up.
    prims: Ints  # (n,)
    size: float  # metres along a voxel's edge

    def chosen(self, selection: Mask | Ints) -> "Voxels":
        """Return only the pairs that a mask flags, or that indices name."""
        return Voxels(self.keys[selection], self.prims[selection], self.size)

    def of_prims(self, prim_mask: Mask) -> "Voxels":
        """Return only the pairs of the prims that a (prims,) mask flags."""
        return self.chosen(prim_mask[self.prims])

    def columns(self) -> Ints:
        """Return a number for each pair that is the same all the way up a column."""
        return self.keys >> _AXIS_BITS

    def centres(self) -> Floats:
        """Return the middle of each pair's voxel, as (n, 3) metres."""
        indices = (self.keys[:, None] >> _KEY_SHIFTS) % _AXIS_VOXELS
        centres: Floats = (indices - _ORIGIN_INDEX + 0.5) * self.size
        return centres


def voxelise(model: Model, origins: Floats) -> Voxels:
    """Find the voxels of each prim's faces. A prim that has none gets the voxel of its origin, (prims, 3) metres."""
    corners, edges = _triangles_from_their_tips(model)
    size = _affordable_size(edges)
    faceless = np.setdiff1d(np.arange(len(origins)), model.run_prim)
    parts = [
        _voxels_of(origins[faceless], faceless, size),
        _voxels_of(model.positions, np.repeat(model.run_prim, model.run_vertices), size),
    ]
    # The vertices alone stand for a triangle that is no larger than a voxel.
    is_large = edges[:, 0] > size
    large_prims = model.run_prim[triangle_runs(model)][is_large]
    for points, triangles in _sample_triangles(corners[is_large], _sample_counts(edges[is_large], size).astype(int)):
        parts.append(_voxels_of(points, large_prims[triangles], size))
    keys = np.concatenate([part.keys for part in parts])
    prims = np.concatenate([part.prims for part in parts])
    return _distinct(keys, prims, size)


def touching(these: Voxels, those: Voxels) -> Iterator[tuple[Ints, Ints]]:
    """Yield pairs of prims that lie in the same or in neighbouring voxels. Of `those`, one for each voxel is named."""
    if not len(those.keys):
        return
    for offset in _KEY_OFFSETS_AROUND:
        wanted = these.keys + offset
        found = np.searchsorted(those.keys, wanted).clip(0, len(those.keys) - 1)
        is_hit = those.keys[found] == wanted
        yield these.prims[is_hit], those.prims[found[is_hit]]


def connected(voxels: Voxels, count: int) -> Ints:
    """Label each of `count` prims with the lowest number among those that it is joined to by a chain of touches."""
    return connected_labels(touching(voxels, voxels), count)


def is_above(these: Voxels, those: Voxels, metres: float) -> Mask:
    """Flag each of `these` that has one of `those` at most `metres` straight below it."""
    lowest_keys = these.keys - int(metres / these.size)
    return np.searchsorted(those.keys, these.keys, "right") > np.searchsorted(those.keys, lowest_keys, "left")


def _triangles_from_their_tips(model: Model) -> tuple[Floats, Floats]:
    """Return the (n, 3, 3) corners of the triangles, and the (n, 2) metres of their longest and shortest edges.

    The tip, which is the corner opposite the shortest edge, comes first. A long, thin triangle then gets few samples.
    """
    corners = model.positions[model.triangles]
    opposite_edges = np.linalg.norm(corners[:, (1, 2, 0)] - corners[:, (2, 0, 1)], axis=2)
    order = np.argsort(opposite_edges, axis=1)
    corners = np.take_along_axis(corners, order[..., None], axis=1)
    return corners, np.column_stack([opposite_edges.max(axis=1), opposite_edges.min(axis=1)])


def _affordable_size(edges: Floats) -> float:
    """Return the metres of the smallest voxel at which triangles with these edges need no more than _MAX_SAMPLES."""
    size = _MIN_VOXEL_SIZE
    while _sample_counts(edges[edges[:, 0] > size], size).prod(axis=1).sum() > _MAX_SAMPLES:
        size *= 2
    return size


def _sample_counts(edges: Floats, size: float) -> Floats:
    """Return how many samples each edge needs, so that they lie no more than `size` metres apart."""
    counts: Floats = np.ceil(edges / size) + 1
    return counts


def _sample_triangles(corners: Floats, counts: Ints) -> Iterator[tuple[Floats, Ints]]:
    """Yield points all over the triangles, with the triangle of each. `counts` is (n, 2), along and across each."""
    totals = counts.prod(axis=1)
    chunk_numbers = np.cumsum(totals) // _SAMPLES_AT_A_TIME
    for chunk in np.split(np.arange(len(totals)), np.flatnonzero(np.diff(chunk_numbers)) + 1):
        triangles = np.repeat(chunk, totals[chunk])
        numbers_in_triangle = ranges(np.zeros_like(chunk), totals[chunk])
        indices = np.column_stack(np.divmod(numbers_in_triangle, counts[triangles, 1]))
        along, across = np.hsplit(indices / np.maximum(counts[triangles] - 1, 1), 2)
        tip, left, right = corners[triangles].swapaxes(0, 1)
        yield tip + along * (left + across * (right - left) - tip), triangles


def _voxels_of(points: Floats, prims: Ints, size: float) -> Voxels:
    """Return the voxels of (n, 3) metres, each of which lies on one of the (n,) prims."""
    indices = np.floor(points / size).astype(np.int64) + _ORIGIN_INDEX
    indices = indices.clip(1, _AXIS_VOXELS - 2)  # A neighbour's index must fit its bits too.
    return _distinct(indices @ _KEY_STRIDES, prims, size)


def _distinct(keys: Ints, prims: Ints, size: float) -> Voxels:
    """Sort the pairs, and keep each once."""
    pairs = Voxels(keys, prims, size).chosen(np.lexsort((prims, keys)))
    is_new = (np.diff(pairs.keys, prepend=-1) != 0) | (np.diff(pairs.prims, prepend=-1) != 0)
    return pairs.chosen(is_new)
