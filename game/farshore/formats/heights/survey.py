"""The terrain survey of Nagle's maptools: JSON, with one string of hex digits for each x."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import numpy as np

from farshore.common.arrays import Floats
from farshore.formats.errors import FormatError
from farshore.formats.heights.heightmap import GRID_WATER, MAX_HEIGHT, check_size

_REGION = 256  # metres
_LINDEN_GRIDS = ("agni", "aditi")
_BETWEEN = re.compile(r"[\s,]*")


class Survey(NamedTuple):
    name: str
    cell: tuple[int, int]
    cells: tuple[int, int]
    heights: Floats  # row 0 south. Both edges of the region are included
    water: float
    second_life: bool


class _Record(msgspec.Struct):
    elevs: list[str]
    scale: float
    offset: float
    grid: str = _LINDEN_GRIDS[0]
    size: tuple[float, float] | None = None
    name: str | None = None
    region_coords: tuple[float, float] | None = None
    water_lev: float = GRID_WATER
    # The form of 2020.
    region: str = ""
    regioncoords: tuple[float, float] | None = None
    waterlev: float | None = None


def read_surveys(text: str) -> list[Survey]:
    """One object, a list of them, one on each line, or the chat of scripts/survey.lsl."""
    text = "".join(re.findall(r"farshore\|(.*)", text)) or text
    try:
        found = [record for value in _values(text) for record in (value if isinstance(value, list) else [value])]
        surveys = [_survey(msgspec.convert(record, _Record, strict=False)) for record in found]
    except (ValueError, RecursionError, OverflowError, msgspec.ValidationError) as error:
        raise FormatError(f"it is not a whole terrain survey ({error}). Copy it again.") from error
    if not surveys:
        raise FormatError("it holds no survey. Copy it again.")
    return surveys


def _values(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(object_pairs_hook=lambda pairs: {key.lower(): value for key, value in pairs})
    end = 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        value, end = decoder.raw_decode(text, gap.end())
        yield value


def _survey(record: _Record) -> Survey:
    if record.region_coords:
        (x, y), scale = (metres / _REGION for metres in record.region_coords), record.scale
    elif record.regioncoords:
        (x, y), scale = record.regioncoords, 1 / record.scale if record.scale else 0.0
    else:
        raise ValueError("it has no region_coords")
    width, height = (metres / _REGION for metres in record.size or (_REGION, _REGION))
    if x % 1 or y % 1 or width % 1 or height % 1 or min(width, height) < 1:
        raise ValueError(f"its place and size are not multiples of {_REGION} m")
    columns = [bytes.fromhex(column) for column in record.elevs]
    if len({len(column) for column in columns}) != 1:
        raise ValueError("the strings in its elevs differ in length")
    check_size(len(columns), len(columns[0]))
    water = record.water_lev if record.waterlev is None else record.waterlev
    if not all(abs(value) <= MAX_HEIGHT for value in (record.offset, record.offset + scale, water)):
        raise ValueError(f"its heights are not within {MAX_HEIGHT:,.0f} m of zero")
    values = np.frombuffer(b"".join(columns), np.uint8).reshape(len(columns), -1).T
    heights = (record.offset + scale / 256 * values).astype(np.float32)
    name = (record.name or record.region).strip() or f"{x:.0f},{y:.0f}"
    return Survey(
        name, (int(x), int(y)), (int(width), int(height)), heights, water, record.grid.strip().lower() in _LINDEN_GRIDS
    )
