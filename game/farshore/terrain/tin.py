"""Height grids to irregular triangle meshes with a bounded error."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydelatin import Delatin

from farshore.common.arrays import Floats, Ints, Mask
from farshore.terrain.walls import Cuts, blocks_between
from farshore.world.cells import CELL, Block
from farshore.world.ground_mesh import GroundMesh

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


class _Patch(NamedTuple):
    """A block of a grid that is meshed alone."""

    block: Block
    points: Floats  # (rows + 1, cols + 1) metres


class _Part(NamedTuple):
    """The mesh of a patch."""

    corners: Ints  # (n, 2) samples from the patch's corner
    triangles: Ints
    error: float  # metres

    @property
    def size_with_walls(self) -> int:
        """Return its triangles, with two more for each edge of its rim. Euler's formula counts those edges."""
        return len(self.triangles) + 2 * (2 * len(self.corners) - len(self.triangles) - 2)


def triangulate(
    points: Floats, covered: Mask, tolerances: Sequence[float], most_triangles: int | None = None, walls: bool = False
) -> tuple[list[GroundMesh], list[float]]:
    """A unit mesh of the covered squares for each tolerance, and the error in metres that each reached.

    points: (CELL + 1, CELL + 1) metres. covered: (CELL, CELL). The highest point is always a vertex.
    walls: whether it holds buildings. Beside a wall any mesh errs by the wall's whole height, though it is only a
    texel out of place, so then each grade has half the triangles of the last and is taken to reach its tolerance.
    """
    patches = [
        _Patch(block, points[block.row : block.row + block.rows + 1, block.col : block.col + block.cols + 1])
        for block in _covering_blocks(covered)
    ]
    return _triangulate_patches(patches, points, tolerances, most_triangles, walls, shares_budget=False)


def triangulate_between_steps(
    corners: Floats, covered: Mask, cuts: Cuts, tolerances: Sequence[float], most_triangles: int, walls: bool
) -> tuple[list[GroundMesh], list[float]]:
    """Do as `triangulate` does, with no triangle across a step. The budget leaves room for the steps' walls.

    corners: (2, 2, CELL, CELL) metres, as in TileGrid.
    """
    patches = []
    for block in blocks_between(covered, cuts):
        squares = corners[..., block.row : block.row + block.rows, block.col : block.col + block.cols]
        points = np.empty((block.rows + 1, block.cols + 1), np.float32)
        for north, east in np.ndindex(2, 2):
            points[north : north + block.rows, east : east + block.cols] = squares[north, east]
        patches.append(_Patch(block, points))
    heights = corners[..., covered]
    return _triangulate_patches(patches, heights, tolerances, most_triangles, walls, shares_budget=True)


def _triangulate_patches(
    patches: Sequence[_Patch],
    heights: Floats,
    tolerances: Sequence[float],
    most_triangles: int | None,
    walls: bool,
    shares_budget: bool,
) -> tuple[list[GroundMesh], list[float]]:
    """Mesh each patch alone, and join them.

    heights: all that the unit cube spans. shares_budget: whether the most triangles are for all patches, or for each.
    """
    low, high = float(np.nanmin(heights)), float(np.nanmax(heights))
    step = 2 * max(tolerances[0] / TOLERANCES[0], 2)  # more than this from one sample to the next is sheer
    guides = [(_with_posts if walls else _with_ditches)(patch.points, step) for patch in patches]
    meshes, errors = [], []
    for grade, tolerance in enumerate(tolerances):
        most = most_triangles >> grade if walls and most_triangles else most_triangles
        parts = [_triangulate_block(guide, high, tolerance, most) for guide in guides]
        if shares_budget and most and (wanted := sum(part.size_with_walls for part in parts)) > most:
            budgets = [max(len(part.triangles) * most // wanted, 2) for part in parts]
            parts = [
                _triangulate_block(guide, high, tolerance, own) for guide, own in zip(guides, budgets, strict=True)
            ]
        error = max(part.error for part in parts)
        slack = error / 2 if grade >= _EXACT_GRADES and not walls else 0.0
        meshes.append(_unit_mesh(patches, parts, slack, low, high))
        errors.append(min(error, tolerance) if walls else error)
    return meshes, errors


def _unit_mesh(patches: Sequence[_Patch], parts: Sequence[_Part], slack: float, low: float, high: float) -> GroundMesh:
    """Join the parts into one mesh. slack: the metres by which a vertex may leave the ground, to fit it better."""
    places, heights, triangles = [], [], []
    vertex_count = 0
    for (block, points), part in zip(patches, parts, strict=True):
        corners, faces = _in_cache_order(part.corners, part.triangles)
        exact = points[corners[:, 1], corners[:, 0]]
        # A patch keeps within its own heights, so that a wall's foot is never left in the air.
        heights.append(
            _fitted(points, corners, faces, exact, slack).clip(points.min(), points.max()) if slack else exact
        )
        places.append(np.add(corners, (block.col, block.row)))
        triangles.append(faces + vertex_count)
        vertex_count += len(corners)
    shares = np.column_stack([np.concatenate(places) / CELL, (np.concatenate(heights) - low) / (high - low or 1)])
    return GroundMesh(shares.astype(np.float32) - 0.5, np.concatenate(triangles))


def _from_each_border(points: Floats) -> list[Floats]:
    return [points, points[::-1], points.T, points.T[::-1]]


def _with_ditches(points: Floats, step: float) -> Floats:
    """Where the border lies far lower, a ditch that mirrors the cliff draws vertices to its foot, as posts do."""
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
    return blocks_between(covered, Cuts.along((), (CELL, CELL), CELL))


def _triangulate_block(grid: Floats, summit: float, tolerance: float, most_triangles: int | None) -> _Part:
    """Garland and Heckbert's greedy insertion, "Fast Polygonal Approximation of Terrains" (1995)."""
    mesh = Delatin(grid[::-1], max_error=tolerance, max_triangles=most_triangles)  # it counts rows from the north
    corners: Ints = mesh.vertices[:, :2].astype(np.intp)
    triangles: Ints = mesh.triangles.astype(np.intp)
    if mesh.vertices[:, 2].max() < summit - _FLAT and grid.max() == summit:
        corners, triangles = _insert(corners, triangles, np.argwhere(grid == summit)[0, ::-1])
    return _Part(corners, triangles, mesh.error)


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
