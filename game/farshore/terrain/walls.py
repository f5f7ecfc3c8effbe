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
_RIM = 0.4999  # a unit mesh ends at 0.5, less the rounding of its stored vertices


class Cuts(NamedTuple):
    """Where steps lie in a grid of squares. Each mask is (rows, cols)."""

    west: Mask  # the squares with a step along their west side
    south: Mask

    @classmethod
    def along(cls, steps: Iterable[Border], shape: tuple[int, int], squares_per_cell: int) -> "Cuts":
        """Mark these borders in a grid of (rows, cols) squares. Their cells are counted from the grid's corner."""
        cuts = cls(west=np.zeros(shape, bool), south=np.zeros(shape, bool))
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


class _Stretch(NamedTuple):
    """Covered squares that follow one another along a row, with no step between them."""

    row: int
    start: int  # the first column
    end: int  # the column after the last


def blocks_between(covered: Mask, cuts: Cuts) -> list[Block]:
    """Return a few rectangles that hold exactly the covered squares, and have no step inside.

    Each stretch of a row is added to the rectangle below it, if that has the same ends and no step parts them.
    """
    blocks: list[Block] = []
    block_continued_by: dict[_Stretch, int] = {}
    for stretch, has_step_below in _stretches(covered, cuts):
        index = block_continued_by.get(stretch)
        if index is None or has_step_below:
            index = len(blocks)
            blocks.append(Block(col=stretch.start, row=stretch.row, cols=stretch.end - stretch.start, rows=0))
        blocks[index] = blocks[index]._replace(rows=blocks[index].rows + 1)
        block_continued_by[_Stretch(stretch.row + 1, stretch.start, stretch.end)] = index
    return blocks


def _stretches(covered: Mask, cuts: Cuts) -> Iterable[tuple[_Stretch, bool]]:
    """Return each stretch from south to north, and whether a step runs along any part of its south side."""
    joins_west = np.pad(covered[:, 1:] & covered[:, :-1] & ~cuts.west[:, 1:], ((0, 0), (1, 1)))
    rows, starts = np.nonzero(covered & ~joins_west[:, :-1])
    _, last_columns = np.nonzero(covered & ~joins_west[:, 1:])
    ends = last_columns + 1
    steps_so_far = np.pad(cuts.south.cumsum(axis=1), ((0, 0), (1, 0)))
    has_step_below = steps_so_far[rows, ends] > steps_so_far[rows, starts]
    stretches = map(_Stretch, rows.tolist(), starts.tolist(), ends.tolist())
    return zip(stretches, has_step_below.tolist(), strict=True)


def around_steps(steps: Collection[Border], samples: int) -> list[tuple[slice, slice]]:
    """Return the rows and columns of the points within so many samples of each step's two lines of samples."""
    windows = []
    for step in steps:
        x, y = (place * CELL for place in step.after)
        east = x if step.runs_north else x + CELL
        north = y + CELL if step.runs_north else y
        rows = slice(max(y - 1 - samples, 0), north + samples + 1)
        cols = slice(max(x - 1 - samples, 0), east + samples + 1)
        windows.append((rows, cols))
    return windows


class OpenEdges(NamedTuple):
    """The edges of a unit mesh that only one triangle uses, with that triangle on their left."""

    start: Ints  # (n,) vertices
    end: Ints
    outward: Floats  # (n, 2) unit vectors
    side: Ints  # (n,) the one of SIDES that each lies on, or INSIDE

    @classmethod
    def of(cls, mesh: GroundMesh) -> "OpenEdges":
        """Find a mesh's open edges. They all run along x or along y, since its blocks are rectangles."""
        start, end = mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).astype(np.int64).T
        either_way = np.minimum(start, end) << 32 | np.maximum(start, end)
        _, first_use, uses = np.unique(either_way, return_index=True, return_counts=True)
        used_once = first_use[uses == 1]
        start = start[used_once]
        end = end[used_once]

        along = np.sign(mesh.vertices[end, :2] - mesh.vertices[start, :2])
        outward = along[:, ::-1] * (1, -1)  # a quarter turn to the right
        east, north = outward.T
        facing = np.where(east != 0, 1 + east, 2 + north).astype(int)  # west, south, east, north are 0 to 3
        on_rim = (mesh.vertices[start, :2] * outward).sum(axis=1) > _RIM
        return cls(start, end, outward, side=np.where(on_rim, facing, INSIDE))


def hanging_triangles(start: Ints, end: Ints, under_start: Ints, under_end: Ints) -> Ints:
    """Return two triangles that face outward for each edge. The last corner of each is one of the lower ones."""
    return np.column_stack([end, start, under_start, end, under_start, under_end]).reshape(-1, 3)


def with_walls(mesh: GroundMesh, feet: Sequence[float]) -> GroundMesh:
    """Add walls to a unit mesh. They have vertices of their own, so that they do not bend the ground's normals.

    `feet` are the heights in the unit cube that the walls reach down to: one for each of SIDES, and then one for
    INSIDE. Infinity gives no wall.
    """
    edges = OpenEdges.of(mesh)
    foot = np.array(feet)[edges.side]
    has_wall = np.maximum(mesh.vertices[edges.start, 2], mesh.vertices[edges.end, 2]) > foot
    tops = np.stack([mesh.vertices[edges.start[has_wall]], mesh.vertices[edges.end[has_wall]]])
    bottoms = tops.copy()
    # A wall with one end under its foot is levelled to that end, so that it has no twist.
    bottoms[..., 2] = np.minimum(tops[..., 2].min(axis=0), foot[has_wall])
    vertices = np.concatenate([mesh.vertices, *tops, *bottoms])
    start, end, under_start, under_end = np.arange(len(mesh.vertices), len(vertices)).reshape(4, -1)
    triangles = hanging_triangles(start, end, under_start, under_end)
    has_area = (vertices[triangles] != vertices[np.roll(triangles, 1, axis=1)]).any(axis=2).all(axis=1)
    return GroundMesh(vertices, np.concatenate([mesh.triangles, triangles[has_area]]))


def is_wall(mesh: GroundMesh) -> Mask:
    """Tell for each triangle whether it has_wall upright."""
    x, y = (mesh.vertices[:, axis][mesh.triangles.T] for axis in (0, 1))
    upright: Mask = (x == x[0]).all(axis=0) | (y == y[0]).all(axis=0)
    return upright


def without_walls(mesh: GroundMesh) -> GroundMesh:
    """Return the mesh that `with_walls` was given."""
    ground = mesh.triangles[~is_wall(mesh)]
    return GroundMesh(mesh.vertices[: ground.max() + 1], ground)  # the walls' vertices come last


def only_walls(mesh: GroundMesh) -> GroundMesh:
    """Return the walls of a mesh, without its ground."""
    used, triangles = np.unique(mesh.triangles[is_wall(mesh)], return_inverse=True)
    return GroundMesh(mesh.vertices[used], triangles.reshape(-1, 3))
