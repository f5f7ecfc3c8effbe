"""A miniature: a region or a tile as it is exported, with one mesh for all its levels and a texture for each face."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from farshore.common.arrays import Floats
from farshore.common.errors import FarshoreError
from farshore.exporting.asset_names import (
    MESH_PREFIX,
    SCULPT_PREFIX,
    NameFields,
    asset_name,
    colour_prefix,
    content_hash,
    emissive_prefix,
    lasting_name,
)
from farshore.exporting.face_materials import MiniatureMaterial, face_materials
from farshore.world.cells import Block
from farshore.world.export_queries import StoredImpostor
from farshore.world.records import Level
from farshore.world.store import AssetId

_MIN_HEIGHT_SHARE = 0.01  # of a miniature's longer side, since a prim cannot be flat
_SUNK_DEPTH = 10  # metres under the water
_CENTIMETRES = 100  # in a metre; an asset's name states heights to two decimals


class FacePrefixes(NamedTuple):
    """The prefixes of the names of one face's textures."""

    colour: str
    emissive: str | None


class HeightSpan(NamedTuple):
    """The heights that a miniature covers, in metres."""

    base: float
    height: float  # above the base


class MiniatureBox(NamedTuple):
    """The box that a miniature's unit mesh is stretched to. Both vectors are (3,), in metres."""

    size: Floats
    middle: Floats


class Miniature(NamedTuple):
    """A region (lod 0) or a tile of a pyramid. All of it comes from the index, so making one reads no asset."""

    name: str  # A tile has the name of one of its regions.
    group: int
    lod: int
    block: Block
    water: float  # metres
    cell_width: float  # metres
    impostors: dict[Level, StoredImpostor]  # empty for a region that has not been baked for export
    unstored_meshes: Mapping[AssetId, bytes] = {}  # those of its ground meshes that the world does not hold
    is_sculpt: bool = False  # whether its shape is a sculpt map, and not a mesh

    def as_sculpt(self) -> "Miniature":
        """Return this as a sculpt: the height field of its `tile`, under that level's picture from above."""
        tile = self.impostors[Level.TILE]
        tile = tile._replace(viewer_data=replace(tile.viewer_data, structures=None))
        return self._replace(impostors={Level.TILE: tile}, is_sculpt=True)

    @property
    def shape_prefix(self) -> str:
        """The prefix of the name of its mesh or its sculpt map."""
        return SCULPT_PREFIX if self.is_sculpt else MESH_PREFIX

    @property
    def corner(self) -> tuple[int, int]:
        """The south-west corner, in whole metres on the grid."""
        return round(self.block.col * self.cell_width), round(self.block.row * self.cell_width)

    @property
    def size(self) -> tuple[int, int]:
        """The width and depth, in whole metres."""
        return round(self.block.cols * self.cell_width), round(self.block.rows * self.cell_width)

    @property
    def span(self) -> HeightSpan:
        """The heights of the ground and structures of all levels, rounded outward to centimetres."""
        lows = [impostor.low for impostor in self.impostors.values()]
        highs = [impostor.high for impostor in self.impostors.values()]
        for impostor in self.impostors.values():
            structures = impostor.viewer_data.structures
            if structures:
                lows.append(structures.low)
                highs.append(structures.high)
        if self.is_sculpt and self.lod:  # A sculpt has no holes, so it sinks where a tile has no region.
            lows.append(self.water - _SUNK_DEPTH)
        base = math.floor(min(lows) * _CENTIMETRES) / _CENTIMETRES
        height = max(max(highs) - base, max(self.size) * _MIN_HEIGHT_SHARE)
        return HeightSpan(base, math.ceil(height * _CENTIMETRES) / _CENTIMETRES)

    @property
    def materials(self) -> list[MiniatureMaterial]:
        """The material of each face."""
        return face_materials(self.impostors)

    @property
    def face_prefixes(self) -> list[FacePrefixes]:
        """The prefixes of each face. A texture that several share is one asset, which is named after the first."""
        colours = [(material.colour, material.has_alpha) for material in self.materials]
        emissives = [material.emissive for material in self.materials]
        return [
            FacePrefixes(colour_prefix(colours.index(colour)), emissive and emissive_prefix(emissives.index(emissive)))
            for colour, emissive in zip(colours, emissives, strict=True)
        ]

    def box_from(self, origin: Block) -> MiniatureBox:
        """Return this miniature's box at its true size, measured from the south-west corner of a block."""
        span = self.span
        east = (self.block.col - origin.col) * self.cell_width
        north = (self.block.row - origin.row) * self.cell_width
        size = np.array([*self.size, span.height])
        return MiniatureBox(size, middle=np.array([east, north, span.base]) + size / 2)

    def asset_names(self) -> dict[str, str]:
        """Return the name of the mesh or the sculpt map, and then of each texture, by their prefixes."""
        span = self.span
        fields = NameFields(
            corner=self.corner,
            size=self.size,
            height=span.height,
            base=span.base,
            lod=self.lod,
            group=self.group,
            water=self.water,
        )
        names = {}
        for prefix, digest in self._content_hashes().items():
            name = asset_name(prefix, fields, digest)
            if name is None:
                raise FarshoreError(f"{self.name}: its place is too long for an asset's name. Import it nearer to 0,0.")
            names[prefix] = name
        return names

    def lasting_names(self) -> dict[str, str]:
        """Return the lasting name of each asset, by its prefix."""
        return {prefix: lasting_name(name) or "" for prefix, name in self.asset_names().items()}

    def _content_hashes(self) -> dict[str, str]:
        """Return a hash for each prefix. Derived assets are named by their content, so their names are enough."""
        geometry = []
        for level, impostor in sorted(self.impostors.items()):
            structures = impostor.viewer_data.structures
            geometry.append((level, impostor.mesh, impostor.low, impostor.high, structures and structures.model))
        materials = self.materials
        if self.is_sculpt:
            hashes = {SCULPT_PREFIX: content_hash(geometry, tuple(self.span))}
        else:
            hashes = {MESH_PREFIX: content_hash(geometry, len(materials))}
        for material, prefixes in zip(materials, self.face_prefixes, strict=True):
            hashes[prefixes.colour] = content_hash(material.colour, material.has_alpha)
            if prefixes.emissive:
                hashes[prefixes.emissive] = content_hash(material.emissive)
        return hashes
