"""Making a world ready to fly, in this process or, so that the window stays alive, in another."""

import logging
import os
from concurrent.futures import Executor
from enum import Enum, auto
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import psutil

from farshore.api.opening import is_at_hand, open_or_make
from farshore.baking.runner import WorkerOptions, load_baker_in
from farshore.baking.staleness import BakeNeed, ensure_baked, is_stale
from farshore.common import progress
from farshore.common.errors import explain
from farshore.common.workers import CORES, WorkerContext, default_processes, start_worker, worker_pool
from farshore.importing.source import ImportOptions
from farshore.scene.settings import Settings
from farshore.world.world import UnwritableError

_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5)  # Windows has classes, and the others niceness.
_BAKE_CORES = CORES // 2  # The game keeps the others.


class NewsKind(Enum):
    PROGRESS = auto()
    READY = auto()
    FAILED = auto()


class News(NamedTuple):
    """A message from the other process."""

    kind: NewsKind
    text: str  # the world's folder if it is ready, and otherwise words for the player


def prepare_world(name: str, options: ImportOptions, pool: Executor | None = None) -> Path:
    """Make a world, a demo or a source ready for its opening view, and return the world's folder."""
    with open_or_make(name, options) as world:
        ensure_baked(world, BakeNeed.OPENING_VIEW, worker_options=WorkerOptions(pool=pool))
        return world.folder


class BackgroundOpener:
    """A process that runs `prepare_world`, says that the world is ready, and then finishes the world's bake."""

    def __init__(self, name: str, options: ImportOptions, settings: Settings) -> None:
        """`settings` are those with which the world will be drawn."""
        # Stopping it midway is normal, and needs no warning from the process that tidies up after it.
        os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
        context = WorkerContext()
        self._receiver, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_prepare_and_bake, args=(name, options, settings, sender))
        self._process.start()
        sender.close()  # The pipe then ends when the process does.
        self._has_ended = False

    def take_news(self) -> list[News]:
        """Return what the process has said since the last call, without waiting."""
        news: list[News] = []
        try:
            while not self._has_ended and self._receiver.poll():
                news.append(self._receiver.recv())
        except (EOFError, OSError):
            self._has_ended = True
            self._process.join()
            if self._process.exitcode:
                news.append(News(NewsKind.FAILED, "The work was killed, perhaps for memory."))
        return news

    def stop(self) -> None:
        """End the process at once. What it has baked is kept for the next time."""
        self._process.kill()
        self._process.join()
        self._receiver.close()


def _prepare_and_bake(name: str, options: ImportOptions, settings: Settings, sender: Connection) -> None:
    """Do all the work of the other process."""
    start_worker()
    logging.getLogger("farshore").addHandler(logging.StreamHandler())  # Only warnings pass the default level.
    progress.listener = lambda label, share: sender.send(News(NewsKind.PROGRESS, f"{label}: {share:.0%}"))
    try:
        with worker_pool(default_processes()) as pool:
            if not is_at_hand(name):
                # The workers get ready while a demo's land is made, which keeps only one core busy.
                pool.submit(_warm_shaders, settings)
                load_baker_in(pool, default_processes())
            folder = prepare_world(name, options, pool)
            sender.send(News(NewsKind.READY, str(folder)))
        _finish_bake(folder)
    except UnwritableError as error:
        sender.send(News(NewsKind.PROGRESS, str(error)))
    except Exception as error:
        sender.send(News(NewsKind.FAILED, explain(error)))


def _warm_shaders(settings: Settings) -> None:
    from farshore.play.shader_warming import warm_shader_cache  # Only the worker needs what this loads.

    warm_shader_cache(settings)


def _finish_bake(folder: Path) -> None:
    with open_or_make(str(folder)) as world:
        if is_stale(world):
            psutil.Process().nice(_LOW_PRIORITY)
            for need in (BakeNeed.WHOLE_GROUND, BakeNeed.CURRENT):
                ensure_baked(world, need, worker_options=WorkerOptions(default_processes(_BAKE_CORES)))
