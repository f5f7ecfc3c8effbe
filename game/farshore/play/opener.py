"""Makes a world ready in another process, so that the window stays alive, and then goes on with its bake."""

import logging
import multiprocessing
import os
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Literal

import psutil

from farshore.api.opening import open_world
from farshore.baking.baker import bake
from farshore.baking.jobs import BAKER_VERSION
from farshore.baking.runner import WorkerOptions
from farshore.baking.workers import CORES, start_worker
from farshore.common import progress
from farshore.common.errors import explain
from farshore.importing.source import ImportOptions
from farshore.world.world import UnwritableError

News = tuple[Literal["progress", "ready", "failed"], str]


class Opener:
    def __init__(self, name: str, options: ImportOptions) -> None:
        # Stopping it midway is normal, and needs no warning from the process that tidies up after it.
        os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
        context = multiprocessing.get_context("spawn")
        self._news, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(name, options, sender))
        self._process.start()
        sender.close()
        self.ended = False

    def news(self) -> list[News]:
        items: list[News] = []
        try:
            while not self.ended and self._news.poll():
                items.append(self._news.recv())
        except (EOFError, OSError):
            self.ended = True
            self._process.join()
            items += [("failed", "The work was killed, perhaps for memory.")] if self._process.exitcode else []
        return items

    def stop(self) -> None:
        """What it has baked is kept for the next time."""
        self._process.kill()
        self._process.join()
        self._news.close()


def ready_to_fly(name: str, options: ImportOptions) -> Path:
    with open_world(name, options) as world:
        if not world.properties.bakes:
            bake(world, opening_view_only=True)
        return world.folder


def _work(name: str, options: ImportOptions, sender: Connection) -> None:
    start_worker()
    logging.getLogger("farshore").addHandler(logging.StreamHandler())  # Only warnings pass the default level.
    progress.listener = lambda label, share: sender.send(("progress", f"{label}: {share:.0%}"))
    try:
        folder = ready_to_fly(name, options)
        sender.send(("ready", str(folder)))
        with open_world(str(folder)) as world:
            if world.properties.baked != BAKER_VERSION:
                psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))  # the game comes first
                bake(world, WorkerOptions(max(CORES // 2, 1)))
    except UnwritableError as error:
        sender.send(("progress", str(error)))
    except Exception as error:
        sender.send(("failed", explain(error)))
