"""A model of too many triangles as one of few, painted afresh: a survey's charts are too small to outlast that."""

from collections.abc import Callable

import numpy as np

from farshore.baking.overflight.atlas import LARGEST, packed
from farshore.common.arrays import Bytes, Floats, Ints, cross, ranges
from farshore.geometry.model import Model
from farshore.geometry.model_editing import model_of, triangle_areas, triangle_runs

_SAMPLES = 5_000_000


def remeshed(model: Model, picture_of: Callable[[int], Bytes], budget: int) -> tuple[Model, Bytes]:
    """With its atlas, (side, side, 4), bottom row first."""
    corners = _decimated(model, budget)
    side, places, sizes = _charts(corners)
    # Each triangle fills half of its rectangle, less a border. The other half is painted as its plane goes on.
    counts = sizes.prod(axis=1)
    owner, within = np.repeat(np.arange(len(sizes)), counts), ranges(0 * counts, counts)
    texels = np.column_stack([within % sizes[owner, 0], within // sizes[owner, 0]])
    shares = ((texels - 0.5) / (sizes[owner] - 2)).clip(0, 1).astype(np.float32)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
    atlas = np.full((side, side, 4), 255, np.uint8)
    x, y = (places[owner] + texels).T
    atlas[y, x, :3] = _nearest_colours(*_samples(model, picture_of), _between(corners, owner, shares))
    uvs = (places[:, None] + 1 + np.array([[0, 0], [1, 0], [0, 1]]) * (sizes[:, None] - 2)) / side
    normals = np.repeat(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), 3, axis=0)
    triangles = np.arange(3 * len(corners)).reshape(-1, 3)
    return model_of(corners.reshape(-1, 3), normals, uvs.reshape(-1, 2), triangles), atlas


def _decimated(model: Model, budget: int) -> Floats:
    """(n, 3, 3), by Garland and Heckbert's quadrics (1997)."""
    import fast_simplification

    keys = np.rint((model.positions - model.positions.min(axis=0)) * 200).astype(np.int64) @ (1 << 42, 1 << 21, 1)
    _, first, welded = np.unique(keys, return_index=True, return_inverse=True)
    points, triangles = fast_simplification.simplify(
        model.positions[first], welded[model.triangles], target_count=budget
    )
    corners: Floats = points[triangles].astype(np.float32)
    # Loose scraps cannot be collapsed, so the smallest go.
    areas = np.linalg.norm(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    return corners[np.sort(np.argsort(-areas)[:budget])]


def _charts(corners: Floats) -> tuple[int, Ints, Ints]:
    """The atlas's side, and each triangle's place and size in it."""
    lengths, texel = np.linalg.norm(corners[:, 1:] - corners[:, :1], axis=2), 0.05
    while not (packing := packed(sizes := (lengths / texel).astype(int).clip(1, LARGEST // 2) + 2)):
        texel *= 1.1
    return *packing, sizes


def _between(corners: Floats, owner: Ints, shares: Floats) -> Floats:
    first, second, third = (corners[owner, corner] for corner in range(3))
    points: Floats = first + (second - first) * shares[:, :1] + (third - first) * shares[:, 1:]
    return points


def _samples(model: Model, picture_of: Callable[[int], Bytes]) -> tuple[Floats, Bytes, float]:
    """Points all over it, their colours, and the metres between them."""
    rng, areas = np.random.default_rng(0), triangle_areas(model)
    owner = np.repeat(np.arange(len(areas)), np.ceil(areas * (_SAMPLES / areas.sum())).astype(int))
    shares = rng.random((len(owner), 2), np.float32)
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
    uvs, slots = _between(model.uvs[model.triangles], owner, shares) % 1, model.run_texture[triangle_runs(model)][owner]
    colours = np.empty((len(owner), 3), np.uint8)
    for slot in np.unique(model.run_texture):
        pixels, own = picture_of(int(slot)), slots == slot
        x, y = (uvs[own] * (np.array(pixels.shape[1::-1]) - 1e-3)).astype(int).T
        colours[own] = pixels[y, x, :3]
    return _between(model.positions[model.triangles], owner, shares), colours, float(np.sqrt(areas.sum() / _SAMPLES))


def _nearest_colours(points: Floats, colours: Bytes, spacing: float, wanted: Floats) -> Bytes:
    """The mean of the smallest cube around each wanted point that holds any sample."""
    result, left, origin = np.zeros((len(wanted), 3), np.uint8), np.arange(len(wanted)), points.min(axis=0) - 64
    size = max(1.6 * spacing, 0.01)
    while len(left):
        have, want = (((p - origin) / size).astype(np.int64) @ (1 << 42, 1 << 21, 1) for p in (points, wanted[left]))
        cubes, member, counts = np.unique(have, return_inverse=True, return_counts=True)
        means = np.column_stack([np.bincount(member, channel) / counts for channel in colours.T]).astype(np.uint8)
        nearest = np.searchsorted(cubes, want).clip(0, len(cubes) - 1)
        found = (cubes[nearest] == want) | (size > 1000)
        result[left[found]], left = means[nearest[found]], left[~found]
        points = np.column_stack([np.bincount(member, axis) / counts for axis in points.T])
        colours, size = means, size * 1.7
    return result
