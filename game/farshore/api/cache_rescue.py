"""Saving the upload records and edits that version 0.1.0 let users put into cached worlds."""

import hashlib
import logging
import shutil
from pathlib import Path

import platformdirs

from farshore.common.files import flush_file, flush_folder
from farshore.procedural import ARCHIPELAGO_GROUP, ARCHIPELAGO_LIGHTHOUSES
from farshore.world.edits import read_edits
from farshore.world.world import INDEX, is_world

log = logging.getLogger(__name__)


def rescue(folder: Path) -> None:
    """If a cached world holds work of the user's, copy the world out of the cache, once, and say where to."""
    work = _users_work(folder) if is_world(folder) else []
    if not work:
        return
    digest = hashlib.sha256(ascii(work).encode()).hexdigest()[:8]
    mark = folder / f"saved-{digest}"
    if mark.exists():
        return
    copy = platformdirs.user_data_path("farshore", appauthor=False) / "worlds" / f"{folder.name}-{digest}"
    if not copy.exists():
        _copy_durably(folder, copy)
    log.warning(
        "The cached world %s held your upload records or edits. It has been saved as %s; name that from now on.",
        folder.name,
        copy,
    )
    mark.touch()


def _users_work(folder: Path) -> list[object]:
    """Return the rows that no import and no demo makes."""
    demos_additions = ARCHIPELAGO_LIGHTHOUSES if folder.name.startswith("archipelago-") else 0
    return read_edits(folder / INDEX, demos_additions, ARCHIPELAGO_GROUP)


def _copy_durably(folder: Path, copy: Path) -> None:
    partial = copy.with_name(f"{copy.name}.part")
    try:
        shutil.copytree(folder, partial, ignore=shutil.ignore_patterns("complete", "saved-*"), dirs_exist_ok=True)
        flush_file(partial / INDEX)
        partial.replace(copy)
        flush_folder(copy.parent)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
