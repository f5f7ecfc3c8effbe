"""Naming a region whose archive has lost its name. OpenSimulator writes `?` in paths for each letter beyond ASCII."""

import re
import unicodedata

_LOST_LETTER = r"([^\x00-\x7f]|\?)"
_SEPARATOR = "[ _-]?"
# What operators call a backup when its folder says which region it is.
_COMMON_STEMS = ("", "archive", "autobackup", "backup", "current", "latest", "oar", "region", "save")


def name_from_file(file_stem: str, folder_name: str) -> str:
    """Return what to call a region that only its file can name. Both names are given without their dates."""
    stem = file_stem.strip(" _-.")
    folder = folder_name.strip(" _-.")
    name = folder if stem.casefold() in _COMMON_STEMS and folder else stem
    return unicodedata.normalize("NFC", name)  # macOS saves an accent as a letter of its own.


def recovered_name(garbled: str, file_name: str) -> str | None:
    """Return the garbled name with its lost letters, if the whole of the file's name fits it."""
    pattern = "".join(map(_pattern_of, garbled))
    match = re.fullmatch(pattern, file_name, re.IGNORECASE)
    if match is None:
        return None
    lost_letters = iter(match.groups())
    return re.sub(r"\?", lambda _: next(lost_letters), garbled)


def _pattern_of(letter: str) -> str:
    if letter == "?":
        return _LOST_LETTER
    return _SEPARATOR if letter in " _" else re.escape(letter)
