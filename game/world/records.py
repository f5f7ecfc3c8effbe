"""Small values that the index keeps as JSON."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from game.world.cells import Block
from game.world.store import AssetId

Rules = Literal["opensim", "sl"]


class Level(StrEnum):
    """How a cell is drawn, in the order of a region node's children."""

    FULL = "full"
    HIGH = "high"
    MEDIUM = "medium"
    TILE = "tile"


class Pose(Struct, frozen=True):
    """Metres on the grid; compass degrees; pitch positive upward."""

    x: float
    y: float
    z: float
    heading: float = 0.0
    pitch: float = 0.0


class Properties(Struct, frozen=True):
    """What holds for a whole world."""

    spacing: float = 1.0
    rules: Rules = "opensim"
    wrap: Block | None = None  # the cells that repeat without end
    start: Pose | None = None
    baked: int = 0  # the version of the baker that is up to date with the sources, or 0


class Cover(Struct, frozen=True):
    """What grows or lies on a region's ground. Lines are metres above its water."""

    climate: Literal["temperate", "desert"] = "temperate"
    tree_line: float = 1400.0
    snow_line: float = 2050.0


class Face(Struct, frozen=True):
    colour: AssetId
    emissive: AssetId | None = None


class Hints(Struct, frozen=True):
    """What only the viewer needs to know about an impostor."""

    errors: tuple[float, ...]  # metres, for each grade of the mesh
    coast: tuple[bool, ...]  # for each of SIDES, whether open sea may lie there
    relief: AssetId
