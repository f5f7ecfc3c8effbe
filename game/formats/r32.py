"""OpenSimulator's .r32: little-endian float32 metres with no header, south row first."""

import math
from pathlib import Path

import numpy as np

from game.formats.heightmap import GRID_WATER, FormatError, HeightMap, ReadOptions, check_size


def read(path: Path, options: ReadOptions) -> HeightMap:
    size = path.stat().st_size
    side = math.isqrt(size // 4)
    width, height = options.samples or (side, side)
    if width * height * 4 != size:
        if options.samples:
            raise FormatError(
                f"{width} x {height} heights take {width * height * 4:,} bytes, and it has {size:,}. "
                "Check --samples, and that the file is whole."
            )
        raise FormatError(
            f"its {size:,} bytes are not a square of 4-byte heights, so it may be truncated. "
            "If it is whole but not square, give its size with --samples WIDTHxHEIGHT."
        )
    check_size(width, height)
    heights = np.fromfile(path, "<f4").reshape(height, width)
    notes = []
    if not options.samples and side != 256:
        notes.append(f"read as a square of {side} samples; --samples WIDTHxHEIGHT changes that")
    if options.range:
        low, high = options.range
        if not ((heights >= 0) & (heights <= 1)).all():
            raise FormatError("its values are not within 0..1, so they are metres already. Leave out --range.")
        heights = np.float32(low) + heights * np.float32(high - low)
    elif 0 <= heights.min() < heights.max() <= 1:
        notes.append("its heights all lie within 0..1 m; --range MIN,MAX scales them")
    return HeightMap(heights, water=GRID_WATER, notes=notes)
