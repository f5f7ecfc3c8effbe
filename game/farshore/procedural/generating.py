"""Makes the world of `farshore generate`. It goes through the same import as a user's."""

from functools import partial
from pathlib import Path

from farshore.common.arrays import Floats
from farshore.common.errors import FarshoreError
from farshore.importing.cutting import rounded
from farshore.importing.importer import import_sources
from farshore.importing.source import GRID, Contents, ImportOptions, Source, SourceRegion
from farshore.procedural.continents import WATER, Continents
from farshore.procedural.names import region_names
from farshore.world.cells import Block, Cell
from farshore.world.records import GroundCover
from farshore.world.snapshot import Snapshot
from farshore.world.world import World, is_world

_CORNER = 1000  # the column and row of the world's corner, near which a real grid's regions lie too
_COVER = GroundCover(tree_line=620, snow_line=950)


def generate_world(folder: Path, regions: int, seed: int) -> None:
    """Import so many generated regions into a folder, without baking them. The same arguments again change nothing."""
    fingerprint = f"generated {regions} {seed}"
    _refuse_another_world(folder, fingerprint)
    land = Continents(regions, seed)
    source_regions = [
        SourceRegion(name, Block(_CORNER + col, _CORNER + row, cols=1, rows=1))
        for name, (col, row) in zip(region_names(regions, seed), land.cells, strict=True)
    ]
    contents = [Contents(heights=partial(_region_heights, land, cell), cover=_COVER) for cell in land.cells]
    source = Source("the generator", source_regions, lambda _: contents, GRID, water=WATER, fingerprint=fingerprint)
    import_sources(folder, [source], ImportOptions())


def _refuse_another_world(folder: Path, fingerprint: str) -> None:
    if not is_world(folder):
        return
    with World(folder) as world:
        if any(region.fingerprint != fingerprint for region in Snapshot.of(world).regions.values()):
            raise FarshoreError(f"{folder}: this is another world already. Choose a new folder.")


def _region_heights(land: Continents, cell: Cell, _col: int, _row: int) -> Floats:
    """Return the heights of the region at a cell. The column and row within it are 0, as it has no other cell."""
    return rounded(land.samples(*cell))
