"""Writers for the formats that Farshore reads, made from their descriptions alone."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

SAMPLES = Path(__file__).resolve().parents[2] / "shared" / "samples"
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the real sample files are not here")


def slope(width, height):
    """Rises 0.1 m a sample to the east and 0.02 to the north, so that any flip or swap shows."""
    y, x = np.mgrid[:height, :width]
    return (25 + 0.1 * x + 0.02 * y).astype(np.float32)


def write_r32(path, heights):
    heights.astype("<f4").tofile(path)
    return path


def write_png(path, heights, top, bits):
    values = np.rint(heights[::-1] / top * (2**bits - 1))
    Image.fromarray(values.astype(np.uint16 if bits == 16 else np.uint8)).save(path, "PNG")
    return path


def write_hf2(path, heights, spacing=1.0, side=64, precision=0.005):
    rows, cols = heights.shape
    data = struct.pack("<4sHIIHffI", b"HF2", 0, cols, rows, side, precision, spacing, 5) + b"extra"
    for y in range(0, rows, side):
        for x in range(0, cols, side):
            tile = heights[y : y + side, x : x + side]
            data += struct.pack("<ff", precision, tile.min())
            for row in np.rint((tile - tile.min()) / precision).astype(int):
                steps = np.diff(row)
                size = next(n for n in (1, 2, 4) if np.abs(steps).max(initial=0) < 2 ** (8 * n - 1))
                data += struct.pack("<Bi", size, row[0]) + steps.astype(f"<i{size}").tobytes()
    Path(path).write_bytes(gzip.compress(data) if str(path).lower().endswith("z") else data)
    return path


def contents(folder):
    """Every file under a folder with its bytes, to show that nothing changed."""
    return {
        p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file() and p.suffix != ".lock"
    }
