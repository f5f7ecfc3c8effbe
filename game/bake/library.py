"""Turns what the user names (a world, a demo or a terrain file) into a world."""

import dataclasses
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path

import filelock
import platformdirs

from game.bake.baker import bake_if_stale
from game.bake.demos import DEMO_VERSION, make_demo
from game.bake.importer import import_sheets
from game.bake.sheets import ImportOptions, read_sheet
from game.errors import FarshoreError
from game.world.world import World, is_world

DEMOS = ("archipelago", "circuit")

log = logging.getLogger(__name__)


def open_world(name: str, options: ImportOptions | None = None) -> World:
    return World(_find_world(name, options or ImportOptions()))


def _find_world(name: str, options: ImportOptions) -> Path:
    """The folder of that world. Demos and files are imported into the user's cache on first use."""
    path = Path(name)
    if path.is_file():
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(repr((path.name, options)).encode())
        return _cached(digest.hexdigest()[:24], lambda folder: _import_file(path, folder, options))
    if options != ImportOptions():
        raise FarshoreError(f"{name}: import options apply only to a terrain file. Leave them out, or name a file.")
    if name in DEMOS and not is_world(path):
        return _cached(f"{name}-{DEMO_VERSION}", lambda folder: _generate(name, folder))
    if not path.exists():
        raise FarshoreError(f"{name}: no such world or file. Check the path, or try a demo: {', '.join(DEMOS)}.")
    return path


def _cached(key: str, make: Callable[[Path], None]) -> Path:
    cache = platformdirs.user_cache_path("farshore", appauthor=False, ensure_exists=True)
    folder = cache / key
    with filelock.FileLock(cache / f"{key}.lock"):
        if not (folder / "complete").exists():
            make(folder)
            with World(folder) as world:
                bake_if_stale(world)
            (folder / "complete").touch()
    return folder


def _generate(name: str, folder: Path) -> None:
    log.info("Making the %s demo. This happens once.", name)
    make_demo(name, folder)


def _import_file(path: Path, folder: Path, options: ImportOptions) -> None:
    sheet = read_sheet(path, options)
    for note in sheet.notes:
        log.info("%s: %s", path, note)
    import_sheets(folder, [sheet], dataclasses.replace(options, replace=True))
