"""What the choice of levels needs to know about the camera."""

import math
from typing import NamedTuple

from farshore.lod.gaze import Gaze
from farshore.terrain.rings import HYSTERESIS
from farshore.world.catalog import TileInfo
from farshore.world.cells import CELL, Cell, Tile

_ZOOM_MARGIN = 0.2  # radians beside a zoomed view that are kept as fine as the view, for a camera that turns


class Eye(NamedTuple):
    """A camera's position in metres, its direction, and the errors that it would notice."""

    x: float
    y: float
    z: float
    centre: Cell  # the cell corner that the rings surround
    spacing: float  # metres between two samples
    error_angle: float  # radians that a height error may span
    texel_angle: float  # radians that a texel may span
    zoom: float = 1.0  # how many times finer those angles are than in an unzoomed view
    half_span: float = math.pi  # radians of compass bearing that it sees on either side of `facing`
    facing: tuple[float, float] = (0.0, 0.0)  # a horizontal unit vector
    lead: tuple[float, float] = (0.0, 0.0)  # metres east and north that it is about to travel
    gaze: Gaze | None = None  # if it is zoomed enough to show objects at a finer level

    def distance_to(self, tile_info: TileInfo, soon: bool = False) -> float:
        """Return the metres to a tile's bounding box, from here or, with `soon`, from the end of the lead.

        A tile outside a zoomed view counts as farther away, so that it is no finer than without the zoom.
        """
        tile = tile_info.tile
        cell_width = CELL * self.spacing
        tile_width = cell_width * tile.span
        west = tile.col * cell_width - self.x
        south = tile.row * cell_width - self.y
        if soon:
            west -= self.lead[0]
            south -= self.lead[1]
        gap_x = max(west, -west - tile_width, 0.0)
        gap_y = max(south, -south - tile_width, 0.0)
        gap_z = max(tile_info.low - self.z, self.z - max(tile_info.high, tile_info.water), 0.0)
        metres = math.hypot(gap_x, gap_y, gap_z)
        if self.zoom > 1 and not self._faces(west + tile_width / 2, south + tile_width / 2, tile_width / math.sqrt(2)):
            return metres * self.zoom
        return metres

    def differs_from(self, old: "Eye") -> bool:
        """Return whether the levels that were chosen for `old` must be chosen again.

        A short move does not count, which also keeps a tile from flickering at the distance where it splits.
        """
        if math.dist((self.x, self.y, self.z), (old.x, old.y, old.z)) > HYSTERESIS * self.spacing:
            return True
        if self.centre != old.centre or self.error_angle != old.error_angle or self.texel_angle != old.texel_angle:
            return True
        if self.gaze and old.gaze and self.gaze.differs_from(old.gaze):
            return True
        if self.zoom <= 1:
            return False
        turn = math.dist(self.facing, old.facing) + abs(self.half_span - old.half_span)
        return turn > _ZOOM_MARGIN / 2

    def has_behind(self, tile: Tile) -> bool:
        """Return whether the whole tile lies behind the camera, and so is out of view."""
        cell_width = CELL * self.spacing
        east, north = self.facing
        foremost_x = (tile.col + tile.span * (east > 0)) * cell_width
        foremost_y = (tile.row + tile.span * (north > 0)) * cell_width
        ahead = (foremost_x - self.x) * east + (foremost_y - self.y) * north
        return self.half_span < math.pi / 2 and ahead < 0

    def _faces(self, east: float, north: float, radius: float) -> bool:
        """Return whether a circle, in metres from the eye, reaches into the view or its margin."""
        distance = math.hypot(east, north)
        if distance <= radius:
            return True
        facing_east, facing_north = self.facing
        ahead = east * facing_east + north * facing_north
        across = east * facing_north - north * facing_east
        return abs(math.atan2(across, ahead)) < self.half_span + _ZOOM_MARGIN + math.asin(radius / distance)
