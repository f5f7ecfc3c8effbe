"""Where a grid's regions lie, by a simulator's region files or by Robust's `regions` table."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from peewee import Value

from farshore.common.files import paths_in
from farshore.formats import layouts
from farshore.formats.errors import FormatError, reading
from farshore.formats.grid import REGION_METRES
from farshore.formats.layouts import ListedRegion
from farshore.formats.opensim.databases import Session
from farshore.formats.text import read_text
from farshore.formats.xml import parse_xml

_MAX_SIDE = 4096  # metres
_ENDINGS = (".ini", ".xml")

_Sections = Iterator[tuple[str, Mapping[str, str]]]  # each region's name, and its settings by their keys in lower case


def region_files_in(folder: Path) -> list[Path]:
    """Return the files in a folder that list regions."""
    paths = [path for path in paths_in(folder) if path.suffix.lower() in _ENDINGS and path.is_file()]
    return [path for path in paths if not path.name.startswith(".") and _lists_regions(path)]


def read_region_file(path: Path) -> list[ListedRegion]:
    """Return the regions of an .ini file or an old .xml one at the sizes that the server gives them, or of a table."""
    with reading(path):
        text = read_text(path)
        if path.suffix.lower() not in _ENDINGS:
            return layouts.read_csv(text).regions
        sections = _xml_sections(text) if path.suffix.lower() == ".xml" else layouts.ini_sections(text)
        return [layouts.listed_region(name, _with_running_size(fields)) for name, fields in sections]


def read_regions_table(session: Session, name: str) -> list[ListedRegion]:
    """Return the regions in Robust's table, or none if there is no such table. Its secrets are never selected."""
    table: Any = session.table(name)
    if table is None:
        return []
    if not all(hasattr(table, column) for column in ("regionname", "uuid", "locx", "locy")):
        raise FormatError(f"its table {name} lacks the regions' names, UUIDs or places.")
    later_columns = [getattr(table, column, Value(0)) for column in ("sizex", "sizey", "flags")]
    query = table.select(table.regionname, table.uuid, table.locx, table.locy, *later_columns)
    regions = []
    for region_name, uuid, east, north, width, depth, flags in session.rows(query.order_by(table.regionname)):
        fields = {
            "regionuuid": str(uuid),
            "location": f"{int(east or 0) // REGION_METRES},{int(north or 0) // REGION_METRES}",
            "sizex": str(width or 0),
            "sizey": str(depth or 0),
            "flags": str(flags),
        }
        if layouts.is_land(fields):
            regions.append(layouts.listed_region(region_name or str(uuid), fields))
    return regions


def _lists_regions(path: Path) -> bool:
    if path.suffix.lower() == ".ini":
        return layouts.is_regions_ini(path)
    with path.open("rb") as file:
        start = file.read(layouts.SNIFFED_BYTES)
    return b"sim_location_x" in start or b'"RegionUUID"' in start


def _xml_sections(text: str) -> _Sections:
    """Yield the regions of either of the two forms of XML that servers have read."""
    root = parse_xml(text.encode())
    for config in root.iter("Config"):
        fields = {
            "regionuuid": config.get("sim_UUID", ""),
            "location": f"{config.get('sim_location_x', '')},{config.get('sim_location_y', '')}",
            "sizex": config.get("sim_size_x", ""),
            "sizey": config.get("sim_size_y", ""),
        }
        yield config.get("sim_name", ""), fields
    for section in root.iter("Section"):
        yield section.get("Name", ""), {key.get("Name", "").lower(): key.get("Value", "") for key in section}


def _with_running_size(fields: Mapping[str, str]) -> Mapping[str, str]:
    """Return a region's settings as the server corrects them: a square of whole cells, by the shorter side."""
    sides = [fields.get(key) or "0" for key in ("sizex", "sizey")]
    if not all(side.isdecimal() and len(side) < 10 for side in sides):
        return fields
    metres = min(*map(int, sides), _MAX_SIDE) // REGION_METRES * REGION_METRES
    return {**fields, "sizex": str(metres), "sizey": str(metres)}
