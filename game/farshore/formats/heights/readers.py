"""Picks the reader for a file, and checks what it returns."""

import io
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from farshore.common.voids import filled
from farshore.formats.errors import FormatError, reading
from farshore.formats.heights import hf2, hgt, pictures, raw, terragen
from farshore.formats.heights.heightmap import GRID_WATER, MAX_HEIGHT, File, HeightMap, ReadOptions, size_of

# The most exact first, for choosing among copies of one terrain.
_READERS: dict[str, Callable[[File, ReadOptions], HeightMap]] = {
    **dict.fromkeys((".r32", ".f32"), raw.read_r32),
    **dict.fromkeys((".hf2", ".hfz", ".hf2.gz"), hf2.read),
    ".ter": terragen.read,
    ".raw": raw.read_raw,
    ".r16": raw.read_r16,
    **dict.fromkeys((".tif", ".tiff", ".png", ".bmp", ".gif", ".webp", ".jpg", ".jpeg"), pictures.read),
}
EXTENSIONS = (*_READERS, ".hgt", ".hgt.zip", ".zip")


def split_name(name: str) -> tuple[str, str]:
    """The name without its extension, and the extension in lower case."""
    extension = next((known for known in EXTENSIONS if name.lower().endswith(known)), Path(name).suffix.lower())
    return name[: len(name) - len(extension)], extension


def size_if_it_fits(name: str, length: int, size: tuple[int, int] | None) -> tuple[int, int] | None:
    """The width and height that are expected of a file, if it has no header and holds just that many samples."""
    widths = {".r32": (4,), ".f32": (4,), ".raw": (2, 13), ".r16": (2,)}.get(split_name(name)[1], ())
    return size if size and length / (size[0] * size[1]) in widths else None


def read_heights(path: Path, options: ReadOptions) -> HeightMap:
    with reading(path), path.open("rb") as file:
        return without_voids(decode_heights(file, path.name, options))


def decode_heights(file: File, name: str, options: ReadOptions) -> HeightMap:
    """Voids are still NaN."""
    if not size_of(file):
        raise FormatError("the file is empty. Export or copy it again.")
    extension = split_name(name)[1]
    if extension.endswith(".zip"):
        heightmap = hgt.read(*_unzipped(file), options)
    elif extension == ".hgt":
        heightmap = hgt.read(file, name, options)
    elif extension in _READERS:
        heightmap = _READERS[extension](file, options)
    else:
        raise FormatError(f"{extension or 'it'} is not a kind of terrain that Farshore reads.")
    _check_values(heightmap)
    if options.spacing:
        heightmap.spacing = options.spacing, options.spacing
    elif heightmap.spacing == (1, 1) and heightmap.water != GRID_WATER:
        heightmap.notes.append("its samples were taken to be 1 m apart; --spacing changes that")
    elif not all(0.01 < spacing <= 1e5 for spacing in heightmap.spacing):
        raise FormatError(f"its samples are {heightmap.spacing[0]:g} apart, which may be degrees. Give --spacing.")
    if options.flip:
        heightmap.heights = heightmap.heights[::-1]
    if options.range and not heightmap.ranged:
        heightmap.notes.append("its heights are metres already, so --range was not applied")
    return heightmap


def without_voids(heightmap: HeightMap) -> HeightMap:
    heights = heightmap.heights
    if np.isnan(heights.min()):
        voids = np.count_nonzero(np.isnan(heights))
        if voids == heights.size:
            raise FormatError("every sample is marked as having no data. Export it again.")
        heightmap.heights = filled(heights)
        heightmap.notes.append(f"{voids:,} samples ({voids / heights.size:.1%}) had no data, and were filled in")
    return heightmap


def _unzipped(file: File) -> tuple[File, str]:
    try:
        with zipfile.ZipFile(file) as packed:
            names = [name for name in packed.namelist() if name.lower().endswith(".hgt") and "/._" not in name]
            if len(names) != 1:
                raise FormatError(f"a .zip must hold one .hgt file, and this has {len(names)}. Unpack it first.")
            with packed.open(names[0]) as member:
                return io.BytesIO(member.read(hgt.MAX_BYTES + 1)), names[0]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
        raise FormatError(f"it is not a whole .zip file ({error}). Copy it again.") from error


def _check_values(heightmap: HeightMap) -> None:
    heights = heightmap.heights
    if np.fmin.reduce(heights, axis=None) < -MAX_HEIGHT or np.fmax.reduce(heights, axis=None) > MAX_HEIGHT:
        wild = heights[np.abs(heights) > MAX_HEIGHT]
        raise FormatError(
            f"{wild.size:,} of its values, such as {wild[0]:g}, are not heights within {MAX_HEIGHT:,.0f} m of "
            "zero. It is damaged or is another format: export it again."
        )
