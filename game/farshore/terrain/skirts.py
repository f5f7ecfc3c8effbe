"""Skirts hang from a mesh's border: short ones hide cracks, and long ones are the walls of steps and coasts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask
from farshore.terrain.tin import TOLERANCES
from farshore.terrain.walls import INSIDE, OpenEdges, hanging_triangles
from farshore.world.ground_mesh import GroundMesh

SEA_FLOOR = 60.0  # metres under the water, where nothing can be seen from above
WALL_COLOUR = (0.41, 0.39, 0.36)  # with the gamma of 2 in which colours are stored

_JUST_OUTSIDE = 1e-3  # a share of a mesh's width that is more than the rounding of its vertices
# No neighbour's edge is much under a tile's lowest point, so a short skirt goes only this share of its drop below it.
_SHARE_BELOW_LOWEST = 0.2

_HALF_CHORDS = np.outer((-1, 1), (0.25, 1))[..., None]  # (ends, chords, 1) edges of the arc from a chord's middle

# The columns of a vertex. The wall and the water's rise are zero, except at the foot of a wall.
_POSITION = slice(0, 3)  # metres
_HEIGHT = 2
_WALL = slice(3, 5)  # the outward direction, times the metres below the wall's top
_WATER_RISE = 5  # the metres by which the water before the wall is higher than the mesh's own
_REACH = 6  # the metres of its longest edge, as seen from above
_COLUMNS = 7


class Skirted(NamedTuple):
    """A ground mesh in metres with its skirts, as tile.vert.glsl reads it."""

    vertices: Floats  # (n, 7) float32
    triangles: Ints  # (m, 3)

    @property
    def is_wall_foot(self) -> Mask:
        """Whether each vertex is at the foot of a wall."""
        is_foot: Mask = np.logical_or(*self.vertices[:, _WALL].T)
        return is_foot

    def raised(self, metres: float) -> "Skirted":
        """Return a copy that lies so much higher."""
        shift = np.zeros(_COLUMNS, np.float32)
        shift[_HEIGHT] = metres
        return self._replace(vertices=self.vertices + shift)


class Outskirts(NamedTuple):
    """What lies around a mesh."""

    floor: float  # metres; below all ground and all that shows of the sea
    walls: Sequence[bool]  # for each of SIDES, whether a step or a coast may lie there
    water_rise: Callable[[Floats], Floats]  # metres above the mesh's own water, at (n, 2) shares of its width
    arc_edge: float  # metres along the longest triangles of an arc that may border it


def crack_depth(errors: Sequence[float], grade: int, texel: float) -> float:
    """Return the metres of skirt that cover a grade's error, and that of any neighbour at about the same distance.

    `errors` are the metres of each of the mesh's grades, which are the coarsest of TOLERANCES. `texel` is in metres.
    """
    tolerance = TOLERANCES[grade - len(errors)]
    return errors[grade] + 2 * tolerance * texel


def with_skirts(
    mesh: GroundMesh, width: float, span: tuple[float, float], drop: float, outskirts: Outskirts
) -> Skirted:
    """Return the unit mesh, `width` metres wide from the origin and between the heights of `span`, with its skirts.

    Skirts fall by `drop`, and at a crest by as much more as the arc's rim may cut under it. Where a wall may show,
    which includes every border inside the mesh, they fall to the floor.
    """
    low, high = span
    positions = (mesh.vertices + 0.5) * (width, width, high - low) + (0, 0, low)
    edges = OpenEdges.of(mesh)
    is_wall = np.array([*outskirts.walls, True])[edges.side]
    wall_foot = min(low - drop, outskirts.floor)

    middles = (positions[edges.start, :2] + positions[edges.end, :2]) / (2 * width)
    just_outside = middles + edges.outward * _JUST_OUTSIDE
    water_rise = np.zeros(len(is_wall))
    water_rise[is_wall] = outskirts.water_rise(just_outside[is_wall])

    undercuts = _undercuts(positions, edges, width, outskirts.arc_edge)

    def vertices_under(ends: Ints) -> Floats:
        """Return the foot of the skirt under one end of each edge."""
        vertices = _ground_vertices(positions[ends])
        top = positions[ends, _HEIGHT]
        short_foot = np.maximum(top - undercuts[ends] - drop, low - _SHARE_BELOW_LOWEST * drop)
        foot = np.where(is_wall, wall_foot, short_foot)
        vertices[:, _HEIGHT] = foot
        vertices[:, _WALL] = edges.outward * ((top - foot) * is_wall)[:, None]
        vertices[:, _WATER_RISE] = water_rise
        return vertices

    vertices = np.concatenate([_ground_vertices(positions), vertices_under(edges.start), vertices_under(edges.end)])
    under_start = len(positions) + np.arange(len(is_wall))
    under_end = under_start + len(is_wall)
    triangles = np.concatenate([mesh.triangles, hanging_triangles(edges.start, edges.end, under_start, under_end)])
    vertices[:, _REACH] = _longest_edges(vertices, triangles)
    return Skirted(vertices, triangles.astype(np.min_scalar_type(len(vertices))))


def wall_directions(vertices: Floats, triangles: Ints) -> Floats:
    """Return (2, n): the way that each triangle of a skirted mesh faces, of any length, or 0 if it is no wall."""
    return vertices[:, _WALL].T.take(triangles[:, -1], axis=1)  # The last corner of a skirt's triangle is a foot.


def _ground_vertices(positions: Floats) -> Floats:
    vertices = np.zeros((len(positions), _COLUMNS), np.float32)
    vertices[:, _POSITION] = positions
    return vertices


def _longest_edges(vertices: Floats, triangles: Ints) -> Floats:
    """Return the metres of the longest edge at each vertex, as seen from above."""
    corners = triangles.T
    x, y = vertices[:, :2].T.take(corners, axis=1)
    following = [1, 2, 0]
    to_next = (x[following] - x) ** 2 + (y[following] - y) ** 2
    longest = np.zeros(len(vertices), np.float32)
    np.maximum.at(longest, corners[following].ravel(), np.maximum(to_next, to_next[following]).ravel())
    return np.sqrt(longest)


def _undercuts(positions: Floats, edges: OpenEdges, width: float, arc_edge: float) -> Floats:
    """Return the metres by which a chord of the mesh's rim, no longer than `arc_edge`, may pass under each vertex."""
    undercuts = np.zeros(len(positions))
    on_rim = edges.side != INSIDE
    ends = np.concatenate([edges.start[on_rim], edges.end[on_rim]])
    if not len(ends):
        return undercuts
    # The four sides are laid along one line, so that one interpolation serves them all.
    sides = np.tile(edges.side[on_rim], 2)
    along_side = positions[ends, 1 - sides % 2]  # The west and the east side run along y.
    side_start = sides * 2 * width
    order = np.argsort(side_start + along_side)
    heights = positions[ends, _HEIGHT]
    chord_ends = side_start + (along_side + arc_edge * _HALF_CHORDS).clip(0, width)
    middles = np.interp(chord_ends, (side_start + along_side)[order], heights[order]).mean(axis=0)
    # A chord that has one end close to a crest passes up to twice as far under it as one that is centred there.
    np.maximum.at(undercuts, ends, 2 * (heights - middles.min(axis=0)))
    return undercuts
