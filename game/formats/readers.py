"""Picks the reader for a file, and checks what it returns."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from game.errors import FarshoreError
from game.formats import hf2, png, r32
from game.formats.heightmap import MAX_HEIGHT, FormatError, HeightMap, ReadOptions

READERS: dict[str, Callable[[Path, ReadOptions], HeightMap]] = {
    ".r32": r32.read,
    ".f32": r32.read,
    ".png": png.read,
    ".hf2": hf2.read,
    ".hfz": hf2.read,
    ".hf2.gz": hf2.read,
}


def split_name(path: Path) -> tuple[str, str]:
    """The name without its extension, and the extension in lower case."""
    for extension in READERS:
        if path.name.lower().endswith(extension):
            return path.name[: -len(extension)], extension
    return path.stem, path.suffix.lower()


def read_heights(path: Path, options: ReadOptions) -> HeightMap:
    try:
        # Damaged files hold wild numbers; _check_values reports them.
        with np.errstate(all="ignore"):
            heightmap = _reader(path)(path, options)
            _check_values(heightmap)
    except FormatError as error:
        raise FarshoreError(f"{path}: {error}") from error
    return heightmap


def _reader(path: Path) -> Callable[[Path, ReadOptions], HeightMap]:
    if not path.exists():
        raise FormatError("no such file. Check the path.")
    extension = split_name(path)[1]
    if not path.is_file() or extension not in READERS:
        raise FormatError(f"not a kind of file that Farshore reads. It reads {', '.join(READERS)}.")
    if path.stat().st_size == 0:
        raise FormatError("the file is empty. Export or copy it again.")
    return READERS[extension]


def _check_values(heightmap: HeightMap) -> None:
    heights = heightmap.heights
    if not (heights.min() >= -MAX_HEIGHT and heights.max() <= MAX_HEIGHT):
        wild = heights[~(np.abs(heights) <= MAX_HEIGHT)]
        raise FormatError(
            f"{wild.size:,} of its values, such as {wild[0]:g}, are not heights within {MAX_HEIGHT:,.0f} m of "
            "zero. It is damaged, has voids or is another format: export it again with every sample filled."
        )
