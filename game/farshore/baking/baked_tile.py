"""What a bake knows about each cell and each larger tile, between one stage and the next."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from farshore.baking.grids import GridSource, GroundMeshes
from farshore.baking.overflight.results import BakedImpostor, FacadeMaps
from farshore.world.cells import SIDES, Tile
from farshore.world.store import AssetId


@dataclass(slots=True)
class BuiltMedium:
    """The `medium` of a built-up cell, which is its structures on its bare ground."""

    impostor: BakedImpostor
    ground: GroundMeshes


@dataclass(slots=True)
class BakedTile:
    """The results for one tile of any size. Later stages add to them, and at last they become its impostor rows."""

    colour: AssetId
    relief: AssetId
    meshes: GroundMeshes
    grid: GridSource  # what its parent's meshes are made from
    water_levels: dict[float, int]  # how many of its cells have each
    is_built_on: bool = False  # whether it is one cell, with objects
    lacks_heights: bool = False  # whether any of its cells has none
    facades: FacadeMaps | None = None  # if anything on it shines
    structures: BakedImpostor | None = None  # what stands on it, at the level `tile`
    grid_with_buildings: GridSource | None = None  # what its own meshes were made from, if it is a built-up cell
    high: BakedImpostor | None = None
    medium: BuiltMedium | None = None
    steps: tuple[bool, ...] = (False,) * len(SIDES)  # for each of SIDES, whether a step lies there
    has_steps_inside: bool = False
    feet: tuple[float | None, ...] = ()  # as in ViewerData


class Pyramids(NamedTuple):
    """The tiles of every size, for all the groups of a world."""

    tiles: Mapping[Tile, BakedTile]
    planned: dict[Tile, BakedTile]  # those of them that this bake has planned afresh
    tops: set[Tile]  # the one tile that covers each group
