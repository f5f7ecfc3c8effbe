"""How much of a tile's objects is held in memory. A dense cell has far more than a frame draws from any one place."""

import math
from typing import NamedTuple

import numpy as np

from farshore.lod.eye import Eye
from farshore.lod.gaze import Gaze
from farshore.scene.settings import Quality
from farshore.world.catalog import TileInfo
from farshore.world.cells import CELL, Block, Cell
from farshore.world.records import Level

NEAR_CELLS = 4  # those of ring 0; their real objects are graded as the camera moves, and FarObjects shows any others
FAR_TEXTURE_SHARE = 1 / 8  # of the quality's budget, for all those others together

# The atlas of one tile's structures may take the quality's budget for textures divided by this.
_ATLAS_DIVISORS = {Level.HIGH: 8, Level.MEDIUM: 32, Level.TILE: 128}
_STANDBY_ATLAS_SHARE = 1 / 4  # which halves its side
_ZOOMED_LIGHT_ATLAS = 4  # times the bytes of a light one, which doubles its side
# With light impostors, structures of more triangles than these give way to those of the next level.
_LIGHT_TRIANGLES = {Level.HIGH: 20_000, Level.MEDIUM: 6_000}
_MIN_LEEWAY = 32.0  # metres that the eye may move in a cell before that is loaded again
_LEEWAY_PER_METRE = 0.5  # more, of the distance to a cell that it is outside
_MIN_HELD_SHARE = 1 / 8  # for a cell beyond ring 0, which is near only since it has no impostors
_NEARNESS_SCALE = 64.0  # metres from a cell at which its weight among the near cells has halved


class Viewpoint(NamedTuple):
    """The place that a cell's real objects are held for."""

    position: tuple[float, float, float]  # metres from the cell's corner
    leeway: float  # metres from there within which they serve
    gaze: Gaze | None


class Allowance(NamedTuple):
    """The most that one tile's objects at one level may hold."""

    texture_bytes: float
    triangles: float = math.inf  # at the finest grade that is held of each prim
    viewpoint: Viewpoint | None = None  # for real objects

    def serves_for(self, other: "Allowance", exactly: bool) -> bool:
        """Return whether what was cut down to this allowance will do for the other, which is the present one."""
        if exactly or not self.viewpoint or not other.viewpoint:
            return self == other
        has_left = math.dist(self.viewpoint.position, other.viewpoint.position) > self.viewpoint.leeway
        return not has_left and self.viewpoint.gaze == other.viewpoint.gaze and self.triangles < 2 * other.triangles


def structures_allowance(quality: Quality, level: Level, is_zoomed: bool, stands_by: bool) -> Allowance:
    """Return the allowance for an impostor's structures. Those that a zoom looks at are never made lighter.

    Structures stand by while their tile has a finer level, and show only until they have been loaded anew.
    """
    texture_bytes = (quality.texture_megabytes << 20) / _ATLAS_DIVISORS[level]
    if stands_by and level is not Level.TILE:  # A tile's atlas is too small to be worth a second load.
        texture_bytes *= _STANDBY_ATLAS_SHARE
    if not quality.light_impostors:
        return Allowance(texture_bytes)
    if is_zoomed:
        return Allowance(texture_bytes * _ZOOMED_LIGHT_ATLAS)
    return Allowance(texture_bytes, _LIGHT_TRIANGLES.get(level, math.inf))


def real_allowance(quality: Quality, cell: TileInfo, eye: Eye) -> Allowance:
    """Return a near cell's allowance. The cells of ring 0 share the quality's held triangles by their nearness."""
    col, row = eye.centre
    ring_zero = Block(col - 1, row - 1, 2, 2).cells()
    distance = _metres_to((cell.tile.col, cell.tile.row), eye)
    share = _nearness(distance) / sum(_nearness(_metres_to(other, eye)) for other in ring_zero)
    texture_bytes = (quality.texture_megabytes << 20) * (1 - FAR_TEXTURE_SHARE) / NEAR_CELLS
    triangles = quality.held_triangles * max(share, _MIN_HELD_SHARE)
    return Allowance(texture_bytes, triangles, _viewpoint(cell, eye._replace(zoom=1.0).distance_to(cell), eye))


def _metres_to(cell: Cell, eye: Eye) -> float:
    """Return the level distance to a cell's nearest edge. Its objects may stand at any height."""
    col, row = cell
    east = abs((col + 0.5) * CELL - eye.x) - CELL / 2
    north = abs((row + 0.5) * CELL - eye.y) - CELL / 2
    return math.hypot(max(east, 0), max(north, 0))


def _nearness(distance: float) -> float:
    return 1 / (distance + _NEARNESS_SCALE)


def _viewpoint(cell: TileInfo, distance: float, eye: Eye) -> Viewpoint:
    position = (eye.x - cell.tile.col * CELL, eye.y - cell.tile.row * CELL, eye.z)
    middle = np.array([(CELL / 2, CELL / 2, cell.high)]) - position
    is_looked_at = eye.gaze and eye.gaze.magnifications(middle, np.array([CELL / math.sqrt(2)]))[0] > 1
    return Viewpoint(position, _MIN_LEEWAY + _LEEWAY_PER_METRE * distance, eye.gaze if is_looked_at else None)
