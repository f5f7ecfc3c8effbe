"""A terrain editor's .r16: unsigned 16-bit values with no header, in either byte order, north row first."""

import numpy as np

from farshore.common.arrays import Bytes
from farshore.formats.heights.headerless import read_samples
from farshore.formats.heights.heightmap import File, HeightMap, ReadOptions, from_16_bits

SAMPLE_BYTES = (2,)
_TESTED_ROWS = 64  # enough to tell slopes from noise


def read(file: File, name: str, options: ReadOptions) -> HeightMap:
    """Read an .r16 file."""
    return from_samples(read_samples(file, options, SAMPLE_BYTES), options)


def from_samples(samples: Bytes, options: ReadOptions) -> HeightMap:
    """Return the terrain of (rows, columns, 2) bytes."""
    is_big_endian = _is_big_endian(samples)
    heightmap = from_16_bits(samples.view(">u2" if is_big_endian else "<u2")[..., 0], options)
    byte_order = "big-endian" if is_big_endian else "little-endian"
    row_order = "south row first" if options.flip else "north row first; --flip turns it over"
    heightmap.notes.append(f"read as unsigned, {byte_order}, {row_order}")
    return heightmap


def _is_big_endian(samples: Bytes) -> bool:
    """Guess the byte order. The wrong one turns every slope into noise, and little-endian wins unless that is clear."""
    some_rows = samples[:: max(len(samples) // _TESTED_ROWS, 1)]

    def roughness(dtype: str) -> float:
        values = some_rows.view(dtype)[..., 0].astype(int)
        return float(np.abs(np.diff(values)).mean())

    return roughness(">u2") < roughness("<u2") / 2 and bool(samples[..., 1].any())
