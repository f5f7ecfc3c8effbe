"""The cubes of space that a model's prims pass through, and which prims touch."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask, ranges
from farshore.geometry.model import Model
from farshore.geometry.model_editing import triangle_runs

SIZE = 2.0  # metres; prims that come this close are sure to touch, and those twice as far apart never do
_MOST_SAMPLES = 30_000_000  # some seconds' work; a model with more surface gets larger voxels
_CHUNK = 1_000_000  # samples that are held at a time
_BITS = 16  # of each axis in a key, which covers 65 km either way
_NORTH, _EAST = 1 << _BITS, 1 << 2 * _BITS  # the steps between keys; the step upward is 1
_AROUND = [east * _EAST + north * _NORTH + up for east, north, up in product((-1, 0, 1), repeat=3)]


class Voxels(NamedTuple):
    """Pairs of a voxel and a prim that passes through it, in the order of the keys."""

    keys: Ints  # (n,) int64. Those of one column of space lie together, from the bottom up
    prims: Ints  # (n,)
    size: float  # metres

    def chosen(self, mask: Mask | Ints) -> "Voxels":
        return Voxels(self.keys[mask], self.prims[mask], self.size)

    def columns(self) -> Ints:
        """Return a number for each pair that is the same all the way up a column."""
        return self.keys >> _BITS

    def centres(self) -> Floats:
        """Return (n, 3) metres."""
        steps = (self.keys[:, None] >> np.array([2 * _BITS, _BITS, 0])) % _NORTH
        centres: Floats = (steps - _NORTH // 2 + 0.5) * self.size
        return centres


def voxelise(model: Model, origins: Floats) -> Voxels:
    """Find the voxels of each prim's faces. A prim that has none gets the voxel of its origin, (prims, 3) metres."""
    corners = model.positions[model.triangles]
    owners = model.run_prim[triangle_runs(model)]
    # The corner opposite the shortest edge comes first, so that a long, thin triangle gets few samples.
    opposite = np.linalg.norm(corners[:, (1, 2, 0)] - corners[:, (2, 0, 1)], axis=2)
    order = np.argsort(opposite, axis=1)
    corners = np.take_along_axis(corners, order[..., None], axis=1)
    edges = np.column_stack([opposite.max(axis=1), opposite.min(axis=1)])
    size = SIZE
    while (np.ceil(edges / size) + 1)[edges[:, 0] > size].prod(axis=1).sum() > _MOST_SAMPLES:
        size *= 2
    faceless = np.setdiff1d(np.arange(len(origins)), model.run_prim)
    large = edges[:, 0] > size
    parts = [
        _distinct(_keys(origins[faceless], size), faceless),
        _distinct(_keys(model.positions, size), np.repeat(model.run_prim, model.run_vertices)),
    ]
    for points, triangles in _samples(corners[large], np.ceil(edges[large] / size).astype(int) + 1):
        parts.append(_distinct(_keys(points, size), owners[large][triangles]))
    keys, prims = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Voxels(*_distinct(keys, prims), size)


def touching(these: Voxels, those: Voxels) -> Iterator[tuple[Ints, Ints]]:
    """Yield pairs of prims that lie in the same or in neighbouring voxels. Of `those`, one for each voxel is named."""
    if not len(those.keys):
        return
    for step in _AROUND:
        found = np.searchsorted(those.keys, these.keys + step).clip(0, len(those.keys) - 1)
        hit = those.keys[found] == these.keys + step
        yield these.prims[hit], those.prims[found[hit]]


def connected(voxels: Voxels, count: int) -> Ints:
    """Label each of `count` prims with the lowest number among those that it is joined to by a chain of touches."""
    labels = np.arange(count)
    for first, second in touching(voxels, voxels):
        while (apart := labels[first] != labels[second]).any():
            first, second = first[apart], second[apart]
            ends = np.stack([labels[first], labels[second]])
            np.minimum.at(labels, ends.max(axis=0), ends.min(axis=0))
            while (labels[labels] != labels).any():
                labels = labels[labels]
    return labels


def is_above(these: Voxels, those: Voxels, metres: float) -> Mask:
    """Flag each of `these` that has one of `those` at most `metres` straight below it."""
    lowest = these.keys - int(metres / these.size)
    return np.searchsorted(those.keys, these.keys, "right") > np.searchsorted(those.keys, lowest, "left")


def _samples(corners: Floats, counts: Ints) -> Iterator[tuple[Floats, Ints]]:
    """Yield points all over the triangles, and the triangle of each. counts: (n, 2) along and across each."""
    totals = counts.prod(axis=1)
    chunks = np.cumsum(totals) // _CHUNK
    for chunk in np.split(np.arange(len(totals)), np.flatnonzero(np.diff(chunks)) + 1):
        triangles = np.repeat(chunk, totals[chunk])
        steps = np.column_stack(np.divmod(ranges(0 * chunk, totals[chunk]), counts[triangles, 1]))
        along, across = np.hsplit(steps / np.maximum(counts[triangles] - 1, 1), 2)
        tip, left, right = corners[triangles].swapaxes(0, 1)
        yield tip + along * (left + across * (right - left) - tip), triangles


def _keys(points: Floats, size: float) -> Ints:
    steps = (np.floor(points / size).astype(np.int64) + _NORTH // 2).clip(1, _NORTH - 2)
    keys: Ints = steps @ np.array([_EAST, _NORTH, 1])
    return keys


def _distinct(keys: Ints, prims: Ints) -> tuple[Ints, Ints]:
    order = np.lexsort((prims, keys))
    keys = keys[order]
    prims = prims[order]
    fresh = (np.diff(keys, prepend=-1) != 0) | (np.diff(prims, prepend=-1) != 0)
    return keys[fresh], prims[fresh]
