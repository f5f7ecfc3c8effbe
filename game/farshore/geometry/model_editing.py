"""Operations on a Model. None changes the model that it is given."""

from collections.abc import Sequence

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask, cross, ranges, starts_of, unit
from farshore.geometry.model import ALL_GRADES, RUN_FIELDS, VERTEX_FIELDS, Model

_WHOLE_CELL = 256.0  # metres that the texture of a model with a single face is taken to span
_WHITE_AND_OPAQUE = (255, 255, 255, 255, 0)  # a `run_colour` that does not shine
_ON_THE_PLANE = 1e-3  # metres; a triangle that reaches no farther past a plane is not split
_CUBE_BITS = 13  # for each axis, in the key of a cluster; cubes that share a key are hundreds of metres apart
_TRIANGLES_AT_ONCE = 100_000  # This bounds the memory for their corners.


def model_of(positions: Floats, facings: Floats, uvs: Floats, triangles: Ints, slot: int = 0) -> Model:
    """Return a model of one white face of one prim, at every grade.

    `facings` are (n, 3) normals of any length. `slot` is the index of the face's texture.
    """
    low = positions.min(axis=0)
    high = positions.max(axis=0)
    middle = (low + high) / 2
    radius = np.linalg.norm(high - low) / 2

    def for_the_run(value: int) -> Ints:
        return np.array([value], np.int32)

    return Model(
        positions=positions.astype(np.float32),
        normals=packed_normals(facings),
        uvs=uvs.astype(np.float32),
        triangles=triangles.astype(np.int32),
        run_vertices=for_the_run(len(positions)),
        run_triangles=for_the_run(len(triangles)),
        run_prim=for_the_run(0),
        run_face=for_the_run(0),
        run_grades=for_the_run(ALL_GRADES),
        run_texture=for_the_run(slot),
        run_colour=np.array([_WHITE_AND_OPAQUE], np.uint8),
        spheres=np.array([[*middle, radius, 0]], np.float32),
        repeats=np.full(slot + 1, _WHOLE_CELL, np.float32),
        lights=np.empty((0, 7), np.float32),
    )


def packed_normals(facings: Floats) -> Ints:
    """Convert (n, 3) normals of any length to the int8 that a model keeps."""
    return np.rint(unit(facings.astype(np.float32)) * 127).astype(np.int8)


def join_models(models: Sequence[Model], same_prims: bool = False) -> Model:
    """Join models that share one list of textures.

    With `same_prims` they are all of the same prims, so only the first one's spheres and lights are kept.
    """
    renumbered = []
    first_vertex = 0
    first_prim = 0
    for model in models:
        renumbered.append(
            model._replace(triangles=model.triangles + first_vertex, run_prim=model.run_prim + first_prim)
        )
        first_vertex += len(model.positions)
        if not same_prims:
            first_prim += len(model.spheres)
    joined = Model(*(np.concatenate(arrays) for arrays in zip(*renumbered, strict=True)))
    joined = joined._replace(repeats=max((model.repeats for model in models), key=len))
    if same_prims:
        return joined._replace(spheres=models[0].spheres, lights=models[0].lights)
    return joined


def only_runs(model: Model, runs: Ints) -> Model:
    """Return a model of just these runs, in this order."""
    vertex_counts = model.run_vertices[runs]
    triangle_counts = model.run_triangles[runs]
    first_vertices = starts_of(model.run_vertices)[runs]
    first_triangles = starts_of(model.run_triangles)[runs]

    triangles = model.triangles.take(ranges(first_triangles, triangle_counts), axis=0)
    vertex_shifts = starts_of(vertex_counts) - first_vertices
    triangles += np.repeat(vertex_shifts, triangle_counts).astype(np.int32)[:, None]
    model = _take_vertices(model, ranges(first_vertices, vertex_counts))
    return _take_runs(model, runs)._replace(triangles=triangles)


def without_unused_prims(model: Model) -> Model:
    """Return the model without its lights, and without the prims that have no run left."""
    used_prims, run_prim = np.unique(model.run_prim, return_inverse=True)
    return model._replace(
        run_prim=run_prim.astype(np.int32), spheres=model.spheres[used_prims], lights=model.lights[:0]
    )


def with_triangles(model: Model, triangles: Ints, runs: Ints) -> Model:
    """Return the model with these (n, 3) triangles in place of its own. `runs` is the (n,) run of each.

    They may come in any order, but no two runs may share a vertex. Vertices and runs that are left unused go.
    """
    run_count = len(model.run_prim)
    vertex_runs = np.full(len(model.positions), -1, np.int32)  # Unused vertices keep this.
    vertex_runs[triangles] = runs[:, None]
    used_vertices = np.flatnonzero(vertex_runs >= 0)
    used_runs = vertex_runs[used_vertices]
    run_vertices = np.bincount(used_runs, minlength=run_count).astype(np.int32)
    used_vertices = used_vertices[np.argsort(used_runs, kind="stable")]
    new_index = np.zeros(len(vertex_runs), np.int32)
    new_index[used_vertices] = np.arange(len(used_vertices))

    model = _take_vertices(model, used_vertices)._replace(
        triangles=new_index[triangles.take(np.argsort(runs, kind="stable"), axis=0)],
        run_vertices=run_vertices,
        run_triangles=np.bincount(runs, minlength=run_count).astype(np.int32),
    )
    return _take_runs(model, run_vertices > 0)


def _take_vertices(model: Model, index: Ints) -> Model:
    return model._replace(**{name: getattr(model, name).take(index, axis=0) for name in VERTEX_FIELDS})


def _take_runs(model: Model, index: Ints | Mask) -> Model:
    return model._replace(**{name: getattr(model, name)[index] for name in RUN_FIELDS})


class Cutting:
    """A model that is being cut: `split` it along some planes, and then `keep` some of the triangles.

    Meanwhile `triangles` is (n, 3) in no order, and `runs` is the (n,) run of each.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self.triangles = model.triangles
        self.runs = triangle_runs(model)

    @property
    def positions(self) -> Floats:
        """The (vertices, 3) metres of the model's vertices, and of those that splitting has added."""
        return self._model.positions

    def split(self, axis: int, place: float) -> None:
        """Split each triangle that crosses the plane at `place` metres along an axis, into a tip and two more."""
        past = self.positions[:, axis] - place
        a, b, c = past[self.triangles.T]
        reaches_before = np.minimum(np.minimum(a, b), c) < -_ON_THE_PLANE
        reaches_past = np.maximum(np.maximum(a, b), c) > _ON_THE_PLANE
        crosses = reaches_before & reaches_past

        # The tip is the corner that is alone on its side of the plane.
        corners = self.triangles[crosses]
        is_past = past[corners] > 0
        tip_is_past = is_past.sum(axis=1, keepdims=True) == 1
        tip_corner = np.argmax(is_past == tip_is_past, axis=1)
        tip, left, right = np.take_along_axis(corners, (tip_corner[:, None] + np.arange(3)) % 3, axis=1).T

        added = self._add_vertices_on_plane(np.concatenate([tip, tip]), np.concatenate([left, right]), past)
        on_left, on_right = np.split(added, 2)
        parts = [
            np.column_stack([tip, on_left, on_right]),
            np.column_stack([on_left, left, right]),
            np.column_stack([on_left, right, on_right]),
        ]
        self.triangles = np.concatenate([self.triangles[~crosses], *parts])
        self.runs = np.concatenate([self.runs[~crosses], np.tile(self.runs[crosses], len(parts))])

    def keep(self, chosen: Mask) -> Model:
        """Return a model of the chosen triangles."""
        return with_triangles(self._model, self.triangles[chosen], self.runs[chosen])

    def _add_vertices_on_plane(self, starts: Ints, ends: Ints, past: Floats) -> Ints:
        """Add a vertex where each of these edges meets the plane, and return their indices."""
        first_new = len(self.positions)
        share = (past[starts] / (past[starts] - past[ends]))[:, None]
        extended = {}
        for name in VERTEX_FIELDS:
            values = getattr(self._model, name)
            on_plane = values[starts] * (1 - share) + values[ends] * share
            extended[name] = np.concatenate([values, on_plane.astype(values.dtype)])
        self._model = self._model._replace(**extended)
        return first_new + np.arange(len(starts), dtype=np.int32)


def cut_below(model: Model, height: float) -> Model:
    """Return the part of the model that lies above a level plane at `height` metres."""
    bottoms, _ = run_bounds(model.positions[:, 2], model)
    # Few runs reach the plane, so only those are taken apart. Meanwhile `run_prim` holds each run's place in the order.
    numbered = model._replace(run_prim=np.arange(len(bottoms)))
    cutting = Cutting(only_runs(numbered, np.flatnonzero(bottoms < height)))
    cutting.split(axis=2, place=height)
    middle_heights = cutting.positions[cutting.triangles, 2].mean(axis=1)
    joined = join_models([numbered, cutting.keep(middle_heights >= height)], same_prims=True)

    kept = np.concatenate([np.flatnonzero(bottoms >= height), np.arange(len(bottoms), len(joined.run_prim))])
    in_order = only_runs(joined, kept[np.argsort(joined.run_prim[kept])])
    return in_order._replace(run_prim=model.run_prim[in_order.run_prim])


def clustered(model: Model, size: float) -> Model:
    """Simplify a model: the vertices of a run that share a cube of `size` metres become one, at their mean.

    This is Rossignac and Borrel's vertex clustering (1993).
    """
    keys = np.repeat(np.arange(len(model.run_prim)), model.run_vertices)
    cubes = (model.positions // size).astype(np.int64) & (1 << _CUBE_BITS) - 1
    for along_axis in cubes.T:
        keys = keys << _CUBE_BITS | along_axis
    _, first_vertex, cluster, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    means = np.stack([np.bincount(cluster, axis) / counts for axis in model.positions.T], axis=1).astype(np.float32)

    a, b, c = first_vertex[cluster][model.triangles.T]
    has_area = (a != b) & (b != c) & (c != a)
    moved = model._replace(positions=means[cluster])
    return with_triangles(moved, np.column_stack([a, b, c])[has_area], triangle_runs(model)[has_area])


def triangle_runs(model: Model) -> Ints:
    """Return the (triangles,) run that each triangle belongs to."""
    return np.repeat(np.arange(len(model.run_prim)), model.run_triangles)


def triangle_areas(model: Model) -> Floats:
    """Return the (triangles,) areas in square metres."""
    areas = np.empty(len(model.triangles), model.positions.dtype)
    for start in range(0, len(areas), _TRIANGLES_AT_ONCE):
        some = np.s_[start : start + _TRIANGLES_AT_ONCE]
        a, b, c = (model.positions.take(corner, axis=0) for corner in model.triangles[some].T)
        areas[some] = np.linalg.norm(cross(b - a, c - a), axis=1) / 2
    return areas


def random_triangles(model: Model, runs: Ints, random: np.random.Generator) -> Ints:
    """Return the (n, 3) vertices of one triangle of each of n runs, chosen at random."""
    within_run = (random.random(len(runs)) * model.run_triangles[runs]).astype(int)
    triangles: Ints = model.triangles[starts_of(model.run_triangles)[runs] + within_run]
    return triangles


def run_areas(model: Model) -> Floats:
    """Return the (runs,) areas in square metres."""
    areas: Floats = np.add.reduceat(triangle_areas(model), starts_of(model.run_triangles))
    return areas


def bounding_box(model: Model) -> tuple[float, ...] | None:
    """Return a model's lowest and then its highest x, y and z in metres, or None if it has no triangles."""
    if not len(model.triangles):
        return None
    # Axis by axis, which numpy does many times faster than all three at once.
    lows = [float(axis.min()) for axis in model.positions.T]
    highs = [float(axis.max()) for axis in model.positions.T]
    return *lows, *highs


def run_bounds(values: Floats, model: Model) -> tuple[Floats, Floats]:
    """Return the least and the greatest of some (vertices, ...) values within each run, both as (runs, ...)."""
    starts = starts_of(model.run_vertices)
    return np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)


def run_means(values: Floats | Mask, model: Model) -> Floats:
    """Return the (runs,) mean of some (vertices,) values within each run."""
    means: Floats = np.add.reduceat(values, starts_of(model.run_vertices)) / model.run_vertices
    return means
