"""Cutting, joining and measuring models."""

from collections.abc import Sequence

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask, cross, ranges, starts_of, unit
from farshore.geometry.model import ALL_GRADES, RUN_FIELDS, Model

_WHOLE_CELL = 256.0  # metres that the texture of a model with a single face is taken to span
_ON_THE_LINE = 1e-3  # metres


def model_of(positions: Floats, facings: Floats, uvs: Floats, triangles: Ints, slot: int = 0) -> Model:
    """One white face of one prim, at every grade."""
    low, high = positions.min(axis=0), positions.max(axis=0)
    runs = np.array([[len(positions)], [len(triangles)], [0], [0], [ALL_GRADES], [slot]], np.int32)
    return Model._make(
        (
            *(
                positions.astype(np.float32),
                packed_normals(facings),
                uvs.astype(np.float32),
                triangles.astype(np.int32),
            ),
            *runs,
            np.array([[255, 255, 255, 255, 0]], np.uint8),
            np.array([[*(low + high) / 2, np.linalg.norm(high - low) / 2, 0]], np.float32),
            np.full(slot + 1, _WHOLE_CELL, np.float32),
            np.empty((0, 7), np.float32),
        )
    )


def packed_normals(facings: Floats) -> Ints:
    return np.rint(unit(facings.astype(np.float32)) * 127).astype(np.int8)


def triangle_runs(model: Model) -> Ints:
    return np.repeat(np.arange(len(model.run_prim)), model.run_triangles)


def only_runs(model: Model, runs: Ints) -> Model:
    counts, firsts, sizes = model.run_vertices[runs], starts_of(model.run_vertices)[runs], model.run_triangles[runs]
    index = ranges(firsts, counts)
    triangles = model.triangles.take(ranges(starts_of(model.run_triangles)[runs], sizes), axis=0)
    triangles += np.repeat(starts_of(counts) - firsts, sizes).astype(np.int32)[:, None]
    points = {name: getattr(model, name).take(index, axis=0) for name in ("positions", "normals", "uvs")}
    return model._replace(triangles=triangles, **points, **{name: getattr(model, name)[runs] for name in RUN_FIELDS})


def without_unused_prims(model: Model) -> Model:
    """Without its lights, and the prims that have no run left."""
    prims, numbers = np.unique(model.run_prim, return_inverse=True)
    return model._replace(run_prim=numbers.astype(np.int32), spheres=model.spheres[prims], lights=model.lights[:0])


def join_models(models: Sequence[Model], same_prims: bool = False) -> Model:
    """Their texture slots must mean the same."""
    shifted, vertices, prims = [], 0, 0
    for model in models:
        shifted.append(model._replace(triangles=model.triangles + vertices, run_prim=model.run_prim + prims))
        vertices, prims = vertices + len(model.positions), prims + len(model.spheres) * (not same_prims)
    whole = Model(*(np.concatenate(column) for column in zip(*shifted, strict=True)))
    whole = whole._replace(repeats=max((model.repeats for model in models), key=len))
    return whole._replace(spheres=models[0].spheres, lights=models[0].lights) if same_prims else whole


def with_triangles(model: Model, triangles: Ints, runs: Ints) -> Model:
    """Of these triangles, each with its run. No two runs may share a vertex; whatever is left unused goes."""
    owner = np.full(len(model.positions), len(model.run_prim))
    owner[triangles] = runs[:, None]
    counts = np.bincount(owner, minlength=len(model.run_prim) + 1)[:-1].astype(np.int32)
    order = np.argsort(owner, kind="stable")[: counts.sum()]
    number = np.zeros(len(owner), np.int32)
    number[order] = np.arange(len(order))
    model = model._replace(
        **{name: getattr(model, name).take(order, axis=0) for name in ("positions", "normals", "uvs")},
        triangles=number[triangles[np.argsort(runs, kind="stable")]],
        run_vertices=counts,
        run_triangles=np.bincount(runs, minlength=len(counts)).astype(np.int32),
    )
    return model._replace(**{name: getattr(model, name)[counts > 0] for name in RUN_FIELDS})


def cut_below(model: Model, height: float) -> Model:
    """Return the part of the model that lies above a level plane at `height` metres."""
    model, triangles, runs = split_triangles(
        model, model.triangles, triangle_runs(model), model.positions[:, 2] - height
    )
    kept = model.positions[triangles, 2].mean(axis=1) >= height
    return with_triangles(model, triangles[kept], runs[kept])


def split_triangles(model: Model, triangles: Ints, runs: Ints, past: Floats) -> tuple[Model, Ints, Ints]:
    """past: how far each vertex lies beyond a plane. A triangle across it becomes a tip and two more."""
    a, b, c = past[triangles.T]
    crosses = (np.minimum(np.minimum(a, b), c) < -_ON_THE_LINE) & (np.maximum(np.maximum(a, b), c) > _ON_THE_LINE)
    corners = triangles[crosses]
    beyond = past[corners] > 0
    alone = np.argmax(beyond == (beyond.sum(axis=1, keepdims=True) == 1), axis=1)
    tip, left, right = np.take_along_axis(corners, (alone[:, None] + np.arange(3)) % 3, axis=1).T
    starts, ends = np.concatenate([tip, tip]), np.concatenate([left, right])
    share = (past[starts] / (past[starts] - past[ends]))[:, None]
    grown = {}
    for name in ("positions", "normals", "uvs"):
        values = getattr(model, name)
        grown[name] = np.concatenate(
            [values, (values[starts] * (1 - share) + values[ends] * share).astype(values.dtype)]
        )
    on_left, on_right = np.split(len(past) + np.arange(len(starts), dtype=np.int32), 2)
    pieces = [
        np.column_stack(piece)
        for piece in ((tip, on_left, on_right), (on_left, left, right), (on_left, right, on_right))
    ]
    return (
        model._replace(**grown),
        np.concatenate([triangles[~crosses], *pieces]),
        np.concatenate([runs[~crosses], *[runs[crosses]] * 3]),
    )


def clustered(model: Model, size: float) -> Model:
    """Rossignac and Borrel (1993): the vertices of a run that share a cube of this size become their mean."""
    owner = np.repeat(np.arange(len(model.run_prim)), model.run_vertices)
    cubes = (model.positions // size).astype(np.int64) & 0x1FFF
    keys = owner << 39 | cubes[:, 0] << 26 | cubes[:, 1] << 13 | cubes[:, 2]
    _, first, cluster, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    means = np.stack([np.bincount(cluster, axis) / counts for axis in model.positions.T], axis=1).astype(np.float32)
    a, b, c = first[cluster][model.triangles.T]
    whole = (a != b) & (b != c) & (c != a)
    moved = model._replace(positions=means[cluster])
    return with_triangles(moved, np.column_stack([a, b, c])[whole], triangle_runs(model)[whole])


def triangle_areas(model: Model) -> Floats:
    a, b, c = (model.positions.take(corner, axis=0) for corner in model.triangles.T)
    areas: Floats = np.linalg.norm(cross(b - a, c - a), axis=1) / 2
    return areas


def bounding_box(model: Model) -> tuple[float, ...] | None:
    """Return its lowest and then its highest x, y and z, or None if it has no triangles."""
    if not len(model.triangles):
        return None
    return *model.positions.min(axis=0).tolist(), *model.positions.max(axis=0).tolist()


def run_bounds(values: Floats, model: Model) -> tuple[Floats, Floats]:
    """The least and the greatest of some values of the vertices, for each run."""
    starts = starts_of(model.run_vertices)
    return np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)


def run_means(values: Floats | Mask, model: Model) -> Floats:
    means: Floats = np.add.reduceat(values, starts_of(model.run_vertices)) / model.run_vertices
    return means
