"""Several files that are one terrain: `*_x0_y0.*`, `*_0_0.*`, or SRTM's degrees."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from game.arrays import Floats, Mask
from game.formats.errors import FormatError, reading
from game.formats.heights import hgt
from game.formats.heights.heightmap import HeightMap, ReadOptions, check_size
from game.formats.heights.readers import decode_heights, split_name, without_voids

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
        r"(.*?)[-_ ]*x(-?\d{1,6})[-_ ]?y(-?\d{1,6})|(.*)_(\d{1,6})_(\d{1,6})", stem, re.IGNORECASE
    ):
        prefix, x, y = (group for group in match.groups() if group is not None)
        return TileName(prefix or "tiles", (int(x), int(y)), match[1] is not None)
    return None


def read_tiles(paths: Mapping[Path, TileName], options: ReadOptions) -> tuple[HeightMap, Mask | None]:
    """The joined heights, and which samples any tile gave, if some tiles are absent."""
    tiles: dict[Place, HeightMap] = {}
    (west, south), (east, north) = (extreme([n.place for n in paths.values()], axis=0) for extreme in (np.min, np.max))
    for path, name in paths.items():
        with reading(path), path.open("rb") as file:
            tile = decode_heights(file, path.name, options)
            first = next(iter(tiles.values()), tile)
            rows, cols = first.heights.shape
            if tile.heights.shape != (rows, cols):
                raise FormatError(f"the other tiles of its set are {cols} x {rows} samples. Import it by itself.")
            if name.place in tiles:
                raise FormatError("another file is the same tile of its set. Remove one of them.")
            check_size(int(east - west + 1) * (cols - 1) + 1, int(north - south + 1) * (rows - 1) + 1)
            tiles[name.place] = tile
    grids, reading_of_names = _best_arrangement({place: tile.heights for place, tile in tiles.items()}, name)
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
    return ways[best], f"{best}, which fits their edges best"


def _mismatch(grids: Mapping[Place, Floats]) -> float:
    """Mean metres between the edges that meet."""
    steps = [grid[:, -1] - grids[x + 1, y][:, 0] for (x, y), grid in grids.items() if (x + 1, y) in grids]
    steps += [grid[-1] - grids[x, y + 1][0] for (x, y), grid in grids.items() if (x, y + 1) in grids]
    return float(np.nan_to_num(np.abs(np.concatenate(steps))).mean()) if steps else 0.0


def _joined(grids: Mapping[Place, Floats]) -> tuple[Floats, Mask]:
    """Tiles with an odd side, such as 2**k + 1, share their edges."""
    shape = np.array(next(iter(grids.values())).shape)
    places = np.array(list(grids))[:, ::-1]
    corners = (places - places.min(axis=0)) * (shape - shape % 2)
    heights = np.full(corners.max(axis=0) + shape, np.nan, np.float32)
    given = np.zeros(heights.shape, bool)
    for (y, x), grid in zip(corners, grids.values(), strict=True):
        window = np.s_[y : y + shape[0], x : x + shape[1]]
        heights[window], given[window] = grid, True
    return heights, given
