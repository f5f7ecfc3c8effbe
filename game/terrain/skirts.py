"""Walls that hang from a mesh's border: short ones hide cracks, and at a coast they reach the sea floor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from game.arrays import Floats, Ints
from game.terrain.tin import TOLERANCES
from game.world.mesh import Mesh

SEA_FLOOR = 60.0  # metres under the water, where nothing can be seen from above


class Skirted(NamedTuple):
    vertices: Floats  # (n, 5): position, then on a coast the outward direction times the drop below the border
    triangles: Ints

    def raised(self, metres: float) -> "Skirted":
        return self._replace(vertices=self.vertices + np.array([0, 0, metres, 0, 0], np.float32))


def crack_depth(errors: Sequence[float], grade: int, texel: float) -> float:
    """Metres that cover this grade's error, and that of any neighbour chosen at about the same distance."""
    return errors[grade] + 2 * TOLERANCES[grade - len(errors)] * texel


def with_skirts(mesh: Mesh, size: Floats, drop: float, meets_arc: bool, floor: float, coast: Sequence[bool]) -> Skirted:
    """The unit mesh scaled to `size` metres, with its south-west bottom corner at the origin.

    Walls fall by `drop`. The arc's rim may bridge any part of a side, so beside it they fall below the whole
    side. On the sides marked in `coast`, and around any gap inside, they fall to `floor`.
    """
    top = (mesh.vertices + 0.5) * size
    start, end = _border_edges(mesh.triangles).T
    along = np.sign(top[end, :2] - top[start, :2])
    outward = along[:, ::-1] * (1, -1)
    side = np.where(outward[:, 0] != 0, 1 + outward[:, 0], 2 + outward[:, 1]).astype(int)
    on_rim = (mesh.vertices[start, :2] * outward).sum(axis=1) > 0.4999
    deep = np.array(coast)[side] | ~on_rim

    def hung(corner: Ints) -> Floats:
        place, height = top[corner, :2], top[corner, 2]
        lowest = np.array([height[side == s].min(initial=np.inf) for s in range(4)])[side] if meets_arc else height
        # No neighbour's edge is much under this tile's lowest point, which keeps level land's skirts short.
        bottom = np.maximum(lowest - drop, -0.2 * drop)
        bottom = np.where(deep, np.minimum(bottom, floor), bottom)
        return np.column_stack([place, bottom, outward * ((height - bottom) * deep)[:, None]])

    under_start = len(top) + np.arange(len(start))
    under_end = under_start + len(start)
    walls = np.column_stack([start, under_start, end, end, under_start, under_end]).reshape(-1, 3)
    vertices = np.concatenate([np.pad(top, ((0, 0), (0, 2))), hung(start), hung(end)], dtype=np.float32)
    return Skirted(vertices, np.concatenate([mesh.triangles, walls]).astype(np.min_scalar_type(len(vertices))))


def _border_edges(triangles: Ints) -> Ints:
    """(n, 2) edges that only one triangle uses, with that triangle on their left."""
    edges = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).astype(np.int64)
    start, end = edges.T
    _, first, uses = np.unique(
        np.minimum(start, end) << 32 | np.maximum(start, end), return_index=True, return_counts=True
    )
    border: Ints = edges[first[uses == 1]]
    return border
