"""Turns what the user names (a world, a demo or anything importable) into a world."""

import dataclasses
import hashlib
import logging
import shutil
from collections.abc import Callable
from pathlib import Path

import filelock

from game.bake.demo import DEMO_VERSION
from game.bake.importing.finding import Kind, find, is_address
from game.bake.importing.source import ImportOptions
from game.errors import FarshoreError
from game.resources import cache_folder
from game.world.world import World, is_world

DEMOS = ("archipelago", "circuit")

log = logging.getLogger(__name__)


def open_world(name: str, options: ImportOptions | None = None) -> World:
    return World(_find_world(name, options or ImportOptions()))


def _find_world(name: str, options: ImportOptions) -> Path:
    """The folder of that world. Demos and sources are imported into the user's cache on first use."""
    path = Path(name)
    if is_world(path) or (name in DEMOS and not path.is_file()):
        if options != ImportOptions():
            raise FarshoreError(f"{name}: import options apply only to what is imported. Leave them out.")
        return path if is_world(path) else _cached(name, str(DEMO_VERSION), lambda folder: _generate(name, folder))
    if not (is_address(name) or path.exists()):
        raise FarshoreError(f"{name}: no such world or file. Check the path, or try a demo: {', '.join(DEMOS)}.")
    subject = _digest(name if is_address(name) else path.resolve(), options)
    return _cached(subject, _digest(*_state(name)), lambda folder: _import(name, folder, options))


def is_at_hand(name: str) -> bool:
    """Whether it is anything but a demo that has yet to be made and baked."""
    folder = cache_folder() / f"{name}-{DEMO_VERSION}"
    if name not in DEMOS or Path(name).is_file() or is_world(Path(name)):
        return True
    if not (folder / "complete").exists():
        return False
    with World(folder) as world:
        return world.properties.bakes > 0


def _state(name: str) -> list[object]:
    """What changes when any file that would be read does."""
    if is_address(name):
        return []
    found = find(Path(name))
    if found and found[0].named and found[0].kind is Kind.LAYOUT:
        found = find(Path(name).parent)
    paths = [path for path, kind, _ in found if kind is not Kind.OTHER]
    files = (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    return [(file.resolve(), (facts := file.stat()).st_size, facts.st_mtime_ns, facts.st_ctime_ns) for file in files]


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _cached(subject: str, state: str, make: Callable[[Path], None]) -> Path:
    """Only the latest state of each subject is kept."""
    folder = cache_folder() / f"{subject}-{state}"
    with filelock.FileLock(folder.with_name(f"{subject}.lock")):
        if not (folder / "complete").exists():
            for stale in folder.parent.glob(f"{subject}-*"):
                shutil.rmtree(stale, ignore_errors=True)
            make(folder)
            (folder / "complete").touch()
    return folder


def _generate(name: str, folder: Path) -> None:
    from game.bake.demo.making import make_demo

    log.info("Making the %s demo. This happens once.", name)
    make_demo(name, folder)


def _import(name: str, folder: Path, options: ImportOptions) -> None:
    from game.bake.importing.gathering import gathered
    from game.bake.importing.importer import import_sources
    from game.bake.importing.summary import groups_note, summary

    options = dataclasses.replace(options, replace=True)
    with gathered([name], options) as (sources, notes):
        for line in summary(import_sources(folder, sources, options), notes):
            log.info("%s", line)
    with World(folder) as world:
        if note := groups_note(world):
            log.info("%s", note)
