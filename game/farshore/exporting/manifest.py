"""The manifest of an export's folder, which says what lies there and which files Farshore may replace."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Container
from pathlib import Path
from typing import Any, Literal

import msgspec

from farshore.common.errors import FarshoreError

MANIFEST = "manifest.json"
_OPENING = b'{\n "written_by": "Farshore",'
_DIGEST_LINE = re.compile(r'^  "([^"\\]+)": "([0-9a-f]{64})"', re.MULTILINE)
_ASSET_FILE = re.compile(r"(batch\d+/.+?)(?:_LOD\d|_PHYS)?\.\w+")


class ExportManifest(msgspec.Struct, omit_defaults=True):
    """Files are named from the export's folder, with forward slashes."""

    written_by: Literal["Farshore"]
    files: dict[str, str]  # each one's SHA-256
    objects: list[dict[str, Any]]  # each has a "name", a "lod" and the "files" that hold it
    changing: dict[str, list[str]] = {}  # while files are moved in: the old and new SHA-256 of each

    def without(self, names: Container[str]) -> "ExportManifest":
        """Return it without these files, and without the objects that need any of them."""
        files = {name: digest for name, digest in self.files.items() if name not in names}
        objects = [one for one in self.objects if one["files"] and all(name in files for name in one["files"])]
        return ExportManifest("Farshore", files, objects)

    def encoded(self) -> bytes:
        """Return the content of its file."""
        return msgspec.json.format(msgspec.json.encode(self), indent=1)


def read_manifest(folder: Path) -> ExportManifest:
    """Return what earlier exports wrote into the folder, as far as it is still there."""
    manifest = _decoded(folder / MANIFEST)
    for name, digests in manifest.changing.items():
        if (digest := file_digest(folder / name)) in digests:
            manifest.files[name] = digest
    _name_files_of_objects(manifest)
    return manifest.without({name for name in manifest.files if not (folder / name).is_file()})


def file_digest(path: Path) -> str:
    """Return a file's SHA-256, or an empty string if it is no file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def in_the_way(path: Path) -> FarshoreError:
    """Return the error for a file that an export must not replace."""
    return FarshoreError(
        f"{path}: Farshore did not write this, or it has been changed. Move it, or choose another folder."
    )


def _decoded(path: Path) -> ExportManifest:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return ExportManifest("Farshore", {}, [])
    try:
        return msgspec.json.decode(content, type=ExportManifest)
    except (msgspec.DecodeError, UnicodeDecodeError):
        if not _OPENING.startswith(content[: len(_OPENING)]):
            raise in_the_way(path) from None
    # Version 0.1.0 wrote it in place, so a full disk cut it short.
    return ExportManifest("Farshore", dict(_DIGEST_LINE.findall(content.decode(errors="replace"))), [])


def _name_files_of_objects(manifest: ExportManifest) -> None:
    """Work out each object's files where version 0.1.0 wrote the manifest, since it did not list them."""
    files_of_asset = defaultdict(list)
    for name in manifest.files:
        if match := _ASSET_FILE.fullmatch(name):
            files_of_asset[match[1]].append(name)
    for one in manifest.objects:
        if "files" in one:
            continue
        if "batch" in one:
            one["files"] = [name for asset in one["assets"] for name in files_of_asset[f"{one['batch']}/{asset}"]]
        else:
            one["files"] = ["miniatures.oar", "miniatures.json"] if "land_impact" in one else ["group.glb"]
