"""Which triangles of the batches to draw from one place, and which a walker may meet. This runs on workers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, ranges
from farshore.lod.grades import choose_grades, grade_bits
from farshore.scene.batches import Batch, BatchedModel
from farshore.scene.passes import Passes, passes_of
from farshore.world.records import Alpha

_DISTANCE_OFFSET = 1  # metres added to a prim's distance, so that its size on screen stays finite
_COLLISION_GRADE = 1  # the second finest: close to what is seen, with far fewer triangles


class SeenModel(NamedTuple):
    """A model, and the eye in that model's metres."""

    model: BatchedModel
    eye: Floats  # (3,)

    def distances(self) -> Floats:
        """Return the metres from the eye to the centre of each prim."""
        distances: Floats = np.linalg.norm(self.model.centres - self.eye, axis=1)
        return distances


class Selection(NamedTuple):
    """The triangles of a batch that are to be drawn, each (n, 3): all of them, and those that each pass needs."""

    whole: Ints
    near: Ints
    far: Ints


def choose_triangles(seen_models: Sequence[SeenModel], budget: float, near_reach: float) -> list[list[Selection]]:
    """Return a selection for each batch of each model. All models and both passes share one budget of triangles.

    `near_reach` is the metres from the eye to the corners of the near pass.
    """
    distances = [seen.distances() + _DISTANCE_OFFSET for seen in seen_models]
    passes = [passes_of(seen.model.boxes, seen.eye, near_reach) for seen in seen_models]

    # The prims of all models compete as one list.
    sizes = np.concatenate([seen.model.radii for seen in seen_models]) / np.concatenate(distances)
    times_sent = np.concatenate([own.near.astype(np.int32) + own.far for own in passes])
    costs = np.concatenate([seen.model.triangle_table for seen in seen_models]) * times_sent[:, None]
    bits = grade_bits(choose_grades(costs, sizes, budget))
    model_ends = np.cumsum([len(own) for own in distances])
    bits_by_model = np.split(bits, model_ends[:-1])

    return [
        [_selection(batch, own_bits, own_passes, own_distances) for batch in seen.model.batches]
        for seen, own_bits, own_passes, own_distances in zip(seen_models, bits_by_model, passes, distances, strict=True)
    ]


def solid_triangles(seen: SeenModel, reach: float) -> Floats:
    """Return (n, 3, 3) in metres from the eye: the triangles of the solid prims within `reach` metres of it."""
    model = seen.model
    is_near = (seen.distances() < model.radii + reach) & model.is_solid
    bits = np.where(is_near, grade_bits(np.array(_COLLISION_GRADE)), 0)
    corners: list[Floats] = [np.empty((0, 3, 3))]
    for batch in model.batches:
        runs = _ordered_runs(batch, bits, model.radii)
        corners.append(batch.positions[_triangles_of(batch, runs)])
    return np.concatenate(corners) - seen.eye


def _selection(batch: Batch, prim_bits: Ints, passes: Passes, distances: Floats) -> Selection:
    runs = _ordered_runs(batch, prim_bits, distances)
    prims = batch.run_prim[runs]
    whole = _triangles_of(batch, runs)
    near = _triangles_of(batch, runs[passes.near[prims]])
    # Where the far pass needs everything, it shares the array, and so later the geometry.
    far = whole if passes.far[prims].all() else _triangles_of(batch, runs[passes.far[prims]])
    return Selection(whole, near, far)


def _ordered_runs(batch: Batch, prim_bits: Ints, distances: Floats) -> Ints:
    """Return the runs of each prim's chosen grade.

    Near ones come first, to hide the rest before it is shaded. Glass is blended, and so comes from the back.
    """
    runs = np.flatnonzero(batch.run_grades & prim_bits[batch.run_prim])
    direction = -1 if batch.alpha is Alpha.BLENDED else 1
    return runs[np.argsort(distances[batch.run_prim[runs]] * direction, kind="stable")]


def _triangles_of(batch: Batch, runs: Ints) -> Ints:
    return batch.triangles.take(ranges(batch.run_starts[runs], batch.run_triangles[runs]), axis=0)
