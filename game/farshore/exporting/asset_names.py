"""The names of exported assets, which follow John Nagle's maptools.

A name is `prefix_x_y_sizex_sizey_height_base_lod_group_water_hash`, with lengths in metres. The prefix is RM for a
mesh, RS for a sculpt map, and RT or RE with a face's number for its colour or emissive texture.
The hash follows the asset's content.

An asset's *lasting name* leaves out the height, base, group and water, since a change of those needs no new upload.
"""

import hashlib
import re
from typing import NamedTuple

from farshore.formats.grid import MAX_NAME_BYTES

MESH_PREFIX = "RM"
SCULPT_PREFIX = "RS"
HASH_DIGITS = 8

_NAME = re.compile(
    r"""(?P<prefix>R[MS]|R[TE]\d)
    _(?P<rectangle>\d+_\d+_\d+_\d+)
    _[-\d.]+_[-\d.]+  # height and base
    _(?P<lod>\d+)
    _\d+_[-\d.]+  # group and water
    _(?P<hash>[0-9a-f]{8})""",
    re.VERBOSE,
)


class NameFields(NamedTuple):
    """What the names of all of a miniature's assets share. Lengths are in metres."""

    corner: tuple[int, int]
    size: tuple[int, int]
    height: float
    base: float
    lod: int
    group: int
    water: float


def colour_prefix(face: int) -> str:
    """Return the prefix of a face's colour texture."""
    return f"RT{face}"


def emissive_prefix(face: int) -> str:
    """Return the prefix of the texture that a face shines with at night."""
    return f"RE{face}"


def content_hash(*inputs: object) -> str:
    """Return the hash for a name. Upload records hold it, so the `repr` of the inputs must never change."""
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:HASH_DIGITS]


def asset_name(prefix: str, fields: NameFields, digest: str) -> str | None:
    """Return an asset's name. One that is too long loses its decimals, then its group, and is None if still so."""
    rectangle = "_".join(map(str, (*fields.corner, *fields.size)))
    for decimals, group in ((2, fields.group), (0, fields.group), (0, 0)):
        span = f"{fields.height:.{decimals}f}_{fields.base:.{decimals}f}"
        name = f"{prefix}_{rectangle}_{span}_{fields.lod}_{group}_{fields.water:.{decimals}f}_{digest}"
        if len(name) <= MAX_NAME_BYTES:
            return name
    return None


def lasting_name(name: str) -> str | None:
    """Return the lasting name of an asset, or None unless the whole name is one of ours."""
    match = _NAME.fullmatch(name)
    return "_".join(match.group("prefix", "rectangle", "lod", "hash")) if match else None


def place_in(name: str) -> str | None:
    """Return the corner, size and lod in a name. All of a miniature's assets share those, whatever their age."""
    match = _NAME.match(name)
    return "_".join(match.group("rectangle", "lod")) if match else None
