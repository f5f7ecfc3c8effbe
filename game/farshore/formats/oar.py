"""Reading OpenSimulator's region archives (OARs), old and new, with one region or many.

An archive has a manifest, `assets/`, and a region's `settings/`, `terrains/` and `objects/`. Where it has several
regions, each has those three in a folder of its own under `regions/`.
"""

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
from farshore.formats.grid import REGION_METRES
from farshore.formats.heights.heightmap import GRID_WATER, ReadOptions
from farshore.formats.heights.readers import decode_heights, size_if_it_fits, split_name, without_voids
from farshore.formats.region_settings import CORNERS, DEFAULT_RANGE, DEFAULT_START, RegionSettings, stated_settings
from farshore.formats.xml import MAX_XML, Element, children, number_in, parse_xml, text_in

MANIFEST = "archive.xml"
MAX_REGION_CELLS = 64  # along a side; OpenSimulator allows 16
MAX_ASSET = 64 << 20  # bytes

Kind = Literal["manifest", "settings", "terrains", "objects", "texture", "mesh", "material"]

_REGION_FOLDERS: dict[str, Kind] = {"settings": "settings", "terrains": "terrains", "objects": "objects"}
# The bytes of each kind that is not XML. Terrain has the limit of any archive's member.
_MAX_BYTES_BY_KIND = {"terrains": math.inf, "texture": MAX_ASSET, "mesh": MAX_ASSET}
_ASSET_NAME = re.compile(r"(?P<uuid>[0-9a-f-]{36})_(?P<word>[a-z]+)\.\w+")
_ASSET_KINDS: dict[str, Kind] = {  # by the word in an asset's name
    "texture": "texture",
    "image": "texture",
    "mesh": "mesh",
    "material": "material",
    "prmat": "material",
}
_REGION_SIZE = re.compile(r"(\d{1,9})\s*,\s*(\d{1,9})")
_MAX_ONE_UNIT_LETTER = 0xFFFF  # A letter beyond this takes two units of UTF-16.


class Entry(NamedTuple):
    """A file in an archive that bears on how its regions look."""

    kind: Kind
    folder: str  # of its region; empty for an asset, and where the archive has only one region
    name: str  # an asset's UUID, or else the file's name
    member: Member

    @property
    def is_asset(self) -> bool:
        """Whether it is a texture, a mesh or a material, which all of the archive's regions share."""
        return self.kind in _ASSET_KINDS.values()

    def read(self) -> bytes:
        """Return the file's content, unless it is past the limit for its kind. Call this before taking the next."""
        limit = _MAX_BYTES_BY_KIND.get(self.kind, MAX_XML)
        if self.member.size > limit:
            raise FormatError(f"{self.name[:80]!r} in it has {self.member.size:,} bytes, and the limit is {limit:,}.")
        return self.member.read()


@dataclass
class ArchivedRegion:
    """One region of an archive."""

    folder: str  # as in `Entry`
    col: int = 0  # its place in the manifest's table of regions
    row: int = 0
    cells: tuple[int, int] | None = None  # its columns and rows
    name: str = ""  # A question mark in it may stand for any letter beyond ASCII.
    garbled_name: str = ""  # its name as the archive's paths have it, if that has question marks
    uuid: str | None = None  # Only an archive of several regions has it.


@dataclass
class ArchiveManifest:
    """What an archive holds."""

    saved: float | None = None  # Unix seconds
    has_assets: bool = True
    regions: list[ArchivedRegion] = field(default_factory=list)


def entries_of(path: Path) -> Iterator[Entry]:
    """Yield an archive's entries in its own order. They may all lie in one enclosing folder."""
    with closing(members_of(path)) as members:
        for member in members:
            if entry := _entry_of(member):
                yield entry


def read_manifest(path: Path) -> ArchiveManifest:
    """Return each region's name, place and size.

    Only the paths have the names, and in an old archive only the terrain has the size. So this reads on past the
    manifest until it knows all that, which is soon in an archive as OpenSimulator orders it.
    """
    manifest = None
    names: dict[str, str] = {}  # by the region's folder
    terrain_cells: dict[str, tuple[int, int]] = {}

    def is_known(region: ArchivedRegion) -> bool:
        return region.folder in names and (region.cells is not None or region.folder in terrain_cells)

    for entry in entries_of(path):
        if entry.kind == "manifest":
            manifest = _parse_manifest(entry.read())
        elif entry.kind == "settings":
            names[entry.folder] = Path(entry.name).stem
        elif entry.kind == "terrains":
            names.setdefault(entry.folder, split_name(entry.name).stem)
            if manifest is None or not all(region.cells for region in manifest.regions):
                with suppress(FormatError):  # The manifest may still come, and the import reads the terrain again.
                    terrain_cells[entry.folder] = _cells_of_terrain(entry)
        if manifest and all(map(is_known, manifest.regions)):
            break
    if manifest is None:
        raise FormatError(f"it has no {MANIFEST}, so it is no region archive. In OpenSimulator, run `save oar`.")

    for region in manifest.regions:
        in_paths = names.get(region.folder, "")
        region.name = _exact_name(in_paths, region.name)
        region.garbled_name = in_paths if "?" in in_paths else ""
        region.cells = region.cells or terrain_cells.get(region.folder, (1, 1))
    return manifest


def read_terrain(entry: Entry, cells: tuple[int, int] | None) -> Floats:
    """Return (rows, columns) metres with row 0 south. The region's `cells` give the shape of a file with no header."""
    expected = None
    if cells:
        cols, rows = cells
        expected = (cols * REGION_METRES, rows * REGION_METRES)
    options = ReadOptions(samples=size_if_it_fits(entry.name, entry.member.size, expected), spacing=1)
    try:
        heightmap = decode_heights(io.BytesIO(entry.read()), entry.name, options)
        return without_voids(heightmap).heights
    except FormatError as error:
        raise FormatError(f"its terrain {entry.name!r}: {error}") from error


def read_settings(content: bytes) -> RegionSettings:
    """Read a region's settings file. What it leaves out has OpenSimulator's default."""
    sections = children(parse_xml(content))
    terrain = children(sections.get("terrain"))
    ground = children(sections.get("groundtextures"))
    layers = range(1, 5)
    return stated_settings(
        water=number_in(terrain.get("waterheight"), GRID_WATER),
        textures=[uuid_in(text_in(ground.get(f"texture{number}"))) for number in layers],
        starts=[number_in(ground.get(f"elevationlow{corner}"), DEFAULT_START) for corner in CORNERS],
        ranges=[number_in(ground.get(f"elevationhigh{corner}"), DEFAULT_RANGE) for corner in CORNERS],
        materials=[uuid_in(text_in(ground.get(f"pbr{number}"))) for number in layers],
    )


def as_in_paths(name: str) -> str:
    """Return a name as OpenSimulator writes it in a path: a question mark for each UTF-16 unit beyond ASCII."""
    return "".join(letter if letter.isascii() else "?" * _utf16_units(letter) for letter in name)


def _utf16_units(letter: str) -> int:
    return 2 if ord(letter) > _MAX_ONE_UNIT_LETTER else 1


def _entry_of(member: Member) -> Entry | None:
    """Tell from its path what a file is. One that does not matter to Farshore gives None."""
    if not member.parts:
        return None
    *folders, file_name = [part.lower() for part in member.parts]
    if file_name.startswith("._"):  # macOS adds these when it packs a folder.
        return None
    if file_name == MANIFEST and len(folders) <= 1 and _REGION_FOLDERS.keys().isdisjoint(folders):
        return Entry("manifest", "", MANIFEST, member)
    asset = _ASSET_NAME.fullmatch(file_name)
    if asset and asset["word"] in _ASSET_KINDS and folders and folders[-1] == "assets":
        return Entry(_ASSET_KINDS[asset["word"]], "", asset["uuid"], member)
    for depth, folder in enumerate(folders):
        kind = _REGION_FOLDERS.get(folder)
        if kind and (kind == "terrains" or file_name.endswith(".xml")):
            is_one_of_many = depth >= 2 and folders[depth - 2] == "regions"
            region_folder = as_in_paths(member.parts[depth - 1]) if is_one_of_many else ""
            name = "/".join(member.parts[depth + 1 :])  # A region's name may have a slash in it.
            return Entry(kind, region_folder, name, member)
    return None


def _parse_manifest(content: bytes) -> ArchiveManifest:
    fields = children(parse_xml(content))
    creation = children(fields.get("creation_info"))
    manifest = ArchiveManifest(
        saved=number_in(creation.get("datetime"), 0) or None,
        has_assets=text_in(fields.get("assets_included")).lower() != "false",
    )
    for row, row_element in enumerate(fields.get("regions", ())):
        for col, region_element in enumerate(row_element):
            region = children(region_element)
            folder = text_in(region.get("dir"))
            if folder:  # A gap in the table has none.
                name = re.sub(r"^\d+_\d+_", "", folder)
                cells = _stated_cells(region)
                uuid = uuid_in(text_in(region.get("id")))
                manifest.regions.append(ArchivedRegion(as_in_paths(folder), col, row, cells, name, uuid=uuid))
    if not manifest.regions:
        manifest.regions.append(ArchivedRegion("", cells=_stated_cells(children(fields.get("region_info")))))
    return manifest


def _stated_cells(region: dict[str, Element]) -> tuple[int, int] | None:
    """Return a region's columns and rows, if the manifest states its size."""
    size = text_in(region.get("size_in_meters"))
    if not size:
        return None
    match = _REGION_SIZE.fullmatch(size)
    width, depth = map(int, match.groups()) if match else (0, 0)
    max_metres = MAX_REGION_CELLS * REGION_METRES
    if not all(0 < side <= max_metres and side % REGION_METRES == 0 for side in (width, depth)):
        raise FormatError(
            f"it gives a region the size {size[:40]!r}. Sizes are multiples of {REGION_METRES} m, and the limit is "
            f"{max_metres:,} m."
        )
    return width // REGION_METRES, depth // REGION_METRES


def _cells_of_terrain(entry: Entry) -> tuple[int, int]:
    depth, width = read_terrain(entry, None).shape
    return max(round(width / REGION_METRES), 1), max(round(depth / REGION_METRES), 1)


def _exact_name(in_paths: str, in_manifest: str) -> str:
    """Join two spellings of a name. Paths lose its letters beyond ASCII, and a manifest turns its spaces into `_`."""
    if not in_paths:
        return in_manifest.replace("_", " ")
    if as_in_paths(in_paths.replace(" ", "_")) != as_in_paths(in_manifest):
        return in_paths
    separators = iter(re.findall("[ _]", in_paths))
    return re.sub("_", lambda _: next(separators), in_manifest)
