"""Turns a grid of heights into triangulated irregular networks (TINs): meshes with a bounded error.

The grid is cut into rectangles that hold only ground and no step. Each is meshed alone, once for each grade, and the
rectangles' meshes are joined into one unit mesh, which fills the cube from -0.5 to 0.5.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Mask
from farshore.terrain.tin_blocks import (
    BlockMesh,
    Guide,
    fitted_heights,
    in_cache_order,
    mesh_block,
    with_ditches,
    with_posts,
)
from farshore.terrain.walls import Cuts, blocks_between
from farshore.world.cells import CELL, Block
from farshore.world.ground_mesh import GroundMesh

# The error of each grade of a mesh, in texels of its tile. A cell's finest grade is its `medium` alone.
TOLERANCES = (0.35, 0.7, 1.4, 2.8, 5.6, 11.2)
_FITTED_GRADES = 4  # So many of the coarsest are fitted. The others keep the ground's own heights at their vertices.
_SHEER_SLOPE = 2  # ground that rises more steeply from one sample to the next is a cliff or a wall
_MIN_SHEER_RUN = 2  # metres; that slope is measured over a texel, or over this if it is more
_BEND_STRIDE = 3  # Every third row is enough to judge how much ground bends.
_MAX_GENTLE_BEND = 0.1  # the mean change of slope from one sample to the next; this takes about 5,000 triangles


class GradedMeshes(NamedTuple):
    """The grades of one mesh, from fine to coarse."""

    meshes: list[GroundMesh]
    errors: list[float]  # the metres by which each may miss the ground


class _Rectangle(NamedTuple):
    """A part of a grid that is meshed alone."""

    squares: Block  # where it lies, counted in the grid's squares
    points: Floats  # (rows + 1, cols + 1) metres


def triangulate(
    points: Floats,
    covered: Mask,
    tolerances: Sequence[float],
    max_triangles: int | None = None,
    walls: bool = False,
    may_thin: bool = False,
) -> GradedMeshes:
    """Return a unit mesh of the covered squares for each tolerance, in metres. The highest point is always a vertex.

    `points` is (CELL + 1, CELL + 1) metres, and `covered` is (CELL, CELL).

    `walls` tells whether the heights hold buildings. Beside a building any mesh errs by the building's whole height,
    though it is only a texel out of place. So then each grade has half the triangles of the one before, and is taken
    to reach its tolerance.

    With `may_thin`, the fitted grades may be chosen from fewer samples, as `mesh_block` explains.
    """
    rectangles = [
        _Rectangle(block, np.ascontiguousarray(points[block.row :, block.col :][: block.rows + 1, : block.cols + 1]))
        for block in _covering_blocks(covered)
    ]
    return _triangulate_rectangles(rectangles, points, tolerances, max_triangles, walls, may_thin, shares_budget=False)


def triangulate_between_steps(
    corners: Floats, covered: Mask, cuts: Cuts, tolerances: Sequence[float], max_triangles: int, walls: bool
) -> GradedMeshes:
    """Do as `triangulate` does, with no triangle across a step. The budget leaves room for the steps' walls.

    `corners` is (2, 2, CELL, CELL) metres, as in TileGrid.
    """
    rectangles = [_Rectangle(block, _points_of(block, corners)) for block in blocks_between(covered, cuts)]
    heights = corners[..., covered]
    return _triangulate_rectangles(
        rectangles, heights, tolerances, max_triangles, walls, may_thin=True, shares_budget=True
    )


def is_gentle(points: Floats, spacing: float) -> bool:
    """Return whether (CELL + 1, CELL + 1) metres bend so little that each of their grades is quick to make."""
    rows = points[1:-1:_BEND_STRIDE]
    around = rows[:, :-2] + rows[:, 2:] + points[:-2:_BEND_STRIDE, 1:-1] + points[2::_BEND_STRIDE, 1:-1]
    bends = np.abs(around - 4 * rows[:, 1:-1]) / spacing
    return bool(bends.clip(0, 1).mean() < _MAX_GENTLE_BEND)  # A cliff takes no more triangles for being taller.


def _covering_blocks(covered: Mask) -> list[Block]:
    if covered.all():
        return [Block(0, 0, CELL, CELL)]
    # A tile's coast follows whole cells, so the same blocks are found far sooner in a mask of those.
    side = 1
    while np.array_equal(covered[::2], covered[1::2]) and np.array_equal(covered[:, ::2], covered[:, 1::2]):
        covered = covered[::2, ::2]
        side *= 2
    blocks = blocks_between(covered, Cuts.along((), covered.shape, CELL))
    return [Block(*(count * side for count in block)) for block in blocks]


def _points_of(block: Block, corners: Floats) -> Floats:
    """Return the (rows + 1, cols + 1) heights of a block with no step inside, from the corners of its squares."""
    own_corners = corners[..., block.row : block.row + block.rows, block.col : block.col + block.cols]
    points = np.empty((block.rows + 1, block.cols + 1), np.float32)
    for north, east in np.ndindex(2, 2):
        points[north : north + block.rows, east : east + block.cols] = own_corners[north, east]
    return points


def _triangulate_rectangles(
    rectangles: Sequence[_Rectangle],
    heights: Floats,
    tolerances: Sequence[float],
    max_triangles: int | None,
    has_buildings: bool,
    may_thin: bool,
    shares_budget: bool,
) -> GradedMeshes:
    """Mesh each rectangle alone, and join them, for each tolerance.

    The unit cube spans all of `heights`. With `shares_budget`, `max_triangles` is for all the rectangles and their
    walls together; without, it is for each rectangle.
    """
    low = float(np.nanmin(heights))
    high = float(np.nanmax(heights))
    texel = tolerances[0] / TOLERANCES[0]
    sheer_rise = _SHEER_SLOPE * max(texel, _MIN_SHEER_RUN)
    guided = with_posts if has_buildings else with_ditches
    guides = [Guide.of(guided(rectangle.points, sheer_rise), may_thin) for rectangle in rectangles]

    graded = GradedMeshes(meshes=[], errors=[])
    for grade, tolerance in enumerate(tolerances):
        budget = max_triangles >> grade if has_buildings and max_triangles else max_triangles
        is_fitted = grade >= max(len(tolerances) - _FITTED_GRADES, 1) and not has_buildings
        parts = [mesh_block(guide, high, tolerance, budget, is_fitted) for guide in guides]
        if shares_budget and budget:
            parts = _within_shared_budget(parts, guides, high, tolerance, budget)
        error = max(part.error for part in parts)
        slack = error / 2 if is_fitted else 0.0
        graded.meshes.append(_unit_mesh(rectangles, parts, slack, low, high))
        graded.errors.append(min(error, tolerance) if has_buildings else error)
    return graded


def _within_shared_budget(
    parts: list[BlockMesh], guides: Sequence[Guide], summit: float, tolerance: float, budget: int
) -> list[BlockMesh]:
    """If the parts and their walls pass the budget, mesh each again with its share of it, or at least two triangles."""
    wanted = sum(part.size_with_walls for part in parts)
    if wanted <= budget:
        return parts
    shares = [max(len(part.triangles) * budget // wanted, 2) for part in parts]
    return [mesh_block(guide, summit, tolerance, share) for guide, share in zip(guides, shares, strict=True)]


def _unit_mesh(
    rectangles: Sequence[_Rectangle], parts: Sequence[BlockMesh], slack: float, low: float, high: float
) -> GroundMesh:
    """Join the rectangles' meshes into one. A vertex may leave the ground by `slack` metres, to fit it better."""
    places = []
    heights = []
    triangles = []
    vertex_count = 0
    for rectangle, part in zip(rectangles, map(in_cache_order, parts), strict=True):
        places.append(np.add(part.corners, (rectangle.squares.col, rectangle.squares.row)))
        heights.append(fitted_heights(part, rectangle.points, slack))
        triangles.append(part.triangles + vertex_count)
        vertex_count += len(part.corners)
    height_shares = (np.concatenate(heights) - low) / (high - low or 1)
    shares = np.column_stack([np.concatenate(places) / CELL, height_shares])
    return GroundMesh(shares.astype(np.float32) - 0.5, np.concatenate(triangles))
