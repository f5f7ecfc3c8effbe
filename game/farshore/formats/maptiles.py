"""The pictures of a grid's map: one for each cell, north up."""

import re

import numpy as np
from PIL import Image

from farshore.common.arrays import Bytes
from farshore.formats.pictures import decoding, open_picture

SIDE = 256
MAX_BYTES = 16 << 20
WATER = (29, 72, 96)


def tile_name(col: int, row: int) -> str:
    return f"map-1-{col}-{row}-objects.jpg"


def tile_place(name: str) -> tuple[int, int, int] | None:
    """Zoom, column and row. At zoom 1 a tile is one cell."""
    match = re.fullmatch(r"map-(\d)-(\d{1,8})-(\d{1,8})-objects\.(?:jpe?g|png)", name, re.IGNORECASE)
    return (int(match[1]), int(match[2]), int(match[3])) if match else None


def decode_tile(content: bytes) -> Bytes:
    """(SIDE, SIDE, 3), row 0 south."""
    with decoding():
        picture = open_picture(content).convert("RGB").resize((SIDE, SIDE), Image.Resampling.LANCZOS)
    return np.asarray(picture)[::-1]


def is_no_region(tile: Bytes) -> bool:
    """OpenSimulator answers with plain water there. A real region's sea shows its floor, so it is lighter."""
    return all(abs(int(extreme(tile[..., c])) - WATER[c]) <= 3 for c in range(3) for extreme in (np.min, np.max))
