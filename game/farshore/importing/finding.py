"""Which files a user means, and what kind each is."""

import os
import re
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from farshore.common.errors import FarshoreError
from farshore.formats.heights.readers import EXTENSIONS, split_name
from farshore.formats.maptiles import tile_place
from farshore.formats.oar import MANIFEST
from farshore.world.world import is_world

MAX_FILES = 500_000
MAX_DEPTH = 32
_ARCHIVES = (".oar", ".tar.gz", ".tgz", ".tar", ".oar.gz")


class Kind(Enum):
    LAYOUT = auto()
    ARCHIVE = auto()
    SURVEY = auto()
    MAP_TILE = auto()
    TERRAIN = auto()
    OTHER = auto()


class Found(NamedTuple):
    path: Path
    kind: Kind
    searched: Path | None  # the folder that it was found in; None if the user named it

    @property
    def named(self) -> bool:
        """Whether the user named it, so that it does not just lie in a folder."""
        return self.searched is None

    @property
    def stem(self) -> str:
        name = self.path.absolute().name
        ending = next((ending for ending in _ARCHIVES if name.lower().endswith(ending)), "")
        return name[: -len(ending)] if ending else name if self.path.is_dir() else split_name(name)[0]


def is_address(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def find(path: Path) -> list[Found]:
    if not path.exists():
        raise FarshoreError(f"{path}: no such file or folder. Check the path.")
    if path.is_dir():
        if is_world(path):
            raise FarshoreError(f"{path}: this is a world already. Fly it, or name it after -o.")
        found = []
        for item in _walk(path, path, 0):
            found.append(item)
            if len(found) > MAX_FILES:
                raise FarshoreError(
                    f"{path}: it holds more than the limit of {MAX_FILES:,} files. Name a folder in it."
                )
        return found
    if path.name.lower() == MANIFEST:
        return [Found(path.parent, Kind.ARCHIVE, None)]
    if not path.is_file() or kind_of(path.name) is Kind.OTHER:
        raise FarshoreError(
            f"{path}: not a kind of file that Farshore reads. It reads {' '.join(EXTENSIONS)} .json .oar .ini .csv, "
            "map tiles, and folders of these."
        )
    return [Found(path, kind_of(path.name), None)]


def _walk(top: Path, folder: Path, depth: int) -> Iterator[Found]:
    if depth > MAX_DEPTH:
        raise FarshoreError(f"{top}: its folders nest deeper than the limit of {MAX_DEPTH}. Name a folder in it.")
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: natural_order(entry.name))
    if any(entry.name.lower() == MANIFEST for entry in entries):
        yield Found(folder, Kind.ARCHIVE, top if depth else None)
        return
    for entry in entries:
        path = folder / entry.name
        if entry.name.startswith((".", "__MACOSX")):
            continue
        if entry.is_file():
            kind = kind_of(entry.name)
            is_preview = kind is Kind.TERRAIN and path.suffix.lower() in (".jpg", ".jpeg")
            yield Found(path, Kind.OTHER if is_preview else kind, top)
        elif entry.is_dir() and not is_world(path) and not folder.resolve().is_relative_to(path.resolve()):
            yield from _walk(top, path, depth + 1)


def natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name.casefold())]


def kind_of(name: str) -> Kind:
    endings = {
        Kind.LAYOUT: (".ini", ".csv"),
        Kind.ARCHIVE: _ARCHIVES,
        Kind.SURVEY: (".json",),
        Kind.TERRAIN: EXTENSIONS,
    }
    if tile_place(name):
        return Kind.MAP_TILE
    return next((kind for kind, known in endings.items() if name.lower().endswith(known)), Kind.OTHER)
