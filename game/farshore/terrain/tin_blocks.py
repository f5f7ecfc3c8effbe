"""Meshes one rectangle of heights. tin.py cuts a grid into such rectangles, and joins their meshes."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from pydelatin import Delatin

from farshore.common.arrays import Floats, Ints
from farshore.terrain.filters import doubled
from farshore.world.cells import CELL

_NEAR_THE_BORDER = 7  # texels within which a building gets posts
_MIN_PEAK = 0.25  # metres; a lesser bump is no peak
_MAX_HALVINGS = 2
_MIN_THINNED_POINTS = 60  # along a side; a smaller rectangle is quick to mesh anyway
_MAX_MISFIT = 0.4  # of a tolerance
_MISFIT_ALLOWANCE = 0.25  # of the misfit; a mesh this much closer has the errors of one from all samples, as measured
_FITTING_PASSES = 3
_OVER_RELAXATION = 1.3  # each pass overshoots by this factor, so that few are needed

# (16, 3) barycentric places at which a triangle is compared with the ground. Quartering its sides cuts it into 16
# small triangles, and these are their middles: a third of the way into the upright ones, two thirds into the others.
_PROBES = (
    np.array(
        [
            (i + thirds / 3, j + thirds / 3, 4 - i - j - 2 * thirds / 3)
            for thirds in (1, 2)
            for i in range(4)
            for j in range(5 - thirds - i)
        ]
    )
    / 4
)
# Each coordinate with a zero put between each two of its bits, which reading them in base 4 does.
_SPREAD_BITS = np.array([int(f"{value:b}", 4) for value in range(CELL)], np.uint16)


class BlockMesh(NamedTuple):
    """The mesh of one rectangle, without its heights."""

    corners: Ints  # (n, 2) the vertices' x and y, in samples from the rectangle's corner
    triangles: Ints  # (m, 3)
    error: float  # metres

    @property
    def size_with_walls(self) -> int:
        """The number of its triangles, with two more for each edge of its rim."""
        rim_edges = 2 * len(self.corners) - len(self.triangles) - 2  # by Euler's formula
        return len(self.triangles) + 2 * rim_edges


class Guide(NamedTuple):
    """The heights that a rectangle's vertices are chosen from, in a form that can be hashed."""

    heights: bytes  # float32 metres
    rows: int
    misfits: tuple[float, ...] = ()  # metres by which every 2nd sample, and every 4th, miss the samples between

    @classmethod
    def of(cls, points: Floats, may_thin: bool) -> "Guide":
        """Return the guide of (rows, columns) metres. Only with `may_thin` can a mesh be chosen from fewer samples."""
        misfits = tuple(accumulate(_misfits_of_halvings(points))) if may_thin else ()
        return cls(np.asarray(points, np.float32).tobytes(), len(points), misfits)


def _misfits_of_halvings(points: Floats) -> Iterator[float]:
    for _ in range(_MAX_HALVINGS):
        if any(count % 2 == 0 or count < _MIN_THINNED_POINTS for count in points.shape):
            return
        halved = np.ascontiguousarray(points[::2, ::2])
        yield float(np.abs(doubled(halved) - points).max())
        points = halved


@lru_cache(maxsize=12)  # The viewer asks for a cell's grades once for each of two levels, in each of two threads.
def mesh_block(
    guide: Guide, summit: float, tolerance: float, max_triangles: int | None, may_thin: bool = False
) -> BlockMesh:
    """Mesh a rectangle to within a tolerance in metres. A point at the height `summit` becomes a vertex.

    The method is Garland and Heckbert's greedy insertion, from "Fast Polygonal Approximation of Terrains" (1995).
    Its time grows with the samples. So with `may_thin` it reads only every 2nd or 4th, if those miss the rest by far
    less than the tolerance.
    """
    points = np.frombuffer(guide.heights, np.float32).reshape(guide.rows, -1)
    misfits = [misfit for misfit in guide.misfits if may_thin and misfit < _MAX_MISFIT * tolerance]
    stride = 2 ** len(misfits)
    allowance = _MISFIT_ALLOWANCE * max(misfits, default=0)

    from_north = points[::-stride, ::stride]
    delatin = Delatin(from_north, max_error=tolerance - allowance, max_triangles=max_triangles)
    vertices = delatin.vertices
    corners = vertices[:, :2].astype(np.intp) * stride
    mesh = BlockMesh(corners, delatin.triangles.astype(np.intp), delatin.error + allowance)
    misses_summit = vertices[:, 2].max() < summit - _MIN_PEAK and points.max() == summit
    if misses_summit:
        row, col = np.unravel_index(points.argmax(), points.shape)
        return _with_vertex(mesh, np.array([col, row]))
    return mesh


def _with_vertex(mesh: BlockMesh, point: Ints) -> BlockMesh:
    """Add a vertex, with a fan in place of the triangle that holds it, or of the two whose shared edge it lies on."""
    start = mesh.corners[mesh.triangles] - point
    end = mesh.corners[np.roll(mesh.triangles, -1, axis=1)] - point
    areas = start[..., 0] * end[..., 1] - start[..., 1] * end[..., 0]  # between the point and each edge
    holds_point = areas.min(axis=1) >= 0
    triangle, edge = np.nonzero(holds_point[:, None] & (areas > 0))
    new_vertex = np.full(len(triangle), len(mesh.corners))
    fan = np.column_stack([mesh.triangles[triangle, edge], mesh.triangles[triangle, (edge + 1) % 3], new_vertex])
    return mesh._replace(
        corners=np.vstack([mesh.corners, point]), triangles=np.vstack([mesh.triangles[~holds_point], fan])
    )


def with_posts(points: Floats, sheer_rise: float) -> Floats:
    """Return the heights with spikes on their border, which draw a vertex to the foot of each building near it.

    Without that vertex the building's top would be the tip of a sliver along the border, which holds no sample to show
    its error. A building is whatever rises by more than `sheer_rise` metres from one sample to the next.
    """
    guide = points.copy()
    for lines, guide_lines in zip(_from_each_border(points), _from_each_border(guide), strict=True):
        border = guide_lines[0]
        tops = lines[:_NEAR_THE_BORDER].max(axis=0)
        lower_neighbour = np.minimum(np.roll(tops, 1), np.roll(tops, -1))
        is_foot = tops > lower_neighbour + sheer_rise
        border[is_foot] = np.fmax(border[is_foot], tops[is_foot] - _MIN_PEAK)
    return guide


def with_ditches(points: Floats, sheer_rise: float) -> Floats:
    """Return the heights with a ditch wherever the border lies more than `sheer_rise` metres below the next samples.

    The ditch mirrors the cliff, and so draws vertices to its foot, as the spikes of `with_posts` do.
    """
    guide = points.copy()
    for lines, guide_lines in zip(_from_each_border(points), _from_each_border(guide), strict=True):
        guide_lines[0] -= np.fmax(lines[1] - lines[0] - sheer_rise, 0)
    return guide


def _from_each_border(points: Floats) -> list[Floats]:
    """Return four views of a grid, whose first rows are its south, north, west and east borders."""
    return [points, points[::-1], points.T, points.T[::-1]]


def fitted_heights(mesh: BlockMesh, points: Floats, slack: float) -> Floats:
    """Return the (n,) heights of a mesh's vertices, moved by up to `slack` metres toward the least-squares fit.

    Greedy insertion picks extremes, so the exact heights overstate every bump. The highest vertex is not moved.
    """
    x, y = mesh.corners.T
    exact: Floats = points[y, x]
    if not slack:
        return exact
    xs = x[mesh.triangles]
    ys = y[mesh.triangles]
    areas = (xs[:, 1] - xs[:, 0]) * (ys[:, 2] - ys[:, 0]) - (ys[:, 1] - ys[:, 0]) * (xs[:, 2] - xs[:, 0])
    probes = np.rint(ys @ _PROBES.T) * points.shape[1] + np.rint(xs @ _PROBES.T)

    # These are Jacobi iterations on the normal equations, with each vertex weighted by its triangles' area.
    wanted = points.take(probes.astype(np.intp)) @ _PROBES
    moments = _PROBES.T @ _PROBES
    weights = np.bincount(mesh.triangles.ravel(), np.repeat(areas, 3)) * len(_PROBES) / 3
    may_move = exact < exact.max()
    heights = exact
    for _ in range(_FITTING_PASSES):
        residuals = (wanted - heights[mesh.triangles] @ moments) * areas[:, None]
        pull = np.bincount(mesh.triangles.ravel(), residuals.ravel())
        heights = heights + _OVER_RELAXATION * may_move * pull / weights
    # The mesh keeps within its own ground's heights, so that a wall's foot is never left in the air.
    return heights.clip(exact - slack, exact + slack).clip(points.min(), points.max())


def in_cache_order(mesh: BlockMesh) -> BlockMesh:
    """Sort the triangles along a Z curve, and the vertices by first use, so that a GPU shades few vertices twice."""
    x, y = mesh.corners.T.take(mesh.triangles.T, axis=1).sum(axis=1) // 3
    along_curve = _SPREAD_BITS[x] | _SPREAD_BITS[y] << 1
    triangles = mesh.triangles.take(np.argsort(along_curve, kind="stable"), axis=0)

    uses = triangles.ravel()
    places = np.arange(len(uses))
    first_uses = np.full(len(mesh.corners), len(uses))
    np.minimum.at(first_uses, uses, places)
    order = uses[first_uses[uses] == places]
    new_numbers = np.empty(len(mesh.corners), np.intp)
    new_numbers[order] = np.arange(len(order))
    return mesh._replace(corners=mesh.corners.take(order, axis=0), triangles=new_numbers[triangles])
