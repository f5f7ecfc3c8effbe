"""OpenSimulator's region archives, old and new, with one region or many."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from farshore.common.arrays import Floats
from farshore.common.uuids import uuid_in
from farshore.formats.archive_members import Member, members_of
from farshore.formats.errors import FormatError
from farshore.formats.heights.heightmap import GRID_WATER, MAX_HEIGHT, ReadOptions
from farshore.formats.heights.readers import decode_heights, size_if_it_fits, split_name, without_voids
from farshore.formats.xml import MAX_XML, Element, children, number_in, parse_xml, text_in

MANIFEST = "archive.xml"
REGION = 256  # metres
MAX_REGION_CELLS = 64  # a side; OpenSimulator allows 16
MAX_ASSET = 64 << 20  # bytes

Kind = Literal["manifest", "settings", "terrains", "objects", "texture", "mesh"]

_FOLDERS: dict[str, Kind] = {"settings": "settings", "terrains": "terrains", "objects": "objects"}
_ASSET = re.compile(r"([0-9a-f-]{36})_(?:(mesh)\.llmesh|texture\.\w+|image\.\w+)")
_DEFAULT_GROUND = (
    "b8d3965a-ad78-bf43-699b-bff8eca6c975",
    "abb783e6-3e93-26c0-248a-247666855da3",
    "179cdabd-398a-9b6b-1391-4dc333ba321f",
    "beb169c7-11ea-fff2-efe5-0f24dc881df2",
)
_CORNERS = ("sw", "se", "nw", "ne")


class Entry(NamedTuple):
    kind: Kind
    folder: str  # of its region; empty where the archive has only one
    name: str  # an asset's UUID, or else the file's name
    member: Member

    @property
    def is_asset(self) -> bool:
        """Whether it is a texture or a mesh, which all of the archive's regions share."""
        return self.kind in ("texture", "mesh")

    def read(self) -> bytes:
        limit = {"terrains": math.inf, "texture": MAX_ASSET, "mesh": MAX_ASSET}.get(self.kind, MAX_XML)
        if self.member.size > limit:
            raise FormatError(f"{self.name[:80]!r} in it has {self.member.size:,} bytes, and the limit is {limit:,}.")
        return self.member.read()


@dataclass
class ArchivedRegion:
    """One region of an archive."""

    folder: str
    col: int = 0
    row: int = 0
    cells: tuple[int, int] | None = None
    name: str = ""  # a question mark in it may stand for any letter beyond ASCII
    garbled_name: str = ""  # its name as the archive's paths have it, if that has question marks


@dataclass
class ArchiveManifest:
    saved: float | None = None  # Unix seconds
    has_assets: bool = True
    regions: list[ArchivedRegion] = field(default_factory=list)


class RegionSettings(NamedTuple):
    water: float = GRID_WATER
    textures: tuple[str, ...] = _DEFAULT_GROUND  # lowest first
    starts: tuple[float, ...] = (10.0,) * 4  # metres, at the corners: south-west, south-east, north-west, north-east
    ranges: tuple[float, ...] = (60.0,) * 4


def entries_of(path: Path) -> Iterator[Entry]:
    """What bears on the look of the regions, in the archive's own order. All may lie in one enclosing folder."""
    with closing(members_of(path)) as members:
        for member in members:
            if entry := _entry(member):
                yield entry


def read_manifest(path: Path) -> ArchiveManifest:
    """Each region's name, place and size. This stops early in an archive as OpenSimulator orders it."""
    manifest, names, sizes = None, dict[str, str](), dict[str, tuple[int, int]]()
    for entry in entries_of(path):
        if entry.kind == "manifest":
            manifest = _manifest(parse_xml(entry.read()))
        elif entry.kind == "settings":
            names[entry.folder] = Path(entry.name).stem
        elif entry.kind == "terrains":
            names.setdefault(entry.folder, split_name(entry.name)[0])
            if not (manifest and all(region.cells for region in manifest.regions)):
                with suppress(FormatError):  # the manifest may still come, and the import reads it again
                    rows, cols = read_terrain(entry, None).shape
                    sizes[entry.folder] = max(round(cols / REGION), 1), max(round(rows / REGION), 1)
        if manifest and all(r.folder in names and (r.cells or r.folder in sizes) for r in manifest.regions):
            break
    if manifest is None:
        raise FormatError(f"it has no {MANIFEST}, so it is no region archive. In OpenSimulator, run `save oar`.")
    for region in manifest.regions:
        in_paths = names.get(region.folder, "")
        region.name = _exact_name(in_paths, region.name)
        region.garbled_name = in_paths if "?" in in_paths else ""
        region.cells = region.cells or sizes.get(region.folder, (1, 1))
    return manifest


def read_terrain(entry: Entry, cells: tuple[int, int] | None) -> Floats:
    samples = size_if_it_fits(entry.name, entry.member.size, cells and (cells[0] * REGION, cells[1] * REGION))
    try:
        file = io.BytesIO(entry.read())
        return without_voids(decode_heights(file, entry.name, ReadOptions(None, samples, 1))).heights
    except FormatError as error:
        raise FormatError(f"its terrain {entry.name!r}: {error}") from error


def read_settings(content: bytes) -> RegionSettings:
    sections, default = children(parse_xml(content)), RegionSettings()
    ground = children(sections.get("groundtextures"))
    water = number_in(children(sections.get("terrain")).get("waterheight"), default.water)
    if abs(water) > MAX_HEIGHT:
        raise FormatError(f"its water is at {water:g} m.")
    return RegionSettings(
        water,
        tuple(uuid_in(text_in(ground.get(f"texture{n + 1}"))) or usual for n, usual in enumerate(default.textures)),
        tuple(number_in(ground.get(f"elevationlow{corner}"), default.starts[0]) for corner in _CORNERS),
        tuple(number_in(ground.get(f"elevationhigh{corner}"), default.ranges[0]) for corner in _CORNERS),
    )


def _entry(member: Member) -> Entry | None:
    parts, lower = member.parts, [part.lower() for part in member.parts]
    if not parts or parts[-1].startswith("._"):  # what macOS adds when it repacks
        return None
    if lower[-1] == MANIFEST and len(parts) <= 2 and lower[0] not in _FOLDERS:
        return Entry("manifest", "", MANIFEST, member)
    if lower[-2:-1] == ["assets"] and (asset := _ASSET.fullmatch(lower[-1])):
        return Entry("mesh" if asset[2] else "texture", "", asset[1], member)
    for depth, part in enumerate(lower[:-1]):
        if part in _FOLDERS and (part == "terrains" or lower[-1].endswith(".xml")):
            folder = as_in_paths(parts[depth - 1]) if depth >= 2 and lower[depth - 2] == "regions" else ""
            return Entry(_FOLDERS[part], folder, "/".join(parts[depth + 1 :]), member)
    return None


def _manifest(root: Element) -> ArchiveManifest:
    fields = children(root)
    saved = number_in(children(fields.get("creation_info")).get("datetime"), 0) or None
    manifest = ArchiveManifest(saved, text_in(fields.get("assets_included")).lower() != "false")
    for row, line in enumerate(fields.get("regions", ())):
        for col, region in enumerate(map(children, line)):
            if folder := text_in(region.get("dir")):
                name = re.sub(r"^\d+_\d+_", "", folder)
                manifest.regions.append(ArchivedRegion(as_in_paths(folder), col, row, _cells(region), name))
    if not manifest.regions:
        manifest.regions.append(ArchivedRegion("", cells=_cells(children(fields.get("region_info")))))
    return manifest


def _cells(fields: dict[str, Element]) -> tuple[int, int] | None:
    if not (size := text_in(fields.get("size_in_meters"))):
        return None
    match = re.fullmatch(r"(\d{1,9})\s*,\s*(\d{1,9})", size)
    if not match or not all(0 < int(m) <= MAX_REGION_CELLS * REGION and int(m) % REGION == 0 for m in match.groups()):
        raise FormatError(
            f"it gives a region the size {size[:40]!r}. Sizes are multiples of {REGION} m, and the limit is "
            f"{MAX_REGION_CELLS * REGION:,} m."
        )
    return int(match[1]) // REGION, int(match[2]) // REGION


def _exact_name(in_paths: str, in_manifest: str) -> str:
    """Join two spellings of a name. Paths lose its letters beyond ASCII, and a manifest turns its spaces into `_`."""
    if not in_paths:
        return in_manifest.replace("_", " ")
    if as_in_paths(in_paths.replace(" ", "_")) != as_in_paths(in_manifest):
        return in_paths
    separators = iter(re.findall("[ _]", in_paths))
    return re.sub("_", lambda _: next(separators), in_manifest)


def as_in_paths(name: str) -> str:
    """Return a name as OpenSimulator writes it in a path: a question mark for each UTF-16 unit beyond ASCII."""
    return "".join(letter if letter.isascii() else "?" * (1 + (ord(letter) > 0xFFFF)) for letter in name)
