"""Putting a grid's regions together from their terrain, settings and objects, wherever those were read from."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
import numpy as np

from farshore.common.arrays import Floats
from farshore.formats.region_settings import DEFAULT_GROUND_MATERIALS, RegionSettings
from farshore.geometry.prims import Prim
from farshore.importing.cutting import cutter
from farshore.importing.objects import ObjectCollector
from farshore.importing.source import Contents
from farshore.world.asset_intake import PackedObjects, pack_objects, uses_of
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import CELL, Block, Cell
from farshore.world.records import GroundCover, GroundTextures

BARE_GROUND = 21.0  # metres; OpenSimulator's flat terrain


@dataclass
class RegionParts:
    """What has been read of one region's ground so far."""

    block: Block
    heights: Floats | None = None  # (rows, columns) metres, a metre apart
    settings: RegionSettings = field(default_factory=RegionSettings)


class AssembledRegion(NamedTuple):
    """A region that has been read in full, in a form that is quick to hand to another process."""

    heights: Floats  # (rows, columns) metres, of the region's own size
    settings: RegionSettings
    objects: dict[Cell, PackedObjects]

    def contents(self, asset_writer: AssetWriter) -> Contents:
        """Store its prims, and record which assets it uses."""
        settings = self.settings
        ground = GroundTextures(settings.textures, settings.starts, settings.ranges, settings.materials)
        asset_writer.use_textures(ground.textures, built_in=RegionSettings().textures)
        asset_writer.use_materials(ground.gltf_materials, built_in=DEFAULT_GROUND_MATERIALS)
        return Contents(
            heights=cutter(self.heights, 1, 1, wrap=False),
            water=settings.water,
            cover=GroundCover(textures=ground),
            objects={cell: asset_writer.put_packed(packed) for cell, packed in self.objects.items()},
        )


class RegionAssembler:
    """Takes the parts of a source's regions in any order, and makes their contents.

    A reader fills in `parts` and adds linked sets to `objects`, under keys of its own choice. It then offers the
    assets that `used_uuids` names to the asset writer, and returns `contents` from `Source.open`.
    """

    def __init__(self, blocks: Mapping[Hashable, Block]) -> None:
        self.parts = {key: RegionParts(block) for key, block in blocks.items()}
        self.objects = ObjectCollector(blocks)

    def used_uuids(self) -> set[str]:
        """Return the grid's UUIDs of the assets that the ground and the prims so far name. Materials name more."""
        uuids: set[str] = set()
        for key, parts in self.parts.items():
            uuids.update(parts.settings.textures, filter(None, parts.settings.materials))
            for prims in self.objects.prims_of(key).values():
                uses = uses_of(prims)
                uuids.update(uses.textures, uses.shapes, uses.legacy_materials, uses.gltf_materials)
        return uuids

    def assembled(self, notes: list[str]) -> list[AssembledRegion]:
        """Return each region. What the user should know is added to `notes`."""
        notes[:0] = self.objects.notes()
        regions = []
        for key, parts in self.parts.items():
            by_cell = self.objects.prims_of(key)
            objects = {cell: pack_objects(sorted(prims, key=_order_of)) for cell, prims in by_cell.items()}
            regions.append(AssembledRegion(_fitted_heights(parts, notes), parts.settings, objects))
        return regions

    def contents(self, asset_writer: AssetWriter, notes: list[str]) -> list[Contents]:
        """Store the prims, and return each region's contents. What the user should know is added to `notes`."""
        return [region.contents(asset_writer) for region in self.assembled(notes)]


def _order_of(prim: Prim) -> tuple[object, ...]:
    """Return a key that gives prims one order from any source, since their order bears on what a bake makes.

    Each backup lists them in another, and an archive has fewer digits than a database.
    """
    x, y, z = prim.position
    return round(x, 2), round(y, 2), round(z, 2), msgspec.msgpack.encode(prim)


def _fitted_heights(parts: RegionParts, notes: list[str]) -> Floats:
    """Return the region's heights, cropped or padded to its size."""
    width = parts.block.cols * CELL
    depth = parts.block.rows * CELL
    if parts.heights is None:
        notes.append(f"a region has no terrain, so it is level at {BARE_GROUND:g} m")
        return np.full((depth, width), BARE_GROUND, np.float32)
    rows, cols = parts.heights.shape
    if not (math.isclose(cols, width, abs_tol=1) and math.isclose(rows, depth, abs_tol=1)):
        notes.append(f"a region of {width} x {depth} m has {cols} x {rows} heights")
    padding = [(0, max(depth - rows, 0)), (0, max(width - cols, 0))]
    return np.pad(parts.heights[:depth, :width], padding, "edge")
