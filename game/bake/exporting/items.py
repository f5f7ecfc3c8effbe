"""What there is to export, and what each asset is called. All of it comes from the index alone."""

import hashlib
import math
import re
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from game.arrays import Floats
from game.errors import FarshoreError
from game.world.cells import CELL, Block, Tile
from game.world.ledger import Ledger
from game.world.records import Alpha, Face, Hints, Level
from game.world.schema import Impostor
from game.world.store import AssetId
from game.world.world import World

MOST_NAME_BYTES = 63
_THINNEST = 0.01  # of its width; a prim cannot be flat
_NAME = re.compile(r"(R[MS]|R[TE]\d)_(\d+_\d+_\d+_\d+)_[-\d.]+_[-\d.]+_(\d+)_\d+_[-\d.]+_([0-9a-f]{8})")


class Row(NamedTuple):
    """Of the impostor table."""

    low: float
    high: float
    mesh: AssetId
    faces: tuple[Face, ...]
    hints: Hints


class Coat(NamedTuple):
    """One face of a miniature."""

    colour: AssetId
    emissive: AssetId | None
    clear: bool = False  # whether its alpha counts


class Item(NamedTuple):
    """A region, or a tile of a pyramid."""

    name: str
    group: int
    lod: int
    block: Block
    water: float
    width: float  # metres of a cell
    rows: dict[Level, Row]

    @property
    def corner(self) -> tuple[int, int]:
        return round(self.block.col * self.width), round(self.block.row * self.width)

    @property
    def size(self) -> tuple[int, int]:
        return round(self.block.cols * self.width), round(self.block.rows * self.width)

    @property
    def span(self) -> tuple[float, float]:
        """Its base and its height, as its name can state them."""
        spans = [(row.low, row.high) for row in self.rows.values()]
        spans += [
            (own.low, own.high)
            for level, row in self.rows.items()
            if level is not Level.TILE and (own := row.hints.structures)
        ]
        base = math.floor(min(low for low, _ in spans) * 100) / 100
        return base, math.ceil(max(max(high for _, high in spans) - base, max(self.size) * _THINNEST) * 100) / 100

    @property
    def paints(self) -> list[Coat]:
        """Its faces in order: the picture from above, the ground under its structures, and their atlases."""
        top, *others = (self.rows[level] for level in (Level.TILE, Level.MEDIUM, Level.HIGH) if level in self.rows)
        paints = [Coat(top.faces[0].colour, top.faces[0].emissive), self.ground]
        paints += (paint for row in others for paint in structure_paints(row))
        return list(dict.fromkeys(paints))

    @property
    def ground(self) -> Coat:
        face = (self.rows.get(Level.MEDIUM) or self.rows[Level.TILE]).faces[0]
        return Coat(face.colour, face.emissive)

    def placed(self, origin: Block) -> tuple[Floats, Floats]:
        """Its size and its middle, in the world's metres from that block's corner."""
        (base, height), offset = self.span, np.subtract(self.block[:2], origin[:2]) * self.width
        size = np.array([*self.size, height])
        return size, np.array([*offset, base]) + size / 2

    def assets(self) -> dict[str, str]:
        """Each asset's name, by its prefix."""
        shapes = [
            (level, row.mesh, row.low, row.high, row.hints.structures and row.hints.structures.model)
            for level, row in sorted(self.rows.items())
        ]
        hashes = {"RM": _hash(shapes, len(self.paints))}
        for number, paint in enumerate(self.paints):
            hashes[f"RT{number}"] = _hash(paint.colour, paint.clear)
            hashes |= {f"RE{number}": _hash(paint.emissive)} if paint.emissive else {}
        return {prefix: self._named(prefix, digest) for prefix, digest in hashes.items()}

    def _named(self, prefix: str, digest: str) -> str:
        """As Nagle's maptools do. A name that would not fit an inventory loses its decimals, and then its group."""
        (base, height), place = self.span, "_".join(map(str, (prefix, *self.corner, *self.size)))
        for decimals, group in ((2, self.group), (0, self.group), (0, 0)):
            tall, low, water = (f"{metres:.{decimals}f}" for metres in (height, base, self.water))
            if len(name := f"{place}_{tall}_{low}_{self.lod}_{group}_{water}_{digest}") <= MOST_NAME_BYTES:
                return name
        raise FarshoreError(f"{self.name}: its place is too long for an asset's name. Import it nearer to 0,0.")


def structure_paints(row: Row) -> list[Coat]:
    """For each slot of its structures from 1 on."""
    skins = row.hints.structures.skins[1:] if row.hints.structures else ()
    return [Coat(skin.asset, row.faces[-1].emissive, skin.alpha in (Alpha.CUTOUT, Alpha.BLENDED)) for skin in skins]


def lasting_name(name: str) -> str | None:
    """Without the group and the levels, a change of which needs no new upload. None if it is no name of ours."""
    match = _NAME.match(name)
    return match and "_".join(match.groups())


def items_of(world: World, region: str | None = None) -> list[Item]:
    """Regions first, and then ever larger tiles. With a region, that one alone."""
    i, ledger, width = Impostor, Ledger.of(world), CELL * world.properties.spacing
    rows: dict[tuple[int, int, Block], dict[Level, Row]] = defaultdict(dict)
    waters = {}
    query = i.select(
        i.estate, i.lod, i.col, i.row, i.cols, i.rows, i.level, i.water, i.low, i.high, i.mesh, i.faces, i.hints
    )
    for group, lod, *rest in world.rows(query):
        key = group, lod, Block(*rest[:4])
        rows[key][Level(rest[4])], waters[key] = Row(*rest[6:]), rest[5]
    items, names = [], dict[Tile, str]()
    for name, deed in sorted(ledger.regions.items(), key=lambda pair: (pair[1].estate, pair[1].block[1::-1])):
        key = deed.estate or 0, 0, deed.block
        own = rows[key] if deed.block[2:] == (1, 1) else {Level.TILE: rows[key][Level.MEDIUM]}
        items.append(Item(name, *key, deed.water, width, own))
        names |= {Tile(key[0], 0, *cell): name for cell in deed.block.cells()}
    if region:
        return [item for item in items if item.name == ledger.find(region)]
    sizes = Counter(item.group for item in items)  # a lone varregion is its own coarsest level
    for key in sorted((key for key in rows if key[1] and sizes[key[0]] > 1), key=lambda key: (key[1], key[0], key[2])):
        tile = Tile(key[0], key[1], *key[2][:2])
        names[tile] = next(names[child] for child in tile.children() if child in names)
        items.append(Item(names[tile], *key, waters[key], width, rows[key]))
    return items


def _hash(*inputs: object) -> str:
    """Derived assets are named by their content, so this follows the content too."""
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:8]
