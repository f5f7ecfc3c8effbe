"""A cell's model as a few batches, each one draw call. This runs on workers, and touches no node."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from game.arrays import Floats, Ints, ranges, starts_of
from game.scene.textures import Mipmapped, Stack
from game.terrain.grades import choose_grades, grade_bits, triangle_table
from game.world.model import Model, unpack_model
from game.world.packing import unpack_skin
from game.world.records import Alpha, Scenery, Skin
from game.world.store import Store

# As object.vert.glsl reads it.
VERTEX = np.dtype([("vertex", "f4", 3), ("uv", "f4", 2), ("facing", "u1", 4), ("tint", "u1", 4), ("shine", "u1", 4)])

_SIDES = np.array([16, 64, 128, 256, 512])
_BYTES_A_TEXEL = 4 * 4 / 3  # with mipmaps
_MOST_LAYERS = 256  # all that OpenGL 3.3 promises
_MOST_TEXELS = 1 << 22  # of one stack, which is uploaded in one frame
_NEUTRAL = (170, 170, 170, 255)


class Batch(NamedTuple):
    stack: int
    alpha: Alpha
    vertices: NDArray[Any]  # of VERTEX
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
    table: Ints  # triangles of each prim at each grade


def load_batches(store: Store, scenery: Scenery, texture_bytes: float) -> Batched:
    model = unpack_model(store.get(scenery.model))
    used = np.unique(model.run_slot)
    by_side = defaultdict(list)
    for slot, side in zip(
        used, _sides([scenery.skins[s] for s in used], model.repeats[used], texture_bytes), strict=True
    ):
        by_side[int(side)].append(slot)
    stacks: list[Stack] = []
    homes = np.zeros((len(scenery.skins), 2), int)
    for side, slots in by_side.items():
        most = min(_MOST_LAYERS, _MOST_TEXELS // side**2)
        for start in range(0, len(slots), most):
            own = slots[start : start + most]
            homes[own] = [(len(stacks), layer) for layer in range(len(own))]
            stacks.append(Stack([_picture(store, scenery.skins[slot], side) for slot in own]))
    stack, layer = homes[model.run_slot].T
    alphas = np.array([skin.alpha if skin else Alpha.OPAQUE for skin in scenery.skins], int)[model.run_slot]
    kinds = stack * len(Alpha) + np.where(model.run_paint[:, 3] < 250, Alpha.BLENDED, alphas)
    batches = [
        _batch(model, np.flatnonzero(kinds == kind), layer, *divmod(kind, len(Alpha))) for kind in np.unique(kinds)
    ]
    return Batched(stacks, batches, model.spheres, triangle_table(model))


def choose_triangles(cells: Sequence[tuple[Batched, Floats]], budget: float) -> list[list[Ints]]:
    """For each cell, given with the eye's place in it, the triangles to draw of each batch."""
    distances = [np.linalg.norm(cell.spheres[:, :3] - eye, axis=1) + 1 for cell, eye in cells]
    sizes = np.concatenate([cell.spheres[:, 3] / away for (cell, _), away in zip(cells, distances, strict=True)])
    grades = choose_grades(np.concatenate([cell.table for cell, _ in cells]), sizes, budget)
    own_grades = np.split(grade_bits(grades), np.cumsum(list(map(len, distances)))[:-1])
    return [
        [_triangles(batch, bits, away) for batch in cell.batches]
        for (cell, _), bits, away in zip(cells, own_grades, distances, strict=True)
    ]


def _triangles(batch: Batch, bits: Ints, distances: Floats) -> Ints:
    """Near ones first, so that they hide the rest before it is shaded; but glass from the back."""
    runs = np.flatnonzero(batch.run_grades & bits[batch.run_prim])
    runs = runs[
        np.argsort(distances[batch.run_prim[runs]] * (-1 if batch.alpha is Alpha.BLENDED else 1), kind="stable")
    ]
    return batch.triangles.take(ranges(batch.run_starts[runs], batch.run_counts[runs]), axis=0)


def _sides(skins: Sequence[Skin | None], repeats: Floats, budget: float) -> Ints:
    """The largest that fit the budget together. A texture that spans more metres gets more texels."""
    most = np.searchsorted(_SIDES, [skin.side if skin else 1 for skin in skins]).clip(0, len(_SIDES) - 1)
    for density in 2.0 ** np.arange(14, 0, -0.25):
        sides: Ints = _SIDES[np.minimum(np.searchsorted(_SIDES, density * np.sqrt(repeats)), most)]
        if (sides**2).sum() * _BYTES_A_TEXEL <= budget:
            break
    return sides


def _picture(store: Store, skin: Skin | None, side: int) -> Mipmapped:
    return Mipmapped(unpack_skin(store.get(skin.asset), side) if skin else np.full((side, side, 4), _NEUTRAL, np.uint8))


def _batch(model: Model, runs: Ints, layers: Ints, stack: int, alpha: int) -> Batch:
    counts, firsts = model.run_vertices[runs], starts_of(model.run_vertices)[runs]
    index = ranges(firsts, counts)
    vertices = np.zeros(len(index), VERTEX)
    vertices["vertex"], vertices["uv"] = model.positions.take(index, axis=0), model.uvs.take(index, axis=0)
    vertices["facing"][:, :3] = model.normals.take(index, axis=0).view(np.uint8) ^ 0x80
    vertices["facing"][:, 3] = np.repeat(layers[runs], counts)
    vertices["tint"], vertices["shine"][:, :1] = np.split(np.repeat(model.run_paint[runs], counts, axis=0), [4], axis=1)
    sizes = model.run_triangles[runs]
    triangles = model.triangles.take(ranges(starts_of(model.run_triangles)[runs], sizes), axis=0)
    triangles += np.repeat(starts_of(counts) - firsts, sizes).astype(np.int32)[:, None]
    triangles = triangles.astype(np.uint16 if len(vertices) < 0xFFFF else np.uint32)
    owners = model.run_prim[runs], model.run_grades[runs]
    bounds = np.array([(axis.min(), axis.max()) for axis in vertices["vertex"].T]).T
    return Batch(int(stack), Alpha(alpha), vertices, bounds, triangles, starts_of(sizes), sizes, *owners)
