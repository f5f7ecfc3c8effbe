"""Which piece of the world is drawn how. Pure functions: the scene graph obeys them."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from farshore.terrain.rings import ARC_RINGS, HYSTERESIS
from farshore.world.catalog import TileInfo
from farshore.world.cells import CELL, Block, Cell, Tile
from farshore.world.records import Level

RING_LEVELS = (Level.FULL, Level.HIGH, Level.MEDIUM)
_UNSEEN = 4  # what is behind the camera waits as if it were this many times farther away
_MURKY_BELOW = 8.0  # metres of water that leave little to see of the bed
_TURN = 0.2  # radians beside a zoomed view that are kept as fine as it
_PREFETCH = 1.1  # children are loaded this many times farther away than they are first drawn


def ring_centre(x: float, y: float, current: Cell | None = None, hysteresis: float = HYSTERESIS) -> Cell:
    """The cell corner that the rings surround, for a camera at (x, y) samples."""

    def axis(position: float, corner: int | None) -> int:
        if corner is not None and abs(position - corner * CELL) <= CELL / 2 + hysteresis:
            return corner
        return math.floor(position / CELL + 0.5)

    col, row = current or (None, None)
    return axis(x, col), axis(y, row)


def ring_of(tile: Tile, centre: Cell) -> int:
    """The innermost ring that the tile touches."""
    span = 1 << tile.lod
    col, row = tile.col - centre[0], tile.row - centre[1]
    return max(col, -col - span, row, -row - span, 0)


def arc_block(centre: Cell) -> Block:
    return Block(centre[0] - ARC_RINGS, centre[1] - ARC_RINGS, 2 * ARC_RINGS, 2 * ARC_RINGS)


class Eye(NamedTuple):
    x: float  # metres
    y: float
    z: float
    centre: Cell
    spacing: float
    error_angle: float  # radians that a height error may span
    texel_angle: float  # radians that a texel may span
    zoom: float = 1.0  # how many times finer those angles are than the naked eye's
    half_span: float = math.pi  # radians either side of its facing, within which the zoom counts
    facing: tuple[float, float] = (0.0, 0.0)  # a level unit vector
    lead: tuple[float, float] = (0.0, 0.0)  # metres that it is about to travel

    def distance_to(self, tile_info: TileInfo, soon: bool = False) -> float:
        """What a zoomed view leaves out counts as farther away, so that it is no finer than to the naked eye."""
        width = CELL * self.spacing
        _, lod, col, row = tile_info.tile
        west, south = col * width - self.x - self.lead[0] * soon, row * width - self.y - self.lead[1] * soon
        side, below = (
            width * (1 << lod),
            max(tile_info.low - self.z, self.z - max(tile_info.high, tile_info.water), 0.0),
        )
        metres = math.hypot(max(west, -west - side, 0.0), max(south, -south - side, 0.0), below)
        aside = self.zoom > 1 and not self._faces(west + side / 2, south + side / 2, side / math.sqrt(2))
        return metres * self.zoom if aside else metres

    def _faces(self, east: float, north: float, radius: float) -> bool:
        ahead, across = east * self.facing[0] + north * self.facing[1], east * self.facing[1] - north * self.facing[0]
        away = math.hypot(east, north)
        return away <= radius or abs(math.atan2(across, ahead)) < self.half_span + _TURN + math.asin(radius / away)

    def has_left(self, old: "Eye") -> bool:
        """Choosing only after some travel also keeps a tile from flickering on the edge of a split."""
        turned = math.dist(self.facing, old.facing) + abs(self.half_span - old.half_span)
        moved = math.dist(self[:3], old[:3]) > HYSTERESIS * self.spacing
        return moved or self[3:7] != old[3:7] or (self.zoom > 1 and turned > _TURN / 2)

    def has_behind(self, tile: Tile) -> bool:
        width, (east, north) = CELL * self.spacing, self.facing
        x, y = (tile.col + tile.span * (east > 0)) * width, (tile.row + tile.span * (north > 0)) * width
        return self.half_span < math.pi / 2 and (x - self.x) * east + (y - self.y) * north < 0


class Drawn(NamedTuple):
    level: Level
    grade: int | None  # of that level's mesh; None where the arc draws the ground


@dataclass
class Choice:
    drawn: dict[Tile, Drawn] = field(default_factory=dict)
    missing: list[TileInfo] = field(default_factory=list)  # most urgent first
    needed: set[Tile] = field(default_factory=set)  # drawn, above something drawn, or about to be drawn


def choose_levels(
    tops: Iterable[TileInfo],
    resident: Mapping[Tile, Sequence[TileInfo]],
    paged: Container[Cell],
    eye: Eye,
    ready: Container[tuple[Tile, Level]] = (),
    damaged: Container[Tile] = (),
) -> Choice:
    """Give every piece of ground one owner.

    resident: the loaded tiles, each with its children. paged: the cells that the arc can draw.
    ready: the objects that are loaded. damaged: tiles that their children should stand in for.
    A tile gives way only when all its children are resident, so there is never a hole or an overlap.
    """
    choice = Choice()
    urgency: dict[Tile, float] = {}

    def require(tile_info: TileInfo, rank: float) -> bool:
        choice.needed.add(tile_info.tile)
        if tile_info.tile not in resident:
            urgency[tile_info.tile] = rank
            choice.missing.append(tile_info)
        return tile_info.tile in resident

    pending = [tile_info for tile_info in tops if require(tile_info, 0.0)]
    for tile_info in pending:
        tile = tile_info.tile
        ring, distance = ring_of(tile, eye.centre), eye.distance_to(tile_info)
        if children := resident[tile]:
            split_within = _split_distance(tile_info, eye)
            splits = ring < len(RING_LEVELS) or distance < split_within or tile in damaged
            if (
                splits
                or ring == len(RING_LEVELS)
                or min(distance, eye.distance_to(tile_info, soon=True)) < split_within * _PREFETCH
            ):
                rank = distance / tile.span * (_UNSEEN if eye.has_behind(tile) else 1) + (0 if splits else 1e9)
                if all([require(child, rank) for child in children]) and splits:  # noqa: C419
                    pending += children
                    continue
        on_arc = tile.lod == 0 and ring < ARC_RINGS and (tile.col, tile.row) in paged
        choice.drawn[tile] = _draw(tile_info, ring, on_arc, ready, distance * eye.error_angle)
    choice.missing.sort(key=lambda tile_info: urgency[tile_info.tile])
    return choice


def _split_distance(tile_info: TileInfo, eye: Eye) -> float:
    murky = tile_info.high < tile_info.water - _MURKY_BELOW and not tile_info.structures
    texel = tile_info.tile.span * eye.spacing / (4 if murky else 1)
    return max(texel / eye.texel_angle, tile_info.grounds[Level.TILE].errors[0] / eye.error_angle)


def _draw(
    tile_info: TileInfo, ring: int, on_arc: bool, ready: Container[tuple[Tile, Level]], tolerance: float
) -> Drawn:
    if Level.FULL in tile_info.grounds:
        level = Level.FULL
    elif on_arc and (near := _near_level(tile_info, ring, ready)):
        level = near
        if level in tile_info.structures and tile_info.structures[level].owns_ground:
            return Drawn(level, 0)
    else:
        waits = Level.MEDIUM in tile_info.structures and (tile_info.tile, Level.MEDIUM) not in ready
        medium = ring < len(RING_LEVELS) and Level.MEDIUM in tile_info.grounds and not waits
        level, on_arc = Level.MEDIUM if medium else Level.TILE, False
    if on_arc:
        return Drawn(level, None)
    errors = tile_info.grounds[level].errors
    grade = len(errors) - 1
    while grade and errors[grade] > tolerance:
        grade -= 1
    return Drawn(level, grade)


def object_levels(tile_info: TileInfo, ring: int) -> list[Level]:
    """The levels whose objects a cell in this ring may show, the best first."""
    if Level.FULL in tile_info.grounds:
        return [Level.FULL] * tile_info.built_on
    has = {*tile_info.structures, *[Level.FULL] * tile_info.built_on}
    return [level for level in (*RING_LEVELS[ring:], Level.TILE) if level in has]


def _near_level(tile_info: TileInfo, ring: int, ready: Container[tuple[Tile, Level]]) -> Level | None:
    """None while its objects are loading, and `medium` must stand in."""
    levels = [level for level in object_levels(tile_info, ring) if level in RING_LEVELS[:ARC_RINGS]]
    fallback = None if Level.HIGH in levels else RING_LEVELS[ring]
    return next((level for level in levels if (tile_info.tile, level) in ready), fallback)
