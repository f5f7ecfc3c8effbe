"""Writers for the formats that Farshore reads, made from their descriptions alone."""

import gzip
import io
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "samples"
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
    data = bytearray(struct.pack("<4sHIIHffI", b"HF2", 0, cols, rows, side, precision, spacing, 29))
    data += struct.pack("<4s16sI", b"txt", b"note", 5) + b"extra"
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
        p.relative_to(folder): p.read_bytes()
        for p in Path(folder).rglob("*")
        if p.is_file() and p.suffix not in (".lock", ".verified")
    }


def write_llraw(path, heights):
    samples = np.zeros((*heights.shape, 13), np.uint8)
    samples[..., 1] = np.ceil(heights[::-1] * 128 / 255)
    samples[..., 0], samples[..., 2] = np.rint(heights[::-1] * 128 / samples[..., 1]), 20
    samples.tofile(path)
    return path


def write_r16(path, heights, top=100, order="<"):
    np.rint(heights[::-1] / top * 65535).astype(f"{order}u2").tofile(path)
    return path


def write_ter(path, heights, scale=1.0):
    rows, cols = heights.shape
    header = b"TERRAGENTERRAIN " + struct.pack(
        "<4sH2x4sH2x4sH2x", b"SIZE", min(rows, cols) - 1, b"XPTS", cols, b"YPTS", rows
    )
    header += struct.pack("<4s3f4sf4s2h", b"SCAL", *[scale] * 3, b"CRAD", 6370, b"ALTW", 400, 2)
    Path(path).write_bytes(header + np.rint((heights / scale - 2) * 65536 / 400).astype("<i2").tobytes() + b"EOF ")
    return path


def write_grey(path, heights):
    Image.fromarray(np.rint(heights[::-1] / 128 * 255).astype(np.uint8)).save(path)
    return path


def write_terrain_rgb(path, heights):
    steps = np.rint((heights[::-1] + 10_000) * 10).astype(int)
    Image.fromarray(np.dstack([steps >> 16, steps >> 8 & 255, steps & 255]).astype(np.uint8)).save(path)
    return path


def write_geotiff(path, heights, scale=(1.0, 1.0), north=0.0, degrees=False):
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    tags[33550], tags[33922] = (*scale, 0.0), (0.0, 0.0, 0.0, 10.0, north, 0.0)
    tags.tagtype[33550] = tags.tagtype[33922] = 12
    tags[34735], tags[42113] = (1, 1, 0, 1, 1024, 0, 1, 1 + degrees), "-12345"
    Image.fromarray(np.nan_to_num(heights[::-1], nan=-12345).astype(np.float32)).save(path, "TIFF", tiffinfo=tags)
    return path


def write_opensim_tiff(path, heights):
    Image.fromarray((heights + 256) / 4096).save(path)
    return path


def survey(heights, name="Vallone", cell=(1000, 1001), grid="agni"):
    """heights: 65 x 65."""
    low, span = float(heights.min()), float(np.ptp(heights))
    steps = np.floor(256 * (heights - low) / span).clip(0, 255).astype(np.uint8)
    place = {"grid": grid, "name": name, "region_coords": [cell[0] * 256, cell[1] * 256]}
    return place | {
        "elevs": [bytes(column).hex() for column in steps.T],
        "scale": span,
        "offset": low,
        "water_lev": 22.5,
    }


def map_tile(land=(200, 40, 40), sea=(50, 81, 99)):
    """Land in the north-west quarter."""
    pixels = np.full((256, 256, 3), sea, np.uint8)
    pixels[:128, :128] = land
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=90)
    return file.getvalue()


def ground(farshore, *places):
    options = [word for x, y in places for word in ("--at", f"{x},{y}")]
    return [point["ground"] for point in farshore("info", "w", "--json", *options).json["points"]]


def regions(farshore):
    return {r["name"]: (r["x"] / 256, r["y"] / 256) for r in farshore("info", "w", "--json").json["regions"]}


def picture(farshore, at, look, *words, size="200x200", world="w"):
    """The colours and distances of a shot at noon."""
    at, look = (",".join(map(str, numbers)) for numbers in (at, look))
    words = "--at", at, "--look", look, "--size", size, "--time", "12:00", "--fov", 90, *words
    outcome = farshore("shot", world, "-o", "s.png", "--depth", "d.npy", *words)
    assert (outcome.code, outcome.err) == (0, "")
    with Image.open("s.png") as shot:
        return np.asarray(shot).astype(int), np.load("d.npy")
