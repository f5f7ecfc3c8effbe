"""A generated world of any size. It goes through the same import as a user's."""

from pathlib import Path

import numpy as np

from farshore.common.errors import FarshoreError
from farshore.importing.importer import import_sources
from farshore.importing.source import GRID, Contents, ImportOptions, Source, SourceRegion
from farshore.importing.terrain import rounded
from farshore.procedural.continents import WATER, Continents
from farshore.world.cells import Block
from farshore.world.records import GroundCover
from farshore.world.snapshot import Snapshot
from farshore.world.world import World, is_world

_CORNER = 1000  # as on a real grid
_COVER = GroundCover(tree_line=620, snow_line=950)
_STARTS = [
    "Al",
    "Ar",
    "Bel",
    "Bran",
    "Cal",
    "Cor",
    "Dun",
    "El",
    "Fal",
    "Gar",
    "Hal",
    "Is",
    "Kel",
    "Lor",
    "Mar",
    "Nor",
    "Or",
    "Pen",
    "Ros",
    "Sel",
    "Tor",
    "Ul",
    "Val",
    "Wen",
]
_MIDDLES = ["", "a", "e", "i", "o", "an", "en", "in", "ar", "er", "el", "is"]
_ENDS = [
    "by",
    "ford",
    "ham",
    "holm",
    "ley",
    "mere",
    "moor",
    "ness",
    "stead",
    "ton",
    "wick",
    "wood",
    "dale",
    "fell",
    "gate",
    "mouth",
]
_PLACES = ["", " Bay", " Point", " Heights", " Reach", " Sound", " Downs", " Head", " Vale", " Cross"]


def generate_world(folder: Path, regions: int, seed: int) -> None:
    fingerprint = f"generated {regions} {seed}"
    if is_world(folder):
        with World(folder) as world:
            if any(region_row.fingerprint != fingerprint for region_row in Snapshot.of(world).regions.values()):
                raise FarshoreError(f"{folder}: this is another world already. Choose a new folder.")
    land = Continents(regions, seed)
    names = region_names(regions, seed)
    placed = [
        SourceRegion(name, Block(_CORNER + col, _CORNER + row, 1, 1))
        for name, (col, row) in zip(names, land.cells, strict=True)
    ]
    contents = [Contents(lambda *_, cell=cell: rounded(land.samples(*cell)), cover=_COVER) for cell in land.cells]
    source = Source("the generator", placed, lambda _: contents, GRID, water=WATER, fingerprint=fingerprint)
    import_sources(folder, [source], ImportOptions())


def region_names(count: int, seed: int) -> list[str]:
    """All different."""
    stems = sorted({start + middle + end for start in _STARTS for middle in _MIDDLES for end in _ENDS})
    rng, names = np.random.default_rng(seed), list[str]()
    for lap in range(count // (len(stems) * len(_PLACES)) + 1):
        more = [stem + place + f" {lap + 1}" * (lap > 0) for stem in stems for place in _PLACES]
        names += (more[index] for index in rng.permutation(len(more))[: count - len(names)])
    return names
