"""The manifest of an export's folder, which says what lies there and which files Farshore may replace."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Container
from pathlib import Path
from typing import Final, Literal

import msgspec

from farshore.common.errors import FarshoreError

MANIFEST = "manifest.json"
WRITTEN_BY: Final = "Farshore"

_OPENING = b'{\n "written_by": "Farshore",'
_DIGEST_LINE = re.compile(r'^  "([^"\\]+)": "([0-9a-f]{64})"', re.MULTILINE)
_ASSET_FILE = re.compile(r"(?P<batch_and_asset>batch\d+/.+?)(?:_LOD\d|_PHYS)?\.\w+")


class ExportedObject(msgspec.Struct, omit_defaults=True):
    """The manifest's entry for one miniature. A target leaves out the fields that do not apply to it."""

    name: str
    lod: int
    assets: list[str] = []  # their names
    size: tuple[float, float, float] | None = None  # metres of its prim
    triangles: list[int] = []  # in each slot
    land_impact: float | None = None
    face_textures: list[str] = []  # the name of the texture to put on each face, after the upload
    masked_faces: list[int] = []  # those whose alpha mode must be set to masking, after the upload
    mask_cutoff: int | None = None  # the cutoff to give them, of 255
    table_region: str | None = None  # the region that an archive is to be loaded into
    batch: str | None = None  # the name of its folder
    files: list[str] = []  # all that hold a part of it


class ExportManifest(msgspec.Struct, omit_defaults=True):
    """The content of manifest.json. Files are named from the export's folder, with forward slashes."""

    written_by: Literal["Farshore"]
    files: dict[str, str]  # each one's SHA-256
    objects: list[ExportedObject]
    changing: dict[str, list[str]] = {}  # while files are moved in: the old and new SHA-256 of each
    made_from: dict[str, str] = {}  # for some files, a hash of their inputs, so that they need not be made again

    def without(self, names: Container[str]) -> "ExportManifest":
        """Return a copy without these files, and without the objects that need any of them."""
        files = {name: digest for name, digest in self.files.items() if name not in names}
        objects = [entry for entry in self.objects if entry.files and all(name in files for name in entry.files)]
        made_from = {name: inputs for name, inputs in self.made_from.items() if name in files}
        return ExportManifest(WRITTEN_BY, files, objects, made_from=made_from)

    def encoded(self) -> bytes:
        """Return the manifest as indented JSON."""
        return msgspec.json.format(msgspec.json.encode(self), indent=1)


def read_manifest(folder: Path) -> ExportManifest:
    """Return what earlier exports wrote into the folder, as far as it is still there."""
    manifest = _decode(folder / MANIFEST)
    for name, digests in manifest.changing.items():  # An export was killed while it moved these in.
        digest = file_digest(folder / name)
        if digest in digests:
            manifest.files[name] = digest
    _fill_in_files_of_objects(manifest)
    subfolders = {name.rpartition("/")[0] for name in manifest.files}
    present = {name for subfolder in subfolders for name in _files_in(folder, subfolder)}
    return manifest.without(manifest.files.keys() - present)


def file_digest(path: Path) -> str:
    """Return a file's SHA-256, or an empty string if there is no such file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def in_the_way(path: Path, remedy: str = "Move it, or choose another folder.") -> FarshoreError:
    """Return the error for a file that an export must not replace."""
    return FarshoreError(f"{path}: Farshore did not write this, or it has been changed. {remedy}")


def _files_in(folder: Path, subfolder: str) -> list[str]:
    """Return the files in a subfolder, as a manifest names them. One listing is far quicker than a test of each."""
    prefix = f"{subfolder}/" if subfolder else ""
    try:
        with os.scandir(folder / subfolder) as entries:
            return [prefix + entry.name for entry in entries if entry.is_file()]
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return []


def _decode(path: Path) -> ExportManifest:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return ExportManifest(WRITTEN_BY, files={}, objects=[])
    try:
        return msgspec.json.decode(content, type=ExportManifest)
    except (msgspec.DecodeError, UnicodeDecodeError):
        if not _OPENING.startswith(content[: len(_OPENING)]):
            raise in_the_way(path) from None
    # Version 0.1.0 wrote the manifest in place, so a full disk could cut it short. Its whole lines still hold.
    digests = dict(_DIGEST_LINE.findall(content.decode(errors="replace")))
    return ExportManifest(WRITTEN_BY, files=digests, objects=[])


def _fill_in_files_of_objects(manifest: ExportManifest) -> None:
    """Work out each object's files in a manifest of version 0.1.0, which did not list them."""
    files_of_asset = defaultdict(list)
    for name in manifest.files:
        if match := _ASSET_FILE.fullmatch(name):
            files_of_asset[match["batch_and_asset"]].append(name)
    for entry in manifest.objects:
        if entry.files:
            continue
        if entry.batch:
            entry.files = [name for asset in entry.assets for name in files_of_asset[f"{entry.batch}/{asset}"]]
        elif entry.land_impact is not None:
            entry.files = ["miniatures.oar", "miniatures.json"]
        else:
            entry.files = ["group.glb"]
