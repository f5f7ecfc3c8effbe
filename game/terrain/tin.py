"""Height grids to irregular triangle meshes with a bounded error."""

from collections.abc import Sequence

import numpy as np
from pydelatin import Delatin

from game.arrays import Floats, Ints, Mask
from game.world.cells import CELL, Block, join_runs
from game.world.mesh import Mesh

_FLAT = 0.25  # metres; a lesser bump is no peak


def triangulate(
    points: Floats, covered: Mask, tolerances: Sequence[float], most_triangles: int | None = None
) -> tuple[list[Mesh], list[float]]:
    """A unit mesh of the covered squares for each tolerance, and the error in metres that each reached.

    points: (CELL + 1, CELL + 1) metres. covered: (CELL, CELL). The highest point is always a vertex.
    """
    low, high = float(np.nanmin(points)), float(np.nanmax(points))
    blocks = _covering_blocks(covered)
    meshes, errors = [], []
    for tolerance in tolerances:
        parts = [_triangulate_block(points, block, high, tolerance, most_triangles) for block in blocks]
        starts = np.cumsum([0] + [len(corners) for corners, _, _ in parts])
        corners = np.concatenate([corners for corners, _, _ in parts])
        triangles = np.concatenate([faces + start for (_, faces, _), start in zip(parts, starts, strict=False)])
        corners, triangles = _in_cache_order(corners, triangles)
        heights = (points[corners[:, 1], corners[:, 0]] - low) / (high - low or 1)
        meshes.append(Mesh(np.column_stack([corners / CELL, heights]).astype(np.float32) - 0.5, triangles))
        errors.append(max(error for _, _, error in parts))
    return meshes, errors


def _covering_blocks(covered: Mask) -> list[Block]:
    rows, cols = np.nonzero(np.diff(covered, axis=1, prepend=False, append=False))
    runs = zip(rows[::2].tolist(), cols[::2].tolist(), cols[1::2].tolist(), strict=True)
    return join_runs(Block(start, row, end - start, 1) for row, start, end in runs)


def _triangulate_block(
    points: Floats, block: Block, summit: float, tolerance: float, most_triangles: int | None
) -> tuple[Ints, Ints, float]:
    """Garland and Heckbert's greedy insertion, "Fast Polygonal Approximation of Terrains" (1995)."""
    grid = points[block.row : block.row + block.rows + 1, block.col : block.col + block.cols + 1]
    grid = grid[::-1].copy()  # Delatin counts rows from the north
    mesh = Delatin(grid, max_error=tolerance, max_triangles=most_triangles)
    if grid.max() == summit and mesh.vertices[:, 2].max() < summit - _FLAT:
        # Raised beyond the tolerance, the summit is sure to be chosen. Its true height is read back later.
        grid.flat[grid.argmax()] += 2.1 * max(tolerance, mesh.error)
        mesh = Delatin(grid, max_error=tolerance, max_triangles=most_triangles)
    return mesh.vertices[:, :2].astype(np.intp) + block[:2], mesh.triangles, mesh.error


def _in_cache_order(corners: Ints, triangles: Ints) -> tuple[Ints, Ints]:
    """Triangles along a Z curve and vertices by first use, so that few vertices are shaded twice."""
    x, y = (corners[triangles].sum(axis=1) // 3).T
    triangles = triangles[np.argsort(_SPREAD[x] | _SPREAD[y] << 1, kind="stable")]
    order = np.argsort(np.unique(triangles, return_index=True)[1])
    return corners[order], np.argsort(order)[triangles]


_SPREAD = np.array([int(f"{value:b}", 4) for value in range(CELL + 1)])  # a zero between each two bits
