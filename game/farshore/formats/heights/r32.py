"""OpenSimulator's .r32: little-endian float32 metres with no header, south row first."""

from farshore.formats.heights.headerless import read_samples
from farshore.formats.heights.heightmap import GRID_WATER, File, HeightMap, ReadOptions, from_floats

SAMPLE_BYTES = (4,)
_USUAL_SIDE = 256  # samples of an ordinary region


def read(file: File, name: str, options: ReadOptions) -> HeightMap:
    """Read an .r32 or .f32 file."""
    samples = read_samples(file, options, SAMPLE_BYTES)
    heightmap = from_floats(samples.view("<f4")[..., 0], options)
    heightmap.water = GRID_WATER
    if not options.samples and len(samples) != _USUAL_SIDE:
        heightmap.notes.append(f"read as a square of {len(samples)} samples; --samples WxH changes that")
    return heightmap
