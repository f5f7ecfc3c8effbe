"""Files with no header: float32 .r32, Linden's 13-byte .raw, and 16-bit .raw or .r16."""

import math

import numpy as np

from farshore.formats.errors import FormatError
from farshore.formats.heights.heightmap import (
    GRID_WATER,
    File,
    HeightMap,
    ReadOptions,
    check_size,
    from_16_bits,
    from_floats,
    size_of,
)

_LINDEN = 13  # bytes a sample


def read_r32(file: File, options: ReadOptions) -> HeightMap:
    """Little-endian metres, south row first."""
    samples = _samples(file, options, 4)
    heightmap = from_floats(samples.view("<f4")[..., 0], options)
    heightmap.water = GRID_WATER
    if not options.samples and len(samples) != 256:
        heightmap.notes.append(f"read as a square of {len(samples)} samples; --samples WxH changes that")
    return heightmap


def read_raw(file: File, options: ReadOptions) -> HeightMap:
    """No square of 13-byte samples has the size of one of 2-byte samples."""
    samples = _samples(file, options, _LINDEN, 2)
    if samples.shape[2] == 2:
        return _sixteen_bits(samples, options)
    heights = np.multiply(samples[::-1, :, 0], samples[::-1, :, 1], dtype=np.float32)
    heights /= 128
    return HeightMap(heights, water=float(samples[0, 0, 2]) or GRID_WATER)


def read_r16(file: File, options: ReadOptions) -> HeightMap:
    return _sixteen_bits(_samples(file, options, 2), options)


def _sixteen_bits(samples: np.ndarray, options: ReadOptions) -> HeightMap:
    """Editors offer both byte orders. The wrong one turns every slope into noise."""
    middle = samples[:: max(len(samples) // 64, 1)]
    roughness = {order: np.abs(np.diff(middle.view(order)[..., 0].astype(int))).mean() for order in ("<u2", ">u2")}
    big = roughness[">u2"] < roughness["<u2"] / 2 and samples[..., 1].any()
    heightmap = from_16_bits(samples.view(">u2" if big else "<u2")[..., 0], options)
    heightmap.notes.append(
        f"read as unsigned, {'big' if big else 'little'}-endian, "
        + ("south row first" if options.flip else "north row first; --flip turns it over")
    )
    return heightmap


def _samples(file: File, options: ReadOptions, *widths: int) -> np.ndarray:
    """(rows, columns, bytes), for the first of these sample widths that fits the file."""
    size = size_of(file)
    for width in widths:
        cols, rows = options.samples or (math.isqrt(size // width),) * 2
        if cols * rows * width == size:
            check_size(cols, rows)
            return np.frombuffer(file.read(), np.uint8).reshape(rows, cols, width)
    kinds = " or ".join(f"{width}-byte" for width in widths)
    if options.samples:
        raise FormatError(
            f"its {size:,} bytes are not {cols} x {rows} {kinds} heights. Check its size, and that the file is whole."
        )
    raise FormatError(
        f"its {size:,} bytes are not a square of {kinds} heights, so it may be truncated. "
        "If it is whole but not square, give its size with --samples WxH."
    )
