"""Several files that are one terrain: `*_x0_y0.*`, `*_0_0.*`, or SRTM's degrees."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Mask, starts_of
from farshore.formats.errors import FormatError, reading
from farshore.formats.heights import hgt
from farshore.formats.heights.heightmap import MAX_SAMPLES, HeightMap, ReadOptions, check_size
from farshore.formats.heights.readers import decode_heights, split_name, without_voids

_LEAST_STRIDE = 64

Place = tuple[int, int]


class TileName(NamedTuple):
    stem: str  # the same for every tile of a set
    place: Place
    labelled: bool  # whether the name says which number is x


def tile_name(path: Path) -> TileName | None:
    stem, extension = split_name(path.name)
    if extension in (".hgt", ".hgt.zip"):
        corner = hgt.corner_of(stem)
        return corner and TileName("SRTM", corner, True)
    if match := re.fullmatch(
        r"(.*?)[-_ ]*x(-?\d{1,8})[-_ ]?y(-?\d{1,8})|(.*)_(\d{1,8})_(\d{1,8})", stem, re.IGNORECASE
    ):
        prefix, x, y = (group for group in match.groups() if group is not None)
        return TileName(prefix or "tiles", (int(x), int(y)), match[1] is not None)
    return None


def read_tiles(paths: Mapping[Path, TileName], options: ReadOptions) -> tuple[HeightMap, Mask | None]:
    """The joined heights, and which samples any tile gave, if some tiles are absent."""
    tiles: dict[Place, HeightMap] = {}
    total = 0
    for path, name in paths.items():
        with reading(path), path.open("rb") as file:
            if name.place in tiles:
                raise FormatError("another file is the same tile of its set. Remove one of them.")
            tiles[name.place] = decode_heights(file, path.name, options)
            if (total := total + tiles[name.place].heights.size) > MAX_SAMPLES:
                raise FormatError(f"its set has more than the limit of {MAX_SAMPLES:,} samples. Import a part of it.")
    first = next(iter(tiles.values()))
    # Some sets count in metres or pixels.
    places = np.array(list(tiles)) - np.min(list(tiles), axis=0)
    places //= np.where((steps := np.gcd.reduce(places)) >= _LEAST_STRIDE, steps, 1)
    with reading(path):
        own = {(x, y): tile.heights for (x, y), tile in zip(places.tolist(), tiles.values(), strict=True)}
        grids, reading_of_names = _best_arrangement(own, name)
        heights, given = _joined(grids)
    notes = [f"its {len(tiles)} tiles were joined{reading_of_names}"]
    notes += sorted(set.intersection(*(set(tile.notes) for tile in tiles.values())))
    spacing = float(np.mean([tile.spacing[0] for tile in tiles.values()])), first.spacing[1]
    with reading(path):
        return without_voids(
            replace(first, heights=heights, spacing=spacing, notes=notes)
        ), None if given.all() else given


def _best_arrangement(grids: dict[Place, Floats], name: TileName) -> tuple[dict[Place, Floats], str]:
    if name.stem == "SRTM":
        return grids, ""
    ways = {
        ", with y counting northward": {(x, y): grid for (x, y), grid in grids.items()},
        ", with y counting southward": {(x, -y): grid for (x, y), grid in grids.items()},
    }
    if not name.labelled:
        ways[", with the row first, counting northward"] = {(x, y): grid for (y, x), grid in grids.items()}
        ways[", with the row first, counting southward"] = {(x, -y): grid for (y, x), grid in grids.items()}
    best = min(ways, key=lambda way: _mismatch(ways[way]))
    if _mismatch(ways[best]) == np.inf:
        raise FormatError("the tiles of its set do not fit together. Import them one by one.")
    return ways[best], f"{best}, which fits their edges best"


def _seams(grids: Mapping[Place, Floats]) -> list[tuple[Floats, Floats]]:
    seams = [(grid[:, -1], grids[x + 1, y][:, 0]) for (x, y), grid in grids.items() if (x + 1, y) in grids]
    return seams + [(grid[-1], grids[x, y + 1][0]) for (x, y), grid in grids.items() if (x, y + 1) in grids]


def _mismatch(grids: Mapping[Place, Floats]) -> float:
    """Mean metres between the edges that meet."""
    seams = _seams(grids)
    if any(len(one) != len(other) for one, other in seams):
        return np.inf
    return (
        float(np.nan_to_num(np.abs(np.subtract(*map(np.concatenate, zip(*seams, strict=True))))).mean())
        if seams
        else 0.0
    )


def _joined(grids: Mapping[Place, Floats]) -> tuple[Floats, Mask]:
    """Tiles share their edges if their side is 2**k + 1, or is odd and those edges are the same."""
    places, shapes = np.array(list(grids))[:, ::-1], np.array([grid.shape for grid in grids.values()])
    places -= places.min(axis=0)
    side = int(shapes.max())
    shared = side % 2 and ((side - 1).bit_count() == 1 or side % 1200 == 1 or _mismatch(grids) < 1e-3)
    check_size(*((places.max(axis=0) * (shapes.max(axis=0) - 1) + 2).tolist()[::-1]))
    corners = np.empty_like(places)
    for axis in (0, 1):
        sizes = np.full(places[:, axis].max() + 1, shapes[:, axis].max())
        sizes[places[:, axis]] = shapes[:, axis]
        corners[:, axis] = starts_of(sizes - shared)[places[:, axis]]
    heights = np.full((corners + shapes).max(axis=0), np.nan, np.float32)
    given = np.zeros(heights.shape, bool)
    for (y, x), grid in zip(corners, grids.values(), strict=True):
        window = np.s_[y : y + grid.shape[0], x : x + grid.shape[1]]
        heights[window], given[window] = grid, True
    return heights, given
