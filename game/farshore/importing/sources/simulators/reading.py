"""Reading one region from its simulator's database."""

from functools import partial
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.formats.errors import FormatError, reading
from farshore.formats.objects.linked_sets import MAX_NAME_LETTERS
from farshore.formats.opensim.databases import Database
from farshore.formats.opensim.region_store import RegionStore
from farshore.importing.assembly import BARE_GROUND, AssembledRegion, RegionAssembler
from farshore.importing.objects import MAX_PRIMS
from farshore.importing.source import GRID, Contents, Source, SourceRegion, TwoStepOpening
from farshore.world.asset_intake import AssetIntake
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import CELL, Block

# These are as much work as so many bytes of a packed archive.
_BYTES_FOR_A_REGION = 20_000
_BYTES_FOR_A_PRIM = 70


class _ReadRegion(NamedTuple):
    region: AssembledRegion
    notes: list[str]


def region_source(origin: str, database: Database, region: SourceRegion, prim_count: int) -> Source:
    """Return the source of a region that this database holds. Its assets come from elsewhere."""
    notes: list[str] = []

    def finish(read: _ReadRegion, asset_writer: AssetWriter) -> list[Contents]:
        notes[:0] = read.notes
        return [read.region.contents(asset_writer)]

    size = _BYTES_FOR_A_REGION + prim_count * _BYTES_FOR_A_PRIM
    opening = TwoStepOpening(partial(_read_region, origin, database, region), finish, size)
    return Source(origin, [region], opening, frame=GRID, has_objects=True, notes=notes)


def _read_region(origin: str, database: Database, region: SourceRegion, _: AssetIntake) -> _ReadRegion:
    uuid = region.uuid
    assert uuid
    assembler = RegionAssembler({uuid: region.block})
    parts = assembler.parts[uuid]
    with reading(origin):
        with database.session() as session:
            store = RegionStore(session)
            terrain = store.terrain(uuid)
            parts.settings = store.settings(uuid)
            objects = store.objects(uuid, MAX_PRIMS)
        parts.heights = _filled_out(terrain.heights, region.block) if terrain else None
        for stored in objects:
            try:
                prims = stored.prims(assembler.objects.report)
            except FormatError as error:
                cause = str(error).removesuffix(".")
                assembler.objects.add_broken(uuid, stored.name[:MAX_NAME_LETTERS], cause, position=None)
            else:
                assembler.objects.add(uuid, prims)
    notes = terrain.notes if terrain else []
    (assembled,) = assembler.assembled(notes)
    return _ReadRegion(assembled, notes)


def _filled_out(heights: Floats, block: Block) -> Floats:
    """Return heights that cover a region. Where it has grown beyond its terrain, the server makes it level."""
    rows, cols = heights.shape
    padding = [(0, max(block.rows * CELL - rows, 0)), (0, max(block.cols * CELL - cols, 0))]
    return np.pad(heights, padding, constant_values=BARE_GROUND)
