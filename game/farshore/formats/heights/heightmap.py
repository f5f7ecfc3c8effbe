"""What every terrain reader returns, and the rules that they share."""

import os
from dataclasses import dataclass, field
from typing import IO

import numpy as np

from farshore.common.arrays import Floats
from farshore.formats.errors import FormatError

MAX_SAMPLES = 16385 * 16385
MAX_HEIGHT = 30_000.0  # metres either side of zero; Olympus Mons fits
GRID_WATER = 20.0  # Second Life's and OpenSimulator's default
METRES_A_DEGREE = 60 * 1852.0
_NO_DATA = (-9999, -32767, -32768, -99999)

File = IO[bytes]


@dataclass(frozen=True)
class ReadOptions:
    """What the user says where a file cannot."""

    range: tuple[float, float] | None = None  # metres of the lowest and highest possible values
    samples: tuple[int, int] | None = None  # width and height of a file with no header
    spacing: float | None = None
    flip: bool = False  # the rows run the other way than the format's convention


@dataclass
class HeightMap:
    heights: Floats  # (rows, columns) float32, metres, row 0 south; NaN in a void
    spacing: tuple[float, float] = (1.0, 1.0)  # metres to the east and to the north
    water: float = 0.0  # what is usual for the format
    terraced: bool = False  # from 8-bit values
    ranged: bool = False  # whether --range was applied
    notes: list[str] = field(default_factory=list)  # what was assumed


def size_of(file: File) -> int:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return size


def check_size(width: int, height: int) -> None:
    if min(width, height) < 2:
        raise FormatError(f"it has {width} x {height} samples, and terrain needs at least 2 x 2.")
    if width * height > MAX_SAMPLES:
        raise FormatError(
            f"it has {width} x {height} samples, and the limit is {MAX_SAMPLES:,}. Split it into several files."
        )


def metres(values: np.ndarray, top: float, span: tuple[float, float]) -> Floats:
    """Values from 0 to `top`, stretched over the span."""
    heights: Floats = np.multiply(values, (span[1] - span[0]) / top, dtype=np.float32)
    heights += np.float32(span[0])
    return heights


def from_16_bits(values: np.ndarray, options: ReadOptions) -> HeightMap:
    """values: north row first."""
    if options.range is None:
        raise FormatError("a 16-bit file holds no scale. Give the metres of 0 and of 65535 with --range MIN,MAX.")
    return HeightMap(metres(values[::-1], 65535, options.range), ranged=True)


def from_floats(heights: Floats, options: ReadOptions) -> HeightMap:
    """Metres, unless they lie within 0..1 and the user gives a range. The usual marks for no data become voids."""
    if not np.fmin.reduce(heights, axis=None) > max(_NO_DATA):
        heights = np.where(np.isin(heights, _NO_DATA) | (heights < -3e38), np.float32(np.nan), heights)
    if not is_fraction(heights):
        return HeightMap(heights)
    if options.range:
        return HeightMap(metres(heights, 1, options.range), ranged=True)
    return HeightMap(heights, notes=["its heights all lie within 0..1 m; --range MIN,MAX scales them"])


def is_fraction(heights: Floats) -> bool:
    return bool(np.fmax.reduce(heights, axis=None) <= 1 and np.fmin.reduce(heights, axis=None) >= 0)
