"""Writing files so that a crash, a full disk or a power cut loses nothing."""

import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_MAX_KEPT_NAME = 64  # characters of a name that its partial file keeps, so that the suffix fits any file system


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write, which then takes the place of `path`. A reader sees all of the new file or none."""
    partial = path.with_name(f"{path.name[:_MAX_KEPT_NAME]}.{uuid.uuid4().hex[:12]}.part")
    try:
        yield partial
        if path.exists():  # Only then could a power cut cost anything, and flushing is slow.
            flush_file(partial)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def flush_file(path: Path) -> None:
    """Wait until a file's content is on the disk."""
    _flush(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)


def flush_folder(path: Path) -> None:
    """Wait until a folder's list of names is on the disk. Windows has no call for that."""
    if sys.platform != "win32":
        _flush(path, os.O_RDONLY)


def _flush(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def paths_in(folder: Path) -> list[Path]:
    """Return what a folder holds, in order, if there is one. Unlike `glob`, this fails if it may not be read."""
    return sorted(folder.iterdir()) if folder.is_dir() else []
