"""A *survey*: one region's heights as a script measured them on a grid, in the JSON of John Nagle's maptools.

A file may hold many surveys, each with its own name and place. So this is a kind of source, and is not in `table.py`.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import numpy as np

from farshore.common.arrays import Floats
from farshore.formats.errors import FormatError
from farshore.formats.grid import REGION_METRES
from farshore.formats.heights.heightmap import GRID_WATER, MAX_HEIGHT, check_size

_LINDEN_GRIDS = ("agni", "aditi")
_CHAT_LINE = re.compile(r"farshore\|([^\r\n]*)")  # A long string of heights goes on in the next line.
_SEPARATORS = re.compile(r"[\s,]*")
_BYTE_VALUES = 256


class Survey(NamedTuple):
    """One region's survey."""

    name: str
    cell: tuple[int, int]  # the column and row of its south-west cell
    cells: tuple[int, int]  # its columns and rows
    heights: Floats  # (rows, columns) float32, metres, row 0 south. Both edges of the region are included.
    water: float  # metres
    second_life: bool


class _SurveyJson(msgspec.Struct):
    """A survey as it is written. The fields are its keys, in lower case."""

    elevs: list[str]  # for each x, two hex digits for each y
    scale: float  # metres from a height of 0 to one of 256
    offset: float  # metres of a height of 0
    grid: str = "agni"
    size: tuple[float, float] | None = None  # metres
    name: str | None = None
    region_coords: tuple[float, float] | None = None  # metres
    water_lev: float = GRID_WATER
    # The form of 2020 has these keys instead, and the inverse of the scale.
    region: str = ""
    regioncoords: tuple[float, float] | None = None  # cells
    waterlev: float | None = None


def read_surveys(text: str) -> list[Survey]:
    """Read one JSON object, a list of them, one on each line, or the chat of scripts/survey.lsl."""
    text = "".join(_CHAT_LINE.findall(text)) or text
    try:
        objects = list(_json_objects(text))
        surveys = [_survey_of(msgspec.convert(fields, _SurveyJson, strict=False)) for fields in objects]
    except (ValueError, RecursionError, OverflowError, msgspec.ValidationError) as error:
        raise FormatError(f"it is not a whole terrain survey ({error}). Copy it again.") from error
    if not surveys:
        raise FormatError("it holds no survey. Copy it again.")
    return surveys


def _json_objects(text: str) -> Iterator[Any]:
    """Yield the JSON values that follow one another in a text, with lower-case keys. A list yields its items."""
    decoder = json.JSONDecoder(object_pairs_hook=lambda pairs: {key.lower(): value for key, value in pairs})
    position = 0
    while (gap := _SEPARATORS.match(text, position)) and gap.end() < len(text):
        value, position = decoder.raw_decode(text, gap.end())
        yield from value if isinstance(value, list) else [value]


def _survey_of(written: _SurveyJson) -> Survey:
    if written.region_coords:
        col, row = (metres / REGION_METRES for metres in written.region_coords)
        scale = written.scale
    elif written.regioncoords:
        col, row = written.regioncoords
        scale = 1 / written.scale if written.scale else 0.0
    else:
        raise ValueError("it has no region_coords")
    cols, rows = (metres / REGION_METRES for metres in written.size or (REGION_METRES, REGION_METRES))
    if any(cells % 1 for cells in (col, row, cols, rows)) or min(cols, rows) < 1:
        raise ValueError(f"its place and size are not multiples of {REGION_METRES} m")

    values = _decode_hex(written.elevs)
    water = written.water_lev if written.waterlev is None else written.waterlev
    if not all(abs(metres) <= MAX_HEIGHT for metres in (written.offset, written.offset + scale, water)):
        raise ValueError(f"its heights are not within {MAX_HEIGHT:,.0f} m of zero")
    return Survey(
        name=(written.name or written.region).strip() or f"{col:.0f},{row:.0f}",
        cell=(int(col), int(row)),
        cells=(int(cols), int(rows)),
        heights=(written.offset + scale / _BYTE_VALUES * values).astype(np.float32),
        water=water,
        second_life=written.grid.strip().lower() in _LINDEN_GRIDS,
    )


def _decode_hex(hex_columns: list[str]) -> np.ndarray:
    """Return (rows, columns) bytes from a string of hex digits for each column."""
    columns = [bytes.fromhex(column) for column in hex_columns]
    if len({len(column) for column in columns}) != 1:
        raise ValueError("the strings in its elevs differ in length")
    check_size(len(columns), len(columns[0]))
    return np.frombuffer(b"".join(columns), np.uint8).reshape(len(columns), -1).T
