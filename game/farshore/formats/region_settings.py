"""A region's water and ground textures, as an archive and a simulator's database both state them."""

from collections.abc import Sequence
from typing import NamedTuple

from farshore.formats.errors import FormatError
from farshore.formats.heights.heightmap import GRID_WATER, MAX_HEIGHT

CORNERS = ("sw", "se", "nw", "ne")

# What OpenSimulator gives a new region.
DEFAULT_GROUND_TEXTURES = (
    "b8d3965a-ad78-bf43-699b-bff8eca6c975",
    "abb783e6-3e93-26c0-248a-247666855da3",
    "179cdabd-398a-9b6b-1391-4dc333ba321f",
    "beb169c7-11ea-fff2-efe5-0f24dc881df2",
)
DEFAULT_GROUND_MATERIALS = (
    "807ede15-6cf1-4fe5-8266-40b777cb7334",
    "017ca17a-3115-41c2-bc86-4b04b5441401",
    "d9b44852-5cc1-46b9-addc-d6a6b8074e07",
    "cf1f237e-8c56-4f75-8df8-dca043beeccc",
)
DEFAULT_START = 10.0  # metres
DEFAULT_RANGE = 60.0


class RegionSettings(NamedTuple):
    """A region's water, and the four textures that are blended over its ground by height.

    The blend begins at `starts` and spans `ranges`. Both are metres at the region's CORNERS.
    """

    water: float = GRID_WATER  # metres
    textures: tuple[str, ...] = DEFAULT_GROUND_TEXTURES  # UUIDs, lowest first
    starts: tuple[float, ...] = (DEFAULT_START,) * len(CORNERS)
    ranges: tuple[float, ...] = (DEFAULT_RANGE,) * len(CORNERS)
    materials: tuple[str | None, ...] = ()  # UUIDs of glTF materials that take the textures' places, if any does


def stated_settings(
    water: float,
    textures: Sequence[str | None],
    starts: Sequence[float],
    ranges: Sequence[float],
    materials: Sequence[str | None],
) -> RegionSettings:
    """Return the settings with these values. A texture that is None is the default one."""
    if not abs(water) <= MAX_HEIGHT:
        raise FormatError(f"its water is at {water:g} m.")
    chosen = tuple(texture or default for texture, default in zip(textures, DEFAULT_GROUND_TEXTURES, strict=True))
    applied = tuple(map(_applied_material, materials, chosen))
    return RegionSettings(water, chosen, tuple(starts), tuple(ranges), applied if any(applied) else ())


def _applied_material(material: str | None, texture: str) -> str | None:
    """Return a layer's material. The default one, which nobody chose, gives way to a texture that somebody did."""
    gives_way = material in DEFAULT_GROUND_MATERIALS and texture not in DEFAULT_GROUND_TEXTURES
    return None if gives_way or material == texture else material
