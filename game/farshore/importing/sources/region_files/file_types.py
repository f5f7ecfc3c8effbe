"""Telling layouts, archives and terrain files apart by their names."""

from enum import Enum, auto
from pathlib import Path

from farshore.formats.heights.readers import EXTENSIONS, split_name

_LAYOUT_ENDINGS = (".ini", ".csv", ".tsv")
_ARCHIVE_ENDINGS = (".oar", ".tar.gz", ".tgz", ".tar", ".oar.gz")


class FileType(Enum):
    """What a file is to a region."""

    LAYOUT = auto()
    ARCHIVE = auto()
    TERRAIN = auto()


def type_of_name(name: str) -> FileType | None:
    """Return the type of a file of this name, if it has one."""
    name = name.lower()
    if name.endswith(_LAYOUT_ENDINGS):
        return FileType.LAYOUT
    if name.endswith(_ARCHIVE_ENDINGS):
        return FileType.ARCHIVE
    return FileType.TERRAIN if name.endswith(tuple(EXTENSIONS)) else None


def type_of(path: Path) -> FileType | None:
    """Return the type of a file. A folder that was taken is an unpacked archive."""
    return FileType.ARCHIVE if path.is_dir() else type_of_name(path.name)


def stem_of(path: Path) -> str:
    """Return the name of an archive or a terrain file without its endings."""
    name = path.absolute().name
    for ending in _ARCHIVE_ENDINGS:
        if name.lower().endswith(ending):
            return name[: -len(ending)]
    if path.is_dir():
        return name
    stem, _ = split_name(name)
    return stem
