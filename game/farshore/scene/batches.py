"""A cell's model as a few batches, each one draw call. This runs on workers, and touches no node."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farshore.common.arrays import Bytes, Floats, Ints, ranges, starts_of
from farshore.geometry.model import Model
from farshore.geometry.model_editing import only_runs, run_bounds
from farshore.lod.grades import choose_grades, grade_bits, triangle_table
from farshore.scene.passes import Passes, passes_of
from farshore.scene.textures import Mipmapped, Stack
from farshore.world.packing import unpack_texture
from farshore.world.records import Alpha, BakedTexture
from farshore.world.store import Store

# As object.vert.glsl reads it.
VERTEX = np.dtype([("vertex", "f4", 3), ("uv", "f4", 2), ("facing", "u1", 4), ("tint", "u1", 4), ("shine", "u1", 4)])

_SIDES = np.array([16, 64, 128, 256, 512, 1024, 2048])
_BYTES_A_TEXEL = 4 * 4 / 3  # with mipmaps
_MOST_LAYERS = 256  # all that OpenGL 3.3 promises
_MOST_TEXELS = 1 << 22  # of one stack, which is uploaded in one frame
_NEUTRAL = (170, 170, 170, 255)


class Batch(NamedTuple):
    stack: int
    alpha: Alpha
    vertices: NDArray[Any]  # of VERTEX
    positions: Floats  # kept after the vertices have gone to the engine
    bounds: Floats  # (2, 3)
    triangles: Ints  # of every grade
    run_starts: Ints  # among those
    run_counts: Ints
    run_prim: Ints
    run_grades: Ints


class Batched(NamedTuple):
    stacks: list[Stack]
    batches: list[Batch]
    spheres: Floats
    boxes: Floats  # (prims, 2, 3): the lowest and highest metres of each
    table: Ints  # triangles of each prim at each grade


class Selection(NamedTuple):
    """The triangles of a batch that are to be drawn, each (n, 3): all of them, and those that each pass needs."""

    whole: Ints
    near: Ints
    far: Ints


def batched(store: Store, model: Model, textures: Sequence[BakedTexture | None], texture_bytes: float) -> Batched:
    # The faces of a `high` share one picture, and differ only in their alpha.
    first_with = {texture and texture.asset: slot for slot, texture in reversed(list(enumerate(textures)))}
    alphas = run_alphas(model, textures)
    model = model._replace(
        run_texture=np.array([first_with[texture and texture.asset] for texture in textures], int)[model.run_texture]
    )
    used = np.unique(model.run_texture)
    by_side = defaultdict(list)
    for slot, side in zip(used, _sides([textures[s] for s in used], model.repeats[used], texture_bytes), strict=True):
        by_side[int(side)].append(slot)
    stacks: list[Stack] = []
    homes = np.zeros((len(textures), 2), int)
    for side, slots in by_side.items():
        most = min(_MOST_LAYERS, _MOST_TEXELS // side**2)
        for start in range(0, len(slots), most):
            own = slots[start : start + most]
            homes[own] = [(len(stacks), layer) for layer in range(len(own))]
            stacks.append(Stack([Mipmapped(picture_of(store, textures[slot], side)) for slot in own]))
    stack, layer = homes[model.run_texture].T
    kinds = stack * len(Alpha) + alphas
    batches = [
        _batch(model, np.flatnonzero(kinds == kind), layer, *divmod(kind, len(Alpha))) for kind in np.unique(kinds)
    ]
    return Batched(stacks, batches, model.spheres, _prim_boxes(model), triangle_table(model))


def run_alphas(model: Model, textures: Sequence[BakedTexture | None]) -> Ints:
    alphas = np.array([texture.alpha if texture else Alpha.OPAQUE for texture in textures], int)[model.run_texture]
    return np.where(model.run_colour[:, 3] < 250, Alpha.BLENDED, alphas)


def picture_of(store: Store, texture: BakedTexture | None, side: int | None = None) -> Bytes:
    return (
        unpack_texture(store.get(texture.asset), side)
        if texture
        else np.full((side or 1, side or 1, 4), _NEUTRAL, np.uint8)
    )


def choose_triangles(
    cells: Sequence[tuple[Batched, Floats]], budget: float, near_reach: float
) -> list[list[Selection]]:
    """For each cell, given with the eye's place in it, what to draw of each batch. Both passes share the budget."""
    distances = [np.linalg.norm(cell.spheres[:, :3] - eye, axis=1) + 1 for cell, eye in cells]
    passes = [passes_of(cell.boxes, eye, near_reach) for cell, eye in cells]
    sizes = np.concatenate([cell.spheres[:, 3] / away for (cell, _), away in zip(cells, distances, strict=True)])
    times_sent = np.concatenate([own.near.astype(np.int32) + own.far for own in passes])
    costs = np.concatenate([cell.table for cell, _ in cells]) * times_sent[:, None]
    grades = choose_grades(costs, sizes, budget)
    own_grades = np.split(grade_bits(grades), np.cumsum(list(map(len, distances)))[:-1])
    return [
        [_selection(batch, bits, own, away) for batch in cell.batches]
        for (cell, _), bits, own, away in zip(cells, own_grades, passes, distances, strict=True)
    ]


def _selection(batch: Batch, bits: Ints, passes: Passes, distances: Floats) -> Selection:
    runs = _ordered_runs(batch, bits, distances)
    prims = batch.run_prim[runs]
    whole = _triangles(batch, runs)
    near = _triangles(batch, runs[passes.near[prims]])
    far = whole if passes.far[prims].all() else _triangles(batch, runs[passes.far[prims]])
    return Selection(whole, near, far)


def solid_triangles(cell: Batched, eye: Floats, reach: float) -> Floats:
    """(n, 3, 3) in metres from the eye: those that a walker may meet, at a middling grade."""
    near = (np.linalg.norm(cell.spheres[:, :3] - eye, axis=1) < cell.spheres[:, 3] + reach) & (cell.spheres[:, 4] > 0)
    bits = np.where(near, grade_bits(np.array(1)), 0)
    corners = [
        batch.positions[_triangles(batch, _ordered_runs(batch, bits, cell.spheres[:, 3]))] for batch in cell.batches
    ]
    return np.concatenate([np.empty((0, 3, 3)), *corners]) - eye


def _ordered_runs(batch: Batch, bits: Ints, distances: Floats) -> Ints:
    """Those of the chosen grades. Near ones first, to hide the rest before it is shaded; but glass from the back."""
    runs = np.flatnonzero(batch.run_grades & bits[batch.run_prim])
    direction = -1 if batch.alpha is Alpha.BLENDED else 1
    return runs[np.argsort(distances[batch.run_prim[runs]] * direction, kind="stable")]


def _triangles(batch: Batch, runs: Ints) -> Ints:
    return batch.triangles.take(ranges(batch.run_starts[runs], batch.run_counts[runs]), axis=0)


def _prim_boxes(model: Model) -> Floats:
    """From the vertices themselves, since an impostor's spheres are those of the prims that it was made from."""
    boxes = np.empty((len(model.spheres), 2, 3), np.float32)
    boxes[:] = model.spheres[:, None, :3]  # for a prim that has no run
    lows, highs = run_bounds(model.positions, model)
    boxes[model.run_prim] = lows[:, None]
    np.minimum.at(boxes[:, 0], model.run_prim, lows)
    np.maximum.at(boxes[:, 1], model.run_prim, highs)
    return boxes


def _sides(textures: Sequence[BakedTexture | None], repeats: Floats, budget: float) -> Ints:
    """The largest that fit the budget together. A texture that spans more metres gets more texels."""
    most = np.searchsorted(_SIDES, [texture.side if texture else 1 for texture in textures]).clip(0, len(_SIDES) - 1)
    for density in 2.0 ** np.arange(14, 0, -0.25):
        sides: Ints = _SIDES[np.minimum(np.searchsorted(_SIDES, density * np.sqrt(repeats)), most)]
        if (sides**2).sum() * _BYTES_A_TEXEL <= budget:
            return sides
    while sides.max() > 1 and (sides**2).sum() * _BYTES_A_TEXEL > budget:  # a far cell's share may be tiny
        sides = np.maximum(sides // 2, 1)
    return sides


def _batch(model: Model, runs: Ints, layers: Ints, stack: int, alpha: int) -> Batch:
    part = only_runs(model, runs)
    own = np.zeros(len(runs), VERTEX)
    own["facing"][:, 3], own["tint"] = layers[runs], part.run_colour[:, :4]
    own["shine"].view("<u4")[:, 0] = (runs | alpha << 22) << 8 | part.run_colour[:, 4]
    vertices = np.repeat(own, part.run_vertices)
    vertices["vertex"], vertices["uv"], vertices["facing"][:, :3] = (
        part.positions,
        part.uvs,
        part.normals.view("u1") ^ 0x80,
    )
    bounds = np.array([(axis.min(), axis.max()) for axis in part.positions.T]).T
    triangles: Ints = part.triangles.astype(np.uint16 if len(vertices) < 0xFFFF else np.uint32)
    runs_of = starts_of(part.run_triangles), part.run_triangles, part.run_prim, part.run_grades
    return Batch(int(stack), Alpha(alpha), vertices, part.positions, bounds, triangles, *runs_of)
