"""Height grids to irregular triangle meshes with a bounded error."""

from collections.abc import Sequence

import numpy as np
from pydelatin import Delatin

from game.arrays import Floats, Ints, Mask
from game.world.cells import CELL, Block, join_runs
from game.world.mesh import Mesh

# The error of each grade of a mesh, in texels of its tile. A cell's finest grade is its `medium` alone.
TOLERANCES = (0.35, 0.7, 1.4, 2.8, 5.6, 11.2)
_EXACT_GRADES = 2  # the finest keep the ground's own heights at their vertices
# Barycentric places at which a triangle is compared with the ground: the middles of its 16 parts.
_PROBES = (
    np.array(
        [(i + k / 3, j + k / 3, 4 - i - j - 2 * k / 3) for k in (1, 2) for i in range(4) for j in range(5 - k - i)]
    )
    / 4
)
_NEAR_THE_BORDER = 7  # texels
_FLAT = 0.25  # metres; a lesser bump is no peak


def triangulate(
    points: Floats, covered: Mask, tolerances: Sequence[float], most_triangles: int | None = None, walls: bool = False
) -> tuple[list[Mesh], list[float]]:
    """A unit mesh of the covered squares for each tolerance, and the error in metres that each reached.

    points: (CELL + 1, CELL + 1) metres. covered: (CELL, CELL). The highest point is always a vertex.
    walls: whether it holds buildings. Beside a wall any mesh errs by the wall's whole height, though it is only a
    texel out of place, so then each grade has half the triangles of the last and is taken to reach its tolerance.
    """
    low, high = float(np.nanmin(points)), float(np.nanmax(points))
    blocks = _covering_blocks(covered)
    step = 2 * max(tolerances[0] / TOLERANCES[0], 2)  # more than this from one sample to the next is sheer
    guide = (_with_posts if walls else _with_ditches)(points, step)
    meshes, errors = [], []
    for grade, tolerance in enumerate(tolerances):
        most = most_triangles >> grade if walls and most_triangles else most_triangles
        parts = [_triangulate_block(guide, block, high, tolerance, most) for block in blocks]
        starts = np.cumsum([0] + [len(corners) for corners, _, _ in parts])
        corners = np.concatenate([corners for corners, _, _ in parts])
        triangles = np.concatenate([faces + start for (_, faces, _), start in zip(parts, starts, strict=False)])
        corners, triangles = _in_cache_order(corners, triangles)
        error = max(error for _, _, error in parts)
        heights = points[corners[:, 1], corners[:, 0]]
        if grade >= _EXACT_GRADES and not walls:
            heights = _fitted(points, corners, triangles, heights, error / 2).clip(low, high)
        heights = (heights - low) / (high - low or 1)
        meshes.append(Mesh(np.column_stack([corners / CELL, heights]).astype(np.float32) - 0.5, triangles))
        errors.append(min(error, tolerance) if walls else error)
    return meshes, errors


def _from_each_border(points: Floats) -> list[Floats]:
    return [points, points[::-1], points.T, points.T[::-1]]


def _with_ditches(points: Floats, step: float) -> Floats:
    """Where a neighbour lies far lower, a ditch that mirrors the cliff draws vertices to its foot, as posts do."""
    guide = points.copy()
    for lines, own in zip(_from_each_border(points), _from_each_border(guide), strict=True):
        own[0] -= np.fmax(lines[1] - lines[0] - step, 0)
    return guide


def _with_posts(points: Floats, step: float) -> Floats:
    """Spikes on the border, which draw a vertex to the foot of each wall near it.

    Without one, the wall's top would be the tip of a sliver along the border, which holds no sample to show its error.
    """
    guide = points.copy()
    for lines, own in zip(_from_each_border(points), _from_each_border(guide), strict=True):
        tops = lines[:_NEAR_THE_BORDER].max(axis=0)
        beside = np.minimum(np.roll(tops, 1), np.roll(tops, -1))
        feet = tops > beside + step
        own[0, feet] = np.fmax(own[0, feet], tops[feet] - _FLAT)
    return guide


def _covering_blocks(covered: Mask) -> list[Block]:
    if covered.all():
        return [Block(0, 0, CELL, CELL)]
    rows, cols = np.nonzero(np.diff(covered, axis=1, prepend=False, append=False))
    runs = zip(rows[::2].tolist(), cols[::2].tolist(), cols[1::2].tolist(), strict=True)
    return join_runs(Block(start, row, end - start, 1) for row, start, end in runs)


def _triangulate_block(
    points: Floats, block: Block, summit: float, tolerance: float, most_triangles: int | None
) -> tuple[Ints, Ints, float]:
    """Garland and Heckbert's greedy insertion, "Fast Polygonal Approximation of Terrains" (1995)."""
    grid = points[block.row : block.row + block.rows + 1, block.col : block.col + block.cols + 1]
    mesh = Delatin(grid[::-1], max_error=tolerance, max_triangles=most_triangles)  # it counts rows from the north
    corners: Ints = mesh.vertices[:, :2].astype(np.intp)
    triangles: Ints = mesh.triangles.astype(np.intp)
    if mesh.vertices[:, 2].max() < summit - _FLAT and grid.max() == summit:
        corners, triangles = _insert(corners, triangles, np.argwhere(grid == summit)[0, ::-1])
    return corners + block[:2], triangles, mesh.error


def _insert(corners: Ints, triangles: Ints, point: Ints) -> tuple[Ints, Ints]:
    """Fan the triangle that holds the point, or the two that share the edge it lies on."""
    start, end = corners[triangles] - point, corners[np.roll(triangles, -1, axis=1)] - point
    areas = start[..., 0] * end[..., 1] - start[..., 1] * end[..., 0]
    holds = areas.min(axis=1) >= 0
    face, side = np.nonzero(holds[:, None] & (areas > 0))
    fan = np.column_stack([triangles[face, side], triangles[face, (side + 1) % 3], np.full(len(face), len(corners))])
    return np.vstack([corners, point]), np.vstack([triangles[~holds], fan])


def _fitted(points: Floats, corners: Ints, triangles: Ints, exact: Floats, most: float) -> Floats:
    """Heights moved toward the least-squares fit. Greedy insertion picks extremes, so it overstates every bump."""
    places = corners[triangles]
    sides = places[:, 1:] - places[:, :1]
    areas = sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]
    x, y = (np.rint(places[..., axis] @ _PROBES.T).astype(np.intp) for axis in (0, 1))
    wanted, moments = points[y, x] @ _PROBES, _PROBES.T @ _PROBES
    mass = np.bincount(triangles.ravel(), np.repeat(areas, 3)) * len(_PROBES) / 3
    free = exact < exact.max()
    heights = exact
    for _ in range(3):
        pull = (wanted - heights[triangles] @ moments) * areas[:, None]
        heights = heights + 1.3 * free * np.bincount(triangles.ravel(), pull.ravel()) / mass
    return heights.clip(exact - most, exact + most)


def _in_cache_order(corners: Ints, triangles: Ints) -> tuple[Ints, Ints]:
    """Triangles along a Z curve and vertices by first use, so that few vertices are shaded twice."""
    x, y = (corners[triangles].sum(axis=1) // 3).T
    triangles = triangles[np.argsort(_SPREAD[x] | _SPREAD[y] << 1, kind="stable")]
    order = np.argsort(np.unique(triangles, return_index=True)[1])
    return corners[order], np.argsort(order)[triangles]


_SPREAD = np.array([int(f"{value:b}", 4) for value in range(CELL + 1)])  # a zero between each two bits
