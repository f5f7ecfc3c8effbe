"""Walls: the upright faces that close the steps between regions.

No triangle of ground crosses a step. The ground is cut into blocks that have none inside, each block is meshed with
its own heights, and a wall hangs from its edge.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask
from farshore.world.cells import CELL, SIDES, Block
from farshore.world.ground_mesh import GroundMesh
from farshore.world.steps import Border

INSIDE = len(SIDES)  # in place of a side, for an edge that is not on its mesh's rim


class Cuts(NamedTuple):
    """Where steps lie in a grid of squares. Each mask is (rows, cols)."""

    west: Mask  # the squares with a step along their west side
    south: Mask

    @classmethod
    def along(cls, steps: Iterable[Border], shape: tuple[int, int], squares_per_cell: int) -> "Cuts":
        """Mark these borders, whose cells are counted from the grid's corner."""
        cuts = cls(np.zeros(shape, bool), np.zeros(shape, bool))
        for step in steps:
            x, y = (place * squares_per_cell for place in step.after)
            if step.runs_north:
                cuts.west[y : y + squares_per_cell, x] = True
            else:
                cuts.south[y, x : x + squares_per_cell] = True
        return cuts

    def points(self) -> Mask:
        """Return the (rows + 1, cols + 1) corners of squares that lie on a step."""
        on_step = np.pad(self.west | self.south, (0, 1))
        on_step[1:, :-1] |= self.west
        on_step[:-1, 1:] |= self.south
        return on_step


def blocks_between(covered: Mask, cuts: Cuts) -> list[Block]:
    """Return a few rectangles that hold exactly the covered squares, and have no step inside."""
    continues_west = np.pad(covered[:, 1:] & covered[:, :-1] & ~cuts.west[:, 1:], ((0, 0), (1, 1)))
    rows, starts = np.nonzero(covered & ~continues_west[:, :-1])
    ends = np.nonzero(covered & ~continues_west[:, 1:])[1] + 1
    cuts_so_far = np.pad(cuts.south.cumsum(axis=1), ((0, 0), (1, 0)))
    is_cut = cuts_so_far[rows, ends] > cuts_so_far[rows, starts]
    blocks: list[Block] = []
    ending_at: dict[tuple[int, int, int], int] = {}
    for row, start, end, cut in zip(rows.tolist(), starts.tolist(), ends.tolist(), is_cut.tolist(), strict=True):
        number = ending_at.get((row, start, end))
        if number is None or cut:
            number = len(blocks)
            blocks.append(Block(start, row, end - start, 0))
        blocks[number] = blocks[number]._replace(rows=blocks[number].rows + 1)
        ending_at[row + 1, start, end] = number
    return blocks


def around_steps(steps: Collection[Border], samples: int) -> list[tuple[slice, slice]]:
    """Return the rows and columns of the points within so many samples of each step's two lines of samples."""
    windows = []
    for step in steps:
        x, y = (place * CELL for place in step.after)
        east, north = (x, y + CELL) if step.runs_north else (x + CELL, y)
        rows = slice(max(y - 1 - samples, 0), north + samples + 1)
        cols = slice(max(x - 1 - samples, 0), east + samples + 1)
        windows.append((rows, cols))
    return windows


class Edges(NamedTuple):
    """The edges of a unit mesh that only one triangle uses, with that triangle on their left."""

    start: Ints  # (n,) vertices
    end: Ints
    outward: Floats  # (n, 2) unit vectors
    side: Ints  # (n,) the one of SIDES that each lies on, or INSIDE

    @classmethod
    def of(cls, mesh: GroundMesh) -> "Edges":
        start, end = mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).astype(np.int64).T
        keys = np.minimum(start, end) << 32 | np.maximum(start, end)
        _, first, uses = np.unique(keys, return_index=True, return_counts=True)
        start, end = start[first[uses == 1]], end[first[uses == 1]]
        along = np.sign(mesh.vertices[end, :2] - mesh.vertices[start, :2])
        outward = along[:, ::-1] * (1, -1)
        facing = np.where(outward[:, 0] != 0, 1 + outward[:, 0], 2 + outward[:, 1]).astype(int)
        on_rim = (mesh.vertices[start, :2] * outward).sum(axis=1) > 0.4999
        return cls(start, end, outward, np.where(on_rim, facing, INSIDE))


def hanging_triangles(start: Ints, end: Ints, under_start: Ints, under_end: Ints) -> Ints:
    """Return two triangles that face outward for each edge. The last corner of each is one of the lower ones."""
    return np.column_stack([end, start, under_start, end, under_start, under_end]).reshape(-1, 3)


def with_walls(mesh: GroundMesh, feet: Sequence[float]) -> GroundMesh:
    """Add walls to a unit mesh. They have vertices of their own, so that they do not bend the ground's normals.

    feet: the height to which they reach, for each of SIDES and then for INSIDE. Infinity gives no wall.
    """
    edges = Edges.of(mesh)
    foot = np.array(feet)[edges.side]
    stands = np.maximum(mesh.vertices[edges.start, 2], mesh.vertices[edges.end, 2]) > foot
    tops = np.stack([mesh.vertices[edges.start[stands]], mesh.vertices[edges.end[stands]]])
    bottoms = tops.copy()
    # A wall with one end under its foot is levelled to that end, so that it has no twist.
    bottoms[..., 2] = np.minimum(tops[..., 2].min(axis=0), foot[stands])
    vertices = np.concatenate([mesh.vertices, *tops, *bottoms])
    numbers = np.arange(len(mesh.vertices), len(vertices)).reshape(4, -1)
    triangles = hanging_triangles(*numbers)
    has_area = (vertices[triangles] != vertices[np.roll(triangles, 1, axis=1)]).any(axis=2).all(axis=1)
    return GroundMesh(vertices, np.concatenate([mesh.triangles, triangles[has_area]]))


def is_wall(mesh: GroundMesh) -> Mask:
    """Tell for each triangle whether it stands upright."""
    x, y = (mesh.vertices[:, axis][mesh.triangles.T] for axis in (0, 1))
    upright: Mask = (x == x[0]).all(axis=0) | (y == y[0]).all(axis=0)
    return upright


def without_walls(mesh: GroundMesh) -> GroundMesh:
    ground = mesh.triangles[~is_wall(mesh)]
    return GroundMesh(mesh.vertices[: ground.max() + 1], ground)  # the walls' vertices come last


def only_walls(mesh: GroundMesh) -> GroundMesh:
    used, triangles = np.unique(mesh.triangles[is_wall(mesh)], return_inverse=True)
    return GroundMesh(mesh.vertices[used], triangles.reshape(-1, 3))
