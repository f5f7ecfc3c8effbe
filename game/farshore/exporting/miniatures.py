"""A miniature: a region or a tile as it is exported, with one mesh for all its levels and a texture for each face."""

import math
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.common.errors import FarshoreError
from farshore.exporting.asset_names import (
    MESH_PREFIX,
    NameFields,
    asset_name,
    colour_prefix,
    content_hash,
    emissive_prefix,
    lasting_name,
)
from farshore.world.cells import Block
from farshore.world.export_queries import StoredImpostor
from farshore.world.records import Alpha, Level
from farshore.world.store import AssetId

_MIN_HEIGHT_SHARE = 0.01  # of a miniature's longer side, since a prim cannot be flat
_CENTIMETRES = 100  # in a metre; an asset's name states heights to two decimals


class MiniatureMaterial(NamedTuple):
    """The textures of one face of a miniature, as derived assets."""

    colour: AssetId
    emissive: AssetId | None
    has_alpha: bool = False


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
        for level, impostor in self.impostors.items():
            structures = impostor.viewer_data.structures
            if structures and level is not Level.TILE:
                lows.append(structures.low)
                highs.append(structures.high)
        base = math.floor(min(lows) * _CENTIMETRES) / _CENTIMETRES
        height = max(max(highs) - base, max(self.size) * _MIN_HEIGHT_SHARE)
        return HeightSpan(base, math.ceil(height * _CENTIMETRES) / _CENTIMETRES)

    @property
    def materials(self) -> list[MiniatureMaterial]:
        """The material of each face: the picture from above, the ground under any structures, and their atlases."""
        levels = [level for level in (Level.TILE, Level.MEDIUM, Level.HIGH) if level in self.impostors]
        coarsest, *finer = [self.impostors[level] for level in levels]
        materials = [_ground_material_of(coarsest), self.ground_material]
        for impostor in finer:
            materials += structure_materials(impostor)
        return list(dict.fromkeys(materials))

    @property
    def ground_material(self) -> MiniatureMaterial:
        """The material of the ground that structures stand on."""
        return _ground_material_of(self.impostors.get(Level.MEDIUM) or self.impostors[Level.TILE])

    def box_from(self, origin: Block) -> MiniatureBox:
        """Return this miniature's box at its true size, measured from the south-west corner of a block."""
        span = self.span
        east = (self.block.col - origin.col) * self.cell_width
        north = (self.block.row - origin.row) * self.cell_width
        size = np.array([*self.size, span.height])
        return MiniatureBox(size, middle=np.array([east, north, span.base]) + size / 2)

    def asset_names(self) -> dict[str, str]:
        """Return the name of the mesh and then of each texture, by their prefixes."""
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
        hashes = {MESH_PREFIX: content_hash(geometry, len(materials))}
        for face, material in enumerate(materials):
            hashes[colour_prefix(face)] = content_hash(material.colour, material.has_alpha)
            if material.emissive:
                hashes[emissive_prefix(face)] = content_hash(material.emissive)
        return hashes


def structure_materials(impostor: StoredImpostor) -> list[MiniatureMaterial]:
    """Return the materials of an impostor's structures, from their texture 1 on. Texture 0 is the ground's."""
    structures = impostor.viewer_data.structures
    if structures is None:
        return []
    emissive = impostor.faces[-1].emissive
    return [
        MiniatureMaterial(texture.asset, emissive, has_alpha=texture.alpha in (Alpha.CUTOUT, Alpha.BLENDED))
        for texture in structures.textures[1:]
    ]


def _ground_material_of(impostor: StoredImpostor) -> MiniatureMaterial:
    ground = impostor.faces[0]
    return MiniatureMaterial(ground.colour, ground.emissive)
