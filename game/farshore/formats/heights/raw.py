"""The two formats that are called .raw: Linden's, of 13 bytes a sample, and a terrain editor's, which is an .r16.

Both have the north row first. A file's length tells them apart, since no square of one is as long as one of the other.
"""

import numpy as np

from farshore.formats.heights import r16
from farshore.formats.heights.headerless import read_samples
from farshore.formats.heights.heightmap import GRID_WATER, File, HeightMap, ReadOptions

_LINDEN_BYTES = 13
SAMPLE_BYTES = (_LINDEN_BYTES, *r16.SAMPLE_BYTES)

# The first bytes of a Linden sample. The others are about parcels.
_HEIGHT = 0
_MULTIPLIER = 1  # in 128ths
_WATER = 2  # metres


def read(file: File, name: str, options: ReadOptions) -> HeightMap:
    """Read a .raw file of either kind."""
    samples = read_samples(file, options, SAMPLE_BYTES)
    if samples.shape[2] != _LINDEN_BYTES:
        return r16.from_samples(samples, options)
    heights = np.multiply(samples[::-1, :, _HEIGHT], samples[::-1, :, _MULTIPLIER], dtype=np.float32)
    heights /= 128
    return HeightMap(heights, water=float(samples[0, 0, _WATER]) or GRID_WATER)
