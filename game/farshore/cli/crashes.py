"""Logs of what went wrong in Farshore itself, or in the graphics driver."""

import faulthandler
import platform
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from farshore.cli.output import say
from farshore.common.resources import log_folder


def log_crash(error: BaseException) -> Path | None:
    """Write an error's traceback to a new log. Return the log's path, or None if it could not be written."""
    text = f"{platform.platform()}\n" + "".join(traceback.format_exception(error))
    try:
        path = log_folder() / f"crash {datetime.now():%Y-%m-%d %H.%M.%S}.log"
        path.write_text(text, encoding="utf-8", errors="replace")
    except OSError:
        return None
    return path


@contextmanager
def logging_driver_crashes() -> Iterator[None]:
    """Log any crash of the whole process in this block. That leaves no time to speak, so the next start reports it."""
    try:
        path = log_folder() / "driver.log"
        _report_last_crash(path)
        file = path.open("w")
    except OSError:
        yield
        return
    with file:
        faulthandler.enable(file)
        try:
            yield
        finally:
            faulthandler.disable()
            file.truncate(0)  # On Windows it also hears of faults that a driver goes on to handle.


def _report_last_crash(path: Path) -> None:
    if path.exists() and path.stat().st_size:
        kept = path.replace(path.with_name("last crash.log"))
        say(f"Farshore crashed last time. Its log is {kept}", err=True)
