"""What there is to export, and what each asset is called. All of it comes from the index alone."""

import hashlib
import math
import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.common.errors import FarshoreError
from farshore.world.cells import CELL, Block, Tile
from farshore.world.records import Alpha, ImpostorFace, Level, ViewerData
from farshore.world.schema import ImpostorTable, RegionTable
from farshore.world.snapshot import Snapshot
from farshore.world.store import AssetId
from farshore.world.world import World

MOST_NAME_BYTES = 63
_THINNEST = 0.01  # of its width; a prim cannot be flat
_NAME = re.compile(r"(R[MS]|R[TE]\d)_(\d+_\d+_\d+_\d+)_[-\d.]+_[-\d.]+_(\d+)_\d+_[-\d.]+_([0-9a-f]{8})")


class ImpostorRow(NamedTuple):
    """Of the impostor table."""

    low: float
    high: float
    mesh: AssetId
    faces: tuple[ImpostorFace, ...]
    viewer_data: ViewerData


class MiniatureFace(NamedTuple):
    """One face of a miniature."""

    colour: AssetId
    emissive: AssetId | None
    clear: bool = False  # whether its alpha counts


class Miniature(NamedTuple):
    """A region, or a tile of a pyramid."""

    name: str
    group: int
    lod: int
    block: Block
    water: float
    width: float  # metres of a cell
    rows: dict[Level, ImpostorRow]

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
            if level is not Level.TILE and (own := row.viewer_data.structures)
        ]
        base = math.floor(min(low for low, _ in spans) * 100) / 100
        return base, math.ceil(max(max(high for _, high in spans) - base, max(self.size) * _THINNEST) * 100) / 100

    @property
    def materials(self) -> list[MiniatureFace]:
        """Its faces in order: the picture from above, the ground under its structures, and their atlases."""
        top, *others = (self.rows[level] for level in (Level.TILE, Level.MEDIUM, Level.HIGH) if level in self.rows)
        materials = [MiniatureFace(top.faces[0].colour, top.faces[0].emissive), self.ground]
        materials += (material for row in others for material in structure_paints(row))
        return list(dict.fromkeys(materials))

    @property
    def ground(self) -> MiniatureFace:
        face = (self.rows.get(Level.MEDIUM) or self.rows[Level.TILE]).faces[0]
        return MiniatureFace(face.colour, face.emissive)

    def placed(self, origin: Block) -> tuple[Floats, Floats]:
        """Its size and its middle, in the world's metres from that block's corner."""
        (base, height), offset = self.span, np.subtract(self.block[:2], origin[:2]) * self.width
        size = np.array([*self.size, height])
        return size, np.array([*offset, base]) + size / 2

    def assets(self) -> dict[str, str]:
        """Each asset's name, by its prefix."""
        shapes = [
            (level, row.mesh, row.low, row.high, row.viewer_data.structures and row.viewer_data.structures.model)
            for level, row in sorted(self.rows.items())
        ]
        hashes = {"RM": _hash(shapes, len(self.materials))}
        for number, material in enumerate(self.materials):
            hashes[f"RT{number}"] = _hash(material.colour, material.clear)
            hashes |= {f"RE{number}": _hash(material.emissive)} if material.emissive else {}
        return {prefix: self._named(prefix, digest) for prefix, digest in hashes.items()}

    def _named(self, prefix: str, digest: str) -> str:
        """As Nagle's maptools do. A name that would not fit an inventory loses its decimals, and then its group."""
        (base, height), place = self.span, "_".join(map(str, (prefix, *self.corner, *self.size)))
        for decimals, group in ((2, self.group), (0, self.group), (0, 0)):
            tall, low, water = (f"{metres:.{decimals}f}" for metres in (height, base, self.water))
            if len(name := f"{place}_{tall}_{low}_{self.lod}_{group}_{water}_{digest}") <= MOST_NAME_BYTES:
                return name
        raise FarshoreError(f"{self.name}: its place is too long for an asset's name. Import it nearer to 0,0.")


def structure_paints(row: ImpostorRow) -> list[MiniatureFace]:
    """For each slot of its structures from 1 on."""
    textures = row.viewer_data.structures.textures[1:] if row.viewer_data.structures else ()
    return [
        MiniatureFace(texture.asset, row.faces[-1].emissive, texture.alpha in (Alpha.CUTOUT, Alpha.BLENDED))
        for texture in textures
    ]


def lasting_name(name: str) -> str | None:
    """Without the group and the levels, a change of which needs no new upload. None if it is no name of ours."""
    match = _NAME.match(name)
    return match and "_".join(match.groups())


def place_in(name: str) -> str | None:
    """Return the corner, size and lod in an asset's name, which all of an item's assets share, whatever their age."""
    match = _NAME.match(name)
    return match and f"{match[2]}_{match[3]}"


def region_item(world: World, name: str) -> Miniature:
    """Return the region that a user means by this name. Only its own rows are read."""
    items = _regions(world, RegionTable.name == name) or _regions(world, RegionTable.name.collate("NOCASE") == name)
    if len(items) != 1:  # SQLite folds the case of ASCII only, and the ledger explains a wrong name.
        items = _regions(world, RegionTable.name == Snapshot.of(world).find(name))
    (item,) = items
    place = ImpostorTable.lod == 0, ImpostorTable.col == item.block.col, ImpostorTable.row == item.block.row
    return _with_rows(item, _impostors(world, ImpostorTable.group == item.group, *place))


def items_of(world: World, group: int | None = None) -> list[Miniature]:
    """Return the regions, and then ever larger tiles, of one group or of all. A region not yet baked has no rows."""
    whole_world = group is None
    impostors = _impostors(world, whole_world or ImpostorTable.group == group)
    regions = _regions(world, whole_world or RegionTable.group == group)
    items = [_with_rows(region, impostors) for region in regions]
    names = {Tile(item.group, 0, *cell): item.name for item in items for cell in item.block.cells()}
    sizes = Counter(item.group for item in items)  # a lone varregion is its own coarsest level
    width = CELL * world.properties.spacing
    for key in sorted(key for key in impostors if key.lod and sizes[key.group] > 1):
        tile = Tile(key.group, key.lod, key.block.col, key.block.row)
        names[tile] = next(names[child] for child in tile.children() if child in names)
        own = impostors[key]
        items.append(Miniature(names[tile], key.group, key.lod, key.block, own.water, width, own.rows))
    return items


class _Key(NamedTuple):
    lod: int
    group: int
    block: Block


class _Levels(NamedTuple):
    water: float
    rows: dict[Level, ImpostorRow]


def _regions(world: World, condition: Any) -> list[Miniature]:
    """Return the regions that meet a condition, without their rows."""
    r = RegionTable
    query = r.select(r.name, r.group, r.water, r.col, r.row, r.cols, r.rows).where(condition)
    width = CELL * world.properties.spacing
    return [
        Miniature(name, group or 0, 0, Block(*block), water, width, {})
        for name, group, water, *block in world.rows(query.order_by(r.group, r.row, r.col))
    ]


def _impostors(world: World, *conditions: Any) -> dict[_Key, _Levels]:
    i = ImpostorTable
    query = i.select(
        i.group, i.lod, i.col, i.row, i.cols, i.rows, i.level, i.water, i.low, i.high, i.mesh, i.faces, i.viewer_data
    )
    found: dict[_Key, _Levels] = {}
    for group, lod, col, row, cols, rows, level, water, *fields in world.rows(query.where(*conditions)):
        key = _Key(lod, group, Block(col, row, cols, rows))
        found.setdefault(key, _Levels(water, {})).rows[Level(level)] = ImpostorRow(*fields)
    return found


def _with_rows(region: Miniature, impostors: dict[_Key, _Levels]) -> Miniature:
    levels = impostors.get(_Key(0, region.group, region.block))
    if levels is None:
        return region
    is_varregion = region.block.cols * region.block.rows > 1
    return region._replace(rows={Level.TILE: levels.rows[Level.MEDIUM]} if is_varregion else levels.rows)


def _hash(*inputs: object) -> str:
    """Derived assets are named by their content, so this follows the content too."""
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:8]
