"""The table-top model in an archive: where it stands, and its prims."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from farshore.common.wording import plain_text
from farshore.exporting.choosing import find_region
from farshore.exporting.manifest import ExportManifest
from farshore.exporting.miniatures import Miniature
from farshore.geometry.materials import Material
from farshore.geometry.prim_builders import plain, standing_prim
from farshore.geometry.prims import Prim
from farshore.world.cells import CELL, Block
from farshore.world.export_queries import RegionExtent, emptiest_grid_region, name_in_source, regions_named
from farshore.world.heights import Land
from farshore.world.world import World

# These are in metres.
_MAX_MODEL_WIDTH = 240.0  # This leaves room to walk round it.
_UNKNOWN_GROUND = 28.0  # This is clear of a new region's ground and water.
_CLEARANCE = 0.5  # from the highest ground or water under the table to its underside
_SEA_THICKNESS = 0.01  # the thinnest that a prim can be
_TABLE_THICKNESS = 0.5
_GAP = 0.02  # between the table and the lowest ground on it, so that they do not flicker
_TABLE_MARGIN = 1  # by how much the table is wider than the model

_SEA_TINT = (30, 84, 120, 215)
_TABLE_COLOUR = (128, 90, 58)


class TableSite(NamedTuple):
    """The region that will hold a table."""

    name: str
    name_on_server: str
    block: Block
    water: float  # metres


class TableTop(NamedTuple):
    """A table with a model on it, in metres within the region that holds it."""

    foot: tuple[float, float, float]  # the middle of its underside
    prims: list[tuple[str, Prim]]  # each with its description


def table_site(world: World, name: str | None, earlier: ExportManifest) -> TableSite | None:
    """Return the region of this name, or else that of an earlier export's table, or else a grid's emptiest one.

    Once a table has been loaded its region is no longer empty, and a new choice would leave that table behind.
    """
    last_name = next((entry.table_region for entry in reversed(earlier.objects) if entry.table_region), None)
    region: RegionExtent | None
    if name:
        region = find_region(world, name)
    elif last_name and (same := regions_named(world, last_name)):
        region = same[0]
    else:
        region = emptiest_grid_region(world)
    return TableSite(region.name, name_in_source(world, region.name), region.block, region.water) if region else None


def table_top_model(
    world: World, site: TableSite | None, regions: Sequence[Miniature], meshes: Sequence[Prim], size: float
) -> TableTop:
    """Put each region's prim on a table in the middle of a site, with their sea. A cell is at most `size` m wide."""
    block = Block.union(region.block for region in regions)
    water = regions[0].water
    cell_width = regions[0].cell_width
    scale = min(size, _MAX_MODEL_WIDTH / max(block.cols, block.rows)) / cell_width
    width = block.cols * cell_width * scale
    depth = block.rows * cell_width * scale
    table_size = (width + _TABLE_MARGIN, depth + _TABLE_MARGIN, _TABLE_THICKNESS)
    foot = _foot(world, site, width + _TABLE_MARGIN, depth + _TABLE_MARGIN)
    x, y, underside = foot

    lowest_ground = min(region.span.base for region in regions)
    sea_depth = max(water - lowest_ground, 1)  # The table stays under the sea even where all the land is dry.
    sea_level = underside + _TABLE_THICKNESS + _GAP + sea_depth * scale
    origin = np.array([x - width / 2, y - depth / 2, sea_level - water * scale])
    prims = []
    for region, mesh in zip(regions, meshes, strict=True):
        box = region.box_from(block)
        position = tuple((origin + box.middle * scale).tolist())
        prims.append(
            (plain_text(region.name), replace(mesh, position=position, scale=tuple((box.size * scale).tolist())))
        )
    sea_foot = (x, y, sea_level - _SEA_THICKNESS)
    prims.append(("The sea", standing_prim(sea_foot, (width, depth, _SEA_THICKNESS), Material(tint=_SEA_TINT))))
    prims.append(("The table", standing_prim(foot, table_size, plain(_TABLE_COLOUR))))
    return TableTop(foot, prims)


def describe_site(site: TableSite | None, table: TableTop) -> str:
    """Return a sentence that says where the table will stand."""
    place = ", ".join(f"{metres:.0f}" for metres in table.foot)
    if site:
        return f"The table will stand in {site.name_on_server} at {place}. --on REGION chooses another region."
    return f"The table will stand at {place}. --on REGION stands it above the ground of one of this world's regions."


def _foot(world: World, site: TableSite | None, width: float, depth: float) -> tuple[float, float, float]:
    """Return the middle of the underside of a table of this size, clear of all the ground and water under it."""
    if site is None:
        return CELL / 2, CELL / 2, _UNKNOWN_GROUND + _CLEARANCE
    x = site.block.cols * CELL / 2
    y = site.block.rows * CELL / 2
    highest = site.water
    land = Land(world)
    for col, row in site.block.cells():
        cols = _points_within(x - (col - site.block.col) * CELL, width)
        rows = _points_within(y - (row - site.block.row) * CELL, depth)
        if (points := land.points((col, row))) is not None:
            highest = float(points[rows, cols].max(initial=highest))
    return x, y, highest + _CLEARANCE


def _points_within(middle: float, length: float) -> slice:
    """Return a cell's points along one axis that lie under a length, or next to its ends."""
    return slice(max(math.floor(middle - length / 2), 0), max(math.ceil(middle + length / 2) + 1, 0))
