"""A tile's ground and water as faces, closed on all sides.

Water is an opaque, level face with the ground's own textures, which have the bed painted in as it is seen from above.
So it does not matter which of the two wins where they meet, and a shore is as fine as the texture in any viewer.
"""

import msgspec
import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.common.errors import FarshoreError
from farshore.exporting.site.ground_material import ground_material
from farshore.formats.scenes import SceneMaterial
from farshore.geometry.meshes import FaceMesh, face_mesh, grid_triangles, grid_uvs, join_meshes
from farshore.terrain.skirts import WALL_COLOUR
from farshore.terrain.tin import triangulate
from farshore.terrain.walls import INSIDE, OpenEdges, hanging_triangles, without_walls
from farshore.world.cells import CELL
from farshore.world.ground_mesh import GroundMesh, unpack_grades
from farshore.world.heights import Land
from farshore.world.records import DEFERRED, ImpostorFace
from farshore.world.store import AssetId, Store

FLOOR_DEPTH = 1.0  # metres under a group's lowest water, at which all its skirts end

_UP = np.array([0, 0, 1], np.float32)
_WHOLE_SHARE = 0.9999  # of a tile's area; its stored vertices are rounded
_SQUARE = GroundMesh(np.pad(grid_uvs(2, 2).reshape(-1, 2) - 0.5, ((0, 0), (0, 1))), grid_triangles(2, 2))
_WALL = SceneMaterial("wall", colour=None, tint=(*(part**2 for part in WALL_COLOUR), 1.0))

Face = tuple[FaceMesh, SceneMaterial]


class GroundSource(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """All that the ground of one tile is made from. Heights are in metres."""

    col: int
    row: int
    span: int  # cells along its side
    spacing: float
    mesh: AssetId
    grade: int
    error: float  # of that grade
    low: float
    high: float
    water: float
    floor: float
    pictures: ImpostorFace
    relief: AssetId
    walls: tuple[bool, ...]  # for each of SIDES, whether a step or a coast may lie there
    heights: tuple[AssetId | None, ...] = ()  # those that a DEFERRED mesh is made from, for the hash alone
    sunk_by: float = 0.0  # under a supplied model that has ground of its own

    @property
    def width(self) -> float:
        """The metres along its side."""
        return self.span * CELL * self.spacing


def ground_faces(store: Store, land: Land, source: GroundSource) -> list[Face]:
    """Return a tile's ground with its water, and any walls, in metres from its south-west corner."""
    ground, outline = _meshes(store, land, source)
    heights = source.low + (ground.vertices[:, 2] + 0.5) * (source.high - source.low) - source.sunk_by
    surfaces = [_Surface(ground, heights, source, hidden_below=source.water)]
    if heights.min() <= source.water:
        surfaces.append(_Surface(outline, np.full(len(outline.vertices), source.water), source))

    textured = [part for surface in surfaces for part in (surface.top(), surface.skirts()) if len(part.triangles)]
    faces = [(join_meshes(textured), ground_material(store, source.pictures, source.relief))]
    walls = [wall for surface in surfaces if len((wall := surface.walls()).triangles)]
    return [*faces, (join_meshes(walls), _WALL)] if walls else faces


def _meshes(store: Store, land: Land, source: GroundSource) -> tuple[GroundMesh, GroundMesh]:
    """Return the unit mesh of the ground, and one with few triangles that covers the same cells."""
    if source.mesh == DEFERRED:
        points = land.points((source.col, source.row))
        if points is None:
            raise FarshoreError(f"Cell {source.col},{source.row} has lost its heights. Publish the world again.")
        (mesh,), _ = triangulate(points, np.ones((CELL, CELL), bool), [max(source.error, 1e-3)])
        return mesh, _SQUARE
    grades = unpack_grades(store.get(source.mesh))
    coarsest = without_walls(grades[-1])
    return without_walls(grades[source.grade]), _SQUARE if _area(coarsest) > _WHOLE_SHARE else coarsest


def _area(mesh: GroundMesh) -> float:
    first, second, third = mesh.vertices[mesh.triangles.T, :2]
    (east, north), (other_east, other_north) = (second - first).T, (third - first).T
    return float(np.abs(east * other_north - north * other_east).sum()) / 2


class _Surface:
    """Ground or water, with what hangs from its edges down to the floor. That hides any crack beside any neighbour."""

    def __init__(self, mesh: GroundMesh, heights: Floats, source: GroundSource, hidden_below: float = -np.inf) -> None:
        self._source = source
        self._positions = np.column_stack([(mesh.vertices[:, :2] + 0.5) * source.width, heights])
        self._triangles = mesh.triangles[heights[mesh.triangles.T].max(axis=0) > hidden_below]

        edges = OpenEdges.of(mesh)
        shows = np.maximum(heights[edges.start], heights[edges.end]) > max(hidden_below, source.floor + FLOOR_DEPTH)
        self._tops = self._positions[np.stack([edges.start[shows], edges.end[shows]])]  # (2, n, 3)
        self._outward = edges.outward[shows]
        skirt_depths = _skirt_depths(source, self._tops, self._outward, edges.side[shows])
        self._has_skirt = skirt_depths > 0
        self._hems = self._tops.copy()
        self._hems[..., 2] = np.minimum((self._tops[..., 2] - skirt_depths).clip(source.floor), self._tops[..., 2])

    def top(self) -> FaceMesh:
        """Return the triangles that show from above."""
        used, corners = np.unique(self._triangles, return_inverse=True)
        return self._textured(self._positions[used], corners.reshape(-1, 3))

    def skirts(self) -> FaceMesh:
        """Return the strips that hang from its edges with its own look."""
        positions = np.concatenate([*self._tops[:, self._has_skirt], *self._hems[:, self._has_skirt]])
        return self._textured(positions, _strip_triangles(int(self._has_skirt.sum())))

    def walls(self) -> FaceMesh:
        """Return the bare walls under those, where a step or a coast may lie."""
        is_wall = self._hems[..., 2].max(axis=0, initial=-np.inf) > self._source.floor
        tops = self._hems[:, is_wall]
        feet = tops.copy()
        feet[..., 2] = np.minimum(tops[..., 2], self._source.floor)
        normals = np.pad(np.tile(self._outward[is_wall], (4, 1)), ((0, 0), (0, 1)))
        return face_mesh(np.concatenate([*tops, *feet]), normals, np.zeros(2), _strip_triangles(int(is_wall.sum())))

    def _textured(self, positions: Floats, triangles: Ints) -> FaceMesh:
        """Return a face whose normals all point up, since its normal map has the slopes."""
        return face_mesh(positions, _UP, positions[:, :2] / self._source.width, triangles)


def _skirt_depths(source: GroundSource, tops: Floats, outward: Floats, sides: Ints) -> Floats:
    """Return how many metres of what hangs from each edge have the look of the ground, which hides a mere crack."""
    crack_depth = 2 * source.error + source.span * source.spacing / 2
    over_wall = crack_depth if source.span > 1 else 0.0  # Only a part of a larger tile's side need be a wall.
    depths: Floats = np.where([*source.walls, True], over_wall, np.inf)[sides]
    inner = sides == INSIDE
    if inner.any():
        is_crack = _drops(tops[:, inner], outward[inner], source.width) < crack_depth
        depths[inner] = np.where(is_crack, np.inf, 0.0)
    return depths


def _drops(tops: Floats, outward: Floats, width: float) -> Floats:
    """Return the metres from the middle of each edge down to the edge that faces it, or infinity if none does."""
    runs_east = outward[:, 0] == 0
    along = np.where(runs_east, tops[..., 0], tops[..., 1]).astype(np.float64) / width
    across = np.rint(np.where(runs_east, tops[0, :, 1], tops[0, :, 0]) / width * CELL).astype(int)
    # Each side of each line of samples gets its own range of numbers, so that one search finds all the facing edges.
    line_side = 4 * across + 2 * runs_east + (outward.sum(axis=1) > 0)
    starts, ends = 2 * line_side + along
    wanted = 2 * (line_side ^ 1) + along.mean(axis=0)
    lows = np.minimum(starts, ends)
    order = np.argsort(lows)
    facing = order[np.searchsorted(lows[order], wanted) - 1]
    share = (wanted - starts[facing]) / (ends - starts)[facing]
    start_heights, end_heights = tops[:, facing, 2]
    drops = tops[..., 2].mean(axis=0) - (start_heights + share * (end_heights - start_heights))
    return np.where((share >= 0) & (share <= 1), drops, np.inf)


def _strip_triangles(edges: int) -> Ints:
    """Return the triangles under so many edges, whose vertices are all starts, all ends, and then those under them."""
    return hanging_triangles(*np.arange(4 * edges).reshape(4, -1))
