"""The report. This module does not load the engine, so there is a report even if that or the driver crashes."""

import os
import platform
import sys
import tempfile
import traceback
from concurrent.futures.process import BrokenProcessPool
from importlib import metadata
from pathlib import Path

import psutil

from farshore.baking.workers import worker_pool
from farshore.common.errors import explain, is_expected
from farshore.common.resources import DATA
from farshore.doctor.records import EVERYTHING, PICTURES, WINDOW, Context, Report


def make_report() -> Report:
    contexts = [_examined(use) for use in _uses()]
    return Report(
        ok=not any(context.problems for context in contexts),
        farshore=metadata.version("farshore"),
        standalone=getattr(sys, "frozen", False),
        python=platform.python_version(),
        system=platform.platform(),
        cores=os.cpu_count() or 1,
        memory_gb=round(psutil.virtual_memory().total / 2**30, 1),
        display=_display(),
        contexts=contexts,
    )


def _uses() -> list[str]:
    """On Linux a window and a picture may get different drivers."""
    if sys.platform != "linux":
        return [EVERYTHING]
    return [WINDOW, PICTURES] if os.environ.get("DISPLAY") else [PICTURES]


def _display() -> str:
    if sys.platform != "linux":
        return "native"
    if not os.environ.get("DISPLAY"):
        return "none"
    return "XWayland" if os.environ.get("WAYLAND_DISPLAY") else "X11"


def _examined(use: str) -> Context:
    """Each step runs in a worker, and what it found is kept if a later one crashes."""
    context = Context(use)
    with worker_pool(1) as pool:
        try:
            context = pool.submit(_take_step, "describe_driver", context).result()
            if context.driver:
                context = pool.submit(_take_step, "draw_known_scene", context).result()
                context = pool.submit(_take_step, "compile_shaders", context).result()
        except BrokenProcessPool:
            context.problems.append("The test crashed after the steps above, most likely in the graphics driver.")
    context.problems = [_without_private_paths(problem) for problem in context.problems]
    return context


def _take_step(name: str, context: Context) -> Context:
    """The step is given by name, since only a worker may import it."""
    try:
        from farshore.doctor import examination

        getattr(examination, name)(context)
    except Exception as error:
        context.problems.append(explain(error) if is_expected(error) else traceback.format_exc())
    return context


def _without_private_paths(text: str) -> str:
    """The folders that Farshore reads and writes may hold a user's name."""
    folders = {
        DATA: "<farshore>",
        Path(sys.prefix): "<python>",
        Path(sys.base_prefix): "<python>",
        Path(tempfile.gettempdir()): "<temp>",
        Path.home(): "~",
    }
    for folder in sorted(folders, key=lambda path: len(path.parts), reverse=True):
        if folder.name:
            below_drive = folder.as_posix().removeprefix(folder.drive)  # the engine writes C:\Users as /c/Users
            text = text.replace(str(folder), folders[folder]).replace(below_drive, folders[folder])
    return text
