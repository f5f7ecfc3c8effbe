"""A log of what went wrong in Farshore itself."""

import faulthandler
import platform
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from farshore.cli.output import say
from farshore.common.resources import log_folder


def log_crash(error: BaseException) -> Path | None:
    with suppress(OSError):
        path = log_folder() / f"crash {datetime.now():%Y-%m-%d %H.%M.%S}.log"
        path.write_text(f"{platform.platform()}\n" + "".join(traceback.format_exception(error)), "utf-8", "replace")
        return path
    return None


@contextmanager
def watching_the_driver() -> Iterator[None]:
    """A graphics driver's crash leaves no time to speak, so the next start says where its log is."""
    try:
        path = log_folder() / "driver.log"
        if path.exists() and path.stat().st_size:
            say(f"Farshore crashed last time. Its log is {path.replace(path.with_name('last crash.log'))}", err=True)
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
            file.truncate(0)  # on Windows it also hears of faults that a driver goes on to handle
