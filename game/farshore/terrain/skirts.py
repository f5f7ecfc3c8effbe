"""Skirts hang from a mesh's border: short ones hide cracks, and long ones are the walls of steps and coasts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.terrain.tin import TOLERANCES
from farshore.terrain.walls import INSIDE, Edges, hanging_triangles
from farshore.world.ground_mesh import GroundMesh

SEA_FLOOR = 60.0  # metres under the water, where nothing can be seen from above
_JUST_OUTSIDE = 1e-3  # of a mesh's width; more than the rounding of its vertices


class Skirted(NamedTuple):
    # (n, 6): position. Then, at the foot of a wall, the outward direction times the drop below its top, and the
    # metres by which the water before it is higher than the mesh's own.
    vertices: Floats
    triangles: Ints

    @property
    def highest_water_rise(self) -> float:
        return float(self.vertices[:, 5].max())

    def raised(self, metres: float) -> "Skirted":
        return self._replace(vertices=self.vertices + np.array([0, 0, metres, 0, 0, 0], np.float32))


def crack_depth(errors: Sequence[float], grade: int, texel: float) -> float:
    """Metres that cover this grade's error, and that of any neighbour chosen at about the same distance."""
    return errors[grade] + 2 * TOLERANCES[grade - len(errors)] * texel


class Outskirts(NamedTuple):
    """What lies around a mesh."""

    floor: float  # metres; below all ground and all that shows of the sea
    walls: Sequence[bool]  # for each of SIDES, whether a step or a coast may lie there
    water_rise: Callable[[Floats], Floats]  # metres above the mesh's own water, at (n, 2) shares of its width


def with_skirts(
    mesh: GroundMesh, width: float, span: tuple[float, float], drop: float, meets_arc: bool, outskirts: Outskirts
) -> Skirted:
    """Return the unit mesh, `width` metres wide from the origin and between the heights of `span`, with its skirts.

    Skirts fall by `drop`. The arc's rim may bridge any part of a side, so beside it they fall below the whole
    side. Where a wall may show, which includes every border inside the mesh, they fall to the floor.
    """
    low, high = span
    top = (mesh.vertices + 0.5) * (width, width, high - low) + (0, 0, low)
    start, end, outward, side = Edges.of(mesh)
    deep = np.array([*outskirts.walls, True])[side]
    water_rise = np.zeros(len(start))
    before = (top[start, :2] + top[end, :2]) / (2 * width) + outward * _JUST_OUTSIDE
    water_rise[deep] = outskirts.water_rise(before[deep])

    def hung(corner: Ints) -> Floats:
        place, height = top[corner, :2], top[corner, 2]
        lowest = height
        if meets_arc:
            lowest = np.array([height[side == own].min(initial=np.inf) for own in range(INSIDE + 1)])[side]
        # No neighbour's edge is much under this tile's lowest point, which keeps level land's skirts short.
        bottom = np.maximum(lowest - drop, low - 0.2 * drop)
        bottom = np.where(deep, min(low - drop, outskirts.floor), bottom)
        return np.column_stack([place, bottom, outward * ((height - bottom) * deep)[:, None], water_rise])

    under_start = len(top) + np.arange(len(start))
    skirts = hanging_triangles(start, end, under_start, under_start + len(start))
    vertices = np.concatenate([np.pad(top, ((0, 0), (0, 3))), hung(start), hung(end)], dtype=np.float32)
    return Skirted(vertices, np.concatenate([mesh.triangles, skirts]).astype(np.min_scalar_type(len(vertices))))
