"""A model as a few batches, each of which is one draw call. This runs on workers, and touches no node.

A batch holds the runs whose textures are in one stack and that have one kind of alpha. Those that reach
under the water or have large faces are apart, since they need a dearer shader.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farshore.common.arrays import Floats, Ints, Mask, starts_of
from farshore.geometry.model import Model
from farshore.geometry.model_editing import only_runs, run_bounds
from farshore.lod.grades import triangle_table
from farshore.scene.geoms import index_type
from farshore.scene.shader_constants import RUN_BITS
from farshore.scene.texture_stacks import stack_textures
from farshore.scene.textures import Stack
from farshore.world.records import Alpha, BakedTexture
from farshore.world.store import Store

# One vertex, as object.vert.glsl reads it.
VERTEX = np.dtype(
    [
        ("vertex", "f4", 3),
        ("uv", "f4", 2),
        ("normal_and_layer", "u1", 4),
        ("tint", "u1", 4),
        ("emission_and_run", "u1", 4),
    ]
)

_MIN_OPAQUE_ALPHA = 250  # of 255; a tint that is nearly opaque is not worth sorting and blending
_MAX_PLAIN_WIDTH = 92.0  # metres; the diagonal of the largest ordinary prim
_MAX_SIMPLE_TRIANGLES = 200  # A wide run of more is made of small faces.
_OPACITY_COLUMN = 3  # of a model's `run_colour`
_EMISSION_COLUMN = 4


class Batch(NamedTuple):
    """The vertices of some runs, and their triangles at every grade."""

    stack: int  # the index of the stack that holds its textures
    alpha: Alpha
    is_plain: bool  # whether all its runs are above the water, and have no large face
    vertices: NDArray[Any]  # (vertices,) of VERTEX; emptied once the engine has its copy
    positions: Floats  # (vertices, 3) metres; kept for collisions
    bounds: Floats  # (2, 3): the lowest and the highest metres
    triangles: Ints  # (triangles, 3)
    run_starts: Ints  # (runs,) the index of each run's first triangle
    run_triangles: Ints  # (runs,) this and the next two are as in a `Model`
    run_prim: Ints
    run_grades: Ints


class BatchedModel(NamedTuple):
    """A model that is ready for the engine, with what is needed to choose the grades of its prims."""

    stacks: list[Stack]
    batches: list[Batch]
    centres: Floats  # (prims, 3) metres
    radii: Floats  # (prims,) metres
    is_solid: Mask  # (prims,)
    boxes: Floats  # (prims, 2, 3): the lowest and the highest metres of each
    triangle_table: Ints  # (prims, GRADES + 1): the triangles of each at each grade
    stands_in: Mask | None = None  # (prims,) whether each is an impostor's, where there are real ones too


def batch_model(
    store: Store, model: Model, textures: Sequence[BakedTexture | None], texture_bytes: float, water: float = -np.inf
) -> BatchedModel:
    """Sort a model's runs into batches, with its textures scaled to fit in `texture_bytes`. `water` is in metres."""
    stacked = stack_textures(store, model, textures, texture_bytes)
    alphas = run_alphas(model, textures)
    lows, highs = run_bounds(model.positions, model)
    is_plain = (lows[:, 2] >= water) & ~_has_large_faces(model, lows, highs, alphas)
    is_apart = is_plain & (alphas != Alpha.BLENDED)  # Glass stays together, since it is sorted.
    run_kind = (stacked.run_stack * len(Alpha) + alphas) * 2 + is_apart
    batches = []
    for kind in np.unique(run_kind).tolist():
        stack, alpha = divmod(kind // 2, len(Alpha))
        runs = np.flatnonzero(run_kind == kind)
        batches.append(_batch(model, runs, stacked.run_layer[runs], stack, Alpha(alpha), bool(is_plain[runs].all())))
    return BatchedModel(
        stacks=stacked.stacks,
        batches=batches,
        centres=model.spheres[:, :3],
        radii=model.spheres[:, 3],
        is_solid=model.spheres[:, 4] > 0,
        boxes=_prim_boxes(model, lows, highs),
        triangle_table=triangle_table(model),
    )


def run_alphas(model: Model, textures: Sequence[BakedTexture | None]) -> Ints:
    """Return each run's `Alpha`: that of its texture, unless its tint is see-through."""
    texture_alphas = np.array([texture.alpha if texture else Alpha.OPAQUE for texture in textures], int)
    is_see_through = model.run_colour[:, _OPACITY_COLUMN] < _MIN_OPAQUE_ALPHA
    return np.where(is_see_through, Alpha.BLENDED, texture_alphas[model.run_texture])


def _has_large_faces(model: Model, lows: Floats, highs: Floats, alphas: Ints) -> Mask:
    """Flag the runs across whose faces the hills' shadow has to be found for each pixel. Cutouts always find it so."""
    widths = np.maximum(highs[:, 0] - lows[:, 0], highs[:, 1] - lows[:, 1])
    is_large: Mask = (
        (widths > _MAX_PLAIN_WIDTH) & (model.run_triangles <= _MAX_SIMPLE_TRIANGLES) & (alphas != Alpha.CUTOUT)
    )
    return is_large


def _batch(model: Model, runs: Ints, layers: Ints, stack: int, alpha: Alpha, is_plain: bool) -> Batch:
    part = only_runs(model, runs)
    vertices = _pack_vertices(part, runs, layers, alpha)
    # Axis by axis, which numpy does many times faster than all three at once.
    lows = [axis.min() for axis in part.positions.T]
    highs = [axis.max() for axis in part.positions.T]
    return Batch(
        stack=stack,
        alpha=alpha,
        is_plain=is_plain,
        vertices=vertices,
        positions=part.positions,
        bounds=np.array([lows, highs]),
        triangles=part.triangles.astype(index_type(len(vertices))),
        run_starts=starts_of(part.run_triangles),
        run_triangles=part.run_triangles,
        run_prim=part.run_prim,
        run_grades=part.run_grades,
    )


def _pack_vertices(part: Model, run_numbers: Ints, layers: Ints, alpha: Alpha) -> NDArray[Any]:
    """Return (vertices,) of VERTEX for a part of a model. `run_numbers` are those of its runs in the whole."""
    per_run = np.zeros(len(run_numbers), VERTEX)
    per_run["normal_and_layer"][:, 3] = layers
    per_run["tint"] = part.run_colour[:, :_EMISSION_COLUMN]
    run_and_alpha = run_numbers | int(alpha) << RUN_BITS
    per_run["emission_and_run"].view("<u4")[:, 0] = run_and_alpha << 8 | part.run_colour[:, _EMISSION_COLUMN]

    vertices = np.repeat(per_run, part.run_vertices)
    vertices["vertex"] = part.positions
    vertices["uv"] = part.uvs
    vertices["normal_and_layer"][:, :3] = part.normals.view("u1") ^ 0x80  # This adds 128 to each signed byte.
    return vertices


def _prim_boxes(model: Model, lows: Floats, highs: Floats) -> Floats:
    """Return (prims, 2, 3) from the runs' bounds, since an impostor's spheres are those of the real prims."""
    boxes = np.empty((len(model.spheres), 2, 3), np.float32)
    boxes[:] = model.spheres[:, None, :3]  # A prim that has no run is a point.
    boxes[model.run_prim] = lows[:, None]  # Any other starts from a corner of one of its runs.
    np.minimum.at(boxes[:, 0], model.run_prim, lows)
    np.maximum.at(boxes[:, 1], model.run_prim, highs)
    return boxes
