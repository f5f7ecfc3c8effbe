"""Where to put the camera when the user does not say."""

import math

from msgspec.structs import replace

from farshore.geometry.pose import Pose
from farshore.play.player import EYE_HEIGHT
from farshore.world.cells import CELL
from farshore.world.heights import ViewerLand
from farshore.world.summary import built_up_box, extent_of, main_group
from farshore.world.world import World

_TAKEN_IN_AT_ONCE = 4  # cells; in a world this small, the buildings are the subject


class Viewpoints:
    def __init__(self, world: World) -> None:
        # The scene reports any damage when it comes to draw it.
        self._land, self._start = ViewerLand(world, lambda _: None), world.properties.start
        cell_info = self._start and self._land.cell_info_at(self._start.x, self._start.y)
        self.group = cell_info.group if cell_info else main_group(world)
        self._extent = extent = extent_of(world, self.group)
        width, (col, row, cols, rows) = CELL * world.properties.spacing, extent.block
        self._corners = [(x * width, y * width) for y in (row, row + rows) for x in (col, col + cols)]
        self._middle = (col + cols / 2) * width, (row + rows / 2) * width
        self._summit = (extent.summit[0] + 0.5) * width, (extent.summit[1] + 0.5) * width
        self._diagonal = math.hypot(cols, rows) * width
        self._top = max(extent.high, extent.water)
        self._built_up = built_up_box(world, extent.block) if cols * rows <= _TAKEN_IN_AT_ONCE else None

    def choose(self, at: tuple[float, float, float] | None, look: tuple[float, float] | None) -> Pose:
        pose = Pose(*at, heading=_bearing(at[:2], self._middle)) if at else self.opening()
        return replace(pose, heading=look[0], pitch=look[1]) if look else pose

    def is_near(self, pose: Pose) -> bool:
        """Whether a remembered place still has to do with this world."""
        cell_info = self._land.cell_info_at(pose.x, pose.y)
        return cell_info is not None or math.dist((pose.x, pose.y), self._middle) < 1.5 * self._diagonal

    def opening(self) -> Pose:
        start = self._start or (self._facing(self._built_up) if self._built_up else None)
        return replace(start, z=max(start.z, self._floor(start.x, start.y) + EYE_HEIGHT)) if start else self._overview()

    def gallery(self) -> dict[str, Pose]:
        """A few views that together give an idea of any world."""
        x, y = (
            corner + (summit - corner) * 0.3 for corner, summit in zip(self._far_corner(), self._summit, strict=True)
        )
        low = Pose(x, y, self._floor(x, y) + 25, _bearing((x, y), self._summit), 2.0)
        peak = Pose(*self._summit, self._top + self._diagonal * 0.01 + 10, _bearing(self._summit, (x, y)), -14.0)
        above = Pose(*self._middle, self._top + self._diagonal * 0.85, 0.0, -90.0)
        return {"opening": self.opening(), "low": low, "summit": peak, "above": above}

    def _facing(self, box: tuple[float, ...]) -> Pose:
        west, south, low, east, north, high = box
        back = max(math.hypot(east - west, north - south), 2 * (high - low), 30.0) * 0.62
        x, y, z = (west + east) / 2 - back * 0.8, (south + north) / 2 - back * 0.8, (low + high) / 2 + back * 0.5
        return Pose(x, y, max(z, self._floor(x, y) + 8), 45.0, -25.0)

    def _overview(self) -> Pose:
        """From just beyond the corner that is farthest from the summit."""
        x, y = (
            corner + (corner - middle) * 0.16 for corner, middle in zip(self._far_corner(), self._middle, strict=True)
        )
        z = self._top + self._diagonal * 0.1
        aim = (max(self._extent.low, self._extent.water) + self._top) / 2
        pitch = math.degrees(math.atan2(aim - z, math.dist((x, y), self._middle)))
        return Pose(x, y, z, _bearing((x, y), self._middle), pitch - 3)

    def _far_corner(self) -> tuple[float, float]:
        return max(self._corners, key=lambda corner: math.dist(corner, self._summit))

    def _floor(self, x: float, y: float) -> float:
        cell_info, ground = self._land.cell_info_at(x, y), self._land.height_at(x, y)
        return max(ground, cell_info.water) if cell_info and ground is not None else self._extent.water


def _bearing(start: tuple[float, float], end: tuple[float, float]) -> float:
    return math.degrees(math.atan2(end[0] - start[0], end[1] - start[1])) % 360
