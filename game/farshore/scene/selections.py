"""Which triangles of the batches to draw from one place, and which a walker may meet. This runs on workers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, ranges
from farshore.geometry.frustum import Boxes
from farshore.lod.gaze import Gaze
from farshore.lod.grades import Culling, choose_grades, grade_bits
from farshore.lod.sightings import sightings
from farshore.lod.stand_ins import is_left_out
from farshore.scene.batches import Batch, BatchedModel
from farshore.scene.passes import LEEWAY, Passes, passes_of
from farshore.world.records import Alpha

_DISTANCE_OFFSET = 1  # metres added to a prim's distance, so that its size on screen stays finite
_IMPOSTOR_WORTH = 0.1  # beside a real prim of its size; cards overlap, and what is nearer hides most of them
_FARTHEST = 10_000.0  # metres; what is farther, or has no prims, counts as this far
_COLLISION_GRADE = 1  # the second finest: close to what is seen, with far fewer triangles


class SeenModel(NamedTuple):
    """A model, and the eye in that model's metres."""

    model: BatchedModel
    eye: Floats  # (3,)
    is_impostor: bool

    def distances(self) -> Floats:
        """Return the metres from the eye to the centre of each prim."""
        distances: Floats = np.linalg.norm(self.model.centres - self.eye, axis=1)
        return distances


class Lens(NamedTuple):
    """What the choice of triangles needs to know of the view, whichever way it turns."""

    half_width: float  # this and the next are as in a Frustum, but without any zoom
    half_height: float
    near_reach: float  # metres from the eye to the corners of the near pass
    gaze: Gaze | None


class Selection(NamedTuple):
    """The triangles of a batch that are to be drawn, each (n, 3): all of them, and those that each pass needs."""

    whole: Ints
    near: Ints
    far: Ints
    nearest: float  # metres to the centre of the nearest of their prims


def choose_triangles(seen_models: Sequence[SeenModel], budget: float, lens: Lens) -> list[list[Selection]]:
    """Return a selection for each batch of each model. All that can be in view at once shares the budget."""
    distances = [seen.distances() + _DISTANCE_OFFSET for seen in seen_models]
    passes = [passes_of(seen.model.boxes, seen.eye, lens.near_reach) for seen in seen_models]

    # The prims of all models compete as one list.
    zooms = [_magnifications(seen, lens.gaze) for seen in seen_models]
    seeming = zip(seen_models, distances, zooms, strict=True)
    sizes = np.concatenate([_sizes(seen, own_distances / own_zooms) for seen, own_distances, own_zooms in seeming])
    times_sent = np.concatenate([own.near.astype(np.int32) + own.far for own in passes])
    costs = np.concatenate([seen.model.triangle_table for seen in seen_models]) * times_sent[:, None]
    prim_counts = [len(own) for own in distances]
    culling = Culling(
        groups=np.repeat(np.arange(len(seen_models)), prim_counts),
        sightings=sightings(_boxes_of(seen_models), lens.half_width, lens.half_height),
    )
    worths = np.repeat([_IMPOSTOR_WORTH if seen.is_impostor else 1.0 for seen in seen_models], prim_counts)
    worths *= np.concatenate(zooms) ** 2  # What lies outside a zoomed view only has to be ready for the zoom to end.
    bits = grade_bits(choose_grades(costs, sizes, budget, culling, worths))
    bits_by_model = np.split(bits, np.cumsum(prim_counts)[:-1])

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


def _magnifications(seen: SeenModel, gaze: Gaze | None) -> Floats:
    model = seen.model
    return gaze.magnifications(model.centres - seen.eye, model.radii) if gaze else np.ones(len(model.radii))


def _sizes(seen: SeenModel, distances: Floats) -> Floats:
    """Return each prim's radius over its distance, or 0 if it is not to be drawn from there."""
    model = seen.model
    sizes: Floats = model.radii / distances
    if model.stands_in is not None:
        sizes[is_left_out(model.stands_in, distances, model.radii)] = 0
    return sizes


def _boxes_of(seen_models: Sequence[SeenModel]) -> Boxes:
    """Return a box around each model, measured from the eye, and with room for the eye to move."""
    lows = np.zeros((len(seen_models), 3))
    highs = np.zeros((len(seen_models), 3))
    for index, (model, eye, _) in enumerate(seen_models):
        if model.batches:
            corners = np.concatenate([batch.bounds for batch in model.batches]) - eye
            lows[index] = corners.min(axis=0)
            highs[index] = corners.max(axis=0)
    return Boxes(middle=(lows + highs) / 2, half=(highs - lows) / 2 + LEEWAY)


def _selection(batch: Batch, prim_bits: Ints, passes: Passes, distances: Floats) -> Selection:
    runs = _ordered_runs(batch, prim_bits, distances)
    prims = batch.run_prim[runs]
    whole = _triangles_of(batch, runs)
    near = _triangles_of(batch, runs[passes.near[prims]])
    # Where the far pass needs everything, it shares the array, and so later the geometry.
    far = whole if passes.far[prims].all() else _triangles_of(batch, runs[passes.far[prims]])
    return Selection(whole, near, far, nearest=float(distances[prims].min(initial=_FARTHEST)))


def _ordered_runs(batch: Batch, prim_bits: Ints, distances: Floats) -> Ints:
    """Return the runs of each prim's chosen grade.

    Near ones come first, to hide the rest before it is shaded. Glass is blended, and so comes from the back.
    """
    runs = np.flatnonzero(batch.run_grades & prim_bits[batch.run_prim])
    direction = -1 if batch.alpha is Alpha.BLENDED else 1
    return runs[np.argsort(distances[batch.run_prim[runs]] * direction, kind="stable")]


def _triangles_of(batch: Batch, runs: Ints) -> Ints:
    return batch.triangles.take(ranges(batch.run_starts[runs], batch.run_triangles[runs]), axis=0)
