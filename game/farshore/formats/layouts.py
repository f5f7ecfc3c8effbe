"""Where named regions lie: OpenSimulator's Regions.ini, or a CSV."""

import configparser
import csv
import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from farshore.formats.errors import FormatError

_REGION = 256  # metres
_NOT_LAND = 128 | 512  # the grid table's flags for a reservation and a hypergrid link
_LEAST_METRES = 16384  # no grid's regions lie this many cells out
_SECTION = re.compile(r"^\[\s*(.+?)\s*\]\s*(?:[;#].*)?$")
_NUMBERS = ("x", "y", "sizex", "sizey")
_COLUMNS = {
    "name": ("name", "regionname", "region", "simname"),
    "x": ("x", "locx", "locationx", "gridx", "col", "column"),
    "y": ("y", "locy", "locationy", "gridy", "row"),
    "location": ("location",),
    "sizex": ("sizex", "width", "size"),
    "sizey": ("sizey", "height", "size"),
    "flags": ("flags",),
}


class NoColumnsError(FormatError):
    """It may be some other table."""


class ListedRegion(NamedTuple):
    name: str
    col: int
    row: int
    cols: int
    rows: int


def is_regions_ini(path: Path) -> bool:
    """OpenSimulator has many other .ini files, in any encoding."""
    with path.open("rb") as file:
        return bool(re.search(rb"(?im)^[ \t]*(location|regionuuid)[ \t]*[=:]", file.read(1 << 20).replace(b"\0", b"")))


def read_ini(text: str) -> list[ListedRegion]:
    # Nini, which OpenSimulator uses, knows no continuation lines. Numbers keep sections of one name apart.
    lines = [_SECTION.sub(rf"[{number} \1]", line.strip()) for number, line in enumerate(text.splitlines())]
    parser = configparser.ConfigParser(interpolation=None, allow_no_value=True, strict=False)
    try:
        parser.read_file(lines, "it")
    except configparser.Error as error:
        raise FormatError(f"it is not a valid .ini file. {' '.join(error.message.split())}") from error
    regions = []
    for name in parser.sections():
        values = {key: re.split("[;#]", value or "")[0].strip(" \t\"'") for key, value in parser[name].items()}
        if "location" in values or "regionuuid" in values:
            regions.append(_listed(name.partition(" ")[2], values))
    if not regions:
        raise FormatError("it lists no region. Each needs a [Name] line and a Location, such as 1000,1000.")
    return regions


def read_csv(text: str) -> tuple[list[ListedRegion], list[str]]:
    """The regions, and what was assumed. With no header, the columns are name, x, y, and sizes if any."""
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in text.splitlines()[:20]))
    try:
        table = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        rows = [[" ".join(field.split()) for field in row] for row in table if "".join(row).strip()]
    except csv.Error as error:
        raise FormatError(f"it is not a valid CSV file ({error}).") from error
    header, places, rows = _columns([row for row in rows if not row[0].startswith("#")])
    records = [
        {key: _without_grouping(row[i]) if key in _NUMBERS else row[i] for key, i in places.items() if i < len(row)}
        for row in rows
    ]
    regions = [
        _listed(record.get("name", ""), {"location": f"{record.get('x', '')},{record.get('y', '')}"} | record)
        for record in records
        if not (record.get("flags", "").isdecimal() and int(record["flags"][:10]) & _NOT_LAND)
    ]
    if not regions:
        raise FormatError("it lists no region.")
    numbers = [number for region in regions for number in (region.col, region.row)]
    if any(number % _REGION for number in numbers) or not ("locx" in header or max(numbers) >= _LEAST_METRES):
        return regions, []
    in_cells = [region._replace(col=region.col // _REGION, row=region.row // _REGION) for region in regions]
    return in_cells, ["its places were read as metres, as in a grid's regions table"]


def _columns(rows: list[list[str]]) -> tuple[list[str], dict[str, int], list[list[str]]]:
    """The header, which may stand under a title; the place of each column that we know; and the rows below."""
    for number, row in enumerate(rows[:10]):
        header = [re.sub("[^a-z]", "", field.lower()) for field in row]
        places = {key: header.index(name) for key, names in _COLUMNS.items() for name in names[::-1] if name in header}
        if "name" in places and (places.keys() >= {"x", "y"} or "location" in places):
            return header, places, rows[number + 1 :]
    if rows and len(rows[0]) >= 3 and rows[0][1][:1].isdecimal():
        return [], {key: index for index, key in enumerate(("name", *_NUMBERS))}, rows
    raise NoColumnsError("it needs the columns name, x and y, and may have sizeX and sizeY.")


def _without_grouping(number: str) -> str:
    return re.sub(r"\D", "", number) if re.fullmatch(r"\d{1,3}(?:[,. ']\d{3})+", number) else number


def _listed(name: str, values: Mapping[str, str]) -> ListedRegion:
    if not name:
        raise FormatError("one of its regions has no name.")
    location = values.get("location", "")
    if not (place := re.fullmatch(r"[<(]?\s*(\d{1,10})(?:\.00?)?\s*,\s*(\d{1,10})(?:\.00?)?\s*[>)]?", location)):
        raise FormatError(f"the Location of {name!r} is {location!r}. It should be two numbers, such as 1000,1000.")
    cols, rows = (_cells(name, values.get(key, "")) for key in ("sizex", "sizey"))
    return ListedRegion(name, int(place[1]), int(place[2]), cols, rows)


def _cells(name: str, size: str) -> int:
    match = re.fullmatch(r"(\d{1,10})(?:\.00?)?", size or "0")
    if not match or int(match[1]) % _REGION:
        raise FormatError(f"{name!r} has a size of {size!r}. It should be metres, in multiples of {_REGION}.")
    return int(match[1]) // _REGION or 1
