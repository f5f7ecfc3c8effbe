"""Making the report. This module does not load Panda3D, so there is a report even if that or the driver crashes."""

import os
import platform
import sys
import tempfile
import traceback
from concurrent.futures.process import BrokenProcessPool
from importlib import metadata
from pathlib import Path

import psutil

from farshore.common.errors import explain, is_expected
from farshore.common.resources import DATA
from farshore.common.workers import worker_pool
from farshore.doctor.records import FOR_EVERYTHING, FOR_PICTURES, FOR_WINDOW, ContextReport, MachineReport

_GIGABYTE = 2**30


def make_report() -> MachineReport:
    """Describe this machine, and examine each OpenGL context that Farshore would use on it."""
    contexts = [_examine_context(use) for use in _context_uses()]
    return MachineReport(
        ok=not any(context.problems for context in contexts),
        farshore=metadata.version("farshore"),
        standalone=getattr(sys, "frozen", False),
        python=platform.python_version(),
        system=platform.platform(),
        cores=os.cpu_count() or 1,
        memory_gb=round(psutil.virtual_memory().total / _GIGABYTE, 1),
        display=_window_system(),
        contexts=contexts,
    )


def _context_uses() -> list[str]:
    """Return what each context is for. On Linux a window and a picture may get different drivers."""
    if sys.platform != "linux":
        return [FOR_EVERYTHING]
    return [FOR_WINDOW, FOR_PICTURES] if os.environ.get("DISPLAY") else [FOR_PICTURES]


def _window_system() -> str:
    if sys.platform != "linux":
        return "native"
    if not os.environ.get("DISPLAY"):
        return "none"
    return "XWayland" if os.environ.get("WAYLAND_DISPLAY") else "X11"


def _examine_context(use: str) -> ContextReport:
    """Run each check in a worker process, and keep what it found even if a later one crashes."""
    context = ContextReport(use)
    with worker_pool(1) as pool:
        try:
            context = pool.submit(_run_check, "describe_driver", context).result()
            if context.driver:
                context = pool.submit(_run_check, "draw_known_scene", context).result()
                context = pool.submit(_run_check, "compile_shaders", context).result()
        except BrokenProcessPool:
            context.problems.append("The test crashed after the steps above, most likely in the graphics driver.")
    context.problems = [_without_private_paths(problem) for problem in context.problems]
    return context


def _run_check(name: str, context: ContextReport) -> ContextReport:
    """Run the function of this name in `examination.py`, which only a worker may import."""
    try:
        from farshore.doctor import examination

        getattr(examination, name)(context)
    except Exception as error:
        context.problems.append(explain(error) if is_expected(error) else traceback.format_exc())
    return context


def _without_private_paths(text: str) -> str:
    """Put placeholders for the folders that Farshore reads and writes, since they may hold a user's name."""
    placeholders = {
        DATA: "<farshore>",
        Path(sys.prefix): "<python>",
        Path(sys.base_prefix): "<python>",
        Path(tempfile.gettempdir()): "<temp>",
        Path.home(): "~",
    }
    deepest_first = sorted(placeholders, key=lambda path: len(path.parts), reverse=True)
    for folder in deepest_first:
        if folder.name:  # A root has no name, and is part of every path.
            below_drive = folder.as_posix().removeprefix(folder.drive)  # Panda3D writes C:\Users as /c/Users.
            text = text.replace(str(folder), placeholders[folder])
            text = text.replace(below_drive, placeholders[folder])
    return text
